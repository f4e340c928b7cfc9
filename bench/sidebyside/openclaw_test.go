package sidebyside

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"minds/bench/stage"
	"minds/test/fakemodel"
	"minds/test/harness"
	"minds/test/rig"
	"minds/test/servers"
)

// claw is OpenClaw's gateway with its default agent, reached over its chat completions endpoint.
type claw struct {
	*peer
	url string
}

func openClaw(b *testing.B, calls *meter, _ int) system {
	port := servers.FreePort(b)
	p := newPeer(b, []string{"node", installed(b, "openclaw/node_modules/openclaw/openclaw.mjs"), "gateway"},
		"OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_DISABLE_BONJOUR=1")
	model := chatModel(b, calls.watch(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Text: stage.Fresh()} }))
	settings, err := json.Marshal(object{
		"update": object{"checkOnStart": false},
		"gateway": object{
			"mode": "local", "port": port, "bind": "loopback", "auth": object{"mode": "token", "token": harness.Token},
			"http": object{"endpoints": object{"chatCompletions": object{"enabled": true}}},
		},
		"models": object{"catalogRefresh": object{"enabled": false}, "providers": object{"bench": object{
			"baseUrl": model, "apiKey": "none", "api": "openai-completions",
			"models": []object{{"id": "instant", "name": "instant", "contextWindow": 200_000, "maxTokens": 8192}},
		}}},
		"agents": object{"defaults": object{"model": object{"primary": "bench/instant"}}},
		"memory": object{"search": object{
			"provider": "openai-compatible", "model": "instant", "remote": object{"baseUrl": stage.Embedder(b), "apiKey": "none"},
		}},
	})
	rig.Must(b, err)
	rig.Must(b, os.Mkdir(filepath.Join(p.home, ".openclaw"), 0o700))
	rig.Must(b, os.WriteFile(filepath.Join(p.home, ".openclaw", "openclaw.json"), settings, 0o600))
	return &claw{p, fmt.Sprint("http://127.0.0.1:", port)}
}

func (c *claw) start() int {
	pid := c.launch(c.command())
	awaitOK(c.b, c.process, c.url+"/readyz")
	return pid
}

func (c *claw) turn(text string) string {
	type choice struct{ Message struct{ Content string } }
	request := object{"model": "openclaw", "user": stage.Person, "messages": []object{{"role": "user", "content": text}}}
	return call[struct{ Choices []choice }](c.b, http.MethodPost, c.url+"/v1/chat/completions", request).Choices[0].Message.Content
}
