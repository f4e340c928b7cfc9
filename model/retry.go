package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

const (
	attempts      = 4
	canaryTimeout = 30 * time.Second
)

// crossChecks is how often a request must fail right after a trivial one
// succeeded before it is blamed, so that a flaky server loses no message.
// Other faults are never the request's.
var crossChecks = map[Fault]int{Refused: 1, TimedOut: 2, Crashed: 4}

// call is one request's way through its attempts.
type call struct {
	*Client
	used Usage
}

func (c *Client) persist(ctx context.Context, req Request) (Response, error) {
	job := call{Client: c}
	resp, err := job.retry(ctx, req)
	resp.Usage = job.used
	return resp, err
}

func (c *call) retry(ctx context.Context, req Request) (Response, error) {
	for attempt := 1; ; attempt++ {
		pass, err := c.breaker.admit(ctx)
		if err != nil {
			return Response{}, err
		}
		resp, failure, err := c.attempt(ctx, req, pass)
		if failure == nil {
			return resp, err
		}
		c.breaker.failed(pass, failure)
		passing := failure.Fault == Busy || failure.Fault == Unreachable || failure.Fault == Crashed
		if !passing || pass.trial || attempt == attempts {
			return c.blame(ctx, req, failure)
		}
	}
}

// blame decides between an outage and a request that alone fails, by
// alternating the request with a trivial one.
func (c *call) blame(ctx context.Context, req Request, failure *Failure) (Response, error) {
	for checks := 0; ; checks++ {
		needed := crossChecks[failure.Fault]
		if needed == 0 || failure.RetryAfter > 0 {
			return Response{}, c.breaker.open(failure)
		}
		if checks >= needed {
			return c.reject(ctx, req, failure)
		}
		_, pass := c.breaker.present()
		brief, cancel := context.WithTimeout(ctx, canaryTimeout)
		_, _, err := c.attempt(brief, canary(), pass)
		cancel()
		if ctx.Err() != nil {
			return Response{}, ctx.Err()
		}
		if err != nil {
			return Response{}, c.breaker.open(failure)
		}
		var resp Response
		if resp, failure, err = c.attempt(ctx, req, pass); failure == nil {
			return resp, err
		}
		if failure.RetryAfter > 0 {
			c.breaker.failed(pass, failure)
		}
	}
}

// reject first tries without tools, since one faulty definition would set every message aside.
func (c *call) reject(ctx context.Context, req Request, failure *Failure) (Response, error) {
	if len(req.Tools) > 0 && failure.Fault != TimedOut {
		req.Tools = nil
		_, pass := c.breaker.present()
		if resp, again, err := c.attempt(ctx, req, pass); again == nil {
			slog.Warn("the model fails with these tools, so it was asked without them", "model", c.breaker.name, "cause", failure.Cause)
			return resp, err
		}
	}
	cause := failure.Cause + " for this request, while it answers others"
	return Response{}, &Failure{Fault: Declined, Cause: cause, Detail: failure.Detail}
}

// attempt calls the provider once. The Failure is set if err is ErrUnavailable.
func (c *call) attempt(ctx context.Context, req Request, pass ticket) (Response, *Failure, error) {
	limited, cancel := context.WithTimeout(ctx, time.Duration(c.settings.TimeoutSeconds)*time.Second)
	defer cancel()
	resp, err := c.provider.Complete(limited, c.visible(req))
	prices, used := c.settings.Prices, resp.Usage
	used.Cost = (float64(used.Input-used.Cached)*prices.Input + float64(used.Cached)*prices.Cached + float64(used.Output)*prices.Output) / 1e6
	c.used.Add(used)
	switch {
	case err != nil && ctx.Err() != nil:
		return Response{}, nil, ctx.Err()
	case err != nil && limited.Err() != nil:
		err = &Failure{
			Fault: TimedOut, Cause: fmt.Sprintf("the server gave no answer within %d s", c.settings.TimeoutSeconds),
			Cure: "raise timeout_seconds, or use a faster model",
		}
	}
	if failure, ok := errors.AsType[*Failure](err); ok && errors.Is(err, ErrUnavailable) {
		return Response{}, failure, err
	}
	c.breaker.answered(pass)
	if req.Schema == nil {
		resp.Text = withoutThoughts(resp.Text)
	}
	return resp, nil, err
}
