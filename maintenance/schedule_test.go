package maintenance_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"minds/config"
	"minds/desk"
	"minds/maintenance"
	"minds/memory"
	"minds/minds"
	"minds/test/fakemodel"
	"minds/test/rig"
	"minds/test/servers"
)

// watch tends Luna every step, with work always waiting, and returns when her passes began, in her zone.
func (b *bed) watch(sleep *maintenance.Sleep, span, step time.Duration) (began []string) {
	b.T.Helper()
	for end := b.Now().Add(span); b.Now().Before(end); b.Advance(step) {
		if len(b.texts(memory.Note, memory.Fresh)) == 0 {
			b.plant(b.notes("Ada", 2, 1)...)
		}
		calls := b.calls("distil")
		if sleep.Tend(b.T.Context(), b.Host.Space("luna")); b.calls("distil") > calls {
			began = append(began, b.Now().In(b.Host.Config().Mind("luna").Location()).Format("2 Jan 15:04"))
		}
	}
	return began
}

func expectPasses(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("passes began at %q, not %q", got, want)
	}
}

func (b *bed) setClock(to time.Time) { b.Advance(to.Sub(b.Now())) }

func TestNightlyByDefaultAndAMissedRunIsMadeUpOnce(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	expectPasses(t, b.watch(b.sleep(), 2*day, 2*time.Hour), "2 Mar 04:00", "3 Mar 04:00")
	b.Advance(7 * day)
	b.Restart()
	expectPasses(t, b.watch(b.sleep(), 12*time.Hour, 2*time.Hour), "10 Mar 12:00")
}

func TestClockChangesNeitherSkipNorDouble(t *testing.T) {
	b := newBed(t, rig.Embedded, "\nminds: {luna: {timezone: Europe/Berlin, sleep: {schedule: 30 2 * * *, cooldown: 1m}}}")
	sleep := b.sleep()
	b.setClock(time.Date(2027, time.March, 27, 23, 0, 0, 0, time.UTC))
	expectPasses(t, b.watch(sleep, 4*time.Hour, 30*time.Minute), "28 Mar 03:00")
	b.setClock(time.Date(2027, time.October, 30, 23, 0, 0, 0, time.UTC))
	expectPasses(t, b.watch(sleep, 4*time.Hour, 30*time.Minute), "31 Oct 01:00", "31 Oct 02:30")

	b.Advance(-6 * time.Hour)
	expectPasses(t, b.watch(sleep, 8*time.Hour, time.Hour))
	b.setClock(time.Date(2027, time.June, 1, 22, 30, 0, 0, time.UTC))
	expectPasses(t, b.watch(sleep, 4*time.Hour, time.Hour), "2 Jun 02:30")
}

func TestACooldownStopsRapidCycling(t *testing.T) {
	b := newBed(t, rig.Embedded, `schedule: "* * * * *", cooldown: 25m`)
	expectPasses(t, b.watch(b.sleep(), 85*time.Minute, 10*time.Minute), "1 Mar 12:10", "1 Mar 12:40", "1 Mar 13:10")
}

func TestNoPassWhenOffOrPaused(t *testing.T) {
	b := newBed(t, rig.Embedded, "schedule: Off")
	expectPasses(t, b.watch(b.sleep(), 2*day, 12*time.Hour))
	b.Configure("")
	options := b.Host.Options
	options.Desk = pausing{b.Host.Desk}
	expectPasses(t, b.watch(maintenance.New(minds.New(options)), 2*day, 12*time.Hour))
}

// pausing is a desk whose Mind is paused at the last moment, as if while it waited its turn to sleep.
type pausing struct{ desk.Store }

func (d pausing) Acquire(ctx context.Context, space, name, holder string, ttl time.Duration) (desk.Lease, error) {
	err := desk.Space{Store: d.Store, Name: space}.Update(ctx, func(tx *desk.Tx) error {
		minds.ChangeState(tx, func(s *minds.State) { s.Paused = true })
		return nil
	})
	if err != nil {
		return desk.Lease{}, err
	}
	return d.Store.Acquire(ctx, space, name, holder, ttl)
}

func TestAQuietWeekCostsNoCall(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	sleep := b.sleep()
	for range 8 {
		sleep.Tend(t.Context(), b.Host.Space("luna"))
		b.Advance(day)
	}
	if runs, err := sleep.Journal(t.Context(), "luna"); b.Calls() != 0 || len(runs) != 0 || err != nil {
		t.Errorf("%d calls, and the journal is %v, %v", b.Calls(), runs, err)
	}
}

func TestAPassThatFindsTheModelDownStaysDue(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	b.Model.SetScript(func(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Status: http.StatusUnauthorized} })
	expectPasses(t, b.watch(b.sleep(), 17*time.Hour, 4*time.Hour), "2 Mar 04:00")
	b.script(rig.Sleeper{}, nil)
	b.Restart()
	expectPasses(t, b.watch(b.sleep(), 3*time.Hour, time.Hour), "2 Mar 08:00")
}

func TestOneRunnerAcrossProcesses(t *testing.T) {
	b := newBed(t, rig.Embedded, "")
	b.watch(b.sleep(), time.Hour, day)
	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() { maintenance.New(minds.New(b.Host.Options)).Tend(t.Context(), b.Host.Space("luna")) })
	}
	if processes.Wait(); b.calls("distil") != 1 {
		t.Errorf("%d passes were made", b.calls("distil"))
	}
}

func TestDeepSleepHoldsMessagesUntilItEnds(t *testing.T) {
	b := newBed(t, rig.Embedded, "depth: deep")
	b.plant(b.notes("Ada", 6, 5)...)
	said := make(chan string, 1)
	b.meanwhile(sayOK, func() {
		go func() { said <- b.DM("Ada", "luna", "are you there?") }()
		servers.Await(t, "the message to wait", func() bool {
			s, err := b.Host.MindStatus(t.Context(), "luna")
			return err == nil && s.Asleep && s.Waiting > 0
		})
	})
	b.pass(maintenance.Done)
	if answer, requests := <-said, b.Model.Requests(); answer != "ok" || len(requests) != 3 || requests[2].SchemaName != "reply" {
		t.Errorf("Luna said %q, in one of %d calls", answer, len(requests))
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, bad := range []string{
		"schedule: every night", `schedule: "61 4 * * *"`, `schedule: "0 4 30 2 *"`, `schedule: "0 0 4 * * *"`, `schedule: "TZ=UTC"`,
		`schedule: "@often"`, "depth: coma", "tokens: 10", "cooldown: -1h", "model: absent",
	} {
		var c config.Config
		err := config.Decode(config.FileName, "defaults:\n  sleep:\n    "+bad+"\n", &c)
		if key, _, _ := strings.Cut(bad, ":"); err == nil || !strings.Contains(err.Error(), "sleep."+key) || !strings.Contains(err.Error(), ":3") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}
