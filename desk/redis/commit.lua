-- Redis never rolls back, so every check comes before the first write.
-- commit.go lays out the arguments. Each list in them begins with its length.
local docs, order, logs, worn, receipt = KEYS[3], KEYS[4], KEYS[5], KEYS[6], KEYS[7]
local position = 0
local function take()
  position = position + 1
  return ARGV[position]
end
local function takeList()
  local list = {}
  for i = 1, tonumber(take()) do list[i] = take() end
  return list
end

local listed, receiptSeconds, channel, fence, token = take(), take(), take(), take(), take()
local expect, put, delete = takeList(), takeList(), takeList()
local changes = {}
for i = 8, #KEYS do
  local log = {key = KEYS[i]}
  log.name, log.signal, log.remove, log.append = take(), take(), takeList(), takeList()
  changes[#changes + 1] = log
end

if redis.call('EXISTS', receipt) == 1 then return 'done' end
if (fence ~= '' or token ~= '0') and held(fence) ~= token then return 'fenced' end
for i = 1, #expect, 2 do
  if string.match(redis.call('HGET', docs, expect[i]) or '0', '^%d+') ~= expect[i + 1] then return 'conflict' end
end
for _, log in ipairs(changes) do
  for _, id in ipairs(log.remove) do
    local entry = redis.pcall('XRANGE', log.key, id, id, 'COUNT', 1)[1]
    if not entry or entry[1] ~= id then return 'conflict' end
  end
end
if redis.call('HEXISTS', meta, 'listed') == 0 then
  if listed == '0' then return 'unlisted' end
  redis.call('HSET', meta, 'listed', 1)
end

-- A full Redis refuses only a script's first write, so this is all or nothing too.
local clock = tick()
for i = 1, #put, 2 do
  if redis.call('HSET', docs, put[i], clock .. ' ' .. put[i + 1]) == 1 then redis.call('ZADD', order, 0, put[i]) end
end
for _, key in ipairs(delete) do
  redis.call('HDEL', docs, key)
  redis.call('ZREM', order, key)
end
for _, log in ipairs(changes) do
  for _, id in ipairs(log.remove) do redis.call('XDEL', log.key, id) end
  for i, value in ipairs(log.append) do redis.call('XADD', log.key, clock .. '-' .. i, 'v', value) end
  local length = redis.call('XLEN', log.key)
  if length == 0 then
    redis.call('DEL', log.key)
    redis.call('HDEL', logs, log.name)
    redis.call('SREM', worn, log.name)
  else
    redis.call('HSET', logs, log.name, length)
    if #log.remove > 0 then redis.call('SADD', worn, log.name) end
  end
  -- An account that may not publish must not leave a commit half done.
  if #log.append > 0 then redis.pcall('PUBLISH', channel, log.signal) end
end
redis.call('SET', receipt, 1, 'EX', receiptSeconds)
return 'done'
