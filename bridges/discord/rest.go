package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	"golang.org/x/time/rate"

	"minds/bridges"
	"minds/config"
	"minds/internal/nap"
)

const (
	requestTimeout = 30 * time.Second
	// longestWait is how long a request waits out rate limits before it fails.
	longestWait = time.Minute
	pageSize    = 100
)

var (
	errRateLimited = errors.New("rate limited by Discord")
	errBadToken    = fmt.Errorf("%w: Discord rejects the token. In the developer portal open Bot, press Reset Token, and put the new one in minds.yaml", bridges.ErrFatal)
)

// refusal is an answer that asking again will not change.
type refusal struct {
	status, code int
	message      string
}

func (r refusal) Error() string {
	return fmt.Sprintf("Discord refuses: %s (status %d, code %d)", r.message, r.status, r.code)
}

func (refusal) Unwrap() error { return bridges.ErrUndeliverable }

func refused(err error) bool { return errors.Is(err, bridges.ErrUndeliverable) }

func unlessRefused(err error) error {
	if refused(err) {
		return nil
	}
	return err
}

func refusedWith(err error, code int) bool {
	var r refusal
	return errors.As(err, &r) && r.code == code
}

// rest makes requests through discordgo, within the rate limits. It repeats
// only those that a rate limit turned away, so it never posts twice.
type rest struct {
	base    string
	session *discordgo.Session
	global  *rate.Limiter
}

func newREST(cfg config.Discord) *rest {
	base := cfg.APIURL + "/v" + discordgo.APIVersion
	return &rest{base: base, session: newSession(cfg.Token, base), global: rate.NewLimiter(40, 5)}
}

func newSession(token config.Secret, base string) *discordgo.Session {
	s, _ := discordgo.New("Bot " + string(token)) // it has no way to fail
	s.LogLevel = -1                               // its log lines hold message text
	s.StateEnabled, s.SyncEvents = false, true
	s.ShouldReconnectOnError, s.ShouldRetryOnRateLimit, s.MaxRestRetries = false, false, 0
	s.Client = &http.Client{Timeout: requestTimeout, Transport: transport{base}, CheckRedirect: noRedirect}
	return s
}

func noRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// transport sends the one request that discordgo makes by itself to the
// configured address, and restates a 429 in the headers that its limiter reads.
type transport struct{ base string }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.String() == discordgo.EndpointGateway {
		target, err := url.Parse(t.base + "/gateway")
		if err != nil {
			return nil, err
		}
		r = r.Clone(r.Context())
		r.URL, r.Host = target, target.Host
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		response.Header.Set("X-RateLimit-Remaining", "0")
		response.Header.Set("X-RateLimit-Reset-After", cmp.Or(response.Header.Get("Retry-After"), "1"))
	}
	return response, err
}

func (r *rest) get(ctx context.Context, path string, result any) error {
	return r.call(ctx, http.MethodGet, path, nil, result)
}

// call sends body and decodes the answer into result. Either may be nil.
func (r *rest) call(ctx context.Context, method, path string, body, result any) error {
	if err := r.global.Wait(ctx); err != nil {
		return err
	}
	return r.callIn(ctx, r.session.Ratelimiter.GetBucket(method+bucketOf(path)), method, path, body, result)
}

// bucketOf keeps the channel, guild or webhook of a path, and the route below it.
func bucketOf(path string) string {
	path, _, _ = strings.Cut(path, "?")
	steps := strings.Split(path, "/")
	if len(steps) > 4 {
		return fmt.Sprint(steps[:4], len(steps))
	}
	return path
}

// callIn is call outside the global limit, which does not cover interactions.
func (r *rest) callIn(ctx context.Context, bucket *discordgo.Bucket, method, path string, body, result any) error {
	var encoded []byte
	if body != nil {
		var err error
		if encoded, err = json.Marshal(body); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(longestWait); ; {
		if err := r.lock(ctx, bucket, deadline); err != nil {
			return err
		}
		answer, err := r.session.RequestWithLockedBucket(method, r.base+path, "application/json", encoded, bucket, 0, discordgo.WithContext(ctx))
		switch limited := new(*discordgo.RateLimitError); {
		case errors.As(err, limited):
		case err != nil:
			return translate(err)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(answer, result)
		}
	}
}

// lock takes a bucket once it has room. discordgo's own wait cannot be cancelled.
func (r *rest) lock(ctx context.Context, bucket *discordgo.Bucket, deadline time.Time) error {
	for {
		bucket.Lock()
		wait := r.session.Ratelimiter.GetWaitTime(bucket, 1)
		if wait <= 0 {
			bucket.Remaining--
			return nil
		}
		bucket.Unlock()
		if wait > time.Until(deadline) {
			return fmt.Errorf("%w for %s", errRateLimited, wait.Round(time.Second))
		}
		if !nap.For(ctx, wait) {
			return ctx.Err()
		}
	}
}

// translate classifies a failure, and drops its address, which may hold a token.
func translate(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("reach Discord: %w", failure.Err)
	}
	answer, ok := errors.AsType[*discordgo.RESTError](err)
	if !ok {
		return errors.New("no usable answer from Discord")
	}
	r := refusal{status: answer.Response.StatusCode}
	if answer.Message != nil {
		r.code, r.message = answer.Message.Code, answer.Message.Message
	}
	switch {
	case r.status == http.StatusUnauthorized && r.code == 0:
		return errBadToken
	case r.status/100 != 4 || r.code == 0 || r.code == discordgo.ErrCodeOpeningDirectMessagesTooFast:
		return fmt.Errorf("status %d from Discord", r.status) // without a code, it may come from a proxy
	}
	return r
}

// history visits a channel's messages that follow an id, oldest first, while visit asks for more.
func (r *rest) history(ctx context.Context, channel, after snowflake, visit func(message) (more bool, err error)) error {
	for {
		var page []message
		if err := r.get(ctx, fmt.Sprintf("/channels/%s/messages?limit=%d&after=%s", channel, pageSize, after), &page); err != nil {
			return err
		}
		slices.SortFunc(page, func(a, b message) int { return cmp.Compare(a.ID, b.ID) })
		for _, m := range page {
			if more, err := visit(m); err != nil || !more {
				return err
			}
			after = m.ID
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

// file describes an attachment, which can be opened only on Discord's media service.
func (r *rest) file(a attachment) bridges.File {
	file := bridges.File{Name: a.Filename, MediaType: a.ContentType, Size: a.Size}
	origin, _, _ := strings.Cut(a.URL, "/attachments/")
	if origin != "https://cdn.discordapp.com" && origin != "https://media.discordapp.net" && origin != originOf(r.base) {
		return file
	}
	file.Open = func(ctx context.Context) (io.ReadCloser, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.URL, nil)
		if err != nil {
			return nil, err
		}
		response, err := r.session.Client.Do(request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusOK {
			return nil, errors.Join(errors.New(response.Status), response.Body.Close())
		}
		return response.Body, nil
	}
	return file
}

func originOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}
