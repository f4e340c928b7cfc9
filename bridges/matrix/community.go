package matrix

import "maunium.net/go/mautrix/id"

// The community is the people in the connection's open rooms, so what one
// account sees bears on the others' closed rooms. Everything in this file is
// called with connection.mu held.

// allInCommunity reports whether s has people, each of whom is now in an open room.
func (a *account) allInCommunity(s state) (anyone bool) {
	for user := range s.members {
		if a.isMind(user) {
			continue
		}
		if anyone = true; !a.inCommunity(user) {
			return false
		}
	}
	return anyone
}

// inCommunity goes by this account's own view of a room where it has one,
// since another's may lag behind what it has read.
func (a *account) inCommunity(user id.UserID) bool {
	for roomID, seen := range a.community {
		if own := a.rooms[roomID]; seen[user] > 0 && (own == nil || own.open && own.members[user].joined) {
			return true
		}
	}
	return false
}

// count records that one account more or fewer sees someone in an open room,
// and reports whether it is the first or the last.
func (c *connection) count(roomID id.RoomID, user id.UserID, present bool) (news bool) {
	if c.community[roomID] == nil {
		c.community[roomID] = map[id.UserID]int{}
	}
	seen := c.community[roomID]
	if present {
		seen[user]++
		return seen[user] == 1
	}
	if seen[user]--; seen[user] == 0 {
		delete(seen, user)
	}
	if len(seen) == 0 {
		delete(c.community, roomID)
	}
	return seen[user] == 0
}

// moved follows someone's joining or leaving an open room.
func (a *account) moved(r *room, user id.UserID) {
	theirs := func(other *room) bool {
		_, present := other.members[user]
		return present && !other.open && !a.isMind(user)
	}
	if a.count(r.id, user, r.members[user].joined) {
		a.stirAll(theirs)
	} else {
		a.stir(theirs)
	}
}

// setOpen counts a room's members in or out, and reports whether that is news to other accounts.
func (a *account) setOpen(r *room, open bool) (news bool) {
	if r.open == open {
		return false
	}
	r.open = open
	a.stir(closedRoom)
	for user, m := range r.members {
		if m.joined && a.count(r.id, user, open) {
			news = true
		}
	}
	return news
}

// dropRoom forgets a room that the Mind is no longer in.
func (a *account) dropRoom(roomID id.RoomID) {
	if r := a.rooms[roomID]; r != nil && a.setOpen(r, false) {
		a.stirAll(closedRoom)
	}
	delete(a.rooms, roomID)
	a.viewChanged(roomID)
}

// viewChanged follows the gain or loss of this account's own view of a room, which overrides the others'.
func (a *account) viewChanged(roomID id.RoomID) {
	if a.community[roomID] != nil {
		a.stir(closedRoom)
	}
}

func anyRoom(*room) bool      { return true }
func closedRoom(r *room) bool { return !r.open }

// mark picks rooms for the account's next announcement, and reports whether there were any.
func (a *account) mark(affected func(*room) bool) (found bool) {
	for _, r := range a.rooms {
		if affected(r) {
			r.stale, found = true, true
		}
	}
	return found
}

// stir makes the account describe some of its rooms again, without waiting for its next batch.
func (a *account) stir(affected func(*room) bool) {
	if a.mark(affected) {
		select {
		case a.stirred <- struct{}{}:
		default:
		}
	}
}

func (c *connection) stirAll(affected func(*room) bool) {
	for _, a := range c.connected {
		a.stir(affected)
	}
}
