package minds

import (
	"context"
	"time"

	"minds/desk"
	"minds/model"
	"minds/persona"
)

const usagePrefix = "usage/"

// Day is one Mind's figures for one day, in the default time zone.
type Day struct {
	Date  string                 `json:"date"`
	Total model.Usage            `json:"total"`
	Kinds map[string]model.Usage `json:"kinds,omitempty"`
	Rooms map[string]model.Usage `json:"rooms,omitempty"`
	// People holds the weight of what was spent on answering each person.
	People map[string]int `json:"people,omitempty"`
	// Moods holds the mood after the last turn of each hour.
	Moods map[int]persona.PAD `json:"moods,omitempty"`
	// Told marks the caps that have been announced, each with its conversation.
	Told map[string]bool `json:"told,omitempty"`
}

// Expense is what some work used.
type Expense struct {
	// Kind is the kind of work, such as "turn" or "maintenance".
	Kind   string
	Room   string
	People []string
	Usage  model.Usage
}

// weight is what usage counts for against a cap.
func weight(u model.Usage) int { return u.Tokens() - u.Cached*9/10 }

func (h *Host) today() time.Time { return h.Now().In(h.Config().Defaults.Location()) }

func (h *Host) changeDay(tx *desk.Tx, change func(*Day)) {
	date := h.today().Format(time.DateOnly)
	day := Day{
		Date: date, Kinds: map[string]model.Usage{}, Rooms: map[string]model.Usage{},
		People: map[string]int{}, Moods: map[int]persona.PAD{}, Told: map[string]bool{},
	}
	tx.Get(usagePrefix+date, &day)
	change(&day)
	tx.Put(usagePrefix+date, day)
}

// Charge stages an expense in a commit on a Mind's desk.
func (h *Host) Charge(tx *desk.Tx, e Expense) {
	if e.Usage.Calls == 0 {
		return
	}
	h.changeDay(tx, func(day *Day) {
		day.Total.Add(e.Usage)
		addTo(day.Kinds, e.Kind, e.Usage)
		if e.Room != "" {
			addTo(day.Rooms, e.Room, e.Usage)
		}
		for _, person := range e.People {
			day.People[person] += weight(e.Usage) / len(e.People)
		}
	})
}

func addTo(totals map[string]model.Usage, key string, more model.Usage) {
	total := totals[key]
	total.Add(more)
	totals[key] = total
}

// Days returns a Mind's figures for those of the last so many days that have any, oldest first.
func (h *Host) Days(ctx context.Context, mind string, days int) ([]Day, error) {
	after := usagePrefix + h.today().AddDate(0, 0, -days).Format(time.DateOnly)
	docs, err := desk.List[Day](ctx, h.Space(mind), desk.Range{Prefix: usagePrefix, After: after})
	return values(docs), err
}

func values[T any](items []desk.Item[T]) []T {
	all := make([]T, len(items))
	for i, item := range items {
		all[i] = item.Value
	}
	return all
}
