"""The features of a sentence. Stored models list them by name, so a name must keep its meaning."""

import numpy as np

from sdsum_core.arrays import Floats, Ints, Numbers, offsets, sums
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.features.cues import Cues
from sdsum_core.features.lexicon import ODDS, SUPPORT
from sdsum_core.selection.dpc import peaks
from sdsum_core.text.terms import Terms
from sdsum_core.vectors import tfidf

Columns = dict[str, Numbers]

_MARKS = {
    "digits": "0123456789",
    "latin": "abcdefghijklmnopqrstuvwxyz",
    "commas": ",",
    "list commas": "、",
    "quotes": '“”「」"',
    "questions": "?!",
    "colons": ":",
    "brackets": "(《",
    "first person": "我你您",
}
_MARK_OF = np.full(0x3000 * 4, len(_MARKS), np.uint8)
for _number, _marks in enumerate(_MARKS.values()):
    _MARK_OF[[ord(mark) for mark in _marks]] = _number


def text_features(batch: Batch, idf: Floats, word_priors: Floats, cues: Cues) -> Columns:
    """Return the features that the text alone gives."""
    return _structural(batch, cues) | _lexical(batch, idf, word_priors, cues) | _relevance(batch, idf)


def speech_features(batch: Batch) -> Columns:
    """Return the features from times, speakers, confidence and the user's own. NaN is a missing value."""
    stories = batch.stories
    seconds = np.maximum(stories.end_s - stories.start_s, 0.05)
    pause = np.log1p(np.clip(stories.start_s - _before(batch, stories.end_s, np.nan), 0, 30))
    return {
        "confidence": stories.confidence,
        "confidence in story": stories.confidence - story_mean(batch, stories.confidence),
        "duration": np.log(seconds),
        "speech rate": np.log(batch.units.lengths / seconds),
        "pause before": pause,
        "pause after": _after(batch, pause, np.nan),
        **_speakers(batch),
        **{f"features.{name}": column for name, column in stories.features.items()},
    }


def story_mean(batch: Batch, values: Floats) -> Floats:
    """Return, for each sentence, the mean of its story's known values."""
    known = np.isfinite(values)
    counts = sums(known, batch.starts)
    return (sums(np.where(known, values, 0), batch.starts) / np.where(counts, counts, np.nan))[batch.story]


def standard_in_story(batch: Batch, values: Floats) -> Floats:
    centred = values - story_mean(batch, values)
    return centred / np.sqrt(story_mean(batch, centred**2) + 1e-6)


def _before(batch: Batch, values: Numbers, at_first: float) -> Floats:
    return np.where(batch.positions > 0, np.roll(values, 1), at_first)


def _after(batch: Batch, values: Numbers, at_last: float) -> Floats:
    return np.where(np.roll(batch.positions, -1) > 0, np.roll(values, -1), at_last)


def _structural(batch: Batch, cues: Cues) -> Columns:
    length, count = batch.words.lengths, np.diff(batch.starts)[batch.story]
    # The news begins after the greetings, so those take no place, and count as coming last.
    news_before = offsets(~cues.studio_talk)
    place = np.where(cues.studio_talk, count - 1, news_before[:-1] - news_before[batch.starts][batch.story])
    word_starts = batch.words.starts[batch.starts]
    before, total = batch.words.starts[:-1] - word_starts[batch.story], np.diff(word_starts)[batch.story]
    # What comes first matters in a short report and hardly at all in a long meeting.
    brevity = 1 / (1 + total / 1000)
    return {
        "first": place == 0,
        "second": place == 1,
        "last": place == count - 1,
        "place": np.log1p(place),
        "earliness": 1 / (1 + place),
        "earliness in a brief story": brevity / (1 + place),
        "place in a brief story": brevity * np.log1p(place),
        "lateness": 1 / (count - place),
        "share before": before / total,
        "length": np.log(length),
        "length in a brief story": brevity * np.log(length),
        "length against the mean": np.minimum(length * count / total, 4),
        "fragment": length < 6,
        "length before": np.log1p(_before(batch, length, 0)),
        "length after": np.log1p(_after(batch, length, 0)),
        "word length": batch.units.lengths / length,
    }


