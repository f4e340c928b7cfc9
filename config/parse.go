package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

const quoteHint = "text that starts with a symbol such as @ ! # * & [ { or holds \": \" needs quotes around it"

type nodeKind int

const (
	nullNode nodeKind = iota
	textNode
	listNode
	mapNode
)

func (k nodeKind) String() string {
	return [...]string{"nothing", "a single value", "a list", "keys with values"}[k]
}

// node is a YAML value with its aliases and merges resolved. A scalar stays as
// it was typed until the field that receives it says what it is.
type node struct {
	kind    nodeKind
	line    int
	text    string
	items   []*node
	entries []entry
}

type entry struct {
	key   string
	line  int
	value *node
}

func mistakeAt(line int, format string, args ...any) *FileError {
	return &FileError{Line: line, Message: fmt.Sprintf(format, args...)}
}

// parse reads the one document in text.
func parse(text string) (root *node, mistake *FileError) {
	// A file saved halfway through an edit must not take a running host down with the parser.
	defer func() {
		if recover() != nil {
			root, mistake = nil, mistakeAt(0, "this is not valid YAML")
		}
	}()
	if mistake := checkSymbols(text); mistake != nil {
		return nil, mistake
	}
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n") // the lexer drops a tag that ends the file
	if mistake := checkShape(tokens); mistake != nil {
		return nil, mistake
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxMistake(err, text)
	}
	root = &node{line: 1}
	for _, document := range file.Docs {
		if _, directive := document.Body.(*ast.DirectiveNode); directive || document.Body == nil {
			continue
		}
		builder := treeBuilder{anchors: map[string]anchor{}}
		next := builder.build(document.Body)
		switch {
		case builder.mistake != nil:
			return nil, builder.mistake
		case root.kind == nullNode:
			root = next
		case next.kind != nullNode:
			return nil, mistakeAt(next.line, "a second document starts here; remove the --- above it")
		}
	}
	return root, nil
}

// syntaxMistake leaves out the parser's excerpt of the file, which may hold a secret.
func syntaxMistake(err error, text string) *FileError {
	var syntax yaml.Error
	if !errors.As(err, &syntax) || syntax.GetToken() == nil {
		return mistakeAt(0, "this is not valid YAML")
	}
	line, lines := syntax.GetToken().Position.Line, strings.Split(text, "\n")
	if line >= 1 && line <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t") {
		return mistakeAt(line, "this line is indented with a tab; YAML needs spaces")
	}
	for near := min(line, len(lines)); near >= max(1, line-1); near-- {
		if strings.Contains(lines[near-1], "\u00a0") {
			return mistakeAt(near, "this line has a no-break space, as text copied from a web page does; YAML needs a plain one")
		}
	}
	message, _, _ := strings.Cut(syntax.GetMessage(), `"`)
	return mistakeAt(line, "%s (check the indentation; %s)", strings.TrimSpace(message), quoteHint)
}

type weight struct{ values, bytes int }

type anchor struct {
	node *node
	weight
}

type treeBuilder struct {
	anchors map[string]anchor
	weight
	mistake *FileError
}

func (b *treeBuilder) fail(line int, format string, args ...any) {
	if b.mistake == nil {
		b.mistake = mistakeAt(line, format, args...)
	}
}

func (b *treeBuilder) grow(line int, by weight) {
	b.values, b.bytes = b.values+by.values, b.bytes+by.bytes
	if b.values > maxValues || b.bytes > 2*MaxFileSize {
		b.fail(line, "more than %d values or %d MB, counting each use of an alias", maxValues, 2*MaxFileSize>>20)
	}
}

func (b *treeBuilder) build(source ast.Node) *node {
	if source == nil || b.mistake != nil {
		return &node{}
	}
	n := &node{line: source.GetToken().Position.Line}
	switch source := source.(type) {
	case *ast.NullNode:
	case *ast.StringNode:
		n.kind, n.text = textNode, source.Value
	case *ast.LiteralNode:
		n.kind, n.text = textNode, source.Value.Value
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.TagNode:
		if !strings.HasPrefix(source.Start.Value, "!!") {
			b.fail(n.line, quoteHint)
		}
		return b.build(source.Value)
	case *ast.AnchorNode:
		before := b.weight
		n = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = anchor{n, weight{b.values - before.values, b.bytes - before.bytes}}
		return n
	case *ast.AliasNode:
		return b.alias(source.Value.GetToken().Value, n.line)
	case *ast.SequenceNode:
		n.kind = listNode
		for _, item := range source.Values {
			n.items = append(n.items, b.build(item))
		}
	case *ast.MappingNode:
		b.mapping(n, source.Values)
	case *ast.MappingValueNode:
		b.mapping(n, []*ast.MappingValueNode{source})
	case ast.ScalarNode:
		n.kind, n.text = textNode, source.GetToken().Value
	default:
		b.fail(n.line, "this is not a value (%s)", quoteHint)
	}
	b.grow(n.line, weight{1, len(n.text)})
	return n
}

func (b *treeBuilder) alias(name string, line int) *node {
	target, ok := b.anchors[name]
	if !ok {
		b.fail(line, "* refers to an anchor that is not defined above (%s)", quoteHint)
		return &node{}
	}
	b.grow(line, target.weight)
	return target.node
}

func (b *treeBuilder) mapping(n *node, pairs []*ast.MappingValueNode) {
	n.kind = mapNode
	var merged []*node
	lines := map[string]int{}
	for _, pair := range pairs {
		key, value := b.build(pair.Key), b.build(pair.Value)
		switch first, repeated := lines[key.text]; {
		case pair.Key.IsMergeKey() && value.kind == listNode:
			merged = append(merged, value.items...)
		case pair.Key.IsMergeKey():
			merged = append(merged, value)
		case key.kind != textNode:
			b.fail(key.line, "a key must be text (%s)", quoteHint)
		case repeated:
			b.fail(key.line, "%q is already set on line %d", shownKey(key.text), first)
		default:
			lines[key.text] = key.line
			n.entries = append(n.entries, entry{key.text, key.line, value})
		}
	}
	for _, other := range merged {
		if other.kind != mapNode {
			b.fail(n.line, "<< takes keys with values")
		}
		for _, e := range other.entries {
			if _, set := lines[e.key]; !set {
				lines[e.key] = e.line
				n.entries = append(n.entries, e)
			}
		}
	}
}
