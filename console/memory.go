package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"minds/memory"
	"minds/minds"
)

const (
	// MaxImportBytes bounds one step of an import.
	MaxImportBytes = 32 << 20
	maxHits        = 200
)

func (s *Server) routeMemory(api *router) {
	const base = mindPath + "memory/"
	api.add(tokenOnly, "POST "+base+"search", "Find what a turn in a room would recall", toMind(s, s.search))
	api.add(tokenOnly, "POST "+base+"import", "Add one step of an import", taking[minds.ImportStep](forMind(s, s.importStep)))
	api.add(tokenOnly, "POST "+base+"index", "Index and embed what is waiting", forMind(s, s.index))
	api.add(tokenOnly, "POST "+base+"forget", "Show or forget a selection of records", toMind(s, s.forget))
	api.add(tokenOnly, "POST "+base+"carry", "Carry a closed room's memories to another audience", toMind(s, s.carry))
	api.add(tokenOnly, "GET "+base+"export", "Every record, one a line", stream("application/jsonl", s.export))
}

// Search asks what a turn in a room would recall.
type Search struct {
	Room  string `json:"room"`
	Query string `json:"query"`
	K     int    `json:"k,omitempty"`
}

// Hit is a recalled record. An imported line has the id that it had in its file.
type Hit struct {
	ID     string             `json:"id"`
	Text   string             `json:"text"`
	Record string             `json:"record"`
	Kind   memory.Kind        `json:"kind"`
	Status memory.Status      `json:"status"`
	From   string             `json:"from,omitempty"`
	Time   time.Time          `json:"time"`
	Score  float64            `json:"score"`
	Why    map[string]float64 `json:"why,omitempty"`
}

// Hits answers a Search, best first.
type Hits struct {
	Hits []Hit `json:"hits"`
}

func (s *Server) search(r *http.Request, mind string, q Search) (Hits, error) {
	result := Hits{Hits: []Hit{}}
	if q.K = cmp.Or(q.K, 10); q.K < 1 || q.K > maxHits {
		return result, invalid("k must be from 1 to %d", maxHits)
	}
	hits, err := s.Host.Search(r.Context(), mind, q.Room, q.Query, q.K)
	for _, h := range hits {
		result.Hits = append(result.Hits, Hit{cmp.Or(h.Origin, h.ID), h.Text, h.ID, h.Kind, h.Status, h.From.Name, h.Time, h.Score, h.Why})
	}
	return result, err
}

func (s *Server) importStep(r *http.Request, mind string) (minds.Imported, error) {
	step, err := body[minds.ImportStep](r, MaxImportBytes)
	if err != nil {
		return minds.Imported{}, err
	}
	return s.Host.Import(r.Context(), mind, step)
}

// Indexed says how many records still have no vector, and why if that cannot be mended now.
type Indexed struct {
	Remaining int    `json:"remaining"`
	Problem   string `json:"problem,omitempty"`
}

// embedFor is long beside the count that follows, for which Weaviate reads every record that remains.
const embedFor = 5 * time.Second

// index stores whatever is waiting, and embeds for a while.
func (s *Server) index(r *http.Request, mind string) (result Indexed, err error) {
	indexer := s.Host.Indexer
	if err := indexer.Flush(r.Context(), mind); err != nil {
		return result, err
	}
	for began, count := time.Now(), 1; count > 0 && time.Since(began) < embedFor; {
		if count, err = indexer.Embed(r.Context(), mind); err != nil {
			result.Problem = err.Error()
			break
		}
	}
	result.Remaining, err = indexer.Unembedded(r.Context(), mind)
	return result, err
}

// Forget selects records. Unless Confirm is set, they are only shown.
type Forget struct {
	minds.Selection
	Confirm bool `json:"confirm,omitempty"`
}

// Forgotten counts the records selected, and shows the first few while they exist.
type Forgotten struct {
	Count  int             `json:"count"`
	Sample []memory.Record `json:"sample,omitempty"`
}

func (s *Server) forget(r *http.Request, mind string, f Forget) (Forgotten, error) {
	records, err := s.Host.Select(r.Context(), mind, f.Selection)
	if err != nil || !f.Confirm {
		return Forgotten{Count: len(records), Sample: records[:min(len(records), 10)]}, err
	}
	if err := s.Host.Indexer.Forget(r.Context(), mind, memory.IDs(records)); err != nil {
		return Forgotten{}, err
	}
	return Forgotten{Count: len(records)}, s.journal(r, Entry{Mind: mind, Action: "forgot", Detail: fmt.Sprint("records: ", len(records))})
}

// Carry moves a closed room's memories to the audience of another room, or of the same one if To is empty.
type Carry struct {
	From string `json:"from"`
	To   string `json:"to,omitempty"`
}

// Carried counts the records that a Carry moved.
type Carried struct {
	Count int `json:"count"`
}

func (s *Server) carry(r *http.Request, mind string, c Carry) (Carried, error) {
	count, err := s.Host.Carry(r.Context(), mind, c.From, c.To)
	return Carried{count}, err
}

// export writes JSON Lines. If it fails midway it breaks the connection, so that a part is never taken for the whole.
func (s *Server) export(w http.ResponseWriter, r *http.Request) {
	mind, err := s.Host.Resolve(r.PathValue("mind"))
	if err == nil {
		err = s.Host.Indexer.Flush(r.Context(), mind)
	}
	if err != nil {
		writeError(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/jsonl")
	encoder, begun := json.NewEncoder(w), false
	encoder.SetEscapeHTML(false)
	for record, err := range memory.Walk(r.Context(), s.Host.Memory.Store, mind, memory.Filter{Everything: true}) {
		if err != nil && !begun {
			writeError(w, r, err)
			return
		}
		record.Embedder = ""
		record.Time, record.Recalled, record.Ended = record.Time.UTC(), record.Recalled.UTC(), record.Ended.UTC()
		if begun = true; err != nil || encoder.Encode(record) != nil {
			panic(http.ErrAbortHandler)
		}
	}
}
