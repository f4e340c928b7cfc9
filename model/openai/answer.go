package openai

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"minds/model"
	"minds/model/internal/wire"
)

// native is what a model needs to see again beside its tool calls.
type native struct {
	// Model is the only model that is shown it.
	Model  string         `json:"model"`
	Fields map[string]any `json:"fields,omitempty"`
	// Extras holds Gemini's thought signatures, by call.
	Extras map[string]json.RawMessage `json:"extras,omitempty"`
}

// chunk is a whole response, or one event of a stream.
type chunk struct {
	Error   any
	Choices []struct {
		Message, Delta *delta
		Finish         string `json:"finish_reason"`
	}
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		DeepSeekCached int `json:"prompt_cache_hit_tokens"`
	}
}

type delta struct {
	Content            text
	Refusal, Reasoning string
	ReasoningContent   string            `json:"reasoning_content"`
	ReasoningDetails   []json.RawMessage `json:"reasoning_details"`
	Calls              []callDelta       `json:"tool_calls"`
}

type callDelta struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments text
	}
	Extra json.RawMessage `json:"extra_content"`
}

// text is a string. Some servers send a list of parts for content, or an object for arguments.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		*t = text(data)
		return nil
	case '[':
		var parts []struct{ Type, Text string }
		err := json.Unmarshal(data, &parts)
		for _, part := range parts {
			if part.Type == "text" {
				*t += text(part.Text)
			}
		}
		return err
	}
	return json.Unmarshal(data, (*string)(t))
}

// answer gathers a response from its chunks.
type answer struct {
	req                                  model.Request
	content, reasoning, reasoningContent strings.Builder
	details                              []json.RawMessage
	calls                                []callDelta
	usage                                model.Usage
	finish                               string
	begun, refused                       bool
}

func (a *answer) read(resp *http.Response) error {
	if wire.Streamed(resp) {
		return a.readStream(resp.Body)
	}
	body, err := io.ReadAll(resp.Body)
	if err == nil {
		err = a.add(body)
	}
	if err == nil && !a.begun {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (a *answer) readStream(stream io.Reader) error {
	shown := ""
	for event := range wire.Events(stream) {
		if strings.HasPrefix(event.Data, "[DONE]") && a.begun {
			a.finish = cmp.Or(a.finish, "stop")
			break
		}
		if err := a.add([]byte(event.Data)); err != nil {
			return err
		}
		if soFar := a.soFar(); soFar != shown && a.req.Stream != nil {
			shown = soFar
			a.req.Stream(soFar)
		}
	}
	if a.finish == "" {
		return io.ErrUnexpectedEOF
	}
	return nil
}

func (a *answer) soFar() string {
	if len(a.calls) == 1 && wire.IsAnswer(a.req, a.calls[0].Function.Name) {
		return string(a.calls[0].Function.Arguments)
	}
	return a.content.String()
}

func (a *answer) add(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	if c.Error != nil {
		return wire.Refusal(http.StatusOK, data)
	}
	if u := c.Usage; u != nil {
		// Gemini counts reasoning in the total alone.
		a.usage = model.Usage{Input: u.Prompt, Cached: max(u.Details.Cached, u.DeepSeekCached), Output: max(u.Completion, u.Total-u.Prompt)}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	a.begun, a.finish = true, cmp.Or(choice.Finish, a.finish)
	if a.finish == "error" || a.finish == "insufficient_system_resource" {
		return wire.Refusal(http.StatusOK, nil)
	}
	change := cmp.Or(choice.Delta, choice.Message, &delta{})
	a.content.WriteString(string(change.Content))
	a.reasoning.WriteString(change.Reasoning)
	a.reasoningContent.WriteString(change.ReasoningContent)
	a.details = append(a.details, change.ReasoningDetails...)
	a.refused = a.refused || change.Refusal != ""
	for _, call := range change.Calls {
		a.addCall(call, choice.Delta != nil)
	}
	return nil
}

// addCall tells calls apart by id as well as index, since some servers number them all 0.
func (a *answer) addCall(more callDelta, partial bool) {
	for i, call := range slices.Backward(a.calls) {
		if partial && call.Index == more.Index && (more.ID == call.ID && more.ID != "" || more.ID == "" && more.Function.Name == "") {
			a.calls[i].Function.Arguments += more.Function.Arguments
			if more.Extra != nil {
				a.calls[i].Extra = more.Extra
			}
			return
		}
	}
	a.calls = append(a.calls, more)
}

func (a *answer) reasoned() bool {
	content := strings.TrimSpace(a.soFar())
	return a.reasoning.Len()+a.reasoningContent.Len() > 0 || content == "" || strings.Contains(content, "think>")
}

func (a *answer) response(name string) (model.Response, error) {
	resp := model.Response{Text: a.content.String(), Cut: a.finish == "length", Usage: a.usage}
	echo := native{Model: name, Fields: object{}, Extras: map[string]json.RawMessage{}}
	for _, call := range a.calls {
		resp.Calls = append(resp.Calls, model.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: []byte(call.Function.Arguments)})
		if call.Extra != nil {
			echo.Extras[call.ID] = call.Extra
		}
	}
	resp = wire.Settle(a.req, resp)
	if a.refused || a.finish == "content_filter" {
		return model.Response{Usage: resp.Usage}, wire.Declined()
	}
	if len(resp.Calls) == 0 {
		return resp, nil
	}
	for field, thought := range map[string]string{"reasoning": a.reasoning.String(), "reasoning_content": a.reasoningContent.String()} {
		if thought != "" {
			echo.Fields[field] = thought
		}
	}
	if len(a.details) > 0 {
		echo.Fields["reasoning_details"] = a.details
	}
	var err error
	resp.Native, err = json.Marshal(echo)
	return resp, err
}
