package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minds/audience"
	"minds/memory"
	"minds/memory/history"
	"minds/model"
)

var room = audience.Room("history")

// conversation is one Mind's history, and the questions about it.
type conversation struct {
	name      string
	records   []memory.Record
	questions []question
}

type question struct {
	Question string   `json:"question"`
	Category int      `json:"category"`
	Evidence []string `json:"evidence"`
}

func (q *question) cue() memory.Cue {
	return memory.Cue{View: audience.View{room}, Batch: []memory.Utterance{{Text: q.Question}}}
}

// recall is the share of the evidence among the first ten of ids.
func (q *question) recall(ids []string) float64 {
	found := 0
	for _, id := range q.Evidence {
		if slices.Contains(ids[:min(len(ids), 10)], id) {
			found++
		}
	}
	return float64(found) / float64(max(len(q.Evidence), 1))
}

func readConversation(path string) (*conversation, error) {
	stem := strings.TrimSuffix(path, ".history.jsonl")
	c := &conversation{name: filepath.Base(stem)}
	lines, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	previous := ""
	for line, err := range history.Read(path, bytes.NewReader(lines)) {
		if err != nil {
			return nil, err
		}
		c.records = append(c.records, memory.Record{
			ID: memory.NewID(line.Room, line.ID), Origin: line.ID, Kind: memory.Line, Status: memory.Durable, Audience: room,
			Conversation: line.Room, Previous: previous, Time: line.Time, From: memory.Person{Name: line.From.Name},
			Text: line.Text, Salience: memory.GuessSalience(line.Text),
		})
		previous = memory.NewID(line.Room, line.ID)
	}
	questions, err := os.ReadFile(stem + ".questions.jsonl")
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(questions)); decoder.More(); {
		var q question
		if err := decoder.Decode(&q); err != nil {
			return nil, fmt.Errorf("questions of %s: %w", c.name, err)
		}
		c.questions = append(c.questions, q)
	}
	return c, nil
}

// store embeds the lines and writes them.
func (c *conversation) store(ctx context.Context, m *memory.Memory) error {
	if m.Embedder != nil {
		texts := make([]string, len(c.records))
		for i, r := range c.records {
			texts[i] = m.Passage(r)
		}
		vectors, err := m.Embedder.Embed(ctx, model.Passage, texts)
		if err != nil {
			return err
		}
		for i := range c.records {
			c.records[i].Vector, c.records[i].Embedder = vectors[i], m.Embedder.Name()
		}
	}
	return m.Store.Put(ctx, c.name, c.records)
}
