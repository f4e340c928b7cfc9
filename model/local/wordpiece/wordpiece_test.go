package wordpiece

import (
	"slices"
	"strings"
	"testing"
)

var vocabulary = strings.Fields("[UNK] [CLS] [SEP] un ##aff ##able ##a a cafe Café , [ ] sep 猫 ##s")

func tokenizer(t testing.TB, options Options) *Tokenizer {
	t.Helper()
	tokenizer, err := New(strings.Join(vocabulary, "\r\n"), options)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestSplitting(t *testing.T) {
	for _, c := range []struct {
		text, want string
		cased      bool
	}{
		{text: "Unaffable, CAFÉS", want: "un ##aff ##able , cafe ##s"},
		{text: "Café cafe", want: "Café cafe", cased: true},
		{text: "unaffx a", want: "[UNK] a"},
		{text: "a猫犬a", want: "a 猫 [UNK] a"},
		{text: "u\x00n\u200b\xffa\u00a0a", want: "un ##a a"},
		{text: "[SEP]", want: "[ sep ]"},
		{text: strings.Repeat("a", 5000) + " a", want: "[UNK] a"},
		{text: strings.Repeat("a ", 20), want: "a a a a a a a a"},
		{text: " \n"},
	} {
		var got []string
		for _, id := range tokenizer(t, Options{Lower: !c.cased}).Append(nil, c.text, 8) {
			got = append(got, vocabulary[id])
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%.30q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAVocabularyNeedsItsSpecialTokens(t *testing.T) {
	if _, err := New("[UNK]\n[CLS]\n", Options{}); err == nil || !strings.Contains(err.Error(), "[SEP]") {
		t.Errorf("got %v", err)
	}
}

func FuzzAppend(f *testing.F) {
	f.Add("Unaffable, cafés 猫\xff한국어 [SEP]", uint8(3))
	tokenizer := tokenizer(f, Options{Lower: true})
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		whole, cut := tokenizer.Append(nil, text, 1<<30), tokenizer.Append(nil, text, int(limit))
		if !slices.Equal(cut, whole[:min(len(whole), int(limit))]) {
			t.Errorf("%v is not the first %d of %v", cut, limit, whole)
		}
		if slices.Contains(whole, tokenizer.Start) || slices.Contains(whole, tokenizer.Separator) {
			t.Errorf("text became a special token: %v", whole)
		}
	})
}
