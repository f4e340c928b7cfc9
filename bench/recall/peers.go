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
	for i, c := range conversations {
		var lines []peers.Line
		var queries []string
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
		for _, q := range c.questions {
			queries = append(queries, q.Question)
		}
		found, err := askHybrid(ctx, server, m.Embedder, lines, queries)
		if err != nil {
			return err
		}
		byHybrid = append(byHybrid, c.answers(found, i < tuningSet)...)
		if found, err = peers.Mem0(ctx, m.Embedder, lines, queries, 10); err != nil {
			return err
		}
		byMem0 = append(byMem0, c.answers(found, i < tuningSet)...)
	}
	printRow("Weaviate's plain hybrid query", byHybrid)
	printRow("mem0", byMem0)
	return nil
}

func askHybrid(ctx context.Context, server *servers.WeaviateServer, embedder model.Embedder, lines []peers.Line, queries []string) ([]peers.Answer, error) {
	hybrid, err := peers.NewHybrid(ctx, server.Config())
	if err != nil {
		return nil, err
	}
	vectors, err := embedder.Embed(ctx, model.Query, queries)
	err = errors.Join(err, hybrid.Add(ctx, lines))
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
			answers[i].hits = append(answers[i].hits, memory.Hit{Record: memory.Record{Origin: id}})
		}
	}
	return answers
}
