"""NIST's CTM: a line for each word, as `recording channel start duration word [confidence]`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from sdsum.ingest.cleaning import times
from sdsum.ingest.formats import fields
from sdsum.ingest.spans import Recording, Span, check_length, span_of

_LINE = re.compile(r"\s*\S+\s+\w{1,3}\s+\d+\.\d+\s+\d+\.\d+\s+\S+(?:\s+(?:-?\d|<?NA)\S*(?:\s+\S+){0,2})?\s*")
# Silence, noise and unknown words, as Kaldi, HTK, Sphinx and NIST write them.
_NOT_A_WORD = re.compile(r"@|#\d+|<.*>|\[.*\]|\{.*\}|\+\+.*\+\+|\(?[!%][A-Za-z_-]+\)?|SIL|SPN|NSN|sil|sp|spn")
_STRAY_S = 5.0
_PRONUNCIATION = re.compile(r"\(\d\)$")


def is_ctm(head: str) -> bool:
    lines = [line for line in head.split("\n")[:20] if line.strip() and not line.startswith(";;")]
    return bool(lines) and all(map(_LINE.fullmatch, lines[:5]))


def read_ctm(content: str) -> list[Recording]:
    recordings: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    characters: Counter[str] = Counter()
    for number, cells in _first_choices(content):
        characters[cells[0]] += len(cells[4]) + 1
        check_length(characters[cells[0]])
        try:
            recordings[cells[0]][cells[1]].append(_word(cells))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    return [_recording(name, channels) for name, channels in recordings.items()] or [Recording([])]


def _first_choices(content: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and cells of each line that holds a word; of alternative wordings, only the first."""
    passing_over = 0
    for number, line in enumerate(re.finditer("^.*", content, re.M), 1):
        cells = line[0].split()
        if not cells or cells[0].startswith(";;"):
            continue
        if len(cells) < 5:
            raise ValueError(f"line {number} is not `recording channel start duration word [confidence]`")
        if cells[4].upper() in ("<ALT>", "<ALT_BEGIN>", "<ALT_END>"):
            passing_over = number if cells[4].upper() == "<ALT>" else 0
        elif not passing_over and not _NOT_A_WORD.fullmatch(cells[4]):
            yield number, cells
    if passing_over:
        raise ValueError(f"the <ALT> on line {passing_over} has no <ALT_END>")


def _word(cells: list[str]) -> Span:
    start, duration = (fields.seconds(cell) or 0 for cell in cells[2:4])
    # NIST's longer form goes on with a type and a speaker, and writes NA for what it lacks.
    score, _, speaker = ([None if cell.strip("<>") == "NA" else cell for cell in cells[5:]] + [None] * 3)[:3]
    confidence = None if score is None else fields.number(score)
    speaker = None if speaker in ("null", "unknown") else speaker
    return Span(_PRONUNCIATION.sub("", cells[4]), start, start + duration, speaker, confidence)


def _recording(name: str, channels: dict[str, list[Span]]) -> Recording:
    tracks = []
    for channel, words in sorted(channels.items()):
        # Some recognisers write log scores, which are no confidence even where they fall between 0 and 1.
        probable = all(fields.confidence(word.confidence or 0) is not None for word in words)
        speaker = channel if len(channels) > 1 else None
        labelled = (
            word._replace(
                speaker=word.speaker or speaker,
                confidence=fields.confidence(word.confidence) if probable else None,
            )
            for word in times.in_order(words, far_s=_STRAY_S)[0]
        )
        tracks.append([span_of(labelled)])
    return Recording(tracks, name=name)
