"""Moves captions' labels out of the text: speakers' names, marks for turns and stories, and sounds."""

import re
from collections.abc import Sequence

from sdsum.ingest.cleaning.speakers import (
    BRACKETED,
    CERTAIN_LABEL,
    CERTAIN_NAME,
    DASH,
    NAME,
    TURN,
    is_name,
    label_of,
    names_in,
)
from sdsum.ingest.cleaning.vocabulary import ROLE, SOUND, SOUND_QUALITIES, SPOKEN
from sdsum.ingest.spans import MUSIC_MARK, SPEAKER_MARK, STORY_MARK, Span, divided
from sdsum.ingest.text import ends_with_stop, syllables
from sdsum_core.text.script import HAN

_RECOGNISED_TURN = re.compile(r"\[SPEAKER_TURN\]|<sc>")
_MAY_OPEN_TURN = re.compile(
    rf"(?<![>＞])(?=>>|＞＞)|(?<=\n)(?= ?(?:{DASH}|{CERTAIN_NAME}|{NAME}))"
    rf"|(?<=[.!?] )(?=- ?[A-Z])|(?<=[a-z]{{3}}[.!?] )(?=[A-Z]{{2,}}: )|(?<=[。！？])(?=[{HAN}]{{2,4}}：)",
    re.M,
)
_BARE_SOUND = r"^(?:(?:APPLAUSE|LAUGHTER|CHEERING)(?: AND )?)+$"  # British subtitles use no brackets
_MUSIC_SIGNS = re.compile(rf"[♩-♬🎼🎵🎶👏]+\ufe0f?|^\s*[#¶]+(?!\S)|(?<!\S)[#¶]+\s*$|{_BARE_SOUND}")
_MAY_HAVE_LABEL = re.compile(
    rf"[:：>＞\[(（【*#¶♩-♬🎼🎵🎶👏]|(?:^|\n)\s*[-–—]|^\s*[Ss][Pp]\w+[ _]?\d|{_BARE_SOUND}"
)
_RARE = 0.05  # of all lines


def without_labels(spans: Sequence[Span]) -> list[Span]:
    """Return the spans with labels made into speakers and marks.

    A name holds until the next name or turn. Where few lines have either, turns go unmarked, so it holds
    only to the end of its sentence.
    """
    parts = {number: _turns(span) for number, span in enumerate(spans) if _MAY_HAVE_LABEL.search(span.text)}
    if not parts:
        return list(spans)
    turns = [turn for some in parts.values() for turn in some]
    names = names_in(turns, line_count=len(spans) - len(parts) + len(turns))
    marked = sum(bool(TURN.match(turn.text) or label_of(turn.text, names)) for turn in turns)
    certain = any(CERTAIN_LABEL.match(turn.text) or ">>" in turn.text for turn in turns)
    reader = _Reader(names, names_hold=certain or marked >= _RARE * len(spans))
    for number, span in enumerate(spans):
        for part in parts.get(number, (span,)):
            reader.add(part, may_have_label=number in parts)
    return reader.spans


