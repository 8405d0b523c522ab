"""Tells recognisers' JSON apart by its shape, and checks that no speech or time in it was missed."""

import ast
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.aws import read_aws
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.formats.funasr import read_funasr
from sdsum.ingest.formats.google import read_google
from sdsum.ingest.formats.speechmatics import read_speechmatics
from sdsum.ingest.formats.whisper import LIST_KEYS, read_deepgram, read_whisper, read_whisper_cpp
from sdsum.ingest.speech import Recording
from sdsum_core.text.script import HAN

_OPENING = re.compile(r"""\s*(?:\[\s*)*(?:\{\s*(?:["'}]|$)|(?<=\[)(?:\]\s*$|"[^"]*"\s*(?:,|\]\s*$)))""")
_PYTHON = re.compile(r"\s*(?:\[\s*)*\{\s*'")
_MAX_PYTHON_CHARS = 2 << 20  # parsing it takes a hundred times its size in memory
_SPEECH = re.compile(
    r"""["'](?:\w*text\w*|transcript|content|word|sentence|display|lexical|token|utterance|value)"""
    r"""["']\s*:\s*["'] *(?:\w|\\u)"""
    rf"""|["'](?:[^\W\d]+ ){{3}}[^\W\d]|[{HAN}]{{4}}[，。]""",
    re.I,
)
_TIME = re.compile(
    r"""["'](\w*(?:start|begin|offset|stamp|time|from)\w*|ts|t0)["']\s*:\s*(["'\[{\s]*)(?:(?:PT)?\d|(?<=\[")\w)""",
    re.I,
)
_NUMBERED = re.compile(r"""["'](\w+)["']\s*:\s*(\d+(?:\.\d+)?)""")
_COUNTER = re.compile(
    r"id$|index|seq|num|no$|seek|speaker|spk|channel|conf|score|prob|ratio|temp|len|count", re.I
)
_FUNASR_KEYS = {"key", "sentence_info", "stamp_sents", "wav_name", "processing_s", "text_tn"}
_GOOGLE_KEYS = {"results", "response", "totalBilledTime", "total_billed_time", "requestId"}


def is_json(head: str) -> bool:
    return bool(_OPENING.match(head))


def read_json(content: str) -> list[Recording]:
    document = _python_value(content) if _PYTHON.match(content) else _parsed(content)
    maker = "a recogniser"
    try:
        maker, read = _shape(document)
        recordings = read(document)
    except KeyError as error:
        raise ValueError(f"it looks like {maker}'s JSON, but a part of it has no {error}") from None
    except (AttributeError, IndexError, OverflowError, TypeError) as error:
        raise ValueError(f"it looks like {maker}'s JSON, but a value is of another type ({error})") from None
    spans = [span for one in recordings for track in one.tracks for span in track if span.text.strip()]
    if not spans and _SPEECH.search(content):
        raise ValueError(f"it looks like {maker}'s JSON, but its speech is not where {maker} writes it")
    timed = any(part.start is not None for span in spans for part in (span, *span.words))
    if spans and not timed and (key := _time_key(content)):
        raise ValueError(
            f'its times, under "{key}", are not where {maker} writes them; export it as SRT or WebVTT'
        )
    return recordings


def _time_key(content: str) -> str | None:
    """Return a key that seems to hold times of speech, by its name or since its numbers keep rising."""
    counts: Counter[str] = Counter()
    for found in _TIME.finditer(content):
        key = found[1]
        counts[key] += 1
        if "[" in found[2] or key.lower() in ("start", "begin") or (counts[key] > 1 and "process" not in key):
            return key
    numbers = defaultdict(list)
    for key, number in _NUMBERED.findall(content):
        numbers[key].append(float(number))
    rising = (
        key for key, seen in numbers.items() if seen == sorted(seen) and seen[-1] - seen[0] >= len(seen)
    )
    return next((key for key in rising if not _COUNTER.search(key)), None)


def _parsed(content: str) -> Json:
    """Return one JSON value, or several in a row as a list."""
    decoder, values, place = json.JSONDecoder(strict=False), [], 0
    following = re.compile(r"\S")
    try:
        while start := following.search(content, place):
            value, place = decoder.raw_decode(content, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        if not values and not content.lstrip().startswith(("{", "[")):
            raise ValueError("it is not JSON; if it is plain text, end its name in .txt") from None
        raise ValueError(f"line {error.lineno}: its JSON is damaged or cut short ({error.msg})") from None
    except RecursionError:
        raise ValueError("its JSON is nested too deeply to be a transcript") from None
    return _as_one(values)


def _python_value(content: str) -> Json:
    """Return what `print(result)` wrote, once or on each line."""
    try:
        if len(content) <= _MAX_PYTHON_CHARS:
            lines = re.split(r"\n(?=[\[{])", content.strip())
            return _as_one(list(map(ast.literal_eval, lines)))
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        pass
    raise ValueError(
        "it is a printed Python value, with single quotes, and not JSON; write it with json.dump"
    )


def _as_one(values: list[Json]) -> Json:
    if len(values) == 1:
        return values[0]
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _has_times_by_token(result: Json) -> bool:
    """Return whether a text comes with a list of times, which FunASR's server writes as a string."""
    stamps = result.get("timestamp") or result.get("timestamps")
    if isinstance(stamps, list):
        return "text" in result and isinstance(stamps[0], list | dict)
    return "text" in result and str(stamps).startswith("[[")


def _shape(document: Json) -> tuple[str, Callable[[Json], list[Recording]]]:
    """Return the name of the program that writes such a document, and its reader."""
    if document in ({}, []):  # the whole reply where nothing was recognised
        return "a recogniser", lambda _: [Recording([])]
    items = [
        item
        for item in (document[:20] if isinstance(document, list) else [document])
        if isinstance(item, dict)
    ]
    keys = {key for item in items for key in item}
    results = next((item["results"] for item in items if item.get("results")), None)
    if "story_id" in keys:
        raise ValueError("records with a story_id must be JSON Lines; write one whole record on each line")
    if items and (error := items[0].get("error") or items[0].get("FailureReason")):
        message = error.get("message") if isinstance(error, dict) else error
        raise ValueError(f"it holds an error in place of a transcript: {str(message)[:200]}")
    if keys & _FUNASR_KEYS or any(map(_has_times_by_token, items)):
        return "FunASR", read_funasr
    if "transcription" in keys and isinstance(items[0].get("transcription"), list):
        return "whisper.cpp", read_whisper_cpp
    if isinstance(results, dict) and {"items", "transcripts"} & set(results):
        return "AWS Transcribe", read_aws
    if isinstance(results, dict) and "channels" in results:
        return "Deepgram", read_deepgram
    if isinstance(results, list) and {"type", "start_time"} <= set(results[0]):
        return "Speechmatics", read_speechmatics
    if keys & {*LIST_KEYS, *fields.TEXT_KEYS, "words"}:
        return "Whisper", read_whisper
    if keys & _GOOGLE_KEYS or (keys == {"metadata"} and "illed" in str(document)):
        return "Google", read_google
    raise ValueError(
        "its JSON is not that of Whisper and its kin, FunASR, Speechmatics, Deepgram, AWS Transcribe "
        "or Google Speech-to-Text; export the transcript as SRT or WebVTT"
    )
