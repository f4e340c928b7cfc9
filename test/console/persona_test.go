package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"minds/console"
	"minds/test/rig"
)

const lunaFile = "personas/luna/persona.yaml"

func (s *site) read(name string) string {
	s.T.Helper()
	text, err := os.ReadFile(filepath.Join(s.Home, name))
	rig.Must(s.T, err)
	return string(text)
}

func TestSavingKeepsCommentsAndRefusesMistakesAndNewerFiles(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Write(lunaFile, "\uFEFF# mine\r\nname: Luna\r\n")
	opened := decode[console.Draft](t, s.api.get(luna+"persona"))
	typo := console.Draft{Text: opened.Text + "tonne: dry\n", Version: opened.Version}
	has(t, s.api.refused(http.StatusBadRequest, luna+"persona", typo), "persona.yaml:3")
	has(t, s.api.post("/api/v1/voice", typo), "persona.yaml:3")

	edit := console.Draft{Text: opened.Text + "tone: You whisper. # softly\n", Version: opened.Version}
	s.api.post(luna+"persona", edit)
	if saved := s.read(lunaFile); saved != "# mine\r\nname: Luna\r\ntone: You whisper. # softly\r\n" {
		t.Fatalf("%q", saved)
	}
	s.DM("Ada", "luna", "hello")
	has(t, s.LastPrompt(), "You whisper.")

	edit.Text = "name: Other\n"
	s.api.refused(http.StatusConflict, luna+"persona", edit)
	has(t, s.read(lunaFile), "whisper")
}

func TestAPersonaThatHasNeverBeenValidCanBeMended(t *testing.T) {
	s := newSite(t, rig.Options{})
	s.Write("personas/pip/persona.yaml", "nmae: Pip\n")
	has(t, s.api.get("/api/v1/overview"), "persona.yaml:1")
	draft := decode[console.Draft](t, s.api.get("/api/v1/minds/pip/persona"))
	draft.Text = "name: Pip\n"
	s.api.post("/api/v1/minds/pip/persona", draft)
	has(t, s.DM("Ada", "pip", "hello"), "ok")
}

func TestMindsAreAddedAndRemovedWithoutARestart(t *testing.T) {
	s := newSite(t, rig.Options{})
	card := []byte(`{"spec":"chara_card_v2","data":{"name":"Wren","description":"A lighthouse keeper."}}`)
	has(t, s.api.post("/api/v1/minds?file=wren.json", card), `"id":"wren"`)
	s.api.refused(http.StatusConflict, "/api/v1/minds", card)
	s.api.refused(http.StatusBadRequest, "/api/v1/minds?id=../outside", card)
	s.api.refused(http.StatusBadRequest, "/api/v1/minds", []byte("{"))
	hello := object{"from": "Ada", "dm": "wren", "text": "hello"}
	has(t, s.api.post("/api/v1/messages", hello), `"text":"ok"`)
	has(t, s.LastPrompt(), "lighthouse")

	removed := decode[console.Removed](t, s.api.post("/api/v1/minds/wren/remove", nil))
	s.api.refused(http.StatusNotFound, "/api/v1/messages", hello)
	lacks(t, s.api.get("/api/v1/minds")+s.api.get("/v1/models")+s.api.get("/api/v1/status"), "wren")

	rig.Must(t, os.Rename(removed.Folder, filepath.Join(s.Home, "personas", "wren")))
	has(t, s.api.post("/api/v1/messages", object{"from": "Ada", "dm": "wren", "text": "back again"}), `"text":"ok"`)
	has(t, s.LastPrompt(), "> hello")
}
