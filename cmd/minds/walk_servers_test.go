//go:build servers

package main

import (
	"strings"
	"testing"

	"minds/test/servers"
)

func TestInitSignsInToMatrixBeforeWritingIt(t *testing.T) {
	synapse := servers.Synapse(t)
	orin, ada := synapse.Register(t, "Orin"), synapse.Register(t, "Ada")
	shown, settings := walkThrough(t, "", []string{orin.Password},
		"later", "matrix", "orin", synapse.URL, orin.ID, "wrong", ada.ID, "retry", "", "", orin.Password, "")
	got := settings.Matrix[0]
	if string(got.Accounts["orin"].Password) != orin.Password || got.Inviters[0] != ada.ID || strings.Count(shown, "did not work") != 1 {
		t.Fatalf("%+v\n%s", got, shown)
	}
}
