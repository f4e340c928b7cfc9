package card

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"minds/config"
	"minds/persona"
)

const maxAttributesSize = 1 << 20

// attribute is one Key("a" + "b") of W++, or one "key: a, b;" of SBF.
type attribute struct {
	key    string
	values []string
}

func (c *Card) readAttributes(text string) error {
	if len(text) > maxAttributesSize {
		return fmt.Errorf("larger than the limit of %d MB for W++ and SBF", maxAttributesSize>>20)
	}
	text = strings.NewReplacer("“", `"`, "”", `"`).Replace(asText(text))
	var attributes []attribute
	var rest []string
	switch {
	case regexp.MustCompile(`^\[[\s{]*\pL[^:("\]]*\(`).MatchString(text):
		c.Format = "W++ description"
		attributes, rest = parseWPP(text)
	case regexp.MustCompile(`^\[\s*\pL[^:\]]*:`).MatchString(text):
		c.Format = "SBF description"
		attributes, rest = parseSBF(text)
	}
	if len(attributes) == 0 {
		return errors.New(`this is neither W++, as in [character("Ada"){Age("30")}], nor SBF, as in [character: Ada; age: 30]; a JSON card is one object, not a list`)
	}
	c.Persona = &persona.Persona{}
	for _, a := range attributes {
		a.applyTo(c.Persona)
	}
	if rest = asTexts(asList(rest)); len(rest) > 0 {
		extend(&c.Persona.Description, "\n", strings.Join(rest, "\n"))
		c.note("text outside any attribute was added to the description")
	}
	return nil
}

// parseWPP also returns the text between attributes.
func parseWPP(text string) (attributes []attribute, rest []string) {
	pattern := regexp.MustCompile(`(\pL[\pL\pN _'/-]*)\(((?:"[^"\n]*"|\([^()]*\)|[^()])*)\)`)
	joint := regexp.MustCompile(`"\s*[+,]\s*"|"\s+"|\s\+\s`)
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		attributes = append(attributes, newAttribute(match[1], joint.Split(match[2], -1)))
	}
	for _, between := range pattern.Split(text, -1) {
		rest = append(rest, strings.Trim(between, "[]{},;+ \n"))
	}
	return attributes, rest
}

// parseSBF also returns the text that has no key. A line with no key continues the one above.
func parseSBF(text string) (attributes []attribute, rest []string) {
	boundary := regexp.MustCompile(`\n\s*([\pL][\pL\pN _'-]{0,30}:)`)
	joint := regexp.MustCompile(`"\s*,\s*"`)
	for _, part := range strings.FieldsFunc(boundary.ReplaceAllString(text, ";$1"), func(r rune) bool { return strings.ContainsRune("[];", r) }) {
		if key, value, ok := strings.Cut(part, ":"); ok {
			attributes = append(attributes, newAttribute(key, joint.Split(value, -1)))
		} else {
			rest = append(rest, part)
		}
	}
	return attributes, rest
}

func newAttribute(key string, values []string) attribute {
	for i, value := range values {
		values[i] = strings.Join(strings.Fields(strings.Trim(value, "\" \n")), " ")
	}
	return attribute{strings.ToLower(strings.Join(strings.Fields(key), " ")), slices.DeleteFunc(values, func(v string) bool { return v == "" })}
}

func extend(prose *config.Prose, separator, text string) {
	if *prose != "" {
		text = separator + text
	}
	*prose += config.Prose(text)
}

func (a attribute) applyTo(p *persona.Persona) {
	text := strings.Join(a.values, ", ")
	if text == "" {
		return
	}
	switch a.key {
	case "character", "name", "char":
		if p.Name == "" {
			p.Name = tidyName(a.values[0])
		}
		p.Aliases = append(p.Aliases, slices.DeleteFunc(a.values, func(name string) bool { return name == p.Name })...)
	case "nickname", "nicknames", "alias", "aliases":
		p.Aliases = append(p.Aliases, a.values...)
	case "personality", "mind", "traits", "persona":
		extend(&p.Personality, ", ", text)
	case "speech", "voice", "tone":
		extend(&p.Tone, ", ", text)
	case "description":
		extend(&p.Description, "\n", strings.Join(a.values, "\n"))
	case "scenario":
		extend(&p.Scenario, " ", text)
	case "interests", "hobbies":
		p.Interests = append(p.Interests, a.values...)
	default:
		p.Innate = append(p.Innate, config.Fact{Key: a.key, Value: text})
	}
}
