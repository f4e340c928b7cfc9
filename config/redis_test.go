package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestRedisEndpoint(t *testing.T) {
	for url, want := range map[Secret]RedisEndpoint{
		" REDIS://db/\n":                        {Addrs: []string{"db:6379"}},
		"rediss://ada:p%2Fw@[::1]:7000/3":       {Addrs: []string{"[::1]:7000"}, Username: "ada", Password: "p/w", SentinelPassword: "p/w", Database: 3, TLS: true},
		"redis://a?addr=b&addr=c:7001":          {Addrs: []string{"a:6379", "b:6379", "c:7001"}},
		"redis://:x@a?master_name=m&addr=b:1":   {Addrs: []string{"a:26379", "b:1"}, MasterName: "m", Password: "x", SentinelPassword: "x"},
		"redis://:x@a:1?sentinel_password=else": {Addrs: []string{"a:1"}, Password: "x", SentinelPassword: "else"},
	} {
		if got, err := (&Redis{URL: url}).Endpoint(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", string(url), got, err)
		}
	}
}

func TestRedisErrorsNameTheCauseAndHideThePassword(t *testing.T) {
	for url, want := range map[Secret]string{
		"":                                 "must look like",
		"db:6379":                          "must look like",
		"redis://:hunter2/x@db":            "percent-encoded",
		"redis://ada:12#hunter2@db":        "percent-encoded",
		"redis://ada:12/hunter2@db":        "database number",
		"redis://ada:12?hunter2@db":        "unknown option",
		"redis://:hunter2@a,b":             "one server in each place",
		"redis://db?ca=/ca.pem":            "rediss://",
		"rediss://db?ca=ca.pem":            "absolute",
		"rediss://db?cert=/cert.pem":       "both cert and key",
		"rediss://db?ca=/a.pem&ca=/b.pem":  "more than once",
		"redis://db?master_name=m;addr=db": "joined by &",
	} {
		if err := (&Redis{URL: url}).Check(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", string(url), err, want)
		}
	}
}

func FuzzRedisEndpoint(f *testing.F) {
	f.Add("rediss://ada:pw@[::1]:7000/3?addr=b&master_name=m&ca=/ca.pem")
	f.Fuzz(func(t *testing.T, url string) {
		if e, err := (&Redis{URL: Secret(url)}).Endpoint(); err == nil && (len(e.Addrs) == 0 || e.Database < 0) {
			t.Errorf("accepted as %#v", e)
		}
	})
}
