package console

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"minds/audience"
	"minds/bridges/local"
)

// veil withholds other people's DMs from a browser whose operator has not asked to see them.
// The zero value withholds nothing.
type veil struct {
	drawn bool
	own   audience.Audience
}

// veilOf is the veil over the Mind in a request's path.
func veilOf(r *http.Request) veil { return veilFor(r, r.PathValue("mind")) }

func veilFor(r *http.Request, mind string) veil {
	v, ok := visitOf(r)
	if !ok {
		return veil{}
	}
	_, revealed := v.session.shown(v.server.Host.Now())[mind]
	return veil{drawn: !revealed, own: audience.Direct(local.Person(v.server.Operator).ID)}
}

func (v veil) shows(a audience.Audience) bool {
	return !v.drawn || a.Kind() != audience.DM || a == v.own
}

func (v veil) refuse(a audience.Audience) error {
	if v.shows(a) {
		return nil
	}
	return fmt.Errorf("%w: this is from a DM, which is withheld until you ask to see DMs", errRefused)
}

// plainFields are all that is left of something withheld. None holds anyone's words.
var plainFields = []string{"id", "audience", "kind", "action", "status", "time", "made", "due", "at", "usage", "timings"}

// cover empties each object of a response whose audience is withheld. All stored
// text carries its audience, so this one rule holds for every route, and a
// field that is added later is withheld unless it is listed above.
func (v veil) cover(response any) (any, error) {
	if !v.drawn {
		return response, nil
	}
	encoded, err := json.Marshal(response)
	if err != nil {
		return nil, err
	}
	var tree any
	err = json.Unmarshal(encoded, &tree)
	v.walk(tree)
	return tree, err
}

func (v veil) walk(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			v.walk(item)
		}
	case map[string]any:
		stamp, stamped := node["audience"].(string)
		if !v.shows(audience.Audience(stamp)) {
			maps.DeleteFunc(node, func(field string, _ any) bool { return !slices.Contains(plainFields, field) })
			node["withheld"] = true
		}
		if stamped {
			// What is within shares its audience, and may be a model's own JSON, which must not be able to hide itself.
			return
		}
		for _, value := range node {
			v.walk(value)
		}
	}
}
