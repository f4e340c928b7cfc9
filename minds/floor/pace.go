package floor

import "strings"

// botTurns is how many turns Minds and other bots may take after a person last spoke.
const botTurns = 4

// Pace reports whether a Mind that msg is for may take the turn, and if not, why.
func Pace(room Room, history []Line, msg Message, mind string) (ok bool, why string) {
	if msg.Sender.Human() {
		return true, ""
	}
	turns := 1
	for i := len(history) - 1; i >= 0 && !history[i].Sender.Human(); i-- {
		turns++
	}
	if turns >= botTurns {
		return false, "waiting for a person to speak"
	}
	return true, ""
}

func addressed(m Mind, msg Message) bool {
	for _, p := range msg.Mentions {
		if p.Mind == m.ID {
			return true
		}
	}
	return msg.ReplyTo != nil && msg.ReplyTo.Sender.Mind == m.ID ||
		strings.Contains(strings.ToLower(msg.Text), strings.ToLower(m.Name))
}
