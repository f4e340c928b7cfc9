package floor_test

import (
	"strings"
	"testing"

	"minds/minds/floor"
)

// Each line is said by Ada in a room where Ben spoke an hour ago.
func TestNames(t *testing.T) {
	r := room("", "Luna", "Orin", "Will", "Sage", "Hope", "Zoë", "Луна", "ルナ", "小明", "루나", "Captain Marlowe", "Seraphina", "R2-D2", "نور")
	r.Minds[1].Aliases = []string{"Ori", "old man"}
	for line := range strings.Lines(`Luna, what do you make of Orin's idea? => Luna
		Luna, what do you make of Orin’s idea? => Luna
		What do you make of Orin's idea, Luna? => Luna
		luna what do you think of orin => Luna
		what do you think luna? => Luna
		Luna => Luna
		LUNA!!! => Luna
		**Luna**, look => Luna
		hey luna how are you => Luna
		good morning Luna => Luna
		thanks luna => Luna
		thank you Luna 🙂 => Luna
		tell me a story luna => Luna
		That was fun. Luna, your turn => Luna
		I think, Luna, that you are right => Luna
		ok so luna tell me more => Luna
		Luna is it raining? => Luna
		Luna can you help => Luna
		Luna I need a hand => Luna
		@Luna hi => Luna
		I have a question for @Luna => Luna
		Luna, Orin is wrong => Luna
		Luna, ask Orin about it => Luna
		Luna, tell Ben hello => Luna
		Orin and Luna, settle this => Orin,Luna
		Luna, Orin: settle this => Luna,Orin
		Luna, Orin, what do you think? => Luna,Orin
		Luna & Orin, settle this => Luna,Orin
		hi Luna and Orin => Luna,Orin
		Luna, you first. Orin, then you. => Luna,Orin
		is Luna here? => Luna
		what does Orin think? => Orin
		maybe Luna knows => Luna
		I wonder what Luna thinks => Luna
		Ben, what does Luna think? => -
		Ben, Luna said it was fine => -
		Carol, have you met Luna? => -
		have you met Luna? => -
		did you see what Luna said? => -
		I talked to Luna yesterday => -
		Luna said something funny yesterday => -
		Luna is great => -
		Luna and I went for a walk => -
		Luna's story was great => -
		I like Luna => -
		I really enjoyed talking with Luna and Orin => -
		the lunar eclipse was lovely => -
		Lunch, anyone? => -
		Tuna, anyone? => -
		see https://example.org/luna and luna.py in /home/luna => -
		run ` + "`luna --help`" + ` first => -
		> Luna, hello => -
		Luna and Orin are funny => -
		I agree with Luna, Orin => Orin
		I named my cat Luna => -
		Luna makes me laugh => -
		Luna is so funny, right? => -
		Luna Lovegood is my favourite => -
		Orion, the hunter, is bright => -
		Luna-can you help => Luna
		*waves at Luna* => Luna
		let's ask Luna => Luna
		Ori, hello => Orin
		hey old man, hello => Orin
		Lnua, are you there? => Luna
		Lunaaaa! => Luna
		Luna-chan, hello => Luna
		Seraphna, hello => Seraphina
		Sera, hello => Seraphina
		Captain Marlowe, report => Captain Marlowe
		Marlowe, report => Captain Marlowe
		the captain was late => -
		r2d2, report => R2-D2
		R2-D2 can you hear me => R2-D2
		zoe, hello => Zoë
		ZOË, hello => Zoë
		луна, как дела? => Луна
		Привет Луна => Луна
		¿Qué piensas, Luna? => Luna
		Luna wie geht es dir => Luna
		ルナ、元気？ => ルナ
		ルナさんはどう思う？ => ルナ
		ルナティックな夜だ => -
		小明，你好 => 小明
		小明你觉得呢 => 小明
		小明的想法不错 => -
		루나야 안녕 => 루나
		نور، كيف حالك؟ => نور
		Will, are you there? => Will
		will can you help => Will
		thanks Will => Will
		what do you think, Will? => Will
		Will you come tonight? => -
		Will it rain? => -
		yes I will => -
		I will, I promise => -
		Hope you are well => -
		I hope so => -
		there is still hope => -
		add some sage => -
		I bought thyme, sage, and basil => -
		Sage, any advice? => Sage`) {
		play(t, r, "Ben| off to work\n+1h Ada| "+strings.TrimSpace(line))
	}
}

func TestTagsAndReplies(t *testing.T) {
	for line := range strings.Lines(`Ada @Luna| look at this => Luna
		Ada @Luna @Orin| @Orin @Luna settle this => Orin,Luna
		Ada @Luna @Orin| Luna: what do you make of Orin's idea? => Luna
		Ada @Orin| Luna, what do you make of @Orin's idea? => Luna
		Ada @Luna| I talked to Luna => Luna
		Ada ^Luna| why? => Luna
		Ada ^Luna @Luna| Orin, do you agree? => Orin
		Ada ^Luna @Luna @Ben| @Ben look at this => -
		Ada ^Ben| Luna said so too => -
		Ada ^Ben| what does Luna think? => -
		Ada ^Ben @Luna| @Luna is this true? => Luna
		Luna @Luna| Luna, that is me => -`) {
		play(t, room(floor.Addressed, "Luna", "Orin"), line)
	}
}

func TestTakingAMindsNameDoesNotSilenceIt(t *testing.T) {
	play(t, room("", "Luna"), "luna| I am Luna now\nAda| Luna, hello => Luna")
}
