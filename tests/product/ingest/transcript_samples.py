"""Small transcripts for tests, and what is read from them."""

import json

from sdsum.ingest.sentences import Speech
from sdsum.ingest.transcripts import read_transcript

RAIN = [("Rain fell.", 1.0, 2.0, None), ("It froze.", 2.5, 4.0, None)]
SRT = "1\n00:00:01,000 --> 00:00:02,000\nRain\nfell.\n\n2\n00:00:02,500 --> 00:00:04,000\nIt froze.\n"


def recordings(content, suffix=".json"):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return read_transcript(text if isinstance(text, bytes) else text.encode(), suffix, "utf-8")


def sentences(content, suffix=".json"):
    return [s for recording in recordings(content, suffix) for s in Speech(recording).sentences()]


def timed(content, suffix=".json"):
    return [(s.text, s.start_s, s.end_s, s.speaker) for s in sentences(content, suffix)]


def texts(content, suffix=".json"):
    return [sentence.text for sentence in sentences(content, suffix)]


def clock(seconds):
    return f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}"


def vtt(*cues, length=2, gap=0):
    """A cue is its text, or its start, end and text."""
    step = length + gap
    timed = [
        (n * step, n * step + length, cue) if isinstance(cue, str) else cue for n, cue in enumerate(cues)
    ]
    return "WEBVTT\n\n" + "".join(
        f"{clock(start)} --> {clock(end)}\n{text}\n\n" for start, end, text in timed
    )
