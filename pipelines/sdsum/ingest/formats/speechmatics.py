"""Speechmatics' `json-v2`, and the final messages of its real-time service: a list of words and marks."""

from collections import defaultdict

from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.speech import Recording, Span, span_of

_UNKNOWN_SPEAKER = "UU"


def read_speechmatics(document: Json) -> list[Recording]:
    messages = document if isinstance(document, list) else [document]
    if any("message" in message for message in messages):
        finals = [message for message in messages if message.get("message") == "AddTranscript"]
        return [_recording([result for message in finals for result in message["results"]], None)]
    return [_recording(job["results"], (job.get("job") or {}).get("data_name")) for job in messages]


def _recording(results: Json, name: Json) -> Recording:
    channels = defaultdict(list)
    for result in results:
        channels[result.get("channel")].append(result)
    tracks = [
        _track(part, fields.label(channel) if len(channels) > 1 else None)
        for channel, part in channels.items()
    ]
    languages = (best.get("language") for result in results for best in result.get("alternatives") or [])
    return Recording(tracks, fields.label(next(filter(None, languages), None)), fields.label(name))


def _track(results: Json, channel: str | None) -> list[Span]:
    turns: list[list[Span]] = [[]]
    opening, glued = "", False
    for result in results:
        if result["type"] == "speaker_change":
            turns.append([])
            continue
        best, words = result["alternatives"][0], turns[-1]
        content = fields.text(best["content"])
        side = result.get("attaches_to", "previous") if result["type"] == "punctuation" else "none"
        start, end = fields.seconds(result.get("start_time")), fields.seconds(result.get("end_time"))
        if side == "next":
            opening += content
        elif words and (glued or side != "none"):
            words[-1] = words[-1]._replace(text=words[-1].text + content, end=end if glued else words[-1].end)
        else:
            speaker = None if best.get("speaker") == _UNKNOWN_SPEAKER else fields.label(best.get("speaker"))
            words.append(
                Span(
                    opening + content,
                    start,
                    end,
                    speaker or channel,
                    fields.confidence(best.get("confidence")),
                )
            )
            opening = ""
        glued = side == "both"
    return [span_of(words)._replace(opens_sentence=True) for words in turns]
