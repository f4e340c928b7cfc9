package main

import (
	"context"

	"minds/memory"
)

// idleTalk is model-written, and meant to have nothing to do with any history.
var idleTalk = []string{
	"hi!", "good morning, how are you?", "lol that's great", "ok thanks, see you later", "brb", "ugh, so sleepy",
	"my printer is jammed again", "what's the square root of 1444?", "anyone know how to rebase a git branch?",
	"is it going to snow?", "the kettle just boiled", "who invented the zip fastener?",
}

// printFloor scores what a turn would be given, and counts what it would be given for idle talk.
func printFloor(ctx context.Context, m *memory.Memory, conversations []*conversation) (idleHits float64, err error) {
	const budget = 2000
	var answers []answer
	for i, c := range conversations {
		for _, q := range c.questions {
			r, err := m.Recall(ctx, c.name, q.cue(), budget)
			if err != nil {
				return 0, err
			}
			answers = append(answers, answer{question: q, tuning: i < tuningSet, hits: r.Semantic})
		}
		for _, text := range idleTalk {
			r, err := m.Recall(ctx, c.name, (&question{Question: text}).cue(), budget)
			if err != nil {
				return 0, err
			}
			idleHits += float64(len(r.Semantic)) / float64(len(idleTalk)*len(conversations))
		}
	}
	printRow("With a turn's relevance floor", answers)
	return idleHits, nil
}
