package matrix

import (
	"cmp"
	"slices"

	"maunium.net/go/mautrix/id"

	"minds/audience"
	"minds/bridges"
)

// Everything in this file is called with connection.mu held.

// exposedSuffix sets apart the audience of a closed room that strangers can
// enter or watch, so that opening an invite-only room that far starts it afresh.
const exposedSuffix = "/public"

const (
	moderatorLevel = 50
	adminLevel     = 100
)

// describe reports a room with the audience that it has, or had, in state s.
func (a *account) describe(r *room, s state) bridges.Room {
	described := bridges.Room{ID: network + string(r.id), Name: cmp.Or(r.name, r.alias), Place: a.place(r, s)}
	for user, profile := range a.profiles {
		if m := r.members[user]; m.joined || a.mayInvite(m.inviter) {
			described.Minds = append(described.Minds, profile.Mind)
		}
	}
	slices.Sort(described.Minds)
	return described
}

func (a *account) place(r *room, s state) audience.Place {
	community := network + a.config.ServerName()
	if s.readableByAll() && !r.Guest {
		return audience.Place{Audience: audience.Community(community)}
	}
	place := audience.Place{Audience: closedAudience(r, s)}
	if person, ok := a.dmPartner(r, s); ok {
		place.Audience = audience.Direct(network + string(person))
	}
	if a.allInCommunity(s) {
		place.Communities = []string{community}
	}
	return place
}

// closedAudience is named after the room's first id, so that it lasts through upgrades.
func closedAudience(r *room, s state) audience.Audience {
	subject := network + string(r.id)
	if len(r.Earlier) > 0 {
		subject = network + string(r.Earlier[0])
	}
	if s.exposed() {
		subject += exposedSuffix
	}
	return audience.Room(subject)
}

func (a *account) dmPartner(r *room, s state) (id.UserID, bool) {
	person, alone := s.onlyCompanion(a.user)
	return person, alone && r.Direct && s.name == "" && s.alias == "" && !a.isMind(person)
}

func (c *connection) isMind(user id.UserID) bool {
	_, ok := c.profiles[user]
	return ok
}

func (c *connection) mayInvite(user id.UserID) bool {
	return slices.Contains(c.config.Inviters, string(user))
}

// sharesRoom reports whether someone is in a room where the operator put this Mind.
func (a *account) sharesRoom(user id.UserID) bool {
	for _, r := range a.rooms {
		if !r.Guest && r.members[user].joined {
			return true
		}
	}
	return false
}

// admits applies the allow and block lists.
func (a *account) admits(user id.UserID) bool {
	return a.isMind(user) || a.config.Access.Admits(string(user), a.roles(user), []string{user.Homeserver()})
}

// mayDM reports whether someone may talk to this Mind in a room of their own.
func (a *account) mayDM(user id.UserID) bool {
	return a.mayInvite(user) || a.sharesRoom(user) && a.admits(user)
}

// roles come from the Mind's group rooms, since anyone is an admin of their own DM.
func (a *account) roles(user id.UserID) []string {
	level := 0
	for _, r := range a.rooms {
		if _, private := r.onlyCompanion(a.user); r.Guest || r.Direct && private || !r.members[user].joined || r.power == nil {
			continue
		}
		if _, listed := r.power.Users[user]; !listed && slices.Contains(r.creators, user) {
			level = adminLevel
		}
		level = max(level, r.power.GetUserLevel(user))
	}
	switch {
	case level >= adminLevel:
		return []string{"admin", "moderator"}
	case level >= moderatorLevel:
		return []string{"moderator"}
	}
	return nil
}

// person names a user as they were known in state s.
func (c *connection) person(user id.UserID, s state) bridges.Person {
	if profile, ok := c.profiles[user]; ok {
		return bridges.Person{ID: bridges.MindID(profile.Mind), Name: profile.Name, Mind: profile.Mind}
	}
	return bridges.Person{ID: network + string(user), Name: cmp.Or(s.members[user].name, user.Localpart(), string(user))}
}
