package matrix

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"minds/bridges"
)

const editPrefix = "edit/"

// eventID matches what is safe to look up. Anyone can name an event, and a
// request that a proxy always rejects would hold up the account for ever.
// Only the ids of room version 3, which are hashes in base64, may hold a slash.
var eventID = regexp.MustCompile(`^\$([\w+=:.-]{1,254}|[A-Za-z0-9+/]{43})$`)

// hear turns one event into a Delivery, if it is of a kind that Minds read.
func (a *account) hear(ctx context.Context, s said) error {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("skipping a Matrix event that cannot be read", "mind", a.mind, "event", s.event.ID, "cause", fmt.Sprintf("%T", cause))
		}
	}()
	evt, d := s.event, s.Delivery
	if evt.Type.Type == event.EventRedaction.Type {
		return a.hearRedaction(ctx, s)
	}
	part := field[string](&evt.Content, partField)
	if evt.Unsigned.RedactedBecause != nil || d.Sender.Mind != "" && strings.HasPrefix(part, noticePrefix) {
		return nil
	}
	d.Sender.Bot = d.Sender.Mind == "" && part != "" // a Mind of another host
	if evt.Type.Type == event.EventEncrypted.Type {
		var err error
		if evt, err = a.decryptOrWait(ctx, s); evt == nil {
			return err
		}
	}
	switch evt.Type.Type {
	case event.EventMessage.Type, event.EventSticker.Type:
		return a.hearMessage(ctx, evt, d)
	case event.EventReaction.Type:
		relation := lenient[event.ReactionEventContent](evt).RelatesTo
		d.Kind, d.Target, d.Text = bridges.Reaction, string(relation.GetAnnotationID()), relation.GetAnnotationKey()
		if d.Target != "" && d.Text != "" {
			return a.deliver(ctx, d)
		}
	}
	return nil
}

func (a *account) hearMessage(ctx context.Context, evt *event.Event, d bridges.Delivery) error {
	content := lenient[event.MessageEventContent](evt)
	if content.MsgType == event.MsgVerificationRequest {
		return nil
	}
	if target := content.RelatesTo.GetReplaceID(); target != "" {
		return a.hearEdit(ctx, evt, target, content.NewContent, d)
	}
	if content.MsgType == event.MsgNotice {
		d.ContextOnly, d.Sender.Bot = true, d.Sender.Mind == ""
	}
	d.Thread = string(content.RelatesTo.GetThreadParent())
	var quoted id.UserID
	if target := content.RelatesTo.GetNonFallbackReplyTo(); target != "" {
		d.ReplyTo = &bridges.Quote{Event: string(target)}
		original, err := a.lookUp(ctx, evt.RoomID, target)
		if err != nil {
			return err
		}
		if original != nil {
			quoted = original.Sender
			d.ReplyTo.Sender = a.whoIs(evt.RoomID, quoted)
		}
	}
	d.Text, d.Mentions = a.readText(evt.RoomID, content, quoted)
	if content.URL != "" || content.File != nil {
		d.Attachments = bridges.Fetch(ctx, []bridges.File{a.file(content, !d.ContextOnly)})
	}
	if d.Text == "" && d.Attachments == nil {
		return nil
	}
	return a.deliver(ctx, d)
}

// hearEdit remembers what the edit changed, since a redaction would strip that from the event.
func (a *account) hearEdit(ctx context.Context, evt *event.Event, target id.EventID, content *event.MessageEventContent, d bridges.Delivery) error {
	if content == nil {
		return nil
	}
	if err := a.save(ctx, editPrefix+string(evt.ID), target); err != nil {
		return err
	}
	d.Kind, d.Target = bridges.Edit, string(target)
	d.Text, d.Mentions = a.readText(evt.RoomID, content, "")
	return a.deliver(ctx, d)
}

