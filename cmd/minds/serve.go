package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"minds/config"
	"minds/console"
	"minds/minds"
)

const (
	defaultListen = "127.0.0.1:8737"
	tokenFile     = "console.token"
)

var errServed = errors.New("a host is already running on this home")

type serveCmd struct {
	LogFormat string     `env:"MINDS_LOG_FORMAT" enum:"text,json" default:"text" help:"text or json."`
	LogLevel  slog.Level `env:"MINDS_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
}

func (s serveCmd) Run(ctx context.Context, h home) error {
	if logAtLeast(s.LogLevel); s.LogFormat == "json" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: s.LogLevel})))
	}
	settings, err := config.Load(string(h))
	if err != nil {
		return err
	}
	lock, err := h.takeOver(ctx)
	if err != nil && (!errors.Is(err, errServed) || !scaledOut(settings)) {
		return err
	}
	if lock != nil {
		defer h.unlock(lock)
	}
	token, err := h.consoleToken(settings.Console)
	if err != nil {
		return err
	}
	listener, err := listen(settings.Console)
	if err != nil {
		return err
	}
	a, err := h.assemble(ctx, settings, false)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	d := a.open(ctx, listener, token)
	if lock != nil {
		if err := h.publish(d.address); err != nil {
			d.close()
			return errors.Join(err, d.wait())
		}
	}
	slog.Info("serving", "url", d.URL, "minds", len(a.host.IDs()))
	slog.Info("open the console with this link, which works once (`minds console` prints another)", "link", d.URL+d.console.LoginPath())
	if len(settings.Models) == 0 {
		slog.Warn("minds.yaml names no model, so messages will wait until it does")
	}
	go func() {
		// Reading each persona keeps a copy of it, or logs its mistake.
		a.host.Usable()
		// An idle host would keep the garbage of its start for minutes.
		debug.FreeOSMemory()
		if err := prepare(ctx, a.host.Memory.Embedder); err != nil && ctx.Err() == nil {
			slog.Warn("recall is by keyword only", "cause", err)
		}
	}()
	return d.wait()
}

// newConsole makes the HTTP side of a host that runs until ctx ends.
func (a *assembly) newConsole(ctx context.Context, tokens []string) *console.Server {
	name, _, _ := net.SplitHostPort(a.host.Config().Console.Listen)
	// The pages speak as the same person as `minds chat`.
	operator := chatCmd{}.where(minds.Status{}).From
	return &console.Server{Host: a.host, Tokens: tokens, Operator: operator, Name: name, Version: version, Stopping: ctx.Done()}
}

type consoleCmd struct{}

func (consoleCmd) Run(ctx context.Context, h home) error {
	return h.withClient(func(c *client) error {
		status, err := call[minds.Status](ctx, c, "status", nil)
		if err != nil {
			return err
		}
		if !status.Serving {
			return errors.New("no host is running on this home: start one with `minds serve`")
		}
		link, err := call[console.LoginLink](ctx, c, "login/link", struct{}{})
		if err == nil {
			fmt.Println(c.at.URL + link.Path)
		}
		return err
	})
}

// takeOver gets the home's lock, asking any command that has it to give way. It fails with errServed if `minds serve` has it.
func (h home) takeOver(ctx context.Context) (*flock.Flock, error) {
	via := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Second}
	for began := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if lock, err := h.tryLock(); lock != nil || err != nil {
			return lock, err
		}
		if time.Since(began) > attachPatience {
			return nil, fmt.Errorf("%w, and does not answer", errServed)
		}
		at, err := h.address()
		if err != nil {
			continue
		}
		if response, err := at.request(ctx, via, http.MethodPost, yieldPath, nil); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusConflict {
				return nil, fmt.Errorf("%w, at %s", errServed, at.URL)
			}
		}
	}
	return nil, ctx.Err()
}

// listen moves to a free port only if no address was asked for.
func listen(settings config.Console) (net.Listener, error) {
	listener, err := net.Listen("tcp", cmp.Or(settings.Listen, defaultListen))
	if err != nil && settings.Listen == "" {
		return net.Listen("tcp", "127.0.0.1:0")
	} else if err != nil {
		return nil, fmt.Errorf("console.listen: %w", err)
	}
	return listener, nil
}

// consoleToken is the configured one, or else one that is generated once for the home.
func (h home) consoleToken(settings config.Console) (string, error) {
	if settings.Token != "" {
		return string(settings.Token), nil
	}
	kept, err := os.ReadFile(h.data(tokenFile))
	if token := strings.TrimSpace(string(kept)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := rand.Text()
	return token, os.WriteFile(h.data(tokenFile), []byte(token+"\n"), 0o600)
}
