package redis

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"minds/desk"
)

var listScript = goredis.NewScript(`
local found = {}
for _, key in ipairs(redis.call('ZRANGEBYLEX', KEYS[1], ARGV[1], ARGV[2], 'LIMIT', 0, ARGV[3])) do
  found[#found + 1] = key
  found[#found + 1] = redis.call('HGET', KEYS[2], key)
end
return found`)

// Get implements desk.Store.
func (s *Store) Get(ctx context.Context, space string, keys ...string) ([]desk.Doc, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values, err := s.client.HMGet(ctx, keysOf(space).docs(), keys...).Result()
	if err != nil {
		return nil, failed(err)
	}
	docs := make([]desk.Doc, len(keys))
	for i, key := range keys {
		docs[i].Key = key
		if stored, exists := values[i].(string); exists {
			docs[i] = decodeDoc(key, stored)
		}
	}
	return docs, nil
}

// List implements desk.Store.
func (s *Store) List(ctx context.Context, space string, r desk.Range) ([]desk.Doc, error) {
	k := keysOf(space)
	from, before := r.Bounds()
	if r.Limit <= 0 {
		r.Limit = -1
	}
	found, err := listScript.Run(ctx, s.client, []string{k.order(), k.docs()}, "["+from, "("+before, r.Limit).StringSlice()
	if err != nil {
		return nil, failed(err)
	}
	var docs []desk.Doc
	for pair := range slices.Chunk(found, 2) {
		docs = append(docs, decodeDoc(pair[0], pair[1]))
	}
	return docs, nil
}

// Read implements desk.Store.
func (s *Store) Read(ctx context.Context, space, log, after string, limit int) ([]desk.Entry, error) {
	key, start := keysOf(space).log(log), "-"
	if after != "" {
		start = "(" + after
	}
	if limit > 0 {
		return decodeEntries(s.client.XRangeN(ctx, key, start, "+", int64(limit)))
	}
	return decodeEntries(s.client.XRange(ctx, key, start, "+"))
}

// Logs implements desk.Store.
func (s *Store) Logs(ctx context.Context, space string) (map[string]int, error) {
	stored, err := s.client.HGetAll(ctx, keysOf(space).logs()).Result()
	if err != nil {
		return nil, failed(err)
	}
	lengths := make(map[string]int, len(stored))
	for log, length := range stored {
		if lengths[log], err = strconv.Atoi(length); err != nil {
			return nil, failed(err)
		}
	}
	return lengths, nil
}

// Snapshot implements desk.Store. A transaction must name its keys beforehand,
// so it is run again if it finds that it left out a log.
func (s *Store) Snapshot(ctx context.Context, space string) (desk.Snapshot, error) {
	k := keysOf(space)
	known, err := s.client.HKeys(ctx, k.logs()).Result()
	for err == nil {
		tx := s.client.TxPipeline()
		docs, logs := tx.HGetAll(ctx, k.docs()), tx.HKeys(ctx, k.logs())
		streams := map[string]*goredis.XMessageSliceCmd{}
		for _, log := range known {
			streams[log] = tx.XRange(ctx, k.log(log), "-", "+")
		}
		if _, err = tx.Exec(ctx); err != nil {
			break
		}
		missed := slices.DeleteFunc(logs.Val(), func(log string) bool { return streams[log] != nil })
		if len(missed) == 0 {
			return decodeSnapshot(docs.Val(), streams)
		}
		known = append(known, missed...)
	}
	return desk.Snapshot{}, failed(err)
}

// Spaces implements desk.Store.
func (s *Store) Spaces(ctx context.Context) ([]string, error) {
	spaces, err := s.client.SMembers(ctx, spacesKey).Result()
	slices.Sort(spaces)
	return spaces, failed(err)
}

func decodeSnapshot(docs map[string]string, streams map[string]*goredis.XMessageSliceCmd) (desk.Snapshot, error) {
	snapshot := desk.Snapshot{Logs: map[string][]desk.Entry{}}
	for _, key := range slices.Sorted(maps.Keys(docs)) {
		snapshot.Docs = append(snapshot.Docs, decodeDoc(key, docs[key]))
	}
	for log, stream := range streams {
		entries, err := decodeEntries(stream)
		if err != nil {
			return desk.Snapshot{}, err
		}
		if len(entries) > 0 {
			snapshot.Logs[log] = entries
		}
	}
	return snapshot, nil
}

func decodeDoc(key, stored string) desk.Doc {
	digits, value, _ := strings.Cut(stored, " ")
	version, _ := strconv.ParseInt(digits, 10, 64)
	return desk.Doc{Key: key, Value: []byte(value), Version: version}
}

func decodeEntries(reply *goredis.XMessageSliceCmd) ([]desk.Entry, error) {
	var entries []desk.Entry
	for _, message := range reply.Val() {
		value, _ := message.Values["v"].(string)
		entries = append(entries, desk.Entry{ID: message.ID, Value: []byte(value)})
	}
	return entries, failed(reply.Err())
}
