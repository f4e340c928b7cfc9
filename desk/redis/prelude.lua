-- Shared by the scripts that use a space's clock and leases.
local meta, leases = KEYS[1], KEYS[2]
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

local function digits(n) return string.format('%.0f', n) end

-- The clock gives versions, entry ids and tokens. It keeps up with the time in
-- microseconds, so that none repeats even if a failover loses the last writes.
local function tick()
  local clock = digits(math.max(now, (redis.call('HGET', meta, 'clock') or 0) + 1))
  redis.call('HSET', meta, 'clock', clock)
  return clock
end

-- held returns the token and holder of a lease that has not lapsed.
local function held(name)
  local token, expiry, holder = string.match(redis.call('HGET', leases, name) or '', '^(%d+) (%d+) (.*)$')
  if token and tonumber(expiry) > now then return token, holder end
end
