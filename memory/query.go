package memory

import (
	"slices"
	"strings"
	"time"

	"minds/memory/terms"
)

const (
	// maxQueryBytes bounds what one message adds to a query, and maxQueryLines the messages.
	maxQueryBytes, maxQueryLines = 600, 6
	// contextLines is how many earlier lines a message that leans on them brings in.
	contextLines = 2
)

var (
	// pleasantries are the terms of small talk, which name no topic.
	pleasantries = terms.Set(strings.Join(terms.Of(`hi hii hello hey heya hiya yo sup howdy good morning afternoon evening night
		goodnight bye goodbye later see thanks thank thx ty cheers please ok okay k kk yes yeah yep yup nope nah sure right
		alright fine cool nice great awesome wow oh ah hm hmm haha hahaha hehe lol lmao omg well really sorry welcome
		everyone guys folks going today sounds got u ur brb gm gn np anyway true agreed exactly indeed lot
		привет здравствуйте пока спасибо дела ладно хорошо ок ага 你好 谢谢 再见 好的 哈哈 こんにちは ありがとう おはよう 안녕 안녕하세요 감사합니다`), " "))
	// framing are the terms with which people ask for a memory, as against its topic.
	framing   = terms.Set(strings.Join(terms.Of("remember recall remind say tell mention talk know think thing"), " "))
	pointing  = terms.Set("it its that this those these they them their he him his she her there он она они это его ее")
	selfWords = terms.Set("i my me mine myself im ive we our я мой моя мою мои моего моей меня мне")
	timeAsks  = terms.Set("when когда")
)

// query is what a cue asks.
type query struct {
	// text is for the embedder, and keywords for the store.
	text, keywords string
	// terms are those of the topic, each once. It is empty for small talk.
	terms []string
	// words are the batch's own, in order, for finding whom it names.
	words []string
	// selves are the senders who speak of themselves.
	selves   []Person
	period   period
	asksTime bool
}

func newQuery(cue *Cue) *query {
	q := &query{}
	var said []string
	for _, u := range cue.Batch[max(0, len(cue.Batch)-maxQueryLines):] {
		text := abridged(u.Text)
		words := terms.Words(text)
		said, q.words = append(said, text), append(q.words, words...)
		if u.From != (Person{}) && (holdsAny(words, selfWords()) || strings.ContainsAny(text, "我私僕")) {
			q.selves = append(q.selves, u.From)
		}
	}
	q.text = strings.Join(said, "\n")
	q.keywords = q.text
	q.addTerms(q.text, cue.Addressee)
	q.period = periodNamed(q.words, cue.Now)
	q.asksTime = holdsAny(q.words, timeAsks()) || strings.Contains(strings.ToLower(q.text), "how long")

	asks := strings.ContainsAny(q.text, "?？") && slices.ContainsFunc(terms.Of(q.text), func(t string) bool { return !pleasantries()[t] })
	bare := len(q.terms) == 0 && strings.ContainsAny(q.text, "?？") && len(q.words) <= 2 && !holdsAny(terms.Of(q.text), pleasantries())
	if points := holdsAny(q.words, pointing()); bare || asks && len(q.terms) <= 1 || points && len(q.terms) > 0 && len(q.terms) <= 4 {
		q.addContext(cue)
	}
	for _, p := range q.selves {
		q.keywords += "\n" + p.Name
	}
	return q
}

// addContext brings in the lines before, at half the weight of the batch.
func (q *query) addContext(cue *Cue) {
	before := cue.Before[max(0, len(cue.Before)-contextLines):]
	if len(before) > 0 {
		q.keywords += "\n" + q.text
	}
	for _, u := range slices.Backward(before) {
		text := abridged(u.Text)
		q.text, q.keywords = text+"\n"+q.text, q.keywords+"\n"+text
		q.addTerms(text, cue.Addressee)
		if holdsAny(q.words, pointing()) {
			q.words = append(q.words, terms.Words(text)...)
		}
	}
}

func (q *query) addTerms(text string, addressee []string) {
	names := terms.Of(strings.Join(addressee, " "))
	for _, term := range terms.Of(text) {
		if !pleasantries()[term] && !framing()[term] && !slices.Contains(names, term) && !slices.Contains(q.terms, term) {
			q.terms = append(q.terms, term)
		}
	}
}

// abridged keeps both ends of a long message, since a question tends to stand at one of them.
func abridged(text string) string {
	if len(text) <= maxQueryBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxQueryBytes/2]+" "+text[len(text)-maxQueryBytes/2:], "")
}

func holdsAny(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(w string) bool { return set[w] })
}

// mentionOf returns where among its words the query first names p, or -1. A sender
// who says "my" is named before anyone else.
func (q *query) mentionOf(p Person, aliases []string) int {
	for _, self := range q.selves {
		if p.ID != "" && (p.ID == self.ID || slices.Contains(aliases, p.ID)) || p.ID == "" && p.Name != "" && strings.EqualFold(p.Name, self.Name) {
			return 0
		}
	}
	name := terms.Words(p.Name)
	if len(name) == 0 || len(name[0]) < 2 || len(terms.Of(name[0])) == 0 {
		return -1
	}
	if at := slices.Index(q.words, name[0]); at >= 0 {
		return at + 1
	}
	return -1
}

// withNow gives a cue without a clock the real one.
func (c *Cue) withNow() *Cue {
	if c.Now.IsZero() {
		c.Now = time.Now()
	}
	return c
}
