package matrix

import (
	"bytes"
	"io"
	"net/url"
	"regexp"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
)

// maxMentions bounds the work that one message can cause.
const maxMentions = 100

const userLink = `https://matrix\.to/#/((?:@|%40)[^\s"'()<>?/]+)`

var (
	// writtenUser matches a Markdown link to a user, or a bare user id.
	writtenUser = regexp.MustCompile(`\[[^\[\]\n]*\]\(` + userLink + `\)|(?:^|[^\w/])(@[\w.=+-]+:(?:[\w-]+\.)*[\w-]+(?::\d+)?)`)
	htmlPill    = regexp.MustCompile(`href=["']` + userLink)
)

// plainText is what the sender wrote, without the quotation that older clients put before a reply.
func plainText(content *event.MessageEventContent) string {
	text := content.Body
	if content.URL != "" || content.File != nil {
		text = content.GetCaption()
	}
	if content.RelatesTo.GetReplyTo() != "" {
		text = event.TrimReplyFallbackText(text)
	}
	if text = strings.TrimSpace(text); content.MsgType == event.MsgEmote && text != "" {
		return "*" + text + "*"
	}
	return text
}

// spellMentions turns links to users into names, and lists the users linked or
// written out. A bare id stays, since it may be what the message is about.
func spellMentions(text string, name func(id.UserID) string) (spelled string, users []id.UserID) {
	var out strings.Builder
	done := 0
	for _, at := range writtenUser.FindAllStringSubmatchIndex(text, maxMentions) {
		if at[2] < 0 {
			users = append(users, id.UserID(text[at[4]:at[5]]))
			continue
		}
		user := linkedUser(text[at[2]:at[3]])
		users = append(users, user)
		out.WriteString(text[done:at[0]] + name(user))
		done = at[1]
	}
	return out.String() + text[done:], users
}

// pills lists the users that a formatted body links to.
func pills(html string) (users []id.UserID) {
	for _, match := range htmlPill.FindAllStringSubmatch(event.TrimReplyFallbackHTML(html), maxMentions) {
		users = append(users, linkedUser(match[1]))
	}
	return users
}

func linkedUser(escaped string) id.UserID {
	if user, err := url.PathUnescape(escaped); err == nil {
		return id.UserID(user)
	}
	return id.UserID(escaped)
}

// decryptFile reads the whole file first, so that its hash is checked before any of it is used.
func decryptFile(body io.Reader, file *event.EncryptedFileInfo) (io.ReadCloser, error) {
	data, err := io.ReadAll(io.LimitReader(body, bridges.MaxImageBytes+1))
	if err == nil {
		data, err = file.DecryptInPlaceReturn(data)
	}
	return io.NopCloser(bytes.NewReader(data)), err
}
