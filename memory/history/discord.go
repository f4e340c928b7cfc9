package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"minds/bridges"
)

type discordUser struct {
	ID             scalar
	Name, Nickname string
	IsBot          bool
}

type discordMessage struct {
	ID, Type, Timestamp scalar
	Content             string
	Author              discordUser
	Mentions            []discordUser
	Embeds              []struct{ Title, Description string }
	Reference           struct{ Type, MessageID scalar }
	ForwardedMessage    struct{ Content string }
}

// discordFormat reads the messages of a DiscordChatExporter file.
func discordFormat(header json.RawMessage) (format, error) {
	var channel struct{ ID, Type, CategoryID scalar }
	if header != nil {
		if err := json.Unmarshal(header, &channel); err != nil {
			return nil, errors.New(`"channel" must be an object with an "id"`)
		}
	}
	// A public thread belongs to its parent's room, which the export calls its category.
	if channel.Type == "GuildPublicThread" || channel.Type == "GuildNewsThread" {
		channel.ID = cmp.Or(channel.CategoryID, channel.ID)
	}
	return func(entry json.RawMessage) (*Line, error) {
		var m discordMessage
		if err := json.Unmarshal(entry, &m); err != nil || !m.spoken() {
			return nil, err
		}
		return m.line(onNetwork("discord", string(channel.ID)))
	}, nil
}

// spoken leaves out joins, pins and the like. The exporter writes the kinds
// that it has no name for as numbers: 20 and 23 are answers to commands.
func (m *discordMessage) spoken() bool {
	return slices.Contains([]scalar{"", "Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}, m.Type)
}

func (m *discordMessage) line(room string) (*Line, error) {
	l := &Line{ID: string(m.ID), Room: room, From: m.Author.person()}
	if l.From.Name == "" {
		return nil, errors.New(`"author" is missing or has no name`)
	}
	var tags []string
	for _, user := range m.Mentions {
		p := user.person()
		l.Mentions = append(l.Mentions, p)
		tags = append(tags, "<@"+string(user.ID)+">", "@"+p.Name, "<@!"+string(user.ID)+">", "@"+p.Name)
	}
	l.Text = strings.NewReplacer(tags...).Replace(m.words())
	if m.Reference.Type != "Forward" {
		l.ReplyTo = string(m.Reference.MessageID)
	}
	var err error
	l.Time, err = parseTime(string(m.Timestamp))
	return l, err
}

// words falls back on what is forwarded or embedded. Beside content, an embed is only a link's preview.
func (m *discordMessage) words() string {
	if m.Content != "" {
		return m.Content
	}
	var parts []string
	if forwarded := m.ForwardedMessage.Content; forwarded != "" {
		parts = append(parts, "Forwarded: "+forwarded)
	}
	for _, embed := range m.Embeds {
		parts = append(parts, strings.TrimSpace(embed.Title+"\n"+embed.Description))
	}
	return strings.Join(parts, "\n")
}

func (u discordUser) person() bridges.Person {
	return bridges.Person{ID: onNetwork("discord", string(u.ID)), Name: cmp.Or(u.Nickname, u.Name), Bot: u.IsBot}
}

// onNetwork writes an id as the bridges do, leaving a missing one empty.
func onNetwork(network, id string) string {
	if id == "" {
		return ""
	}
	return network + ":" + id
}
