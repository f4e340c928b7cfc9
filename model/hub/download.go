package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	connectTimeout = 5 * time.Second
	// A mirror may be silent for a while as it fetches the file itself.
	silenceTimeout = 2 * time.Minute
	// Smaller files arrive too quickly to be worth a word.
	announcedSize = 1 << 20
)

var (
	errSilent = errors.New("the hub stopped sending")

	client = &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: 2 * connectTimeout,
		DisableKeepAlives:   true,
		DisableCompression:  true,
	}}
)

type download struct {
	repo, file, path string
	progress         io.Writer
}

// The bytes so far, and the version of the file that they belong to.
func (d download) partial() string { return d.path + ".partial" }
func (d download) etag() string    { return d.path + ".etag" }

func (d download) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(silenceTimeout, func() { cancel(errSilent) })
	defer silence.Stop()

	reply, err := d.request(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	out, err := d.openPartial(reply)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.MultiWriter(out, postponer{silence}, d.meter(reply.ContentLength)), reply.Body)
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	_ = os.Remove(d.etag())
	return os.Rename(d.partial(), d.path)
}

func (d download) request(ctx context.Context) (*http.Response, error) {
	address, err := url.JoinPath(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), d.repo, "resolve/main", d.file)
	if err != nil {
		return nil, fmt.Errorf("HF_ENDPOINT is not a URL: %w", errors.Unwrap(err))
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	etag, _ := os.ReadFile(d.etag())
	if have, err := os.Stat(d.partial()); err == nil && len(etag) > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", have.Size()))
		req.Header.Set("If-Range", string(etag))
	}
	reply, err := client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("reach %s: %w", req.URL.Host, errors.Unwrap(err))
	}
	if reply.StatusCode == http.StatusOK || reply.StatusCode == http.StatusPartialContent {
		return reply, nil
	}
	_ = reply.Body.Close()
	switch reply.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable:
		if os.Remove(d.partial()) == nil {
			return d.request(ctx)
		}
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return nil, fmt.Errorf("%w (HTTP %d)", ErrNotServed, reply.StatusCode)
	}
	return nil, fmt.Errorf("%s answered HTTP %d", req.URL.Host, reply.StatusCode)
}

func (d download) openPartial(reply *http.Response) (*os.File, error) {
	if reply.StatusCode == http.StatusPartialContent {
		return os.OpenFile(d.partial(), os.O_WRONLY|os.O_APPEND, 0)
	}
	// Emptied first, so that old bytes never stand under the new version's tag.
	out, err := os.Create(d.partial())
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(d.etag(), []byte(reply.Header.Get("ETag")), 0o600); err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return out, nil
}

// meter announces a download of size bytes, and returns what counts them.
func (d download) meter(size int64) io.Writer {
	if d.progress == nil || size < announcedSize {
		return io.Discard
	}
	if file, ok := d.progress.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		_, _ = fmt.Fprintf(d.progress, "Downloading %s (%d MB)\n", d.repo, size/1e6)
		return io.Discard
	}
	return progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(d.progress),
		progressbar.OptionSetDescription(path.Base(d.repo)),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionFullWidth(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}

// postponer puts off a timer with each write.
type postponer struct{ timer *time.Timer }

func (p postponer) Write(b []byte) (int, error) {
	p.timer.Reset(silenceTimeout)
	return len(b), nil
}
