package floor

// The signals, by their bit in Signals.
const (
	// That a message is for nobody.
	forNobody     = iota // always
	asksAnyone           // says "anyone" or the like
	greets               // opens with a greeting
	reacts               // opens with "yes", "thanks" or the like
	saysYou              // says "you"
	longQuestion         // is a question of some length
	long                 // is long
	newcomer             // the sender has not spoken for ten minutes
	newcomerAsks         // and asks a question
	wasOpen              // the sender's last line was for nobody
	goesOnOpenly         // and came just before
	wasToStranger        // the sender's last line was for someone unknown

	// That it is for someone, from what has passed between the two.
	pastPartner        // the sender has spoken to them
	lastPartner        // in the sender's last line
	calledLast         // by name
	goesOn             // just before
	spokeToSender      // they have spoken to the sender
	stillFacing        // in their last line
	unanswered         // since the sender last spoke
	unansweredCall     // by name
	unansweredQuestion // with a question
	justSpokeToSender  // in the last two lines
	exchangeWarm       // either spoke to the other in the last two minutes
	exchangeCold       // neither has for six minutes
	exchangeFar        // or for twelve lines

	// That it is for someone, from their name and their latest line.
	spokenAbout    // the message speaks of them
	namedInPassing // the message names them in some other way
	spokeLast      // theirs is the line before
	spokeWithin3   // one of the last three
	spokeWithin8   // one of the last eight
	spokeJustNow   // in the last minute
	spokeLongAgo   // over five minutes ago
	spokeSince     // since the sender last spoke
	openRemark     // it was for nobody, and is near
	openQuestion   // it was a question for nobody
	gaveCommand    // it was a command to a program
	busyElsewhere  // it was for someone else
	cutIn          // it is a person's, just before, in a small room
	sharesWord     // it shares a word of substance with the message
	sharesWords    // or several

	signalCount
)

// fitted is printed by `go run ./bench/floor -fit`, in tenths of a unit of log-odds.
var fitted = Weights{
	forNobody:          16,
	asksAnyone:         18,
	greets:             14,
	reacts:             -10,
	saysYou:            -1,
	longQuestion:       17,
	long:               7,
	newcomer:           18,
	newcomerAsks:       14,
	wasOpen:            13,
	goesOnOpenly:       10,
	wasToStranger:      -1,
	pastPartner:        3,
	lastPartner:        -2,
	calledLast:         5,
	goesOn:             13,
	spokeToSender:      6,
	stillFacing:        -2,
	unanswered:         6,
	unansweredCall:     6,
	unansweredQuestion: 7,
	justSpokeToSender:  -1,
	exchangeWarm:       13,
	exchangeCold:       -3,
	exchangeFar:        2,
	spokenAbout:        12,
	namedInPassing:     29,
	spokeLast:          4,
	spokeWithin3:       6,
	spokeWithin8:       5,
	spokeJustNow:       8,
	spokeLongAgo:       -2,
	spokeSince:         1,
	openRemark:         -8,
	openQuestion:       -1,
	gaveCommand:        1,
	busyElsewhere:      -6,
	cutIn:              0,
	sharesWord:         18,
	sharesWords:        -2,
}
