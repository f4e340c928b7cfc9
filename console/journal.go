package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"time"

	"minds/desk"
)

const (
	journalPrefix = "console/journal/"
	journalPage   = 100
)

// Entry is one thing that an operator looked at or changed. It holds no text of a memory or message.
type Entry struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Mind   string    `json:"mind"`
	Action string    `json:"action"`
	Detail string    `json:"detail,omitempty"`
	// Via is "console" or "token", and From is the caller's address.
	Via  string `json:"via"`
	From string `json:"from"`
}

// Journal is a page of entries. Next, if set, is the after of the following page.
type Journal struct {
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitempty"`
}

func (s *Server) journalSpace() desk.Space {
	return desk.Space{Store: s.Host.Desk, Name: desk.HostSpace}
}

// journal stores an entry, even if the caller has gone.
func (s *Server) journal(r *http.Request, e Entry) error {
	e.Time, e.Via, e.From = s.Host.Now().UTC(), "token", (&url.URL{Host: r.RemoteAddr}).Hostname()
	if _, ok := visitOf(r); ok {
		e.Via = "console"
	}
	// Ids count down, so that the order of keys is newest first.
	e.ID = fmt.Sprintf("%019d%.4s", math.MaxInt64-e.Time.UnixNano(), rand.Text())
	slog.Info("journal", "action", e.Action, "mind", e.Mind, "via", e.Via, "from", e.From)
	return s.journalSpace().Save(context.WithoutCancel(r.Context()), journalPrefix+e.ID, e)
}

func (s *Server) readJournal(r *http.Request) (Journal, error) {
	docs, err := desk.List[Entry](r.Context(), s.journalSpace(), desk.Range{
		Prefix: journalPrefix, After: journalPrefix + r.URL.Query().Get("after"), Limit: journalPage,
	})
	page := Journal{Entries: make([]Entry, len(docs))}
	for i, doc := range docs {
		page.Entries[i] = doc.Value
	}
	if len(docs) == journalPage {
		page.Next = page.Entries[journalPage-1].ID
	}
	return page, err
}
