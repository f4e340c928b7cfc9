package main

import (
	"context"
	"errors"

	"minds/bench/peers"
	"minds/memory"
	"minds/model"
	"minds/test/servers"
)

// printPeers scores other systems with the same embedder. They have no field for
// the speaker, so each line starts with the name.
func printPeers(ctx context.Context, m *memory.Memory, conversations []*conversation) error {
	if m.Embedder == nil {
		return errors.New("-peers needs an embedder")
	}
	server, err := servers.LaunchWeaviate()
	if err != nil {
		return err
	}
	defer server.Close()
	var byHybrid, byMem0 []answer
	var hybrids []*peers.Hybrid
	for i, c := range conversations {
		var lines []peers.Line
		texts := make([]string, len(c.records))
		for j, r := range c.records {
			texts[j] = r.From.Name + ": " + r.Text
		}
		vectors, err := m.Embedder.Embed(ctx, model.Passage, texts)
		if err != nil {
			return err
		}
		for j, r := range c.records {
			lines = append(lines, peers.Line{ID: r.Origin, Text: texts[j], Vector: vectors[j]})
		}
		hybrid, err := peers.NewHybrid(ctx, server.Config())
		if err != nil {
			return err
		}
		if err := hybrid.Add(ctx, lines); err != nil {
			return err
		}
		found, err := peers.Mem0(ctx, m.Embedder, lines, c.queries(), 10)
		if err != nil {
			return err
		}
		hybrids, byMem0 = append(hybrids, hybrid), append(byMem0, c.answers(found, i < tuningSet)...)
	}
	for i, c := range conversations {
		found, err := askHybrid(ctx, hybrids[i], m.Embedder, c.queries())
		if err != nil {
			return err
		}
		byHybrid = append(byHybrid, c.answers(found, i < tuningSet)...)
	}
	printRow("Weaviate's plain hybrid query", byHybrid)
	printRow("mem0, as installed: vectors only", byMem0)
	return nil
}

func (c *conversation) queries() (queries []string) {
	for _, q := range c.questions {
		queries = append(queries, q.Question)
	}
	return queries
}

func askHybrid(ctx context.Context, hybrid *peers.Hybrid, embedder model.Embedder, queries []string) ([]peers.Answer, error) {
	hybrid.Settle()
	vectors, err := embedder.Embed(ctx, model.Query, queries)
	found := make([]peers.Answer, len(queries))
	for i := 0; i < len(queries) && err == nil; i++ {
		found[i], err = hybrid.Search(ctx, queries[i], vectors[i], 10)
	}
	return found, err
}

func (c *conversation) answers(found []peers.Answer, tuning bool) []answer {
	answers := make([]answer, len(found))
	for i := range found {
		answers[i] = answer{question: c.questions[i], tuning: tuning}
		for _, id := range found[i].IDs {
			answers[i].hits = append(answers[i].hits, memory.Hit{Origin: id})
		}
	}
	return answers
}
