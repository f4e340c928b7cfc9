package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// interview asks questions. After its first failure, such as Ctrl-C, every answer is empty and err says why.
type interview struct {
	out  io.Writer
	read func(prompt string, secret bool) (string, error)
	err  error
}

func onTerminal() interview {
	fd := int(os.Stdin.Fd())
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}, "")
	return interview{out: os.Stdout, read: func(prompt string, secret bool) (string, error) {
		before, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, before) }()
		if _ = screen.SetSize(size()); secret {
			return screen.ReadPassword(prompt)
		}
		screen.SetPrompt(prompt)
		return screen.ReadLine()
	}}
}

func (i *interview) say(format string, args ...any) {
	if i.err == nil {
		fmt.Fprintln(i.out, harmless(fmt.Sprintf(format, args...)))
	}
}

func (i *interview) answer(prompt string, secret bool) (text string) {
	if i.err == nil {
		text, i.err = i.read("  "+harmless(prompt)+": ", secret)
	}
	return strings.TrimSpace(text)
}

// ask offers usual, if there is one, as the answer to a bare Enter.
func (i *interview) ask(question, usual string) string {
	if usual != "" {
		question += " [" + usual + "]"
	}
	return cmp.Or(i.answer(question, false), usual)
}

// choose takes any start of a choice. The first is the usual one.
func (i *interview) choose(question string, choices ...string) string {
	for {
		given := strings.ToLower(i.ask(question+" ("+strings.Join(choices, ", ")+")", choices[0]))
		if i.err != nil {
			return ""
		}
		if at := slices.IndexFunc(choices, func(choice string) bool { return strings.HasPrefix(strings.ToLower(choice), given) }); at >= 0 {
			return choices[at]
		}
	}
}

// settle repeats a step until its answers pass their check, or the operator keeps or drops them. It reports whether to keep them.
func (i *interview) settle(step func() (malformed, failed error)) bool {
	for {
		malformed, failed := step()
		if malformed == nil && failed == nil {
			return i.err == nil
		}
		i.say("  That did not work: %v", cmp.Or(malformed, failed))
		choices := []string{"retry", "skip"}
		if malformed == nil {
			choices = append(choices, "keep")
		}
		if choice := i.choose("What now", choices...); choice != "retry" {
			return choice == "keep"
		}
	}
}
