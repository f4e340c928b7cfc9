package model

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"minds/config"
)

func ask(text string) Request { return Request{Messages: []Message{{Role: User, Text: text}}} }

func said(text string) (Response, error) {
	return Response{Text: text, Usage: Usage{Calls: 1, Input: 1000, Cached: 400, Output: 100}}, nil
}

// clientOf returns a model whose fallback, if given, has a small context.
func clientOf(t *testing.T, provider chatFunc, fallback ...chatFunc) *Client {
	t.Helper()
	main := config.Model{Model: "main", Context: 32000, TimeoutSeconds: 60, Prices: config.ModelPrices{Input: 2, Cached: 0.5, Output: 10}}
	models := map[string]config.Model{}
	if len(fallback) > 0 {
		main.Fallback, models["spare"] = "spare", config.Model{Context: 2000, TimeoutSeconds: 60, Fallback: "main"}
	}
	models["main"] = main
	clients, err := Open(models, func(m config.Model) Chat {
		if m.Model == "main" {
			return provider
		}
		return fallback[0]
	})
	if err != nil {
		t.Fatal(err)
	}
	return clients["main"]
}

func TestPassingFaultsAreRetriedAndPriced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		faults := []Fault{Busy, Crashed, Unreachable}
		client := clientOf(t, func(context.Context, Request) (Response, error) {
			if len(faults) == 0 {
				return said("<think>hm</think> hello")
			}
			defer func() { faults = faults[1:] }()
			return Response{}, &Failure{Fault: faults[0]}
		})
		resp, err := client.Complete(t.Context(), ask("hi"))
		if err != nil || resp.Text != "hello" || math.Abs(resp.Usage.Cost-0.0024) > 1e-9 || client.Health().Down {
			t.Errorf("got %+v, %v", resp, err)
		}
	})
}

func TestMindsShareTheBackOff(t *testing.T) {
	for _, wait := range []time.Duration{3 * time.Second, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var early atomic.Int32
			client := clientOf(t, func(context.Context, Request) (Response, error) {
				if time.Since(start) >= wait {
					return said("hello")
				}
				early.Add(1)
				return Response{}, &Failure{Fault: Busy, Cause: "rate limit", RetryAfter: wait}
			})
			var minds sync.WaitGroup
			for range 3 {
				minds.Go(func() { untilAnswered(t, client) })
				synctest.Wait()
			}
			if health := client.Health(); health.Down != (wait > longestPause) {
				t.Errorf("asked to wait %v: %+v", wait, health)
			}
			minds.Wait()
			if early.Load() != 1 || time.Since(start) > wait+longestPause {
				t.Errorf("%d early requests, and all answered after %v", early.Load(), time.Since(start))
			}
		})
	}
}

func untilAnswered(t *testing.T, client *Client) {
	for {
		_, err := client.Complete(t.Context(), ask("hi"))
		if !errors.Is(err, ErrUnavailable) {
			if err != nil {
				t.Error(err)
			}
			return
		}
		time.Sleep(RetryIn(err))
	}
}

func TestAnOutageOfAnyKindKeepsTheWorkAndEndsPromptly(t *testing.T) {
	for _, fault := range []Fault{Busy, Unreachable, Crashed, Misconfigured, Refused} {
		synctest.Test(t, func(t *testing.T) {
			back := time.Now().Add(10 * time.Minute)
			var requests atomic.Int32
			client := clientOf(t, func(context.Context, Request) (Response, error) {
				if requests.Add(1); time.Now().After(back) {
					return said("hello")
				}
				return Response{}, &Failure{Fault: fault, Cause: "cause", Cure: "cure"}
			})
			var minds sync.WaitGroup
			for range 20 {
				minds.Go(func() { untilAnswered(t, client) })
			}
			time.Sleep(time.Minute)
			if health := client.Health(); !health.Down || health.Cause != "cause" || health.Cure != "cure" {
				t.Errorf("fault %d: %+v", fault, health)
			}
			minds.Wait()
			if late := time.Since(back); late > 2*longestPause || requests.Load() > 600 || client.Health().Down {
				t.Errorf("fault %d: %d requests, all answered %v late", fault, requests.Load(), late)
			}
		})
	}
}

