"""Google Speech-to-Text, versions 1 and 2, as the REST API and the client libraries write it."""

import functools
import itertools
import re

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.spans import Recording, Span, Track, span_of


def read_google(document: Json) -> list[Recording]:
    if isinstance(document, list):
        return [recording for reply in document for recording in read_google(reply)]
    results = document.get("response", document).get("results", [])
    if isinstance(results, list):
        return [_recording(results, None)]
    # A batch of version 2 has an entry for each audio file.
    recordings = []
    for uri, entry in results.items():
        transcript = (_get(entry, "inlineResult") or entry).get("transcript")
        if transcript is None:
            raise ValueError(f"it holds no transcript of {uri}; ingest the file that the job wrote for it")
        recordings.append(_recording(transcript.get("results", []), uri))
    return recordings


def _get(message: Json, name: str) -> Json:
    """Return a field by its camelCase name, or by the snake_case one that the Python client writes."""
    return message.get(name, message.get(_snake_case(name)))


@functools.cache
def _snake_case(name: str) -> str:
    return re.sub("(?=[A-Z])", "_", name).lower()


def _recording(results: Json, name: str | None) -> Recording:
    channels = fields.by_channel(results, lambda result: _get(result, "channelTag") or 1)
    tracks = [_track(part, channel) for part, channel in channels]
    language = next(filter(None, (_get(result, "languageCode") for result in results)), None)
    return Recording(tracks, fields.label(language), name)


def _track(results: Json, channel: str | None) -> Track:
    spans = []
    start: float | None = 0
    for result in results:
        end = _duration(_get(result, "resultEndTime") or _get(result, "resultEndOffset"))
        best = (result.get("alternatives") or [{}])[0]
        words = [_word(word) for word in best.get("words", [])]
        text = fields.text(best.get("transcript")) or span_of(words).text
        timed = end is not None and not any(word.end for word in words)
        if text:
            spans.append(Span(text, start if timed else None, end, channel, _confidence(best), words))
        start = end
    return _with_speakers(spans)


def _with_speakers(spans: list[Span]) -> Track:
    """Return the spans with speakers from the last, which in version 1 repeats every word to name them."""
    earlier = [word for span in spans[:-1] for word in span.words]
    if not earlier or any(word.speaker for word in earlier):
        return spans
    repeated = spans[-1].words
    if len(repeated) < len(earlier) or not any(word.speaker for word in repeated):
        return spans
    cuts = [0, *itertools.accumulate(len(span.words) for span in spans[:-1])]
    parts = [
        span._replace(words=repeated[first:stop])
        for span, (first, stop) in zip(spans, itertools.pairwise(cuts), strict=False)
    ]
    return [*parts, span_of(repeated[len(earlier) :])]


def _word(word: Json) -> Span:
    start = _duration(_get(word, "startTime") or _get(word, "startOffset"))
    end = _duration(_get(word, "endTime") or _get(word, "endOffset"))
    return Span(
        fields.text(word.get("word")).partition("|")[0],  # Japanese words carry their reading after a bar
        start if end is None else start or 0,  # a time of zero is left out
        end,
        fields.label(_get(word, "speakerLabel") or _get(word, "speakerTag") or None),
        _confidence(word),
    )


def _duration(value: Json) -> float | None:
    if isinstance(value, dict):
        return (fields.seconds(value.get("seconds")) or 0) + (fields.seconds(value.get("nanos"), 10**9) or 0)
    return fields.seconds(value)


def _confidence(message: Json) -> float | None:
    return fields.confidence(message.get("confidence")) or None  # zero means that it was not set
