package audience

import (
	"slices"
	"testing"
)

var (
	ada, ben     = Direct("ada"), Direct("ben")
	staff, attic = Room("staff"), Room("attic")
	town, guild  = Community("town"), Community("guild")
)

func TestWhatEachPlaceMayRead(t *testing.T) {
	circles := []Circle{{staff, guild, ben}, {guild, attic}}
	for name, c := range map[string]struct {
		place Place
		want  View
	}{
		"nowhere":                     {Place{Communities: []string{"town"}}, nil},
		"a DM":                        {Place{ada, []string{"town"}}, View{ada, Direct("alias"), town}},
		"a DM named in a circle":      {Place{Audience: ben}, View{ben, Direct("alias")}},
		"an open room":                {Place{town, []string{"guild"}}, View{town}},
		"a closed room":               {Place{Room("den"), []string{"town"}}, View{Room("den"), town}},
		"one circle, and not through": {Place{Audience: staff}, View{staff, guild}},
		"two circles":                 {Place{Audience: guild}, View{guild, staff, attic}},
	} {
		if got := c.place.View(circles, "alias"); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAMalformedAudienceMatchesNothing(t *testing.T) {
	for _, a := range []Audience{"", "dm:", "everyone", Direct("")} {
		if (View{a}).Sees(a) || MaySend(a, a) {
			t.Errorf("%q matches itself", a)
		}
	}
}

func TestAChangedRoom(t *testing.T) {
	for _, c := range []struct {
		before, now, narrower Audience
		maySend               bool
	}{
		{ada, ada, ada, true},
		{ada, staff, ada, false},
		{staff, town, staff, false},
		{staff, ada, ada, false},
		{town, staff, staff, true},
		{town, guild, town, false},
		{"", town, town, false},
	} {
		if got := Narrower(Place{Audience: c.before}, Place{Audience: c.now}).Audience; got != c.narrower {
			t.Errorf("the narrower of %q and %q is not %q", c.before, c.now, got)
		}
		if MaySend(c.before, c.now) != c.maySend {
			t.Errorf("sending from %q to %q should be %v", c.before, c.now, c.maySend)
		}
	}
}
