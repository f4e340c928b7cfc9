// Package wire holds what the providers share: the HTTP client, the reading of
// failures, and the way that an answer is offered as a tool.
package wire

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"minds/model"
)

const (
	responseLimit = 64 << 20
	refusalLimit  = 16 << 10
)

// Redirects are not followed, since they would carry the key elsewhere.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,
	},
}

// do returns every error as a *model.Failure, and every status but success too.
func do(req *http.Request) (*http.Response, error) {
	resp, err := client.Do(req)
	if err != nil {
		return nil, unreachable(req.URL.Host, err)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		resp.Body = http.MaxBytesReader(nil, resp.Body, responseLimit)
		return resp, nil
	}
	defer func() { _ = resp.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, refusalLimit))
	failure := Refusal(resp.StatusCode, body)
	failure.RetryAfter = retryAfter(resp.Header.Get("Retry-After"))
	return nil, failure
}

// Streamed reports whether a response holds events. Some servers ignore the wish for them.
func Streamed(resp *http.Response) bool {
	return strings.Contains(resp.Header.Get("Content-Type"), "event-stream")
}

func unreachable(host string, err error) *model.Failure {
	failure := &model.Failure{
		Fault: model.Unreachable, Cause: "cannot connect to " + host,
		Cure: "start the server, or check the url and the network", Detail: errors.Unwrap(err).Error(),
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		failure.Fault, failure.Cause = model.Misconfigured, "no trusted TLS connection to "+host
		failure.Cure = "check the url's scheme and the server's certificate"
	} else if op, ok := errors.AsType[*net.OpError](err); !ok || op.Op == "read" || op.Op == "write" {
		failure.Fault, failure.Cause, failure.Cure = model.Crashed, "the connection to "+host+" broke", seeServer
	}
	return failure
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
