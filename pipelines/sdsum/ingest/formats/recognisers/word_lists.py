"""AWS Transcribe and Speechmatics: a list of words, in which each punctuation mark is an item too."""

import itertools
from collections.abc import Callable, Iterable

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.spans import Recording, Span, Track, span_of

_UNKNOWN_SPEAKER = "UU"  # of Speechmatics


def read_aws(document: Json) -> list[Recording]:
    results = document["results"]
    # Older jobs name speakers only in a list of their own.
    listed = {
        (item["start_time"], item["end_time"]): item["speaker_label"]
        for group in fields.as_list(results.get("speaker_labels") or [])
        for segment in group["segments"]
        for item in segment.get("items", [])
    }

    def speaker_of(item: Json) -> Json:
        return item.get("speaker_label") or listed.get((item.get("start_time"), item.get("end_time")))

    channels = (results.get("channel_labels") or {}).get("channels") or [results]
    tracks = [[_span(one["items"], speaker_of, fields.label(one.get("channel_label")))] for one in channels]
    languages = results.get("language_codes") or [results]
    longest = max(languages, key=lambda language: language.get("duration_in_seconds", 0))
    return [Recording(tracks, fields.label(longest.get("language_code")))]


def read_speechmatics(document: Json) -> list[Recording]:
    """Return a recording for each job, or one for the final messages of the real-time service."""
    messages = fields.as_list(document)
    if any("message" in message for message in messages):
        finals = [message for message in messages if message.get("message") == "AddTranscript"]
        return [_recording([item for message in finals for item in message["results"]], None)]
    return [_recording(job["results"], (job.get("job") or {}).get("data_name")) for job in messages]


def _recording(items: Json, name: Json) -> Recording:
    tracks = [_turns(part, channel) for part, channel in fields.by_channel(items, lambda i: i.get("channel"))]
    languages = (best.get("language") for item in items for best in item.get("alternatives") or [])
    return Recording(tracks, fields.label(next(filter(None, languages), None)), fields.label(name))


def _turns(items: Json, channel: str | None) -> Track:
    def speaker_of(item: Json) -> Json:
        speaker = item["alternatives"][0].get("speaker")
        return None if speaker == _UNKNOWN_SPEAKER else speaker

    return [
        _span(turn, speaker_of, channel)._replace(opens_sentence=True)
        for is_change, turn in itertools.groupby(items, lambda item: item["type"] == "speaker_change")
        if not is_change
    ]


def _span(items: Iterable[Json], speaker_of: Callable[[Json], Json], channel: str | None) -> Span:
    """Return the items as running speech, with each punctuation mark joined to its word or words."""
    words: list[Span] = []
    opening, after_hyphen = "", False
    for item in items:
        best = item["alternatives"][0]
        text = fields.text(best["content"])
        start, end = fields.seconds(item.get("start_time")), fields.seconds(item.get("end_time"))
        side = item.get("attaches_to", "previous") if item.get("type") == "punctuation" else "none"
        if side == "next":
            opening += text
        elif words and after_hyphen:
            words[-1] = words[-1]._replace(text=words[-1].text + text, end=end)
        elif words and side != "none":
            words[-1] = words[-1]._replace(text=words[-1].text + text)
        else:
            speaker = fields.label(speaker_of(item)) or channel
            words.append(Span(opening + text, start, end, speaker, fields.confidence(best.get("confidence"))))
            opening = ""
        after_hyphen = side == "both"
    return span_of(words)
