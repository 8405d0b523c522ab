"""Whisper and its kin (faster-whisper, WhisperX, transformers, whisper.cpp), and other JSON that lists
segments or words with their times, such as that of AssemblyAI, Deepgram and Vosk."""

import bisect
import itertools
import math
import re

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.spans import SPEAKER_MARK, Recording, Span, Track, span_of

LIST_KEYS = ("segments", "chunks", "utterances", "sentences")

_LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}(-\w+)*")
_LANGUAGE_NAMES = {"chinese": "zh", "cantonese": "yue", "english": "en"}  # as the API writes them
_CONTROL_TOKEN = re.compile(r"\[_[A-Z]+_\w*\]|<\|[^|]*\|>")
_SHORTEST_TURN = 3  # words


def read_whisper(document: Json) -> list[Recording]:
    if not isinstance(document, list):
        return [_recording(document)]
    if document and any(key in document[0] for key in LIST_KEYS):
        return [_recording(result) for result in document]
    return [_recording({"segments": document})]


def read_whisper_cpp(document: Json) -> list[Recording]:
    segments = []
    turn = False
    for segment in document["transcription"]:
        tokens = [_cpp_span(token) for token in segment.get("tokens", [])]
        spoken = [token for token in tokens if not _CONTROL_TOKEN.fullmatch(token.text)]
        segments.append(
            _cpp_span(segment)._replace(words=spoken, opens_sentence=turn, marks=(SPEAKER_MARK,) * turn)
        )
        turn = bool(segment.get("speaker_turn_next"))
    language = (
        "en" if document.get("params", {}).get("translate") else document.get("result", {}).get("language")
    )
    return [Recording([_joined_if_words(segments)], _language(language))]


def read_deepgram(document: Json) -> list[Recording]:
    channels = document["results"]["channels"]
    tracks = [_recording(channel["alternatives"][0]).tracks[0] for channel in channels]
    return [Recording(tracks, _language(channels[0].get("detected_language")) if channels else None)]


def _recording(document: Json) -> Recording:
    listed: Json = next((document[key] for key in LIST_KEYS if document.get(key)), [])
    segments = [_segment(segment) for segment in listed]
    if not segments:
        has_text = fields.keys_of(tuple(document)).text
        whole = _segment(document if has_text else {"text": "", "words": document.get("words")})
        segments = [whole if whole.text else span_of(whole.words)]
    elif words := _words(document):
        segments = _with_words(segments, words)
    return Recording(
        [_joined_if_words(segments)], _language(document.get("language") or document.get("language_code"))
    )


def _segment(segment: Json) -> Span:
    span = fields.timed_text(segment)
    if (log_probability := segment.get("avg_logprob")) is not None:
        span = span._replace(confidence=fields.confidence(math.exp(min(log_probability, 0))))
    words = _words(segment)
    return span._replace(words=_without_brief_turns(words, span.speaker)) if words else span


def _words(segment: Json) -> list[Span]:
    words = segment.get("words") or segment.get("result") or []  # the latter is Vosk's
    if words and isinstance(words[0], list):  # named tuples of faster-whisper, before its version 1.1
        words = [dict(zip(("start", "end", "word", "probability"), word, strict=False)) for word in words]
    return [fields.timed_text(word) for word in words]


def _without_brief_turns(words: list[Span], speaker: str | None) -> list[Span]:
    """Return the words without turns of a word or two, which WhisperX gives to others by mistake."""
    steady = []
    for _, group in itertools.groupby(words, lambda word: word.speaker):
        run = list(group)
        steady += (
            [word._replace(speaker=speaker) for word in run] if speaker and len(run) < _SHORTEST_TURN else run
        )
    return steady


def _with_words(segments: list[Span], words: list[Span]) -> list[Span]:
    """Return the segments, each with its share of the words that are listed apart from them."""
    middles = [((word.start or 0) + (word.end or 0)) / 2 for word in words]
    cuts = [0, *(bisect.bisect_left(middles, segment.start or 0) for segment in segments[1:]), len(words)]
    return [
        segment._replace(words=segment.words or words[first:stop])
        for segment, (first, stop) in zip(segments, itertools.pairwise(cuts), strict=True)
    ]


def _joined_if_words(segments: list[Span]) -> Track:
    """Return the segments as one span if each is only a word, or a token, where a space starts a word."""
    texts = [segment.text.strip() for segment in segments]
    single = sum(" " not in text and (text.isascii() or len(text) <= 3) for text in texts)
    has_parts = any(segment.opens_sentence or segment.words[1:] for segment in segments)
    if has_parts or single < 0.9 * len(segments):
        return segments
    if not any(segment.text.startswith(" ") for segment in segments):
        return [span_of(segments)]
    return [Span("".join(segment.text for segment in segments), words=segments)]


def _cpp_span(span: Json) -> Span:
    offsets = span.get("offsets", {})
    speaker = fields.label(span.get("speaker"))
    return Span(
        fields.text(span["text"]),
        fields.seconds(offsets.get("from"), 1000),
        fields.seconds(offsets.get("to"), 1000),
        None if speaker == "?" else speaker,
        fields.confidence(span.get("p")),
    )


def _language(value: Json) -> str | None:
    name = fields.text(value)
    return name if _LANGUAGE_TAG.fullmatch(name) else _LANGUAGE_NAMES.get(name.lower())
