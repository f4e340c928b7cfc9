package model

import (
	"errors"
	"time"
)

// Fault is what a provider's failure says about trying again.
type Fault int

// The faults.
const (
	// Busy is a rate limit or an overload, which passes.
	Busy Fault = iota
	// Unreachable is a server that cannot be connected to.
	Unreachable
	// Crashed is a server error, which may pass or may be this request's doing.
	Crashed
	// TimedOut is like Crashed, but too slow to repeat at once.
	TimedOut
	// Misconfigured needs the operator: a bad key, an unknown model, no credit.
	Misconfigured
	// Refused is a request called invalid, which may be true of it alone or of every request.
	Refused
	// Declined is a request that the model will never answer.
	Declined
	// Overlong is a prompt that exceeds the context.
	Overlong
)

// Failure is a failed call. It wraps ErrRejected, ErrTooLong or ErrUnavailable.
type Failure struct {
	Fault Fault
	// Cause and Cure are for the operator, and quote nothing that was sent or received.
	Cause, Cure string
	// RetryAfter is how long to leave the model alone, if that is known.
	RetryAfter time.Duration
	// Detail is the server's own message. It may quote the prompt or the key,
	// so it is not part of Error and must not be logged.
	Detail string
}

func (f *Failure) Error() string {
	text := f.Unwrap().Error() + ": " + f.Cause
	if f.Cure != "" {
		text += "; " + f.Cure
	}
	return text
}

func (f *Failure) Unwrap() error {
	switch f.Fault {
	case Declined:
		return ErrRejected
	case Overlong:
		return ErrTooLong
	default:
		return ErrUnavailable
	}
}

// RetryIn is how long to wait, after ErrUnavailable, before a call can reach the model.
func RetryIn(err error) time.Duration {
	if failure, ok := errors.AsType[*Failure](err); ok && failure.RetryAfter > 0 {
		return failure.RetryAfter
	}
	return time.Second
}
