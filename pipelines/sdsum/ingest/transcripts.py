"""Tells a transcript's format, and reads it."""

import dataclasses
import json
import re
from collections.abc import Callable

from sdsum.ingest import times
from sdsum.ingest.cleaning.steps import cleaned
from sdsum.ingest.formats.aws import read_aws
from sdsum.ingest.formats.ctm import read_ctm
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.formats.funasr import read_funasr
from sdsum.ingest.formats.google import read_google
from sdsum.ingest.formats.plain import read_plain
from sdsum.ingest.formats.subtitles import TIMING, read_subtitles
from sdsum.ingest.formats.whisper import TSV_HEADER, read_whisper, read_whisper_cpp, read_whisper_tsv
from sdsum.ingest.speech import Recording
from sdsum_core.inputs import MAX_STORY_CHARS

# From the format that tells the most to the one that tells the least.
SUFFIXES = (".json", ".jsonl", ".ndjson", ".ctm", ".vtt", ".srt", ".csv", ".tsv", ".txt")
MAX_TRANSCRIPT_BYTES = 256 << 20

_JSON_SUFFIXES = SUFFIXES[:3]
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # as whisper.cpp prints them
_STORY_ID = re.compile(r'\s*\{(?=[^\n]*"story[ _-]?id"\s*:)', re.I)
_SOME_SPEECH = re.compile(r'"(?:text|transcript)"\s*:\s*" *(?:\w|\\u)')
_FUNASR_KEYS = {"key", "sentence_info"}
_GOOGLE_KEYS = {"results", "response", "error", "totalBilledTime", "total_billed_time", "requestId"}
_WHISPER_KEYS = {"segments", "chunks", "text", "word"}
_TIME_KEYS = {"segments", "chunks", "start", "timestamp"}


def is_table(head: bytes, suffix: str, encoding: str) -> bool:
    """Whether a file that starts so holds rows with our own field names."""
    start = head.decode(encoding, "replace").lstrip("\ufeff").replace("\r", "\n")
    if suffix in _JSON_SUFFIXES:
        return bool(_STORY_ID.match(start))
    return suffix in (".csv", ".tsv") and not TSV_HEADER.match(start)


class NotATranscript(ValueError):
    """A file of another kind that has a transcript's ending."""


def check_size(head: bytes, size: int, suffix: str) -> None:
    if size > MAX_TRANSCRIPT_BYTES:
        raise ValueError(f"it is past the limit of {MAX_TRANSCRIPT_BYTES >> 20} MB; split it")


def read_transcript(data: bytes, suffix: str, encoding: str) -> list[Recording]:
    clock = suffix in (".srt", ".vtt", ".txt")
    return [_checked(recording, clock) for recording in _read(data, suffix, encoding)]


def _checked(recording: Recording, clock: bool) -> Recording:
    tracks = recording.tracks
    if (chars := sum(len(span.text) for track in tracks for span in track)) > MAX_STORY_CHARS:
        raise ValueError(
            f"it has {chars:,} characters of speech; the limit is {MAX_STORY_CHARS:,}, so split it"
        )
    per_second, notes = times.unit_of(tracks, bare=not clock)
    if per_second != 1:
        tracks = [times.retimed(track, lambda time: time / per_second) for track in tracks]
    results = list(map(cleaned, tracks))
    tracks = [spans for spans, _ in results]
    notes += [note for _, found in results for note in found]
    origin_s, found = times.origin_of(tracks) if clock else (0, [])
    if origin_s:
        tracks = [times.retimed(track, lambda time: max(time - origin_s, 0)) for track in tracks]
    return dataclasses.replace(recording, tracks=tracks, origin_s=origin_s, notes=notes + found)


def _read(data: bytes, suffix: str, encoding: str) -> list[Recording]:
    if suffix not in SUFFIXES:
        raise ValueError(f"its format is unknown; a transcript's name ends in one of {', '.join(SUFFIXES)}")
    # whisper.cpp cuts characters in two between tokens. Such bytes fail later, if they are in the text.
    content = data.decode(encoding, "surrogateescape" if suffix in _JSON_SUFFIXES else "strict")
    if content.count("\0") > len(content) / 10:  # UTF-16 without its mark, or no text at all
        raise UnicodeError
    content = _COLOUR.sub("", content).replace("\ufeff", "").replace("\0", "\ufffd")
    content = content.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not content.strip():
        raise ValueError("the file is empty")
    if suffix in _JSON_SUFFIXES:
        return _read_json(content)
    if suffix == ".ctm":
        return read_ctm(content)
    if TSV_HEADER.match(content):
        return read_whisper_tsv(content)
    return read_plain(content) if suffix == ".txt" and not TIMING.search(content) else read_subtitles(content)


def _read_json(content: str) -> list[Recording]:
    document = _parsed(content)
    maker, read = _json_format(document)
    try:
        recordings = read(document)
    except KeyError as error:
        raise ValueError(f"it looks like {maker}'s JSON, but a part of it has no {error}") from None
    except (AttributeError, IndexError, OverflowError, TypeError) as error:
        raise ValueError(f"it looks like {maker}'s JSON, but a value is of another type ({error})") from None
    silent = not any(span.text.strip() for one in recordings for track in one.tracks for span in track)
    if silent and _SOME_SPEECH.search(content):
        raise ValueError(f"it looks like {maker}'s JSON, but its speech is not where {maker} writes it")
    return recordings


def _parsed(content: str) -> Json:
    """One JSON value, or several in a row as a list."""
    decoder, values, place = json.JSONDecoder(strict=False), [], 0
    following = re.compile(r"\S")
    try:
        while start := following.search(content, place):
            value, place = decoder.raw_decode(content, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        content.encode()  # a wrong encoding is the likelier cause
        raise ValueError(f"line {error.lineno}: its JSON is damaged or cut short ({error.msg})") from None
    except RecursionError:
        raise ValueError("its JSON is nested too deeply to be a transcript") from None
    return values[0] if len(values) == 1 else values


def _json_format(document: Json) -> tuple[str, Callable[[Json], list[Recording]]]:
    first = document[0] if isinstance(document, list) and document else document
    keys = set(first) if isinstance(first, dict) else set()
    if "story_id" in keys:
        raise ValueError("records with a story_id must be JSON Lines; write one whole record on each line")
    if {"audio_url", "words"} <= keys:  # as Whisper's, its milliseconds would pass for seconds
        raise ValueError("AssemblyAI's JSON is not read; export the transcript as SRT or WebVTT")
    if keys & _FUNASR_KEYS:
        return "FunASR", read_funasr
    if "transcription" in keys:
        return "whisper.cpp", read_whisper_cpp
    if (
        "results" in keys
        and isinstance(first["results"], dict)
        and {"items", "transcripts"} & set(first["results"])
    ):
        return "AWS Transcribe", read_aws
    if "results" in keys and isinstance(first["results"], dict) and "channels" in first["results"]:
        raise ValueError("Deepgram's JSON is not read; export the transcript as SRT or WebVTT")
    if keys & _GOOGLE_KEYS and not keys & _WHISPER_KEYS:
        return "Google", read_google
    if document == [] or (keys & _WHISPER_KEYS and (first is document or keys & _TIME_KEYS)):
        return "Whisper", read_whisper
    raise ValueError(
        "its JSON is not that of Whisper, faster-whisper, WhisperX, whisper.cpp, FunASR, AWS Transcribe "
        "or Google Speech-to-Text"
    )
