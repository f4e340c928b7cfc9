package memory

import (
	"context"
	"iter"
)

// Walk yields every record that matches, oldest first, a page at a time. An
// error is yielded last.
func Walk(ctx context.Context, store Store, mind string, f Filter) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		page := Page{Limit: MaxPage}
		for {
			records, err := store.List(ctx, mind, f, page)
			if err != nil {
				yield(Record{}, err)
				return
			}
			for _, r := range records {
				if !yield(r, nil) {
					return
				}
			}
			if len(records) < page.Limit {
				return
			}
			page.After = &records[len(records)-1]
		}
	}
}

// Collect returns every record that matches, oldest first.
func Collect(ctx context.Context, store Store, mind string, f Filter) ([]Record, error) {
	var all []Record
	for r, err := range Walk(ctx, store, mind, f) {
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}
