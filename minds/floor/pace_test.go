package floor_test

import (
	"slices"
	"testing"

	"minds/minds/floor"
)

func TestMindsStopUntilAPersonSpeaks(t *testing.T) {
	for _, delay := range []string{"+1s", "+1m", "+30h"} {
		s := newStage(room("", "Luna", "Orin"))
		for range 2 {
			next, _ := s.say("Ada| Luna, talk to Orin")
			turns := 0
			for ; len(next) > 0 && turns < 50; turns++ {
				other := map[string]string{"Luna": "Orin", "Orin": "Luna"}[next[0]]
				next, _ = s.say(delay + " " + next[0] + "| " + other + ", what do you say?")
			}
			if turns != 5 {
				t.Errorf("at %s: %d turns, want the answer and four more", delay, turns)
			}
		}
	}
}

func TestAnotherBotIsCapped(t *testing.T) {
	for _, dm := range []bool{false, true} {
		r := room("", "Luna")
		r.DM = dm
		s, turns := newStage(r), 0
		for range 3 * floor.Window {
			if next, _ := s.say("+1h echobot @Luna| Luna, again"); len(next) > 0 {
				turns++
				s.say("Luna| again")
			}
		}
		if turns != 2 {
			t.Errorf("DM %v: %d answers, want 2", dm, turns)
		}
	}
}

func TestAnswersToAPersonAreNotALoop(t *testing.T) {
	play(t, room("", "Luna", "Orin", "Pip", "Tess"), `
		Ada| Luna, Orin, Pip, Tess: hello => Luna,Orin,Pip,Tess
		Luna| Hello. => -
		Orin| Hello. => -
		Pip| Hello. => -
		Tess| Hello. Luna, how are you? => Luna`)
}

func TestShareIsCappedOnlyForUnaskedTalk(t *testing.T) {
	s := newStage(lively())
	s.say("Ben| Ada, hello")
	s.say("Ada| Luna, hello")
	for range 30 {
		s.say("Luna| Go on?")
		if next, why := s.say("Ada| and another thing"); !slices.Equal(next, []string{"Luna"}) {
			t.Fatalf("a person talking with Luna got %v: %s", next, why)
		}
	}
	if next, why := s.say("+3m Carol| hi, has anyone seen the comet?"); len(next) > 0 || why != "has had its share of the talk" {
		t.Errorf("got %v (%s), want Luna held back", next, why)
	}
}
