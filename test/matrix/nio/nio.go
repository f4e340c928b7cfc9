// Package nio plays people on a test homeserver through matrix-nio, a client
// that shares no code with the bridge.
package nio

import (
	_ "embed"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"minds/test/servers"
)

//go:embed driver.py
var script string

// Driver is one Python process, for any number of people.
type Driver struct {
	mu       sync.Mutex
	requests *json.Encoder
	answers  *json.Decoder
}

// Start runs a driver until the test ends.
func Start(t testing.TB) *Driver {
	t.Helper()
	cmd := exec.Command(servers.Tool(t, "py/bin/python"), "-c", script, t.TempDir())
	requests, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	answers, output, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = answers.Close() })
	cmd.Stdout = output
	servers.Start(t, cmd)
	_ = output.Close()
	return &Driver{requests: json.NewEncoder(requests), answers: json.NewDecoder(answers)}
}

// Person is one device of an account. Its methods fail the test on any error.
type Person struct {
	servers.MatrixUser
	t      testing.TB
	driver *Driver
}

type arguments = map[string]any

// LogIn gives a user a new device with encryption keys, in place of any earlier one of this driver.
func (d *Driver) LogIn(t testing.TB, homeserver string, user servers.MatrixUser) *Person {
	t.Helper()
	p := &Person{MatrixUser: user, t: t, driver: d}
	p.do("login", arguments{"homeserver": homeserver, "password": user.Password}, nil)
	return p
}

func (p *Person) do(method string, args arguments, result any) {
	p.t.Helper()
	args["do"], args["user"] = method, p.ID
	p.driver.mu.Lock()
	defer p.driver.mu.Unlock()
	answer := struct {
		Result any
		Error  string
	}{Result: result}
	err := p.driver.requests.Encode(args)
	if err == nil {
		err = p.driver.answers.Decode(&answer)
	}
	if err != nil || answer.Error != "" {
		p.t.Fatalf("matrix-nio: %s %v", answer.Error, err)
	}
}

// Room describes a room to make. It is invite-only unless Public.
type Room struct {
	Name                      string
	Public, Direct, Encrypted bool
	Invite                    []string
}

// Create makes a room and returns its id.
func (p *Person) Create(r Room) (room string) {
	p.t.Helper()
	p.do("create", arguments{"name": r.Name, "public": r.Public, "direct": r.Direct, "encrypted": r.Encrypted, "invite": r.Invite}, &room)
	return room
}

// Join enters a room.
func (p *Person) Join(room string) {
	p.t.Helper()
	p.do("join", arguments{"room": room}, nil)
}

// AwaitMembers waits until each of users has joined.
func (p *Person) AwaitMembers(room string, users ...string) {
	p.t.Helper()
	for _, user := range users {
		servers.Await(p.t, user+" to join", func() bool {
			var members []string
			p.do("members", arguments{"room": room}, &members)
			return slices.Contains(members, user)
		})
	}
}

// Say posts text that tags the given users, and returns its event id.
func (p *Person) Say(room, text string, mentions ...string) (event string) {
	p.t.Helper()
	content := arguments{"msgtype": "m.text", "body": text, "m.mentions": arguments{"user_ids": append([]string{}, mentions...)}}
	p.do("send", arguments{"room": room, "content": content}, &event)
	return event
}

// SendFile posts an encrypted text file, and returns its event id.
func (p *Person) SendFile(room, name, text string) (event string) {
	p.t.Helper()
	p.do("send_file", arguments{"room": room, "name": name, "text": text}, &event)
	return event
}

// Message is a post as this device reads it. Body is empty if it cannot be decrypted.
type Message struct {
	ID, Sender, Body  string
	Notice, Encrypted bool
}

// Messages syncs, and lists all that one user has posted in a room, oldest first.
func (p *Person) Messages(room, sender string) (messages []Message) {
	p.t.Helper()
	p.do("messages", arguments{"room": room}, &messages)
	return slices.DeleteFunc(messages, func(m Message) bool { return m.Sender != sender })
}

// Await waits for a post by sender that contains text.
func (p *Person) Await(room, sender, text string) (found Message) {
	p.t.Helper()
	servers.Await(p.t, sender+" to say "+text, func() bool {
		return slices.ContainsFunc(p.Messages(room, sender), func(m Message) bool {
			found = m
			return m.Body != "" && strings.Contains(m.Body, text)
		})
	})
	return found
}
