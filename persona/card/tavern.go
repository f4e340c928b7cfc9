package card

import (
	"encoding/base64"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"minds/config"
	"minds/persona"
)

// extensionKey is where an export keeps the persona in its own form.
const extensionKey = "minds"

// spellings gives each field of a card its name in the specification, and then
// the names that other programs write.
var spellings = map[string][]string{
	"name":                      {"name", "char_name"},
	"nickname":                  {"nickname"},
	"description":               {"description", "char_persona"},
	"personality":               {"personality", "persona"},
	"scenario":                  {"scenario", "world_scenario"},
	"first_mes":                 {"first_mes", "char_greeting", "greeting", "first_message"},
	"mes_example":               {"mes_example", "example_dialogue", "sample_chat", "definition"},
	"system_prompt":             {"system_prompt"},
	"post_history_instructions": {"post_history_instructions"},
	"alternate_greetings":       {"alternate_greetings"},
	"group_only_greetings":      {"group_only_greetings"},
	"character_book":            {"character_book"},
}

func (c *Card) readJSON(data []byte, container string) error {
	root, err := parseJSON(c.file, data)
	if err != nil {
		return err
	}
	version, fields := unwrap(root)
	c.Format = version + " card (" + container + ")"
	if book := standaloneBook(root, fields); book != nil {
		c.Format, c.loreOnly = "lorebook", true
		fields = object{"name": book.text("name"), "character_book": map[string]any(book)}
	}
	c.source, c.Persona = fields, fromFields(fields)
	if reflect.DeepEqual(c.Persona, &persona.Persona{}) || c.loreOnly && c.Persona.Lorebook == nil {
		return errors.New("this JSON has none of the fields of a character card or a lorebook")
	}
	c.restoreNative()
	c.listUnused()
	if _, encoded, ok := strings.Cut(iconURI(fields), ";base64,"); ok && container == "JSON" {
		picture, _ := base64.StdEncoding.DecodeString(encoded)
		c.setAvatar(picture)
	}
	return nil
}

// unwrap returns the version and the fields, which V2 and V3 keep under data.
// A V1 field beside data is used when data lacks it.
func unwrap(root object) (string, object) {
	data := asObject(root.get("data", "character"))
	if data == nil {
		return "V1", root
	}
	fields := data.clone()
	for key, names := range spellings {
		if value := root.get(names...); value != nil && fields.get(names...) == nil {
			fields[key] = value
		}
	}
	if strings.Contains(strings.ToLower(root.text("spec")), "v3") {
		return "V3", fields
	}
	return "V2", fields
}

func standaloneBook(root, fields object) object {
	if entries, ok := root["data"].([]any); ok {
		return object{"name": root["name"], "entries": entries}
	}
	if fields.get("entries") != nil && fields.get("first_mes", "personality") == nil {
		return fields
	}
	return nil
}

func (o object) field(key string) any { return o.get(spellings[key]...) }

func fromFields(fields object) *persona.Persona {
	prose := func(key string) config.Prose { return config.Prose(asText(fields.field(key))) }
	return &persona.Persona{
		Name:           tidyName(asText(fields.field("name"))),
		Nickname:       tidyName(asText(fields.field("nickname"))),
		Description:    prose("description"),
		Personality:    prose("personality"),
		Scenario:       prose("scenario"),
		Direction:      prose("system_prompt"),
		Reminder:       prose("post_history_instructions"),
		Examples:       splitExamples(asText(fields.field("mes_example"))),
		Greetings:      append(asTexts(asText(fields.field("first_mes"))), asTexts(fields.field("alternate_greetings"))...),
		GroupGreetings: asTexts(fields.field("group_only_greetings")),
		Lorebook:       readBook(asObject(fields.field("character_book"))),
	}
}

const ownLine = "{{char}}: "

func splitExamples(text string) []string {
	var examples []string
	for _, block := range regexp.MustCompile(`(?i)<START>|END_OF_DIALOG`).Split(text, -1) {
		if block = strings.TrimSpace(block); !strings.Contains(block, "\n") {
			block = strings.TrimSpace(strings.TrimPrefix(block, ownLine))
		}
		if block != "" {
			examples = append(examples, block)
		}
	}
	return examples
}

// toFields gives every text field of a card: a string, or a list of strings.
func toFields(p *persona.Persona) object {
	var examples []string
	for _, example := range p.Examples {
		if example = strings.TrimSpace(example); !strings.Contains(example, "\n") && !strings.HasPrefix(example, "{{user}}:") {
			example = ownLine + example
		}
		examples = append(examples, "<START>\n"+example)
	}
	first := min(1, len(p.Greetings))
	return object{
		"name":                      p.Name,
		"nickname":                  p.Nickname,
		"description":               p.Portrait(),
		"personality":               string(p.Personality),
		"scenario":                  p.Setting(),
		"system_prompt":             string(p.Direction),
		"post_history_instructions": string(p.Reminder),
		"mes_example":               strings.Join(examples, "\n"),
		"first_mes":                 strings.Join(p.Greetings[:first], ""),
		"alternate_greetings":       asList(p.Greetings[first:]),
		"group_only_greetings":      asList(p.GroupGreetings),
	}
}

func asList(texts []string) []any {
	list := []any{}
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}

// restoreNative takes up the persona that an export of ours carries, but only
// if it says just what the card shows: it can neither hide text nor undo edits.
func (c *Card) restoreNative() {
	extensions := asObject(c.source["extensions"]).clone()
	text, ok := asObject(extensions[extensionKey])["persona"].(string)
	if !ok {
		return
	}
	delete(extensions, extensionKey)
	c.source["extensions"] = map[string]any(extensions)
	native, err := persona.Parse(extensionKey, text)
	if err != nil || !reflect.DeepEqual(toFields(fromFields(toFields(native))), toFields(c.Persona)) {
		c.note("it was changed after Minds exported it, so its visible fields are used and its temperament scores are not")
		return
	}
	native.Lorebook = c.Persona.Lorebook
	c.Persona = native
}

func (c *Card) listUnused() {
	used := slices.Concat(slices.Collect(maps.Values(spellings))...)
	c.Unused = c.source.unused(append(used, "extensions", "spec", "spec_version")...)
	for _, key := range asObject(c.source["extensions"]).unused() {
		c.Unused = append(c.Unused, "extensions."+key)
	}
	c.Unused = append(c.Unused, unusedInBook(asObject(c.source.field("character_book")))...)
	for i, key := range c.Unused {
		c.Unused[i] = tidyName(key)
	}
	if book := c.source.field("character_book"); book != nil && c.Persona.Lorebook == nil {
		c.note("its lorebook has no entries that can be read")
	}
	if c.Persona.Direction != "" || c.Persona.Reminder != "" {
		c.note("its instructions became direction and reminder, which add to the host's own and never replace them")
	}
	if uri := iconURI(c.source); strings.HasPrefix(uri, "http") {
		c.note("its picture is at a web address, which is not fetched")
	}
}

// iconURI is the address of the main icon, or else of the first.
func iconURI(fields object) string {
	assets, _ := fields.get("assets").([]any)
	uri := fields.text("avatar")
	for _, value := range slices.Backward(assets) {
		if asset := asObject(value); asset.text("type") == "icon" {
			if uri = asset.text("uri"); asset.text("name") == "main" {
				break
			}
		}
	}
	return uri
}
