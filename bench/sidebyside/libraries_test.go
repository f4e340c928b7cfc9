package sidebyside

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"minds/bench/stage"
	"minds/test/fakemodel"
	"minds/test/rig"
)

type object = map[string]any

// library is a peer without a server of its own. Its driver answers requests on standard input.
type library struct {
	*peer
	requests *json.Encoder
	answers  *json.Decoder
}

func agethos(b *testing.B, calls *meter, _ int) system {
	return newLibrary(b, calls, []string{installed(b, "agethos/bin/python"), installed(b, "agethos/driver.py")}, func(r fakemodel.Request) fakemodel.Reply {
		switch note := stage.Fresh(); {
		case strings.Contains(r.Prompt, `{"importance":`):
			words := strings.Fields(note)
			return fakemodel.JSON(object{"importance": 3, "subject": words[0], "predicate": words[1], "object": words[2], "keywords": words[3:5]})
		case strings.Contains(r.Prompt, `{"questions":`):
			return fakemodel.JSON(object{"questions": []string{note}})
		case strings.Contains(r.Prompt, `{"insight":`):
			return fakemodel.JSON(object{"insight": note, "evidence_indices": []int{0}})
		default:
			return fakemodel.Reply{Text: note}
		}
	})
}

func mem0(b *testing.B, calls *meter, _ int) system {
	return newLibrary(b, calls, []string{"node", installed(b, "mem0/driver.mjs")}, func(r fakemodel.Request) fakemodel.Reply {
		if strings.HasPrefix(r.Prompt, persona) {
			return fakemodel.Reply{Text: stage.Fresh()}
		}
		return fakemodel.JSON(object{"memory": []object{{"id": "0", "text": stage.Fresh(), "attributed_to": "user"}}})
	})
}

func newLibrary(b *testing.B, calls *meter, args []string, script fakemodel.Script) system {
	return &library{peer: newPeer(b, args, "MODEL_URL="+chatModel(b, calls.watch(script)), "OPENAI_BASE_URL="+stage.Embedder(b),
		"OPENAI_API_KEY=none", fmt.Sprint("DIMENSIONS=", stage.Dimensions), "MEM0_TELEMETRY=false")}
}

func chatModel(b *testing.B, script fakemodel.Script) (url string) {
	model := fakemodel.Start(script)
	b.Cleanup(model.Close)
	return model.URL
}

func (l *library) start() int {
	cmd := l.command()
	in, err := cmd.StdinPipe()
	rig.Must(l.b, err)
	out, err := cmd.StdoutPipe()
	rig.Must(l.b, err)
	l.requests, l.answers = json.NewEncoder(in), json.NewDecoder(out)
	pid := l.launch(cmd)
	l.answer()
	return pid
}

func (l *library) answer() (texts []string) {
	rig.Must(l.b, l.answers.Decode(&texts))
	return texts
}

func (l *library) ask(kind string, argument any) []string {
	rig.Must(l.b, l.requests.Encode(object{kind: argument}))
	return l.answer()
}

func (l *library) turn(text string) string { return l.ask("turn", text)[0] }

func (l *library) search(query string) []string { return l.ask("search", query) }

func (l *library) fill(count int) {
	var batch []string
	for n := range count {
		if batch = append(batch, stage.Memory(n)); len(batch) == 1000 || n == count-1 {
			l.ask("fill", batch)
			batch = nil
		}
	}
}
