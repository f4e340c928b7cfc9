package discord

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/bwmarrin/discordgo"

	"minds/bridges"
)

const (
	messageLimit = 2000
	// headRoom is kept free in each part for a label, a notice's mark or a quote link.
	headRoom        = 160
	mostPingsAtOnce = 100

	// noticeMark opens the host's own words, so that any connection can tell them in history.
	noticeMark = "ℹ️"
)

var (
	quoteLink = regexp.MustCompile(`^-# ↪ https://discord\.com/channels/[0-9/]+\n`)
	escape    = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "~", `\~`, "`", "\\`", "|", `\|`, "<", `\<`, "[", `\[`, "\n", " ").Replace
	// opensBlock matches Markdown that only works at the start of a line.
	opensBlock = regexp.MustCompile("^(```|>|#|[-*] |-# |[0-9]+\\. )")
)

// Split implements bridges.Bridge.
func (*Bridge) Split(r bridges.Reply) []string {
	text, _ := bridges.Mention(bridges.Defuse(r.Text), r.People, tag)
	return bridges.Split(text, messageLimit-headRoom, utf16Length)
}

// tag is the markup that mentions someone, or "" if they are not on Discord.
func tag(p bridges.Person) string {
	if id, ok := strings.CutPrefix(p.ID, idPrefix); ok {
		return "<@" + id + ">"
	}
	return ""
}

func utf16Length(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}

func truncate(text string, runes int) string {
	all := []rune(text)
	return string(all[:min(runes, len(all))])
}

func marked(mark, text string) string {
	if opensBlock.MatchString(text) {
		return mark + "\n" + text
	}
	return mark + " " + text
}

// botText is a part as the bot itself posts it.
func (c *connection) botText(p bridges.Part) string {
	switch {
	case p.Reply.Notice:
		return marked(noticeMark, p.Text)
	case c.self.Solo == "":
		return marked(c.roster().labels[p.Reply.Mind], p.Text)
	case strings.HasPrefix(p.Text, noticeMark):
		return "\u200b" + p.Text
	}
	return p.Text
}

// withQuoteLink stands in for a reply, which a webhook cannot make.
func withQuoteLink(at spot, quoted snowflake, text string) string {
	return fmt.Sprintf("-# ↪ https://discord.com/channels/%s/%s/%s\n%s", at.guild, at.channel.ID, quoted, text)
}

func withoutQuoteLink(text string) string { return quoteLink.ReplaceAllString(text, "") }

// sameText allows for what Discord may change: white space, and markup that it cannot resolve.
func sameText(a, b string) bool {
	bare := func(text string) string {
		text = markup.ReplaceAllStringFunc(withoutQuoteLink(text), func(tag string) string {
			if kind := markup.FindStringSubmatch(tag)[1]; strings.Count(kind, ":") == 2 {
				return strings.TrimPrefix(kind, "a")
			}
			return tag
		})
		return strings.Join(strings.Fields(strings.ReplaceAll(text, "\u200b", "")), "")
	}
	return bare(a) == bare(b)
}

// outgoing is a message to post. discordgo's own type has no nonce.
type outgoing struct {
	Content         string                           `json:"content"`
	AllowedMentions discordgo.MessageAllowedMentions `json:"allowed_mentions"`
	Flags           discordgo.MessageFlags           `json:"flags,omitempty"`
	Nonce           string                           `json:"nonce,omitempty"`
	EnforceNonce    bool                             `json:"enforce_nonce,omitempty"`
	Reference       *reference                       `json:"message_reference,omitempty"`
}

type reference struct {
	Message       snowflake `json:"message_id"`
	FailIfMissing bool      `json:"fail_if_not_exists"`
}

// newOutgoing pings only those present, and never a role or everyone.
func newOutgoing(content string, present []bridges.Person) outgoing {
	allowed := discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}
	for _, p := range present {
		id := parseID(p.ID).String()
		if t := tag(p); t != "" && strings.Contains(content, t) && !slices.Contains(allowed.Users, id) && len(allowed.Users) < mostPingsAtOnce {
			allowed.Users = append(allowed.Users, id)
		}
	}
	return outgoing{Content: content, AllowedMentions: allowed}
}
