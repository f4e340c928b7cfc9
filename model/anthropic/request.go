package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"minds/model"
	"minds/model/internal/wire"
)

const leastThinkingBudget = 1024

type object = map[string]any

func (c *Chat) body(d *dialect, req model.Request) object {
	body, output := object{"model": c.settings.Model, "messages": c.messages(req.Messages)}, object{}
	budget := max(leastThinkingBudget, wire.Headroom(c.settings.Context))
	switch {
	case req.Think && d.think == "enabled":
		body["thinking"] = object{"type": d.think, "budget_tokens": budget}
	case req.Think && d.think != "":
		body["thinking"] = object{"type": d.think}
	case !req.Think && d.lowEffort:
		output["effort"] = "low"
	default:
		budget = 0
	}
	body["max_tokens"] = req.MaxTokens + budget
	// The format goes with tools too, since recent models cannot be made to call one.
	if req.Schema != nil && d.noFormat {
		req.System += wire.Shape(req.Schema)
	} else if req.Schema != nil {
		output["format"] = object{"type": "json_schema", "schema": req.Schema.Unbounded()}
	}
	if len(output) > 0 {
		body["output_config"] = output
	}
	if system := textBlocks(req.System); system != nil {
		body["system"] = markSteady(system)
	}
	var tools []object
	for _, tool := range wire.Tools(req, (*model.Schema).Unbounded) {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Parameters})
		body["tools"] = tools
	}
	if req.Stream != nil {
		body["stream"] = true
	}
	return body
}

// textBlocks is empty for blank text, which the API refuses.
func textBlocks(text string) []object {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []object{{"type": "text", "text": text}}
}

func markSteady(blocks []object) []object {
	blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
	return blocks
}

type turn struct {
	Role    model.Role `json:"role"`
	Content []object   `json:"content"`
}

func (c *Chat) messages(messages []model.Message) []turn {
	var turns []turn
	breakpoints := wire.Breakpoints(messages)
	for i, message := range messages {
		blocks, role := c.blocks(message), model.User
		if len(blocks) == 0 {
			continue
		}
		if slices.Contains(breakpoints, i) {
			markSteady(blocks)
		}
		if message.Role == model.Assistant {
			role = model.Assistant
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == role {
			turns[last].Content = append(turns[last].Content, blocks...)
		} else {
			turns = append(turns, turn{role, blocks})
		}
	}
	// A last turn by the assistant would be prefill, which recent models refuse.
	if len(turns) == 0 || turns[len(turns)-1].Role == model.Assistant {
		turns = append(turns, turn{model.User, textBlocks("Go on.")})
	}
	return turns
}

func (c *Chat) blocks(message model.Message) []object {
	if len(message.Calls) > 0 {
		return c.callBlocks(message)
	}
	var blocks []object
	for _, image := range message.Images {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MediaType, "data": image.Data}})
	}
	if message.Role != model.ToolResult {
		return append(blocks, textBlocks(message.Text)...)
	}
	blocks = append(blocks, textBlocks(cmp.Or(strings.TrimSpace(message.Text), "(nothing)"))...)
	return []object{{"type": "tool_result", "tool_use_id": message.CallID, "content": blocks}}
}

// callBlocks keeps thinking in its place among the calls that the message still holds.
func (c *Chat) callBlocks(message model.Message) []object {
	var echo native
	if json.Unmarshal(message.Native, &echo) != nil || echo.Model != c.settings.Model {
		echo.Blocks = textBlocks(message.Text)
	}
	blocks := echo.Blocks
	for _, call := range message.Calls {
		use := object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": wire.Arguments(call)}
		if i := slices.IndexFunc(blocks, func(block object) bool { return block["id"] == call.ID }); i >= 0 {
			blocks[i] = use
		} else {
			blocks = append(blocks, use)
		}
	}
	return slices.DeleteFunc(blocks, func(block object) bool { return block["type"] == "tool_use" && block["name"] == nil })
}
