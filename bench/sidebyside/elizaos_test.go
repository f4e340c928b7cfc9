package sidebyside

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"minds/bench/stage"
	"minds/test/fakemodel"
	"minds/test/servers"
)

const elizaPerson = "5b1c0f0e-6a55-4c0e-9d5c-0a1b2c3d4e5f"

// eliza is ElizaOS's server on its default store, reached over its Sessions API.
type eliza struct {
	*peer
	url, session string
}

func elizaOS(b *testing.B, calls *meter, personas int) system {
	port := servers.FreePort(b)
	return &eliza{url: fmt.Sprint("http://127.0.0.1:", port), peer: newPeer(b,
		[]string{installed(b, "elizaos/node_modules/.bin/bun"), installed(b, "elizaos/driver.mjs")},
		fmt.Sprint("AGENTS=", personas), "SERVER_HOST=127.0.0.1", fmt.Sprint("SERVER_PORT=", port),
		"OPENAI_API_KEY=none", "OPENAI_BASE_URL="+responsesModel(b, calls.watch(elizaScript)),
		"OPENAI_EMBEDDING_URL="+stage.Embedder(b), fmt.Sprint("OPENAI_EMBEDDING_DIMENSIONS=", stage.Dimensions),
		// An empty address would mean its own, and one that does not parse turns reports off.
		"SENTRY_DSN=off")}
}

func elizaScript(r fakemodel.Request) fakemodel.Reply {
	fields := "<actions>REPLY</actions><providers></providers><text>%s</text>"
	switch prompt := string(r.Body); {
	case strings.Contains(prompt, "RESPOND | IGNORE"):
		fields = "<reasoning>%s</reasoning><action>RESPOND</action>"
	case strings.Contains(prompt, "already_known"):
		// With no relationship, it takes the reflection to have failed and asks again on the next turn.
		fields = "<facts><fact><claim>%s</claim><type>fact</type><in_bio>false</in_bio><already_known>false</already_known></fact></facts>" +
			"<relationships><relationship><sourceEntityId>Luna</sourceEntityId><targetEntityId>" + elizaPerson +
			"</targetEntityId><tags>dm_interaction</tags></relationship></relationships>"
	}
	return fakemodel.Reply{Text: "<response><thought>I will answer.</thought>" + fmt.Sprintf(fields, stage.Fresh()) + "</response>"}
}

// responsesModel serves a script over OpenAI's Responses protocol, which is the one that ElizaOS speaks.
func responsesModel(b *testing.B, script fakemodel.Script) (url string) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /models", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data":[]}`) })
	mux.HandleFunc("POST /responses", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := object{"type": "output_text", "text": script(fakemodel.Request{Body: body}).Text, "annotations": []any{}}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{
			"id": "response", "created_at": 1, "model": "instant", "usage": object{"input_tokens": 1, "output_tokens": 1},
			"output": []object{{"type": "message", "role": "assistant", "id": "message", "content": []object{text}}},
		})
	})
	server := httptest.NewServer(mux)
	b.Cleanup(server.Close)
	return server.URL
}

func (e *eliza) start() int {
	pid := e.launch(e.command())
	await(e.b, e.process, func() bool { return strings.Contains(e.process.Output(), "All agents have started.") })
	e.session = ""
	return pid
}

func (e *eliza) turn(text string) string {
	const sessions = "/api/messaging/sessions"
	if e.session == "" {
		type agents struct{ Agents []struct{ ID string } }
		agent := call[struct{ Data agents }](e.b, http.MethodGet, e.url+"/api/agents", nil).Data.Agents[0].ID
		e.session = call[struct{ SessionID string }](e.b, http.MethodPost, e.url+sessions, object{"agentId": agent, "userId": elizaPerson}).SessionID
	}
	type answer struct{ AgentResponse struct{ Text string } }
	return call[answer](e.b, http.MethodPost, e.url+sessions+"/"+e.session+"/messages", object{"content": text, "transport": "http"}).AgentResponse.Text
}
