package matrix

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/format"
	"maunium.net/go/mautrix/format/mdext"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
)

const (
	// partField marks each post with the part that it is, outside any
	// encryption, so that Find needs neither keys nor the text.
	partField    = "minds.part"
	noticePrefix = "notice."

	// An event holds 65,536 bytes, and encryption adds a third to its content.
	maxPartBytes    = 12_000
	maxContentBytes = 44_000
)

// markdown shows any HTML in a reply as text, and drops links that would run a script.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(format.Extensions, goldmark.WithExtensions(mdext.EscapeHTML), goldmark.WithRendererOptions(html.WithHardWraps()),
		goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(noImages{}, 0))))
})

// noImages reads "!" as text, so that a link after it stays a link. Clients
// would fetch an image unasked, and a mention turned into one is not shown.
type noImages struct{}

func (noImages) Trigger() []byte { return []byte{'!'} }

func (noImages) Parse(_ ast.Node, line mdtext.Reader, _ parser.Context) ast.Node {
	_, rest := line.PeekLine()
	line.Advance(1)
	return ast.NewTextSegment(rest.WithStop(rest.Start + 1))
}

// Split implements bridges.Bridge.
func (b *Bridge) Split(r bridges.Reply) []string {
	return bridges.Split(r.Text, maxPartBytes, func(part string) int { return encodedSize(bridges.Defuse(part)) })
}

func encodedSize(v any) int {
	encoded, _ := json.Marshal(v)
	return len(encoded)
}

// partID is both the part's transaction id and its mark.
func partID(p bridges.Part) string {
	name := fmt.Sprintf("%s.%d", p.Reply.ID, p.Index)
	if p.Reply.Notice {
		return noticePrefix + name
	}
	return name
}

// compose builds a part's event for the room where it will be posted. The caller holds mu.
func (a *account) compose(p bridges.Part, r *room) (event.Type, any) {
	reply := p.Reply
	if reply.Reaction != "" {
		return event.EventReaction, &event.ReactionEventContent{RelatesTo: *new(event.RelatesTo).SetAnnotation(id.EventID(reply.Answers), reply.Reaction)}
	}
	content := render(p.Text, reply.People, func(person bridges.Person) id.UserID {
		user := id.UserID(strings.TrimPrefix(person.ID, network))
		if person.Mind != "" {
			user, _ = userOf(a.config, person.Mind)
		}
		if _, present := r.members[user]; !present {
			return ""
		}
		return user
	})
	if reply.Notice {
		content.MsgType = event.MsgNotice
	}
	if reply.Room == network+string(r.id) {
		content.RelatesTo = relation(p)
	}
	return event.EventMessage, content
}

// render turns Markdown into a message that pings only the people whom userOf finds.
func render(text string, people []bridges.Person, userOf func(bridges.Person) id.UserID) *event.MessageEventContent {
	text = bridges.Defuse(text)
	linked, mentioned := bridges.Mention(text, people, func(person bridges.Person) string {
		if user := userOf(person); user != "" {
			return format.MarkdownMentionWithName(person.Name, user)
		}
		return ""
	})
	content := format.TextToContent(text)
	var rendered strings.Builder
	if markdown().Convert([]byte(linked), &rendered) == nil {
		content.Format, content.FormattedBody = event.FormatHTML, format.UnwrapSingleParagraph(rendered.String())
	}
	for _, person := range mentioned {
		content.Mentions.Add(userOf(person))
	}
	if content.FormattedBody == text || encodedSize(&content) > maxContentBytes {
		content.Format, content.FormattedBody = "", ""
	}
	return &content
}

func relation(p bridges.Part) (relation *event.RelatesTo) {
	answers := id.EventID(p.Reply.Answers)
	if p.Reply.Quote && p.Index == 0 && answers != "" {
		relation = new(event.RelatesTo).SetReplyTo(answers)
	}
	if root := id.EventID(p.Reply.Thread); root != "" {
		relation = cmp.Or(relation, &event.RelatesTo{}).SetThread(root, cmp.Or(answers, root))
	}
	return relation
}
