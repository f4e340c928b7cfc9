package minds

import (
	"context"
	"sync"
	"time"

	"minds/config"
	"minds/desk"
	"minds/model"
)

const (
	// ledgerRefresh is how stale this process's picture of the other processes' spending may be.
	ledgerRefresh = 5 * time.Second
	// nearCap is the share of a cap from which a Mind slows down.
	nearCap = 0.8
	// turnEstimate is what is set aside for a turn under way.
	turnEstimate = 4000
	maxSlowdown  = 30 * time.Second
)

// ledger adds up today's spending over all Minds. It counts this process's calls
// as they end, and sets tokens aside for turns under way, so that a flood of
// turns at once cannot all pass under a cap.
type ledger struct {
	reading sync.Mutex

	mu             sync.Mutex
	date           string
	read           time.Time
	spent, pending map[string]int
}

const hostAccount = ""

func accounts(mind string, people []string) []string {
	return append([]string{hostAccount, desk.MindSpace(mind)}, people...)
}

// refresh reads every Mind's spending, if that is due. Only on a new day does anyone wait for another's reading.
func (l *ledger) refresh(ctx context.Context, h *Host) error {
	date := h.today().Format(time.DateOnly)
	due := func() (today, stale bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		return date == l.date, date != l.date || time.Since(l.read) > ledgerRefresh
	}
	if today, stale := due(); !today {
		l.reading.Lock()
	} else if !stale || !l.reading.TryLock() {
		return nil
	}
	defer l.reading.Unlock()
	if _, stale := due(); !stale {
		return nil
	}
	spent := map[string]int{}
	for _, id := range h.IDs() {
		var day Day
		if _, err := h.Space(id).Load(ctx, usagePrefix+date, &day); err != nil {
			return err
		}
		spent[hostAccount] += weight(day.Total)
		spent[desk.MindSpace(id)] = weight(day.Total)
		for person, tokens := range day.People {
			spent[person] += tokens
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if date == l.date {
		// What was spent here may not be committed yet.
		for account, tokens := range l.spent {
			spent[account] = max(spent[account], tokens)
		}
	}
	l.date, l.read, l.spent = date, time.Now(), spent
	return nil
}

// allowance is how some work stands against the caps that apply to it.
type allowance struct {
	// used is the share of the nearest cap.
	used float64
	// spent names the cap that has been reached, if one has.
	spent string
}

// The caps, as allowance.spent names them. A person's is named by their id.
const (
	hostCap = "host"
	mindCap = "mind"
)

func (a allowance) near() bool { return a.used >= nearCap }

func (a allowance) slowdown() time.Duration {
	if !a.near() || a.spent != "" {
		return 0
	}
	return time.Duration((a.used - nearCap) / (1 - nearCap) * float64(maxSlowdown))
}

func (h *Host) allowance(ctx context.Context, mind string, people []string) (allowance, error) {
	l := &h.ledger
	if err := l.refresh(ctx, h); err != nil {
		return allowance{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.allowance(h.Config(), mind, people, nil), nil
}

// allowance looks at the person who has most left, so that one heavy user does not silence the rest of a batch.
func (l *ledger) allowance(settings *config.Config, mind string, people []string, pending map[string]int) allowance {
	share := func(account, name string, limit int) allowance {
		a := allowance{used: float64(l.spent[account]+pending[account]) / float64(limit)}
		if a.used >= 1 {
			a.spent = name
		}
		return a
	}
	var nearest allowance
	for i, person := range people {
		if a := share(person, person, settings.Budget.Person); i == 0 || a.used < nearest.used {
			nearest = a
		}
	}
	for _, a := range []allowance{
		share(desk.MindSpace(mind), mindCap, settings.Mind(mind).DailyTokens),
		share(hostAccount, hostCap, settings.Budget.Host),
	} {
		if a.used > nearest.used {
			nearest = a
		}
	}
	return nearest
}

// WithinBudget reports whether a Mind and the host have any of today's tokens left.
func (h *Host) WithinBudget(ctx context.Context, mind string) (bool, error) {
	a, err := h.allowance(ctx, mind, nil)
	return a.spent == "", err
}

// admit sets tokens aside for a turn until release is called. It returns nil
// while the turns under way may use up what is left.
func (l *ledger) admit(settings *config.Config, mind string, people []string) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.allowance(settings, mind, people, l.pending).spent != "" {
		return nil
	}
	if l.pending == nil {
		l.pending = map[string]int{}
	}
	held := accounts(mind, people)
	for _, account := range held {
		l.pending[account] += turnEstimate
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, account := range held {
			if l.pending[account] -= turnEstimate; l.pending[account] == 0 {
				delete(l.pending, account)
			}
		}
	}
}

func (l *ledger) count(mind string, people []string, used model.Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, account := range accounts(mind, nil) {
		l.spent[account] += weight(used)
	}
	for _, person := range people {
		l.spent[person] += weight(used) / len(people)
	}
}
