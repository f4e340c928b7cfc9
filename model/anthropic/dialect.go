package anthropic

import (
	"strings"

	"minds/model"
	"minds/model/internal/wire"
)

// dialect is what one model accepts.
type dialect struct {
	// think is the type of thinking that Think asks for. Empty omits it.
	think string
	// lowEffort keeps thinking short on a model where it cannot be turned off.
	lowEffort bool
	// noFormat puts the schema in the prompt, as the model cannot enforce it.
	noFormat bool
}

// guess is the dialect to start from. Up to version 4, models think only when
// asked. Later ones differ in whether thinking can be turned off, and all take a low effort.
func guess(name string) dialect {
	for _, old := range []string{"claude-3", "-4-0", "-4-1", "-4-2", "-4-5"} {
		if strings.Contains(name, old) {
			return dialect{think: "enabled"}
		}
	}
	return dialect{think: "adaptive", lowEffort: strings.HasPrefix(name, "claude-") && !strings.Contains(name, "-4-")}
}

// adapt gives up the feature that a refusal names, if the request used it.
func adapt(d *dialect, req *model.Request, failure *model.Failure) bool {
	says := func(phrases ...string) bool { return wire.Mentions(failure, phrases...) }
	switch {
	case says("signature", "thinking block", "`thinking` block") && wire.Strip(req, dropNative):
		// Thinking is bound to the prompt before it, which changes when the tools do.
		req.Think = false
	case req.Think && d.think == "adaptive" && says("thinking"):
		d.think = "enabled"
	case req.Think && d.think != "" && says("thinking"):
		d.think = ""
	case !req.Think && d.lowEffort && says("effort"):
		d.lowEffort = false
	case req.Schema != nil && !d.noFormat && says("output_config", "output format", "structured output", "schema", "grammar"):
		d.noFormat = true
	default:
		return false
	}
	return true
}

func dropNative(message *model.Message) bool {
	had := message.Native != nil
	message.Native = nil
	return had
}
