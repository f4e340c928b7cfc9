package peers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weaviate/weaviate-go-client/v5/weaviate"
	"github.com/weaviate/weaviate-go-client/v5/weaviate/graphql"
	"github.com/weaviate/weaviate/entities/models"

	"minds/config"
)

// Hybrid is Weaviate as it comes: one collection, with the default index,
// tokenisation and blend, and no filter.
type Hybrid struct {
	client  *weaviate.Client
	class   string
	written time.Time
}

// NewHybrid creates the collection that settings name.
func NewHybrid(ctx context.Context, settings config.Weaviate) (*Hybrid, error) {
	scheme, host, _ := strings.Cut(settings.URL, "://")
	client, err := weaviate.NewClient(weaviate.Config{
		Scheme: scheme, Host: host, Headers: map[string]string{"Authorization": "Bearer " + string(settings.Key)},
	})
	if err != nil {
		return nil, err
	}
	class := &models.Class{Class: settings.Collection, Vectorizer: "none", Properties: []*models.Property{
		{Name: "text", DataType: []string{"text"}},
		{Name: "line", DataType: []string{"text"}, IndexSearchable: new(false), IndexFilterable: new(false)},
	}}
	return &Hybrid{client: client, class: class.Class}, client.Schema().ClassCreator().WithClass(class).Do(ctx)
}

// Add stores lines with their vectors.
func (h *Hybrid) Add(ctx context.Context, lines []Line) error {
	for some := range slices.Chunk(lines, 500) {
		batch := h.client.Batch().ObjectsBatcher()
		for _, l := range some {
			batch.WithObjects(&models.Object{Class: h.class, Vector: l.Vector, Properties: map[string]string{"text": l.Text, "line": l.ID}})
		}
		results, err := batch.Do(ctx)
		if err != nil {
			return err
		}
		for _, r := range results {
			if r.Result != nil && r.Result.Errors != nil {
				return errors.New(r.Result.Errors.Error[0].Message)
			}
		}
	}
	h.written = time.Now()
	return nil
}

// Settle waits until the server has flushed what was added, which it does after a
// minute. Until then its keyword search is slower, and in a new collection ranks much worse.
func (h *Hybrid) Settle() { time.Sleep(time.Until(h.written.Add(90 * time.Second))) }

// Search fetches the k best lines, with their text.
func (h *Hybrid) Search(ctx context.Context, query string, vector []float32, k int) (Answer, error) {
	started := time.Now()
	reply, err := h.client.GraphQL().Get().WithClassName(h.class).WithLimit(k).
		WithHybrid(h.client.GraphQL().HybridArgumentBuilder().WithQuery(query).WithVector(vector)).
		WithFields(graphql.Field{Name: "line"}, graphql.Field{Name: "text"}).Do(ctx)
	answer := Answer{Took: time.Since(started)}
	if err != nil {
		return answer, err
	}
	if len(reply.Errors) > 0 {
		return answer, fmt.Errorf("hybrid query: %s", reply.Errors[0].Message)
	}
	for _, hit := range reply.Data["Get"].(map[string]any)[h.class].([]any) {
		answer.IDs = append(answer.IDs, hit.(map[string]any)["line"].(string))
	}
	return answer, nil
}
