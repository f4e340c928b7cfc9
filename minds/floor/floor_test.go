package floor_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"minds/minds/floor"
)

var conversations = map[string]string{
	"an exchange goes on untagged": `
		Ben| off to the shops
		Ada| Luna, what should I cook? => Luna
		Luna| What is in the fridge? => -
		Ada| eggs and spinach => Luna
		Luna| An omelette, then. Orin's favourite. => -
		+8m Ada| Interesting, how long do I need to cook it for, and on what heat? => Luna
		Luna| Three minutes. Any cheese?
		Ada| Cheddar, what about you? => Luna
		Luna| Feta.
		Ada| I liked Orin's idea too => Luna
		Luna| So did I.
		+5h Ada| back from the gym => -`,
	"a person turns to someone else": `
		Ben| morning
		Ada| Luna, any book tips? => Luna
		Luna| Try Piranesi. Have you read it?
		Ada| Ben, are you coming tonight? => -
		Ada| we start at eight => -
		Ben| yes, I think so => -
		Ada| great, bring snacks => -
		Ben| what kind do you want? => -
		Ada| anything salty => -`,
	"and to someone who has not spoken": `
		Ada| Luna, any book tips? => Luna
		Luna| Try Piranesi.
		Ada| Carol, are you coming tonight? => -
		Ada| we start at eight => -
		Carol| yes => -
		Ada| great => -`,
	"and to another Mind": `
		Ada| Luna, hello => Luna
		Luna| Hello!
		Ada| Orin, and you? => Orin
		Orin| Fine.
		Ada| glad to hear it => Orin`,
	"someone cuts in": `
		Ada| Luna, any book tips? => Luna
		Luna| Try Piranesi.
		Ben| hey Ada, want to get lunch? => -
		Ada| sure, where? => -
		Ben| the usual place => -
		Ada| ok see you there => -`,
	"someone passes through": `
		Ada| Luna, any book tips? => Luna
		Luna| Do you like fantasy or mystery?
		Ben| brb getting coffee => -
		Ada| mystery, mostly => Luna`,
	"a bystander's remark": `
		Ada| Luna, any book tips? => Luna
		Luna| Try Piranesi.
		+2m Ben| did anyone watch the match last night? => -
		Carol| yes, what a goal => -
		Ben| I could not believe it => -
		Ada| I missed it, who won the match? => -`,
	"two exchanges at once": `
		Ada| Luna, what should I cook? => Luna
		Ben| Orin, teach me chess => Orin
		Luna| What is in the fridge? => -
		Orin| Do you know how the pieces move? => -
		Ada| just eggs => Luna
		Ben| mostly, yes => Orin`,
	"people among themselves": `
		Ben| off to work
		Ada| hi everyone => -
		Ben| hey, how was the trip? => -
		Ada| long, but good. what did I miss? => -
		Carol| not much => -
		Ben| does anyone want lunch? => -
		Ada| what do you both think about pizza? => -
		Carol| Luna said the new place is good => -
		Ben| ok let's go => -`,
	"fragments": `
		Ben| off to work
		Ada| Luna and Orin => Luna,Orin
		+1s Ada| quick question => Luna,Orin
		+1s Ada| how do I get from the airport to the old town on a Sunday? => Luna,Orin
		Luna| Take the tram. => -
		Orin| Or walk. => -
		Ada| what do you both think about a taxi? => Luna,Orin`,
	"an open question": `
		Ada| off to work
		+3h Luna| Has anyone seen the comet yet? => -
		+6m Ben| yes, last night from the roof => Luna`,
	"a command is for a program": `
		Ada| Luna, shall we play? => Luna
		Luna| Roll for it.
		Ada| !roll d20 => -
		+1s dicebot| 17 => -
		Ada| is that enough? => Luna`,
	"alone, greeting":  `Ada| hi everyone => #2`,
	"alone, hello":     `Ada| hello => #1`,
	"alone, both":      `Ada| what do you both think? => #2`,
	"alone, asking":    `Ada| is anyone here? => #1`,
	"alone, a request": `Ada| tell me a story => #1`,
	"alone, about":     `Ada| who is Luna's best friend? => Luna`,
	"alone, a remark":  `Ada| the bus was late again => -`,
	"alone, a friend":  `Ada| hi Ben, how are you? => -`,
	"alone, slowly": `
		Ada| Luna, hello => Luna
		Luna| How was your day?
		+3h Ada| long and dull => Luna
		Luna| Sorry to hear it.
		Ada| what does Orin think? => Orin
		Orin| Rest.
		Ada| Хорошо, а что дальше? => Orin
		Orin| Sleep.
		Ada| Note: I cannot sleep => Orin
		Orin| Tea, then.
		Ada| Thanks, Doc => Orin
		Orin| Any time.
		Ada| does anyone else feel that way? => #1`,
}

func TestConversations(t *testing.T) {
	for name, script := range conversations {
		t.Run(name, func(t *testing.T) { play(t, room("", "Luna", "Orin"), script) })
	}
}

