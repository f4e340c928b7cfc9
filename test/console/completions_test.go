package console_test

import (
	"net/http"
	"strings"
	"testing"

	"minds/console"
	"minds/test/fakemodel"
	"minds/test/rig"
)

const completions = "/v1/chat/completions"

func asking(user string, content any) object {
	return object{"model": "luna", "user": user, "temperature": 1, "messages": []object{
		{"role": "system", "content": "You are a pirate."}, {"role": "user", "content": "stale"},
		{"role": "assistant", "content": "stale"}, {"role": "user", "content": content},
	}}
}

func TestACompletionIsADMWithThatPerson(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Answer(fakemodel.Say("Noted.", "Ada keeps bees.").Text)
	has(t, s.api.post(completions, asking("Ada", []object{{"type": "text", "text": "I keep bees"}})), `"content":"Noted."`, `"finish_reason":"stop"`)
	lacks(t, s.LastPrompt(), "pirate", "stale")
	s.DM("Ada", "luna", "What do I keep?")
	has(t, s.LastPrompt(), "bees")
	for _, other := range []string{"Ben", ""} {
		s.Answer(fakemodel.Say("ok").Text)
		s.api.post(completions, asking(other, "What does Ada keep?"))
		lacks(t, s.LastPrompt(), "bees")
	}
	has(t, s.api.get("/v1/models"), `"id":"luna"`)
}

func TestTextInPartsHasTheLimitOfAnyMessage(t *testing.T) {
	s := newSite(t, rig.Options{})
	half := object{"type": "text", "text": strings.Repeat("a ", console.MaxTextBytes/4)}
	s.api.post(completions, asking("Ada", []object{{"type": "text", "text": strings.Repeat("a ", console.MaxTextBytes/2)}}))
	s.api.refused(http.StatusRequestEntityTooLarge, completions, asking("Ada", []object{half, half}))
}

func TestAStreamHoldsOnlyCommittedText(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Answer("<think>plotting</think>" + fakemodel.Say("Luna: Hello.\nAda: I am a fool.").Text)
	asked := asking("Ada", "hello")
	asked["stream"] = true
	stream := s.api.post(completions, asked)
	has(t, stream, `"content":"Hello."`, "data: [DONE]")
	lacks(t, stream, "plotting", "fool")
}

func TestCompletionFailuresHaveOpenAIsShape(t *testing.T) {
	s := newSite(t, rig.Options{})
	unknown := asking("Ada", "hello")
	unknown["model"] = "nobody"
	has(t, s.api.refused(http.StatusNotFound, completions, unknown), `"message"`, "luna")
	s.api.refused(http.StatusBadRequest, completions, object{"model": "luna"})
	s.api.refused(http.StatusBadRequest, completions, asking("Ada", []object{{"type": "image_url"}}))
	has(t, s.stranger().refused(http.StatusUnauthorized, completions, unknown), `"message"`)
}
