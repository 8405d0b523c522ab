"""Patterns for the credits and sound marks that recognisers write although nobody said them.

They are for folded text, and narrow, so that news about subtitles or subscriptions is left alone.
"""

import re
from functools import cache

_SOUND = (
    r"音乐|掌声|鼓掌|笑声?|静音|无声|噪音|杂音|咳嗽|片头曲|片尾曲|听不清|music|applau|laugh|silen|noise|"
    r"blank|inaudible|unintelligible|cough|no ?(?:speech|audio)|crosstalk|cheer|clapping|static|unk|sil\b"
)
_INSIDE = r"[^\])>】*]{0,20}"
NO_SPEECH = re.compile(rf"(?:[\[(<【*]{_INSIDE}?(?:{_SOUND}){_INSIDE}[\])>】*]|[\W_])*+")

_NAME = r"[\w .&'@-]{1,30}"
_WHICH = r"(?:本视?[频集期片]?|[中英]文|[简繁]体|cc|\W)*"
_PLEASE = r"请|欢迎|记得|别忘了|不要忘记|不吝|大家|各位|您|你|帮我|多多|喜欢的话|如果你?喜欢[^,]{0,8}"
_BUTTON = r"点赞|按赞|订阅|转发|打赏|分享|关注|留言|评论|收藏|投币|一键三连|(?:开启|打开)小铃铛"
_ASKING, _ACTION = rf"(?:(?:{_PLEASE})[ ,!]*)", rf"(?:(?:{_BUTTON})[\W和与及并加]*)"
_CHINESE = [
    rf"{_WHICH}字幕(?:制作|提供|翻译|校对|组)*\s?(?:by|:|志愿者|制作人)\W*{_NAME}",
    rf"{_WHICH}字幕由{_NAME}(?:提供|制作|翻译|生成)",
    rf"{_WHICH}由{_NAME}(?:提供|制作)的?字幕",
    r"\w{0,10}字幕组(?:出品|制作|翻译|荣誉出品)?",
    r".{0,12}(?:独播剧场|yoyo television series).{0,40}",
    rf"{_ASKING}{{1,5}}{_ACTION}{{2,}}(?:支持.{{0,14}}|.{{0,8}})",
    rf"{_ACTION}{{2,}}(?:支持.{{0,14}}|[哦吧喔呀]|谢谢)?",
    rf"{_ASKING}{{0,5}}(?:订阅|关注)(?:我们?的?|本|这个)频道.{{0,14}}",
    r"(?:请|欢迎|记得)订阅(?:明镜.{0,8})?",
    r"(?:谢谢|感谢|多谢)(?:大家|各位|您|你)?的?观看(?:\W*(?:我们)?下[期次集]再?见)?",
]
_ENGLISH = [
    r".{0,40}amara\W?org.{0,30}",
    r"(?:english |closed )?(?:subtitle[sd]?|caption(?:s|ed|ing)|subs|transcri(?:bed|pt|ption)|translated)"
    r"(?: (?:made|provided|created|and \w+))? by:? (?:[\w.&'@:/-]++ ?){1,4}",
    r"thank(?:s| you)(?: (?:so|very) much| all)? for watching"
    r"(?:\W+(?:and )?(?:please |don't forget to |like|subscribe|(?:i'll )?see you).{0,40}| this video)?",
    r"(?:please|and|so|(?:don't forget|remember|be sure|make sure) to|like|comment|share|\W)*subscribe"
    r"(?:\W+(?:and|like|share|comment|now|(?:for more|hit the bell).{0,20}|to (?:my|our|the|this) channel))*",
]
_WHOLE_LINE = rf"\W*+(?:{'|'.join(_CHINESE + _ENGLISH)})\W*"

