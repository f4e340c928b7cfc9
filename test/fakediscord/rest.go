package fakediscord

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// failure is one of Discord's error answers.
type failure struct {
	status, code int
	message      string
}

var (
	unauthorized       = &failure{401, 0, "401: Unauthorized"}
	badWebhookToken    = &failure{401, 50027, "Invalid Webhook Token"}
	missingAccess      = &failure{403, 50001, "Missing Access"}
	missingPermissions = &failure{403, 50013, "Missing Permissions"}
	closedDMs          = &failure{403, 50007, "Cannot send messages to this user"}
	unknownChannel     = &failure{404, 10003, "Unknown Channel"}
	unknownGuild       = &failure{404, 10004, "Unknown Guild"}
	unknownMember      = &failure{404, 10007, "Unknown Member"}
	unknownMessage     = &failure{404, 10008, "Unknown Message"}
	unknownWebhook     = &failure{404, 10015, "Unknown Webhook"}
	unknownInteraction = &failure{404, 10062, "Unknown interaction"}
	unknownEmoji       = &failure{400, 10014, "Unknown Emoji"}
	tooManyWebhooks    = &failure{400, 30007, "Maximum number of webhooks reached (15)"}
	acknowledged       = &failure{400, 40060, "Interaction has already been acknowledged."}
	emptyMessage       = &failure{400, 50006, "Cannot send an empty message"}
	notTextChannel     = &failure{400, 50008, "Cannot send messages in a non-text channel"}
	invalidBody        = &failure{400, 50035, "Invalid Form Body"}
)

// request has the bot, channel and guild that its header and path name, checked.
type request struct {
	*http.Request
	body    []byte
	bot     *User
	channel *Channel
	guild   *Guild
}

func (r request) id(name string) ID { return parseID(r.PathValue(name)) }
func (r request) decode(v any) bool { return json.Unmarshal(r.body, v) == nil }

// handler returns a *failure, nil for no content, or a value to encode.
type handler func(request) any

func (s *Server) route(mux *http.ServeMux, pattern string, handle handler) {
	method, path, _ := strings.Cut(pattern, " ")
	for _, version := range []string{"v9", "v10"} {
		mux.HandleFunc(method+" /api/"+version+path, func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err != nil || s.interfere(w, r, false) {
				return
			}
			var status int
			var answer []byte
			s.Do(func() { status, answer = s.answer(w.Header(), request{Request: r, body: body}, handle) })
			if !s.interfere(w, r, true) {
				w.WriteHeader(status)
				_, _ = w.Write(answer)
			}
		})
	}
}

func (s *Server) interfere(w http.ResponseWriter, r *http.Request, applied bool) bool {
	var fault Fault
	if s.Do(func() { fault = s.fault }); fault == nil {
		return false
	}
	switch status := fault(r, applied); status {
	case 0:
		return false
	case Drop:
		panic(http.ErrAbortHandler)
	case http.StatusTooManyRequests:
		answer := slowDown(w.Header(), 300*time.Millisecond, false)
		w.WriteHeader(status)
		_, _ = w.Write(answer)
	default:
		http.Error(w, http.StatusText(status), status)
	}
	return true
}

func (s *Server) answer(header http.Header, r request, handle handler) (int, []byte) {
	header.Set("Content-Type", "application/json")
	if answer := s.limit(header, r); answer != nil {
		s.rejected[http.StatusTooManyRequests]++
		return http.StatusTooManyRequests, answer
	}
	var result any
	if f := s.resolve(&r); f != nil {
		result = f
	} else {
		result = handle(r)
	}
	switch result := result.(type) {
	case nil:
		header.Del("Content-Type")
		return http.StatusNoContent, nil
	case *failure:
		s.rejected[result.status]++
		return result.status, encode(object{"code": result.code, "message": result.message})
	}
	return http.StatusOK, encode(result)
}

func (s *Server) resolve(r *request) *failure {
	if r.PathValue("token") != "" || strings.HasSuffix(r.URL.Path, "/gateway") {
		return nil
	}
	token, isBot := strings.CutPrefix(r.Header.Get("Authorization"), "Bot ")
	if r.bot = s.botWith(token); r.bot == nil || !isBot {
		return unauthorized
	}
	if r.PathValue("guild") != "" {
		if r.guild = s.guilds[r.id("guild")]; r.guild == nil || !r.guild.includes(r.bot) {
			return unknownGuild
		}
	}
	if r.PathValue("channel") != "" {
		if r.channel = s.channels[r.id("channel")]; r.channel == nil {
			return unknownChannel
		} else if !r.channel.may(r.bot, View) {
			return missingAccess
		}
	}
	return nil
}

type bucket struct {
	used  int
	reset time.Time
}

// take uses one of size requests in a window of a second, and returns how many are left.
func (s *Server) take(key string, size int) (left int, wait time.Duration) {
	b := s.buckets[key]
	if b == nil || time.Now().After(b.reset) {
		b = &bucket{reset: time.Now().Add(time.Second)}
		s.buckets[key] = b
	}
	b.used++
	return size - b.used, time.Until(b.reset)
}

// limit allows a bot 50 requests a second. Discord does not publish its limits
// for single routes, which here are 5 a second for writes and 20 for reads.
func (s *Server) limit(header http.Header, r request) (refusal []byte) {
	who := r.Header.Get("Authorization")
	if r.PathValue("token") == "" {
		if left, wait := s.take(who, 50); left < 0 {
			return slowDown(header, wait, true)
		}
	}
	size := 5
	if r.Method == http.MethodGet {
		size = 20
	}
	left, wait := s.take(fmt.Sprint(who, r.Pattern, r.id("channel"), r.id("guild"), r.id("webhook"), r.PathValue("token")), size)
	header.Set("X-RateLimit-Bucket", fmt.Sprintf("%x", r.Pattern))
	header.Set("X-RateLimit-Limit", strconv.Itoa(size))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(max(left, 0)))
	header.Set("X-RateLimit-Reset-After", fmt.Sprintf("%.3f", wait.Seconds()+0.002))
	if left < 0 {
		return slowDown(header, wait, false)
	}
	return nil
}

func slowDown(header http.Header, wait time.Duration, global bool) []byte {
	header.Set("Content-Type", "application/json")
	header.Set("Via", "1.1 google")
	header.Set("Retry-After", fmt.Sprint(math.Ceil(wait.Seconds())))
	if global {
		header.Set("X-RateLimit-Global", "true")
	}
	return encode(object{"message": "You are being rate limited.", "retry_after": wait.Seconds(), "global": global})
}
