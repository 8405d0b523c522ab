"""Azure's batch transcription, IBM Watson and Rev AI: a list of phrases, each with its timed words."""

from sdsum.ingest.cleaning.markup import plain
from sdsum.ingest.fingerprints import SAME_SPEECH, Fingerprint
from sdsum.ingest.formats import fields
from sdsum.ingest.formats.fields import Json
from sdsum.ingest.spans import Recording, Span
from sdsum_core.text.joining import join_words

_TICKS = 10**7  # in a second


def read_azure(document: Json) -> list[Recording]:
    phrases = [phrase for phrase in document["recognizedPhrases"] if phrase.get("nBest")]
    channels = fields.by_channel(phrases, lambda phrase: phrase.get("channel"))
    notes = []
    # Unless told otherwise, Azure transcribes both sides of a stereo recording.
    if len(channels) == 2:
        left, right = (Fingerprint(phrase["nBest"][0]["display"] for phrase in part) for part, _ in channels)
        if left.likeness(right).least >= SAME_SPEECH:
            channels = [(channels[0][0], None)]
            notes = ["its two audio channels have the same speech, so only one was read"]
    tracks = [[_azure_phrase(phrase, channel) for phrase in part] for part, channel in channels]
    return [Recording(tracks, fields.label(phrases[0].get("locale")) if phrases else None, notes=notes)]


def read_ibm(document: Json) -> list[Recording]:
    replies = fields.as_list(document)
    speakers = {
        turn["from"]: turn["speaker"] for reply in replies for turn in reply.get("speaker_labels", [])
    }
    finals = [result for reply in replies for result in reply.get("results", []) if result["final"]]
    return [Recording([[_ibm_phrase(result["alternatives"][0], speakers) for result in finals]])]


def read_rev(document: Json) -> list[Recording]:
    return [Recording([list(map(_rev_monologue, document["monologues"]))])]


def _azure_phrase(phrase: Json, channel: str | None) -> Span:
    best = phrase["nBest"][0]
    speaker = fields.label(phrase.get("speaker", best.get("speaker"))) or channel
    words = [
        Span(fields.text(word["word"]), *_azure_times(word), None, fields.confidence(word.get("confidence")))
        for word in best.get("words") or []
    ]
    confidence = fields.confidence(best.get("confidence"))
    return Span(fields.text(best["display"]), *_azure_times(phrase), speaker, confidence, words)


def _azure_times(part: Json) -> tuple[float | None, float | None]:
    start = part["offsetInTicks"]
    return fields.interval([start, start + part["durationInTicks"]], _TICKS)


def _ibm_phrase(best: Json, speakers: dict[float, Json]) -> Span:
    scores = [fields.confidence(score) for _, score in best.get("word_confidence", [])]
    words = [
        Span(
            plain(fields.text(word)),  # without %HESITATION, as the phrase will be
            *fields.interval([start, end]),
            fields.label(speakers.get(start)),
            scores[place] if scores else None,
        )
        for place, (word, start, end) in enumerate(best.get("timestamps", []))
    ]
    text, confidence = fields.text(best["transcript"]), fields.confidence(best.get("confidence"))
    return Span(text, confidence=confidence, words=words)


def _rev_monologue(monologue: Json) -> Span:
    elements = monologue["elements"]
    words = [
        Span(
            fields.text(element["value"]),
            *fields.interval([element.get("ts"), element.get("end_ts")]),
            confidence=fields.confidence(element.get("confidence")),
        )
        for element in elements
        if element["type"] == "text"
    ]
    text = "".join(fields.text(element["value"]) for element in elements)  # each space is an element too
    if " " not in text:  # Chinese, or a job without punctuation
        text = join_words(fields.text(element["value"]) for element in elements)
    return Span(text, speaker=fields.label(monologue.get("speaker")), words=words)
