package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"minds/persona"
)

// Each script asks `minds complete` what may follow the finished words, and offers files if nothing does.
var completionScripts = map[string]string{
	"bash": `_minds() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    [[ $word == "$2"* ]] && COMPREPLY+=("$(printf %q "$word")")
  done < <(minds complete "${COMP_WORDS[@]:0:COMP_CWORD}" "x$2" 2>/dev/null)
}
complete -o default -F _minds minds`,
	"zsh": `#compdef minds
_minds() {
  local -a offered=(${(f)"$(minds complete "${(@)words[1,CURRENT-1]}" "x$PREFIX" 2>/dev/null)"})
  compadd -a offered || _files
}
compdef _minds minds`,
	"fish": `function __minds_complete
    set -l current (commandline -ct)
    minds complete (commandline -opc) "x$current" 2>/dev/null | string match -e '*'; or __fish_complete_path "$current"
end
complete -c minds -f -a '(__minds_complete)'`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c completionCmd) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}

type completeCmd struct {
	// Words are the program's name, the finished words, and the one being typed after an "x", since shells drop an empty one.
	Words []string `arg:""`
}

func (c completeCmd) Run(parsed *kong.Context, h home) error {
	last := len(c.Words) - 1
	for _, word := range completions(parsed.Model.Node, h, c.Words[min(1, last):last], strings.TrimPrefix(c.Words[last], "x")) {
		fmt.Println(harmless(word))
	}
	return nil
}

// completions reads the command line's own grammar, so it never falls behind it.
func completions(node *kong.Node, h home, done []string, typing string) []string {
	var awaited *kong.Flag
	position := 0
	for _, word := range done {
		flags := slices.Concat(node.AllFlags(true)...)
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word })
		switch flag := slices.IndexFunc(flags, func(f *kong.Flag) bool { return word == "--"+f.Name || word == "-"+string(f.Short) }); {
		case word == "=": // bash splits --flag=value there
		case awaited != nil:
			if awaited.Name == "home" {
				h = home(kong.ExpandPath(word))
			}
			awaited = nil
		case flag >= 0 && !flags[flag].IsBool():
			awaited = flags[flag]
		case child >= 0:
			node = node.Children[child]
		case !strings.HasPrefix(word, "-"):
			position++
		}
	}
	var offered []string
	switch {
	case awaited != nil:
		offered = awaited.EnumSlice()
	case strings.HasPrefix(typing, "-"):
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			offered = append(offered, "--"+flag.Name)
		}
	case position < len(node.Positional):
		offered = valuesFor(node.Positional[position], h)
	default:
		for _, child := range node.Children {
			if !child.Hidden {
				offered = append(offered, child.Name)
			}
		}
	}
	return slices.DeleteFunc(offered, func(word string) bool { return word == "" || !strings.HasPrefix(word, typing) })
}

func valuesFor(argument *kong.Value, h home) []string {
	if argument.Name == "mind" || argument.Name == "id" && argument.Position == 0 {
		ids, _ := persona.NewLibrary(string(h)).IDs()
		return ids
	}
	return argument.EnumSlice()
}
