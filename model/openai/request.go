package openai

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"minds/model"
	"minds/model/internal/wire"
)

type object = map[string]any

func (c *Chat) body(d *dialect, req model.Request) object {
	body := object{"model": c.settings.Model}
	if effort := *d.effort(req.Think); effort != "" {
		body["reasoning_effort"] = effort
	}
	if limit := req.MaxTokens; limit > 0 {
		if req.Think || d.reasons {
			limit += wire.Headroom(c.settings.Context)
		}
		if d.completionTokens {
			body["max_completion_tokens"] = limit
		} else {
			body["max_tokens"] = limit
		}
	}
	if len(req.Tools) > 0 {
		d.addTools(body, req)
	} else if req.Schema != nil {
		d.addFormat(body, &req)
	}
	body["messages"] = c.messages(d, req)
	if d.thinkingSwitch && !req.Think {
		body["thinking"] = object{"type": "disabled"}
	}
	if req.Stream != nil {
		body["stream"] = true
		if !d.noStreamUsage {
			body["stream_options"] = object{"include_usage": true}
		}
	}
	return body
}

func (d *dialect) addFormat(body object, req *model.Request) {
	switch schema := req.Schema; d.format {
	case strictSchema:
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": schema.Name, "strict": true, "schema": schema.Strict()}}
	case plainSchema:
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": schema.Name, "schema": schema.JSON}}
	case jsonMode:
		body["response_format"] = object{"type": "json_object"}
	case promptOnly:
	}
	if d.showShape || d.format >= jsonMode {
		req.System += wire.Shape(req.Schema)
	}
}

// addTools stands in for addFormat, since vLLM and Ollama never call a tool when a format is set.
func (d *dialect) addTools(body object, req model.Request) {
	strict := d.format == strictSchema && !d.noStrictTools
	var tools []object
	for _, tool := range wire.Tools(req, func(schema *model.Schema) json.RawMessage { return schema.JSON }) {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Parameters}
		if strict && wire.IsAnswer(req, tool.Name) {
			function["strict"], function["parameters"] = true, req.Schema.Strict()
		}
		tools = append(tools, object{"type": "function", "function": function})
	}
	body["tools"] = tools
	if req.Schema != nil && !d.noToolChoice {
		body["tool_choice"] = "required"
	}
}

// turn is one message on the wire, made of neighbours of one role. Several
// chat templates refuse roles that do not alternate.
type turn struct {
	fields object
	// parts is the content up to the last image or cache mark, and texts what follows it.
	parts []object
	texts []string
}

func (t *turn) endText() {
	if len(t.texts) > 0 {
		t.parts, t.texts = append(t.parts, object{"type": "text", "text": strings.Join(t.texts, "\n\n")}), nil
	}
}

func (t *turn) add(message model.Message, mark cacheMark) {
	if message.Text != "" {
		t.texts = append(t.texts, message.Text)
	}
	for _, image := range message.Images {
		t.endText()
		url := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		t.parts = append(t.parts, object{"type": "image_url", "image_url": object{"url": url}})
	}
	if mark == "" {
		return
	}
	if t.endText(); len(t.parts) > 0 {
		value := object{"type": "ephemeral"}
		if mark == breakpointMark {
			value = object{"mode": "explicit"}
		}
		t.parts[len(t.parts)-1][string(mark)] = value
	}
}

func (t *turn) finish() object {
	if len(t.parts) == 0 {
		t.fields["content"] = strings.Join(t.texts, "\n\n")
	} else {
		t.endText()
		t.fields["content"] = t.parts
	}
	return t.fields
}

func (c *Chat) messages(d *dialect, req model.Request) []object {
	var turns []*turn
	add := func(message model.Message, marked bool) {
		role := string(message.Role)
		if last := len(turns) - 1; last < 0 || turns[last].fields["role"] != role || message.Role == model.ToolResult {
			turns = append(turns, &turn{fields: object{"role": role}})
		}
		current, mark := turns[len(turns)-1], d.cacheMark
		if !marked {
			mark = ""
		}
		if message.Role != model.User {
			message.Images = nil
		}
		current.add(message, mark)
		c.addCalls(current.fields, message)
	}
	if system := (model.Message{Role: "system", Text: strings.TrimSpace(req.System)}); system.Text != "" {
		if d.noSystem {
			system.Role = model.User
		}
		add(system, true)
	}
	breakpoints := wire.Breakpoints(req.Messages)
	for i, message := range req.Messages {
		add(message, slices.Contains(breakpoints, i))
	}
	messages := make([]object, len(turns))
	for i, t := range turns {
		messages[i] = t.finish()
	}
	return messages
}

func (c *Chat) addCalls(fields object, message model.Message) {
	if message.Role == model.ToolResult {
		fields["tool_call_id"] = message.CallID
	}
	if len(message.Calls) == 0 {
		return
	}
	var echo native
	if json.Unmarshal(message.Native, &echo) != nil || echo.Model != c.settings.Model {
		echo = native{}
	}
	maps.Copy(fields, echo.Fields)
	var calls []object
	for _, call := range message.Calls {
		sent := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(wire.Arguments(call))}}
		if extra := echo.Extras[call.ID]; extra != nil {
			sent["extra_content"] = extra
		}
		calls = append(calls, sent)
	}
	fields["tool_calls"] = calls
}
