package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"minds/config"
	"minds/console"
)

// attachPatience is how long a command waits for a home whose host is starting or stopping.
const attachPatience = 45 * time.Second

// client is a command's way to the home's host: the one that is running, or else one that it starts for itself.
type client struct {
	home home
	// settings are read only if the command must be its own host, unless they are given.
	settings *config.Config
	// embeds makes a host of its own fetch the embedding model first.
	embeds bool
	http   http.Client

	mu  sync.Mutex
	at  address
	own *door
}

// with runs a command against the home's host.
func (c *client) with(run func(*client) error) error {
	c.http.Transport = &http.Transport{}
	err := run(c)
	c.http.CloseIdleConnections()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own != nil {
		c.own.close()
		err = errors.Join(err, c.own.wait())
	}
	return err
}

func (h home) withClient(run func(*client) error) error { return (&client{home: h}).with(run) }

// attach returns the host's address. Stale is one that has just failed.
func (c *client) attach(ctx context.Context, stale address) (address, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.at != stale {
		return c.at, nil
	}
	if c.own != nil {
		// It has yielded to `minds serve`, which now gets a head start on the lock.
		c.own.close()
		_ = c.own.wait()
		c.own = nil
		time.Sleep(300 * time.Millisecond)
	}
	if _, err := os.Stat(filepath.Join(string(c.home), config.FileName)); err != nil {
		_, err = config.Load(string(c.home))
		return address{}, err
	}
	lock, err := c.home.tryLock()
	if err != nil {
		return address{}, err
	}
	if lock == nil {
		// A host that has not yet published its address is tried again.
		c.at, _ = c.home.address()
		return c.at, nil
	}
	if c.own, err = c.becomeHost(ctx, func() { c.home.unlock(lock) }); err != nil {
		c.home.unlock(lock)
		return address{}, err
	}
	c.at = c.own.address
	return c.at, c.home.publish(c.at)
}

func (c *client) becomeHost(ctx context.Context, unlock func()) (*door, error) {
	settings := c.settings
	if settings == nil {
		var err error
		if settings, err = config.Load(string(c.home)); err != nil {
			return nil, err
		}
	}
	a, err := c.home.assemble(ctx, settings, true)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if c.embeds {
		if err := prepare(ctx, a.host.Memory.Embedder); err != nil {
			fmt.Fprintln(os.Stderr, "Recall is by keyword only:", err)
		}
	}
	d := a.open(context.WithoutCancel(ctx), listener)
	closed := d.wait
	d.wait = sync.OnceValue(func() error {
		defer unlock()
		return closed()
	})
	go func() { _ = d.wait() }()
	return d, nil
}

// send makes a request, again if the host changes under it. Every route can safely be asked twice.
func (c *client) send(ctx context.Context, method, path string, in any) (*http.Response, error) {
	payload, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	var stale address
	for failures := 0; ; failures++ {
		at, err := c.attach(ctx, stale)
		if err != nil {
			return nil, err
		}
		response, err := at.request(ctx, &c.http, method, "/api/v1/"+path, payload)
		if err == nil && response.StatusCode == http.StatusOK {
			return response, nil
		}
		if err == nil {
			err = failure(response)
			if response.StatusCode != http.StatusUnauthorized && err.Error() != context.Canceled.Error() {
				return nil, err
			}
		}
		const pause = 50 * time.Millisecond
		if ctx.Err() != nil || failures > int(attachPatience/pause) {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("another process has this home, and does not answer: %w", err))
		}
		stale = at
		time.Sleep(pause)
	}
}

func (a address) request(ctx context.Context, via *http.Client, method, path string, payload []byte) (*http.Response, error) {
	if method == http.MethodGet {
		payload = nil
	}
	request, err := http.NewRequestWithContext(ctx, method, a.URL+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.Token)
	request.Header.Set("Content-Type", "application/json")
	return via.Do(request)
}

func failure(response *http.Response) error {
	defer func() { _ = response.Body.Close() }()
	f := console.Failure{Error: response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&f)
	return errors.New(f.Error)
}

// call decodes a route's answer. With nothing to send, it is a GET.
func call[T any](ctx context.Context, c *client, path string, in any) (out T, err error) {
	method := http.MethodPost
	if in == nil {
		method = http.MethodGet
	}
	response, err := c.send(ctx, method, path, in)
	if err != nil {
		return out, err
	}
	defer func() { _ = response.Body.Close() }()
	return out, json.NewDecoder(response.Body).Decode(&out)
}

func mindPath(mind, rest string) string { return "minds/" + url.PathEscape(mind) + "/" + rest }
