// Command search measures a memory store's speed, size and exactness on made-up records.
//
//	go run ./bench/search [flags] [DIR]
//
// With a DIR of history files, vectors are blends of those that the embedder
// gives their lines. Without, they are random clusters.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"minds/bench/rig"
	"minds/memory/history"
	"minds/model"
)

var (
	sizes     = flag.String("records", "10000,100000", "the sizes to measure, such as 1000000")
	withPeers = flag.Bool("peers", false, "also time Weaviate's plain hybrid query on the same data")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, c := context.Background(), syntheticCorpus()
	if flag.NArg() > 0 {
		seeds, err := embedLines(ctx, flag.Arg(0))
		if err != nil {
			log.Fatal(err)
		}
		c = corpus{seeds: seeds, noise: 0.3}
	}
	for size := range strings.SplitSeq(*sizes, ",") {
		n, err := strconv.Atoi(size)
		if err != nil || n < 10 {
			log.Fatalf("-records takes numbers from 10 up, not %q", size)
		}
		fmt.Printf("\n| %d records | |\n|---|---|\n", n)
		if err := measure(ctx, c, n); err != nil {
			log.Fatal(err)
		}
	}
}

func embedLines(ctx context.Context, dir string) ([][]float32, error) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.history.jsonl"))
	var texts []string
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line, err := range history.Read(path, bytes.NewReader(file)) {
			if err != nil {
				return nil, err
			}
			texts = append(texts, line.Text)
		}
	}
	embedder, err := rig.Embedder(ctx)
	if err != nil {
		return nil, err
	}
	if embedder == nil || len(texts) == 0 {
		return nil, fmt.Errorf("real vectors need an embedder, and a NAME.history.jsonl in %s", dir)
	}
	vectors, err := embedder.Embed(ctx, model.Passage, texts)
	if err != nil {
		return nil, err
	}
	return vectors, embedder.Save()
}
