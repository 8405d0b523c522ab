"""Moves captions' labels out of the text: speakers' names, marks for turns and stories, and sounds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sdsum.ingest.cleaning.vocabulary import NOT_A_NAME, ROLE, SOUND, SOUND_QUALITIES, SPOKEN
from sdsum.ingest.speech import MUSIC_MARK, SPEAKER_MARK, STORY_MARK, Span, divided, ends_with_stop, syllables
from sdsum_core.text.script import HAN

_RECOGNISED_TURN = re.compile(r"\[SPEAKER_TURN\]|<sc>")
_DASH = r"[-–—](?=[ (\[\"“♪]|[^\W\d])(?! ?\d+ ?[°度])"
_TURN = re.compile(rf"\s*(?:(>{{3,}}|＞{{3,}})|>>|＞＞|({_DASH}))\s*")
# WhisperX and whisper-ctranslate2, then whisper.cpp, then most of the rest.
_CERTAIN_NAME = (
    r"[\[【]([^\[\]【】\n]{1,40})[\]】] ?[:：]|\(speaker (\w+|\?)\)"
    r"|[\[(]?((?:speaker|spk|说话人|說話人|[发發]言人)[ _]?(?:\d+|[A-Z]\b))(?:[\])]:?|\s*[:：]| *$)"
)
_CERTAIN_LABEL = re.compile(rf"\s*(?:{_CERTAIN_NAME})\s*", re.I | re.M)
_NAME = r"([^\W\d][\w .,'’·#&-]{0,39}?)(?: ?[(（\[][^()（）\n]{1,30}[)）\]])? ?(?::(?!\d|//)|：)"
_NAME_LABEL = re.compile(rf"\s*{_NAME}\s*")
_MAY_OPEN_TURN = re.compile(
    rf"(?<![>＞])(?=>>|＞＞)|(?<=\n)(?= ?(?:{_DASH}|{_CERTAIN_NAME}|{_NAME}))"
    rf"|(?<=[.!?] )(?=- ?[A-Z])|(?<=[a-z]{{3}}[.!?] )(?=[A-Z]{{2,}}: )|(?<=[。！？])(?=[{HAN}]{{2,4}}：)",
    re.M,
)
_BRACKETED = re.compile(
    r"\[([^\[\]]{1,60})\]|\(([^()]{1,60})\)|（([^（）]{1,20})）|【([^【】]{1,20})】|(?<!\S)\*([^*\n]{2,30})\*(?!\S)"
)
_BARE_SOUND = r"^(?:(?:APPLAUSE|LAUGHTER|CHEERING)(?: AND )?)+$"  # British subtitles use no brackets
_NOTES = re.compile(rf"[♩-♬🎼🎵🎶👏]+\ufe0f?|^\s*[#¶]+(?!\S)|(?<!\S)[#¶]+\s*$|{_BARE_SOUND}")
_SUSPECT = re.compile(rf"[:：>＞\[(（【*#¶♩-♬🎼🎵🎶👏]|(?:^|\n)\s*[-–—]|^\s*[Ss][Pp]\w+[ _]?\d|{_BARE_SOUND}")
_CHINESE_NAME = re.compile(rf"[{HAN}]{{1,4}}|[{HAN}]+[· ][{HAN}·]+")
_PARTICLES = frozenset("de da del van von der la le al bin of".split())
_RARE = 0.05  # of all lines


def without_labels(spans: Sequence[Span]) -> list[Span]:
    """Return the spans with labels made into speakers and marks.

    A name holds until the next name or turn. Where few lines have either, turns go unmarked, so it holds
    only to the end of its sentence.
    """
    suspects = {number: _turns(span) for number, span in enumerate(spans) if _SUSPECT.search(span.text)}
    if not suspects:
        return list(spans)
    turns = [turn for parts in suspects.values() for turn in parts]
    names = _names(turns, len(spans) - len(suspects) + len(turns))
    marked = sum(bool(_TURN.match(turn.text) or _label(turn.text, names)) for turn in turns)
    certain = any(_CERTAIN_LABEL.match(turn.text) or ">>" in turn.text for turn in turns)
    reader = _Reader(names, holds=certain or marked >= _RARE * len(spans))
    for number, span in enumerate(spans):
        for part in suspects.get(number, (span,)):
            reader.add(part, number in suspects)
    return reader.spans


class _Reader:
    """Carries what a label says over to the next speech, which may be in a later span."""

    def __init__(self, names: set[str], holds: bool) -> None:
        self.names, self.holds = names, holds
        self.spans: list[Span] = []
        self.speaker: str | None = None
        self.marks: set[str] = set()
        self.opens = False

    def add(self, span: Span, suspect: bool) -> None:
        text = self._speech(span.text) if suspect else span.text
        if not (suspect or self.speaker or self.marks or self.opens):
            self.spans.append(span)
            return
        self.opens |= span.opens_sentence
        if not (any(map(str.isalnum, text)) or text.strip() == span.text.strip() != ""):
            return
        speaker, marks = span.speaker or self.speaker, (*span.marks, *sorted(self.marks))
        self.spans.append(span._replace(text=text, speaker=speaker, opens_sentence=self.opens, marks=marks))
        self.marks, self.opens = set(), False
        if not self.holds and ends_with_stop(text):
            self.speaker = None

    def _speech(self, text: str) -> str:
        while turn := _TURN.match(text):
            rest, before = text[turn.end() :], self.spans[-1].text.strip() if self.spans else ""
            if turn[2] and rest[:1].islower() and before != before.lower() and not ends_with_stop(before):
                return rest if before.endswith(" -") else text  # a dash inside a sentence
            self._turn(None, STORY_MARK if turn[1] else SPEAKER_MARK)
            text = rest
        if not _CERTAIN_LABEL.match(text) and not _label(text, self.names):
            text = self._without_sounds(text)
        if label := _label(text, self.names):
            name = next(filter(None, label.groups())).strip("? ") or None
            if name != self.speaker:
                self._turn(name, SPEAKER_MARK)
            text = self._without_sounds(text[label.end() :])
        return text

    def _turn(self, speaker: str | None, mark: str) -> None:
        self.speaker, self.opens = speaker, True
        self.marks.add(mark)

    def _without_sounds(self, text: str) -> str:
        text, notes = _NOTES.subn("", text)
        if notes:
            self.marks.add(MUSIC_MARK)
        return _BRACKETED.sub(self._unless_label, text)

    def _unless_label(self, found: re.Match[str]) -> str:
        inside = next(filter(None, found.groups())).strip()
        text, (first, stop) = found.string, found.span()
        before = _BRACKETED.sub("", text[max(first - 80, 0) : first]).strip()
        after = _BRACKETED.sub("", text[stop : stop + 80]).strip()
        between = ends_with_stop(before) if before else not self.spans or ends_with_stop(self.spans[-1].text)
        alone = not before and not after
        square = found[0][0] == "["
        opening = not before and (between or square or not after[:1].islower())
        if opening and len(inside.split()) <= 4 and ROLE.search(inside) and not SPOKEN.search(inside):
            self._turn(inside, SPEAKER_MARK)
        elif _is_sound(inside, square, alone or between or (square and not before)):
            self.marks.add(MUSIC_MARK)
        elif square and not before and after[:1].isupper() and inside.istitle() and _is_name(inside):
            self._turn(inside, SPEAKER_MARK)
        elif square and (alone or (inside.isupper() and between)) and not SPOKEN.search(inside.rstrip("!")):
            self.marks.add(MUSIC_MARK)
        else:
            return found[0]
        return " " if before[-1:].isascii() and after[:1].isalnum() else ""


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


def _turns(span: Span) -> list[Span]:
    """Return the span cut wherever another speaker may start."""
    text = _RECOGNISED_TURN.sub(">>", span.text)
    cuts = sorted({0, *(found.start() for found in _MAY_OPEN_TURN.finditer(text))})
    texts = [text[first:stop] for first, stop in zip(cuts, [*cuts[1:], None], strict=True)]
    return divided(span, texts)


def _label(text: str, names: set[str]) -> re.Match[str] | None:
    if certain := _CERTAIN_LABEL.match(text):
        return certain
    found = _NAME_LABEL.match(text)
    return found if found and found[1] in names else None


def _names(turns: Sequence[Span], line_count: int) -> set[str]:
    """Return the words before a colon that are speakers' names in this track. Other colons are in speech."""
    counts: Counter[str] = Counter()
    names, announced = set(), set()
    for name, after_turn, speech in _candidates(turns):
        if speech[:1].islower() and not (after_turn or name.islower() or name.isupper() or ROLE.search(name)):
            continue
        counts[name] += 1
        announced.update([name] if after_turn else [])
        shouted = name.isupper() and len(name) > 1 and speech[:1].isupper() and not speech.isupper()
        if after_turn or ROLE.search(name) or (shouted and (len(name) > 4 or line_count < 20)):
            names.add(name)
    if announced and announced == names:  # then a name without `>>` is not one
        return names
    recurring = {name for name, count in counts.items() if count > 1}
    dense = counts.total() >= 0.25 * line_count
    if dense and (names or (recurring and len(counts) > 1) or counts.total() == line_count > 1):
        return set(counts)
    return names | (recurring if names or len(recurring) > 1 else set())


def _candidates(turns: Sequence[Span]) -> Iterator[tuple[str, bool, str]]:
    """Yield each name before a colon, whether `>>` came before it, and the speech after it."""
    for span in turns:
        turn = _TURN.match(span.text)
        text = span.text[turn.end() :] if turn else span.text
        if (sound := _BRACKETED.match(text)) and SOUND.search(sound[0]):
            text = text[sound.end() :]
        if (found := _NAME_LABEL.match(text)) and _is_name(found[1]):
            yield found[1], bool(turn and ">" in turn[0]), text[found.end() :]


def _is_name(phrase: str) -> bool:
    words = phrase.split()
    if len(words) > 5 or (NOT_A_NAME.search(phrase) and not re.fullmatch(r"解[说說]", phrase)):
        return False
    if not phrase[0].isupper():
        return bool(_CHINESE_NAME.fullmatch(phrase) or (ROLE.search(phrase) and len(words) <= 2))
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return capitalised or (len(words) == 2 and bool(ROLE.search(phrase)))
