package persona

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"minds/model"
)

const (
	maxByMeaning  = 2
	embedsPerTurn = 64 // so that a large book is embedded over several turns and stalls none
	// Embedders differ in what they score unrelated texts, so an entry must beat
	// the closest of some small talk by a margin, as well as reach a floor.
	meaningFloor  = 0.25
	meaningMargin = 0.08
	// meaningShare, of what is left up to 1, is the margin for one that scores everything high.
	meaningShare = 0.23
)

var smallTalk = []string{
	"Hello, how are you today?", "Thanks, that sounds good to me.", "What do you think about that?",
	"I had a long day at work and I am making dinner.", "Tell me something about yourself.",
}

// vectors caches the embeddings of one version of a persona's lore, by text.
type vectors struct {
	mu     sync.Mutex
	space  string
	byText map[string][]float32
}

// of returns a vector for each text, nil for those whose turn has not come.
func (v *vectors) of(ctx context.Context, embedder model.Embedder, texts []string) ([][]float32, error) {
	known, space := make([][]float32, len(texts)), embedder.Name()
	var missing []int
	var batch []string
	v.mu.Lock()
	if v.byText == nil || v.space != space {
		v.space, v.byText = space, map[string][]float32{}
	}
	cache := v.byText
	for i, text := range texts {
		if known[i] = cache[text]; known[i] == nil && len(batch) < embedsPerTurn {
			missing, batch = append(missing, i), append(batch, text)
		}
	}
	v.mu.Unlock()
	if len(batch) == 0 {
		return known, nil
	}
	made, err := embedder.Embed(ctx, model.Passage, batch)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for i, at := range missing {
		known[at], cache[batch[i]] = made[i], made[i]
	}
	return known, nil
}

// byMeaning finds the entries closest to the latest message.
func (p *Persona) byMeaning(ctx context.Context, embedder model.Embedder, recent []string) ([]*preparedEntry, error) {
	entries := slices.DeleteFunc(slices.Concat(p.preparedLore()...), func(e *preparedEntry) bool { return e.Constant })
	if len(entries) == 0 {
		return nil, nil
	}
	texts := slices.Clone(smallTalk)
	for _, e := range entries {
		texts = append(texts, e.gist)
	}
	passages, err := p.lore.of(ctx, embedder, texts)
	if err != nil {
		return nil, fmt.Errorf("embed lore: %w", err)
	}
	query, err := embedder.Embed(ctx, model.Query, recent[len(recent)-1:])
	if err != nil {
		return nil, fmt.Errorf("embed message: %w", err)
	}
	bar := float32(meaningFloor)
	for _, passage := range passages[:len(smallTalk)] {
		near := dot(query[0], passage)
		bar = max(bar, near+min(meaningMargin, meaningShare*(1-near)))
	}
	closeness := map[*preparedEntry]float32{}
	for i, e := range entries {
		closeness[e] = dot(query[0], passages[len(smallTalk)+i])
	}
	entries = slices.DeleteFunc(entries, func(e *preparedEntry) bool { return closeness[e] <= bar || !e.allowed(e.book.window(recent)) })
	slices.SortStableFunc(entries, func(a, b *preparedEntry) int { return cmp.Compare(closeness[b], closeness[a]) })
	return entries[:min(len(entries), maxByMeaning)], nil
}

// gist is the text by which an entry is found. The Mind's own name is left out,
// or every message that addresses it would seem related.
func gist(e *LoreEntry) string {
	return shorten((&Persona{}).expand(strings.Join(e.Keys, ", ")+". "+e.Content, ""), 256)
}

func dot(a, b []float32) (sum float32) {
	for i := range min(len(a), len(b)) {
		sum += a[i] * b[i]
	}
	return sum
}
