package weaviate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-openapi/strfmt"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/filters"
	"github.com/weaviate/weaviate/entities/models"

	"minds/memory"
)

// An object holds its record whole, beside what it is found by.
//
// Terms and tags are hashed. So the server cannot trim, fold, split or drop
// them, no character can break a query, and no error can quote anyone's words.
const (
	recordProperty = "record" // JSON, without the vector
	termsProperty  = "terms"  // for BM25
	tagsProperty   = "tags"   // for exact filters: one property, since each costs every tenant an index
	timeProperty   = "time"
	orderProperty  = "order" // sorts as time and then id do
)

// everyRecord is the tag that all records have.
const everyRecord = "record"

func tags[T ~string](field string, values ...T) []string {
	found := make([]string, len(values))
	for i, value := range values {
		found[i] = field + ":" + memory.NewID(string(value))
	}
	return found
}

func tagsOf(r *memory.Record) []string {
	return slices.Concat(
		[]string{everyRecord},
		tags("audience", r.Audience),
		tags("kind", r.Kind),
		tags("status", r.Status),
		tags("person", r.PersonIDs()...),
		tags("conversation", r.Conversation),
		tags("rests", slices.Concat(r.Sources, r.Context, r.Links)...),
		tags("beside", r.ID, r.Previous),
		tags("scored", strconv.FormatBool(r.Scored)),
		tags("embedder", r.Embedder),
	)
}

type condition = *filters.WhereBuilder

func where(property string, operator filters.WhereOperator) condition {
	return filters.Where().WithPath([]string{property}).WithOperator(operator)
}

func all(conditions ...condition) condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return filters.Where().WithOperator(filters.And).WithOperands(conditions)
}

// matching returns nil if nothing can match.
func matching(f memory.Filter) condition {
	scope := tags("audience", f.Visible()...)
	if f.Everything {
		scope = []string{everyRecord}
	}
	if len(scope) == 0 {
		return nil
	}
	groups := [][]string{
		scope, tags("kind", f.Kinds...), tags("status", f.Statuses...),
		tags("person", f.People...), tags("rests", f.RestsOn...), tags("beside", f.Beside...),
	}
	if f.Conversation != "" {
		groups = append(groups, tags("conversation", f.Conversation))
	}
	if f.Unscored {
		groups = append(groups, tags("scored", "false"))
	}
	var conditions []condition
	for _, anyOf := range groups {
		if len(anyOf) > 0 {
			conditions = append(conditions, where(tagsProperty, filters.ContainsAny).WithValueText(anyOf...))
		}
	}
	if f.NotEmbeddedBy != "" {
		conditions = append(conditions, where(tagsProperty, filters.NotEqual).WithValueText(tags("embedder", f.NotEmbeddedBy)...))
	}
	if !f.Since.IsZero() {
		conditions = append(conditions, where(timeProperty, filters.GreaterThanEqual).WithValueDate(indexed(f.Since)))
	}
	if !f.Before.IsZero() {
		conditions = append(conditions, where(timeProperty, filters.LessThan).WithValueDate(indexed(f.Before)))
	}
	return all(conditions...)
}

func withObjectIDs(ids []string) condition {
	return where("id", filters.ContainsAny).WithValueText(ids...)
}

func withRecordIDs(ids []string) condition {
	objects := make([]string, len(ids))
	for i, id := range ids {
		objects[i] = objectID(id)
	}
	return withObjectIDs(objects)
}

func objectID(record string) string {
	sum := sha256.Sum256([]byte(record))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func tenant(mind string) string { return memory.NewID(mind) }

func vectorName(embedder string, vector []float32) string {
	return fmt.Sprintf("v%d_%s", len(vector), memory.NewID(embedder))
}

func hashTerms(terms []string) string {
	hashes := make([]string, len(terms))
	for i, term := range terms {
		hashes[i] = memory.NewID(term)[:10]
	}
	return strings.Join(hashes, " ")
}

// indexed keeps a time within the server's range, which is 64 bits of nanoseconds.
func indexed(t time.Time) time.Time {
	unix := time.Unix(0, 0)
	return unix.Add(t.Sub(unix)).UTC()
}

func orderOf(r *memory.Record) string {
	return fmt.Sprintf("%016x%x", uint64(indexed(r.Time).UnixNano()^math.MinInt64), r.ID)
}

func (s *Store) object(mind string, r memory.Record) (*models.Object, error) {
	object := &models.Object{Class: s.class, Tenant: tenant(mind), ID: strfmt.UUID(objectID(r.ID))}
	if len(r.Vector) > 0 {
		object.Vectors = models.Vectors{vectorName(r.Embedder, r.Vector): r.Vector}
	}
	r.Vector = nil
	whole, err := json.Marshal(r)
	if err != nil {
		return nil, fmt.Errorf("record %s: %w", r.ID, err)
	}
	object.Properties = map[string]any{
		recordProperty: string(whole),
		termsProperty:  hashTerms(r.Terms()),
		tagsProperty:   tagsOf(&r),
		timeProperty:   indexed(r.Time),
		orderProperty:  orderOf(&r),
	}
	return object, nil
}

// row is whatever a query asked for of one object.
type row struct {
	Record     string
	Additional struct {
		ID           string
		ExplainScore string
		Vectors      map[string][]float32
	} `json:"_additional"`
	Meta struct{ Count int }
}

func (found *row) record() (r memory.Record, err error) {
	if json.Unmarshal([]byte(found.Record), &r) != nil {
		return r, errDamaged
	}
	for name, vector := range found.Additional.Vectors {
		if len(vector) > 0 && name == vectorName(r.Embedder, vector) {
			r.Vector = vector
		}
	}
	return r, nil
}
