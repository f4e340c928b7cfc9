package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"minds/model"
)

const seeServer = "see the server's log or status page"

// Mentions reports whether the server's message has one of the lower-case phrases.
func Mentions(failure *model.Failure, phrases ...string) bool {
	detail := strings.ToLower(failure.Detail)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(detail, phrase) })
}

// Refusal reads an error response. The status is 200 for an error that came
// inside a successful response or a stream.
func Refusal(status int, body []byte) *model.Failure {
	failure := &model.Failure{Detail: strings.TrimSpace(string(body))}
	problem := gjson.GetBytes(body, "error")
	if message := problem.Get("message").String(); message != "" {
		failure.Detail = strings.TrimSpace(message + " " + cmp.Or(problem.Get("code").Str, problem.Get("type").Str) +
			" " + problem.Get("metadata.raw").String())
	}
	if status == http.StatusOK {
		status = innerStatus(problem)
	}
	failure.Fault, failure.Cause, failure.Cure = diagnose(status, func(phrases ...string) bool { return Mentions(failure, phrases...) })
	failure.Cause += fmt.Sprintf(" (HTTP %d)", status)
	return failure
}

func innerStatus(problem gjson.Result) int {
	if code := problem.Get("code").Int(); code >= 400 && code < 600 {
		return int(code)
	}
	if kind := problem.Get("type").Str; kind == "overloaded_error" || kind == "rate_limit_error" {
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// diagnose trusts a message's words only where a wrong guess cannot block other
// requests: a message may quote the prompt, and people can write anything.
func diagnose(status int, says func(...string) bool) (fault model.Fault, cause, cure string) {
	const (
		badKey, checkKey   = "the server refused the key", "check key"
		noCredit, addFunds = "the account is out of credit or quota", "add credit at the provider"
	)
	switch {
	case status == http.StatusUnauthorized:
		return model.Misconfigured, badKey, checkKey
	case status == http.StatusPaymentRequired || (status == http.StatusTooManyRequests && says("insufficient_quota")):
		return model.Misconfigured, noCredit, addFunds
	case status == http.StatusTooManyRequests:
		return model.Busy, "the provider's rate limit was reached", "wait, raise the limit or set a fallback"
	case status == http.StatusServiceUnavailable || status == 529:
		return model.Busy, "the server is overloaded or still starting", "wait, or set a fallback"
	case status == http.StatusRequestEntityTooLarge || says("context length", "context_length", "context size", "context window",
		"context limit", "prompt is too long", "maximum number of tokens", "maximum model length"):
		return model.Overlong, "the server found the prompt too long", "set context to the model's real size"
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return model.Crashed, "the server failed", seeServer
	case status < http.StatusBadRequest || status == http.StatusMethodNotAllowed:
		return model.Misconfigured, "the url is not the API's address", "check url, which usually ends in /v1"
	case status == http.StatusNotFound:
		return model.Refused, "the server has no such model or path", "check model, and that url ends in /v1; with Ollama, pull the model"
	case says("credit balance"):
		return model.Refused, noCredit, addFunds
	case status == http.StatusForbidden || says("api key"):
		return model.Refused, "the server denied access", "check key, and its rights to this model"
	}
	return model.Refused, "the server called the request invalid", "run `minds check` for its reason"
}

// Unreadable turns an error into a failure, unless it holds one. Decoders
// quote what they read, so their words go no further.
func Unreadable(err error) error {
	if failure, ok := errors.AsType[*model.Failure](err); ok {
		return failure
	}
	return &model.Failure{
		Fault: model.Crashed, Cause: "the server's response was cut off or not in the provider's format",
		Cure: "check provider and url, and " + seeServer,
	}
}

// Declined is the failure for an answer that the model or its filter withheld.
func Declined() error {
	return &model.Failure{Fault: model.Declined, Cause: "the model or its content filter declined to answer"}
}
