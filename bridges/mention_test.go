package bridges

import (
	"strings"
	"testing"
)

var present = []Person{
	{ID: "1", Name: "Ada"}, {ID: "2", Name: "Ada Lee"}, {ID: "3", Name: "Sam"}, {ID: "4", Name: "sam"},
	{ID: "5", Name: "小明"}, {Name: "Luna"},
}

func angled(p Person) string {
	if p.ID == "" {
		return ""
	}
	return "<" + p.ID + ">"
}

func TestMention(t *testing.T) {
	for text, want := range map[string]string{
		"@ada, meet @Ada Lee. @Ada's":  "<1>, meet <2>. <1>'s",
		"你好@小明你好":                      "你好<5>你好",
		"`@Ada` @Ada ``a ` @Ada``":     "`@Ada` <1> ``a ` @Ada``",
		"```\n@Ada\n```\n@Ada: ` @Ada": "```\n@Ada\n```\n<1>: ` <1>",
	} {
		if got, _ := Mention(text, present, angled); got != want {
			t.Errorf("Mention(%q) = %q, want %q", text, got, want)
		}
	}
	const untouched = "@Adam x@Ada https://example.org/@Ada @Ada:example.org @Sam @Luna Ada @"
	if got, who := Mention(untouched, present, angled); got != untouched || who != nil {
		t.Errorf("got %q, mentioning %v", got, who)
	}
	if _, who := Mention("@Ada @ada", present, angled); len(who) != 1 || who[0].ID != "1" {
		t.Errorf("mentioned %v", who)
	}
}

func TestDefuse(t *testing.T) {
	got := strings.ReplaceAll(Defuse("@everyone _@Here_ `@room` @roommate"), "\u200b", "|")
	if want := "@|everyone _@|Here_ `@|room` @roommate"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzMention(f *testing.F) {
	f.Add("`a` @Ada\n```\n@Ada")
	f.Fuzz(func(t *testing.T, text string) {
		if got, who := Mention(text, present, angled); len(who) == 0 && got != text {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
