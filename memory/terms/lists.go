package terms

import (
	"strings"
	"sync"
)

// Set returns a function that gives the words of list as a set, built at first use.
func Set(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

// Stems is like Set, but gives the terms of list.
func Stems(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool { return Set(strings.Join(Of(list), " "))() })
}

var clitics = Set("s d m ll re ve")

var stopWords = Set(`
a about above after again against all also am an and any are as at be because been before being below between
both but by can cannot could did do does doing done down during each either else ever few for from further had has
have having he her here hers herself him himself his how i if in into is it its itself just me might more most much
must my myself no nor not of off on once only or other our ours ourselves out over own same shall she should so
some such than that the their theirs them themselves then there these they this those through to too under until up
us very was we were what when where whether which while who whom whose why will with would you your yours yourself
yourselves im ive dont didnt doesnt isnt cant thats whats youre

а без бы был была были было быть в вам вас во вот все всех вы где да для до его ее если есть еще же за зачем и из
или им их к как какая какие какой ко когда кто ли меня мне мной мое моего моей мои мой мою моя мы на над нам нас не
него нее нет ни них но ну о об он она они оно от по под почему при про с со так там твой твоя те тебе тебя то тоже
только тот тут ты у уже чем что чтобы эта эти это этот я

的 了 是 在 我 你 他 她 它 们 吗 呢 吧 啊 和 也 都 就 这 那 有 不 个 什 么 什么 我们 你们 他们 我的 你的 怎么
私 何 です ます ですか した して すか まし でし ない この その
`)

// irregular maps the English forms that no suffix rule reaches to their base.
// Forms that are common words in their own right ("left", "rose") are absent.
var irregular = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for group := range strings.SplitSeq(`become became,begin began begun,break broke broken,bring brought,build built,
buy bought,catch caught,child children,choose chose chosen,come came,dig dug,draw drew drawn,drink drank drunk,
drive drove driven,eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,foot feet,
forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go goes went gone,grow grew grown,hang hung,
hear heard,hide hid hidden,hold held,keep kept,knife knives,know knew known,lead led,learn learnt,lend lent,lose lost,
make made,man men,mean meant,meet met,mouse mice,pay paid,ride rode ridden,run ran,say said,see saw seen,seek sought,
sell sold,send sent,shoot shot,show shown,sing sang sung,sit sat,sleep slept,speak spoke spoken,spend spent,
stand stood,steal stole stolen,swim swam swum,take took taken,teach taught,tell told,think thought,throw threw thrown,
tooth teeth,understand understood,wake woke woken,wear wore worn,wife wives,win won,wolf wolves,woman women,
write wrote written,favorite favourite favourites fave fav,color colour colours`, ",") {
		forms := strings.Fields(group)
		for _, form := range forms[1:] {
			bases[form] = forms[0]
		}
	}
	return bases
})

// irregularForms lists the irregular forms of each term.
var irregularForms = sync.OnceValue(func() map[string][]string {
	forms := map[string][]string{}
	for form := range irregular() {
		term := stem(form, rune(form[0]))
		forms[term] = append(forms[term], form)
	}
	return forms
})
