//go:build servers

package matrix_test

import (
	"crypto/rand"
	"maps"
	"slices"

	"minds/audience"
	"minds/bridges"
	"minds/config"
	"minds/test/servers"
)

func init() {
	maps.Copy(scenarios, map[string]func(*rig){
		"AudienceFollowsRoomState":      audienceFollowsRoomState,
		"CommunityFollowsMembership":    communityFollowsMembership,
		"MissedMessagesKeepAudience":    missedMessagesKeepAudience,
		"InvitesNeedTheOperator":        invitesNeedTheOperator,
		"GuestDMCannotBecomeARoom":      guestDMCannotBecomeARoom,
		"AllowAndBlockLists":            allowAndBlockLists,
		"UpgradeIsFollowed":             upgradeIsFollowed,
		"ClaimedPredecessorGetsNothing": claimedPredecessorGetsNothing,
		"ConfiguredRoomsAndRemoval":     configuredRoomsAndRemoval,
	})
}

var open = audience.Community(community)

func audienceFollowsRoomState(r *rig) {
	r.start()
	ben := r.homeserver.Register(r, "Ben")
	pair := r.seated(object{"preset": "private_chat"})
	r.awaitPlace(pair, closed(pair)) // two members, but never made as a DM

	room := r.seated(direct())
	r.awaitPlace(room, dmOf(r.ada))
	r.act(r.ada, room, "invite", &ben)
	r.awaitPlace(room, closed(room))
	r.act(ben, room, "leave", nil)
	r.awaitPlace(room, dmOf(r.ada))
	r.stop()
	r.start()
	r.awaitPlace(room, dmOf(r.ada))
	r.setState(room, "m.room.name", object{"name": "Plans"})
	r.awaitPlace(room, closed(room))
	r.setState(room, "m.room.join_rules", object{"join_rule": "public"})
	r.awaitPlace(room, open)
	r.setState(room, "m.room.history_visibility", object{"history_visibility": "joined"})
	r.awaitPlace(room, closed(room+"/public"))
}

func communityFollowsMembership(r *rig) {
	orin := r.addAccount("Orin")
	r.start()
	ben := r.homeserver.Register(r, "Ben")
	dm, back := r.seated(direct()), r.seated(private(), ben)
	r.awaitPlace(dm, dmOf(r.ada))

	lobby := r.create(r.ada, public(), orin.ID) // Luna is not in it
	r.awaitPlace(dm, dmOf(r.ada), community)
	r.awaitPlace(back, closed(back))
	r.act(ben, lobby, "join", nil)
	r.awaitPlace(back, closed(back), community)
	r.act(r.ada, lobby, "leave", nil)
	r.awaitPlace(dm, dmOf(r.ada))
	r.awaitPlace(back, closed(back))
}

func missedMessagesKeepAudience(r *rig) {
	r.start()
	ben, room := r.homeserver.Register(r, "Ben"), r.seated(direct())
	r.stop()
	inDM := r.say(r.ada, room, "between us")
	r.act(r.ada, room, "invite", &ben)
	inClosed := r.say(r.ada, room, "among three")
	r.setState(room, "m.room.join_rules", object{"join_rule": "public"})
	var inOpen []string
	for range 55 { // more than one sync holds
		inOpen = append(inOpen, r.say(r.ada, room, "for all"))
	}
	r.start()

	for event, want := range map[string]audience.Audience{inDM: dmOf(r.ada), inClosed: closed(room), inOpen[0]: open} {
		d := r.heard("luna", event)
		r.equal(d.Text, []any{d.Room.Place.Audience, d.Late, d.ContextOnly}, []any{want, false, false})
	}
	var order []string
	for _, d := range r.deliveries("luna", func(d bridges.Delivery) bool { return d.Kind == bridges.Message }) {
		order = append(order, d.Event)
	}
	r.equal("events", order, append([]string{inDM, inClosed}, inOpen...))
	r.awaitPlace(room, open)
}