# Beside real speech a credit must be plainer: it shows where it ends, or it ends the sentence.
_AT_END = r"(?=\W{0,9}$)"
_OUR_CHANNEL = r"(?:我们?的?|本|这个)频道"
_THANKS_ZH = r"(?:谢谢|感谢|多谢)(?:大家|各位|您|你)?的?观看"
_CREDIT_LABEL = r"(?:[中英]文)?字幕(?:制作|提供|翻译|校对|组)? ?(?:by|:|志愿者 )\W{0,3}"
_USUAL_NAMES = "索兰娅|杨茜茜|杨栋梁|李宗盛|贝尔"  # Whisper credits these again and again
_THANKS = r"thank(?:s| you)(?: (?:so|very) much| all)? for watching(?: this video)?"
_SEE_YOU = r"(?:(?:i|we)'ll )?see you (?:all |guys )?(?:next time|in (?:the|my|our) next \w+)"
_PREAMBLE = (
    rf"\b(?:(?:{_THANKS}|thank(?:s| you) for listening|if you (?:enjoy|like)e?d? th(?:is|e) video)\W{{1,3}})?"
)
_BUTTONS = r"(?:(?:(?:leave a )?(?:like|comment)|share|and)(?: this video)?,? ){1,5}"
_URGING = r"(?:(?:and |so )?(?:please|(?:don't forget|do not forget|remember|be sure|make sure) to),? ){1,2}"
_PRESS = r"(?:hit|click|press|smash|ring) (?:the|that)"
_TO_CHANNEL = r" to (?:my|our|the|this) (?:youtube )?channel\b"
_FOR_MORE = r"for more(?: (?:videos|content|updates))?(?: like this)?"
_AND_MORE = (
    rf"(?:,? (?:and )?(?:like|share|comment|now|{_FOR_MORE}|turn on (?:the )?notifications|{_SEE_YOU}|"
    rf"{_PRESS} (?:notification )?bell(?: icon)?)\b){{0,6}}"
)
_NO_NAME = r"(?:is|are|was|were|must|will|can|has|have|law|default|next|the end|\d+)\b"
_CREDITED = (
    r"(?:sub(?:title)?s|(?:closed )?caption(?:s|ing)|transcri(?:bed|ption))(?: (?:made|provided))? by:?"
)
_ADDRESS = r"(?:https?://)?[\w-]{1,30}+(?:\.[\w-]{2,30}+){1,3}"
_GLUED = [
    rf"{_ASKING}{{0,5}}{_ACTION}{{2,6}}支持(?:明镜(?:与点点)?(?:栏目)?|.{{0,14}}?(?:栏目|频道))",
    r"(?:明镜需要您的支持\W?)?欢迎订阅明镜|明镜需要您的支持|(?:支持)?明镜与点点栏目",
    rf"{_ASKING}{{0,5}}{_ACTION}{{0,4}}(?:订阅|关注){_OUR_CHANNEL}[哦吧喔呀]?",
    rf"{_ASKING}{{1,5}}(?:支持)?(?=.{{0,9}}(?:订阅|[点按]赞)){_ACTION}{{2,6}}(?:支持|[哦吧喔呀]|谢谢)?",
    rf"(?:{_THANKS_ZH}\W?)?(?:欢迎|记得|别忘了|不要忘记)订阅(?:[哦吧喔呀]|{_AT_END}|(?= ))",
    rf"{_THANKS_ZH}\W?{_ASKING}{{1,5}}{_ACTION}{{1,6}}",
    rf"(?:(?:{_BUTTON})[ 、]?){{3,6}}{_AT_END}|^(?:(?:{_BUTTON})[ 、]?){{3,6}}(?<= )",
    r"(?:小编|本|[中英]文)?(?:字幕)?由 ?amara\W?org ?(?:社[区群])?提供(?:的?字幕)?",
    r"(?:本|[中英]文)?字幕由[\w .]{1,20}?(?:字幕组|社[区群])(?:提供|制作|翻译)",
    rf"(?:本|[中英]文)?字幕由[\w .]{{1,20}}提供{_AT_END}",
    rf"{_CREDIT_LABEL}(?:{_USUAL_NAMES}|[\w .&'@-]{{1,12}}{_AT_END})",
    rf"^{_CREDIT_LABEL}(?:\w{{2,4}}(?=[ ,])|[a-z.]++)?",  # where nothing ends the name, it stays
    r"(?:优优)?独播剧场\W{0,4}yoyo television series(?: exclusive)?",
    rf"{_THANKS_ZH}(?:\W?(?:我们)?下[期次集]再?见|{_AT_END})",
    r"^(?:谢谢|多谢)(?:大家|各位)?的?观看(?![了过的])|^感谢观看(?=[ ,!])",
    rf"{_PREAMBLE}(?:{_URGING})?(?:{_BUTTONS})?subscribe(?:{_TO_CHANNEL}| {_FOR_MORE}(?<!more)){_AND_MORE}",
    rf"{_PREAMBLE}(?:{_URGING})?(?=l|comment|share){_BUTTONS}subscribe\b(?! to){_AND_MORE}",
    rf"{_PREAMBLE}{_URGING}(?:{_BUTTONS})?subscribe\b(?! to){_AND_MORE}",
    rf"{_PREAMBLE}(?:{_URGING})?{_PRESS} (?:like and )?subscribe button{_AND_MORE}",
    rf"\b{_THANKS}(?:\W{{1,3}}(?:and )?{_SEE_YOU}|{_AT_END})",
    rf"^\W?{_THANKS}(?:[.!,]|(?= (?!(?:over|out|us|me|my|our|this|with|and|as)\b)(?:\S++ ){{5}}))",
    r"\b(?:and )?(?:(?:i|we)'ll )?see you (?:all |guys )?in (?:the|my|our) next video\b",
    r"\b(?:subtitle[sd]?|caption(?:s|ed|ing)|transcri\w+)(?: made)? by (?:the )?(?:community of )?"
    r"amara\W?org(?: community)?",
    rf"\b{_CREDITED}(?: {_ADDRESS}| castingwords\b|(?: (?!{_NO_NAME})[\w.&'@:/-]{{1,40}}+){{1,3}}{_AT_END})",
]
# What comes before a credit that somebody is quoting or describing.
_REPORTED = (
    r"(?:[\"“「『:的说称]|\b(?:to|who|that|they|you|we|can|will|should|say|says|said|saying|with|without|the|of|"
    r"is|are|was|were|been|add|provide|carry|require|offer|use|have|has|it|them|him|her)),? ?$"
)

LONGEST = 120  # characters of a line that is wholly a credit or a mark
OPENING_MARKS = " ([<【*♪♫-"
# Every credit holds one of these.
HINTS = (
    "字幕 订阅 点赞 按赞 三连 频道 观看 独播 明镜 amara yoyo subs subscribe subtitle subtitles subtitled "
    "captions captioned captioning transcribed transcript transcription translated for-watching next-video"
)

_compiled = cache(re.compile)  # most runs never need these patterns, which are slow to compile


def is_credit(line: str) -> bool:
    """Return whether the whole line is a subtitle credit or a plea to subscribe."""
    return len(line) <= LONGEST and _compiled(_WHOLE_LINE).fullmatch(line) is not None


def glued_credits(line: str) -> list[tuple[int, int]]:
    """Return the spans of the credits and pleas to subscribe that share this line with real speech."""
    return [
        found.span()
        for found in _compiled("|".join(_GLUED)).finditer(line)
        if not _compiled(_REPORTED).search(line, max(0, found.start() - 12), found.start())
    ]
