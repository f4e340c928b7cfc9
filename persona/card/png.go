package card

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	_ "image/gif"  // for avatars
	_ "image/jpeg" // for avatars
	"image/png"
	"io"
	"slices"
	"strings"

	"minds/config"
	"minds/persona"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	maxChunks    = 100_000
	maxPixels    = 40_000_000
)

type chunk struct {
	kind string
	data []byte
}

// splitPNG returns the chunks other than IEND, which some tools write a card after.
// It reports whether the picture reached its end.
func splitPNG(data []byte) (chunks []chunk, whole bool) {
	rest := bytes.TrimPrefix(data, []byte(pngSignature))
	for len(rest) >= 12 && len(chunks) < maxChunks {
		size := int64(binary.BigEndian.Uint32(rest))
		if size > int64(len(rest)-12) {
			break
		}
		if c := (chunk{string(rest[4:8]), rest[8 : 8+size]}); c.kind == "IEND" {
			whole = true
		} else if !whole || c.isText() {
			chunks = append(chunks, c)
		}
		rest = rest[12+size:]
	}
	return chunks, whole
}

func joinPNG(chunks []chunk) []byte {
	out := []byte(pngSignature)
	for _, c := range append(chunks, chunk{kind: "IEND"}) {
		out = binary.BigEndian.AppendUint32(out, uint32(len(c.data)))
		start := len(out)
		out = append(append(out, c.kind...), c.data...)
		out = binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
	}
	return out
}

func (c chunk) isText() bool { return c.kind == "tEXt" || c.kind == "zTXt" || c.kind == "iTXt" }

func withoutText(chunks []chunk) []chunk {
	return slices.DeleteFunc(slices.Clone(chunks), chunk.isText)
}

// cardJSON undoes a text chunk's compression, if any, and its base64.
func (c chunk) cardJSON() ([]byte, error) {
	_, text, _ := bytes.Cut(c.data, []byte{0})
	compressed := c.kind == "zTXt"
	if compressed && len(text) > 0 {
		text = text[1:]
	}
	if c.kind == "iTXt" && len(text) > 2 {
		parts := bytes.SplitN(text[2:], []byte{0}, 3) // language, translated keyword, text
		compressed, text = text[0] == 1, parts[len(parts)-1]
	}
	if compressed {
		reader, err := zlib.NewReader(bytes.NewReader(text))
		if err == nil {
			text, err = readPart(reader)
		}
		if err != nil {
			return nil, fmt.Errorf("the card in this PNG: %w", err)
		}
	}
	if text = bytes.TrimSpace(text); bytes.HasPrefix(text, []byte("{")) {
		return text, nil
	}
	data, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(text, "="))
	if err != nil {
		return nil, errors.New("the card in this PNG is not valid base64")
	}
	return data, nil
}

func readPart(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, maxPartSize+1))
	if len(data) > maxPartSize {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MB", maxPartSize>>20)
	}
	return data, err
}

func (c *Card) readPNG(data []byte) error {
	chunks, whole := splitPNG(data)
	err := errors.New("this PNG holds no card; sites that resize pictures strip it, so download the original file")
	if !whole {
		err = errors.New("this PNG is cut short; download it again")
	}
	for _, keyword := range []string{"ccv3\x00", "chara\x00"} {
		i := slices.IndexFunc(chunks, func(c chunk) bool {
			return c.isText() && strings.EqualFold(string(c.data[:min(len(c.data), len(keyword))]), keyword)
		})
		if i < 0 {
			continue
		}
		var text []byte
		if text, err = chunks[i].cardJSON(); err == nil {
			err = c.readJSON(text, "PNG")
		}
		if err == nil {
			break
		}
		*c = Card{file: c.file, Notes: []string{"its V3 data is damaged, so its V2 data is used"}}
	}
	if err == nil && whole {
		c.setAvatar(joinPNG(withoutText(chunks)))
	} else if err == nil {
		c.note("its picture is cut short, and was left out")
	}
	return err
}

// ExportPNG puts the card of ExportJSON into the persona's avatar, or into a
// plain picture if it has none that can be made a PNG. A V3 picture also holds
// the V2 card, for older programs.
func ExportPNG(library *persona.Library, id string, version Version) ([]byte, error) {
	var cards []chunk
	for v := V2; v <= version; v++ {
		text, err := ExportJSON(library, id, v)
		if err != nil {
			return nil, err
		}
		keyword := map[Version]string{V2: "chara\x00", V3: "ccv3\x00"}[v]
		cards = append(cards, chunk{"tEXt", base64.StdEncoding.AppendEncode([]byte(keyword), text)})
	}
	var avatar []byte
	if path := library.Avatar(id); path != "" {
		var err error
		if avatar, err = config.ReadFile(path, maxPartSize); err != nil {
			return nil, err
		}
	}
	chunks, _ := splitPNG(asPNG(avatar, id))
	return joinPNG(append(withoutText(chunks), cards...)), nil
}

func asPNG(avatar []byte, id string) []byte {
	size, format, err := image.DecodeConfig(bytes.NewReader(avatar))
	if err == nil && format == "png" {
		return avatar
	}
	tint := crc32.ChecksumIEEE([]byte(id))
	var picture image.Image = image.NewPaletted(image.Rect(0, 0, 400, 600),
		color.Palette{color.RGBA{64 + uint8(tint)/2, 64 + uint8(tint>>8)/2, 64 + uint8(tint>>16)/2, 255}})
	if err == nil && size.Width*size.Height <= maxPixels {
		if decoded, _, err := image.Decode(bytes.NewReader(avatar)); err == nil && !decoded.Bounds().Empty() {
			picture = decoded
		}
	}
	var out bytes.Buffer
	_ = png.Encode(&out, picture) // it fails only for an empty picture
	return out.Bytes()
}
