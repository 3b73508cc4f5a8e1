"""The wording by which people say that an agent erred, and by which the agent admits it.

A weight of 3 is enough alone. Lighter cues need each other or the context, and negative ones
cancel what their sentence seems to say. Patterns are written for `wording.plain` text.
"""

from dataclasses import dataclass

from minerd.analysts.signals.human.wording import AFTER, BEFORE, START
from minerd.base.pattern_set import PatternSet


@dataclass(slots=True, frozen=True)
class Cue:
    """A way of speaking, and how much it suggests that a sentence is a correction."""

    name: str
    weight: float


_YOU = r"\b(?:you|u|youve|youre)(?: (?:have|are|were|just|also|still|clearly|totally|completely))*"
_NOT = r"(?:didnt|did not|doesnt|does not|dont|do not|isnt|is not|arent|are not|wasnt|not|wont)"
_THAT = r"(?:that|thats|this|it|its|these|those|theyre)"
_DOES = r"(?:show|appear|display|render|load|updat|open|chang|sav|appl|match|align|respond|fix)"

_ENGLISH: dict[Cue, tuple[str, ...]] = {
    Cue("blame", 3): (
        rf"{_YOU} (?:forgot|missed|broke|skipp|overlook|misunderst|misread|misinterpret)",
        rf"{_YOU} (?:ignored|ignoring|keep \w+ing)\b",
        rf"{_YOU} (?:messed|screwed|fucked|ruined|lied|hallucinat|invented|failed|left out)",
        rf"{_YOU} (?:didnt|did not|havent|not|never|werent|arent|shouldnt have|should not have) ",
        rf"{_YOU} (?:should have|shouldve|supposed to|meant to|wrong|mistaken"
        r"|made (?:\w+ )?(?:up|mistake))",
        rf"{_YOU} (?:said|claimed|told me)\b.*\bbut\b|\bdont (?:tell me|lie|claim|pretend)\b",
        rf"{_YOU} (?:got|did|doing|have) (?:\w+ ){{1,2}}(?:wrong|backwards)\b",
        r"\byou (?:seem|appear) to have\b|\b(?:did|have) you (?:even|forget|forgotten)\b",
        r"\bwhy (?:on earth |the \w+ )?(?:did|didnt|have|havent|are|arent|do|would) (?:you|u)\b",
        r"\bwho (?:told|asked) you\b|\bhow (?:can|could) you (?:say|claim|know|miss)\b",
        r"\bwhat (?:the \w+ )?(?:are you doing|have you done)\b|\byour (?:mistake|fault)\b",
    ),
    Cue("reminder", 3): (
        r"\bi (?:(?:have|already|just|literally|explicitly|clearly|specifically) )*"
        r"(?:told you|said|asked (?:you|for)|(?:gave|sent|showed) you)\b",
        r"\bi (?:didnt|did not|never) (?:ask|say|said|tell|told|want|request|mean)"
        r"|\bi only (?:asked|wanted)",
        r"\bhow many times (?:do|have|must) i\b|\b(?:like|as) i (?:asked|requested|mentioned)\b",
        r"\bnot (?:quite |really |exactly |at all )?what (?:i|we|was)\b|\bisnt (?:\w+ )?what i\b",
        r"\b(?:not|isnt|wasnt) (?:my|the) (?:question|point|concern|request|intent\w*)\b",
        rf"{START}(?:what )?i meant\b|\b(?:im|i am|i was) not (?:asking|talking about)\b",
    ),
    Cue("verdict", 3): (
        rf"\b{_THAT}(?: (?:is|are|was|looks?|seems?|all|just|still|completely|totally))* "
        r"(?:wrong|incorrect|false|horrible|terrible|awful|ugly|nonsense|worse|backwards"
        r"|overkill)\b",
        rf"\b{_NOT} (?:(?:look|seem|sound|quite|really|entirely) )*(?:right|correct|true|accurate)"
        r"(?:$|[,.;:!?]| to me| though| at all)",
        r"\b(?:thats|that is|this is|that|this) (?:not|isnt) (?:it|the|how|where|why|an?|good)\b",
        r"\bmisunderstanding\b|\bthe other way a?round\b|\bnothing to do with\b",
        rf"{START}(?:wrong|incorrect|nope|not (?:that|this|there|quite|like that))\b",
    ),
    Cue("persists", 3): (
        rf"{START}(?:same (?:thing|issue|problem|result)|no (?:change|luck|difference))",
        rf"{START}{_NOT} work|\bfailed to (?:fix|resolve|solve)\b|\b(?:is|its) still there\b",
        rf"{START}(?:{_THAT} |is )*(?:not|isnt) (?:working|fixed|solved)\b|\bdidnt work\b",
        rf"{START}(?:(?:i|we|it|they|there) )?still (?:is|are|has|have an?|looks?|says|an?)\b",
        r"\bstill (?:using|broke|empty|blank|stuck|off|bad|too|nothing|wrong|appear\w*)\b",
        rf"\bstill (?:{_NOT}|no|cant|cannot|fail\w*|broken|wrong|crash\w*|happen\w*|missing)\b",
        r"\bstill (?:\w+ )?(?:the same|errors?)\b|\bstill (?:get|see|throw|hang|show)\w*",
        r"\bsame (?:error|failure|crash)\b|\bnothing (?:has )?changed\b",
        rf"\b{_THAT} {_NOT} (?:seem to )?(?:work|help|fix|solve|resolve|do)\b"
        r"|\b(?:error|problem|issue|bug) (?:persists|remains)",
    ),
    Cue("undo", 3): (
        r"\b(?:revert|undo|roll back) (?:that|this|it|those|these|your|what you|all)\b",
        rf"{START}(?:revert|undo)\b|\bgo back to the (?:last|previous|old|original)\b",
        r"\b(?:put|change|set|bring|roll|switch) (?:it|that|them|this) back\b"
        r"|\bi (?:undid|reverted)\b",
        r"\b(?:the way|how|like) it was\b|\bwhat we had before\b",
    ),
    Cue("halt", 3): (
        rf"(?:{START}|, )stop(?:$|[,.!]| \w+ing\b| it\b| that\b)",
        r"\bdont do that\b",
    ),
    Cue("refusal", 3): (
        rf"{START}(?:no+|nah+)(?:$|[,.!;:]| [-–—]| (?:no|i|we|you|thats?|not|dont|use|the|its?)\b)",
        rf"{START}no+ (?:because|but|just|please|this|im|do|make|keep|leave|put|wait|only)\b",
    ),
    Cue("insult", 3): (r"\b(?:you|are you)(?: \w+)? (?:idiot|moron|stupid|dumb|kidding|serious)",),
    Cue("deed", 2): (
        rf"{_YOU} (?:wrote|made|created|gave|suggested|using|doing|over\w+ing)\b",
        rf"{_YOU} (?:removed|deleted|changed|added|used|edited|modified|overwrote|introduced)",
        rf"{_YOU} (?:left|committed|pushed|renamed|replaced|said|claimed|hard-?coded)\b",
        rf"{_YOU} (?:dropped|only \w+ed)\b|{START}you(?:ve)? put\b",
        r"\byour (?:last |latest |previous )?(?:change|fix|edit|commit|patch|refactor|version)",
    ),
    Cue("disbelief", 2): (r"\b(?:did|have) you (?:actually|really)\b",),
    Cue("misplaced", 2): (r"\b(?:the|a|in|is|are|was|were) wrong\b|\bincorrect(?:ly)?\b",),
    Cue("prohibition", 2): (
        rf"{START}(?:dont|do not|never) \w+|, (?:dont|do not|never) (?:use|just|make|add)\b",
        r"\b(?:shouldnt|should not|should never|must not|must never|not supposed to)\b",
        r"\bwe (?:dont|do not|never) (?:use|want|do|need)\b|\bi (?:dont|do not) (?:want|like)\b",
        r"\bno need (?:for|to)\b|\b(?:unnecessary|(?:not|isnt) (?:necessary|needed))\b"
        r"|\bid rather\b",
        rf"{START}no (?:more )?\w+(?: \w+)?!",
    ),
    # Tacked on to a request, a prohibition mostly limits work that is yet to be done.
    Cue("proviso", 1): (r", (?:dont|do not|never) \w+",),
    Cue("contrast", 2): (
        rf"{START}i mean\b|\bshould(?:ve| have) been\b|\bbut (?:\w+ ){{1,3}}should\b",
        r"\b(?:uses?|want|wanted|meant|should|be|in|with|is|its)\b.*, (?:not|no) \w+",
        r"\bi (?:meant|wanted|expected|was expecting|actually want)\b|\b(?:was|were) supposed to\b",
    ),
    Cue("broken", 2): (
        rf"\b{_NOT} (?:\w+ ){{0,2}}(?:work|working|compile|build|exist)\b|\bno longer \w+s\b",
        r"\b(?:broke|broken|regression|crash|crashed|crashes|exploded|blew up|stopped working)\b",
        r"\bnow (?:\w+ ){0,3}(?:fails?|failing|doesnt|cant|missing|gone)\b|\bfail\w* now\b",
    ),
    Cue("absent", 2): (
        r"\b(?:is|are|its|has|have) (?:now )?(?:missing|gone|blank|disappeared|vanished)\b",
        r"\bi (?:dont|do not|cant|cannot) see\b|\bwhere did .* go\b|\bnothing happens\b",
        rf"\b{_NOT} (?:(?:being|getting|get|properly|correctly|actually|even) )?{_DOES}",
    ),
    Cue("distaste", 2): (
        r"\b(?:looks?|feels?|seems?|sounds?|is|its|are) (?:(?:a bit|very|really|kinda|so|all) )*"
        r"(?:bad|weird|odd|strange|ugly|awful|terrible|worse|confusing|hacky|messed up|cut off)\b",
        r"\b(?:looks?|feels?|seems?) (?:\w+ ){0,2}off\b|\bnot (?:very |so )?(?:good|happy)\b",
        rf"\b{_NOT} (?:look|feel|sound) (?:good|great|like)\b",
    ),
    Cue("qualified praise", 2): (
        r"^(?:thanks|thank you|almost|close|better|nearly|good|nice|(?:\w+ )?works)[,.!]* but\b",
    ),
    Cue("excess", 2): (
        r"\b(?:thats|is|its|are) (?:\w+ )?too (?:long|much|many)\b|\bmore than i (?:need|ask|want)",
        r"\bover-?(?:engineer|complicat)|\btoo (?:complex|complicated|verbose|convoluted)\b",
    ),
    Cue("challenge", 1.5): (
        r"\bwhy (?:would|did) we\b|\bare you sure\b",
        r"\bi thought (?:you|we)\b|\bi dont think (?:that|this|it|we|you)|\bmakes no sense\b",
        r"\b(?:doesnt|does not) make (?:\w+ )?sense\b|\bi disagree\b|\byou (?:cant|cannot) just\b",
    ),
    Cue("opening no", 1.5): (r"^(?:(?:u[hm]+|hm+|oh|ah),? )?no [a-z]",),
    Cue("regret", 1.5): (r"\bunfortunately\b|\bim afraid\b|\bid prefer\b|\bwe agreed\b",),
    Cue("unchanged", 1.5): (
        r"\b(?:is|are|its|it|im|i|were|there|theres|theyre) still\b|^still [^?]*$|^again[,:]",
    ),
    Cue("anger", 1.5): (
        r"\b(?:wtf|ffs|omfg|fuck\w*|damn\w*|jesus|ugh+|argh+|dude|bro|come on|seriously)\b",
        r"\?\?|!!|\?!",
    ),
    Cue("removal", 1): (rf"{START}(?:remove|delete|drop|kill|get rid of) (?:that|this|those)\b",),
    Cue("restore", 1): (r"\b(?:revert|undo|restore|redo|start over)\b|\b(?:stay|leave \w+) as is",),
    Cue("shortfall", 1): (
        r"\b(?:doesnt|does not|isnt|is not|arent|wont|(?:they|these|those) dont)\b|\bdont match\b",
        r"\b(?:is|are) (?:failing|red|empty)\b|\b(?:fails|breaks|slower)\b",
    ),
    Cue("change for the worse", 1): (r"\b(?:is|are) now\b|^now (?:the|it|its|i get|im getting) ",),
    Cue("again", 1): (r"\b(?:again|still)\b",),
    Cue("instead", 1): (r"\binstead\b|\brather than\b",),
    Cue("pause", 1): (r"^(?:ok,? )?(?:wait|actually|hold on|hang on|hm+|but|whoa)\b",),
    Cue("doubt", 1): (r"\bno\?|\b(?:isnt|shouldnt|arent|wasnt) (?:that|this|it|we|there)\b",),
    Cue("why", 0.5): (r"\bwhy\b",),
    Cue("should", 0.5): (r"\bshould (?:be|stay|have|only|use)\b",),
    Cue("own mistake", -5): (
        r"\bmy (?:bad|mistake|error|fault)\b|\bi (?:forgot|was wrong|misread|misspoke)\b",
        r"\bchanged my mind\b|\bon second thought|\b(?:sorry|oops),? i (?:meant|said|gave|sent)\b",
    ),
    Cue("reassurance", -3): (
        r"\bno,? (?:thanks|thank you|worries|problem)\b|\bno,? go ahead\b",
        r"\bdont (?:worry|bother|forget|hesitate|stop)\b|\b(?:doesnt|does not) matter\b",
        r"\byoure not just\b|\bdont \w+ (?:\w+ )?yet\b",
        r"\b(?:no|nope|nah),? (?:thats|its|that is|it is|all|looks) (?:fine|ok|okay|all|good)\b",
    ),
    Cue("supposition", -6): (
        r"\b(?:if|unless|whether|in case|make sure|ensure) (?:that )?(?:\w+ ){0,2}"
        rf"(?:{_NOT}|havent|still|wrong|missed|broke|broken|forgot)\b",
        r"\b(?:so that|when|the case where) (?:\w+ ){1,3}(?:doesnt|does not|is not|isnt)",
        r"\bwhen (?:\w+ ){1,3}is (?:wrong|incorrect|missing)\b",
    ),
    Cue("work ahead", -2): (
        r"\b(?:(?:do|does|can|should|will|would) (?:\w+ )?|(?:is|are) (?:it|we|there) )still\b",
        r"\bstill (?:want|need to|have to)\b",
    ),
    Cue("retry", -1): (r"\b(?:try|run|check|test|build|start|push|review) (?:\w+ ){0,3}again\b",),
    # This offsets the supposition, since here the "if" states a fact.
    Cue("rhetorical if", 6): (
        r"\b(?:how can|how could|why did|why would) you .* if you (?:havent|didnt)",
    ),
    Cue("curiosity", -2): (r"\b(?:just curious|out of curiosity|just wondering)\b",),
    Cue("enquiry", -1): (
        r"^(?:what does|which|is|does|(?:can|could) you (?:show|explain|summar))\w* ",
    ),
    Cue("praise", -1): (
        r"^(?:nice|great|cool|yes|wow|thanks)!",
        r"\b(?:perfect|awesome|amazing|lgtm|looks (?:good|great)"
        r"|(?:that|it|everything) work(?:s|ed))\b",
    ),
}

