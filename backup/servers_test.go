//go:build servers

package backup_test

import (
	"testing"

	"minds/config"
	"minds/desk/redis"
	"minds/memory/weaviate"
	"minds/test/servers"
)

func TestToRedisAndWeaviateAndBack(t *testing.T) {
	store, err := redis.Open(t.Context(), config.Redis{URL: config.Secret(servers.Redis(t).URL)})
	must(t, err)
	records, err := weaviate.Open(servers.Weaviate(t).Config())
	must(t, err)
	first, scaled, last := livedIn(t, 1100), homeOn(t, "", store, records), emptyHome(t)
	want := contents(t, first)

	must(t, restore(t, scaled, save(t, livedIn(t, 3)), false))
	must(t, restore(t, scaled, save(t, first), true))
	same(t, contents(t, scaled), want)
	must(t, restore(t, last, save(t, scaled), false))
	same(t, contents(t, last), want)
}
