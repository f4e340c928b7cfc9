package minds

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"time"

	"minds/audience"
	"minds/config"
	"minds/desk"
	"minds/memory"
	"minds/minds/tools"
	"minds/model"
)

const (
	// effectPrefix marks work that has begun a change, so that doing the work again cannot repeat it.
	effectPrefix     = "effect/"
	maxCallsPerStep  = 8
	maxResultTokens  = 3000
	approvalPatience = 7 * 24 * time.Hour
)

// ToolUse is one call and what came of it.
type ToolUse struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
}

// toolsHere narrows the Mind's tools and steps to those that the room allows.
func (e *errand) toolsHere(ctx context.Context) (here []tools.Tool, steps int) {
	settings := e.host.Config()
	own, room := e.settings(), settings.Rooms[e.room.ID]
	allowed := func(names ...string) bool {
		listed := func(list []string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(list, name) })
		}
		return listed(own.Tools) && (room.Tools == nil || listed(*room.Tools))
	}
	if own.Thinking == config.ThinkTool {
		here = append(here, e.thinkTool())
	}
	if allowed(config.MemoryTool) {
		here = append(here, e.memoryTool())
	}
	if allowed(config.HistoryTool) {
		here = append(here, e.historyTool())
	}
	for _, server := range toolServers(own.Tools, settings) {
		if !mayLeave(e.place.Audience, settings.Tools[server].Private) {
			continue
		}
		offered, err := e.host.Tools.List(ctx, server)
		if err != nil {
			slog.Warn("working without a tool server", "mind", e.id, "cause", err)
		}
		for _, tool := range offered {
			switch {
			case !allowed(server, server+"."+tool.Remote):
			case slices.ContainsFunc(here, func(t tools.Tool) bool { return t.Name == tool.Name }):
				slog.Warn("a tool is left out, as its name is taken: rename its entry of tools", "mind", e.id, "tool", tool.Name)
			default:
				here = append(here, tool)
			}
		}
	}
	return here, narrow(min(own.ToolSteps, maxSteps), room.ToolSteps)
}

// maxSteps is the host's own limit on rounds of tool calls.
const maxSteps = 30

// narrow applies a further limit, where 0 is none.
func narrow(limit, further int) int {
	if further > 0 {
		return min(limit, further)
	}
	return limit
}

// toolServers lists the servers that a tools setting draws on.
func toolServers(names []string, settings *config.Config) []string {
	var servers []string
	for _, name := range names {
		server, _, _ := strings.Cut(name, ".")
		if _, ok := settings.Tools[server]; ok && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	return servers
}

// mayLeave reports whether an audience's text may be sent to a server that is allowed in those private places.
func mayLeave(a audience.Audience, private []string) bool {
	return a.Kind() == audience.Open ||
		a.Kind() == audience.DM && slices.Contains(private, "dm") ||
		a.Kind() == audience.Closed && slices.Contains(private, a.Subject())
}

// callTools answers each call within so many tokens in all, and reports whether the Mind must now reply.
func (e *errand) callTools(ctx context.Context, calls []model.ToolCall, tokens int) (results []model.Message, final bool, err error) {
	for i, call := range calls {
		use := ToolUse{Tool: call.Name, Arguments: string(call.Arguments)}
		known := slices.IndexFunc(e.tools, func(t tools.Tool) bool { return t.Name == call.Name })
		switch {
		case i >= maxCallsPerStep || final:
			use.Result = "Not done: too many calls at once."
		case slices.ContainsFunc(e.uses, func(u ToolUse) bool { return u.Tool == use.Tool && u.Arguments == use.Arguments }):
			use.Result, final = "You have already made this very call.", true
		case known < 0:
			use.Result = "You have no such tool."
		default:
			if use.Result, err = e.callTool(ctx, e.tools[known], call.Arguments); err != nil {
				return nil, false, err
			}
			final = e.tools[known].Kind == tools.Final
		}
		use.Result = model.Clip(use.Result, max(50, min(maxResultTokens, tokens/len(calls))))
		e.uses = append(e.uses, use)
		results = append(results, model.Message{Role: model.ToolResult, CallID: call.ID, Text: model.Quote(use.Result)})
	}
	return results, final, nil
}

// callTool fails only if the desk does. A tool's own failure is its result.
func (e *errand) callTool(ctx context.Context, tool tools.Tool, arguments json.RawMessage) (string, error) {
	if tool.Kind == tools.Change {
		if refusal, err := e.beginChange(ctx, tool, arguments); refusal != "" || err != nil {
			return refusal, err
		}
	}
	e.heardFromOutside = e.heardFromOutside || tool.Server != ""
	result, err := tool.Call(ctx, arguments)
	if err != nil {
		return "It failed: " + err.Error(), ctx.Err()
	}
	return result, nil
}

// beginChange returns what to tell the model if the change is not to be made now.
func (e *errand) beginChange(ctx context.Context, tool tools.Tool, arguments json.RawMessage) (refusal string, err error) {
	if e.changed {
		return "Not done: you may make only one change at a time.", nil
	}
	e.changed = true
	if !e.host.Config().Tools[tool.Server].Unattended {
		if e.unkept {
			return "Not done: this needs approval, and nothing may be kept for someone who has opted out.", nil
		}
		request := e.newTask(Approval, memory.NewID("approval", e.id, e.work), tool.Name)
		request.Arguments, request.Expires = arguments, e.now.Add(approvalPatience)
		e.requests = append(e.requests, request)
		return "Not done yet: it waits for the operator's approval. You will be told how it went.", nil
	}
	err = e.commit(ctx, func(tx *desk.Tx) error {
		refusal = ""
		for _, key := range prefixed(effectPrefix, e.parts) {
			if tx.Get(key, nil) {
				refusal = "You began a change for this before an interruption, and it is not known how that went. It will not be repeated."
			}
			tx.Put(key, true)
		}
		return nil
	})
	return refusal, err
}
