package discord_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"minds/bridges"
	fake "minds/test/fakediscord"
)

func (r *rig) identifies() (n int) {
	r.Do(func() { n = r.bot.Identifies })
	return n
}

func TestOldMessagesAreContextAndMissedOnesAreDeliveredOnce(t *testing.T) {
	r := newRig(t)
	for i := range 40 {
		r.Say(r.general, r.ada, fmt.Sprint("old ", i))
	}
	r.start()
	equal(t, len(r.all(func(d delivered) bool { return d.ContextOnly })), 30)
	equal(t, r.texts(bridges.Message)[29], "old 39")
	thread := r.AddThread(r.general, "thread")
	r.Say(thread, r.ada, "seen")
	r.halt(thread)

	var missed []string
	for i := range 120 {
		missed = append(missed, r.Say(r.general, r.ada, fmt.Sprint("missed ", i)).Content)
	}
	archived := r.AddThread(r.general, "archived")
	missed = append(missed, r.Say(thread, r.ada, "in a thread").Content, r.Say(archived, r.ada, "in an archived thread").Content)
	r.Archive(archived)
	r.start()
	equal(t, r.texts(bridges.Message), missed)
	all := r.all(func(delivered) bool { return true })
	equal(t, all[len(all)-1].Kind, bridges.RoomChange)
	if slices.ContainsFunc(all[:len(all)-1], func(d delivered) bool { return !d.Late || d.ContextOnly }) {
		t.Error("missed messages must be late, and answerable")
	}
}

func TestArchivedThreadsAreReadPastTheFirstPage(t *testing.T) {
	r := newRig(t)
	r.start()
	r.Say(r.general, r.ada, "seen")
	r.halt(r.general)
	buried := r.AddThread(r.general, "buried")
	r.Say(buried, r.ada, "missed")
	r.Archive(buried)
	for range 220 {
		r.Archive(r.AddThread(r.general, "empty"))
	}
	r.start()
	equal(t, r.texts(bridges.Message), []string{"missed"})
}

func TestEditsAndDeletionsMadeWhileAwayAreNoticed(t *testing.T) {
	r := newRig(t)
	r.start()
	edited, deleted := r.Say(r.general, r.ada, "before"), r.Say(r.general, r.ada, "regret")
	r.Say(r.general, r.ada, "kept")
	r.halt(r.general)
	r.Edit(edited, "after")
	r.Delete(deleted)
	r.start()
	r.deletion(deleted)
	equal(t, r.texts(bridges.Edit), []string{"after"})
	equal(t, len(r.all(func(delivered) bool { return true })), 3)
}

// Otherwise a missed message is answered with the deleted one in the prompt,
// and a long catch-up that is cut short loses the deletion.
func TestMissedDeletionsComeBeforeMissedMessages(t *testing.T) {
	r := newRig(t)
	r.start()
	deleted := r.Say(r.general, r.ada, "regret")
	r.halt(r.general)
	r.Delete(deleted)
	r.Say(r.general, r.ada, "what did I say?")
	r.start()
	equal(t, r.all(func(delivered) bool { return true })[0].Target, deleted.ID.String())
}

func TestReconnecting(t *testing.T) {
	for name, c := range map[string]struct {
		drop       func(*rig)
		identifies int
	}{
		"cut":       {(*rig).Cut, 1},
		"asked to":  {(*rig).AskToReconnect, 1},
		"expired":   {(*rig).Expire, 2},
		"timed out": {func(r *rig) { r.Close(r.bot, 4009) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.start()
			c.drop(r)
			r.Say(r.general, r.ada, "meanwhile")
			r.heard("meanwhile")
			r.Say(r.general, r.ada, "after")
			r.heard("after")
			equal(t, r.texts(bridges.Message), []string{"meanwhile", "after"})
			equal(t, r.identifies(), c.identifies)
			r.online(r.link)
			if r.unhealthy() == nil {
				t.Error("the drop was not reported")
			}
		})
	}
}

func TestFailuresAreRetriedWithNothingLost(t *testing.T) {
	r := newRig(t)
	r.Say(r.general, r.ada, "old")
	var requests atomic.Int32
	r.Inject(func(_ *http.Request, applied bool) int {
		if !applied && requests.Add(1)%5 == 1 {
			return http.StatusInternalServerError
		}
		return 0
	})
	r.start()
	r.heard("old")
	r.Inject(nil)

	r.forget()
	full := errors.New("the disk is full")
	r.locked(func() { r.refuse = full })
	r.Say(r.general, r.ada, "refused at first")
	for !errors.Is(r.unhealthy(), full) {
		r.forget()
	}
	r.stop()
	r.refuse = nil
	r.start()
	equal(t, r.texts(bridges.Message), []string{"refused at first"})
}

func TestFatalCausesSayWhatToChange(t *testing.T) {
	for cure, cause := range map[string]func(*rig){
		"Message Content Intent": func(r *rig) { r.Do(func() { r.bot.ContentIntent = false }); r.Close(r.bot, 4014) },
		"Reset Token":            func(r *rig) { r.Do(func() { r.bot.Token = "reset" }); r.Close(r.bot, 4004) },
	} {
		t.Run(cure, func(t *testing.T) {
			r := newRig(t)
			r.start()
			cause(r)
			for _, l := range []*link{r.link, r.connect(r.cfg)} {
				if err := <-l.ended; !errors.Is(err, bridges.ErrFatal) || !strings.Contains(err.Error(), cure) {
					t.Errorf("ended with %v", err)
				}
			}
			if n := r.identifies(); n > 4 {
				t.Errorf("identified %d times", n)
			}
		})
	}
}

func TestTheLastIdentifiesOfTheDayAreSpared(t *testing.T) {
	r := newRig(t)
	r.Do(func() { r.bot.Identifies = 990 })
	r.connect(r.cfg)
	if err := r.unhealthy(); !strings.Contains(err.Error(), "990 times today") {
		t.Error(err)
	}
	equal(t, r.identifies(), 990)
}

func TestIdentifyingTooSoonBacksOff(t *testing.T) {
	r := newRig(t)
	r.Do(func() { r.bot.IdentifyInterval = 3 * time.Second })
	r.start()
	r.stop()
	r.start()
	if n := r.identifies(); n > 10 {
		t.Errorf("identified %d times", n)
	}
}

func TestABusyRoomHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	slow, release := r.AddChannel(r.guild, fake.Text, "slow", nil), make(chan struct{})
	r.Inject(func(request *http.Request, applied bool) int {
		if !applied && strings.Contains(request.URL.Path, slow.ID.String()) {
			select {
			case <-release:
			case <-request.Context().Done():
			}
		}
		return 0
	})
	r.start()
	// Said while closed, and read from history only after the room has opened again.
	r.SetOverwrites(slow, fake.Overwrite{ID: r.ben.ID, Deny: fake.View})
	r.Say(slow, r.ada, "secret")
	r.SetOverwrites(slow)
	r.Say(r.general, r.ada, "quick")
	r.heard("quick")
	close(release)
	equal(t, r.heard("secret").Room.Place, r.closed(slow))
}
