package sidebyside

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
)

// persona is what a peer is told of Luna. The example Mind that minds runs is several times longer.
const persona = "You are Luna, the night astronomer at a small mountain observatory. Years of waiting for clouds " +
	"to clear have made you patient, and more curious about people than about stars."

// peer is a program that runs in an empty home, with none of the user's keys or settings.
type peer struct {
	b         *testing.B
	home      string
	args, env []string
	process   *servers.Process
}

func newPeer(b *testing.B, args []string, env ...string) *peer {
	home := b.TempDir()
	return &peer{b: b, home: home, args: args, env: append(env,
		"HOME="+home, "TMPDIR="+home, "PATH="+os.Getenv("PATH"), "DO_NOT_TRACK=1", "PERSONA="+persona)}
}

func installed(b *testing.B, name string) string {
	cache, err := os.UserCacheDir()
	rig.Must(b, err)
	path := cache + "/minds-dev/sidebyside/" + name
	if _, err := os.Stat(path); err != nil {
		b.Fatalf("%v: run `make bench`", err)
	}
	return path
}

func (p *peer) command() *exec.Cmd {
	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Env = p.home, p.env
	return cmd
}

func (p *peer) launch(cmd *exec.Cmd) int {
	p.process = servers.Start(p.b, cmd)
	p.b.Cleanup(p.stop)
	return cmd.Process.Pid
}

// stop lets the peer close its stores and end its own children.
func (p *peer) stop() {
	_ = p.process.Cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.process.Done():
	case <-time.After(30 * time.Second):
		p.process.Kill()
	}
}

// await polls at a fiftieth of the time waited so far, so a start is timed to about 2% whatever its length.
func await(b *testing.B, p *servers.Process, ready func() bool) {
	for began := time.Now(); !ready(); {
		select {
		case <-p.Done():
			b.Fatal("it ended before it was ready")
		case <-time.After(time.Since(began) / 50):
		}
		if time.Since(began) > 10*time.Minute {
			b.Fatal("it never became ready")
		}
	}
}

func awaitOK(b *testing.B, p *servers.Process, url string) {
	await(b, p, func() bool {
		response, err := http.Get(url)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// call makes a request that must succeed, and decodes its answer.
func call[T any](b *testing.B, method, url string, in any) (out T) {
	var body bytes.Buffer
	if in != nil {
		rig.Must(b, json.NewEncoder(&body).Encode(in))
	}
	request, err := http.NewRequest(method, url, &body)
	rig.Must(b, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+harness.Token)
	response, err := http.DefaultClient.Do(request)
	rig.Must(b, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if rig.Must(b, err); response.StatusCode >= http.StatusMultipleChoices {
		b.Fatalf("%s %s: %s: %s", method, url, response.Status, answer)
	}
	rig.Must(b, json.Unmarshal(answer, &out))
	return out
}
