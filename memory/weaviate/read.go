package weaviate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/filters"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/graphql"
	"github.com/weaviate/weaviate/entities/models"

	"minds/memory"
)

var errDamaged = errors.New("an object in the collection does not hold a record")

// Get implements memory.Store.
func (s *Store) Get(ctx context.Context, mind string, ids []string) (records []memory.Record, err error) {
	err = s.read(ctx, func(ctx context.Context) error {
		found, err := s.byID(ctx, mind, ids, false)
		for _, id := range ids {
			if r, ok := found[id]; ok {
				records = append(records, r)
			}
		}
		return err
	})
	return records, err
}

func (s *Store) byID(ctx context.Context, mind string, ids []string, vectors bool) (map[string]memory.Record, error) {
	found := make(map[string]memory.Record, len(ids))
	for some := range slices.Chunk(ids, batchSize) {
		records, err := s.records(ctx, s.get(mind, withRecordIDs(some), len(some)), vectors)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			found[r.ID] = r
		}
	}
	return found, nil
}

// List implements memory.Store.
func (s *Store) List(ctx context.Context, mind string, f memory.Filter, p memory.Page) (records []memory.Record, err error) {
	wanted := matching(f)
	if err := p.Check(); err != nil || wanted == nil {
		return nil, err
	}
	err = s.read(ctx, func(ctx context.Context) error {
		records, err = s.page(ctx, mind, wanted, p)
		return err
	})
	return records, err
}

// page filters and sorts by time, which the server does from an index. To do either
// by order it reads far more, so that is left for a page that starts or ends among equal times.
func (s *Store) page(ctx context.Context, mind string, wanted condition, p memory.Page) ([]memory.Record, error) {
	direction, past, upTo := graphql.Asc, filters.GreaterThan, filters.LessThanEqual
	if p.NewestFirst {
		direction, past, upTo = graphql.Desc, filters.LessThan, filters.GreaterThanEqual
	}
	sorted := func(wanted condition, by string, limit int) ([]memory.Record, error) {
		return s.records(ctx, s.get(mind, wanted, limit).WithSort(graphql.Sort{Path: []string{by}, Order: direction}), p.Vectors)
	}
	if p.After != nil {
		at := indexed(p.After.Time)
		tied, err := s.records(ctx, s.get(mind, all(wanted, where(timeProperty, filters.Equal).WithValueDate(at)), 2), false)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(tied, func(r memory.Record) bool { return r.ID != p.After.ID }) {
			wanted = all(wanted, where(orderProperty, past).WithValueText(orderOf(p.After)))
		} else {
			wanted = all(wanted, where(timeProperty, past).WithValueDate(at))
		}
	}
	records, err := sorted(wanted, timeProperty, p.Limit+1)
	if err != nil {
		return nil, err
	}
	if len(records) > p.Limit {
		last := indexed(records[p.Limit-1].Time)
		if last.Equal(indexed(records[p.Limit].Time)) {
			return sorted(all(wanted, where(timeProperty, upTo).WithValueDate(last)), orderProperty, p.Limit)
		}
		records = records[:p.Limit]
	}
	slices.SortFunc(records, func(a, b memory.Record) int { return strings.Compare(orderOf(&a), orderOf(&b)) })
	if p.NewestFirst {
		slices.Reverse(records)
	}
	return records, nil
}

// Count implements memory.Store.
func (s *Store) Count(ctx context.Context, mind string, f memory.Filter) (count int, err error) {
	wanted := matching(f)
	if wanted == nil {
		return 0, nil
	}
	err = s.read(ctx, func(ctx context.Context) error {
		rows, err := s.query(ctx, fmt.Sprintf("{Aggregate {%s(tenant: %q, %s) {meta {count}}}}", s.class, tenant(mind), wanted))
		for _, group := range rows {
			count += group.Meta.Count
		}
		return err
	})
	return count, err
}

// read runs work once the collection is known to exist and to be ours.
func (s *Store) read(ctx context.Context, work func(context.Context) error) error {
	return s.call(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		if _, err := s.known(ctx); err != nil {
			return err
		}
		return work(ctx)
	})
}

func (s *Store) get(mind string, wanted condition, limit int) *graphql.GetBuilder {
	return graphql.New(s.server).Get().WithClassName(s.class).WithTenant(tenant(mind)).WithWhere(wanted).WithLimit(limit)
}

func field(name string, inside ...graphql.Field) graphql.Field {
	return graphql.Field{Name: name, Fields: inside}
}

func (s *Store) records(ctx context.Context, get *graphql.GetBuilder, vectors bool) ([]memory.Record, error) {
	fields := []graphql.Field{field(recordProperty)}
	if vectors {
		// Read afresh, since another process may have brought a new embedder.
		c, err := s.current(ctx)
		if err != nil {
			return nil, err
		}
		var names []graphql.Field
		for name := range c.vectors() {
			names = append(names, field(name))
		}
		fields = append(fields, field("_additional", field("vectors", names...)))
	}
	rows, err := s.query(ctx, get.WithFields(fields...).Build())
	records := make([]memory.Record, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		records[i], err = rows[i].record()
	}
	return records, err
}

// query runs GraphQL, whose failures arrive with status 200.
func (s *Store) query(ctx context.Context, text string) ([]row, error) {
	var reply struct {
		Data   struct{ Get, Aggregate map[string][]row }
		Errors []struct{ Message string }
	}
	if err := s.request(ctx, http.MethodPost, "/graphql", models.GraphQLQuery{Query: text}, &reply); err != nil {
		return nil, err
	}
	if len(reply.Errors) > 0 {
		return nil, unlessNoTenant(fmt.Errorf("%.300s", reply.Errors[0].Message))
	}
	return append(reply.Data.Get[s.class], reply.Data.Aggregate[s.class]...), nil
}

// unlessNoTenant drops the error that comes from a Mind never written to.
func unlessNoTenant(err error) error {
	if strings.Contains(err.Error(), "tenant not found") {
		return nil
	}
	return err
}
