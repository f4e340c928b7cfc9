//go:build servers

package memory_test

import (
	"fmt"
	"testing"

	"minds/config"
	"minds/memory"
	"minds/model"
	"minds/model/local"
)

func TestTheDefaultEmbedderFindsByMeaningAlone(t *testing.T) {
	embedder := local.NewEmbedder(config.DefaultEmbedder)
	defer func() { _ = embedder.Close() }()
	texts := []string{
		"Ada is badly allergic to peanuts", "Ada has a spaniel named Rex", "Ada is a nurse at the city hospital", "Ada plays the cello",
		"Ada's sister lives in Lisbon", "Ada drives an old Volvo", "Ada is learning Japanese", "Ada is afraid of flying",
		"Ada supports Arsenal", "Ada was born on 3 June", "Ada grows tomatoes", "Ada is reading Middlemarch",
	}
	if err := embedder.Prepare(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	vectors, err := embedder.Embed(t.Context(), model.Passage, texts)
	if err != nil {
		t.Fatal(err)
	}
	var notes []memory.Record
	for i, text := range texts {
		notes = append(notes, fact(fmt.Sprint(i), adaL, text, pointed(embedder.Name(), vectors[i]...)))
	}
	for _, size := range []int{5, len(notes)} {
		p := newPast(t, notes[:size]...)
		p.Embedder = embedder
		for text, want := range map[string]string{
			"can I eat nuts?": "0", "what's my dog called?": "1", "do I work in healthcare?": "2", "which instrument do I practise?": "3",
			"do I have family in Portugal?": "4",
		} {
			p.leads(adaSays(text), want)
		}
		for _, idle := range []string{"the printer is jammed again", "what's the square root of 1444?", "ugh, so sleepy"} {
			p.leads(adaSays(idle))
		}
	}
}
