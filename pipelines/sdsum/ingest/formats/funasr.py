"""FunASR: the results of its library and of Fun-ASR-Nano, its command's JSON, and its websocket's replies."""

import itertools
import json
import re

from sdsum.ingest.cleaning.markup import plain
from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.speech import Recording, Span, letters
from sdsum_core.text.joining import join_words
from sdsum_core.text.script import HAN

_MS = 1000
_TIME_KEYS = ("timestamp", "timestamps", "ts_list", "ctc_timestamps")
_TIMED_UNIT = re.compile(rf"([{HAN}]|[^\W{HAN}](?:['.-]?[^\W{HAN}])*)(\s*[^\w\s])?")  # and a mark after it
_MARK = re.compile("[，。？！、,.?!]")
_FARTHEST_SHIFT = 2  # units


def read_funasr(document: Json) -> list[Recording]:
    results = document if isinstance(document, list) else [document]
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
    """Return the clauses if they agree with the whole text. They may omit its end, or misplace its marks."""
    whole = _span(result)
    listed = result.get("sentence_info") or result.get("stamp_sents") or result.get("segments") or []
    clauses = [_span(clause) for clause in (json.loads(listed) if isinstance(listed, str) else listed)]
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
    stamps: Json = next(filter(None, map(part.get, _TIME_KEYS)), [])
    stamps = json.loads(stamps) if isinstance(stamps, str) else stamps
    start, end = (fields.seconds(part.get(key), _MS) for key in ("start", "end"))
    span = Span(text, start, end, fields.label(part.get("spk", part.get("speaker"))))
    if stamps and isinstance(stamps[0], dict):
        return span._replace(words=[fields.timed_text(token) for token in stamps])
    if stamps and len(stamps[0]) == 3:  # SenseVoice's token, start and end, in seconds
        return span._replace(
            words=[Span(fields.text(token), *fields.interval(times)) for token, *times in stamps]
        )
    times = [fields.interval(pair, _MS) for pair in stamps]
    units = part.get("words") or [unit for unit, _ in _TIMED_UNIT.findall(text)]
    words = []
    for place, unit in enumerate(units if times else []):
        # Where numbers were rewritten as digits the counts differ, and the times are shared out evenly.
        first, last = place * len(times) // len(units), ((place + 1) * len(times) - 1) // len(units)
        words.append(Span(fields.text(unit), times[first][0], times[last][1]))
    return span._replace(words=words)


def _evenly(clause: Span) -> list[Span]:
    units = [unit for unit, _ in _TIMED_UNIT.findall(clause.text)]
    if clause.start is None or clause.end is None or not units:
        return [clause]
    start, step = clause.start, (clause.end - clause.start) / len(units)
    return [Span(unit, start + place * step, start + (place + 1) * step) for place, unit in enumerate(units)]


def _with_turns_at_marks(words: list[Span], text: str) -> list[Span]:
    """Move each change of speaker to the text's mark nearby, since it is misplaced with the clause's mark."""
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
