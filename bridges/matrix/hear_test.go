package matrix

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

func TestProxyThatRejectsASlashHoldsUpNoAccount(t *testing.T) {
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	a, r := lunaInDM()
	var err error
	if a.client, err = mautrix.NewClient(proxy.URL, a.user, ""); err != nil {
		t.Fatal(err)
	}
	for ending, retried := range map[string]bool{"/a": false, "aa": true} {
		if _, err := a.lookUp(t.Context(), r.id, id.EventID("$"+strings.Repeat("a", 41)+ending)); (err != nil) != retried {
			t.Errorf("an id that ends in %s: %v", ending, err)
		}
	}
}
