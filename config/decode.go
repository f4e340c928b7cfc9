package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// Decode reads YAML text into the struct that target points to, by its json
// tags, and checks everything in it that is Checked. Fields that the text does
// not mention keep their values. It returns every mistake, each a FileError
// that names file.
//
// An alias tag lists further keys for a field, with commas between them. A positive
// tag refuses a number below 1, since a 0 that was meant as "none" or "no limit" would get the default.
func Decode(file, text string, target any) error {
	return (&decoder{file: file}).run(text, target)
}

type decoder struct {
	file      string
	variables *variables // nil where ${…} is only text
	source    []string
	lines     map[string]int
	blamed    map[string]bool
	mistakes  []*FileError
}

func (d *decoder) run(text string, target any) error {
	if len(text) > MaxFileSize {
		return tooLarge(d.file, MaxFileSize)
	}
	root, mistake := parse(text)
	if mistake != nil {
		mistake.File = d.file
		return mistake
	}
	d.source = strings.Split(text, "\n")
	d.lines, d.blamed = map[string]int{"": root.line}, map[string]bool{}
	d.decode(root, reflect.ValueOf(target).Elem(), "")
	if d.variables != nil {
		d.variables.conceal(d.mistakes)
	}
	return joinByLine(d.mistakes)
}

func (d *decoder) fail(line int, path, format string, args ...any) {
	d.blamed[path] = true
	d.mistakes = append(d.mistakes, &FileError{File: d.file, Line: line, Path: path, Message: fmt.Sprintf(format, args...)})
}

func child(path, key string) string {
	if path == "" || key == "" {
		return path + key
	}
	return path + "." + key
}

// decode fills v from n and then checks it, so that checks run from the inside out.
func (d *decoder) decode(n *node, v reflect.Value, path string) {
	if v.Kind() == reflect.Pointer {
		if n.kind != nullNode {
			v.Set(reflect.New(v.Type().Elem()))
			d.decode(n, v.Elem(), path)
		}
		return
	}
	d.fill(n, v, path)
	if checked, ok := v.Addr().Interface().(Checked); ok {
		d.report(checked.Check(), path)
	}
}

func (d *decoder) fill(n *node, v reflect.Value, path string) {
	switch {
	case v.Kind() == reflect.Struct:
		d.fillStruct(n, v, path)
	case n.kind == nullNode:
	case v.Type() == reflect.TypeFor[Facts]():
		v.Set(reflect.ValueOf(factsOf(n)))
	case v.Type() == reflect.TypeFor[Prose]():
		v.SetString(flatten(n))
	case v.Kind() == reflect.Slice:
		d.fillList(n, v, path)
	case v.Kind() == reflect.Map:
		d.fillMap(n, v, path)
	default:
		d.fillScalar(n, v, path)
	}
}

func (d *decoder) isMapping(n *node, path string) bool {
	if n.kind != mapNode && n.kind != nullNode {
		d.fail(n.line, path, "expected lines of the form \"key: value\", not %s", n.kind)
	}
	return n.kind == mapNode
}

func (d *decoder) fillStruct(n *node, v reflect.Value, path string) {
	fields := fieldsOf(v.Type())
	given := make([]*entry, len(fields))
	if d.isMapping(n, path) {
		for _, e := range n.entries {
			switch i := fields.find(e.key); {
			case i < 0:
				d.fail(e.line, child(path, shownKey(e.key)), "unknown key; %s", fields.suggest(e.key))
			case given[i] != nil:
				d.fail(e.line, child(path, fields[i].key), "already set on line %d", given[i].line)
			default:
				given[i] = &e
			}
		}
	}
	for i, field := range fields {
		value, at := &node{}, child(path, field.key)
		if given[i] != nil {
			value, d.lines[at] = given[i].value, given[i].line
		}
		target := v.FieldByIndex(field.index)
		d.decode(value, target, at)
		if field.positive && value.kind != nullNode && !d.blamed[at] && target.Int() <= 0 {
			d.fail(given[i].line, at, "must be above 0, or left out for the default")
		}
	}
}

// hashItem matches a list item such as a Matrix alias without its quotes.
var hashItem = regexp.MustCompile(`^\s*-\s+#\S`)

func (d *decoder) fillList(n *node, v reflect.Value, path string) {
	items := n.items
	if n.kind != listNode {
		items = []*node{n}
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, len(items)))
	for _, item := range items {
		if item.kind == nullNode {
			if item.line > 0 && item.line <= len(d.source) && hashItem.MatchString(d.source[item.line-1]) {
				d.fail(item.line, path, "YAML takes this item for a comment: put quotes around it")
			}
			continue
		}
		// YAML takes the list item "Remember: be kind" for a key and its value.
		if n.kind == listNode && len(item.entries) == 1 && v.Type().Elem().Kind() == reflect.String {
			item = &node{kind: textNode, line: item.line, text: flatten(item)}
		}
		at, element := child(path, strconv.Itoa(v.Len())), reflect.New(v.Type().Elem()).Elem()
		d.lines[at] = item.line
		d.decode(item, element, at)
		v.Set(reflect.Append(v, element))
	}
}

func (d *decoder) fillMap(n *node, v reflect.Value, path string) {
	if !d.isMapping(n, path) {
		return
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.entries)))
	for _, e := range n.entries {
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		at := child(path, e.key)
		d.lines[at] = e.line
		d.fillScalar(&node{kind: textNode, line: e.line, text: e.key}, key, at)
		d.decode(e.value, element, at)
		v.SetMapIndex(key, element)
	}
}

// report gives each error of a Check the line of its field, or of the nearest
// section around it. A field that could not be read is not blamed twice.
func (d *decoder) report(err error, path string) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			d.report(each, path)
		}
		return
	}
	if err == nil {
		return
	}
	message := err.Error()
	if field := new(FieldError); errors.As(err, &field) {
		path, message = child(path, field.Path), field.Message
	}
	for at := path; !d.blamed[at]; at = at[:max(0, strings.LastIndexByte(at, '.'))] {
		if line, ok := d.lines[at]; ok {
			d.mistakes = append(d.mistakes, &FileError{File: d.file, Line: line, Path: path, Message: message})
			return
		}
	}
}
