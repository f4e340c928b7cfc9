package config

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
)

// Redis is one section of minds.yaml.
type Redis struct {
	URL Secret `json:"url" jsonschema:"redis://[user:password@]host[:port][/database], or rediss:// for TLS. Options after ?: addr, master_name, sentinel_password, ca, cert, key."`
}

// RedisEndpoint is what a Redis URL says.
type RedisEndpoint struct {
	// Addrs are one server, some nodes of a Cluster, or the Sentinels that watch MasterName.
	Addrs      []string
	MasterName string
	Database   int

	Username                   string
	Password, SentinelPassword Secret

	TLS bool
	// CA, Cert and Key are PEM files.
	CA, Cert, Key string
}

// Check implements Checked.
func (r *Redis) Check() error {
	_, err := r.Endpoint()
	return err
}

// Endpoint parses the URL. Its errors quote none of it, as any part may be a mistyped password.
func (r *Redis) Endpoint() (RedisEndpoint, error) {
	text := strings.TrimSpace(string(r.URL))
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" || strings.Contains(text, "#") {
		return RedisEndpoint{}, Invalid("url", "must look like redis://:password@host:6379, or rediss:// for TLS, with any / ? # or %% in the password percent-encoded")
	}
	password, _ := u.User.Password()
	e := RedisEndpoint{Addrs: []string{u.Host}, Username: u.User.Username(), Password: Secret(password), TLS: u.Scheme == "rediss"}
	if e.Database, err = strconv.Atoi(cmp.Or(strings.Trim(u.Path, "/"), "0")); err != nil || e.Database < 0 {
		return e, Invalid("url", "its path must be a database number, such as /0")
	}
	if err := e.readOptions(u.RawQuery); err != nil {
		return e, err
	}
	if err := e.completeAddrs(); err != nil {
		return e, err
	}
	return e, e.checkTLS()
}

func (e *RedisEndpoint) readOptions(query string) error {
	options, err := url.ParseQuery(query)
	if err != nil {
		return Invalid("url", "its options must be percent-encoded and joined by &")
	}
	e.SentinelPassword = e.Password
	single := map[string]*string{
		"master_name": &e.MasterName, "sentinel_password": (*string)(&e.SentinelPassword),
		"ca": &e.CA, "cert": &e.Cert, "key": &e.Key,
	}
	for name, values := range options {
		switch {
		case name == "addr":
			e.Addrs = append(e.Addrs, values...)
		case single[name] == nil:
			return Invalid("url", "has an unknown option: the options are addr, master_name, sentinel_password, ca, cert and key")
		case len(values) > 1:
			return Invalid("url", "gives the option %s more than once", name)
		default:
			*single[name] = values[0]
		}
	}
	return nil
}

func (e *RedisEndpoint) completeAddrs() error {
	defaultPort := "6379"
	if e.MasterName != "" {
		defaultPort = "26379"
	}
	for i, addr := range e.Addrs {
		if addr == "" || strings.Contains(addr, ",") {
			return Invalid("url", "takes one server in each place: name further ones as ?addr=host:port&addr=host:port")
		}
		u := url.URL{Host: addr}
		e.Addrs[i] = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
	}
	return nil
}

func (e *RedisEndpoint) checkTLS() error {
	if (e.Cert == "") != (e.Key == "") {
		return Invalid("url", "needs both cert and key, or neither")
	}
	for _, file := range []string{e.CA, e.Cert, e.Key} {
		if file != "" && !e.TLS {
			return Invalid("url", "names a certificate, so it must begin with rediss://")
		}
		if file != "" && !filepath.IsAbs(file) {
			return Invalid("url", "needs absolute paths for ca, cert and key")
		}
	}
	return nil
}
