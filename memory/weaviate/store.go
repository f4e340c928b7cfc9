// Package weaviate is the memory store for several hosts: one collection, with
// a tenant for each Mind.
package weaviate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/batch"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/connection"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/fault"

	"minds/config"
	"minds/memory"
)

const (
	// A turn waits for reads, so they give up sooner than the rest.
	readTimeout    = 15 * time.Second
	requestTimeout = time.Minute
	connectTimeout = 3 * time.Second
	// After a call has timed out, the server must answer a probe this quickly
	// before it gets another. While it does not, it is probed this seldom.
	probeTimeout, probePause = time.Second, 5 * time.Second
)

var errSilent = errors.New("it has stopped answering")

// Store implements memory.Store.
type Store struct {
	host, class string
	client      *http.Client
	server      *connection.Connection
	batch       *batch.API

	// collection is nil until it has been read, and again after any failure.
	collection atomic.Pointer[collection]
	altering   sync.Mutex

	suspect atomic.Bool
	// nextProbe is in Unix nanoseconds.
	nextProbe atomic.Int64
}

var _ memory.Store = (*Store)(nil)

// Open does not contact the server. The collection is created at first use.
func Open(settings config.Weaviate) (*Store, error) {
	if err := settings.Check(); err != nil {
		return nil, fmt.Errorf("weaviate.%w", err)
	}
	address, _ := url.Parse(settings.URL)
	headers := map[string]string{}
	if settings.Key != "" {
		headers["Authorization"] = "Bearer " + string(settings.Key)
	}
	s := &Store{host: address.Host, class: settings.Collection, client: &http.Client{
		Timeout: requestTimeout,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			MaxIdleConnsPerHost: 16,
			// The server closes a connection that has been idle for ten seconds.
			IdleConnTimeout: 5 * time.Second,
		},
	}}
	// The client is put together from its parts, because its constructor waits for the server.
	prefix := strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/v1")
	s.server = connection.NewConnection(address.Scheme, address.Host+prefix, s.client, 0, headers)
	// Without OAuth, the connection's finalizer would block every other finalizer for ever.
	runtime.SetFinalizer(s.server, nil)
	s.batch = batch.New(s.server, nil, nil)
	return s, nil
}

// Close implements memory.Store.
func (s *Store) Close() error {
	s.client.CloseIdleConnections()
	return nil
}

// Scrub implements memory.Store as far as Weaviate allows, which is not at all:
// deleted text leaves the server's files when it next compacts them.
func (*Store) Scrub(context.Context, string) error { return nil }

// call runs work, unless the server is known to be silent, and explains its failure.
func (s *Store) call(ctx context.Context, work func() error) error {
	err := s.probeIfSuspect(ctx)
	if err == nil {
		err = work()
	}
	if err == nil {
		return nil
	}
	s.collection.Store(nil)
	err = explain(err)
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		s.suspect.Store(true)
	}
	return fmt.Errorf("weaviate at %s: %w", s.host, err)
}

func (s *Store) probeIfSuspect(ctx context.Context) error {
	if !s.suspect.Load() {
		return nil
	}
	if time.Now().UnixNano() < s.nextProbe.Load() {
		return errSilent
	}
	probe, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if s.request(probe, http.MethodGet, "/.well-known/ready", nil, nil) == nil {
		s.suspect.Store(false)
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	s.nextProbe.Store(time.Now().Add(probePause).UnixNano())
	return errSilent
}

// explain unwraps the client's errors, which hide their causes from errors.Is.
func explain(err error) error {
	if failure, ok := errors.AsType[*fault.WeaviateClientError](err); ok {
		switch {
		case failure.DerivedFromError != nil:
			return explain(failure.DerivedFromError)
		case failure.StatusCode == http.StatusUnauthorized:
			return errors.New("it wants a valid API key in weaviate.key")
		}
		return fmt.Errorf("HTTP %d: %.300s", failure.StatusCode, strings.TrimSpace(failure.Msg))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func hasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*fault.WeaviateClientError](err)
	return ok && failure.StatusCode == status
}

// request is for what the client's own types would lose or decode slowly.
func (s *Store) request(ctx context.Context, method, path string, body, into any) error {
	reply, err := s.server.RunREST(ctx, path, method, body)
	switch {
	case err != nil:
		return err
	case reply.StatusCode != http.StatusOK:
		return &fault.WeaviateClientError{StatusCode: reply.StatusCode, Msg: string(reply.Body)}
	case into == nil:
		return nil
	}
	return reply.DecodeBodyIntoTarget(into)
}
