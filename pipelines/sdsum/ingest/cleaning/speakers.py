"""Tells speakers' labels from speech that happens to have a colon."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sdsum.ingest.cleaning.vocabulary import NOT_A_NAME, ROLE, SOUND
from sdsum.ingest.spans import Span
from sdsum_core.text.script import HAN

DASH = r"[-–—](?=[ (\[\"“♪]|[^\W\d])(?! ?\d+ ?[°度])"
# The first group is set for `>>>`, which opens a story, and the second for a dash.
TURN = re.compile(rf"\s*(?:(>{{3,}}|＞{{3,}})|>>|＞＞|({DASH}))\s*")
# `[Ann]:` as WhisperX writes it, `(speaker 0)` as whisper.cpp does, and `Speaker 1:` or `说话人1：`.
CERTAIN_NAME = (
    r"[\[【]([^\[\]【】\n]{1,40})[\]】] ?[:：]|\(speaker (\w+|\?)\)"
    r"|[\[(]?((?:speaker|spk|说话人|說話人|[发發]言人)[ _]?(?:\d+|[A-Z]\b))(?:[\])]:?|\s*[:：]| *$)"
)
CERTAIN_LABEL = re.compile(rf"\s*(?:{CERTAIN_NAME})\s*", re.I | re.M)
NAME = r"([^\W\d][\w .,'’·#&-]{0,39}?)(?: ?[(（\[][^()（）\n]{1,30}[)）\]])? ?(?::(?!\d|//)|：)"
_NAME_LABEL = re.compile(rf"\s*{NAME}\s*")
BRACKETED = re.compile(
    r"\[([^\[\]]{1,60})\]|\(([^()]{1,60})\)|（([^（）]{1,20})）|【([^【】]{1,20})】|(?<!\S)\*([^*\n]{2,30})\*(?!\S)"
)
_CHINESE_NAME = re.compile(rf"[{HAN}]{{1,4}}|[{HAN}]+[· ][{HAN}·]+")
_PARTICLES = frozenset("de da del van von der la le al bin of".split())


def label_of(text: str, names: set[str]) -> re.Match[str] | None:
    """Return the speaker's label that the text starts with, given the names that its track uses."""
    if certain := CERTAIN_LABEL.match(text):
        return certain
    found = _NAME_LABEL.match(text)
    return found if found and found[1] in names else None


def names_in(turns: Sequence[Span], line_count: int) -> set[str]:
    """Return the words before a colon that are speakers' names in this track. Other colons are in speech."""
    counts: Counter[str] = Counter()
    names, announced = set(), set()
    for name, after_turn, speech in _candidates(turns):
        if speech[:1].islower() and not (after_turn or name.islower() or name.isupper() or ROLE.search(name)):
            continue
        counts[name] += 1
        if after_turn:
            announced.add(name)
        in_capitals = name.isupper() and len(name) > 1 and speech[:1].isupper() and not speech.isupper()
        if after_turn or ROLE.search(name) or (in_capitals and (len(name) > 4 or line_count < 20)):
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
        turn = TURN.match(span.text)
        text = span.text[turn.end() :] if turn else span.text
        if (sound := BRACKETED.match(text)) and SOUND.search(sound[0]):
            text = text[sound.end() :]
        if (found := _NAME_LABEL.match(text)) and is_name(found[1]):
            yield found[1], bool(turn and ">" in turn[0]), text[found.end() :]


def is_name(phrase: str) -> bool:
    words = phrase.split()
    if len(words) > 5 or (NOT_A_NAME.search(phrase) and not re.fullmatch(r"解[说說]", phrase)):
        return False
    if not phrase[0].isupper():
        return bool(_CHINESE_NAME.fullmatch(phrase) or (ROLE.search(phrase) and len(words) <= 2))
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return capitalised or (len(words) == 2 and bool(ROLE.search(phrase)))
