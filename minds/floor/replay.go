package floor

// Replay plays one conversation through the floor, keeping its history as the host does.
type Replay struct {
	Room    Room
	History []Line
}

// Add decides msg, and makes it part of the history.
func (r *Replay) Add(msg Message) Decision {
	d := Decide(r.Room, r.History, msg)
	r.History = recent(append(r.History, Line{msg, d.Verdict}))
	return d
}
