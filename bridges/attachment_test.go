package bridges

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

func file(name, mediaType, content string) File {
	return File{Name: name, MediaType: mediaType, Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(content)), nil
	}}
}

func TestFetch(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n..."
	failing := func(context.Context) (io.ReadCloser, error) { return nil, errors.New("gone") }
	forbidden := func(context.Context) (io.ReadCloser, error) { panic("must not be opened") }
	for _, c := range []struct {
		file            File
		mediaType, data string
	}{
		{file("mislabelled.jpg", "image/jpeg", png), "image/png", png},
		{file("fake.png", "image/png", "<html>"), "image/png", ""},
		{file("bom.txt", "Text/Plain; charset=utf-8", "\ufeffhi"), "text/plain", "hi"},
		{file("utf16.TXT", "", "\xff\xfeh\x00i\x00"), "text/plain", "hi"},
		{file("binary.txt", "text/plain", "a\x00b"), "text/plain", ""},
		{file("understated.txt", "text/plain", strings.Repeat("x", MaxTextFileBytes+1)), "text/plain", ""},
		{File{Name: "large.png", MediaType: "image/png", Size: MaxImageBytes + 1, Open: forbidden}, "image/png", ""},
		{File{Name: "a.zip", MediaType: "application/zip", Open: forbidden}, "application/zip", ""},
		{File{Name: "gone.txt", Open: failing}, "", ""},
		{File{Name: "elsewhere.txt"}, "", ""},
	} {
		got := Fetch(t.Context(), []File{c.file})[0]
		if got.Name != c.file.Name || got.MediaType != c.mediaType || string(got.Data) != c.data {
			t.Errorf("%s: got type %q and %d bytes", c.file.Name, got.MediaType, len(got.Data))
		}
	}
}

func TestFetchOnlyNamesFilesPastTheLimit(t *testing.T) {
	got := Fetch(t.Context(), slices.Repeat([]File{file("a.txt", "", "hi")}, MaxFetchedFiles+1))
	if len(got) != MaxFetchedFiles+1 || got[MaxFetchedFiles-1].Data == nil || got[MaxFetchedFiles].Data != nil {
		t.Errorf("got %v", got)
	}
}
