package persona

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"minds/config"
	"minds/model"
)

const maxMacroDepth = 4

var (
	nameMacros = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)<(?:bot|char|user)>|\{\{\s*(?:char|user)\s*\}\}`)
	})
	// innerMacros matches a macro with no other inside it.
	innerMacros   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[^{}]*\}\}`) })
	originalMacro = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\{\{original\}\}`) })
)

// withoutOriginal drops {{original}}: a card adds to the host's instructions and never replaces them.
func withoutOriginal(text config.Prose) string {
	if text == "" {
		return ""
	}
	return strings.TrimSpace(originalMacro().ReplaceAllString(string(text), ""))
}

// expand replaces the macros of character cards. Chance is drawn from the
// persona's name and the macro, so that the prompt stays the same between turns.
// No macro reads anything outside the text.
func (p *Persona) expand(text, user string) string {
	if !strings.ContainsAny(text, "{<") {
		return model.Plain(text)
	}
	// Names wait as single characters, so that nothing in them is read as a macro.
	const charMark, userMark = "\uE002", "\uE003"
	text = nameMacros().ReplaceAllStringFunc(text, func(macro string) string {
		if strings.Contains(strings.ToLower(macro), "user") {
			return userMark
		}
		return charMark
	})
	for range maxMacroDepth {
		text = innerMacros().ReplaceAllStringFunc(text, p.evaluate)
	}
	user = cmp.Or(shortName(user), "the other person")
	return model.Plain(strings.NewReplacer(charMark, cmp.Or(p.Nickname, p.Name), userMark, user).Replace(text))
}

func (p *Persona) evaluate(macro string) string {
	name, argument := splitMacro(macro)
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(p.Name + macro))
	chance := int(hash.Sum32() >> 8)
	switch strings.ToLower(name) {
	case "random", "pick":
		options := splitOptions(argument)
		return strings.TrimSpace(options[chance%len(options)])
	case "roll":
		return roll(strings.ToLower(strings.Trim(argument, ": ")), chance)
	case "reverse":
		runes := []rune(strings.TrimPrefix(argument, ":"))
		slices.Reverse(runes)
		return string(runes)
	case "newline":
		return "\n"
	}
	if unsupported(name, macro) || strings.HasPrefix(name, "//") || slices.Contains(silentMacros, strings.ToLower(name)) {
		return ""
	}
	return strings.TrimSpace(macro[2 : len(macro)-2]) // authors put names in braces too
}

var (
	activeMacros = []string{"random", "pick", "roll", "reverse"}
	silentMacros = []string{"comment", "hidden_key", "original", "trim", "noop"}
	hostMacros   = []string{
		"time", "date", "weekday", "isotime", "isodate", "idle_duration", "model", "input", "persona", "description",
		"personality", "scenario", "group", "lastmessage", "lastusermessage", "lastcharmessage", "else",
	}
)

// unsupported reports whether a macro asks for another program's state or scripting.
func unsupported(name, macro string) bool {
	name = strings.ToLower(name)
	if strings.HasPrefix(name, "//") || slices.Contains(activeMacros, name) || slices.Contains(silentMacros, name) {
		return false
	}
	return slices.Contains(hostMacros, name) || strings.ContainsAny(macro, ":#/$?")
}

// DroppedMacros lists the names of the macros in text that mean nothing here.
func DroppedMacros(text string) []string {
	var names []string
	for _, macro := range innerMacros().FindAllString(text, -1) {
		if name, _ := splitMacro(macro); unsupported(name, macro) {
			names = append(names, shortName(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func splitMacro(macro string) (name, argument string) {
	name = strings.TrimSpace(macro[2 : len(macro)-2])
	if i := strings.IndexAny(name, ": "); i >= 0 {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// splitOptions reads "a,b" with \, for a comma, or ":a::b".
func splitOptions(argument string) []string {
	if rest, ok := strings.CutPrefix(argument, ":"); ok {
		return strings.Split(rest, "::")
	}
	return strings.Split(strings.NewReplacer(`\,`, ",", ",", "\x00").Replace(argument), "\x00")
}

// roll reads "6", "d6", "2d6" or "2d6+1".
func roll(dice string, chance int) string {
	count, bonus := 1, 0
	if i := strings.IndexAny(dice, "+-"); i > 0 {
		bonus, _ = strconv.Atoi(dice[i:])
		dice = dice[:i]
	}
	if before, after, ok := strings.Cut(dice, "d"); ok {
		count, _ = strconv.Atoi(cmp.Or(before, "1"))
		dice = after
	}
	sides, _ := strconv.Atoi(dice)
	if sides < 1 || sides > 1e6 || count < 1 || count > 1000 {
		return ""
	}
	return strconv.Itoa(count + chance%(count*(sides-1)+1) + bonus)
}
