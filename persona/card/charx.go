package card

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on a CHARX archive, of which only card.json and the icon are unpacked.
const (
	maxArchiveFiles = 20_000
	maxUnpackedSize = 512 << 20
)

func (c *Card) readCHARX(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("this is not a whole CHARX archive: %w", err)
	}
	if err := checkArchive(archive); err != nil {
		return err
	}
	text, err := unpack(archive, sourceName)
	if err != nil {
		return err
	}
	if err := c.readJSON(text, "CHARX"); err != nil {
		return err
	}
	others := len(slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool { return f.Mode().IsDir() })) - 1
	if scheme, path, _ := strings.Cut(iconURI(c.source), "://"); scheme == "embeded" || scheme == "embedded" {
		if climbs(path) {
			return fmt.Errorf("its picture's path %.80q leads outside the archive", path)
		}
		if picture, err := unpack(archive, path); err != nil {
			c.note("its picture was left out: %v", err)
		} else {
			c.setAvatar(picture)
			others--
		}
	}
	if others > 0 {
		c.note("other files in the archive were left out: %d", others)
	}
	return nil
}

func checkArchive(archive *zip.Reader) error {
	if len(archive.File) > maxArchiveFiles {
		return fmt.Errorf("the archive holds more than the limit of %d files", maxArchiveFiles)
	}
	var total uint64
	for _, file := range archive.File {
		if climbs(file.Name) {
			return fmt.Errorf("the path %.80q leads outside the archive", file.Name)
		}
		if total += min(file.UncompressedSize64, maxUnpackedSize+1); total > maxUnpackedSize {
			return fmt.Errorf("the archive unpacks to more than the limit of %d MB", maxUnpackedSize>>20)
		}
	}
	return nil
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// climbs judges a path as any system would read it.
func climbs(path string) bool {
	path = slashed(path)
	return strings.HasPrefix(path, "/") || strings.Index(path, ":/") == 1 || slices.Contains(strings.Split(path, "/"), "..")
}

func unpack(archive *zip.Reader, name string) ([]byte, error) {
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.TrimPrefix(slashed(f.Name), "./"), slashed(name)) && f.Mode().IsRegular()
	})
	if i < 0 {
		return nil, fmt.Errorf("the archive has no %.80q", name)
	}
	reader, err := archive.File[i].Open()
	var data []byte
	if err == nil {
		defer func() { _ = reader.Close() }()
		data, err = readPart(reader)
	}
	if err != nil {
		return nil, fmt.Errorf("%.80q in the archive: %w", name, err)
	}
	return data, nil
}