func (a *account) hearRedaction(ctx context.Context, s said) error {
	// Since room version 11 the target is in the content, which older rooms do not vouch for.
	target := cmp.Or(s.event.Redacts, id.EventID(field[string](&s.event.Content, "redacts")))
	if target == "" {
		return nil
	}
	var edited id.EventID
	if _, err := a.session.Desk.Load(ctx, key(a.user, editPrefix+string(target)), &edited); err != nil {
		return err
	}
	if edited != "" {
		return a.revertEdit(ctx, s, edited)
	}
	s.Delivery.Kind, s.Delivery.Target = bridges.Deletion, string(target)
	return a.deliver(ctx, s.Delivery)
}

// revertEdit gives a message the text that it shows once one of its edits is redacted.
func (a *account) revertEdit(ctx context.Context, s said, target id.EventID) error {
	original, err := a.lookUp(ctx, s.Room, target)
	if original == nil || original.Unsigned.RedactedBecause != nil {
		return err
	}
	shown := cmp.Or(original.Unsigned.Relations.GetLatestEdit(), original)
	if shown.Type.Type == event.EventEncrypted.Type && a.device != nil {
		shown.RoomID = s.Room
		if shown, err = a.device.Decrypt(ctx, shown); shown == nil {
			return unlessUnreadable(err)
		}
	}
	content, d := lenient[event.MessageEventContent](shown), s.Delivery
	d.Kind, d.Target, d.Sender = bridges.Edit, string(target), a.whoIs(s.Room, original.Sender)
	d.Text, d.Mentions = a.readText(s.Room, cmp.Or(content.NewContent, content), "")
	return a.deliver(ctx, d)
}

// lookUp fetches an event, and returns nil for one that the Mind cannot see.
func (a *account) lookUp(ctx context.Context, room id.RoomID, target id.EventID) (*event.Event, error) {
	if !eventID.MatchString(string(target)) {
		return nil, nil
	}
	evt, err := a.client.GetEvent(ctx, room, target)
	// Some proxies reject every path that has an escaped slash.
	if refused(err) || strings.Contains(string(target), "/") && finalStatus(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("look up an event in %s: %w", room, err)
	}
	return evt, nil
}

func (a *account) whoIs(room id.RoomID, user id.UserID) bridges.Person {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if r := a.rooms[room]; r != nil {
		return a.person(user, r.state)
	}
	return a.person(user, state{})
}

// readText returns a message's words and whom they tag. Clients also tag the
// sender of a quoted message, which counts only if the text names them.
func (a *account) readText(room id.RoomID, content *event.MessageEventContent, quoted id.UserID) (string, []bridges.Person) {
	text, written := spellMentions(plainText(content), func(user id.UserID) string { return a.whoIs(room, user).Name })
	written = append(written, pills(content.FormattedBody)...)
	tagged := written
	if content.Mentions != nil {
		tagged = content.Mentions.UserIDs
	}
	var people []bridges.Person
	for _, user := range tagged[:min(len(tagged), maxMentions)] {
		if person := a.whoIs(room, user); (user != quoted || slices.Contains(written, user)) && !slices.Contains(people, person) {
			people = append(people, person)
		}
	}
	return text, people
}

// file describes an attachment. Only mxc addresses are read, through the Mind's own homeserver.
func (a *account) file(content *event.MessageEventContent, wanted bool) bridges.File {
	file, address := bridges.File{Name: content.GetFileName()}, content.URL
	if content.Info != nil {
		file.MediaType, file.Size = content.Info.MimeType, int64(content.Info.Size)
	}
	if content.File != nil {
		address = content.File.URL
	}
	uri, err := address.Parse()
	if err != nil || !uri.IsValid() || !wanted {
		return file
	}
	file.Open = func(ctx context.Context) (io.ReadCloser, error) {
		response, err := a.client.Download(ctx, uri)
		if err != nil {
			return nil, err
		}
		if content.File == nil {
			return response.Body, nil
		}
		defer func() { _ = response.Body.Close() }()
		return decryptFile(response.Body, content.File)
	}
	return file
}
