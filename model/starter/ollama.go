package starter

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"minds/config"
)

// ollamaURL reads OLLAMA_HOST, in which the scheme, host and port are each optional.
func ollamaURL() string {
	given := strings.TrimRight(strings.TrimSpace(os.Getenv("OLLAMA_HOST")), "/")
	if strings.Contains(given, "://") {
		return given
	}
	address := url.URL{Host: given}
	host := address.Hostname()
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, cmp.Or(address.Port(), "11434"))
}

// fromOllama takes the newest chat model that runs on the Ollama machine itself.
func fromOllama(ctx context.Context, progress io.Writer) (Found, bool) {
	var tags struct {
		Models []struct {
			Name       string
			RemoteHost string `json:"remote_host"`
			Details    struct{ Family string }
		}
	}
	base := ollamaURL()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if get(ctx, base+"/api/tags", func(body io.Reader) error { return json.NewDecoder(body).Decode(&tags) }) != nil {
		return Found{}, false
	}
	for _, m := range tags.Models {
		settings := config.Model{URL: base + "/v1", Model: m.Name, Context: 4096}
		if m.RemoteHost != "" || strings.Contains(m.Name, "embed") || strings.Contains(m.Details.Family, "bert") || settings.Check() != nil {
			continue
		}
		return Found{Model: settings, Stop: func() {}, Note: fmt.Sprintf(
			"Using %q from your Ollama. To use a stronger model, %s.", m.Name, howToChange,
		)}, true
	}
	fmt.Fprintln(progress, "Not using Ollama: it has no chat model.")
	return Found{}, false
}

// get passes the body of a successful response to read.
func get(ctx context.Context, address string, read func(io.Reader) error) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered HTTP %d", address, resp.StatusCode)
	}
	return read(resp.Body)
}
