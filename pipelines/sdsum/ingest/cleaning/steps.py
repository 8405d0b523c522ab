"""The steps that every track goes through, in their order."""

from sdsum.ingest import times
from sdsum.ingest.cleaning import spacing
from sdsum.ingest.cleaning.broken_characters import with_characters_mended
from sdsum.ingest.cleaning.labels import without_labels
from sdsum.ingest.cleaning.languages import in_one_language
from sdsum.ingest.cleaning.markup import without_markup
from sdsum.ingest.cleaning.repeats import without_repeats
from sdsum.ingest.speech import Span, Track


def cleaned(track: Track) -> tuple[list[Span], list[str]]:
    """Return only what was said, in order and with sound times, and notes on what had to be changed."""
    spans = spacing.with_cut_words_joined(list(map(without_markup, with_characters_mended(track))))
    spans, time_notes = times.in_order(_filled(spans))
    spans, language_notes = in_one_language(spans)
    spans = _filled(without_labels(without_repeats(spans)))
    spans = spacing.with_ends_mended(spacing.without_stray_spaces(spans))
    return times.with_lengths(spans), time_notes + language_notes


def _filled(spans: Track) -> list[Span]:
    return [span for span in map(spacing.tidied, spans) if span.text]