func TestARequestThatAloneFailsIsRejected(t *testing.T) {
	for _, fault := range []Fault{Crashed, Refused, TimedOut} {
		synctest.Test(t, func(t *testing.T) {
			client := clientOf(t, func(ctx context.Context, req Request) (Response, error) {
				if req.Messages[0].Text != "poison" {
					return said("hello")
				}
				if fault == TimedOut {
					<-ctx.Done()
					return Response{}, ctx.Err()
				}
				return Response{}, &Failure{Fault: fault, Detail: "poison"}
			})
			if _, err := client.Complete(t.Context(), ask("poison")); !errors.Is(err, ErrRejected) || strings.Contains(err.Error(), "poison") {
				t.Errorf("fault %d: %v", fault, err)
			}
			if _, err := client.Complete(t.Context(), ask("hi")); err != nil || client.Health().Down {
				t.Errorf("fault %d blocked the next request: %v", fault, err)
			}
		})
	}
}

func TestAFaultyToolLosesNoMessage(t *testing.T) {
	client := clientOf(t, func(_ context.Context, req Request) (Response, error) {
		if len(req.Tools) > 0 {
			return Response{}, &Failure{Fault: Refused}
		}
		return said("hello")
	})
	req := ask("hi")
	req.Tools = []Tool{{Name: "faulty"}}
	if resp, err := client.Complete(t.Context(), req); err != nil || resp.Text != "hello" {
		t.Errorf("got %+v, %v", resp, err)
	}
}

func TestAFlakyServerLosesNoMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		client := clientOf(t, func(context.Context, Request) (Response, error) {
			if random.IntN(10) < 3 {
				return Response{}, &Failure{Fault: Crashed}
			}
			return said("hello")
		})
		for range 2000 {
			untilAnswered(t, client)
		}
	})
}

func TestFallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mainErr, spareErr error = &Failure{Fault: Unreachable}, nil
		answering := func(text string, err *error) chatFunc {
			return func(context.Context, Request) (Response, error) { return Response{Text: text}, *err }
		}
		client := clientOf(t, answering("main", &mainErr), answering("spare", &spareErr))
		if resp, err := client.Complete(t.Context(), ask("hi")); err != nil || resp.Text != "spare" || client.Context() != 2000 {
			t.Errorf("got %+v, %v, context %d", resp, err, client.Context())
		}
		if _, err := client.Complete(t.Context(), ask(strings.Repeat("long ", 5000))); !errors.Is(err, ErrUnavailable) {
			t.Errorf("a prompt too long for the fallback: %v", err)
		}
		spareErr = &Failure{Fault: Declined}
		if _, err := client.Complete(t.Context(), ask("hi")); !errors.Is(err, ErrUnavailable) {
			t.Errorf("a prompt that only the fallback declines: %v", err)
		}
		mainErr = nil
		time.Sleep(longestPause)
		if resp, err := client.Complete(t.Context(), ask("hi")); err != nil || resp.Text != "main" || client.Context() != 32000 {
			t.Errorf("got %+v, %v, context %d", resp, err, client.Context())
		}
	})
}

func TestUnknownFallback(t *testing.T) {
	_, err := Open(map[string]config.Model{"a": {Fallback: "b"}}, func(config.Model) Chat { return nil })
	if err == nil || !strings.Contains(err.Error(), "models.a.fallback") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingIsNoOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := clientOf(t, func(context.Context, Request) (Response, error) {
		cancel()
		return Response{}, &Failure{Fault: Crashed}
	})
	if _, err := client.Complete(ctx, ask("hi")); !errors.Is(err, context.Canceled) || client.Health().Down {
		t.Errorf("got %v, %+v", err, client.Health())
	}
}
