package openai

import (
	"bytes"
	"context"
	"net/http"
	"strings"

	"github.com/segmentio/encoding/json"

	"minds/config"
	"minds/model/internal/wire"
)

type object = map[string]any

// endpoint is one route of a server. OpenAI's own client has no place for other
// servers' additions, and would add keys from the environment to any of them.
type endpoint struct {
	url string
	key config.Secret
}

func newEndpoint(base, route string, key config.Secret) endpoint {
	base, query, _ := strings.Cut(base, "?")
	return endpoint{strings.TrimSuffix(strings.TrimSuffix(base, "/")+"/"+route+"?"+query, "?"), key}
}

// post returns a successful response, or a *model.Failure.
func (e endpoint) post(ctx context.Context, body object) (*http.Response, error) {
	encoded, err := json.Append(nil, body, json.SortMapKeys)
	if err != nil {
		return nil, wire.Unreadable(err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(encoded))
	if err != nil {
		return nil, wire.Unreadable(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "minds")
	if e.key != "" {
		req.Header.Set("Authorization", "Bearer "+string(e.key))
	}
	return wire.HTTP{}.Do(req)
}
