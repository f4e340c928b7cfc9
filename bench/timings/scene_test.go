package timings

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"minds/bench/stage"
	"minds/test/harness"
	"minds/test/rig"
)

const mindPath = "/api/v1/minds/luna/"

// scene is a home in use, on which operations are timed.
type scene struct {
	b    *testing.B
	home *harness.Home
	host *harness.Host
	made int
}

var placeholder = regexp.MustCompile(`\{[a-z]+\}`)

func (s *scene) fill(text string) string { return placeholder.ReplaceAllStringFunc(text, s.value) }

type identified struct{ ID string }

// value makes whatever an operation needs, afresh each time, since many use theirs up.
func (s *scene) value(name string) string {
	s.made++
	unused, message := fmt.Sprint("new", s.made), stage.Message(-s.made)
	switch name {
	case "{mind}":
		return stage.ID(0)
	case "{token}":
		return harness.Token
	case "{verdict}":
		return "cancel"
	case "{unused}":
		return unused
	case "{message}":
		return message
	case "{word}":
		return strings.Fields(stage.Memory(s.made % small.memories))[0]
	case "{backup}":
		return filepath.Join(s.home.Dir, "backup")
	case "{history}":
		return s.home.Write("hundred.jsonl", stage.History(100))
	case "{card}":
		return s.home.Write("card.json", `{"spec":"chara_card_v2","data":{"name":"Wren","description":"A ferry pilot."}}`)
	case "{spare}":
		s.must("POST /api/v1/minds?file=persona.yaml&id=" + unused + " name: Wren")
		return unused
	case "{draft}":
		return string(s.must("GET " + mindPath + "persona"))
	case "{closed}":
		s.must("POST " + mindPath + `memory/import {"room":"` + unused + `","lines":[{"id":"1","text":"{message}"}]}`)
		return unused
	case "{item}":
		return decode[identified](s, "POST "+mindPath+`desk {"kind":"ruling","room":"dm:Ada","text":"{message}"}`).ID
	case "{turn}":
		return decode[[]identified](s, "GET "+mindPath+"turns")[0].ID
	case "{note}":
		id := decode[struct{ Record string }](s, "POST "+mindPath+`observations {"room":"dm:Ada","text":"{message}"}`).Record
		s.must("POST " + mindPath + "memory/index {}")
		return id
	case "{topic}":
		s.must("POST " + mindPath + `observations {"room":"dm:Ada","text":"` + unused + ` {message}"}`)
		return unused
	case "{retired}":
		id := s.value("{note}")
		s.must("POST " + mindPath + "records/" + id + `/mark {"retired":true}`)
		return id
	case "{run}":
		s.host.Post(harness.Message{From: stage.Person, DM: stage.ID(0), Text: message})
		return decode[identified](s, "POST "+mindPath+"sleep {}").ID
	}
	s.b.Fatalf("nothing fills %s", name)
	return ""
}

// route makes a request, and reads all of its answer.
func (s *scene) route(operation string) (answer []byte, took time.Duration, err error) {
	method, rest, _ := strings.Cut(s.fill(operation), " ")
	path, body, _ := strings.Cut(rest, " ")
	request, err := http.NewRequest(method, s.host.URL+path, strings.NewReader(body))
	rig.Must(s.b, err)
	request.Header.Set("Authorization", "Bearer "+harness.Token)
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	rig.Must(s.b, err)
	defer func() { _ = response.Body.Close() }()
	if answer, err = io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	return answer, time.Since(began), err
}

func (s *scene) must(operation string) []byte {
	answer, _, err := s.route(operation)
	if err != nil {
		s.b.Fatalf("%s: %v", operation, err)
	}
	return answer
}

func decode[T any](s *scene, operation string) (v T) {
	rig.Must(s.b, json.Unmarshal(s.must(operation), &v))
	return v
}

func (s *scene) timeRoute(operation string) (time.Duration, error) {
	_, took, err := s.route(operation)
	return took, err
}

// timeCommand gives the command one message on standard input, which only chat reads.
func (s *scene) timeCommand(operation string) (time.Duration, error) {
	args := strings.Fields(operation)
	for i := range args {
		args[i] = s.fill(args[i])
	}
	began := time.Now()
	_, problems, err := s.home.Try(s.value("{message}")+"\n", args...)
	if err != nil {
		err = fmt.Errorf("%w: %s", err, problems)
	}
	return time.Since(began), err
}
