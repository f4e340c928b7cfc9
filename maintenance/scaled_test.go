//go:build servers

package maintenance_test

import (
	"testing"

	"minds/test/rig"
	"minds/test/servers"
)

func TestMemoryOnRedisAndWeaviate(t *testing.T) {
	runMemoryCases(t, func(t *testing.T) rig.Stores { return rig.ScaledOut(t, servers.SharedWeaviate(t)) })
}
