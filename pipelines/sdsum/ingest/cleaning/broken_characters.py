"""Mends the characters that whisper.cpp cuts in two, since it ends a segment after any byte.

Text is decoded with `surrogateescape`, so each byte that is not UTF-8 is a surrogate here.
"""

import re
from collections.abc import Sequence

from sdsum.ingest.spans import Span

BROKEN = re.compile("[\udc80-\udcff]")
_HEAD = re.compile(" ?([\udc80-\udcbf]{1,3})")  # the last bytes of a character, which start a segment
_TAIL = re.compile("[\udcc2-\udcf4][\udc80-\udcbf]{0,2}$")  # its first bytes, which end the segment before
# The first bytes of a character whose rest never comes. No word in cp1252 looks like this.
_CUT_SHORT = re.compile("[\udce0-\udcf4][\udc80-\udcbf]{1,2}|[\udcc2\udcc3\udce2]$")
_WHOLE_PER_BROKEN = 10


def with_characters_mended(spans: Sequence[Span]) -> list[Span]:
    """Return the spans with whole characters only. Raise UnicodeError if another encoding is likelier."""
    texts = [span.text for span in spans]
    if not BROKEN.search(whole := "".join(texts)):
        return [span for span in spans if span.text.strip("\ufffd ") or not span.text]
    broken = sum(bool(BROKEN.search(text)) for text in texts)
    is_utf8 = len(re.findall("[\u0800-\ud7ff]", whole)) >= _WHOLE_PER_BROKEN * broken
    texts, last = list(map(_decoded_again, texts)), 0
    for number, text in enumerate(texts):
        if number and (head := _HEAD.match(text)) and _TAIL.search(texts[last]):
            texts[last], texts[number] = _decoded_again(texts[last] + head[1]), text[head.end() :]
        last = number if texts[number] else last
    for number, text in enumerate(texts):
        text = _CUT_SHORT.sub("", text) if is_utf8 or " " in text.strip() else text
        rest = _TAIL.sub("", text[head.end() :] if (head := _HEAD.match(text)) else text)
        if BROKEN.search(rest) or (rest != text and rest.strip() and not is_utf8):
            raise UnicodeError
        texts[number] = rest
    if not any(map(str.strip, texts)):
        raise UnicodeError
    return [span._replace(text=text) for span, text in zip(spans, texts, strict=True)]


def _decoded_again(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="surrogateescape")
