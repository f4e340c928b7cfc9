package persona

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"minds/model"
)

const (
	loreLead        = "You know this background:\n"
	maxLoreRounds   = 3    // of entries bringing in entries
	maxScannedBytes = 8192 // of the latest messages, and of what each round brings in
)

// loreIndex is a persona's enabled entries, prepared on first use.
type loreIndex struct {
	once  sync.Once
	books [][]*preparedEntry
	vectors
}

type preparedEntry struct {
	*LoreEntry
	book                    *Lorebook
	gist                    string
	keys, secondary, except []loreKey
}

func (p *Persona) preparedLore() [][]*preparedEntry {
	if p.lore == nil {
		return nil
	}
	p.lore.once.Do(func() {
		for _, book := range p.Lorebooks() {
			if entries := p.prepare(book); len(entries) > 0 {
				p.lore.books = append(p.lore.books, entries)
			}
		}
	})
	return p.lore.books
}

func (p *Persona) prepare(book *Lorebook) []*preparedEntry {
	var entries []*preparedEntry
	names := strings.NewReplacer("{{char}}", cmp.Or(p.Nickname, p.Name))
	for i := range book.Entries {
		e := &book.Entries[i]
		compile := func(keys []string) []loreKey {
			keys = slices.Clone(keys)
			for i := range keys {
				keys[i] = names.Replace(keys[i])
			}
			return compileKeys(keys, e.CaseSensitive)
		}
		if !e.Disabled && strings.TrimSpace(e.Content) != "" {
			entries = append(entries, &preparedEntry{e, book, gist(e), compile(e.Keys), compile(e.SecondaryKeys), compile(e.ExceptKeys)})
		}
	}
	return entries
}

func found(keys []loreKey, in scanned, all bool) bool {
	if all && len(keys) > 0 {
		return !slices.ContainsFunc(keys, func(key loreKey) bool { return !key(in) })
	}
	return slices.ContainsFunc(keys, func(key loreKey) bool { return key(in) })
}

// allowed applies the conditions that hold however an entry was found.
func (e *preparedEntry) allowed(in scanned) bool {
	return (len(e.secondary) == 0 || found(e.secondary, in, e.NeedsAll)) && !found(e.except, in, e.NeedsAll)
}

func (b *Lorebook) window(recent []string) scanned {
	text := strings.Join(recent[max(0, len(recent)-cmp.Or(b.ScanDepth, defaultScanDepth)):], "\n")
	return scan(text[max(0, len(text)-maxScannedBytes):])
}

// byKeys returns the constant entries of one book and those whose keys appear.
func byKeys(entries []*preparedEntry, recent []string) []*preparedEntry {
	book, waiting := entries[0].book, slices.Clone(entries)
	in := book.window(recent)
	var chosen []*preparedEntry
	for range maxLoreRounds {
		var added strings.Builder
		waiting = slices.DeleteFunc(waiting, func(e *preparedEntry) bool {
			if !e.Constant && (!found(e.keys, in, false) || !e.allowed(in)) {
				return false
			}
			chosen = append(chosen, e)
			added.WriteString("\n" + e.Content)
			return true
		})
		if !book.Recursive || added.Len() == 0 {
			break
		}
		in = scan(in.text + added.String()[:min(added.Len(), maxScannedBytes)])
	}
	return chosen
}

// Lore renders the background that the recent messages, oldest first, call for,
// within a budget of tokens. User is as for Steady.
//
// When no key matches and embedder is not nil, entries are found by meaning. An
// error is the embedder's, and the text is still good to use. With a nil
// embedder, the result depends on the arguments alone.
func (p *Persona) Lore(ctx context.Context, embedder model.Embedder, user string, recent []string, budget int) (string, error) {
	books := p.preparedLore()
	var chosen []*preparedEntry
	for _, entries := range books {
		chosen = append(chosen, byKeys(entries, recent)...)
	}
	var err error
	keyed := slices.ContainsFunc(chosen, func(e *preparedEntry) bool { return !e.Constant })
	if !keyed && embedder != nil && len(recent) > 0 && len(books) > 0 {
		var near []*preparedEntry
		near, err = p.byMeaning(ctx, embedder, recent)
		chosen = append(chosen, near...)
	}
	return p.renderLore(chosen, user, budget), err
}

// renderLore spends the budget by priority, then by order from the highest, as
// card authors expect.
func (p *Persona) renderLore(chosen []*preparedEntry, user string, budget int) string {
	ranked := slices.Clone(chosen)
	slices.SortStableFunc(ranked, func(a, b *preparedEntry) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(b.Order, a.Order))
	})
	texts, spent := map[*preparedEntry]string{}, map[*Lorebook]int{}
	budget -= model.EstimateTokens(loreLead)
	for _, e := range ranked {
		room := min(budget, cmp.Or(e.book.Budget, budget+spent[e.book])-spent[e.book])
		if room <= 1 {
			continue
		}
		text := p.expand(e.Content, user)
		if len(texts) == 0 { // part of the best entry is better than no lore
			text = shorten(text, room-1)
		}
		if cost := model.EstimateTokens(text) + 1; cost <= room && text != "" {
			texts[e], spent[e.book], budget = text, spent[e.book]+cost, budget-cost
		}
	}
	slices.SortStableFunc(chosen, func(a, b *preparedEntry) int { return cmp.Compare(a.Order, b.Order) })
	var ordered []string
	for _, e := range chosen {
		ordered = append(ordered, texts[e])
	}
	return led(loreLead, join("\n", ordered...))
}
