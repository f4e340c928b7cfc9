package redis

import (
	"context"
	"encoding/json"

	"minds/desk"
)

// Signal implements desk.Store.
func (s *Store) Signal(ctx context.Context, signal desk.Signal) error {
	return failed(s.client.Publish(ctx, s.channel, encodeSignal(signal)).Err())
}

// Signals implements desk.Store. All listeners share one subscription, which
// the client renews after an outage. What was sent meanwhile is missed.
func (s *Store) Signals(ctx context.Context) <-chan desk.Signal {
	s.subscribe.Do(func() {
		ctx := context.WithoutCancel(ctx)
		s.subscription = s.client.Subscribe(ctx, s.channel)
		// Waiting for the confirmation means that the caller hears whatever it causes next.
		_, _ = s.subscription.ReceiveTimeout(ctx, replyTimeout)
		go s.relay()
	})
	return s.hub.Listen(ctx)
}

func (s *Store) relay() {
	for message := range s.subscription.Channel() {
		var signal desk.Signal
		if json.Unmarshal([]byte(message.Payload), &signal) == nil {
			s.hub.Send(signal)
		}
	}
}

func encodeSignal(signal desk.Signal) []byte {
	encoded, _ := json.Marshal(signal) // strings always encode
	return encoded
}
