"""FunASR: a result for each recording, with times in milliseconds."""

import re

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.speech import Recording, Span, letters
from sdsum_core.text.joining import join_words

_TAG = re.compile(r"<\|[^|]*\|>")  # SenseVoice's marks for language, emotion and events
_TIMED_UNIT = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff](?:['.-]?[^\W\u3400-\u9fff])*")


def read_funasr(document: Json) -> list[Recording]:
    return [_recording(result) for result in (document if isinstance(document, list) else [document])]


def _recording(result: Json) -> Recording:
    whole = _span(result)
    clauses = [_span(clause) for clause in result.get("sentence_info") or []]
    # `sentence_info` leaves out what follows the last punctuation mark.
    if len(letters(whole.text)) > sum(len(letters(clause.text)) for clause in clauses):
        words = [
            word._replace(speaker=clause.speaker) for clause in clauses for word in clause.words or [clause]
        ]
        end, speaker = (words[-1].end or 0, words[-1].speaker) if words else (0, None)
        words += [word._replace(speaker=speaker) for word in whole.words if (word.start or 0) >= end]
        clauses = [whole._replace(words=words)]
    return Recording([clauses], name=fields.label(result.get("key")))


def _span(part: Json) -> Span:
    said = part.get("text", part.get("sentence"))
    # Without a punctuation model, every character has a space after it.
    text = join_words(said if isinstance(said, list) else _TAG.sub(" ", fields.text(said)).split())
    times = [fields.interval(pair, 1000) for pair in part.get("timestamp") or []]
    units = part.get("words") or _TIMED_UNIT.findall(text)
    words = []
    for place, unit in enumerate(units if times else []):
        # Where numbers were rewritten as digits the counts differ, and the times are shared out evenly.
        first, last = place * len(times) // len(units), ((place + 1) * len(times) - 1) // len(units)
        words.append(Span(fields.text(unit), times[first][0], times[last][1]))
    start, end = (fields.seconds(part.get(key), 1000) for key in ("start", "end"))
    return Span(text, start, end, fields.label(part.get("spk")), words=words)
