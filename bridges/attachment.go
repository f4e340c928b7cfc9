package bridges

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// fetchTimeout bounds the time that one message's files may hold up a bridge.
const fetchTimeout = 30 * time.Second

var (
	imageTypes     = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	textTypes      = []string{"application/json", "application/xml", "application/yaml", "application/x-yaml", "application/toml"}
	textExtensions = strings.Fields(".txt .md .csv .tsv .log .json .jsonl .yaml .yml .toml .ini .xml .go .py .js .ts .rs .c .h .cpp .java .sh .sql .diff .patch")
)

// File is an attachment as its network describes it, which may be untrue.
type File struct {
	Name, MediaType string
	// Size is 0 if unknown.
	Size int64
	// Open reads it from the network's own media service. It is nil for a file kept elsewhere.
	Open func(ctx context.Context) (io.ReadCloser, error)
}

// Fetch turns one message's files into attachments, reading those that a Mind
// can use within the limits. A file that is too large, fails to download or is
// not what it claims to be is only named.
func Fetch(ctx context.Context, files []File) []Attachment {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var attachments []Attachment
	fetched := 0
	for _, file := range files {
		mediaType, _, _ := strings.Cut(strings.ToLower(file.MediaType), ";")
		a := Attachment{Name: file.Name, MediaType: strings.TrimSpace(mediaType)}
		limit, fill := reader(a)
		if fill != nil && file.Open != nil && file.Size <= limit && fetched < MaxFetchedFiles {
			fetched++
			if data := download(ctx, file, limit); len(data) > 0 {
				fill(&a, data)
			}
		}
		attachments = append(attachments, a)
	}
	return attachments
}

func reader(a Attachment) (limit int64, fill func(*Attachment, []byte)) {
	switch {
	case slices.Contains(imageTypes, a.MediaType):
		return MaxImageBytes, fillImage
	case strings.HasPrefix(a.MediaType, "text/"), slices.Contains(textTypes, a.MediaType),
		slices.Contains(textExtensions, strings.ToLower(path.Ext(a.Name))):
		return MaxTextFileBytes, fillText
	}
	return 0, nil
}

func fillImage(a *Attachment, data []byte) {
	if actual := http.DetectContentType(data); slices.Contains(imageTypes, actual) {
		a.MediaType, a.Data = actual, data
	}
}

// fillText leaves UTF-8 under a text/ media type, so that readers need one test.
func fillText(a *Attachment, data []byte) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return
	}
	a.Data = text
	if !strings.HasPrefix(a.MediaType, "text/") {
		a.MediaType = "text/plain"
	}
}

// download returns nil if the file cannot be read within limit. The cause is
// not logged, since it may hold a signed address.
func download(ctx context.Context, file File, limit int64) []byte {
	var data []byte
	body, err := file.Open(ctx)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(body, limit+1))
		_ = body.Close()
	}
	if err != nil {
		slog.Warn("an attachment could not be downloaded, so it is only named")
	}
	if err != nil || int64(len(data)) > limit {
		return nil
	}
	return data
}
