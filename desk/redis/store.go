// Package redis is the scaled-out desk, which several processes share. It works
// with one server, a Cluster or Sentinel.
package redis

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	goredis "github.com/redis/go-redis/v9"

	"minds/config"
	"minds/desk"
	"minds/desk/internal/fanout"
)

const (
	formatKey = "minds:format"
	spacesKey = "minds:spaces"
)

// keyspace is the prefix of one space's keys. Its braces put them all in one
// Cluster slot, so that one script may touch them.
type keyspace string

var braceEscaper = strings.NewReplacer("%", "%25", "{", "%7B", "}", "%7D")

func keysOf(space string) keyspace { return keyspace("minds:{" + braceEscaper.Replace(space) + "}:") }

func (k keyspace) meta() string             { return string(k) + "meta" }        // hash: clock, listed
func (k keyspace) leases() string           { return string(k) + "leases" }      // hash: name to "token expiry holder"
func (k keyspace) docs() string             { return string(k) + "docs" }        // hash: key to "version value"
func (k keyspace) order() string            { return string(k) + "order" }       // sorted set of the docs' keys
func (k keyspace) logs() string             { return string(k) + "logs" }        // hash: log to length
func (k keyspace) worn() string             { return string(k) + "worn" }        // set of logs with removed entries
func (k keyspace) log(name string) string   { return string(k) + "log:" + name } // stream
func (k keyspace) receipt(id string) string { return string(k) + "done:" + id }

// Store is a desk in Redis.
type Store struct {
	client goredis.UniversalClient
	// channel names the database, because pub/sub spans all of a server's databases.
	channel string

	hub          fanout.Hub
	subscribe    sync.Once
	subscription *goredis.PubSub
}

var _ desk.Store = (*Store)(nil)

// Open connects to Redis, which must be up. If it goes down later, calls fail
// quickly until it is back.
func Open(ctx context.Context, settings config.Redis) (*Store, error) {
	endpoint, err := settings.Endpoint()
	if err != nil {
		return nil, fmt.Errorf("redis: %w", err)
	}
	s := &Store{channel: "minds:signals:" + strconv.Itoa(endpoint.Database)}
	if s.client, err = connect(ctx, endpoint); err == nil {
		if err = s.checkFormat(ctx); err != nil {
			_ = s.client.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the desk in Redis at %s: %w", endpoint.Addrs[0], err)
	}
	return s, nil
}

// checkFormat reads before it writes, so that a full Redis can still be backed up.
func (s *Store) checkFormat(ctx context.Context) error {
	found, err := s.client.Get(ctx, formatKey).Int()
	if errors.Is(err, goredis.Nil) {
		return s.client.SetNX(ctx, formatKey, desk.FormatVersion, 0).Err()
	}
	if err != nil {
		return err
	}
	return desk.CheckFormat(found)
}

// Close implements desk.Store.
func (s *Store) Close() error {
	s.subscribe.Do(func() {})
	if s.subscription != nil {
		_ = s.subscription.Close()
	}
	s.hub.Close()
	return s.client.Close()
}

// failed names the store in an error, and passes nil through.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("desk in Redis: %w", err)
}
