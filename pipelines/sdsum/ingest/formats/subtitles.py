"""SRT and WebVTT. Their cues differ so little, and are mixed up so often, that one reader takes both."""

import html
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.labels import with_speakers
from sdsum.ingest.speech import Recording, Span
from sdsum.tables import cells
from sdsum_core.text.joining import join_words

_TIME = r"(?:\d+:)?\d+:\d\d?(?:[.,]\d+)?"
TIMING = re.compile(rf"^[^\S\n]*({_TIME})[^\S\n]*-+>[^\S\n]*({_TIME})(?!\S)", re.M)
_DAMAGED_TIMING = re.compile(
    r"\s*(?:\d+:\d\d:\d\d(?:[.,:;]\d|\W+\d+:\d\d:\d\d\s*$)|\S{0,20}\d[:.,]\d\S{0,20}\s*-->)"
)
_NOT_A_CUE = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\s*$|WEBVTT")
_LANGUAGE = re.compile(r"^Language:\s*([\w-]+)", re.M)

_WORD_TIME = re.compile(rf"<({_TIME})>")
_VOICE = re.compile(r"(<v(?:\.[^\s<>]*)?(?:\s[^<>]*)?>|</v>)")
_MARKUP = re.compile(
    r"<rt(?:[.\s][^<>]*)?>[^<]*+(?:<(?!/rt>|/ruby>|rt)[^<]*+)*+"  # a reading shown above the text
    rf"|</?(?:[cibusv]|lang|ruby|rt|font|span)(?:[.\s][^<>]*)?>|<{_TIME}>|\{{\\[^{{}}]*\}}",
    re.I,
)
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_TOUCHING_S = 0.1


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]  # with their markup


def read_subtitles(content: str) -> list[Recording]:
    first = TIMING.search(content)
    cues = sorted(_cues(content), key=lambda cue: cue.start)
    # Streams that come in pieces repeat the cue that spans two of them.
    cues = [cue for cue, _ in itertools.groupby(cues)]
    cues = _unrolled(_unhighlighted(cues))
    language = _LANGUAGE.search(content, 0, first.start() if first else len(content))
    spans = with_speakers([span for cue in cues for span in _spans(cue)])
    return [Recording([spans], language[1] if language else None)]


def _cues(content: str) -> Iterator[_Cue]:
    lines = re.sub(r"<br ?/?>", " ", content, flags=re.I).split("\n")
    timings = list(_timings(lines))
    webvtt = content.lstrip().startswith("WEBVTT")
    if not timings and not webvtt:
        raise ValueError("it has no cues, which start with times such as 00:00:01,000 --> 00:00:04,000")
    heading = lines[: timings[0][0]] if timings else [*lines, ""]
    number = next((line.strip() for line in reversed(heading) if line.strip()), "")
    _check_unspoken(heading, webvtt)
    for (place, start, end), following in itertools.zip_longest(timings, timings[1:]):
        body = lines[place + 1 : following[0] if following else None]
        if following:
            body, number = _without_identifier(body, number, webvtt)
        yield _Cue(start, max(start, end), _spoken(body, webvtt))


def _check_unspoken(heading: list[str], webvtt: bool) -> None:
    """What comes before the first cue has no times. A player skips it, which would lose its words."""
    comment = False
    for number, (before, line) in enumerate(itertools.pairwise(["", *heading]), 1):
        if not before.strip():
            style_rule = "{" in line  # an empty line may have cut it off from its STYLE
            comment = webvtt and (style_rule or bool(_NOT_A_CUE.match(line.lstrip())))
        identifier = line.strip().isdecimal() or (webvtt and number == len(heading))
        if line.strip() and not comment and not identifier:
            raise ValueError(f"line {number} is text outside any cue; give it times, or delete it")


def _timings(lines: list[str]) -> Iterator[tuple[int, float, float]]:
    """A browser skips a cue with damaged times. That would lose its words, so here it is a fault."""
    comment = False
    for place, (before, line) in enumerate(itertools.pairwise(["", *lines])):
        if not before.strip():
            comment = bool(_NOT_A_CUE.match(line))
        try:
            if timing := TIMING.match(line):
                yield place, cells.seconds(timing[1]), cells.seconds(timing[2])
            elif not comment and _DAMAGED_TIMING.match(line):
                raise ValueError
        except ValueError:
            raise ValueError(
                f"line {place + 1}: its times are damaged; write them like 00:00:01,000 --> 00:00:04,000"
            ) from None


def _without_identifier(body: list[str], previous: str, webvtt: bool) -> tuple[list[str], str]:
    """The lines up to the next timing, less the next cue's number or name; and that number or name."""
    last = max((place for place, line in enumerate(body) if line.strip()), default=None)
    if last is None:
        return body, ""
    identifier = body[last].strip()
    set_off = 0 < last == len(body) - 1 and not body[last - 1].strip()
    counts_on = identifier.isdecimal() and previous.isdecimal() and float(identifier) == float(previous) + 1
    if counts_on or (set_off and (webvtt or identifier.isdecimal())):
        return body[:last], identifier
    return body, ""


