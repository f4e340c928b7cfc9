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
	asksForSelf          // asks about the sender's own affairs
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
	onceCalled         // either has called the other
	latelyCalled       // in the last ten lines
	mutual             // each has spoken to the other
	longExchange       // five lines or more have passed between them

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
	sharesEarlier  // one of their two lines before it does

	signalCount
)

// fitted is printed by `go run ./bench/floor -fit`, in tenths of a unit of log-odds.
var fitted = Weights{
	forNobody:          18,
	asksAnyone:         19,
	greets:             14,
	reacts:             -13,
	saysYou:            -4,
	longQuestion:       18,
	long:               10,
	asksForSelf:        6,
	newcomer:           20,
	newcomerAsks:       14,
	wasOpen:            14,
	goesOnOpenly:       10,
	wasToStranger:      -1,
	pastPartner:        3,
	lastPartner:        0,
	calledLast:         1,
	goesOn:             11,
	spokeToSender:      0,
	stillFacing:        3,
	unanswered:         5,
	unansweredCall:     3,
	unansweredQuestion: 8,
	justSpokeToSender:  1,
	exchangeWarm:       4,
	exchangeCold:       -10,
	exchangeFar:        7,
	onceCalled:         12,
	latelyCalled:       9,
	mutual:             -5,
	longExchange:       3,
	spokenAbout:        7,
	namedInPassing:     29,
	spokeLast:          3,
	spokeWithin3:       6,
	spokeWithin8:       6,
	spokeJustNow:       7,
	spokeLongAgo:       -1,
	spokeSince:         2,
	openRemark:         -4,
	openQuestion:       3,
	gaveCommand:        -4,
	busyElsewhere:      -4,
	cutIn:              3,
	sharesWord:         18,
	sharesWords:        7,
	sharesEarlier:      18,
}
