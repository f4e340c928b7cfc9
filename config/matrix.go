package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Matrix is one connection to a homeserver.
type Matrix struct {
	Name       string                   `json:"name,omitempty" jsonschema:"Tells this connection from others, and names where its keys are stored. The default is matrix."`
	Homeserver string                   `json:"homeserver" jsonschema:"The homeserver's address for clients, such as https://matrix.example.org."`
	Accounts   map[string]MatrixAccount `json:"accounts,omitempty" jsonschema:"An account for each Mind, by the name of its persona folder."`
	Appservice *MatrixAppservice        `json:"appservice,omitempty" jsonschema:"Gives an account to every Mind that has none under accounts."`
	Inviters   []string                 `json:"inviters,omitempty" jsonschema:"User ids of the people who may invite Minds into rooms."`
	Rooms      []string                 `json:"rooms,omitempty" jsonschema:"Addresses or ids of rooms that every Mind joins at start-up."`
	Access     Access                   `json:"access,omitzero" jsonschema:"Whose messages are heard. The roles are moderator and admin."`
}

// MatrixAccount is how one Mind signs in.
type MatrixAccount struct {
	User        string `json:"user" jsonschema:"The whole user id, such as @luna:example.org."`
	Password    Secret `json:"password,omitempty" jsonschema:"The account's password."`
	Token       Secret `json:"token,omitempty" jsonschema:"An access token that no other client uses, in place of the password."`
	RecoveryKey Secret `json:"recovery_key,omitempty" jsonschema:"Needed only if cross-signing was set up for this account elsewhere."`
}

// MatrixAppservice is an application service, which makes accounts for Minds.
type MatrixAppservice struct {
	ServerName string `json:"server_name" jsonschema:"What follows the colon in this homeserver's user ids, such as example.org."`
	Token      Secret `json:"token" jsonschema:"A long random secret, shared with the homeserver through the registration file."`
	Prefix     string `json:"prefix,omitempty" jsonschema:"What each Mind's user name starts with. The default is minds_."`
}

const minAppserviceToken = 16

var (
	matrixUser   = regexp.MustCompile(`^@[^\s:]+:[^\s/]+$`)
	matrixRoom   = regexp.MustCompile(`^(#[^:]+:|!)\S+$`)
	matrixServer = regexp.MustCompile(`^[\w.:\[\]-]+$`)
	matrixPrefix = regexp.MustCompile(`^[a-z0-9._=-]+$`)
)

// ServerName is what follows the colon in the Minds' user ids.
func (m Matrix) ServerName() string {
	if m.Appservice != nil {
		return m.Appservice.ServerName
	}
	if len(m.Accounts) == 0 {
		return ""
	}
	first := slices.Min(slices.Collect(maps.Keys(m.Accounts)))
	_, server, _ := strings.Cut(m.Accounts[first].User, ":")
	return server
}

// Check implements Checked.
func (m *Matrix) Check() error {
	if m.Name == "" {
		m.Name = "matrix"
	}
	errs := []error{checkServiceURL("homeserver", m.Homeserver, "https://matrix.example.org")}
	if len(m.Accounts) == 0 && m.Appservice == nil {
		errs = append(errs, Invalid("accounts", "give each Mind an account here, or set appservice"))
	}
	return errors.Join(append(errs, m.checkAccounts(),
		checkMatrixIDs("inviters", m.Inviters, matrixUser, `a user id such as "@you:example.org"`),
		checkMatrixIDs("rooms", m.Rooms, matrixRoom, `a room such as "#lobby:example.org", in quotes`),
		m.Access.Allow.checkForMatrix("access.allow"), m.Access.Block.checkForMatrix("access.block"))...)
}

func (m *Matrix) checkAccounts() error {
	var errs []error
	server, owners := m.ServerName(), map[string]string{}
	for _, mind := range slices.Sorted(maps.Keys(m.Accounts)) {
		user, path := m.Accounts[mind].User, "accounts."+mind+".user"
		switch {
		case !matrixUser.MatchString(user): // the account reports this itself
		case owners[user] != "":
			errs = append(errs, Invalid(path, "%s is already %s's account; each Mind needs its own", user, owners[user]))
		case server != "" && !strings.HasSuffix(user, ":"+server):
			errs = append(errs, Invalid(path, "%s is not on %s; another homeserver needs a connection of its own", user, server))
		}
		owners[user] = mind
	}
	return errors.Join(errs...)
}

func (l AccessList) checkForMatrix(path string) error {
	errs := []error{checkMatrixIDs(path+".people", l.People, matrixUser, `a user id such as "@ada:example.org"`)}
	for i, role := range l.Roles {
		if !listsAny([]string{role}, "moderator", "admin") {
			errs = append(errs, Invalid(fmt.Sprintf("%s.roles.%d", path, i), "%q is neither moderator nor admin", role))
		}
	}
	return errors.Join(errs...)
}

// checkMatrixIDs also drops the "matrix:" that the host prints before an id.
func checkMatrixIDs(path string, ids []string, form *regexp.Regexp, wanted string) error {
	var errs []error
	for i := range ids {
		if ids[i] = bareID(ids[i]); !form.MatchString(ids[i]) {
			errs = append(errs, Invalid(fmt.Sprintf("%s.%d", path, i), "%q is not %s", ids[i], wanted))
		}
	}
	return errors.Join(errs...)
}

// Check implements Checked.
func (a *MatrixAccount) Check() error {
	if !matrixUser.MatchString(a.User) {
		return Invalid("user", `%q is not a whole user id such as "@luna:example.org"`, a.User)
	}
	name, server, _ := strings.Cut(a.User, ":")
	a.User = strings.ToLower(name) + ":" + server
	if (a.Password == "") == (a.Token == "") {
		return Invalid("password", "give either a password or a token")
	}
	return nil
}

// Check implements Checked.
func (a *MatrixAppservice) Check() error {
	if a.Prefix == "" {
		a.Prefix = "minds_"
	}
	var errs []error
	if !matrixServer.MatchString(a.ServerName) {
		errs = append(errs, Invalid("server_name", "%q is not a server name such as example.org", a.ServerName))
	}
	if len(a.Token) < minAppserviceToken || strings.ContainsFunc(string(a.Token), unicode.IsSpace) {
		errs = append(errs, Invalid("token", "needs at least %d random characters and no spaces, as from `openssl rand -hex 32`", minAppserviceToken))
	}
	if !matrixPrefix.MatchString(a.Prefix) {
		errs = append(errs, Invalid("prefix", "%q may hold only a-z, 0-9 and ._=-", a.Prefix))
	}
	return errors.Join(errs...)
}
