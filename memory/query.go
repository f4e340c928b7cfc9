package memory

import (
	"slices"
	"strings"
	"unicode"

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
	pleasantries = terms.Stems(`hi hii hello hey heya hiya yo sup howdy good morning afternoon evening night day
		goodnight bye goodbye later see thanks thx ty cheers please ok okay k kk yes yeah yep yup nope nah sure right
		alright fine cool nice great awesome wow oh ah hm hmm haha hahaha hehe lol lmao omg well really sorry welcome
		everyone guys folks going today sounds got u ur brb gm gn np anyway true agreed exactly indeed lot hope
		привет здравствуйте пока спасибо дела ладно хорошо ок ага 你好 谢谢 再见 好的 哈哈 こんにちは ありがとう おはよう 안녕하세요 감사합니다`)
	// framing are the terms with which people ask for a memory, as against its topic.
	framing   = terms.Stems("remember recall remind say tell mention talk know think thing помнишь")
	pointing  = terms.Set("it its that this those these they them their he him his she her there он она они это его ее")
	selfWords = terms.Set("i my me mine myself im ive we our я мой моя мою мои моего моей меня мне")
	timeAsks  = terms.Set("when когда")
)

// query is what a cue asks.
type query struct {
	// text is for the embedder, and keywords for the store.
	text, keywords string
	// terms are those of the topic, each once.
	terms []string
	// words are in order, for finding whom it names.
	words []string
	// selves are the senders who speak of themselves.
	selves         []Person
	period         period
	asks, asksTime bool
}

func newQuery(mind string, cue *Cue) *query {
	q, addressee := &query{}, terms.Words(mind+" "+strings.Join(cue.Addressee, " "))
	var said []string
	for _, u := range cue.Batch[max(0, len(cue.Batch)-maxQueryLines):] {
		text := u.gist(addressee)
		words := terms.Words(text)
		said, q.words = append(said, text), append(q.words, words...)
		if u.From != (Person{}) && (holdsAny(words, selfWords()) || strings.ContainsAny(text, "我私僕")) {
			q.selves = append(q.selves, u.From)
		}
	}
	q.text = strings.Join(said, "\n")
	q.keywords, q.period = q.text, periodNamed(q.words, cue.Now)
	q.asks = hasQuestion(q.text) || len(q.words) > 0 && questionWords()[q.words[0]]
	q.asksTime = holdsAny(q.words, timeAsks()) || strings.Contains(strings.ToLower(q.text), "how long")
	q.addTerms(q.text)
	if q.leansOnContext() {
		q.addContext(cue.Before[max(0, len(cue.Before)-contextLines):], addressee)
	}
	if q.asks && len(q.terms) == 0 && holdsAny(terms.Of(q.text), framing()) { // "What do you know about me?"
		for _, p := range q.selves {
			q.addTerms(p.Name)
		}
	}
	for _, p := range q.selves {
		q.keywords += "\n" + p.Name
	}
	return q
}

// smallTalk reports whether there is nothing to look for.
func (q *query) smallTalk() bool { return len(q.terms) == 0 && (!q.asks || q.period.since.IsZero()) }

// aboutSelf is true of "where is my dog?" and "where do I work?", and not of "how do I boil an egg?".
func (q *query) aboutSelf() bool {
	i := slices.Index(q.words, "i")
	inverted := i > 0 && slices.Contains([]string{"do", "did", "am", "was", "have"}, q.words[i-1]) && (i == 1 || q.words[i-2] != "how")
	return len(q.selves) > 0 && (inverted || slices.Contains(q.words, "my"))
}

// leansOnContext is true of "why?", "which one?" and "what did she say about it?",
// and not of "how is it going?" or "that's great".
func (q *query) leansOnContext() bool {
	points := holdsAny(q.words, pointing())
	if len(q.terms) > 0 {
		return points && len(q.terms) <= 4 || q.asks && len(q.terms) == 1 && len(q.selves) == 0
	}
	own := terms.Of(q.text)
	return holdsAny(own, framing()) && (points || len(q.selves) == 0) ||
		q.asks && len(own) == 0 && (points || len(q.words) <= 2)
}

// addContext brings in the lines before, at half the weight of the batch.
func (q *query) addContext(before []Utterance, addressee []string) {
	if len(before) > 0 {
		q.keywords += "\n" + q.text
	}
	points := holdsAny(q.words, pointing())
	for _, u := range slices.Backward(before) {
		text := u.gist(addressee)
		q.text, q.keywords = text+"\n"+q.text, q.keywords+"\n"+text
		q.addTerms(text)
		if points {
			q.words = append(q.words, terms.Words(text)...)
		}
	}
}

func (q *query) addTerms(text string) {
	for _, term := range terms.Of(text) {
		if !pleasantries()[term] && !framing()[term] && !slices.Contains(q.terms, term) {
			q.terms = append(q.terms, term)
		}
	}
}

// gist keeps both ends of a long message, since a question tends to stand at one
// of them, and drops the name by which a sender hails the Mind at either end.
func (u Utterance) gist(addressee []string) string {
	text := u.Text
	if len(text) > maxQueryBytes {
		text = strings.ToValidUTF8(text[:maxQueryBytes/2]+" "+text[len(text)-maxQueryBytes/2:], "")
	}
	if u.From == (Person{}) {
		return text
	}
	fields := strings.Fields(text)
	for i, field := range fields {
		words := terms.Words(field)
		if (i <= 2 || i == len(fields)-1) && len(words) == 1 && slices.Contains(addressee, words[0]) && !strings.ContainsAny(field, "'’") {
			fields[i] = strings.TrimLeftFunc(field, func(r rune) bool {
				return r == '@' || r == ',' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r)
			})
		}
	}
	return strings.TrimSpace(strings.Join(fields, " "))
}

var questionWords = terms.Set("what whats when where which who whom whose why how did do does кто что где когда как почему")

func hasQuestion(text string) bool {
	return strings.Contains(text, "?") || strings.Contains(text, "？")
}

func holdsAny(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(w string) bool { return set[w] })
}

// What mentionOf returns when it is not a place among the words.
const (
	unmentioned = -1
	asSelf      = -2
)

// mentionOf returns where among its words the query first names p.
func (q *query) mentionOf(p Person, aliases []string) int {
	for _, self := range q.selves {
		if p.ID != "" && (p.ID == self.ID || slices.Contains(aliases, p.ID)) || p.ID == "" && p.Name != "" && strings.EqualFold(p.Name, self.Name) {
			return asSelf
		}
	}
	name := calledBy(p)
	if name == "" {
		return unmentioned
	}
	return slices.IndexFunc(q.words, func(word string) bool { return terms.Within(word, name) })
}
