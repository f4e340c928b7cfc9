//go:build servers

package matrix_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"

	"minds/test/fakemodel"
	"minds/test/matrix/nio"
	"minds/test/servers"
)

// moment is a point in a reply of two parts.
type moment string

var moments = []moment{"thinking", "before part 0", "after part 0", "before part 1", "after part 1"}

// trap stops a reply at one moment, until the test has cut the connection.
type trap struct {
	at      moment
	sprung  atomic.Bool
	release chan struct{}
}

func (t *trap) catches(at moment) bool {
	if t == nil || t.at != at || !t.sprung.CompareAndSwap(false, true) {
		return false
	}
	<-t.release
	return true
}

// answersOnceThroughCutsAndKills interrupts 20 replies by a cut and a kill, and five more by a cut alone.
func answersOnceThroughCutsAndKills(s *scene) {
	const kills = 20
	var armed atomic.Pointer[trap]
	var killed atomic.Int32
	s.home.Model.SetScript(func(r fakemodel.Request) fakemodel.Reply {
		armed.Load().catches("thinking")
		marks, padding := strings.Join(tag.FindAllString(fresh(r), -1), " "), strings.Repeat("<", 1200) // which takes six bytes in an event
		return fakemodel.Say(fmt.Sprintf("first %s %s\n\nsecond %[1]s %[2]s", marks, padding))
	})
	s.relay.Intercept(func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		if !strings.Contains(r.URL.Path, "/send/") {
			upstream.ServeHTTP(w, r)
			return
		}
		part := moment("part " + r.URL.Path[len(r.URL.Path)-1:])
		// The homeserver is made to forget transaction ids at each kill, as it would in a long outage.
		r.URL.Path, r.URL.RawPath = fmt.Sprintf("%s-%d", r.URL.Path, killed.Load()), ""
		answer := httptest.NewRecorder()
		if armed.Load().catches("before " + part) {
			return
		}
		if upstream.ServeHTTP(answer, r); !armed.Load().catches("after " + part) {
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w)
		}
	})

	host := s.home.Serve()
	rooms := []string{s.room(nio.Room{Public: true, Invite: []string{s.luna}}), s.room(nio.Room{Direct: true, Encrypted: true, Invite: []string{s.luna}})}
	want := map[string][]string{}
	for round := range kills + len(moments) {
		room, mark := rooms[round%len(rooms)], newTag()
		t := &trap{at: moments[round%len(moments)], release: make(chan struct{})}
		armed.Store(t)
		s.ada.Say(room, mark+" Are you there?", s.luna)
		servers.Await(s, "the reply to be "+string(t.at), t.sprung.Load)
		s.relay.Cut()
		if round < kills {
			host.Kill()
			killed.Add(1)
		}
		close(t.release)
		if round < kills {
			host = s.home.Serve()
		}
		s.ada.Await(room, s.luna, "second "+mark)
		want[room] = append(want[room], "first "+mark, "second "+mark)
	}
	s.stop(host)
	for _, room := range rooms {
		var got []string
		for _, m := range s.ada.Messages(room, s.luna) {
			got = append(got, strings.TrimRight(m.Body, "< "))
		}
		if !slices.Equal(got, want[room]) {
			s.Errorf("posted\n%q, want\n%q", got, want[room])
		}
	}
}
