package redis

import (
	"context"
	"crypto/rand"
	_ "embed" // for the scripts

	goredis "github.com/redis/go-redis/v9"

	"minds/desk"
)

var (
	//go:embed prelude.lua
	prelude string
	//go:embed commit.lua
	commitSource string

	commitScript = goredis.NewScript(prelude + commitSource)
)

// receiptSeconds is how long Redis knows a commit that it has applied. The
// client sends a command again if the reply is lost, and must not apply it twice.
const receiptSeconds = 120

// Commit implements desk.Store.
func (s *Store) Commit(ctx context.Context, space string, c desk.Commit) error {
	outcome, err := s.runCommit(ctx, space, c, false)
	if outcome == "unlisted" {
		// The list of spaces is in another slot, out of the script's reach.
		if err = s.client.SAdd(ctx, spacesKey, space).Err(); err == nil {
			outcome, err = s.runCommit(ctx, space, c, true)
		}
	}
	switch outcome {
	case "fenced":
		return desk.ErrFenced
	case "conflict":
		return desk.ErrConflict
	}
	return failed(err)
}

func (s *Store) runCommit(ctx context.Context, space string, c desk.Commit, listed bool) (outcome string, err error) {
	k := keysOf(space)
	keys := []string{k.meta(), k.leases(), k.docs(), k.order(), k.logs(), k.worn(), k.receipt(rand.Text())}
	args := []any{listed, receiptSeconds, s.channel, c.Fence.Name, c.Fence.Token}

	var expect, put, deleted []any
	for key, version := range c.Expect {
		expect = append(expect, key, version)
	}
	for key, value := range c.Put {
		if value == nil {
			deleted = append(deleted, key)
		} else {
			put = append(put, key, value)
		}
	}
	args = appendList(appendList(appendList(args, expect), put), deleted)

	for log := range changedLogs(c) {
		keys = append(keys, k.log(log))
		args = append(args, log, encodeSignal(desk.Signal{Space: space, Topic: log}))
		args = appendList(appendList(args, c.Remove[log]), c.Append[log])
	}
	return commitScript.Run(ctx, s.client, keys, args...).Text()
}

func changedLogs(c desk.Commit) map[string]bool {
	logs := map[string]bool{}
	for log := range c.Append {
		logs[log] = true
	}
	for log := range c.Remove {
		logs[log] = true
	}
	return logs
}

func appendList[T any](args []any, list []T) []any {
	args = append(args, len(list))
	for _, item := range list {
		args = append(args, item)
	}
	return args
}
