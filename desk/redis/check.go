package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	goredis "github.com/redis/go-redis/v9"
)

// Finding is something about a server's settings that the operator should know.
type Finding struct {
	Server string
	// Text says what is wrong, and what to set.
	Text string
	// Unverified means that the setting could not be read, and may be right.
	Unverified bool
}

func (f Finding) String() string { return f.Server + ": " + f.Text }

// Check reports the eviction and persistence settings that could lose data.
func (s *Store) Check(ctx context.Context) ([]Finding, error) {
	var (
		mu  sync.Mutex
		all []Finding
	)
	err := s.eachServer(ctx, func(ctx context.Context, server *goredis.Client) error {
		findings, err := checkServer(ctx, server)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, findings...)
		return err
	})
	slices.SortStableFunc(all, func(a, b Finding) int { return strings.Compare(a.Server, b.Server) })
	return all, failed(err)
}

// checkServer prefers INFO, which hosted services leave on when they turn CONFIG off.
func checkServer(ctx context.Context, server *goredis.Client) (findings []Finding, err error) {
	memory, err := info(ctx, server, "memory")
	if err != nil {
		return nil, err
	}
	persistence, err := info(ctx, server, "persistence")
	if err != nil {
		return nil, err
	}
	settings, err := server.ConfigGet(ctx, "*appendfsync*").Result()
	if err != nil && !unavailable(err) {
		return nil, err
	}
	name := strings.Replace(server.Options().Addr, "FailoverClient", "the master", 1)
	want := func(setting, found, safe, risk string) {
		if found == "" {
			findings = append(findings, Finding{name, fmt.Sprintf("%s could not be read: make sure that it is %s", setting, safe), true})
		} else if found != safe {
			findings = append(findings, Finding{name, fmt.Sprintf("%s is %s, so %s: set it to %s", setting, found, risk, safe), false})
		}
	}
	want("maxmemory-policy", memory["maxmemory_policy"], "noeviction", "a full server would delete the desk's keys")
	appendOnly := map[string]string{"0": "no", "1": "yes"}[persistence["aof_enabled"]]
	want("appendonly", appendOnly, "yes", "a crash would lose everything since the last snapshot")
	if appendOnly != "no" {
		want("appendfsync", settings["appendfsync"], "always", "a power cut would lose the latest messages")
	}
	if skipsSync := settings["no-appendfsync-on-rewrite"]; skipsSync != "" {
		want("no-appendfsync-on-rewrite", skipsSync, "no", "a power cut during a rewrite would lose the latest messages")
	}
	return findings, nil
}

// unavailable reports that the server answered, but does not offer that command to this account.
func unavailable(err error) bool {
	var reply goredis.Error
	if !errors.As(err, &reply) {
		return false
	}
	return slices.ContainsFunc([]string{"unknown command", "NOPERM", "not allowed", "disabled"}, func(refusal string) bool {
		return strings.Contains(reply.Error(), refusal)
	})
}
