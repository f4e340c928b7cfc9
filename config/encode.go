package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// Encode writes a struct of text, numbers, lists and Facts as YAML that Decode
// reads back exactly, leaving out empty fields. The YAML library's own encoder
// does not promise that for text as untidy as a character card's.
func Encode(value any) string {
	return strings.TrimPrefix(encode(reflect.ValueOf(value), ""), "\n") + "\n"
}

// encode returns what follows a colon or a dash. Indent is that of any further lines.
func encode(v reflect.Value, indent string) string {
	v = reflect.Indirect(v)
	var out strings.Builder
	switch {
	case v.Type() == reflect.TypeFor[Facts]():
		return encodeFacts(v.Interface().(Facts), indent)
	case v.Kind() == reflect.Struct:
		for _, field := range fieldsOf(v.Type()) {
			if value := v.FieldByIndex(field.index); !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0) {
				out.WriteString("\n" + indent + field.key + ":" + encode(value, indent+"  "))
			}
		}
		if out.Len() == 0 {
			return " {}"
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			item := strings.TrimLeft(encode(v.Index(i), indent+"  "), "\n ")
			out.WriteString("\n" + indent + "- " + item)
		}
	case v.Kind() == reflect.String:
		return " " + encodeText(v.String(), indent)
	default:
		return fmt.Sprint(" ", v.Interface())
	}
	return out.String()
}

// encodeFacts uses a list when the facts cannot be the keys of one mapping.
func encodeFacts(facts Facts, indent string) string {
	dash, seen := "", map[string]bool{"": true}
	for _, fact := range facts {
		if seen[fact.Key] {
			dash = "- "
		}
		seen[fact.Key] = true
	}
	var out strings.Builder
	for _, fact := range facts {
		out.WriteString("\n" + indent + dash)
		if fact.Key != "" {
			out.WriteString(encodeLine(fact.Key) + ": ")
		}
		out.WriteString(encodeText(fact.Value, indent+"    "))
	}
	return out.String()
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' }

func encodeText(text, indent string) string {
	lines := strings.Split(text, "\n")
	if len(lines) == 1 || text != strings.TrimSpace(text) {
		return encodeLine(text)
	}
	for i, line := range lines {
		if strings.ContainsFunc(line, unprintable) || strings.HasSuffix(line, " ") {
			return strconv.Quote(text)
		}
		if line != "" {
			lines[i] = indent + line
		}
	}
	return "|-\n" + strings.Join(lines, "\n")
}

func encodeLine(text string) string {
	if text == "" || strings.ContainsFunc(text, unprintable) {
		return strconv.Quote(text)
	}
	first := []rune(text)[0]
	if (unicode.IsLetter(first) || unicode.IsDigit(first)) && text == strings.TrimSpace(text) &&
		!strings.ContainsAny(text, ":#<>|{}[]") && !strings.EqualFold(text, "null") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