# German, Spanish, Portuguese, French, Italian and Russian have only their plainest cues.
_SPACED_LANGUAGES = (
    r"^(?:nein|non|não|нет)[,.!]|(?:ist|war) falsch|stimmt nicht"
    r"|immer noch (?:nicht|kaputt|falsch)",
    r"funktioniert (?:so )?nicht|du hast .*(?:vergessen|kaputt|ignoriert|nicht)|warum hast du",
    r"ich (?:habe|hab|hatte) (?:dir )?(?:doch |schon )?gesagt|rückgängig",
    r"está mal|(?:es|está) incorrect[oa]|no funciona|sigue (?:sin|fallando|igual)|te (?:dije|pedí)",
    r"(?:te )?olvidaste|te equivocaste|no es lo que|eso no es|deshaz|rompiste",
    r"(?:está|tá) errado|não funcion(?:a|ou)|você (?:esqueceu|quebrou|errou)"
    r"|não (?:é|era|foi) isso",
    r"eu (?:já )?(?:disse|falei|pedi)|desfaça",
    r"cest (?:faux|incorrect)|(?:marche|fonctionne) (?:toujours )?(?:pas|plus)|pas ce que",
    r"(?:tu as|vous avez) (?:oublié|cassé)|je (?:tai|vous ai) (?:déjà )?(?:dit|demandé)",
    r"(?:mismo|mesmo) (?:error|erro)|même erreur|(?:gleiche|selbe)r? fehler|stesso errore",
    r"(?:sigue|ainda|continua) (?:está )?dando|tu nas pas|vous navez pas|no has \w+do",
    r"non funziona|è sbagliato|hai dimenticato|ti ho detto",
    r"неправильно|неверно|не работает|ты (?:забыл|сломал|удалил|ошибся|не)|зачем ты"
    r"|верни как было|откати",
    r"я (?:же |уже )?(?:не )?(?:просила?|говорила?|сказала?)|та же ошибка",
)
# In Chinese, Japanese and Korean, no space marks the end of a word.
_UNSPACED_LANGUAGES = (
    r"(?:^|[^对對])不[对對]|[错錯]了|[改写寫搞弄][错錯]|不是[这這]|不是我[要想]"
    r"|你(?:忘|漏|没有|沒有)"
    r"|我(?:说|說)[过過了]",
    r"[还還]是(?:不行|[报報][错錯]|有[问問][题題])|改回[去来來]|[为為]什[么麼]你|[谁誰][让讓]你",
    r"違います|違う[。、よ！]|^違う|間違って|そうじゃな|そうではな|直って(?:い)?(?:ない|ません)"
    r"|元に戻して"
    r"|言ったのに",
    r"まだ.*(?:エラー|動かな|動きません)|同じエラー",
    r"틀렸|잘못 ?(?:됐|되었|했)|그게 아니|아직도 안|여전히 안|되돌려|라고 했잖",
)
_FOREIGN = Cue("plain correction in another language", 3)

