package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minds/minds/floor"
	"minds/persona"
)

func TestReplayUsesAliasesAndKeepsRoomsApart(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "personas", "luna")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "persona.yaml"), []byte("name: Luna\naliases: [Moonbeam]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := replayCmd{File: "chat.jsonl", Minds: []string{"Luna", " luna", "Orin"}}
	var got []string
	err := cmd.play(floor.Room{Minds: cmd.cast(persona.NewLibrary(dir))}, strings.NewReader(`
		{"id":1,"room":"a","from":"Ada","text":"Moonbeam, hello"}
		{"id":2,"room":"a","from":"luna","text":"How was the day?"}
		{"id":3,"room":"b","from":"Ada","text":"long and dull"}
		{"id":4,"room":"a","from":"Ada","text":""}
		{"id":5,"room":"a","from":"Orin","text":"Quite so.","reply_to":2}`),
		func(_ floor.Message, d floor.Decision) error {
			got = append(got, strings.Join(d.For, "+"))
			return nil
		})
	if want := "Luna,,,Luna,Luna"; err != nil || strings.Join(got, ",") != want {
		t.Errorf("got %q, %v, want %s", got, err, want)
	}
}
