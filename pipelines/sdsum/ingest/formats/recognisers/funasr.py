"""FunASR: the results of its library and of Fun-ASR-Nano, its command's JSON, and its websocket's replies."""

import itertools
import json
import re

from sdsum.ingest.cleaning.markup import plain
from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.spans import Recording, Span
from sdsum.ingest.text import letters
from sdsum_core.text.joining import join_words
from sdsum_core.text.script import HAN

_MS = 1000
_TIME_KEYS = ("timestamp", "timestamps", "ts_list", "ctc_timestamps")
_TIMED_UNIT = re.compile(rf"([{HAN}]|[^\W{HAN}](?:['.-]?[^\W{HAN}])*)(\s*[^\w\s])?")  # and a mark after it
_MARK = re.compile("[，。？！、,.?!]")
_FARTHEST_SHIFT = 2  # units


def read_funasr(document: Json) -> list[Recording]:
    results = fields.as_list(document)
    if not any("wav_name" in result or "mode" in result for result in results):
        return [
            Recording([_spans(result)], name=fields.label(result.get("key") or result.get("file")))
            for result in results
        ]
    streams: dict[Json, list[Json]] = {}
    for reply in results:
        streams.setdefault(reply.get("wav_name"), []).append(reply)
    return [Recording([_streamed(replies)], name=fields.label(name)) for name, replies in streams.items()]


def _streamed(replies: list[Json]) -> list[Span]:
    """Return a stream's speech. Each `offline` reply replaces the `online` fragments before it."""
    spans: list[Span] = []
    fragments = ""
    for reply in replies:
        if fields.text(reply.get("mode")).endswith("online"):
            fragments += fields.text(reply.get("text"))
        elif reply.get("text") or reply.get("stamp_sents"):
            spans += _spans(reply)
            fragments = ""
    return [*spans, Span(fragments)]


def _spans(result: Json) -> list[Span]:
    """Return a result's clauses if they agree with its whole text, and else that text with their times.

    Clauses may omit the end of the text, or misplace its punctuation.
    """
    whole = _span(result)
    listed = result.get("sentence_info") or result.get("stamp_sents") or result.get("segments") or []
    clauses = [_span(clause) for clause in _as_value(listed)]
    if not clauses:
        return [whole]
    said = "".join([clause.text for clause in clauses])
    surplus = len(letters(whole.text)) - len(letters(said))
    same = whole.text.replace(" ", "") == said.replace(" ", "")
    if same or 2 * len(whole.text) < len(said) or (surplus <= 0 and not _MARK.search(whole.text)):
        return clauses
    words = [
        word._replace(speaker=clause.speaker)
        for clause in clauses
        for word in clause.words or _evenly(clause)
    ]
    end, speaker = (words[-1].end or 0, words[-1].speaker) if words else (0, None)
    words += [word._replace(speaker=speaker) for word in whole.words if (word.start or 0) >= end]
    return [whole._replace(words=_with_turns_at_marks(words, whole.text))]


def _span(part: Json) -> Span:
    said = part.get("text", part.get("sentence", part.get("text_seg")))
    text = plain(join_words(said) if isinstance(said, list) else fields.text(said))
    if "text_seg" in part:
        text = join_words([*text.split(), fields.text(part.get("punc"))])
    start, end = (fields.seconds(part.get(key), _MS) for key in ("start", "end"))
    speaker = fields.label(part.get("spk", part.get("speaker")))
    return Span(text, start, end, speaker, words=_words(part, text))


def _words(part: Json, text: str) -> list[Span]:
    stamps = _as_value(next(filter(None, map(part.get, _TIME_KEYS)), []))
    if not stamps:
        return []
    if isinstance(stamps[0], dict):  # Fun-ASR-Nano's
        return [fields.timed_text(token) for token in stamps]
    if len(stamps[0]) == 3:  # SenseVoice's token, start and end, in seconds
        return [Span(fields.text(token), *fields.interval(times)) for token, *times in stamps]
    times = [fields.interval(pair, _MS) for pair in stamps]
    units = part.get("words") or [unit for unit, _ in _TIMED_UNIT.findall(text)]
    words = []
    for place, unit in enumerate(units):
        # Where numbers were rewritten as digits the counts differ, and the times are shared out evenly.
        first, last = place * len(times) // len(units), ((place + 1) * len(times) - 1) // len(units)
        words.append(Span(fields.text(unit), times[first][0], times[last][1]))
    return words


def _as_value(value: Json) -> Json:
    """Return a list, which FunASR's server writes as a string of JSON."""
    return json.loads(value) if isinstance(value, str) else value


def _evenly(clause: Span) -> list[Span]:
    """Return the words of a clause that lists none, each with an equal share of its time."""
    units = [unit for unit, _ in _TIMED_UNIT.findall(clause.text)]
    if clause.start is None or clause.end is None or not units:
        return [clause]
    start, step = clause.start, (clause.end - clause.start) / len(units)
    return [Span(unit, start + place * step, start + (place + 1) * step) for place, unit in enumerate(units)]


def _with_turns_at_marks(words: list[Span], text: str) -> list[Span]:
    """Return the words with each change of speaker moved to the nearest punctuation in the text."""
    marked = {place for place, (_, mark) in enumerate(_TIMED_UNIT.findall(text), 1) if mark}
    turns = [
        place
        for place, (one, other) in enumerate(itertools.pairwise(words), 1)
        if one.speaker != other.speaker
    ]
    for turn in turns:
        nearby = marked.intersection(
            range(turn - _FARTHEST_SHIFT, min(turn + _FARTHEST_SHIFT + 1, len(words)))
        )
        mark = min((abs(place - turn), place) for place in nearby or [turn])[1]
        speaker = words[turn if mark < turn else turn - 1].speaker
        for place in range(min(mark, turn), max(mark, turn)):
            words[place] = words[place]._replace(speaker=speaker)
    return words