func invitesNeedTheOperator(r *rig) {
	r.start()
	ben, eve := r.homeserver.Register(r, "Ben"), r.homeserver.Register(r, "Eve")
	lobby := r.seated(public(), ben)
	group, strangers := r.create(ben, private(), r.luna.ID), r.create(eve, direct(), r.luna.ID)
	disguised := r.create(ben, object{"preset": "public_chat", "is_direct": true}, r.luna.ID)
	dm := r.create(ben, direct(), r.luna.ID)
	r.awaitPlace(dm, dmOf(ben), community)
	r.unheard(lobby)
	r.equal("memberships", []any{r.membership(ben, group, r.luna.ID), r.membership(eve, strangers, r.luna.ID), r.membership(ben, disguised, r.luna.ID)},
		[]any{"invite", "invite", "invite"})

	r.act(ben, lobby, "leave", nil)
	r.awaitPlace(dm, dmOf(ben))
	afterLeaving := r.say(ben, dm, "still there?")
	r.unheard(lobby)
	r.unheard(lobby, afterLeaving)

	r.stop()
	r.settings.Inviters = append(r.settings.Inviters, ben.ID)
	r.start()
	r.awaitMembership(ben, group, r.luna.ID, "join")
}

func guestDMCannotBecomeARoom(r *rig) {
	r.start()
	ben, eve := r.homeserver.Register(r, "Ben"), r.homeserver.Register(r, "Eve")
	lobby := r.seated(public(), ben)
	dm := r.create(ben, direct(), r.luna.ID)
	r.awaitPlace(dm, dmOf(ben), community)
	r.stop()
	r.act(ben, dm, "invite", &eve)
	afterwards := r.say(ben, dm, "meet Eve")
	r.start()
	r.awaitMembership(ben, dm, r.luna.ID, "leave")
	r.unheard(lobby, afterwards)
}

func allowAndBlockLists(r *rig) {
	ben, cy, eve := r.homeserver.Register(r, "Ben"), r.homeserver.Register(r, "Cy"), r.homeserver.Register(r, "Eve")
	r.settings.Access = config.Access{Allow: config.AccessList{Roles: []string{"moderator"}}, Block: config.AccessList{People: []string{eve.ID}}}
	r.start()
	request := public()
	request["power_level_content_override"] = object{"users": object{ben.ID: 50, eve.ID: 50}}
	request["room_version"] = "12" // whose creator has no entry
	lobby := r.seated(request, ben, cy, eve)
	dm := r.create(cy, direct(), r.luna.ID) // Cy is an admin only here
	r.heard("luna", r.say(ben, lobby, "a moderator"))
	r.unheard(lobby, r.say(cy, lobby, "not allowed"), r.say(eve, lobby, "blocked"))
	r.equal("membership", r.membership(cy, dm, r.luna.ID), "invite")
}

func upgradeIsFollowed(r *rig) {
	r.start()
	upgrade := func(room string) string {
		next := r.call(r.ada, "POST", "/rooms/"+room+"/upgrade", object{"new_version": "12"})["replacement_room"].(string)
		if r.call(r.ada, "GET", "/rooms/"+next+"/state/m.room.join_rules/", nil)["join_rule"] != "public" {
			r.act(r.ada, next, "invite", &r.luna)
		}
		r.awaitMembership(r.ada, room, r.luna.ID, "leave")
		return next
	}
	r.awaitPlace(upgrade(r.seated(direct())), dmOf(r.ada))
	back := r.seated(private())
	latest := upgrade(upgrade(back))
	r.stop()
	r.start()
	r.equal("audience", r.heard("luna", r.say(r.ada, latest, "hello")).Room.Place.Audience, closed(back))
	_, content := r.event(latest, r.send(part(back, bridges.Reply{Text: "a reminder"})))
	r.equal("a reply for the old room", content["body"], "a reminder")
	r.awaitPlace(upgrade(r.seated(public())), open)
}

func claimedPredecessorGetsNothing(r *rig) {
	r.start()
	back, request := r.seated(private()), private()
	request["creation_content"] = object{"predecessor": object{"room_id": back, "event_id": r.say(r.ada, back, "last")}}
	claimant := r.seated(request)
	r.awaitPlace(claimant, closed(claimant))
	r.equal("membership", r.membership(r.ada, back, r.luna.ID), "join")
}

func configuredRoomsAndRemoval(r *rig) {
	request, alias := public(), rand.Text()
	request["room_alias_name"] = alias
	lobby := r.create(r.ada, request)
	r.settings.Rooms = []string{"#missing:" + servers.ServerName, "#" + alias + ":" + servers.ServerName}
	r.launch()
	r.awaitHealth("cannot join #missing")
	r.awaitPlace(lobby, open)
	r.act(r.ada, lobby, "kick", &r.luna)
	r.awaitRoom("luna", lobby, "Luna to be gone", func(room bridges.Room) bool { return !slices.Contains(room.Minds, "luna") })
	r.undeliverable(part(lobby, bridges.Reply{Text: "hello?"}))
}
