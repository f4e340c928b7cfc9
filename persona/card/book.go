package card

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"minds/persona"
)

// SillyTavern's ways of using secondary keys.
const (
	andAny = iota
	notAll
	notAny
	andAll
)

// rawEntries reads a list of entries, or an object of them by number.
func rawEntries(book object) []object {
	values, _ := book.get("entries").([]any)
	numbered := asObject(book.get("entries"))
	keys := numbered.keys()
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, key := range keys {
		values = append(values, numbered[key])
	}
	var entries []object
	for _, value := range values {
		if entry := asObject(value); entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func readBook(raw object) *persona.Lorebook {
	book := &persona.Lorebook{
		Name:      raw.text("name"),
		ScanDepth: max(0, raw.number("scan_depth")),
		Budget:    max(0, raw.number("token_budget")),
		Recursive: raw.flag("recursive_scanning"),
	}
	for _, entry := range rawEntries(raw) {
		book.Entries = append(book.Entries, readEntry(entry))
	}
	if book.Entries == nil {
		return nil
	}
	return book
}

var (
	keyNames       = []string{"keys", "key", "keywords"}
	secondaryNames = []string{"secondary_keys", "keysecondary", "secondkey"}
	contentNames   = []string{"content", "entry", "text"}
	labelNames     = []string{"name", "comment", "display_name"}
	orderNames     = []string{"insertion_order", "order", "insertorder", "weight"}
	constantNames  = []string{"constant", "always_active", "force_activation"}
)

func readEntry(raw object) persona.LoreEntry {
	extensions := asObject(raw["extensions"])
	e := persona.LoreEntry{
		Name:          raw.text(labelNames...),
		CaseSensitive: raw.flag("case_sensitive") || extensions.flag("case_sensitive"),
		Constant:      raw.flag(constantNames...),
		Disabled:      raw.flag("disable") || raw.get("enabled") != nil && !raw.flag("enabled"),
		Order:         raw.number(orderNames...),
		Priority:      raw.number("priority"),
	}
	readKeys := func(names []string) []string {
		keys := splitKeys(raw.get(names...))
		for i, key := range keys {
			if raw.flag("use_regex") {
				keys[i] = asPattern(key, e.CaseSensitive)
			}
		}
		return keys
	}
	e.Keys = readKeys(keyNames)
	if secondary := readKeys(secondaryNames); raw.flag("selective") && secondary != nil {
		logic := cmp.Or(raw.number("selectiveLogic"), extensions.number("selectiveLogic"))
		if e.NeedsAll = logic == notAll || logic == andAll; logic == notAll || logic == notAny {
			e.ExceptKeys = secondary
		} else {
			e.SecondaryKeys = secondary
		}
	}
	e.Content = applyDecorators(&e, raw.text(contentNames...))
	return e
}

func splitKeys(value any) []string {
	if text, ok := value.(string); ok && !strings.HasPrefix(text, "/") {
		value = asList(strings.Split(text, ","))
	}
	return asTexts(value)
}

// asPattern leaves a plain word as it is, since SillyTavern sets use_regex on every entry.
func asPattern(key string, caseSensitive bool) string {
	pattern := "/" + key + "/"
	if !caseSensitive {
		pattern += "i"
	}
	if strings.HasPrefix(key, "/") || strings.Contains(key, "{{") || !strings.ContainsAny(key, `\|[(^$*+?`) {
		return key
	}
	if _, err := persona.Pattern(pattern); err != nil {
		return key
	}
	return pattern
}

// applyDecorators acts on V3's @@ lines, and returns the content without them.
func applyDecorators(e *persona.LoreEntry, content string) string {
	for strings.HasPrefix(content, "@@") {
		line, rest, _ := strings.Cut(content, "\n")
		content = strings.TrimSpace(rest)
		switch name, argument, _ := strings.Cut(strings.TrimLeft(line, "@"), " "); name {
		case "activate":
			e.Constant = true
		case "dont_activate":
			e.Disabled = true
		case "additional_keys":
			e.SecondaryKeys = append(e.SecondaryKeys, splitKeys(argument)...)
		case "exclude_keys":
			e.ExceptKeys = append(e.ExceptKeys, splitKeys(argument)...)
		}
	}
	return content
}

func unusedInBook(book object) []string {
	used := slices.Concat(keyNames, secondaryNames, contentNames, labelNames, orderNames, constantNames,
		[]string{"id", "uid", "case_sensitive", "enabled", "disable", "priority", "use_regex", "selective", "selectiveLogic"})
	found := map[string]bool{}
	for _, key := range book.unused("name", "entries", "scan_depth", "token_budget", "recursive_scanning") {
		found["lorebook."+key] = true
	}
	for _, raw := range rawEntries(book) {
		for _, key := range raw.unused(used...) {
			found["lorebook.entries."+key] = true
		}
		if strings.HasPrefix(raw.text(contentNames...), "@@") {
			found["lorebook decorators other than activation and keys"] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// writeBook merges books into the one that a card can hold. What has not been
// edited since it came from source goes out as it came.
func writeBook(books []*persona.Lorebook, source object) object {
	out, first, came := source.clone(), books[0], cmp.Or(readBook(source), &persona.Lorebook{})
	out.update("name", first.Name, came.Name)
	out.update("scan_depth", first.ScanDepth, came.ScanDepth)
	out.update("token_budget", first.Budget, came.Budget)
	out.update("recursive_scanning", first.Recursive, came.Recursive)
	out.require(object{"extensions": map[string]any{}})
	origins, raws := indexEntries(came.Entries), rawEntries(source)
	entries := []any{}
	for _, book := range books {
		for _, e := range book.Entries {
			var raw object
			if i, ok := origins.take(e); ok {
				raw = raws[i]
			}
			entries = append(entries, writeEntry(e, raw))
		}
	}
	out["entries"] = entries
	return out
}

// origins finds the entry of a source card that an entry came from: by its
// content, or if that was edited, by its keys.
type origins struct {
	by    map[string][]int
	taken map[int]bool
}

func marks(e persona.LoreEntry) []string {
	return []string{"content " + e.Content, "keys " + strings.Join(e.Keys, "\n")}
}

func indexEntries(entries []persona.LoreEntry) origins {
	o := origins{map[string][]int{}, map[int]bool{}}
	for i, e := range entries {
		for _, mark := range marks(e) {
			o.by[mark] = append(o.by[mark], i)
		}
	}
	return o
}

func (o origins) take(e persona.LoreEntry) (int, bool) {
	for _, mark := range marks(e) {
		for len(o.by[mark]) > 0 {
			i := o.by[mark][0]
			if o.by[mark] = o.by[mark][1:]; !o.taken[i] {
				o.taken[i] = true
				return i, true
			}
		}
	}
	return 0, false
}

func writeEntry(e persona.LoreEntry, raw object) object {
	out := raw.clone()
	secondary, logic := e.SecondaryKeys, map[bool]int{false: andAny, true: andAll}[e.NeedsAll]
	content := e.Content
	switch {
	case e.ExceptKeys != nil && secondary == nil:
		secondary, logic = e.ExceptKeys, map[bool]int{false: notAny, true: notAll}[e.NeedsAll]
	case e.ExceptKeys != nil:
		content = "@@exclude_keys " + strings.Join(e.ExceptKeys, ",") + "\n" + content
	}
	if raw == nil || !reflect.DeepEqual(readEntry(raw), e) {
		for _, key := range slices.Concat(keyNames, secondaryNames, contentNames, orderNames, constantNames, []string{"disable", "selectiveLogic"}) {
			delete(out, key)
		}
		extensions := asObject(out["extensions"]).clone()
		extensions["selectiveLogic"] = logic
		delete(extensions, "case_sensitive")
		maps.Copy(out, object{
			"name": e.Name, "content": content, "enabled": !e.Disabled, "constant": e.Constant, "priority": e.Priority, "use_regex": false,
			"case_sensitive": e.CaseSensitive, "selective": secondary != nil, "secondary_keys": asList(secondary), "extensions": map[string]any(extensions),
		})
	}
	out.require(object{
		"keys": asList(e.Keys), "content": content, "enabled": !e.Disabled, "insertion_order": e.Order,
		"use_regex": false, "extensions": map[string]any{},
	})
	if secondary != nil {
		out.require(object{"secondary_keys": asList(secondary)})
	}
	return out
}
