package minds

import (
	"context"
	"slices"
	"strings"

	"minds/desk"
	"minds/memory"
	"minds/persona"
)

// erase takes forgotten text out of the documents that hold other text too:
// conversations, and what the Mind has become.
func erase(ctx context.Context, space desk.Space, tx *desk.Tx, gone memory.Gone) error {
	due, err := space.Store.List(ctx, space.Name, desk.Range{Prefix: duePrefix})
	if err != nil {
		return err
	}
	touched := map[string][]memory.Record{}
	for _, doc := range due {
		touched[strings.TrimPrefix(doc.Key, duePrefix)] = nil
	}
	for _, r := range gone {
		if r.Conversation != "" {
			touched[r.Conversation] = append(touched[r.Conversation], r)
		}
	}
	for name, records := range touched {
		c := getConversation(tx, name)
		c.erase(tx, gone, records)
		c.save(tx)
	}

	become, err := space.Store.List(ctx, space.Name, desk.Range{Prefix: CrystalsPrefix})
	for _, doc := range become {
		crystals := get[[]persona.Crystal](tx, doc.Key)
		if kept := slices.DeleteFunc(slices.Clone(crystals), func(c persona.Crystal) bool { return gone.Any(c.Sources...) }); len(kept) < len(crystals) {
			tx.Put(doc.Key, kept)
		}
	}
	return err
}

// erase is given those of the forgotten records that arose in the conversation.
func (c *Conversation) erase(tx *desk.Tx, gone memory.Gone, here []memory.Record) {
	for _, l := range slices.Clone(c.Lines) {
		if gone.Any(l.ID) || l.Claim != nil && gone.Any(l.Claim.RestsOn...) {
			c.remove(tx, l.ID)
		}
	}
	for _, r := range here {
		c.Flow.Topic = ""
		if r.Kind == memory.Line && !r.Time.After(c.Summary.Through) && c.Summary.Text != "" {
			c.Summary = Summary{Through: c.Summary.Reset, Reset: c.Summary.Reset}
		}
	}
}
