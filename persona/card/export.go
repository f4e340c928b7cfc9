package card

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"minds/config"
	"minds/persona"
)

// Version is a version of the card specification.
type Version int

// The versions that can be exported.
const (
	V2 Version = 2
	V3 Version = 3
)

// ExportJSON makes a card of a persona. It reads only the persona's folder, so
// nothing that the Mind has learned, in private or anywhere else, can be in it.
func ExportJSON(library *persona.Library, id string, version Version) ([]byte, error) {
	if err := library.Problem(id); err != nil {
		return nil, err
	}
	p, err := library.Get(id)
	if err != nil {
		return nil, err
	}
	source, err := loadSource(library, id)
	if err != nil {
		return nil, err
	}
	return object{
		"spec":         fmt.Sprintf("chara_card_v%d", version),
		"spec_version": fmt.Sprintf("%d.0", version),
		"data":         exportFields(p, source, version),
	}.json(), nil
}

// exportFields lays the persona over the card that it came from, if any.
func exportFields(p *persona.Persona, source object, version Version) object {
	imported := fromFields(source)
	out, fields, came := source.clone(), toFields(p), toFields(imported)
	// Where a card has no first greeting an alternate stands in, so the two fields change together.
	if !slices.Equal(p.Greetings, imported.Greetings) {
		came["first_mes"], came["alternate_greetings"] = nil, nil
	} else {
		out.require(object{"first_mes": asText(source.field("first_mes"))})
	}
	for key, value := range fields {
		if !reflect.DeepEqual(value, came[key]) {
			for _, name := range spellings[key] {
				delete(out, name)
			}
		}
		optional := key == "nickname" || key == "group_only_greetings" && version == V2
		if !optional || !empty(value) {
			out.require(object{key: value})
		}
	}
	out.require(object{"creator_notes": "", "creator": "", "character_version": "", "tags": []any{}, "extensions": map[string]any{}})
	if books := p.Lorebooks(); len(books) > 0 {
		out["character_book"] = writeBook(books, asObject(source.field("character_book")))
	} else if imported.Lorebook != nil {
		delete(out, "character_book")
	}
	native := *p
	native.Lorebook = nil
	if text := config.Encode(native); text != config.Encode(fromFields(fields)) {
		extensions := asObject(out["extensions"]).clone()
		extensions[extensionKey] = object{"persona": text}
		out["extensions"] = extensions
	}
	return out
}

// update sets a key only if its value has changed since it was read.
func (o object) update(key string, value, was any) {
	if value != was {
		o[key] = value
	}
}

// require sets each key that is missing, or whose value is not of the type wanted.
func (o object) require(wanted object) {
	for key, value := range wanted {
		_, isNumber := o[key].(json.Number)
		_, wantsNumber := value.(int)
		if reflect.TypeOf(o[key]) == reflect.TypeOf(value) || isNumber && wantsNumber {
			continue
		}
		switch _, wantsList := value.([]any); {
		case value == "":
			value = asText(o[key])
		case wantsList && empty(value):
			value = asList(splitKeys(o[key]))
		}
		o[key] = value
	}
}
