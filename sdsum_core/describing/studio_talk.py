"""Greetings, hand-overs and other words about the programme itself, which make no title."""

import re
from functools import cache

from sdsum_core.text.phrases import Phrases

_END = r"(?=\W{0,4}$|[,:;。 ])"
_STOP = r"(?=\W{0,4}$)"
_SHOW = "podcast|programme|program|bulletin|edition|show"
_NAME, _NAME_BEFORE = r"(?: [a-z'-]++){1,3}", r"\b(?:[a-z'-]++ ){1,2}"

# Patterns for folded text, each under the hints of which every match holds one.
_ADDRESSING = {
    # Greetings and farewells
    "大家 各位 众朋 资朋 您好 你好 们好": (
        r"(?:大家|各位)(?:好|[早午晚]安|早)|各位(?:观众|听众)|(?:观众|听众|投资)朋友|[您你]们?好(?![的像])|谢谢(?:大家|各位)"
    ),
    "上好 午好 早安 午安 晚安": r"(?:早上|上午|中午|下午|晚上)好|[早午晚]安(?![全排置装])",
    "收看 收听 迎回 迎来 迎您 迎各 迎大": (
        r"欢迎(?:您|各位|大家)?(?:继续)?(?:收看|收听|回来|回到|来到)|(?:感谢|谢谢)(?:您|各位|大家)?的?收[看听]"
    ),
    "再见 再会 再相 回来 走开 我是 按赞 欢我": (
        rf"再相?[见会]{_END}|(?:稍后|马上)回来|不要走开|我是(?:主[播持]|\w{{2,3}}{_END})|"
        r"订阅.?按赞|按赞.?订阅|喜欢我们的?节目"
    ),
    "good-morning good-afternoon good-evening good-night hello goodbye hi stay-with stay-tuned": (
        r"\b(?:good (?:morning|afternoon|evening|night)|stay (?:with us|tuned))\b|^hi\b|"
        r"(?<!say )(?<!says )(?<!said )\b(?:hello|goodbye)\b"
    ),
    "welcome thanks thank-you": (
        r"(?:^|(?<=[,.] ))welcome\b|"
        r"\bwelcome (?:back|to)\b|"
        r"\bthank you\b(?! to)|(?:^|(?<=[,.] ))thanks\b(?! to)|\bthanks(?: for| so| very|,|\W{0,4}$)"
    ),
    "i-m i-am my-name": rf"\b(?:i'm|i am|my name is){_NAME}",
    # Hand-overs and sources
    "记者": (
        r"(?:本台|我台|我们的|前方|特派|连线|总台|央视).{0,8}记者|^记者.{0,24}(?:获悉|了解到)|"
        rf"记者.{{0,16}}(?:报道|报导|连线){_END}"
    ),
    "报道 报导 消息 细内": (
        rf"请[看听].{{0,20}}(?:报道|报导)|详细(?:报道|报导|内容){_END}|"
        rf"据[^,:]{{0,24}}(?:报道|报导|消息){_END}|(?:最新|本台)消息"
    ),
    "主播 棚内 责编 任编 频编 字编 上是 上就": (
        r"(?:交给|交还|交回).{0,4}(?:主播|棚内)|责编|责任编辑|(?:视频|文字)编辑:|^以上就?是"
    ),
    "correspondent reporter editor colleague": (
        rf"\b(?:our|my|the \w+'s)(?: [a-z-]++){{0,5}}? "
        rf"(?:correspondent|reporter|editor|colleague)\b(?:{_NAME})?|"
        rf"^(?:an? |the )?(?:[a-z-]++ ){{0,2}}correspondent\b(?:{_NAME})?"
    ),
    "bbc-s cnn-s npr-s abc-s nbc-s cbs-s itv-s": (
        r"\b(?:bbc|cnn|npr|abc|nbc|cbs|itv)'s [a-z-]++ [a-z'-]++"
        r"(?: (?:is|was|has|reports|joins|explains|spoke|went|met|sent|takes|looks|[a-z]+ed)\b|(?=[,.]|$))"
    ),
    "takes-up to-meet to-find been-finding been-speaking been-talking been-looking following-the explains": (
        rf"{_NAME_BEFORE}(?:takes up the story|went (?:along )?to (?:meet (?:some|one) of|find out)|"
        rf"has been (?:finding out|(?:speaking|talking) to|looking (?:in)?to|following the)|explains{_STOP})"
    ),
    "reports reporting": (rf"{_NAME_BEFORE}(?:reports|reporting)(?: from\b| now\b| live\b|{_STOP})"),
    "joins-us join-us joining-us told-me told-us gave-me has-more has-the spoke-to": (
        rf"(?:{_NAME_BEFORE})?(?:join(?:s|ing)? us\b|told (?:me|us)\b|gave me\b|spoke to (?:me|us|the bbc)\b|"
        rf"has (?:the (?:story|details)\b(?! of)|(?:more|the latest)(?: from\b| on\b| for us\b|{_STOP})))"
    ),
    "with-details with-more with-the-details with-the-latest get-you": (
        rf"{_NAME_BEFORE}is (?:at|in|on|here|outside)\b[^,.]{{0,50}} "
        rf"with (?:the )?(?:details|more|latest){_STOP}|"
        r"\b(?:want to|let me) get you\b"
    ),
    "to-you sent-this sent-us this-report is-live i-asked i-spoke i-got i-heard": (
        rf"\b(?:back|over) to you\b|"
        rf"(?:{_NAME_BEFORE})?(?:sent (?:us )?this|has this report|is live (?:in|at|for))\b|"
        rf"\bthis report (?:is )?(?:from|by)(?:{_NAME})?|"
        r"\bi (?:asked|spoke|got more|heard)\b"
    ),
}
_ANNOUNCING = {
    # The programme's name, the time, and sign-offs
    "星期 礼拜 农历 在是 节目": r"^今天是.{0,14}(?:星期|礼拜).|(?:^|,)农历|现在是.{0,4}时间|节目的?主要内容",
    "re-listening are-listening re-watching are-watching all-for all-from it-for it-from": (
        r"\byou(?:'re| are) (?:listening|watching)\b|\bthat(?:'s| is) (?:all|it) (?:for|from)\b"
    ),
    f"{_SHOW.replace('|', ' ')} newsroom headlines top-story top-stories main-story main-stories the-news": (
        rf"\b(?:this|today's|our|(?:the (?:\w++ ){{0,2}}?)?news) (?:{_SHOW})\b|"
        r"\bnewsroom\b|\b(?:the|our) headlines\b|"
        r"\b(?:top|main) stor(?:y|ies)\b|\b(?:this is|here is|here's) the news\b"
    ),
    "播送 就到": r"播送完|就到这[里儿]",
    # Links from one story to the next
    "下来 下面 接着 首先 最后 再来 先来 来看 看一下 来关 们来 续来 续关": (
        r"(?:^|(?<=[, ]))(?:(?:接下来|下面|接着|首先|最后|继续|再|先)(?:让?我们)?(?:一起)?[再来]*"
        r"(?:关注|看看?|是一[条则组]|请[看听]|把目光)|(?:我们)?来(?:看|关注)|好?我们看一下)"
    ),
    "now next-to next-up first-to first-up finally": (
        r"^(?:(?:and|but|well|so),? )?(?:(?:now|next|first|finally),? (?:to|for|up)|"
        r"(?:over |back )?to(?: \w++){1,3} now)\b"
    ),
    "let-s we-begin we-start we-turn we-end take-you we-return here-s": (
        r"\b(?:let's(?: \w++)?(?: on| back)?(?: now)?(?: to)?(?: (?:an)?other \w++)?(?: now)?|"
        r"we(?:'ll| will| want to)? (?:begin|start|turn|end|take you|return)|here's)\b"
    ),
    "been-following re-following are-following re-working tell-you": (
        r"\bwe(?:'ve been|'re| are) (?:following|working on for you)\b|\bto tell you about\b"
    ),
    "other-news turning coming-up to-come staying-in the-top about-this breaking-news the-hour": (
        r"\b(?:in other news|^turning (?:now )?to|coming up(?! with| to)|still to come|"
        r"^(?:and )?staying in \w++|right off the top|how about this|breaking news|pas\w+ the hour)\b"
    ),
}
_PATTERNS = _ADDRESSING | _ANNOUNCING
HINTS = Phrases(*_PATTERNS)
_CLAUSE_MARK = re.compile(r"[,;:!?。]|\.(?= |$)| --? |(?<![ -~]) (?![ -~])")
_REACH, _HAN_REACH = 40, 14  # characters from a phrase, within which its clause is taken to be studio talk


@cache
def _patterns(groups: int) -> list[tuple[re.Pattern[str], bool]]:
    patterns = enumerate(_PATTERNS.values())
    return [(re.compile(pattern), bit < len(_ADDRESSING)) for bit, pattern in patterns if groups >> bit & 1]


def studio_talk(line: str, groups: int) -> list[tuple[int, int, bool]]:
    """Return the spans of studio talk in a folded sentence, and whether each is a greeting or hand-over.

    `groups` are those of `HINTS` that the sentence has.
    """
    return [
        (*_with_clause(line, phrase), addresses)
        for pattern, addresses in _patterns(groups)
        for phrase in pattern.finditer(line)
    ]


def _with_clause(line: str, phrase: re.Match[str]) -> tuple[int, int]:
    (begin, end), reach = phrase.span(), _REACH if phrase[0].isascii() else _HAN_REACH
    marks = [mark.end() for mark in _CLAUSE_MARK.finditer(line, max(begin - reach, 0), begin + 1)]
    mark = _CLAUSE_MARK.search(line, end)
    clause_begin = min(marks[-1], begin) if marks else 0 if begin <= reach else begin
    clause_end = mark.start() if mark else len(line)
    return clause_begin, clause_end if clause_end - end <= reach else end
