package redis

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// XDEL only flags an entry, whose bytes stay in the stream and so in every file
// that Redis writes. This rebuilds a stream from its live entries.
var compactScript = goredis.NewScript(`
local entries = redis.call('XRANGE', KEYS[1], '-', '+')
redis.call('DEL', KEYS[1])
for _, entry in ipairs(entries) do redis.call('XADD', KEYS[1], entry[1], entry[2][1], entry[2][2]) end
return redis.call('SREM', KEYS[2], ARGV[1])`)

const persistencePoll = 20 * time.Millisecond

// Scrub has Redis write its files afresh, and waits for that. A service that
// keeps those commands to itself rewrites the files in its own time.
func (s *Store) Scrub(ctx context.Context) error {
	spaces, err := s.Spaces(ctx)
	if err != nil {
		return err
	}
	for _, space := range spaces {
		if err := s.compact(ctx, keysOf(space)); err != nil {
			return failed(err)
		}
	}
	err = s.eachServer(ctx, rewriteFiles)
	if unavailable(err) {
		slog.WarnContext(ctx, "Redis does not let minds rewrite its files, so deleted text stays in them until it does so itself")
		return nil
	}
	return failed(err)
}

func (s *Store) compact(ctx context.Context, k keyspace) error {
	logs, err := s.client.SMembers(ctx, k.worn()).Result()
	if err != nil {
		return err
	}
	for _, log := range logs {
		if err := compactScript.Run(ctx, s.client, []string{k.log(log), k.worn()}, log).Err(); err != nil {
			return err
		}
	}
	return nil
}

func rewriteFiles(ctx context.Context, server *goredis.Client) error {
	persistence, err := awaitIdle(ctx, server)
	if err != nil {
		return err
	}
	if persistence["aof_enabled"] == "1" {
		if err := runInBackground(ctx, server, "BGREWRITEAOF", "aof_last_bgrewrite_status"); err != nil {
			return err
		}
	}
	// Without snapshots there is no dump to replace, and none should appear.
	settings, err := server.ConfigGet(ctx, "save").Result()
	if err == nil && settings["save"] == "" && persistence["rdb_saves"] == "0" {
		return nil
	}
	return runInBackground(ctx, server, "BGSAVE", "rdb_last_bgsave_status")
}

// runInBackground waits its turn, since Redis writes one file at a time.
func runInBackground(ctx context.Context, server *goredis.Client, command, statusField string) error {
	for {
		err := server.Do(ctx, command).Err()
		busy := err != nil && (strings.Contains(err.Error(), "in progress") || strings.Contains(err.Error(), "child process is active"))
		if err != nil && !busy {
			return err
		}
		persistence, err := awaitIdle(ctx, server)
		switch {
		case err != nil:
			return err
		case busy:
		case persistence[statusField] == "err":
			return fmt.Errorf("%s failed: see the server's log", command)
		default:
			return nil
		}
	}
}

func awaitIdle(ctx context.Context, server *goredis.Client) (persistence map[string]string, err error) {
	for {
		if persistence, err = info(ctx, server, "persistence"); err != nil {
			return nil, err
		}
		if persistence["aof_rewrite_in_progress"] != "1" && persistence["aof_rewrite_scheduled"] != "1" && persistence["rdb_bgsave_in_progress"] != "1" {
			return persistence, nil
		}
		time.Sleep(persistencePoll) // the next INFO notices if ctx has ended
	}
}
