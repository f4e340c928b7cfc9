package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"minds/console"
	"minds/minds"
)

const defaultRoom = "lobby"

type chatCmd struct {
	Mind string `arg:"" optional:"" help:"The Mind to talk with in private. Without one, all the Minds sit in a room."`
	As   string `placeholder:"NAME" help:"Who you are. The default is your user name."`
	Room string `placeholder:"ROOM" help:"An open local room that all the Minds sit in."`
}

func (c chatCmd) Run(ctx context.Context, h home) error {
	return c.talk(ctx, &client{home: h, embeds: true})
}

// chat is one person's conversation with the host.
type chat struct {
	client *client
	// where is a message with no text or id yet.
	where  console.Message
	status minds.Status
}

func (c chatCmd) talk(ctx context.Context, host *client) error {
	return host.with(func(host *client) error {
		status, err := call[minds.Status](ctx, host, "status", nil)
		if err != nil {
			return err
		}
		if len(status.Minds) == 0 {
			return errors.New("this home has no Minds: add personas/<id>/persona.yaml, or run `minds init`")
		}
		if len(status.Models) == 0 {
			return errors.New("minds.yaml names no model: name one under models.default, or run `minds try` to have one found for you")
		}
		if c.Mind != "" && c.Room != "" {
			// Every Mind sits in a room, but a name that is none of theirs is a mistake.
			if _, err := call[[]minds.KnownRoom](ctx, host, mindPath(c.Mind, "rooms"), nil); err != nil {
				return err
			}
		}
		talk := &chat{client: host, where: c.where(status), status: status}
		before, err := call[console.Transcript](ctx, host, "messages?"+talk.query(), nil)
		if err != nil {
			return err
		}
		for _, m := range status.Minds {
			if talk.where.Room != "" || slices.Contains(before.Minds, m.ID) {
				printProblems(m)
			}
		}
		if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
			err = talk.interactive(ctx, before)
		} else {
			err = talk.piped(ctx)
		}
		for _, mind := range before.Minds {
			// If this fails, the lines wait on the desk and are indexed later.
			_, _ = call[console.Indexed](ctx, host, mindPath(mind, "memory/index"), struct{}{})
		}
		return err
	})
}

func (c chatCmd) where(status minds.Status) console.Message {
	m := console.Message{From: c.As, Room: c.Room}
	if m.From == "" {
		m.From = "you"
		if me, err := user.Current(); err == nil {
			m.From = cmp.Or(me.Username, m.From)
		}
	}
	switch {
	case c.Room != "":
	case c.Mind != "":
		m.DM = c.Mind
	case len(status.Minds) == 1:
		m.DM = status.Minds[0].ID
	default:
		m.Room = defaultRoom
	}
	return m
}

func (c *chat) query() string {
	return url.Values{"from": {c.where.From}, "room": {c.where.Room}, "dm": {c.where.DM}}.Encode()
}

func (c *chat) say(ctx context.Context, text string) (minds.Outcome, error) {
	m := c.where
	m.ID, m.Text = console.MessageID(rand.Text()), text
	if len(text) > console.MaxTextBytes {
		return minds.Outcome{}, errLongLine
	}
	return call[minds.Outcome](ctx, c.client, "messages", m)
}

var errLongLine = fmt.Errorf("a line is longer than the limit of %d bytes", console.MaxTextBytes)

// lines reads text as editors save it, one trimmed line at a time. The reading ends with ctx.
func lines(ctx context.Context, r io.Reader, each func(string) error) error {
	pipe, sink := io.Pipe()
	go func() {
		_, err := io.Copy(sink, r)
		sink.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { sink.CloseWithError(ctx.Err()) })()
	scanner := bufio.NewScanner(transform.NewReader(pipe, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	scanner.Buffer(nil, console.MaxTextBytes+2)
	for scanner.Scan() {
		if err := each(strings.TrimSpace(scanner.Text())); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return errLongLine
	}
	return scanner.Err()
}

// piped answers each line before it reads the next.
func (c *chat) piped(ctx context.Context) error {
	unanswered := 0
	err := lines(ctx, os.Stdin, func(text string) error {
		if text == "" {
			return nil
		}
		slow := time.AfterFunc(15*time.Second, func() { c.explainWait(ctx) })
		defer slow.Stop()
		outcome, err := c.say(ctx, text)
		for _, said := range outcome.Replies {
			fmt.Printf("%s: %s\n", harmless(said.Name), harmless(said.Text))
		}
		for _, said := range outcome.Reactions {
			fmt.Fprintf(os.Stderr, "%s reacted with %s\n", harmless(said.Name), harmless(said.Text))
		}
		for _, p := range outcome.Problems {
			unanswered++
			fmt.Fprintf(os.Stderr, "%s did not answer: %s\n", p.Mind, harmless(p.Cause))
		}
		return err
	})
	if err == nil && unanswered > 0 {
		return fmt.Errorf("%d of the answers could not be given", unanswered)
	}
	return err
}

// explainWait passes on the problems of a serving host, whose log the user may not be watching.
func (c *chat) explainWait(ctx context.Context) {
	status, _ := call[minds.Status](ctx, c.client, "status", nil)
	for _, m := range status.Minds {
		if status.Serving && m.Waiting > 0 {
			printProblems(m)
		}
	}
}

func printProblems(m minds.MindStatus) {
	for _, problem := range m.Problems {
		fmt.Fprintln(os.Stderr, harmless(m.ID+": "+problem))
	}
}
