//go:build servers

package leak

import (
	"testing"

	"minds/test/rig"
	"minds/test/servers"
)

func TestNoMarkedWordLeavesItsAudienceOnRedisAndWeaviate(t *testing.T) {
	t.Parallel()
	playAndCheck(t, 1, rig.Options{Stores: rig.ScaledOut(t, servers.SharedWeaviate(t))})
}
