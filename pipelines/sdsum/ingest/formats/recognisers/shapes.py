"""Tells recognisers' JSON apart by its shape, and checks that no speech or time in it was missed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.formats.recognisers import phrases, segments, word_lists
from sdsum.ingest.formats.recognisers.funasr import read_funasr
from sdsum.ingest.formats.recognisers.google import read_google
from sdsum.ingest.formats.recognisers.parsing import parsed
from sdsum.ingest.spans import Recording
from sdsum_core.text.script import HAN

# A key for speech with a letter in its value, or a string of four words or a Chinese clause.
_SPEECH = re.compile(
    r"""["'](?:\w*text\w*|transcript|content|word|sentence|display|lexical|token|utterance|value)"""
    r"""["']\s*:\s*["'] *(?:\w|\\u)"""
    rf"""|["'](?:[^\W\d]+ ){{3}}[^\W\d]|[{HAN}]{{4}}[，。]""",
    re.I,
)
# A key for a time with a number in its value, and the brackets and quotation marks between them.
_TIME = re.compile(
    r"""["'](\w*(?:start|begin|offset|stamp|time|from)\w*|ts|t0)["']\s*:\s*(["'\[{\s]*)(?:(?:PT)?\d|(?<=\[")\w)""",
    re.I,
)
_NUMBERED = re.compile(r"""["'](\w+)["']\s*:\s*(\d+(?:\.\d+)?)""")
_NOT_A_TIME = re.compile(
    r"id$|index|seq|num|no$|seek|speaker|spk|channel|conf|score|prob|ratio|temp|len|count", re.I
)
_FUNASR_KEYS = {"key", "sentence_info", "stamp_sents", "wav_name", "processing_s", "text_tn"}
_GOOGLE_KEYS = {"results", "response", "totalBilledTime", "total_billed_time", "requestId"}


def read_json(content: str) -> list[Recording]:
    document = parsed(content)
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


def _shape(document: Json) -> tuple[str, Callable[[Json], list[Recording]]]:
    """Return the name of the program that writes such a document, and its reader."""
    if document in ({}, []):  # the whole reply where nothing was recognised
        return "a recogniser", lambda _: [Recording([])]
    items = [item for item in fields.as_list(document)[:20] if isinstance(item, dict)]
    sample: dict[str, Json] = {}  # each key's first value that is not empty
    for item in items:
        sample |= {key: value for key, value in item.items() if not sample.get(key)}
    if "story_id" in sample:
        raise ValueError("records with a story_id must be JSON Lines; write one whole record on each line")
    if items and (error := items[0].get("error") or items[0].get("FailureReason")):
        message = error.get("message") if isinstance(error, dict) else error
        raise ValueError(f"it holds an error in place of a transcript: {str(message)[:200]}")

    if sample.keys() & _FUNASR_KEYS or any(map(_has_times_by_token, items)):
        return "FunASR", read_funasr
    match sample:
        case {"transcription": list()}:
            return "whisper.cpp", segments.read_whisper_cpp
        case {"results": {"items": _} | {"transcripts": _}}:
            return "AWS Transcribe", word_lists.read_aws
        case {"results": {"channels": _}}:
            return "Deepgram", segments.read_deepgram
        case {"results": [{"type": _, "start_time": _}, *_]}:
            return "Speechmatics", word_lists.read_speechmatics
        case {"results": [{"final": _}, *_]}:
            return "IBM", phrases.read_ibm
        case {"recognizedPhrases": _}:
            return "Azure", phrases.read_azure
        case {"monologues": _}:
            return "Rev", phrases.read_rev
    if sample.keys() & {*segments.LIST_KEYS, *fields.TEXT_KEYS, "words"}:
        return "Whisper", segments.read_whisper
    if sample.keys() & _GOOGLE_KEYS or (sample.keys() == {"metadata"} and "illed" in str(document)):
        return "Google", read_google  # its reply to silence may have nothing but the billed time
    raise ValueError(
        "its JSON is not that of Whisper and its kin, FunASR, Speechmatics, Deepgram, AWS, Google, Azure, "
        "IBM or Rev; export the transcript as SRT or WebVTT"
    )


def _has_times_by_token(result: Json) -> bool:
    """Return whether a text comes with a list of times, which FunASR's server writes as a string."""
    stamps = result.get("timestamp") or result.get("timestamps")
    if isinstance(stamps, list):
        return "text" in result and isinstance(stamps[0], list | dict)
    return "text" in result and str(stamps).startswith("[[")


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
    return next((key for key in rising if not _NOT_A_TIME.search(key)), None)
