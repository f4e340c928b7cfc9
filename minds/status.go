package minds

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"minds/bridges/local"
	"minds/desk"
	"minds/memory"
	"minds/model"
)

// Status is how the host and its Minds are doing. It holds no message text.
type Status struct {
	// Serving is false if no `minds serve` answered, and the stores were read directly.
	Serving     bool                    `json:"serving"`
	Minds       []MindStatus            `json:"minds"`
	Connections []ConnectionHealth      `json:"connections"`
	Models      map[string]model.Health `json:"models"`
	// Recall says whether vectors are in use, and if not, why.
	Recall string `json:"recall"`
	// Problems belong to no single Mind.
	Problems []string `json:"problems,omitempty"`
}

// MindStatus is how one Mind is doing.
type MindStatus struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Mood   string `json:"mood"`
	Paused bool   `json:"paused,omitempty"`
	Asleep bool   `json:"asleep,omitempty"`
	// Working is set while this process has a run, a plan or a summary under way for it.
	Working bool `json:"working,omitempty"`
	// Waiting counts unread deliveries and conversations that wait for an answer.
	Waiting   int         `json:"waiting"`
	Unsent    int         `json:"unsent"`
	Unindexed int         `json:"unindexed"`
	Today     model.Usage `json:"today"`
	Aside     []Aside     `json:"aside,omitempty"`
	Problems  []string    `json:"problems,omitempty"`
}

// Status reads the desk, so it covers the Minds and connections of other processes too.
func (h *Host) Status(ctx context.Context) (Status, error) {
	s := Status{Serving: !h.Passing, Minds: []MindStatus{}, Models: map[string]model.Health{}, Recall: h.recallStatus()}
	for name, client := range h.Models {
		s.Models[name] = client.Health()
	}
	if _, err := h.Personas.Doctrine(); err != nil {
		s.Problems = append(s.Problems, err.Error())
	}
	for _, id := range h.IDs() {
		m, err := h.MindStatus(ctx, id)
		if err != nil {
			return s, err
		}
		s.Minds = append(s.Minds, m)
	}
	var err error
	s.Connections, err = h.Connections(ctx)
	return s, err
}

func (h *Host) recallStatus() string {
	if h.Memory.Embedder == nil {
		return "by keyword only: no embedder is configured"
	}
	if embedder, ok := h.Memory.Embedder.(interface{ Status() error }); ok {
		if err := embedder.Status(); err != nil {
			return "by keyword only: " + err.Error()
		}
	}
	for _, m := range h.minds.all() {
		if cause := m.embedding.String(); cause != "" {
			return "by keyword only: " + cause
		}
	}
	return "by keyword and by meaning, with " + h.Memory.Embedder.Name()
}

// Connections reports each network connection.
func (h *Host) Connections(ctx context.Context) ([]ConnectionHealth, error) {
	all := []ConnectionHealth{}
	for _, name := range slices.Sorted(maps.Keys(h.Bridges)) {
		if name == local.Connection {
			continue
		}
		space, health := desk.Space{Store: h.Desk, Name: desk.ConnectionSpace(name)}, ConnectionHealth{Name: name, Problem: "connecting"}
		leases, err := h.Desk.Leases(ctx, space.Name)
		if err == nil && slices.Contains(leases, OwnerLease) {
			_, err = space.Load(ctx, healthKey, &health)
		} else {
			health.Problem = "no process is running it"
		}
		if err != nil {
			return nil, err
		}
		if c := h.connections.get(name); c != nil && health.Problem == "" && c.sending.String() != "" {
			health.Problem = "replies are waiting to be sent: " + c.sending.String()
		}
		all = append(all, health)
	}
	return all, nil
}

// MindStatus reports one Mind.
func (h *Host) MindStatus(ctx context.Context, id string) (MindStatus, error) {
	s, space, now := MindStatus{ID: id, Name: id}, h.Space(id), h.Now()
	var state State
	err := space.Update(ctx, func(tx *desk.Tx) error {
		state, s.Today = getState(tx), get[Day](tx, usagePrefix+h.today().Format(time.DateOnly)).Total
		return nil
	})
	if err != nil {
		return s, err
	}
	s.Paused, s.Asleep, s.Problems = state.Paused, state.AsleepUntil.After(now), h.problemsOf(id)
	if p, err := h.Personas.Get(id); err == nil {
		s.Name, s.Mood = p.Name, state.Mood.Current(p.Ocean, now).Label()
	}
	if m := h.minds.get(id); m != nil {
		s.Working = m.jobs.any(taskPrefix, planKey, summaryJob, topicAgenda)
	}
	logs, err := h.Desk.Logs(ctx, space.Name)
	if err != nil {
		return s, err
	}
	for log, length := range logs {
		if strings.HasPrefix(log, outboxPrefix) {
			s.Unsent += length
		}
	}
	due, err := h.Desk.List(ctx, space.Name, desk.Range{Prefix: duePrefix})
	if err != nil {
		return s, err
	}
	s.Waiting, s.Unindexed = logs[inboxLog]+len(due), logs[memory.ChangeLog]
	aside, err := desk.List[Aside](ctx, space, desk.Range{Prefix: asidePrefix, Limit: 100})
	s.Aside = values(aside)
	slices.SortFunc(s.Aside, func(a, b Aside) int { return b.Time.Compare(a.Time) })
	return s, err
}

func (h *Host) problemsOf(id string) []string {
	var problems []string
	if err := h.Personas.Problem(id); err != nil {
		problems = append(problems, err.Error())
	}
	if m := h.minds.get(id); m != nil {
		for _, t := range []*trouble{&m.sorting, &m.answering, &m.indexing, &m.reviewing, &m.running} {
			if t.String() != "" {
				problems = append(problems, t.describe())
			}
		}
	}
	return problems
}
