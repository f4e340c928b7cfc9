package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"minds/bridges"
	"minds/config"
	"minds/desk/redis"
	"minds/memory/weaviate"
	"minds/minds/tools"
	"minds/model"
	"minds/model/providers"
	"minds/persona"
)

// checkPatience bounds each service's check. A local model may need this long to load.
const checkPatience = 2 * time.Minute

type checkCmd struct{ listing }

// finding is one line of the report.
type finding struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Problem bool   `json:"problem"`
}

type report struct {
	quiet    bool
	Findings []finding `json:"findings"`
}

// add records err if there is one, and else what is well.
func (r *report) add(subject string, err error, well string) {
	f, mark := finding{Subject: subject, Text: well}, "ok  "
	if err != nil {
		f.Text, f.Problem, mark = err.Error(), true, "FAIL"
	}
	if r.Findings = append(r.Findings, f); !r.quiet {
		fmt.Printf("%s %s: %s\n", mark, subject, harmless(f.Text))
	}
}

func (c checkCmd) Run(ctx context.Context, h home) error {
	r := &report{quiet: c.JSON}
	settings, err := config.Load(string(h))
	r.add(config.FileName, err, "valid")
	ids := r.checkPersonas(h)
	if err == nil {
		r.checkSettings(settings, ids)
		for _, check := range []func(context.Context, home, *config.Config){r.checkModels, r.checkEmbedder, r.checkStores, r.checkNetworks, r.checkTools} {
			bounded, cancel := context.WithTimeout(ctx, checkPatience)
			check(bounded, h, settings)
			cancel()
		}
	}
	var problems []error
	for _, f := range r.Findings {
		if f.Problem {
			problems = append(problems, fmt.Errorf("  %s: %s", f.Subject, f.Text))
		}
	}
	if c.JSON {
		problems = append(problems, printJSON(r))
	}
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("the check failed:\n%w", err)
	}
	return nil
}

func (r *report) checkPersonas(h home) []string {
	library := persona.NewLibrary(string(h))
	ids, err := library.IDs()
	if err == nil && len(ids) == 0 {
		err = errors.New("there are none: add personas/<id>/persona.yaml, or run `minds init`")
	}
	if err != nil {
		r.add("personas", err, "")
	}
	for _, id := range ids {
		r.add("persona "+id, library.Problem(id), "valid")
	}
	if _, err := library.Doctrine(); err != nil {
		r.add("doctrine", err, "")
	}
	return ids
}

func (r *report) checkSettings(settings *config.Config, ids []string) {
	for _, unset := range settings.Unset {
		r.add(config.FileName, nil, fmt.Sprint(unset))
	}
	for _, id := range slices.Sorted(maps.Keys(settings.Minds)) {
		if !slices.Contains(ids, id) {
			r.add(config.FileName, fmt.Errorf("minds.%s is for no Mind: there is no personas/%[1]s/persona.yaml", id), "")
		}
	}
	for _, c := range settings.Discord {
		named := slices.Clone(c.Minds)
		for _, room := range c.Rooms {
			named = append(named, room.Minds...)
		}
		for _, id := range slices.DeleteFunc(named, func(id string) bool { return slices.Contains(ids, id) }) {
			r.add("connection "+c.Name, fmt.Errorf("it names a Mind that does not exist: there is no personas/%s/persona.yaml", id), "")
		}
	}
	if _, ok := settings.Models["default"]; !ok && slices.ContainsFunc(ids, func(id string) bool { return settings.Mind(id).Model == "" }) {
		r.add("models", errors.New("none is named default: add one to minds.yaml, or run `minds try` to have one found for you"), "")
	}
}

func (r *report) checkModels(ctx context.Context, _ home, settings *config.Config) {
	clients, err := providers.Open(settings.Models)
	if err != nil {
		r.add("models", err, "")
	}
	for _, name := range slices.Sorted(maps.Keys(clients)) {
		r.add("model "+name, clients[name].Check(ctx), settings.Models[name].Model+" answers")
	}
}

// checkEmbedder does not fail for the default model, which the host does without if it cannot be downloaded.
func (r *report) checkEmbedder(ctx context.Context, h home, settings *config.Config) {
	embedder := h.newEmbedder(settings.Embeddings)
	if embedder == nil {
		r.add("embeddings", nil, "none, so recall is by keyword only")
		return
	}
	err := prepare(ctx, embedder)
	if err != nil && settings.Embeddings.Model == "" {
		r.add("embeddings", nil, "recall is by keyword only: "+err.Error())
		return
	}
	if err == nil {
		_, err = embedder.Embed(ctx, model.Query, []string{"hello"})
	}
	r.add("embeddings", err, embedder.Name()+" works")
}

func (r *report) checkStores(ctx context.Context, _ home, settings *config.Config) {
	if settings.Redis != nil {
		r.checkRedis(ctx, *settings.Redis)
	}
	if settings.Weaviate != nil {
		store, err := weaviate.Open(*settings.Weaviate)
		if err == nil {
			err = errors.Join(store.Check(ctx), store.Close())
		}
		r.add("weaviate", err, "answers. It should run with USE_BLOCKMAX_WAND=false, which cannot be checked from here")
	}
}

func (r *report) checkRedis(ctx context.Context, settings config.Redis) {
	store, err := redis.Open(ctx, settings)
	var findings []redis.Finding
	if err == nil {
		findings, err = store.Check(ctx)
		err = errors.Join(err, store.Close())
	}
	r.add("redis", err, "answers")
	for _, f := range findings {
		if f.Unverified {
			r.add("redis", nil, f.String())
		} else {
			r.add("redis", errors.New(f.String()), "")
		}
	}
}

func (r *report) checkNetworks(ctx context.Context, _ home, settings *config.Config) {
	all := networks(settings)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, f := range all[name].(bridges.Checker).Check(ctx) {
			if f.Problem {
				r.add("connection "+name, errors.New(f.Text), "")
			} else {
				r.add("connection "+name, nil, f.Text)
			}
		}
	}
}

func (r *report) checkTools(ctx context.Context, h home, settings *config.Config) {
	box := tools.NewBox(settings.Tools, string(h))
	defer box.Close()
	for _, name := range slices.Sorted(maps.Keys(settings.Tools)) {
		offered, err := box.List(ctx, name)
		var described []string
		for _, tool := range offered {
			described = append(described, fmt.Sprintf("%s (%s)", tool.Remote, tool.Kind))
		}
		r.add("tools "+name, err, strings.Join(described, ", "))
	}
}
