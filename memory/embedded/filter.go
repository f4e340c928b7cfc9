package embedded

import (
	"fmt"
	"slices"
	"strings"

	"minds/memory"
)

// selection is a filter as SQL.
type selection struct {
	from       string
	distinct   bool
	conditions []string
	args       []any
}

func (q *selection) where(condition string, args ...any) {
	q.conditions = append(q.conditions, condition)
	q.args = append(q.args, args...)
}

// whereIn spares SQLite a temporary table if there is one value.
func whereIn[T ~string](q *selection, column string, values []T) {
	if len(values) == 1 {
		q.where(column+" = ?", string(values[0]))
	} else {
		q.where(column+anyOf, jsonList(values))
	}
}

func (q *selection) text(columns string) string {
	if q.distinct {
		columns = "DISTINCT " + columns
	}
	return "SELECT " + columns + " FROM " + q.from + " WHERE " + strings.Join(q.conditions, " AND ")
}

// valuesOf selects the different values of an index's first column, with one seek for each.
func valuesOf(column string) string {
	return fmt.Sprintf(`WITH RECURSIVE seen(value) AS (SELECT min(%[1]s) FROM records UNION ALL
		SELECT (SELECT min(%[1]s) FROM records WHERE %[1]s > value) FROM seen WHERE value IS NOT NULL)
		SELECT value FROM seen WHERE value IS NOT NULL`, column)
}

// selecting names the index to use, and gives a list of values for each of its
// columns before time. SQLite then reads no more than a page for each combination.
func selecting(f *memory.Filter) *selection {
	q := &selection{from: source(f)}
	q.distinct = q.from == "people" && len(f.People) > 1
	if !f.Everything {
		whereIn(q, "audience", f.Visible())
	}
	if len(f.Kinds) > 0 {
		whereIn(q, "kind", f.Kinds)
	} else if slices.Contains([]string{byAudience, byConversation, byKind, "people"}, q.from) {
		q.where("kind IN (" + valuesOf("kind") + ")")
	}
	if len(f.Statuses) > 0 {
		q.where("status"+anyOf, jsonList(f.Statuses))
	}
	if f.Conversation != "" {
		q.where("conversation = ?", f.Conversation)
	}
	if f.Unscored {
		q.where("scored = 0")
	} else if q.from == byKind {
		q.where("scored IN (0, 1)")
	}
	if f.NotEmbeddedBy != "" {
		q.where("embedder IN ("+valuesOf("embedder")+" AND value != ?)", f.NotEmbeddedBy)
	}
	if !f.Since.IsZero() {
		q.where("time >= ?", instant(f.Since))
	}
	if !f.Before.IsZero() {
		q.where("time < ?", instant(f.Before))
	}
	q.whereRelated(f)
	return q
}

func (q *selection) whereRelated(f *memory.Filter) {
	if q.from == "people" {
		whereIn(q, "person", f.People)
	} else if len(f.People) > 0 {
		q.where("EXISTS (SELECT 1 FROM people AS p WHERE (p.kind, p.time, p.id) = (records.kind, records.time, records.id)"+
			" AND person"+anyOf+")", jsonList(f.People))
	}
	if len(f.RestsOn) > 0 {
		q.where("seq IN (SELECT seq FROM rests WHERE target"+anyOf+")", jsonList(f.RestsOn))
	}
	if len(f.Beside) > 0 {
		ids := jsonList(slices.DeleteFunc(slices.Clone(f.Beside), func(id string) bool { return id == "" }))
		q.where("seq IN (SELECT seq FROM records WHERE id"+anyOf+" UNION ALL SELECT seq FROM records WHERE previous"+anyOf+")", ids, ids)
	}
}

// The indexes that have kind before time.
const (
	byAudience     = "records INDEXED BY by_audience"
	byConversation = "records INDEXED BY by_conversation"
	byKind         = "records INDEXED BY by_kind"
)

// source picks the index that is likely to pass over the fewest records.
func source(f *memory.Filter) string {
	switch {
	case len(f.RestsOn) > 0 || len(f.Beside) > 0:
		return "records NOT INDEXED" // That leaves the look-up by seq.
	case f.NotEmbeddedBy != "":
		return "records INDEXED BY by_embedder"
	case f.Conversation != "":
		return byConversation
	case len(f.People) > 0 && !f.Unscored:
		return "people"
	case len(f.Statuses) > 0 && !slices.Contains(f.Statuses, memory.Durable):
		return "records INDEXED BY by_status"
	case f.Everything || f.Unscored:
		return byKind
	}
	return byAudience
}
