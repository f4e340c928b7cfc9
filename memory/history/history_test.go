package history_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"minds/bridges"
	"minds/memory/history"
)

func read(name, content string) ([]history.Line, error) {
	var lines []history.Line
	for l, err := range history.Read(name, strings.NewReader(content)) {
		if err != nil {
			return lines, err
		}
		lines = append(lines, l)
	}
	return lines, nil
}

func mustRead(t *testing.T, name, content string) []history.Line {
	t.Helper()
	lines, err := read(name, content)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func at(minute int) time.Time { return time.Date(2026, 5, 8, 13, minute, 0, 0, time.UTC) }

func TestExports(t *testing.T) {
	type person = bridges.Person
	for name, want := range map[string][]history.Line{
		"discord.json": {
			{ID: "101", Time: at(56), Room: "discord:4411", From: person{ID: "discord:80351", Name: "Ada"},
				Text: "@ben, we moved the launch.", Mentions: []person{{ID: "discord:7", Name: "ben"}}},
			{ID: "102", Time: at(57), Room: "discord:4411", From: person{ID: "discord:8", Name: "Herald", Bot: true},
				Text: "Launch\nFriday", ReplyTo: "101"},
		},
		"element.json": {
			{ID: "$1", Time: at(56), Room: "matrix:!r:x.org", From: person{ID: "matrix:@ada:x.org", Name: "Ada"},
				Text: "Launch on Friday", Mentions: []person{{ID: "matrix:@ben:x.org", Name: "ben"}}},
			{ID: "$2", Time: at(57), Room: "matrix:!r:x.org", From: person{ID: "matrix:@ben:x.org", Name: "ben"}, Text: "Good.", ReplyTo: "$1"},
		},
		"tavern.jsonl": {
			{Time: at(56), From: person{Name: "Luna", Bot: true}, Text: "Hello."},
			{Time: at(57), From: person{Name: "Ada"}, Text: "Evening."},
		},
	} {
		got := mustRead(t, "export", sample(t, name))
		for i := range min(len(got), len(want)) {
			if want[i].ID == "" {
				want[i].ID = got[i].ID
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOnlyAPublicThreadBelongsToItsParent(t *testing.T) {
	for kind, want := range map[string]string{"GuildPublicThread": "discord:9", "GuildPrivateThread": "discord:4411"} {
		if got := mustRead(t, "x.json", strings.Replace(sample(t, "discord.json"), "GuildTextChat", kind, 1))[0].Room; got != want {
			t.Errorf("%s is in %s, want %s", kind, got, want)
		}
	}
}

func TestUntidyFilesReadLikeCleanOnes(t *testing.T) {
	clean := sample(t, "history.jsonl")
	want := mustRead(t, "h.jsonl", clean)
	if len(want) != 4 || want[3].ReplyTo != "41" || want[3].Mentions[0].Name != "Ada" {
		t.Fatalf("read %+v", want)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"bom":     "\ufeff" + clean,
		"utf16":   utf16,
		"crlf":    strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank":   "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"numbers": strings.NewReplacer(`"41"`, "41", `"42"`, "42.0").Replace(clean),
		"keys":    strings.NewReplacer(`"text"`, `"Text"`, `"from"`, `" FROM "`).Replace(clean),
		"array":   "[" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", ",\n") + "]",
		"doubled": clean + clean,
		"h.txt":   clean,
	} {
		if diff := cmp.Diff(want, mustRead(t, name, content)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTimes(t *testing.T) {
	want := time.Date(2026, 5, 28, 13, 56, 0, 0, time.UTC)
	for _, spelling := range []string{
		"2026-05-28 13:56", "2026-05-28t13:56:00z", "2026-05-28T13:56:00", "2026-05-28 15:56:00+02", "2026-05-28T10:26:00.000-0330",
		"2026-05-28 13:56:00 +0000 UTC", "2026/5/28 13:56:00", "20260528T135600Z", "28/05/2026 13:56", "5/28/2026, 1:56:00\u202fPM",
		"28.05.2026 13:56", "May 28, 2026 1:56pm", "28th May 2026 at 1:56 p.m.", "Thu, 28 May 2026 13:56:00 GMT", "28-May-2026 13:56",
		"Thu May 28 2026 15:56:00 GMT+0200 (CEST)", "Thu May 28 13:56:00 2026", "2026年5月28日 13:56",
		"2026-5-28 @13h 56m 00s 0ms", "2026-05-28@13h56m00s", "1779976560", "1779976560000",
	} {
		lines, err := read("h.jsonl", fmt.Sprintf(`{"from":"A","text":"x","time":%q}`, spelling))
		if err != nil || !lines[0].Time.Equal(want) {
			t.Errorf("%s: got %v, %v", spelling, lines, err)
		}
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	const good = `{"id":1,"from":"A","text":"x"}` + "\n\n"
	for content, want := range map[string]string{
		good + `{"from":"A","text":"secret"` + "\n" + good:            "h.jsonl: line 3: not valid JSON",
		good + `{"from":"A","text":"secret`:                           "line 3: the file ends",
		good + `{"text":"secret"}`:                                    `line 3: "from" is missing`,
		good + `{"from":"A","message":"secret"}`:                      `line 3: "text" is missing`,
		good + `{"from":"A","text":["secret"]}`:                       `line 3: "text" must be a string`,
		good + `{"from":"A","text":"x","time":"01/02/2026"}`:          "line 3: the time \"01/02/2026\" could have either",
		good + `{"from":"A","text":"x","time":"2026-02-30"}`:          "cannot be read",
		good + `{"from":"A","text":"x","time":"2026-02-03 9:00 EST"}`: "cannot be read",
		good + `{"from":"A","text":"x","time":"20260203090000"}`:      "cannot be read",
		good + `{"id":1,"from":"A","text":"secret"}`:                  `line 3: the id "1" belongs to a different`,
		good + "{\"from\":\"A\",\"text\":\"caf\xe9\"}":                "line 3: not UTF-8",
		good + `"secret"`: "line 3: expected a JSON object",
		good + `{"text":"` + strings.Repeat("x", 5<<20): "line 3: longer than the limit of 4 MiB",
		good + strings.Repeat("[", 1<<20):               "line 3: not valid JSON",
		`{"name":"a card"}`:                             "line 1: not a known format",
		" \n":                                           "holds no readable messages",
		strings.Replace(sample(t, "discord.json"), `"content": ""`, `"content": 5`, 1): `line 18: "content" cannot be a JSON number`,
		strings.Split(sample(t, "discord.json"), "\n  ],")[0]:                          "the file ends",
	} {
		if _, err := read("h.jsonl", content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.80q: got %v, want %s", content, err, want)
		}
	}
	if _, err := read("export.zip", "PK\x03\x04"); err == nil || !strings.Contains(err.Error(), "unzipped") {
		t.Errorf("a zip gave %v", err)
	}
}

func TestDerivedIDsSurviveNewLines(t *testing.T) {
	const yes, no = `{"from":"A","text":"yes"}` + "\n", `{"from":"A","text":"no"}` + "\n"
	before, after := mustRead(t, "a", yes+yes), mustRead(t, "b", no+yes+no+yes)
	if before[0].ID == before[1].ID || before[0].ID != after[1].ID || before[1].ID != after[3].ID {
		t.Errorf("ids were %v, then %v", before, after)
	}
}

func TestAnExportIsStreamed(t *testing.T) {
	broken := errors.New("disk failed")
	start := `{"messages":[` + strings.Repeat(`{"from":"A","text":"`+strings.Repeat("x", 1000)+`"},`, 5000)
	n := 0
	var last error
	for _, last = range history.Read("big.json", io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken))) {
		n++
	}
	if n != 5001 || !errors.Is(last, broken) {
		t.Errorf("got %d results, ending in %v", n, last)
	}
}

func TestLore(t *testing.T) {
	var got []string
	for _, l := range mustRead(t, "world.MD", "---\nera: third\n---\n# Veyra #\r\n\r\nAn island.\n\n\n\nIt drifts.\n## Law\n### Tides\n"+
		"```\n# not a heading\n```\n## The king is dead\nPeople\n------\n#proud\n\n---\n\nThey fish.") {
		if got = append(got, l.Text); !l.Lore {
			t.Errorf("%q is not lore", l.Text)
		}
	}
	want := []string{"era: third", "Veyra\nAn island.\n\nIt drifts.", "Veyra > Law > Tides\n```\n# not a heading\n```",
		"Veyra > The king is dead", "Veyra > People\n#proud\n\nThey fish."}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLongLoreIsCutWithoutLoss(t *testing.T) {
	for _, unit := range []string{"The tide turns twice a day. ", "潮は日に二度変わる。", "語"} {
		whole := ""
		for _, l := range mustRead(t, "w.txt", "# Sea\n"+strings.Repeat(unit, 500)) {
			text, ok := strings.CutPrefix(l.Text, "Sea\n")
			if whole += text; !ok || len(text) > 800 || !strings.HasSuffix(text, strings.TrimSpace(unit)) {
				t.Fatalf("passage %q", l.Text)
			}
		}
		if n := strings.Count(whole, strings.TrimSpace(unit)); n != 500 {
			t.Errorf("%d of 500 sentences are left", n)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"discord.json", "element.json", "tavern.jsonl", "history.jsonl"} {
		f.Add(sample(f, name))
	}
	f.Add("# A\nb\n===\n```\nc")
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"f.json", "f.md"} {
			lines, _ := read(name, content)
			seen := map[[2]string]bool{}
			for _, l := range lines {
				key := [2]string{l.Room, l.ID}
				if _, err := l.Time.MarshalJSON(); err != nil || l.ID == "" || l.Text == "" || seen[key] || !utf8.ValidString(l.Text) {
					t.Fatalf("%s gave %+v", name, l)
				}
				seen[key] = true
			}
		}
	})
}
