package wire

import (
	"bytes"
	"context"
	"io"
	"iter"
	"net/http"
	"strings"

	"github.com/segmentio/encoding/json"
	"github.com/tmaxmax/go-sse"

	"minds/config"
)

// Endpoint is one route of a server. The providers' own clients have no place for other
// servers' additions, would sort a schema's properties, and would add keys from the environment.
type Endpoint struct {
	url string
	// Header goes with each request.
	Header http.Header
}

// NewEndpoint joins a route to a base address. The key may be empty.
func NewEndpoint(base, route string, key config.Secret) Endpoint {
	base, query, _ := strings.Cut(base, "?")
	e := Endpoint{
		url:    strings.TrimSuffix(strings.TrimSuffix(base, "/")+"/"+route+"?"+query, "?"),
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"minds"}},
	}
	if key != "" {
		e.Header.Set("Authorization", "Bearer "+string(key))
	}
	return e
}

// Post returns a successful response, or a *model.Failure.
func (e Endpoint) Post(ctx context.Context, body map[string]any) (*http.Response, error) {
	encoded, err := json.Append(nil, body, json.SortMapKeys)
	if err != nil {
		return nil, Unreadable(err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(encoded))
	if err != nil {
		return nil, Unreadable(err)
	}
	req.Header = e.Header.Clone()
	return do(req)
}

// Events yields the events of a stream that hold data, until it ends or breaks.
func Events(stream io.Reader) iter.Seq[sse.Event] {
	return func(yield func(sse.Event) bool) {
		for event, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: responseLimit}) {
			if err != nil || strings.TrimSpace(event.Data) != "" && !yield(event) {
				return
			}
		}
	}
}
