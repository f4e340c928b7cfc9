package floor

import (
	"slices"
	"time"

	"minds/bridges"
)

const (
	// botTurns is how many turns Minds and other bots may take, beyond answering
	// a person, before a person speaks again.
	botTurns = 4
	// shareLines and shareTime bound the recent talk over which a share is counted.
	shareLines = 20
	shareTime  = time.Hour
	// maxShare is how many of those turns a Mind may have taken and still speak unasked.
	maxShare = 7
)

// Pace reports whether a Mind that msg is for may take the turn, and if not, why.
// A person who addresses a Mind, or is talking with it, is always answered.
func Pace(room Room, history []Line, msg Message, mind string) (ok bool, why string) {
	history = recent(history)
	if msg.Sender.Human() && (room.Mode != Lively || !Decide(room, history, msg).Verdict.Drawn) {
		return true, ""
	}
	if !msg.Sender.Human() && turnsWithoutPerson(history, msg) >= botTurns {
		return false, "waiting for a person to speak"
	}
	if msg.Sender.Human() && share(history, msg.Time, mind) >= maxShare {
		return false, "has had its share of the talk"
	}
	return true, ""
}

// turnsWithoutPerson counts the turns since a person last spoke, msg included.
// Time plays no part, so a slow loop stops as a fast one does.
func turnsWithoutPerson(history []Line, msg Message) int {
	start := len(history)
	for start > 0 && !history[start-1].Sender.Human() {
		start--
	}
	var owing []string
	if start > 0 {
		owing = slices.Clone(history[start-1].Verdict.To)
	}
	turns, previous := 0, Message{}
	count := func(m Message) {
		if i := slices.Index(owing, identity(m.Sender)); i >= 0 {
			owing = slices.Delete(owing, i, i+1)
		} else if !continues(previous, m) {
			turns++
		}
		previous = m
	}
	for _, line := range history[start:] {
		count(line.Message)
	}
	count(msg)
	return turns
}

// continues reports whether m is a further part of a Mind's long reply. Each
// message of another bot counts, since each could cost a model call.
func continues(previous, m Message) bool {
	return isMind(m.Sender) && m.Sender.Mind == previous.Sender.Mind && m.Time.Sub(previous.Time) <= burst
}

// share counts a Mind's turns in the recent talk.
func share(history []Line, now time.Time, mind string) int {
	turns, previous := 0, Message{}
	for _, line := range history[max(0, len(history)-shareLines):] {
		if identity(line.Sender) == bridges.MindID(mind) && now.Sub(line.Time) <= shareTime && !continues(previous, line.Message) {
			turns++
		}
		previous = line.Message
	}
	return turns
}