def _lexical(batch: Batch, idf: Floats, priors: Floats, cues: Cues) -> Columns:
    terms, words = batch.terms, batch.words
    spread = np.log(terms.sentence_counts)
    of_terms = np.stack([idf, priors[:, ODDS], priors[:, SUPPORT], spread, spread * idf, spread == 0], axis=1)
    means = _totals(of_terms, terms.of_token, words.starts) / words.lengths[:, None]
    introduced = _introduced(terms, spread * idf) / words.lengths
    marks = _count_marks(batch.folded.codes, batch.folded.starts, _MARK_OF)[batch.source_rows]
    shares = np.sqrt(marks / np.diff(batch.folded.starts)[batch.source_rows, None])
    return {
        "idf": means[:, 0],
        "word odds": means[:, 1],
        "word evidence": means[:, 2],
        "recurrence": standard_in_story(batch, means[:, 3]),
        "rare recurrence": standard_in_story(batch, means[:, 4]),
        "one-off words": means[:, 5],
        "introduces": standard_in_story(batch, introduced),
        "new words": _introduced(terms, np.ones(len(terms))) / words.lengths,
        "opening odds": priors[terms.of_token[words.starts[:-1]], ODDS],
        "closing odds": priors[terms.of_token[words.starts[1:] - 1], ODDS],
        **dict(zip(_MARKS, shares.T, strict=False)),
        **cues._asdict(),
    }


def _introduced(terms: Terms, weights: Floats) -> Floats:
    """Return, for each sentence, the total weight of the terms that it is the first to use."""
    return sums(weights, np.searchsorted(terms.first_token, terms.token_starts))


def _relevance(batch: Batch, idf: Floats) -> Columns:
    vectors = tfidf.weighted(batch, idf)
    density, divergence = peaks(vectors, None)
    relevance = standard_in_story(batch, vectors.relevance)
    return {
        "relevance": vectors.relevance,
        "relevance in story": relevance,
        "relevance before": _before(batch, relevance, 0),
        "relevance after": _after(batch, relevance, 0),
        "density": density,
        "density in story": standard_in_story(batch, density),
        "divergence": divergence,
        "peak in story": standard_in_story(batch, density * divergence),
    }


def _speakers(batch: Batch) -> Columns:
    numbers: dict[str | None, int] = {None: 0}
    speaker = np.array([numbers.setdefault(name, len(numbers)) for name in batch.stories.speakers], np.int64)
    known = np.where(speaker > 0, 1.0, np.nan)
    _, voice = np.unique(batch.story * len(numbers) + speaker, return_inverse=True)
    share = (
        np.bincount(voice, batch.words.lengths)[voice] / sums(batch.words.lengths, batch.starts)[batch.story]
    )
    return {
        "speaker's share": known * share,
        "first speaker": known * (speaker == speaker[batch.starts[batch.story]]),
        "opens a turn": known * (speaker != _before(batch, speaker, -1)),
        "closes a turn": known * (speaker != _after(batch, speaker, -1)),
    }


@compiled
def _totals(of_terms: Floats, of_token: Ints, starts: Ints) -> Floats:
    totals = np.zeros((len(starts) - 1, of_terms.shape[1]), np.float64)
    for sentence in range(len(totals)):
        for token in range(starts[sentence], starts[sentence + 1]):
            for column in range(of_terms.shape[1]):
                totals[sentence, column] += of_terms[of_token[token], column]
    return totals


@compiled
def _count_marks(codes: Ints, starts: Ints, mark_of: Ints) -> Floats:
    counts = np.zeros((len(starts) - 1, mark_of[0] + 1), np.float64)
    for line in range(len(counts)):
        for code in codes[starts[line] : starts[line + 1]]:
            if code < len(mark_of) and mark_of[code] != mark_of[0]:
                counts[line, mark_of[code]] += 1
    return counts
