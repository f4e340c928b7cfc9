package floor

// The signals, by their bit in Signals.
const (
	// That a message is for nobody.
	forNobody    = iota // always
	asksAnyone          // says "anyone" or the like
	greets              // opens with a greeting
	reacts              // opens with "yes", "thanks" or the like
	saysYou             // says "you"
	longQuestion        // is a question of some length
	long                // is long
	asksForSelf         // asks about the sender's own affairs
	newcomer            // the sender has not spoken for ten minutes
	newcomerAsks        // and asks a question
	wasOpen             // the sender's last line was for nobody
	goesOnOpenly        // and came just before

	// That it is for someone, from what has passed between the two.
	pastPartner        // the sender has spoken to them
	lastPartner        // in the sender's last line
	calledLast         // by name
	goesOn             // just before
	addsTo             // and they have not spoken since
	stillFacing        // in their last line
	unanswered         // since the sender last spoke
	unansweredCall     // by name
	unansweredQuestion // with a question
	reactsToThem       // and the message is a reaction
	lastToSpeak        // nobody has spoken to the sender since
	exchangeWarm       // either spoke to the other in the last two minutes
	exchangeCold       // neither has for six minutes
	onceCalled         // either has called the other
	latelyCalled       // in the last ten lines
	longExchange       // five lines or more have passed between them

	// That it is for someone, from their name and their latest line.
	namedInPassing // the message names them in some other way
	spokeLast      // theirs is the line before
	spokeWithin3   // one of the last three
	spokeWithin8   // one of the last eight
	spokeJustNow   // in the last minute
	spokeSince     // since the sender last spoke
	openRemark     // it was for nobody, and is near
	openQuestion   // it was a question for nobody
	busyElsewhere  // it was for someone else
	cutIn          // it is a person's, just before, in a small room
	sharesWord     // they have lately used one of the message's words of substance
	sharesAlone    // and nobody else has used it
	sharesWords    // they have used several

	signalCount
)

// fitted is printed by `go run ./bench/floor -fit`, in tenths of a unit of log-odds.
var fitted = Weights{
	forNobody:          22,
	asksAnyone:         19,
	greets:             16,
	reacts:             -7,
	saysYou:            -5,
	longQuestion:       20,
	long:               9,
	asksForSelf:        6,
	newcomer:           18,
	newcomerAsks:       10,
	wasOpen:            14,
	goesOnOpenly:       11,
	pastPartner:        -2,
	lastPartner:        1,
	calledLast:         2,
	goesOn:             4,
	addsTo:             6,
	stillFacing:        3,
	unanswered:         3,
	unansweredCall:     7,
	unansweredQuestion: 9,
	reactsToThem:       7,
	lastToSpeak:        2,
	exchangeWarm:       2,
	exchangeCold:       -13,
	onceCalled:         18,
	latelyCalled:       1,
	longExchange:       2,
	namedInPassing:     25,
	spokeLast:          1,
	spokeWithin3:       6,
	spokeWithin8:       5,
	spokeJustNow:       11,
	spokeSince:         2,
	openRemark:         2,
	openQuestion:       9,
	busyElsewhere:      -6,
	cutIn:              5,
	sharesWord:         18,
	sharesAlone:        7,
	sharesWords:        7,
}
