package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"minds/bridges"
)

// scalar is a JSON string, or a number as it was written. Null is empty.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || '0' <= data[0] && data[0] <= '9' {
		*s = scalar(strings.TrimSuffix(string(data), ".0"))
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// readFields splits an object, whatever the case and spacing of its keys.
func readFields(entry json.RawMessage) (map[string]json.RawMessage, error) {
	var written map[string]json.RawMessage
	if err := json.Unmarshal(entry, &written); err != nil {
		return nil, err
	}
	fields := make(map[string]json.RawMessage, len(written))
	for key, value := range written {
		if key = plainKey(key); fields[key] != nil {
			return nil, fmt.Errorf("the key %.40q appears twice", key)
		}
		fields[key] = value
	}
	return fields, nil
}

// ownLine reads a line of a history file.
func ownLine(entry json.RawMessage) (*Line, error) {
	fields, err := readFields(entry)
	field := func(key string) string {
		var value scalar
		if raw := fields[key]; raw != nil && value.UnmarshalJSON(raw) != nil {
			err = cmp.Or(err, fmt.Errorf("%q must be a string", key))
		}
		return strings.TrimSpace(string(value))
	}
	l := &Line{ID: field("id"), Room: field("room"), From: bridges.Person{Name: field("from")}, Text: field("text"), ReplyTo: field("reply_to")}
	when := cmp.Or(field("time"), field("timestamp"), field("date"))
	switch {
	case err != nil:
		return nil, err
	case fields["text"] == nil:
		return nil, fmt.Errorf("%q is missing: it holds what was said", "text")
	case l.From.Name == "":
		return nil, fmt.Errorf("%q is missing or empty: it names the speaker", "from")
	}
	var mentions []string
	if raw := fields["mentions"]; raw != nil && json.Unmarshal(raw, &mentions) != nil {
		return nil, fmt.Errorf("%q must be a list of names", "mentions")
	}
	for _, name := range mentions {
		l.Mentions = append(l.Mentions, bridges.Person{Name: name})
	}
	l.Time, err = parseTime(when)
	return l, err
}
