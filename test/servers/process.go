// Package servers starts the real servers that tests run against. `make setup`
// installs them, and tests that use them carry the build tag "servers".
package servers

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// Tool returns the path of something that `make setup` installed, such as "conda/bin/redis-server".
func Tool(t testing.TB, name string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(cache, "minds-dev", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v: run `make setup`", err)
	}
	return path
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

// Process is a child that ends with its test, or with the test binary.
type Process struct {
	Cmd *exec.Cmd
	// Log is the file that holds its output.
	Log  string
	done chan struct{}
}

// Start runs cmd, and shows the end of its output if the test fails.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.Stderr = log
	endWithParent(cmd)
	p := &Process{Cmd: cmd, Log: log.Name(), done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// On Linux a child ends with the thread that started it, so it keeps that thread to itself.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		started <- cmd.Start()
		_ = cmd.Wait()
	}()
	if err := <-started; err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			output := p.Output()
			t.Logf("%s (%v) said:\n%s", filepath.Base(cmd.Path), cmd.ProcessState, output[max(0, len(output)-4000):])
		}
	})
	return p
}

// Output is what the process has written so far.
func (p *Process) Output() string {
	output, _ := os.ReadFile(p.Log)
	return string(output)
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Kill ends the process without warning, and waits for it.
func (p *Process) Kill() {
	_ = p.Cmd.Process.Kill()
	<-p.done
}

// Await polls until ready, and fails the test after three minutes.
func Await(t testing.TB, what string, ready func() bool) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for pause := time.Millisecond; !ready(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}
