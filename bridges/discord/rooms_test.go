package discord_test

import (
	"errors"
	"testing"

	"minds/audience"
	"minds/bridges"
	"minds/config"
	fake "minds/test/fakediscord"
)

func (r *rig) open() audience.Place {
	return audience.Place{Audience: audience.Community(hostID(r.guild.ID))}
}

func (r *rig) closed(c *fake.Channel) audience.Place {
	return audience.Place{Audience: audience.Room(hostID(c.ID)), Communities: []string{hostID(r.guild.ID)}}
}

func TestAudienceComesFromPermissions(t *testing.T) {
	r := newRig(t)
	staff, muted := r.AddRole(r.guild, "staff", 0, r.bot, r.ada), r.AddRole(r.guild, "muted", 0)
	channel := func(overwrites ...fake.Overwrite) *fake.Channel {
		return r.AddChannel(r.guild, fake.Text, "c", nil, overwrites...)
	}
	gated := channel(fake.Overwrite{ID: r.guild.ID, Deny: fake.View}, fake.Overwrite{ID: staff, Allow: fake.View})
	notBen := channel(fake.Overwrite{ID: r.ben.ID, Deny: fake.View})
	noHistory := channel(fake.Overwrite{ID: muted, Deny: fake.ReadHistory})
	readOnly := channel(fake.Overwrite{ID: muted, Deny: fake.Send})
	forum := r.AddChannel(r.guild, fake.Forum, "forum", nil)
	r.start()
	private := r.AddThread(r.general, "private", r.bot, r.ada)

	for name, c := range map[string]struct {
		in, room *fake.Channel
		place    audience.Place
	}{
		"open":             {r.general, r.general, r.open()},
		"read only":        {readOnly, readOnly, r.open()},
		"role-gated":       {gated, gated, r.closed(gated)},
		"one shut out":     {notBen, notBen, r.closed(notBen)},
		"no history":       {noHistory, noHistory, r.closed(noHistory)},
		"public thread":    {r.AddThread(r.general, "t"), r.general, r.open()},
		"thread in closed": {r.AddThread(gated, "t"), gated, r.closed(gated)},
		"private thread":   {private, private, r.closed(private)},
	} {
		r.Say(c.in, r.ada, name)
		d := r.heard(name)
		equal(t, d.Room.Place, c.place)
		equal(t, d.Room.ID, hostID(c.room.ID))
		if (d.Thread == c.in.ID.String()) != (c.in != c.room) || d.ContextOnly {
			t.Errorf("%s: thread %q, context only %v", name, d.Thread, d.ContextOnly)
		}
		p := r.part("luna", c.room, "answer")
		p.Reply.Thread = d.Thread
		equal(t, r.send(p, c.in).Name, "Luna")
	}

	post := r.AddThread(forum, "A title")
	r.Say(post, r.ada, "A body")
	p := r.part("orin", forum, "answer")
	p.Reply.Thread = r.heard("A title\n\nA body").Thread
	equal(t, r.send(p, post).Name, "Orin")
}

func TestAudienceFollowsChanges(t *testing.T) {
	r := newRig(t)
	r.AddRole(r.guild, "bots", fake.View|fake.ReadHistory, r.bot)
	r.start()
	for _, step := range []struct {
		change func()
		want   audience.Place
	}{
		{func() { r.SetOverwrites(r.general, fake.Overwrite{ID: r.ben.ID, Deny: fake.View}) }, r.closed(r.general)},
		{func() { r.SetOverwrites(r.general) }, r.open()},
		{func() { r.SetRole(r.guild, r.guild.ID, 0) }, r.closed(r.general)},
	} {
		r.forget()
		step.change()
		equal(t, r.roomChange(r.general, func(bridges.Room) bool { return true }).Room.Place, step.want)
		room, err := r.bridge.Room(t.Context(), "luna", hostID(r.general.ID))
		must(t, err)
		equal(t, room, bridges.Room{ID: hostID(r.general.ID), Name: "#general", Place: step.want, Minds: both})
	}
}

