package embedded

import (
	"context"
	"database/sql"

	"github.com/segmentio/encoding/json"

	"minds/memory"
)

// Get implements memory.Store.
func (s *Store) Get(ctx context.Context, mind string, ids []string) (found []memory.Record, err error) {
	err = s.with(ctx, mind, false, func(sh *shelf) error {
		found, err = sh.db.records(ctx,
			"SELECT body, NULL FROM json_each(?) AS wanted CROSS JOIN records ON records.id = wanted.value", jsonList(ids))
		return err
	})
	return found, err
}

// List implements memory.Store.
func (s *Store) List(ctx context.Context, mind string, f memory.Filter, p memory.Page) (found []memory.Record, err error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	q := selecting(&f)
	order, beyond := " ORDER BY time, id", ">"
	if p.NewestFirst {
		order, beyond = " ORDER BY time DESC, id DESC", "<"
	}
	if p.After != nil {
		q.where("(time, id) "+beyond+" (?, ?)", instant(p.After.Time), p.After.ID)
	}
	vector := "NULL"
	if p.Vectors {
		vector = "(SELECT vector FROM vectors WHERE vectors.seq = page.seq)"
	}
	// Only keys are sorted, and bodies are read for the page alone.
	query := "SELECT (SELECT body FROM records WHERE records.seq = page.seq), " + vector +
		" FROM (" + q.text("seq, time, id") + order + " LIMIT CAST(? AS INTEGER)) AS page" + order
	err = s.with(ctx, mind, false, func(sh *shelf) error {
		found, err = sh.db.records(ctx, query, append(q.args, p.Limit)...)
		return err
	})
	return found, err
}

// Count implements memory.Store.
func (s *Store) Count(ctx context.Context, mind string, f memory.Filter) (count int, err error) {
	q := selecting(&f)
	err = s.with(ctx, mind, false, func(sh *shelf) error {
		return sh.db.each(ctx, "SELECT count(*) FROM ("+q.text("seq")+")", q.args, []any{&count}, func() error { return nil })
	})
	return count, err
}

// records runs a query for bodies and vectors.
func (db *database) records(ctx context.Context, query string, args ...any) ([]memory.Record, error) {
	type row struct {
		body   []byte
		vector []float32
	}
	var rows []row
	var body []byte
	var vector sql.RawBytes
	err := db.each(ctx, query, args, []any{&body, &vector}, func() error {
		rows = append(rows, row{body, decodeVector(vector)})
		return nil
	})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	// Decoding comes after, when others can use the connection.
	found := make([]memory.Record, len(rows))
	for i, r := range rows {
		if err := decode(r.body, &found[i]); err != nil {
			return nil, err
		}
		found[i].Vector = r.vector
	}
	return found, nil
}

// decode leaves the record's strings in body, which is not to be used again.
func decode(body []byte, r *memory.Record) error {
	_, err := json.Parse(body, r, json.ZeroCopy|json.DontMatchCaseInsensitiveStructFields)
	return err
}
