package minds

import (
	"context"
	"log/slog"
	"sync"
)

// trouble remembers why some repeated work last failed, and logs each new cause once.
type trouble struct {
	mu          sync.Mutex
	what, cause string
}

// note takes the outcome of an attempt, and reports whether it differs from the last.
func (t *trouble) note(ctx context.Context, err error, what string, args ...any) bool {
	if err != nil && ctx.Err() != nil {
		return false
	}
	cause := ""
	if err != nil {
		cause = err.Error()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if cause == t.cause {
		return false
	}
	if t.what, t.cause = what, cause; err != nil {
		slog.Warn(what, append(args, "cause", cause)...)
	} else {
		slog.Info("recovered: "+what, args...)
	}
	return true
}

func (t *trouble) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cause
}

func (t *trouble) describe() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.what + ": " + t.cause
}
