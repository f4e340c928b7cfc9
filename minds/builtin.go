package minds

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"minds/memory"
	"minds/minds/tools"
	"minds/model"
)

const (
	searchedRecords = 10
	historyPage     = 40
)

// estimate lets the model narrow its own limit, in any built-in call.
type estimate struct {
	Steps int `json:"steps,omitempty" jsonschema:"How many more tool calls you expect to need."`
}

func (e estimate) remaining() int { return e.Steps }

func builtin[T interface{ remaining() int }](e *errand, name, description string, call func(context.Context, T) (string, error)) tools.Tool {
	return tools.Tool{
		Name: name, Description: description, Parameters: model.SchemaFor[T](name).JSON,
		Kind: tools.Free,
		Call: func(ctx context.Context, raw json.RawMessage) (string, error) {
			var arguments T
			if err := json.Unmarshal(raw, &arguments); err != nil {
				return "", err
			}
			if more := arguments.remaining(); more > 0 {
				e.steps = narrow(e.steps, len(e.uses)+1+more)
			}
			return call(ctx, arguments)
		},
	}
}

type thought struct {
	Thought string `json:"thought"`
	Keep    bool   `json:"keep,omitempty" jsonschema:"Whether it is worth remembering."`
	estimate
}

func (e *errand) thinkTool() tools.Tool {
	return builtin(e, "think", "Think something over in your own voice before you answer. Nobody sees it.",
		func(_ context.Context, t thought) (string, error) {
			if t.Keep {
				e.thoughts = append(e.thoughts, note{Text: t.Thought, Salience: 4})
			}
			return "Go on.", nil
		})
}

type memorySearch struct {
	Query string `json:"query"`
	estimate
}

func (e *errand) memoryTool() tools.Tool {
	return builtin(e, "search_memory", "Search your own memory for more than you have recalled.",
		func(ctx context.Context, s memorySearch) (string, error) {
			cue := memory.Cue{View: e.view, Batch: []memory.Utterance{{Text: s.Query}}, Now: e.now}
			hits, err := e.host.Memory.Search(ctx, e.id, cue, searchedRecords)
			records := make([]memory.Record, len(hits))
			for i, hit := range hits {
				records[i] = hit.Record
			}
			return e.show(records), err
		})
}

type historyRequest struct {
	Before string `json:"before,omitempty" jsonschema:"YYYY-MM-DD HH:MM. The default is now."`
	estimate
}

func (e *errand) historyTool() tools.Tool {
	return builtin(e, "read_history", "Read the lines of this conversation that came before some time.",
		func(ctx context.Context, r historyRequest) (string, error) {
			filter := memory.Filter{View: e.view, Kinds: []memory.Kind{memory.Line}, Conversation: ConversationName(e.room.ID, e.thread)}
			filter.Before, _ = parseWhen(r.Before, e.now)
			lines, err := e.host.Memory.Store.List(ctx, e.id, filter, memory.Page{Limit: historyPage, NewestFirst: true})
			slices.Reverse(lines)
			return e.show(lines), err
		})
}

// show renders records for a tool's result, and notes that they were read.
func (e *errand) show(records []memory.Record) string {
	names := newNames(e.person(), nil)
	var texts []string
	for _, r := range records {
		if e.view.Sees(r.Audience) {
			e.read = append(e.read, r.ID)
			texts = append(texts, r.Time.In(e.now.Location()).Format("15:04 on ")+names.renderMemory(r, e.now.Location(), keptLineTokens/4))
		}
	}
	if len(texts) == 0 {
		return "Nothing."
	}
	return strings.Join(texts, "\n")
}

// parseWhen reads a time as models write it: in now's zone, unless it names another. A bare date means that morning.
func parseWhen(text string, now time.Time) (time.Time, bool) {
	text = strings.TrimSpace(text)
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.In(now.Location()), true
	}
	zone := now.Location()
	if i := strings.LastIndexByte(text, ' '); i > 0 && !strings.Contains(text[i:], ":") {
		name := strings.Trim(text[i+1:], "()")
		// The prompt gives the time with the zone's abbreviation, which models copy.
		if own, _ := now.Zone(); name != own {
			var err error
			if zone, err = time.LoadLocation(name); err != nil {
				return time.Time{}, false
			}
		}
		text = text[:i]
	}
	text = strings.Replace(text, "T", " ", 1)
	for _, clock := range []string{"", ":00", " 09:00:00"} {
		if t, err := time.ParseInLocation(time.DateTime, text+clock, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
