package rig

import (
	"testing"

	"minds/config"
	"minds/desk"
	"minds/desk/redis"
	"minds/memory"
	"minds/memory/weaviate"
	"minds/test/servers"
)

// ScaledOut starts Redis, and returns it paired with a collection on a Weaviate.
func ScaledOut(t testing.TB, collection config.Weaviate) Stores {
	t.Helper()
	settings := config.Redis{URL: config.Secret(servers.Redis(t).URL)}
	Must(t, settings.Check())
	return func(t testing.TB, _ string) (desk.Store, memory.Store) {
		t.Helper()
		d, err := redis.Open(t.Context(), settings)
		Must(t, err)
		m, err := weaviate.Open(collection)
		Must(t, err)
		return d, m
	}
}
