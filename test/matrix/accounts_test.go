//go:build servers

package matrix_test

import (
	"path/filepath"
	"strings"

	"minds/test/harness"
	"minds/test/matrix/nio"
	"minds/test/servers"
)

func encryptionOutlastsTheProcess(s *scene) {
	host := s.home.Serve()
	dm := s.room(nio.Room{Direct: true, Encrypted: true, Invite: []string{s.luna}})
	room := s.room(nio.Room{Name: "Back room", Encrypted: true, Invite: []string{s.luna, s.orin}})
	talk := func() {
		s.Helper()
		for _, c := range [][2]string{{dm, s.luna}, {room, s.luna}, {room, s.orin}} {
			if answer, _ := s.ask(s.ada, c[0], c[1], "Can you read this?"); !answer.Encrypted {
				s.Errorf("%+v came in the clear", answer)
			}
		}
	}
	talk()
	s.stop(host)

	missed := newTag()
	s.ada.Say(dm, missed+" Said while you were away.")
	host = s.home.Serve()
	s.ada.Await(dm, s.luna, missed)
	talk()
	backup := filepath.Join(s.TempDir(), "backup")
	s.home.Run("", "backup", backup)
	recovery := s.home.Run("", "matrix", "recovery-key", "luna")
	s.stop(host)

	// Ada's client goes on with the keys that it has already shared.
	s.home = harness.NewHome(s, "Luna", "Orin")
	s.home.Model.SetScript(parrot)
	s.home.Configure(s.connection + "redis: {url: " + servers.Redis(s).URL + "}")
	s.home.Run("", "restore", backup)
	host = s.home.Serve()
	talk()
	if restored := s.home.Run("", "matrix", "recovery-key", "luna"); restored != recovery || len(recovery) < 48 {
		s.Error("the recovery key was not restored")
	}
	s.stop(host)
	if answers := s.ada.Messages(dm, s.luna); len(answers) != 4 {
		s.Errorf("four questions in the DM got %+v", answers)
	}
}

func threeMindsThroughTheAppservice(s *scene) {
	s.connect(appservice)
	if findings := s.home.Run("", "check"); !strings.Contains(findings, "application service: registered") {
		s.Errorf("minds check said:\n%s", findings)
	}
	host := s.home.Serve()
	s.home.Write("personas/wren/persona.yaml", "name: Wren\n")
	var minds []string
	for _, id := range []string{"luna", "orin", "wren"} {
		minds = append(minds, "@minds_"+id+":"+servers.ServerName)
	}
	room := s.room(nio.Room{Name: "Lobby", Public: true, Invite: minds})
	for i, name := range []string{"Luna", "Orin", "Wren"} {
		_, prompt := s.ask(s.ada, room, minds[i], "Who are you?")
		s.holds(prompt, "You are "+name, true)
		servers.Await(s, name+"'s display name", func() bool {
			var profile struct{ Displayname string }
			s.homeserver.Call(s, s.ada.Token, "GET", "/v3/profile/"+minds[i], nil, &profile)
			return profile.Displayname == name
		})
	}
	dm := s.room(nio.Room{Direct: true, Encrypted: true, Invite: minds[2:]})
	s.ask(s.ada, dm, minds[2], "And in private?")
	s.stop(host)
	host = s.home.Serve()
	if answer, _ := s.ask(s.ada, dm, minds[2], "And after a restart?"); !answer.Encrypted {
		s.Errorf("%+v came in the clear", answer)
	}
	s.stop(host)
	for _, mind := range minds {
		if answers := s.ada.Messages(room, mind); len(answers) != 1 {
			s.Errorf("%s said %+v", mind, answers)
		}
	}
}