class _Reader:
    """Carries what a label says over to the next speech, which may be in a later span."""

    def __init__(self, names: set[str], names_hold: bool) -> None:
        self.names, self.names_hold = names, names_hold
        self.spans: list[Span] = []
        self.speaker: str | None = None
        self.marks: set[str] = set()
        self.opens = False

    def add(self, span: Span, may_have_label: bool) -> None:
        text = self._speech(span.text) if may_have_label else span.text
        if not (may_have_label or self.speaker or self.marks or self.opens):
            self.spans.append(span)
            return
        self.opens |= span.opens_sentence
        had_no_label = text.strip() and text.strip() == span.text.strip()
        if not (had_no_label or any(map(str.isalnum, text))):
            return  # nothing but a label, which goes to the next speech
        speaker, marks = span.speaker or self.speaker, (*span.marks, *sorted(self.marks))
        self.spans.append(span._replace(text=text, speaker=speaker, opens_sentence=self.opens, marks=marks))
        self.marks, self.opens = set(), False
        if not self.names_hold and ends_with_stop(text):
            self.speaker = None

    def _speech(self, text: str) -> str:
        """Return the text without its labels, and remember what they say."""
        while turn := TURN.match(text):
            rest, before = text[turn.end() :], self.spans[-1].text.strip() if self.spans else ""
            if turn[2] and rest[:1].islower() and before != before.lower() and not ends_with_stop(before):
                return rest if before.endswith(" -") else text  # a dash inside a sentence
            self._turn(None, STORY_MARK if turn[1] else SPEAKER_MARK)
            text = rest
        if not CERTAIN_LABEL.match(text) and not label_of(text, self.names):
            text = self._without_sounds(text)
        if label := label_of(text, self.names):
            name = next(filter(None, label.groups())).strip("? ") or None
            if name != self.speaker:
                self._turn(name, SPEAKER_MARK)
            text = self._without_sounds(text[label.end() :])
        return text

    def _turn(self, speaker: str | None, mark: str) -> None:
        self.speaker, self.opens = speaker, True
        self.marks.add(mark)

    def _without_sounds(self, text: str) -> str:
        text, signs = _MUSIC_SIGNS.subn("", text)
        if signs:
            self.marks.add(MUSIC_MARK)
        return BRACKETED.sub(self._unless_label, text)

    def _unless_label(self, found: re.Match[str]) -> str:
        """Return text in brackets as it is, or what takes its place if it names a speaker or a sound."""
        inside = next(filter(None, found.groups())).strip()
        text, (first, stop) = found.string, found.span()
        before = BRACKETED.sub("", text[max(first - 80, 0) : first]).strip()
        after = BRACKETED.sub("", text[stop : stop + 80]).strip()
        between = ends_with_stop(before) if before else not self.spans or ends_with_stop(self.spans[-1].text)
        alone = not before and not after
        square = found[0][0] == "["
        opening = not before and (between or square or not after[:1].islower())
        if opening and len(inside.split()) <= 4 and ROLE.search(inside) and not SPOKEN.search(inside):
            self._turn(inside, SPEAKER_MARK)
        elif _is_sound(inside, square, alone or between or (square and not before)):
            self.marks.add(MUSIC_MARK)
        elif square and not before and after[:1].isupper() and inside.istitle() and is_name(inside):
            self._turn(inside, SPEAKER_MARK)
        elif square and (alone or (inside.isupper() and between)) and not SPOKEN.search(inside.rstrip("!")):
            self.marks.add(MUSIC_MARK)
        else:
            return found[0]
        return " " if before[-1:].isascii() and after[:1].isalnum() else ""


def _turns(span: Span) -> list[Span]:
    """Return the span cut wherever another speaker may start."""
    text = _RECOGNISED_TURN.sub(">>", span.text)
    cuts = sorted({0, *(found.start() for found in _MAY_OPEN_TURN.finditer(text))})
    texts = [text[first:stop] for first, stop in zip(cuts, [*cuts[1:], None], strict=True)]
    return divided(span, texts)


def _is_sound(inside: str, square: bool, apart: bool) -> bool:
    """Return whether brackets name a sound. Inside a sentence, every word in them must do so."""
    if not any(map(str.isalnum, inside)):
        return not inside.strip(" ♪")
    if SPOKEN.search(inside) and not square:
        return False
    words = re.findall(r"\w+", inside.lower())
    if square or apart:
        action = words[-1].endswith(("ing", "s")) and not inside.istitle()
        one_case = not square and inside in (inside.lower(), inside.upper())
        brief = apart and syllables(inside) <= 8 and not any(map(str.isdigit, inside))
        return bool(SOUND.search(inside)) or (brief and (action or one_case))
    rest = re.findall(r"\w+", SOUND.sub("", inside).lower())
    return rest != words and SOUND_QUALITIES.issuperset(rest)
