"""Removes markup, escapes and recognisers' control marks from text."""

import html
import re

from sdsum.ingest.spans import Span

_TAGS = "b|i|u|s|c|v|p|em|strong|span|font|lang|ruby|rt|rb|div|mark|color|small|big|sub|sup"
MARKUP = re.compile(
    r"<rt(?:[.\s][^<>]*)?>[^<]*+(?:<(?!/rt>|/ruby>|rt)[^<]*+)*+"  # a reading shown above the text
    rf"|</?(?:{_TAGS})(?:[.\s=][^<>]*)?>|<[\d:]+[.,]\d+>"
    r"|\{\\[^{}]*\}|\{(?:/?[biu]|[ycfs]:[^{}]*)\}",  # of ASS, then of SubRip and MicroDVD
    re.I,
)
_LINE_BREAK = re.compile(
    r"<br ?/?>|\[br\]|(?<=[\w.,!?])\|(?=\w)|(?<!\b[A-Z]:)(?:\\r)?\\[Nn]|[\x0b\x0c\x85\u2028\u2029]", re.I
)
_SPACE = re.compile(r"(?<!\b[A-Z]:)\\[ht]|▁")
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,30};)")
_ESCAPE = re.compile(r"(?:\\u[\da-fA-F]{4})+|\\([\"'])")
_CONTROL_MARK = re.compile(
    r"< ?\|[^|<>]*\| ?>|\[_[A-Z]+_\w*\]"  # of Whisper, SenseVoice and whisper.cpp
    r"|<[a-z]{2,3}><[A-Z]{2,}>(?:<[a-z]+>)*|<[a-z]{2}-[A-Z]{2}>|(?:language \w+)?<asr_text>"
    r"|(?i:[<\[](?:unk|oov|eps|pad|blank|blk|sil|spn|nsn|sos|eos|sos/eos|eou|(?:spoken_|voc_?)?noise|non?_?speech)[>\]])"
    r"|<(?!sc>)(?:[a-z_]{2,20}|[A-Z_]{2,20})>|<(?:Music|Laugh\w*|Breath|Cough)>|\[(?:BLANK_AUDIO|EOT|SOLM)\]"
    r"|(?<!\S)(?:!SIL|%HESITATION|/sil|\+\+[A-Z]+\+\+|\{[A-Z_]{2,}\}|⁇)(?!\S)|@@ "
    r"|[😀-🙏🤐-🤯❓]\ufe0f?"  # faces, which SenseVoice writes for moods and noises
    r"|[\0-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|\xad(?!\s*$)"
)
# Every pattern above needs one of these, and most text has none.
_MAY_HAVE_MARKUP = re.compile(
    r"[<\[{|\\&▁⁇❓😀-🤯\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]|!S|%H|/s|\+\+|@@"
)


def without_markup(span: Span) -> Span:
    return span._replace(text=plain(span.text)) if _MAY_HAVE_MARKUP.search(span.text) else span


def plain(text: str) -> str:
    """Return the text as it would be shown, with its line breaks."""
    if not _MAY_HAVE_MARKUP.search(text):
        return text
    text = MARKUP.sub("", text)
    if "&" in text:  # some converters escape the markup too
        text = MARKUP.sub("", _ENTITY.sub(lambda entity: html.unescape("&" + entity[1]), text))
    text = _SPACE.sub(" ", _LINE_BREAK.sub("\n", _ESCAPE.sub(_unescaped, text)))
    return _CONTROL_MARK.sub(_gap, text)


def _unescaped(escape: re.Match[str]) -> str:
    return escape[1] or bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", "replace")


def _gap(mark: re.Match[str]) -> str:
    """Return a space for a mark between two words that are written with spaces, else nothing."""
    around = mark.string[max(mark.start() - 1, 0) : mark.start()] + mark.string[mark.end() : mark.end() + 1]
    visible = mark[0].isprintable() and mark[0] != "@@ "
    return " " if visible and len(around) == 2 and around.isascii() and around[1].isalnum() else ""