func TestModes(t *testing.T) {
	play(t, room(floor.Addressed, "Luna", "Orin"), `
		Ada| hi everyone => -
		Ada| Luna => Luna
		+2s Ada| are you there? => Luna
		Luna| Yes. Why?
		Ada| no reason => -`)
	play(t, room(floor.Listen, "Luna"), "Ada @Luna| Luna, hello => -")
}

func TestDM(t *testing.T) {
	r := room(floor.Addressed, "Luna")
	r.DM = true
	play(t, r, "Ada| Ben, are you there? => Luna\nLuna| It is only me. => -\n+90h Ada| . => Luna")
}

func TestThread(t *testing.T) {
	r := room("", "Luna", "Orin")
	r.Thread = true
	play(t, r, `
		Ada| Luna, plan the trip => Luna
		Luna| Day one is the coast.
		+4h Ben| can we add the castle to the second day of the trip? => Luna
		Luna| Done.
		Ada| Ben, good idea => -
		Ben| thanks => -`)
}

func lively() floor.Room {
	r := room(floor.Lively, "Luna", "Orin")
	r.Minds[0].Interests = "astronomy, comets and telescopes"
	r.Minds[1].Interests = "Chess; baking bread"
	return r
}

func TestLivelyRoomDrawsInTheBestSuited(t *testing.T) {
	play(t, lively(), `
		Ben| off to work => #1
		+2h Ada| the bus was late => -
		+2h Carol| my new telescope arrived => Luna
		Luna| Which one? => -
		Carol| a small refractor => Luna
		+2h Ben| Ada, do you play chess? => -
		+2h Ada| I am baking bread => Orin`)
}

func TestIgnoredMindBacksOff(t *testing.T) {
	s := newStage(lively())
	s.say("Ben| Ada, hello")
	var joined []int
	for i := range 40 {
		if answering, _ := s.say("+1m " + string(rune('A'+i%20)) + "x| hello, anyone seen the comet?"); slices.Contains(answering, "Luna") {
			joined = append(joined, i)
			s.say("Luna| It is bright tonight.")
		}
	}
	if len(joined) < 3 || len(joined) > 4 || joined[2]-joined[1] <= joined[1]-joined[0] {
		t.Errorf("joined in at %v, want a few times, ever further apart", joined)
	}
}

// Whatever order a process lists the Minds in, and after verdicts have been
// stored and loaded, the decision is the same.
func TestEveryMindAgrees(t *testing.T) {
	var lines []string
	for _, script := range conversations {
		for line := range strings.Lines(strings.TrimSpace(script)) {
			said, _, _ := strings.Cut(strings.TrimSpace(line), " => ")
			lines = append(lines, said)
		}
	}
	slices.Sort(lines)
	random := rand.New(rand.NewPCG(1, 2))
	s, other := newStage(lively()), lively()
	slices.Reverse(other.Minds)
	var stored []floor.Line
	for range 1000 {
		msg := s.message(lines[random.IntN(len(lines))])
		want, got := s.Add(msg), floor.Decide(other, stored, msg)
		if diff := cmp.Diff(want, got); diff != "" || slices.Contains(got.For, msg.Sender.Mind) {
			t.Fatalf("%q is for %v: %s", msg.Text, got.For, diff)
		}
		line := floor.Line{Message: msg}
		data, _ := json.Marshal(got.Verdict)
		if err := json.Unmarshal(data, &line.Verdict); err != nil {
			t.Fatal(err)
		}
		stored = append(stored, line)
	}
}

func FuzzDecide(f *testing.F) {
	f.Add("Luna, what of `Orin`'s idea?", "Zoë Ann")
	f.Add("ルナさん、@a.b > x", "ルナ")
	f.Fuzz(func(t *testing.T, text, name string) {
		r := lively()
		r.Minds[0].Name, r.Minds[1].Interests = name, text
		s := newStage(r)
		for _, sender := range []string{"Ada", "Orin", "Ben", "Ada"} {
			if answering, why := s.say(sender + "| " + text); why == "" || slices.Contains(answering, sender) {
				t.Errorf("%s: for %v, because %q", sender, answering, why)
			}
		}
	})
}

// BenchmarkDecide times eight Minds and a full history of long lines.
func BenchmarkDecide(b *testing.B) {
	const prose = "The tide turns twice a day, and the harbour lights come on when the last boat has passed the point. "
	r := room(floor.Lively, "Luna", "Orin", "Pip", "Tess", "Captain Marlowe", "Zoë", "Sage", "Seraphina")
	for i := range r.Minds {
		r.Minds[i].Interests = strings.Repeat(prose, 3)
	}
	s := newStage(r)
	for i := range floor.Window / 2 {
		s.say(string(rune('A'+i%10)) + "x| Luna, what about the tide?")
		s.say("Luna| " + strings.Repeat(prose, 5))
	}
	for name, line := range map[string]string{"called": "Ada| Orin, what do you think?", "weighed": "Ada| does anyone know where I can buy a good used bicycle?"} {
		b.Run(name, func(b *testing.B) {
			for msg := s.message(line); b.Loop(); {
				floor.Decide(r, s.History, msg)
			}
		})
	}
}
