package openai

import (
	"strings"

	"minds/config"
	"minds/model"
	"minds/model/internal/wire"
)

// format is how an answer's shape is asked for, from most to least enforced.
type format int

const (
	strictSchema format = iota
	// plainSchema suits servers that compile a grammar. Optional fields stay
	// optional, so a small model is not made to fill them.
	plainSchema
	jsonMode
	promptOnly
)

// cacheMark is the field that marks the end of a reusable prefix, where servers need one.
type cacheMark string

const (
	breakpointMark   cacheMark = "prompt_cache_breakpoint"
	cacheControlMark cacheMark = "cache_control"
)

// dialect is what one server and model accept.
type dialect struct {
	format format
	// showShape puts the schema in the prompt even where it should be enforced.
	showShape bool
	// completionTokens selects max_completion_tokens over max_tokens.
	completionTokens bool
	// reasons is set for a model that spends tokens on reasoning unasked.
	reasons bool
	// plainEffort and thinkEffort are reasoning_effort without and with Think. Empty omits it.
	plainEffort, thinkEffort string
	// thinkingSwitch selects DeepSeek's field for turning reasoning off.
	thinkingSwitch bool
	cacheMark      cacheMark

	noToolChoice, noStrictTools, noTools, noStreamUsage, noSystem bool
}

// guess is the dialect to start from, so that well-known servers refuse nothing.
func guess(settings config.Model) dialect {
	d := dialect{thinkEffort: "medium"}
	host, name := settings.Address().Hostname(), settings.Model
	switch {
	case host == "api.openai.com" || strings.HasSuffix(host, ".openai.azure.com"):
		d.completionTokens = true
		if !strings.HasPrefix(name, "gpt-4") && !strings.HasPrefix(name, "gpt-3") {
			d.plainEffort = "none"
		}
		if strings.HasPrefix(name, "gpt-") && name >= "gpt-5.6" {
			d.cacheMark = breakpointMark
		}
	case host == "api.deepseek.com":
		d.format, d.thinkingSwitch, d.thinkEffort, d.noToolChoice = jsonMode, true, "", true
	case host == "generativelanguage.googleapis.com":
		d.plainEffort, d.reasons = "low", true
	case host == "openrouter.ai":
		d.showShape = true // it drops response_format for providers that lack it
		if strings.HasPrefix(name, "anthropic/") {
			d.cacheMark = cacheControlMark
		}
	case host == "ollama.com" || (settings.Ollama() && strings.HasSuffix(name, "cloud")):
		d.format, d.plainEffort = jsonMode, "none"
	case settings.Ollama():
		d.format, d.plainEffort = plainSchema, "none"
	case settings.Local():
		d.format = plainSchema
	}
	return d
}

func (d *dialect) effort(think bool) *string {
	if think {
		return &d.thinkEffort
	}
	return &d.plainEffort
}

// nextEffort is what to try when a value of reasoning_effort is refused. Some
// models must reason, and some may not when they have tools.
var nextEffort = map[string]string{"medium": "none", "none": "low", "low": ""}

// adapt gives up the feature that a refusal names, if the request used it.
func adapt(d *dialect, req *model.Request, failure *model.Failure) bool {
	says := func(phrases ...string) bool { return wire.Mentions(failure, phrases...) }
	tools := len(req.Tools) > 0 && !d.noTools
	switch effort := d.effort(req.Think); {
	case !d.completionTokens && says("max_completion_tokens"):
		d.completionTokens, d.reasons = true, true
	case *effort != "" && says("reasoning", "think"):
		*effort = nextEffort[*effort]
		d.reasons = d.reasons || *effort == "low"
	case d.cacheMark != "" && says("prompt_cache", "cache_control"):
		d.cacheMark = ""
	case req.Stream != nil && !d.noStreamUsage && says("stream_options", "include_usage"):
		d.noStreamUsage = true
	case !d.noSystem && says("system role", "role 'system'", "support 'system'", "developer instruction"):
		d.noSystem = true
	case tools:
		return d.adaptTools(says)
	case req.Schema != nil && d.format != promptOnly && says("response_format", "json_object", "json mode", "schema", "structured output"):
		d.format = max(d.format+1, jsonMode)
	default:
		return false
	}
	return true
}

func (d *dialect) adaptTools(says func(...string) bool) bool {
	switch {
	case !d.noToolChoice && says("tool_choice", "tool choice"):
		d.noToolChoice = true
	case d.format == strictSchema && !d.noStrictTools && says("strict", "schema"):
		d.noStrictTools = true
	case says("support tool", "tool choice", "--jinja", "calling is not"):
		d.noTools = true
	default:
		return false
	}
	return true
}
