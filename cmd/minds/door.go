package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"minds/console"
)

// A home has one writer: the process that holds its lock. That process says in
// the address file where it listens, and every command goes through it.
const (
	lockFile    = "lock"
	addressFile = "host.json"

	internalPath = "/api/v1/internal/"
	yieldPath    = internalPath + "yield"
)

// address is how a command reaches the running host. Its token lasts as long as that process.
type address struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// tryLock returns nil if another process has the home.
func (h home) tryLock() (*flock.Flock, error) {
	if err := os.MkdirAll(h.data(""), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(h.data(lockFile), flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil || !locked {
		return nil, err
	}
	return lock, nil
}

func (h home) publish(a address) error {
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return os.WriteFile(h.data(addressFile), text, 0o600)
}

func (h home) address() (a address, err error) {
	text, err := os.ReadFile(h.data(addressFile))
	if err != nil {
		return a, err
	}
	return a, json.Unmarshal(text, &a)
}

func (h home) unlock(lock *flock.Flock) {
	_ = os.Remove(h.data(addressFile))
	_ = lock.Unlock()
}

// door is a host at work behind its HTTP listener.
type door struct {
	address
	console *console.Server
	// close stops the host. Wait then returns once it has finished.
	close context.CancelFunc
	wait  func() error
}

// open runs an assembled host until ctx ends, and closes it after. Tokens are accepted besides the door's own.
func (a *assembly) open(ctx context.Context, listener net.Listener, tokens ...string) *door {
	ctx, stop := context.WithCancel(ctx)
	d := &door{URL: "http://" + reachable(listener), Token: rand.Text(), close: stop}
	d.console = a.newConsole(ctx, append(tokens, d.Token))
	mux := http.NewServeMux()
	mux.Handle("/", d.console.Handler())
	mux.Handle(internalPath, (&console.Server{Tokens: []string{d.Token}}).Authorised(a.internalRoutes(stop)))
	// Requests outlast the host, so that those who wait on a turn in flight get its answer.
	requests, endRequests := context.WithCancel(context.Background())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return requests }}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop()
	}()
	finished := make(chan error, 1)
	go func() {
		a.host.Run(ctx)
		lastAnswers := time.AfterFunc(100*time.Millisecond, endRequests)
		patience, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = server.Shutdown(patience)
		lastAnswers.Stop()
		endRequests()
		_ = server.Close()
		err := <-served
		if errors.Is(err, http.ErrServerClosed) {
			err = nil
		}
		finished <- errors.Join(err, a.Close())
	}()
	d.wait = sync.OnceValue(func() error { return <-finished })
	return d
}

// reachable is a listener's address as this machine dials it.
func reachable(listener net.Listener) string {
	at := *listener.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	return at.String()
}

// internalRoutes are for this program's own commands, and take only the door's token.
func (a *assembly) internalRoutes(stop func()) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+yieldPath, func(w http.ResponseWriter, _ *http.Request) {
		if a.host.Passing {
			stop()
		} else {
			w.WriteHeader(http.StatusConflict)
		}
	})
	mux.HandleFunc("GET "+internalPath+"backup", a.serveBackup)
	mux.Handle("POST "+internalPath+"recovery-key", console.Respond(a.recoveryKey))
	return mux
}
