package console

import (
	"net/http"

	"minds/audience"
	"minds/memory"
	"minds/minds"
)

// relativesShown bounds each list of a record's relatives.
const relativesShown = 50

// Lineage is a record with what it came from and what came of it.
type Lineage struct {
	Record  memory.Record   `json:"record"`
	Sources []memory.Record `json:"sources"`
	Links   []memory.Record `json:"links"`
	Cited   []memory.Record `json:"cited" jsonschema:"Records that were made from it, or with it in view."`
	Origins int             `json:"origins" jsonschema:"How many lines and earlier notes go with it if it is corrected or forgotten."`
}

// Text is the body of a route that takes only some text.
type Text struct {
	Text string `json:"text"`
}

func (s *Server) routeRecords(api *router) {
	const one = mindPath + "records/{id}"
	api.add(pagesToo, "POST "+mindPath+"records", "List or search memories, a page at a time", toMind(s, s.browse))
	api.add(pagesToo, "GET "+one, "A memory, with its sources", forRecord(s, s.lineage))
	api.add(pagesToo, "POST "+one+"/correct", "Replace a memory's words, and forget the old ones", taking[Text](forRecord(s, s.correct)))
	api.add(pagesToo, "POST "+one+"/mark", "Pin, unpin, retire or restore a memory", taking[minds.Mark](forRecord(s, s.mark)))
	api.add(pagesToo, "POST "+one+"/forget", "Forget a memory for good", forRecord(s, func(r *http.Request, mind string, record memory.Record) (Forgotten, error) {
		return s.forget(r, mind, Forget{IDs: []string{record.ID}, Confirm: true})
	}))
}

// forRecord is forMind for a route with a record's {id} too.
func forRecord[T any](s *Server, handle func(r *http.Request, mind string, record memory.Record) (T, error)) endpoint {
	return forMind(s, func(r *http.Request, mind string) (result T, err error) {
		record, err := s.Host.Record(r.Context(), mind, r.PathValue("id"))
		if err == nil {
			err = veilOf(r).refuse(record.Audience)
		}
		if err != nil {
			return result, err
		}
		return handle(r, mind, record)
	})
}

func (s *Server) browse(r *http.Request, mind string, b minds.Browse) (minds.Browsed, error) {
	v := veilOf(r)
	if !v.drawn || b.Query == "" && b.Person == "" {
		return s.Host.Browse(r.Context(), mind, b, func(audience.Audience) bool { return true })
	}
	// That a withheld record matches a word or a person would itself tell what it says.
	page, err := s.Host.Browse(r.Context(), mind, b, v.shows)
	page.Total = 0
	return page, err
}

func (s *Server) lineage(r *http.Request, mind string, record memory.Record) (l Lineage, err error) {
	ctx, store := r.Context(), s.Host.Memory.Store
	l.Record = record
	if l.Sources, err = store.Get(ctx, mind, record.Sources[:min(len(record.Sources), relativesShown)]); err != nil {
		return l, err
	}
	if l.Links, err = store.Get(ctx, mind, record.Links[:min(len(record.Links), relativesShown)]); err != nil {
		return l, err
	}
	citing := memory.Filter{Everything: true, RestsOn: []string{record.ID}}
	if l.Cited, err = store.List(ctx, mind, citing, memory.Page{Limit: relativesShown}); err != nil {
		return l, err
	}
	origins, err := memory.WithOrigins(ctx, store, mind, []memory.Record{record})
	l.Origins = len(origins) - 1
	return l, err
}

func (s *Server) correct(r *http.Request, mind string, record memory.Record) (memory.Record, error) {
	in, err := Body[Text](r)
	if err != nil {
		return record, err
	}
	corrected, err := s.Host.Correct(r.Context(), mind, record, in.Text)
	if err != nil || corrected.ID == record.ID {
		return corrected, err
	}
	return corrected, s.journal(r, Entry{Mind: mind, Action: "corrected a memory", Detail: corrected.ID})
}

func (s *Server) mark(r *http.Request, mind string, record memory.Record) (memory.Record, error) {
	mark, err := Body[minds.Mark](r)
	if err == nil {
		err = s.Host.MarkRecord(r.Context(), mind, record, mark)
	}
	if err != nil {
		return record, err
	}
	return s.Host.Record(r.Context(), mind, record.ID)
}