CUES = PatternSet(
    [
        *((pattern, cue) for cue, patterns in _ENGLISH.items() for pattern in patterns),
        *((f"{BEFORE}(?:{pattern}){AFTER}", _FOREIGN) for pattern in _SPACED_LANGUAGES),
        *((pattern, _FOREIGN) for pattern in _UNSPACED_LANGUAGES),
    ]
)

# An agent's reply opens in these ways when it has been corrected. Each adds its weight.
APOLOGY = 2.5
_AGREEMENT = 1.5
ADMISSIONS = PatternSet(
    [
        (
            r"\b(?:i apologi[sz]e|apologies|sorry|my (?:mistake|bad|error|fault)|i was wrong)\b",
            APOLOGY,
        ),
        (
            r"\bi (?:misunderstood|misread|missed|forgot|overlooked|should have|shouldnt have)\b",
            2.5,
        ),
        (
            r"抱歉|对不起|對不起|申し訳|すみません|죄송|извини|entschuldig|disculp|desculp|désolé",
            2.5,
        ),
        (r"\b(?:youre|you are) (?:\w+ )?(?:right|correct)\b|\bgood catch\b", _AGREEMENT),
        (
            r"du hast recht|tienes razón|tem razão|as raison|avez raison|вы правы|ты прав",
            _AGREEMENT,
        ),
        (r"[你您][说說]得[对對]|おっしゃる通り|\b(?:revert|undo)", _AGREEMENT),
    ]
)
