package floor

import (
	"strings"
	"sync"
)

// class is a set of roles that a word can play in conversation.
type class uint32

const (
	greeting  class = 1 << iota // opens a conversation
	courtesy                    // thanks, apologies and farewells, which take a name after them
	filler                      // may come before a name that is called
	response                    // opens a reaction to what was just said
	you                         // the second person
	self                        // the first person
	pronoun                     // a subject other than the second person
	auxiliary                   // comes first in a yes-or-no question
	asking                      // a question word
	request                     // a verb that opens a request
	anyone                      // any one of those present
	everyone                    // all of those present
	plural                      // makes "you" or a greeting mean several
	article                     // makes the next word a thing, not a name
	governs                     // makes the next name an object
	reports                     // makes the name before it a subject
	musing                      // invites someone who is only spoken of
	and                         // joins names
	wordName                    // an everyday word that is also given as a name
	common                      // any other word too frequent to be a name or a topic
)

// lexicon is mostly English. Other languages rely on punctuation and turn order.
var lexicon = sync.OnceValue(func() map[string]class {
	classes := map[string]class{}
	for c, words := range map[class]string{
		greeting: `hi hello hey heya hiya howdy yo greetings morning afternoon evening gm sup hola buenas bonjour salut
			bonsoir hallo moin servus ciao ola oi hej привет здравствуите`,
		courtesy: `thanks thank thankyou thx ty tnx cheers sorry bye goodbye goodnight night gn welcome congrats please pls plz
			gracias merci danke grazie obrigado obrigada спасибо`,
		filler: `ok okay oh ah so well and but also um uh hm hmm btw anyway now good dear lol haha yes yeah no right alright wait`,
		response: `yes yeah yep yup ya yea no nope nah ok okay k sure right true exactly agreed indeed oh ah aha hm hmm lol lmao
			haha hah hehe heh wow cool nice great good fine awesome perfect np well but because then really yay ugh oops
			huh damn weird same fair why that thats`,
		you:       `you your yours u ur youre yourself yourselves`,
		self:      `i im`,
		pronoun:   `i we he she it they there this that these those im`,
		auxiliary: `is are am was were do does did can could will would should shall may might have has had isn aren don doesn didn won wouldn`,
		asking:    `what whats why how who where when which whose`,
		request: `tell give show help say explain describe write make let come look check try stop go get take please remind
			remember find list share pick sing introduce recommend suggest`,
		anyone:   `anyone anybody someone somebody any1 alguien jemand`,
		everyone: `everyone everybody yall todos tous alle всем`,
		plural:   `all both two three guys folks friends people lot team gang`,
		article:  `the a an some any my your our their his her its another every much more`,
		governs: `to with about of for from at by on in like than as without via ask asked asking tell told telling met meet saw
			see seen know love hate miss ping call called named think thought said says if whether is was does did has
			where what because when let between against around behind prefer`,
		reports: `is are was were has have had does did doesn didn isn wasn hasn said says told thinks thought knows knew likes liked loves hates wants
			wanted seems seemed sounds gave made went got keeps mentioned asked just always never really also can could
			will would should might won wrote needs`,
		musing: `wonder wondering maybe perhaps hear curious bet let`,
		and:    `and or y et und и`,
		wordName: `will may hope faith grace joy sage echo rose iris ivy lily daisy violet dawn summer autumn winter spring sky rain
			storm river ember ash amber ruby pearl jade crystal mark bill pat rob sue art max chip dot guy jack frank
			grant chase hunter scout ghost shadow spirit angel star sun moon fox wolf raven robin wren bear cat bee honey
			ginger pepper basil olive cherry berry cookie coffee pixel byte spark atlas oracle muse sunny happy lucky
			buddy friend bot assistant helper guide mind chat doc doctor captain professor king queen lady lord sir
			master chief blue red green april june august page reed drew miles penny harmony melody destiny patience`,
		common: `not t s ll ve d m re dont cant doesnt didnt isnt be been being me him them us mine too very still again here out up
			down off over into only even one other thing things something anything nothing everything way time today
			tonight tomorrow yesterday want need use using used going gonna work works mean new old bad best better
			first second next last though although however otherwise besides instead meanwhile plus either neither
			since while until after before man dude bro mate boy god gosh jeez omg wtf yikes whoa woah ooh aww phew meh
			argh hmmm ahh ohh hahaha listen seriously question note edit update ps fyi tbh imo idk example problem error
			warning correct wrong sweet lovely neat brilliant excellent fantastic funny strange odd sad cute gotcha
			done enough later sometimes often long many most few lots kind sort mr mrs ms dr world back day nobody`,
	} {
		for w := range strings.FieldsSeq(words) {
			classes[w] |= c
		}
	}
	return classes
})

// Particles that follow a name in Japanese, Korean and Chinese.
var (
	callingParticles    = []string{"さん", "ちゃん", "くん", "君", "様", "さま", "先生", "야", "아", "님", "씨", "啊", "呀"}
	possessiveParticles = []string{"の", "的", "의"}
)
