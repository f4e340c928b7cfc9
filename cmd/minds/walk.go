package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"minds/bridges"
	"minds/config"
	"minds/model/providers"
	"minds/persona"
)

// walk fills in a minds.yaml that has just been written. Each part is tried before it is added.
type walk struct {
	interview
	home home
	// discordAPI is empty for Discord's own.
	discordAPI string
}

func (w *walk) run(ctx context.Context) error {
	w.say("\nThe Minds speak through a model: any OpenAI-compatible server, such as Ollama or llama.cpp, or Anthropic.")
	if provider := w.choose("Provider", config.OpenAI, config.Anthropic, "later"); provider != "later" {
		w.addModel(ctx, provider)
	}
	w.say("\nThey can also sit in rooms on a chat network.")
	switch w.choose("Network", "later", "matrix", "discord") {
	case "matrix":
		w.addMatrix(ctx)
	case "discord":
		w.addDiscord(ctx)
	}
	if errors.Is(w.err, io.EOF) {
		w.err = nil
	}
	w.say("\nThe rest is in minds.yaml. Talk with `minds chat`, or run `minds serve` for the console and the networks.")
	return w.err
}

func (w *walk) addModel(ctx context.Context, provider string) {
	var typed config.Model
	if provider == config.OpenAI {
		typed.URL = "http://127.0.0.1:11434/v1"
	}
	var key string
	if w.settle(func() (malformed, failed error) {
		if provider == config.OpenAI {
			typed.URL = w.ask("Server address (OpenAI's own is https://api.openai.com/v1)", typed.URL)
		}
		typed.Model = w.ask("Model name", typed.Model)
		key = w.answer("API key, if it needs one (hidden)", true)
		checked := config.Model{Provider: provider, URL: typed.URL, Model: typed.Model, Key: config.Secret(key)}
		if err := cmp.Or(w.err, checked.Check()); err != nil {
			return err, nil
		}
		w.say("  Asking %s…", checked.Model)
		clients, err := providers.Open(map[string]config.Model{"default": checked})
		if err != nil {
			return err, nil
		}
		bounded, cancel := context.WithTimeout(ctx, checkPatience)
		defer cancel()
		return nil, w.heed(ctx, clients["default"].Check(bounded))
	}) {
		typed.Provider, typed.Key = provider, w.keepSecret("model", key)
		w.add("models:\n  default:\n" + indented(config.Encode(typed), "    "))
	}
}

func (w *walk) addMatrix(ctx context.Context) {
	ids, err := persona.NewLibrary(string(w.home)).IDs()
	if w.err = cmp.Or(w.err, err); len(ids) == 0 {
		return
	}
	w.say("  A Mind needs an account of its own there. Others can be added to minds.yaml later.")
	mind := w.choose("Mind", ids...)
	var typed config.Matrix
	var account config.MatrixAccount
	var inviter string
	if w.settle(func() (malformed, failed error) {
		typed.Homeserver = w.ask("Homeserver, such as https://matrix.example.org", typed.Homeserver)
		account.User = w.ask("Its user id, such as @"+mind+":example.org", account.User)
		account.Password = config.Secret(w.answer("Its password (hidden)", true))
		inviter = w.ask("Your own user id, to invite it into rooms", inviter)
		typed.Inviters = []string{inviter}
		malformed = account.Check()
		checked := typed
		checked.Accounts = map[string]config.MatrixAccount{mind: account}
		if err := cmp.Or(w.err, malformed, checked.Check()); err != nil {
			return err, nil
		}
		return nil, w.tryNetwork(ctx, &config.Config{Matrix: []config.Matrix{checked}})
	}) {
		account.Password = w.keepSecret("matrix-"+mind, string(account.Password))
		w.add(fmt.Sprintf("matrix:\n%s  accounts:\n    %q:\n%s", indented(config.Encode(typed), "  "), mind, indented(config.Encode(account), "      ")))
	}
}

func (w *walk) addDiscord(ctx context.Context) {
	w.say("  Make a bot at https://discord.com/developers/applications, and turn on its Message Content Intent.")
	typed := config.Discord{APIURL: w.discordAPI, Rooms: []config.DiscordRoom{{}}}
	if w.settle(func() (malformed, failed error) {
		question := "The bot's token (hidden)"
		if typed.Token != "" {
			question += " [as before]"
		}
		typed.Token = cmp.Or(config.Secret(w.answer(question, true)), typed.Token)
		typed.Rooms[0].ID = w.ask("The id of a server or channel to sit in", typed.Rooms[0].ID)
		checked := typed
		if err := cmp.Or(w.err, checked.Check()); err != nil {
			return err, nil
		}
		return nil, w.tryNetwork(ctx, &config.Config{Discord: []config.Discord{checked}})
	}) {
		typed.Token = w.keepSecret("discord", string(typed.Token))
		w.add("discord:\n" + indented(config.Encode(typed), "  "))
	}
}

func (w *walk) tryNetwork(ctx context.Context, settings *config.Config) error {
	w.say("  Signing in…")
	bounded, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	var problems []error
	for _, bridge := range networks(settings) {
		for _, f := range bridge.(bridges.Checker).Check(bounded) {
			if f.Problem {
				problems = append(problems, errors.New(f.Text))
			} else {
				w.say("  %s", f.Text)
			}
		}
	}
	return w.heed(ctx, errors.Join(problems...))
}

// heed passes on a check's result, and ends the interview if it was interrupted.
func (w *walk) heed(ctx context.Context, result error) error {
	if w.err = cmp.Or(w.err, ctx.Err()); result == nil {
		w.say("  That works.")
	}
	return result
}

// keepSecret puts a secret in a file of its own, and returns what stands for it in minds.yaml.
func (w *walk) keepSecret(name, secret string) config.Secret {
	if secret == "" {
		return ""
	}
	path := "secrets/" + name
	w.err = cmp.Or(w.err, persona.CreateFile(filepath.Join(string(w.home), path), []byte(secret+"\n")))
	w.say("  The secret is in %s, which only you can read.", path)
	return config.Secret("${file:" + path + "}")
}

func (w *walk) add(section string) {
	if w.err != nil {
		return
	}
	file, err := os.OpenFile(filepath.Join(string(w.home), config.FileName), os.O_WRONLY|os.O_APPEND, 0)
	if w.err = err; err == nil {
		_, err = file.WriteString("\n" + section)
		w.err = errors.Join(err, file.Close())
	}
}

func indented(text, indent string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(indent + line)
	}
	return out.String()
}
