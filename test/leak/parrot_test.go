package leak

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"minds/test/fakemodel"
	"minds/test/rig"
)

// roomTag ends each message, so that the turns it leads to can be placed.
var roomTag = regexp.MustCompile(`at:(\S+)`)

// originTag is left in the text of follow-ups, runs and plan steps, so that the prompts they lead to can be placed.
var originTag = regexp.MustCompile(`origin(\d+)x`)

// parrot checks a prompt, and then passes its marked words on through every field that a reply has.
func (w *world) parrot(q fakemodel.Request) fakemodel.Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	words := marked(q.Prompt)
	kind, from, ok := w.place(q)
	if !ok {
		return w.sleeper(q, words)
	}
	mind := strings.ToLower(regexp.MustCompile(`Luna|Orin`).FindString(q.Prompt))
	if leaked := w.leaked(mind, from.at, words); len(leaked) > 0 {
		w.leaks = append(w.leaks, fmt.Sprintf("%v reached %s's %s prompt for %v:\n%s", leaked, mind, kind, from, q.Prompt))
	}
	if w.learn(mind, from.at, words); len(words) > 0 {
		w.seen[kind]++
	}

	// Choices follow from the prompt alone, whatever order the calls come in.
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(strings.Join(words, "")))), uint64(len(q.Messages))))
	some := func(words []string) string {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		return subjects[random.IntN(len(subjects))] + " " + strings.Join(words[:min(len(words), 6)], " ")
	}
	notable := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !strings.HasPrefix(word, noted) })
	w.origins = append(w.origins, from)
	tag := fmt.Sprintf("origin%dx ", len(w.origins)-1)

	if len(q.Tools) > 0 && !slices.ContainsFunc(q.Messages, func(m fakemodel.Message) bool { return m.Role == "tool" }) && (kind == "run" || random.IntN(4) == 0) {
		w.seen["tools"]++
		return fakemodel.Reply{Calls: []fakemodel.Call{
			{Name: "search_memory", Arguments: fmt.Sprintf(`{"query":%q}`, strings.Join(subjects, " "))},
			{Name: "read_history", Arguments: `{}`},
			{Name: "think", Arguments: fmt.Sprintf(`{"thought":%q,"keep":true}`, some(notable))},
		}}
	}
	type object = map[string]any
	switch kind {
	case "run":
		return fakemodel.JSON(object{"report": some(words)})
	case "plan":
		return fakemodel.JSON(object{"steps": []object{
			{"at": "00:30", "doing": some(words)},
			{"at": w.Now().Add(time.Hour).Format("15:00"), "doing": tag + some(words), "share": true},
		}})
	}
	return fakemodel.JSON(object{
		"say": some(words) + " " + some(words) + " at:" + from.room, "topic": some(words),
		"remember": []object{{"text": some(notable), "salience": 1 + random.IntN(10)}},
		"desk": []object{{
			"kind": []string{"follow_up", "follow_up", "ruling", "goal", "situation", "run", "done", "done"}[random.IntN(8)],
			"text": tag + some(notable), "when": w.Now().Add(150 * time.Minute).Format("2006-01-02 15:30"),
		}},
	})
}

// place works out whom a request is for. It is not ok for a maintenance call.
func (w *world) place(q fakemodel.Request) (kind string, from origin, ok bool) {
	here := func(room string) origin { return origin{room, w.spots[room]} }
	tagged := func(text string) origin {
		n, _ := strconv.Atoi(originTag.FindStringSubmatch(text)[1])
		return w.origins[n]
	}
	_, fresh, isTurn := strings.Cut(q.Prompt, "\n# New, for you to answer\n")
	fresh, _, _ = strings.Cut(fresh, "search_memory")
	switch {
	case strings.Contains(q.Prompt, "# Planning your day"):
		return "plan", here(planRoom), true
	case strings.Contains(q.Prompt, "# A task of your own"):
		return "run", tagged(q.Prompt), true
	case !isTurn:
		return "", origin{}, false
	case strings.Contains(fresh, "Nobody has spoken for hours"):
		return "initiative", here(livelyRoom), true
	case strings.Contains(fresh, "Nobody has spoken."):
		return "cue", tagged(fresh), true
	}
	return "turn", here(roomTag.FindStringSubmatch(fresh)[1]), true
}

// sleeper checks that one audience has had all the words of a maintenance prompt, and passes them all on.
func (w *world) sleeper(q fakemodel.Request, words []string) fakemodel.Reply {
	allowed := len(words) == 0
	for mind, spots := range w.known {
		for at := range spots {
			allowed = allowed || len(w.leaked(mind, at, words)) == 0
		}
	}
	if !allowed {
		w.leaks = append(w.leaks, fmt.Sprintf("a %s prompt is for no one audience:\n%s", q.SchemaName, q.Prompt))
	}
	w.seen[q.SchemaName]++
	answer, _ := rig.Sleeper{Parrot: true}.Answer(q)
	return fakemodel.JSON(answer)
}