func TestMindsSitOnlyWhereTheOperatorPutThem(t *testing.T) {
	r := newRig(t)
	category := r.AddChannel(r.guild, fake.Category, "lore", nil)
	tavern, tower := r.AddChannel(r.guild, fake.Text, "tavern", category), r.AddChannel(r.guild, fake.Text, "tower", category)
	unlisted := r.AddChannel(r.guild, fake.Text, "unlisted", nil)
	foreign := r.AddChannel(r.AddGuild("Foreign", r.bot, r.ada), fake.Text, "foreign", nil)
	r.cfg.Rooms = []config.DiscordRoom{
		{ID: hostID(r.general.ID)}, {ID: category.ID.String(), Minds: []string{"orin"}}, {ID: tower.ID.String(), Minds: []string{"luna"}},
	}
	r.start()
	r.Say(unlisted, r.ada, "unlisted")
	r.Say(foreign, r.ada, "foreign")
	r.Say(tavern, r.ada, "tavern")
	equal(t, r.heard("tavern").to, []string{"orin"})
	r.Say(tower, r.ada, "tower")
	equal(t, r.heard("tower").to, []string{"luna"})
	equal(t, r.texts(bridges.Message), []string{"tavern", "tower"})
	for _, c := range []*fake.Channel{unlisted, foreign, tavern} {
		if _, err := r.bridge.Send(t.Context(), r.part("luna", c, "hi")); !errors.Is(err, bridges.ErrUndeliverable) {
			t.Errorf("sending where Luna does not sit: %v", err)
		}
	}
}

func TestLeavingARoomAndComingBack(t *testing.T) {
	r := newRig(t)
	r.start()
	private := r.AddThread(r.general, "private", r.bot, r.ada)
	r.roomChange(private, func(room bridges.Room) bool { return len(room.Minds) == 2 })
	r.RemoveFromThread(private, r.bot)
	equal(t, r.roomChange(private, func(room bridges.Room) bool { return len(room.Minds) == 0 }).to, both)

	r.Leave(r.guild, r.bot)
	r.roomChange(r.general, func(room bridges.Room) bool { return len(room.Minds) == 0 })
	r.Say(r.general, r.ada, "while away")
	r.Join(r.guild, r.bot)
	equal(t, r.heard("while away").ContextOnly, true)
}

func TestRoomsLostInAnOutageAreLeft(t *testing.T) {
	for name, lose := range map[string]func(*rig){
		"channel": func(r *rig) { r.SetOverwrites(r.general, fake.Overwrite{ID: r.bot.ID, Deny: fake.View}) },
		"guild":   func(r *rig) { r.Leave(r.guild, r.bot) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.start()
			dm := r.OpenDM(r.ada, r.bot)
			r.Say(dm, r.ada, "Luna, hello")
			r.halt(dm)
			r.Say(dm, r.ada, "missed")
			r.start()
			r.heard("missed") // the new session's own sweep is over
			r.Outage(r.guild, func() { lose(r) })
			equal(t, r.roomChange(r.general, func(room bridges.Room) bool { return len(room.Minds) == 0 }).to, both)
		})
	}
}

func TestRegainingAChannelIsAFirstArrival(t *testing.T) {
	r := newRig(t)
	r.start()
	r.Say(r.general, r.ada, "before")
	r.SetOverwrites(r.general, fake.Overwrite{ID: r.bot.ID, Deny: fake.View})
	r.roomChange(r.general, func(room bridges.Room) bool { return len(room.Minds) == 0 })
	r.Say(r.general, r.ada, "while shut out")
	r.forget()
	r.SetOverwrites(r.general)
	r.roomChange(r.general, func(bridges.Room) bool { return true })
	equal(t, len(r.all(func(d delivered) bool { return d.Text == "while shut out" && d.ContextOnly })), 1)
}

func TestAccessLists(t *testing.T) {
	r := newRig(t)
	cy := r.AddUser("Cy")
	r.Join(r.guild, cy)
	friends := r.AddRole(r.guild, "friends", 0, r.ada, r.ben)
	r.cfg.Access = config.Access{
		Allow: config.AccessList{Roles: []string{friends.String()}},
		Block: config.AccessList{People: []string{r.ben.ID.String()}},
	}
	talk := func(when string) {
		for _, u := range []*fake.User{r.ben, cy, r.ada} {
			r.Say(r.OpenDM(u, r.bot), u, "Luna, "+u.Name+when)
			r.Say(r.general, u, u.Name+when)
		}
	}
	r.start()
	talk(" live")
	r.heard("Luna, Ada live")
	r.heard("Ada live")
	r.post("luna", r.general, "a Mind")
	r.heard("a Mind")
	equal(t, len(r.texts(bridges.Message)), 3)
	r.halt(r.general, r.OpenDM(r.ada, r.bot))
	talk(" missed")
	r.start()
	r.heard("Luna, Ada missed")
	r.heard("Ada missed")
	equal(t, len(r.texts(bridges.Message)), 2)
}
