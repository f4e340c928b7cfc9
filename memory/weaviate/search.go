package weaviate

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/weaviate/weaviate-go-client/v5/weaviate/graphql"
	"golang.org/x/sync/errgroup"

	"minds/memory"
	"minds/memory/terms"
)

var errUnexplained = errors.New("its hybrid search did not explain a score in the way that this program reads")

// search is a probe in the server's terms. Either half may be empty.
type search struct {
	memory.Probe
	mind       string
	wanted     condition
	terms      string
	vectorName string
}

// Search implements memory.Store. A hybrid query alone would cut its list by
// its own blend, and lose what only one half ranks well. So each half first
// names its best, and a hybrid query then scores all of those both ways.
func (s *Store) Search(ctx context.Context, mind string, probe memory.Probe) (found []memory.Candidate, err error) {
	q := search{Probe: probe, mind: mind, wanted: matching(probe.Filter), terms: hashTerms(terms.Of(probe.Text))}
	if err := (memory.Page{Limit: q.Limit}).Check(); err != nil || q.wanted == nil {
		return nil, err
	}
	err = s.read(ctx, func(ctx context.Context) error {
		if len(q.Vector) > 0 {
			name := vectorName(q.Embedder, q.Vector)
			c, err := s.known(ctx, name)
			if err != nil {
				return err
			}
			if c.has(name) {
				q.vectorName = name
			}
		}
		best, err := s.bestOfEachHalf(ctx, &q)
		if len(best) > 0 && err == nil {
			found, err = s.score(ctx, &q, best)
		}
		return err
	})
	return found, err
}

// bestOfEachHalf returns object ids.
func (s *Store) bestOfEachHalf(ctx context.Context, q *search) ([]string, error) {
	// The server has no filter for "none of these", so it is asked for as many more.
	limit, except := q.Limit+len(q.Except), map[string]bool{}
	for _, id := range q.Except {
		except[objectID(id)] = true
	}
	var halves []*graphql.GetBuilder
	if q.terms != "" {
		keywords := new(graphql.BM25ArgumentBuilder).WithQuery(q.terms).WithProperties(termsProperty)
		halves = append(halves, s.get(q.mind, q.wanted, limit).WithBM25(keywords))
	}
	if q.vectorName != "" {
		near := new(graphql.NearVectorArgumentBuilder).WithVector(q.Vector).WithTargetVectors(q.vectorName)
		halves = append(halves, s.get(q.mind, q.wanted, limit).WithNearVector(near))
	}
	answers := make([][]row, len(halves))
	group, ctx := errgroup.WithContext(ctx)
	for i, half := range halves {
		group.Go(func() (err error) {
			answers[i], err = s.query(ctx, half.WithFields(field("_additional", field("id"))).Build())
			return err
		})
	}
	err := group.Wait()
	var ids []string
	for _, half := range answers {
		half = slices.DeleteFunc(half, func(r row) bool { return except[r.Additional.ID] })
		for _, found := range half[:min(len(half), q.Limit)] {
			ids = append(ids, found.Additional.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

func (s *Store) score(ctx context.Context, q *search, ids []string) ([]memory.Candidate, error) {
	hybrid := new(graphql.HybridArgumentBuilder).WithQuery(q.terms).WithProperties([]string{termsProperty}).
		WithFusionType(graphql.RelativeScore).WithTargetVectors(emptyVector).WithAlpha(0)
	if q.vectorName != "" {
		hybrid = hybrid.WithVector(q.Vector).WithTargetVectors(q.vectorName).WithAlpha(0.5)
	}
	// The filter applies again, since a record may have changed in between.
	get := s.get(q.mind, all(q.wanted, withObjectIDs(ids)), len(ids)).WithHybrid(hybrid)
	rows, err := s.query(ctx, get.WithFields(field(recordProperty), field("_additional", field("explainScore"))).Build())
	if err != nil {
		return nil, err
	}
	found := make([]memory.Candidate, len(rows))
	for i := range rows {
		if found[i].Record, err = rows[i].record(); err != nil {
			return nil, err
		}
		if found[i].Keyword, found[i].Similarity, err = originalScores(rows[i].Additional.ExplainScore); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// originalScores reads what each half made of a record before they were blended, from lines like
//
//	Hybrid (Result Set keyword,bm25) Document 5f0c…: original score 1.9, normalized score: 0.5
func originalScores(explanation string) (keyword, similarity float64, err error) {
	halves := strings.Split(explanation, "(Result Set ")[1:]
	if len(halves) == 0 {
		return 0, 0, errUnexplained
	}
	for _, half := range halves {
		_, number, _ := strings.Cut(half, "original score ")
		number, _, _ = strings.Cut(number, ",")
		score, err := strconv.ParseFloat(number, 64)
		switch {
		case err == nil && strings.HasPrefix(half, "keyword"):
			keyword = score
		case err == nil && strings.HasPrefix(half, "vector"):
			similarity = score
		default:
			return 0, 0, errUnexplained
		}
	}
	return keyword, similarity, nil
}
