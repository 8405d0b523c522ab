"""The steps that every recording goes through, in their order."""

import dataclasses
import re
from collections.abc import Sequence

from sdsum.ingest.cleaning import cut_words, spacing, time_units, times
from sdsum.ingest.cleaning.broken_characters import with_characters_mended
from sdsum.ingest.cleaning.labels import without_labels
from sdsum.ingest.cleaning.languages import in_one_language
from sdsum.ingest.cleaning.markup import without_markup
from sdsum.ingest.cleaning.repeats import without_repeats
from sdsum.ingest.spans import HOUR_S, Recording, Span, Track, check_length
from sdsum.ingest.text import clock

_JSON_ENTRY = re.compile(r"""[{,]\s*["']\w+["']\s*:\s*["'\[{\d]""")
_SAMPLE_CHARS = 1 << 16


def cleaned(recording: Recording) -> Recording:
    """Return the recording with only what was said, and with its times in seconds from its start."""
    tracks = recording.tracks
    check_length(_characters(tracks), with_markup=True)
    for track in tracks:
        if len(_JSON_ENTRY.findall("".join([span.text[:_SAMPLE_CHARS] for span in track[:100]]))) >= 2:
            raise ValueError("it has JSON where its speech should be; save only the recogniser's result")

    per_second, unit_notes = time_units.unit_of(tracks, bare=not recording.hour_s)
    if per_second != 1:
        tracks = [times.retimed(track, lambda time: time / per_second) for track in tracks]

    results = list(map(_cleaned_track, tracks))
    tracks = [spans for spans, _ in results]
    check_length(_characters(tracks))
    notes = [*recording.notes, *unit_notes, *(note for _, found in results for note in found)]

    if origin_s := recording.origin_s or time_units.origin_of(tracks, recording.hour_s):
        shift_s = origin_s * recording.hour_s / HOUR_S
        tracks = [times.retimed(track, lambda time: max(time - shift_s, 0)) for track in tracks]
        notes.append(f"its timecode {clock(origin_s)} was taken as the recording's start")
    return dataclasses.replace(recording, tracks=tracks, origin_s=origin_s, notes=notes)


def _cleaned_track(track: Track) -> tuple[list[Span], list[str]]:
    """Return the track's speech in order of time, and notes on what had to be changed."""
    spans = list(map(without_markup, with_characters_mended(track)))
    spans = _tidied(cut_words.joined_at_segment_ends(spans))
    spans, time_notes = times.in_order(spans)
    spans, language_notes = in_one_language(spans)
    spans = without_repeats(spans)
    spans = _tidied(without_labels(spans))
    spans = spacing.without_stray_spaces(spans)
    spans = cut_words.joined_at_line_ends(spans)
    return times.with_lengths(spans), time_notes + language_notes


def _tidied(spans: Track) -> list[Span]:
    return [span for span in map(spacing.with_single_spaces, spans) if span.text]


def _characters(tracks: Sequence[Track]) -> int:
    return sum(len(span.text) for track in tracks for span in track)