def _spoken(body: list[str], webvtt: bool) -> list[str]:
    blocks = [
        list(block) for filled, block in itertools.groupby(body, lambda line: bool(line.strip())) if filled
    ]
    first_is_text = bool(body and body[0].strip())
    return [
        line
        for place, block in enumerate(blocks)
        if not (webvtt and _NOT_A_CUE.match(block[0])) or (place == 0 and first_is_text)
        for line in block
    ]


def _plain(marked: str) -> str:
    return " ".join(_INVISIBLE.sub("", html.unescape(_MARKUP.sub("", marked))).split())


def _unhighlighted(cues: list[_Cue]) -> list[_Cue]:
    """Whisper's --highlight_words repeats a cue to underline each word. These become one, with word times."""
    if sum("<u>" in "".join(cue.lines) for cue in cues) < len(cues) / 3:
        return cues
    groups: list[list[_Cue]] = []
    said, reached = "", -1
    for cue in cues:
        marked = "\n".join(cue.lines)
        underline = marked.find("<u>")
        if _plain(marked) != said or 0 <= underline <= reached or not groups or underline == reached == -1:
            groups.append([])
            said, reached = _plain(marked), -1
        groups[-1].append(cue)
        reached = max(reached, underline)
    return [_with_word_times(group) for group in groups]


def _with_word_times(group: list[_Cue]) -> _Cue:
    marked = re.sub("</?u>", "", "\n".join(group[0].lines))
    for cue in reversed(group[1:]):
        if (place := "\n".join(cue.lines).find("<u>")) > 0:
            marked = f"{marked[:place]}<{cue.start // 60:.0f}:{cue.start % 60:06.3f}>{marked[place:]}"
    return _Cue(group[0].start, group[-1].end, marked.split("\n"))


def _unrolled(cues: list[_Cue]) -> list[_Cue]:
    """Rolling captions show again what the cue before did. Elsewhere, a repeated line was said twice."""
    shown = [[_plain(line) for line in cue.lines] for cue in cues]
    carried = [
        _carried(shown[place - 1], shown[place], cue.start - cues[place - 1].end <= _TOUCHING_S)
        for place, cue in enumerate(cues[1:], 1)
    ]
    rolled = sum(0 < count < len(cue.lines) for (count, _), cue in zip(carried, cues[1:], strict=True))
    grown = sum(grows for _, grows in carried)
    if not (rolled or grown >= 2) or rolled + grown < 0.3 * len(carried):
        return cues
    fresh = cues[:1]
    for cue, (count, grows) in zip(cues[1:], carried, strict=True):
        if grows:
            last = fresh.pop()
            fresh.append(_Cue(last.start, cue.end, [*last.lines[:-1], cue.lines[count - 1]]))
        if cue.lines[count:]:
            fresh.append(cue._replace(lines=cue.lines[count:]))
    return fresh


def _carried(before: list[str], now: list[str], touching: bool) -> tuple[int, bool]:
    """How many lines were already on the screen, and whether the last of them has grown."""
    for count in range(min(len(before), len(now), 4), 0, -1):  # no screen rolls more than four lines
        if before[-count:] == now[:count] and (touching or count < len(now)):
            return count, False
        grows = before[-1] and now[count - 1].startswith(before[-1])
        if touching and grows and before[-count:-1] == now[: count - 1]:
            return count, True
    return 0, False


def _spans(cue: _Cue) -> Iterator[Span]:
    """A span for each voice or turn in the cue. They share its time by their length, short of word times."""
    parts = []
    speaker = None
    for piece in _VOICE.split("\n".join(cue.lines)):
        if _VOICE.fullmatch(piece):
            speaker = _plain("".join(piece[:-1].split(maxsplit=1)[1:])) or None
        else:
            turns = re.split(r"\n(?=[-–—] ?[^\d\s]|\[[^\]\n]{1,40}\]:)|\s(?=>>|&gt;&gt;)", piece)
            parts += [(turn, speaker) for turn in turns if _plain(turn)]
    pace = (cue.end - cue.start) / (sum(len(_plain(marked)) for marked, _ in parts) or 1)
    start = cue.start
    for marked, speaker in parts:
        text = join_words(_plain(line) for line in _MARKUP.sub("", marked).split("\n"))
        end = start + pace * len(_plain(marked))
        yield Span(text, start, end, speaker, words=_timed_words(marked, start, cue.end))
        start = end


def _timed_words(marked: str, start: float, end: float) -> list[Span]:
    texts, times = _WORD_TIME.split(marked)[::2], _WORD_TIME.findall(marked)
    starts = [start, *(min(fields.seconds(time) or 0, end) for time in times), end]
    words = []
    for text, (first, following) in zip(
        map(_plain, texts if times else []), itertools.pairwise(starts), strict=False
    ):
        # Only starts are given. A word is taken to end once it could have been said, so that pauses show.
        spoken = 0.3 + len(text.encode()) * 0.08
        words.append(Span(text, first, min(following, first + spoken)))
    return words
