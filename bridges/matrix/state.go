package matrix

import (
	"encoding/json"
	"maps"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// room is one account's view of a room. Its state is never stored: the
// homeserver sends it at each connection, and history is read by undoing it.
type room struct {
	id id.RoomID
	state
	roomNote

	creators    []id.UserID
	predecessor id.RoomID
	// replacement is where a tombstone points, and upgrader who sent it.
	replacement id.RoomID
	upgrader    id.UserID
	followed    bool
	power       *event.PowerLevelsEventContent
	// encrypted never goes back to false.
	encrypted bool
	rotation  event.EncryptionEventContent

	// open says that the members are counted in connection.community.
	open bool
	// stale says that the room may differ from its last RoomChange. Any account may set it, under mu.
	stale bool
}

// state is what decides who could read a message at one moment.
type state struct {
	// members are those joined or invited.
	members map[id.UserID]member
	// emailed holds invitations to people who have no account yet.
	emailed     map[string]bool
	name, alias string
	joinRule    event.JoinRule
	history     event.HistoryVisibility
	// sealed says that messages were encrypted.
	sealed bool
}

type member struct {
	name string
	// inviter is set until the member joins.
	inviter id.UserID
	joined  bool
}

func newState() state {
	return state{members: map[id.UserID]member{}, emailed: map[string]bool{}}
}

func (s state) clone() state {
	s.members, s.emailed = maps.Clone(s.members), maps.Clone(s.emailed)
	return s
}

// field reads one value of a content that anyone may have written, or that is nil.
func field[T any](content *event.Content, name string) (value T) {
	if content != nil {
		value, _ = content.Raw[name].(T)
	}
	return value
}

// set gives the piece of state that evt names a content, or none.
func (s *state) set(evt *event.Event, content *event.Content, sender id.UserID) {
	switch kind := evt.Type.Type; {
	case kind == event.StateMember.Type:
		s.setMember(id.UserID(*evt.StateKey), content, sender)
	case kind == event.StateThirdPartyInvite.Type:
		delete(s.emailed, *evt.StateKey)
		if field[string](content, "public_key") != "" {
			s.emailed[*evt.StateKey] = true
		}
	case *evt.StateKey != "": // the rest mean nothing under another key
	case kind == event.StateRoomName.Type:
		s.name = field[string](content, "name")
	case kind == event.StateCanonicalAlias.Type:
		s.alias = field[string](content, "alias")
	case kind == event.StateJoinRules.Type:
		s.joinRule = event.JoinRule(field[string](content, "join_rule"))
	case kind == event.StateHistoryVisibility.Type:
		s.history = event.HistoryVisibility(field[string](content, "history_visibility"))
	case kind == event.StateEncryption.Type:
		s.sealed = content != nil
	}
}

func (s *state) setMember(user id.UserID, content *event.Content, sender id.UserID) {
	name := field[string](content, "displayname")
	switch membership(content) {
	case event.MembershipJoin:
		s.members[user] = member{name: name, joined: true}
	case event.MembershipInvite:
		s.members[user] = member{name: name, inviter: sender}
	default:
		delete(s.members, user)
	}
}

func membership(content *event.Content) event.Membership {
	return event.Membership(field[string](content, "membership"))
}

func invitesToDM(content *event.Content) bool {
	return membership(content) == event.MembershipInvite && field[bool](content, "is_direct")
}

// undo returns to the state before evt, and reports whether the homeserver said what that was.
func (s *state) undo(evt *event.Event) (known bool) {
	s.set(evt, evt.Unsigned.PrevContent, evt.Unsigned.PrevSender)
	return evt.Unsigned.PrevContent != nil || evt.Unsigned.ReplacesState == ""
}

// advance applies a state event.
func (r *room) advance(evt *event.Event) {
	r.set(evt, &evt.Content, evt.Sender)
	if evt.Type.Type == event.StateMember.Type {
		r.Direct = r.Direct || invitesToDM(&evt.Content) || invitesToDM(evt.Unsigned.PrevContent)
	}
	if *evt.StateKey != "" {
		return
	}
	switch evt.Type.Type {
	case event.StateCreate.Type:
		create := lenient[event.CreateEventContent](evt)
		r.creators, r.predecessor = append([]id.UserID{evt.Sender}, create.AdditionalCreators...), create.GetPredecessor().RoomID
	case event.StateTombstone.Type:
		r.replacement, r.upgrader = id.RoomID(field[string](&evt.Content, "replacement_room")), evt.Sender
	case event.StatePowerLevels.Type:
		r.power = lenient[event.PowerLevelsEventContent](evt)
	case event.StateEncryption.Type:
		r.encrypted, r.rotation = true, *lenient[event.EncryptionEventContent](evt)
	}
}

// lenient decodes what it can of a content, leaving malformed fields zero.
func lenient[T any](evt *event.Event) *T {
	content := new(T)
	_ = json.Unmarshal(evt.Content.VeryRaw, content)
	return content
}

// readableByAll reports whether a stranger could come and read what is said now.
func (s state) readableByAll() bool {
	shared := s.history == "" || s.history == event.HistoryVisibilityShared || s.history == event.HistoryVisibilityWorldReadable
	return s.joinRule == event.JoinRulePublic && shared && !s.sealed
}

// exposed reports whether strangers can join or look in.
func (s state) exposed() bool {
	return s.joinRule == event.JoinRulePublic || s.history == event.HistoryVisibilityWorldReadable
}

// onlyCompanion returns the one other person of an invite-only room that nobody else can read.
func (s state) onlyCompanion(self id.UserID) (id.UserID, bool) {
	_, present := s.members[self]
	if present && len(s.members) == 2 && len(s.emailed) == 0 && s.joinRule == event.JoinRuleInvite && !s.exposed() {
		for user := range s.members {
			if user != self {
				return user, true
			}
		}
	}
	return "", false
}
