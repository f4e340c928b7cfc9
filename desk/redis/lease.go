package redis

import (
	"context"
	"slices"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"minds/desk"
)

// Leases lapse by Redis's clock, so the processes' clocks need not agree.
var (
	acquireScript = goredis.NewScript(prelude + `
local token, holder = held(ARGV[1])
if token and holder ~= ARGV[2] then return 0 end
token = token or tick()
redis.call('HSET', leases, ARGV[1], token .. ' ' .. digits(now + ARGV[3]) .. ' ' .. ARGV[2])
return token`)

	releaseScript = goredis.NewScript(prelude + `
if held(ARGV[1]) ~= ARGV[2] then return 0 end
return redis.call('HDEL', leases, ARGV[1])`)

	// Listing also clears away what dead processes left.
	leasesScript = goredis.NewScript(prelude + `
local names = {}
for _, name in ipairs(redis.call('HKEYS', leases)) do
  if held(name) then names[#names + 1] = name else redis.call('HDEL', leases, name) end
end
return names`)
)

func (s *Store) runOnLeases(ctx context.Context, script *goredis.Script, space string, args ...any) *goredis.Cmd {
	k := keysOf(space)
	return script.Run(ctx, s.client, []string{k.meta(), k.leases()}, args...)
}

// Acquire implements desk.Store.
func (s *Store) Acquire(ctx context.Context, space, name, holder string, ttl time.Duration) (desk.Lease, error) {
	token, err := s.runOnLeases(ctx, acquireScript, space, name, holder, ttl.Microseconds()).Int64()
	if err != nil {
		return desk.Lease{}, failed(err)
	}
	if token == 0 {
		return desk.Lease{}, desk.ErrHeld
	}
	return desk.Lease{Name: name, Token: token}, nil
}

// Release implements desk.Store.
func (s *Store) Release(ctx context.Context, space string, lease desk.Lease) error {
	return failed(s.runOnLeases(ctx, releaseScript, space, lease.Name, lease.Token).Err())
}

// Leases implements desk.Store.
func (s *Store) Leases(ctx context.Context, space string) ([]string, error) {
	names, err := s.runOnLeases(ctx, leasesScript, space).StringSlice()
	slices.Sort(names)
	return names, failed(err)
}
