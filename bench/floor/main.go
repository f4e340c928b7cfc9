// Command floor scores the floor on labelled IRC logs, and refits its weights.
//
//	go run ./bench/floor [-fit] [-errors] DIR
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"minds/bridges"
	"minds/memory/history"
	"minds/minds/floor"
)

// chatLog is a conversation, and the Minds that each of its scored messages is for.
type chatLog struct {
	room     floor.Room
	messages []floor.Message
	labels   map[string][]string
}

type decider func(floor.Room, []floor.Line, floor.Message) floor.Decision

func main() {
	refit := flag.Bool("fit", false, "fit the weights, and score each log with weights fitted on the others")
	listErrors := flag.Bool("errors", false, "list the messages decided wrongly")
	flag.Parse()
	log.SetFlags(0)
	paths, _ := filepath.Glob(filepath.Join(flag.Arg(0), "*.history.jsonl"))
	if flag.NArg() != 1 || len(paths) == 0 {
		log.Fatal("usage: floor [-fit] [-errors] DIR, where DIR holds NAME.history.jsonl and NAME.labels.json")
	}
	var logs []chatLog
	for _, path := range paths {
		l, err := load(path)
		if err != nil {
			log.Fatal(err)
		}
		logs = append(logs, l)
	}
	if *refit {
		reportFit(logs)
		return
	}
	report(logs, *listErrors)
}

func report(logs []chatLog, listErrors bool) {
	var total tally
	var times []time.Duration
	timed := func(room floor.Room, past []floor.Line, msg floor.Message) floor.Decision {
		start := time.Now()
		d := floor.Decide(room, past, msg)
		times = append(times, time.Since(start))
		return d
	}
	for _, l := range logs {
		l.play(timed, func(_ []floor.Line, msg floor.Message, d floor.Decision, want []string) {
			if !total.add(d.For, want) && listErrors {
				fmt.Printf("%s <%s> %.90q: got %v (%s), want %v\n", msg.ID, msg.Sender.Name, msg.Text, d.For, d.Why, want)
			}
		})
	}
	slices.Sort(times)
	fmt.Println(total)
	fmt.Printf("time per message: median %v, p99 %v\n", times[len(times)/2], times[len(times)*99/100])
}

func load(path string) (chatLog, error) {
	var labels struct {
		Minds []string
		For   map[string][]string
	}
	data, err := os.ReadFile(strings.TrimSuffix(path, ".history.jsonl") + ".labels.json")
	if err != nil {
		return chatLog{}, err
	}
	if err := json.Unmarshal(data, &labels); err != nil {
		return chatLog{}, fmt.Errorf("labels of %s: %w", path, err)
	}
	l := chatLog{labels: labels.For}
	for _, name := range labels.Minds {
		l.room.Minds = append(l.room.Minds, floor.Mind{ID: name, Name: name})
	}
	if data, err = os.ReadFile(path); err != nil {
		return chatLog{}, err
	}
	for line, err := range history.ReadAll(path, bytes.NewReader(data)) {
		if err != nil {
			return chatLog{}, err
		}
		sender := bridges.Person{ID: line.From.Name, Name: line.From.Name}
		if slices.Contains(labels.Minds, sender.Name) {
			sender.ID, sender.Mind = bridges.MindID(sender.Name), sender.Name
		}
		l.messages = append(l.messages, floor.Message{ID: line.ID, Sender: sender, Time: line.Time, Text: line.Text})
	}
	return l, nil
}

// play decides every message in turn, and calls scored for those that have a label.
func (l chatLog) play(decide decider, scored func(past []floor.Line, msg floor.Message, d floor.Decision, want []string)) {
	var past []floor.Line
	for _, msg := range l.messages {
		d := decide(l.room, past, msg)
		if want, ok := l.labels[msg.ID]; ok {
			scored(past, msg, d, want)
		}
		past = append(past, floor.Line{Message: msg, Verdict: d.Verdict})
	}
}

// tally counts (message, Mind) pairs.
type tally struct{ messages, right, got, want int }

// add reports whether the message was decided exactly right.
func (t *tally) add(got, want []string) bool {
	right := 0
	for _, mind := range got {
		if slices.Contains(want, mind) {
			right++
		}
	}
	t.messages, t.right, t.got, t.want = t.messages+1, t.right+right, t.got+len(got), t.want+len(want)
	return right == len(got) && right == len(want)
}

func (t tally) String() string {
	right, got, want := float64(t.right), float64(t.got), float64(t.want)
	return fmt.Sprintf("precision %.3f, recall %.3f, F1 %.3f; %.2f Minds chosen per message, over %d messages",
		right/got, right/want, 2*right/(got+want), got/float64(t.messages), t.messages)
}
