package config_test

import (
	"strings"
	"testing"

	"minds/config"
)

const matrixAccount = `homeserver: https://matrix.x.org
accounts:
  luna: {user: "@Luna:x.org", password: p}
`

func TestMatrixDefaults(t *testing.T) {
	var m config.Matrix
	if err := config.Decode("minds.yaml", matrixAccount+`inviters: ["matrix:@ada:x.org"]`, &m); err != nil {
		t.Fatal(err)
	}
	if m.Name != "matrix" || m.ServerName() != "x.org" || m.Accounts["luna"].User != "@luna:x.org" || m.Inviters[0] != "@ada:x.org" {
		t.Errorf("got %+v", m)
	}
}

func TestMatrixMistakesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"homeserver: x.org":                                                 "must be an http or https address",
		"homeserver: https://x.org":                                         "give each Mind an account",
		matrixAccount + `  orin: {user: orin, password: p}`:                 "not a whole user id",
		matrixAccount + `  orin: {user: "@orin:x.org"}`:                     "either a password or a token",
		matrixAccount + `  orin: {user: "@luna:x.org", token: t}`:           "already luna's account",
		matrixAccount + `  orin: {user: "@orin:y.org", token: t}`:           "not on x.org",
		matrixAccount + `inviters: [ada]`:                                   "not a user id",
		matrixAccount + `rooms: [lobby]`:                                    "not a room",
		matrixAccount + `access: {block: {people: [eve]}}`:                  "not a user id",
		matrixAccount + `access: {allow: {roles: [staff]}}`:                 "neither moderator nor admin",
		matrixAccount + `appservice: {server_name: x.org, token: short}`:    "at least 16",
		matrixAccount + `appservice: {token: 0123456789abcdef0123456789ab}`: "not a server name",
	} {
		if err := config.Decode("minds.yaml", text, new(config.Matrix)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}
