package discord

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
)

// Events and responses are decoded into these types rather than discordgo's,
// which drop forwarded text and fail on components that they do not know.

// snowflake is a Discord id. Ids sort by the time they were made.
type snowflake uint64

const (
	idPrefix     = "discord:"
	discordEpoch = 1420070400000
	timeShift    = 22
)

// parseID reads an id, bare or as the host spells it. Anything else is 0.
func parseID(text string) snowflake {
	id, err := strconv.ParseUint(strings.TrimPrefix(text, idPrefix), 10, 64)
	if err != nil {
		return 0
	}
	return snowflake(id)
}

// lastIDAt is the greatest id that can have been made by then.
func lastIDAt(t time.Time) snowflake {
	return snowflake(max(t.UnixMilli()-discordEpoch, 0)+1)<<timeShift - 1
}

func (s snowflake) String() string  { return strconv.FormatUint(uint64(s), 10) }
func (s snowflake) hostID() string  { return idPrefix + s.String() }
func (s snowflake) time() time.Time { return time.UnixMilli(int64(s>>timeShift) + discordEpoch).UTC() }

func (s snowflake) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s *snowflake) UnmarshalText(text []byte) error {
	*s = parseID(string(text))
	return nil
}

type user struct {
	ID         snowflake `json:"id"`
	Username   string    `json:"username"`
	GlobalName string    `json:"global_name"`
	Bot        bool      `json:"bot"`
	// Member is set on the mentions of a live message.
	Member *member `json:"member"`
}

func (u user) name(in *member) string {
	if in != nil && in.Nick != "" {
		return in.Nick
	}
	return cmp.Or(u.GlobalName, u.Username)
}

type member struct {
	User    user     `json:"user"`
	Nick    string   `json:"nick"`
	Roles   []string `json:"roles"`
	Pending bool     `json:"pending"`
}

type role struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Permissions int64  `json:"permissions,string"`
	Tags        struct {
		Bot snowflake `json:"bot_id"`
	} `json:"tags"`
}

type channel struct {
	ID          snowflake                       `json:"id"`
	Guild       snowflake                       `json:"guild_id"`
	Parent      snowflake                       `json:"parent_id"`
	Type        discordgo.ChannelType           `json:"type"`
	Name        string                          `json:"name"`
	NSFW        bool                            `json:"nsfw"`
	LastMessage snowflake                       `json:"last_message_id"`
	Overwrites  []discordgo.PermissionOverwrite `json:"permission_overwrites"`
	Recipients  []user                          `json:"recipients"`
	// Member is the bot's membership of a thread.
	Member   *threadMember `json:"member"`
	Metadata struct {
		Archived time.Time `json:"archive_timestamp"`
	} `json:"thread_metadata"`
}

type threadMember struct {
	Thread snowflake `json:"id"`
	User   snowflake `json:"user_id"`
	Joined time.Time `json:"join_timestamp"`
}

const channelTypeMedia discordgo.ChannelType = 16

func (c channel) private() bool { return c.Type == discordgo.ChannelTypeGuildPrivateThread }

func (c channel) thread() bool {
	return c.private() || c.Type == discordgo.ChannelTypeGuildPublicThread || c.Type == discordgo.ChannelTypeGuildNewsThread
}

func (c channel) forum() bool {
	return c.Type == discordgo.ChannelTypeGuildForum || c.Type == channelTypeMedia
}

func (c channel) holdsTalk() bool {
	return c.forum() || c.Type == discordgo.ChannelTypeGuildText || c.Type == discordgo.ChannelTypeGuildNews
}

type guildData struct {
	ID          snowflake `json:"id"`
	Name        string    `json:"name"`
	Owner       snowflake `json:"owner_id"`
	Unavailable bool      `json:"unavailable"`
	Roles       []role    `json:"roles"`
	Channels    []channel `json:"channels"`
	Threads     []channel `json:"threads"`
	Members     []member  `json:"members"`
}

type message struct {
	ID          snowflake             `json:"id"`
	Channel     snowflake             `json:"channel_id"`
	Guild       snowflake             `json:"guild_id"`
	Webhook     snowflake             `json:"webhook_id"`
	Type        discordgo.MessageType `json:"type"`
	Flags       int                   `json:"flags"`
	Author      user                  `json:"author"`
	Member      *member               `json:"member"`
	Content     string                `json:"content"`
	Edited      time.Time             `json:"edited_timestamp"`
	Mentions    []user                `json:"mentions"`
	Attachments []attachment          `json:"attachments"`
	Stickers    []struct {
		Name string `json:"name"`
	} `json:"sticker_items"`
	Reference struct {
		Message snowflake `json:"message_id"`
	} `json:"message_reference"`
	Referenced *message `json:"referenced_message"`
	Snapshots  []struct {
		Message message `json:"message"`
	} `json:"message_snapshots"`
}

// talk is false for pins, joins, thread notices and answers to commands.
func (m message) talk() bool {
	return m.Author.ID != 0 && m.Flags&int(discordgo.MessageFlagsEphemeral) == 0 &&
		(m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply)
}

// revision is when m was last edited, in milliseconds, or 0.
func (m message) revision() int64 { return max(m.Edited.UnixMilli(), 0) }

type attachment struct {
	Filename    string `json:"filename"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size"`
	URL         string `json:"url"`
}

type application struct {
	ID    snowflake `json:"id"`
	Flags int       `json:"flags"`
}
