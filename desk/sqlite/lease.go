package sqlite

import (
	"context"
	"slices"
	"sync"
	"time"

	"minds/desk"
)

type role struct{ space, name string }

type grant struct {
	holder string
	token  int64
	until  time.Time
}

func (g grant) live() bool { return time.Now().Before(g.until) }

type leases struct {
	mu        sync.Mutex
	grants    map[role]grant
	lastToken int64
}

func (l *leases) acquire(r role, holder string, ttl time.Duration) (token int64, renewed bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.grants[r]
	renewed = g.live()
	if renewed && g.holder != holder {
		return 0, false, desk.ErrHeld
	}
	if !renewed {
		l.lastToken++
		g = grant{holder: holder, token: l.lastToken}
	}
	if l.grants == nil {
		l.grants = map[role]grant{}
	}
	g.until = time.Now().Add(ttl)
	l.grants[r] = g
	return g.token, renewed, nil
}

func (l *leases) admit(space string, fence desk.Lease) bool {
	if fence == (desk.Lease{}) {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.grants[role{space, fence.Name}]
	return g.token == fence.Token && g.live()
}

// Acquire implements desk.Store.
func (s *Store) Acquire(_ context.Context, space, name, holder string, ttl time.Duration) (desk.Lease, error) {
	token, renewed, err := s.leases.acquire(role{space, name}, holder, ttl)
	if err != nil {
		return desk.Lease{}, err
	}
	if !renewed {
		// A commit that the last holder got past the fence must land before the new one reads.
		s.takePen()
		s.dropPen()
	}
	return desk.Lease{Name: name, Token: token}, nil
}

// Release implements desk.Store.
func (s *Store) Release(_ context.Context, space string, lease desk.Lease) error {
	s.leases.mu.Lock()
	defer s.leases.mu.Unlock()
	if r := (role{space, lease.Name}); s.leases.grants[r].token == lease.Token {
		delete(s.leases.grants, r)
	}
	return nil
}

// Leases implements desk.Store.
func (s *Store) Leases(_ context.Context, space string) ([]string, error) {
	s.leases.mu.Lock()
	defer s.leases.mu.Unlock()
	var names []string
	for r, g := range s.leases.grants {
		if r.space == space && g.live() {
			names = append(names, r.name)
		}
	}
	slices.Sort(names)
	return names, nil
}
