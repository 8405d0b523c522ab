"""The features of a sentence. Stored models list them by name, so a name must keep its meaning."""

import numpy as np

from sdsum_core.arrays import Floats, Ints, Numbers, following, offsets, previous, sums
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.features.cues import Cues, dangling
from sdsum_core.features.lexicon import ODDS, SUPPORT
from sdsum_core.features.totals import sentence_totals, term_totals
from sdsum_core.selection.dpc import peaks
from sdsum_core.text.folding import Folded
from sdsum_core.vectors import tfidf

Columns = dict[str, Numbers]

# Models that were trained with these still get them. They take more time than they are worth.
RETIRED = ("divergence", "peak in story", "dangling")

_LOGS = np.log(np.maximum(np.arange(4096), 1)).astype(np.float32)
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
_LATIN, _NO_MARK = list(_MARKS).index("latin"), len(_MARKS)
_MARK_OF = np.full(0x3000 * 4, _NO_MARK, np.uint8)
for _number, _marks in enumerate(_MARKS.values()):
    _MARK_OF[[ord(mark) for mark in _marks]] = _number


def text_features(batch: Batch, idf: Floats, word_priors: Floats, cues: Cues) -> Columns:
    """Return the features that the text alone gives."""
    return (
        _structural(batch, cues) | _lexical(batch, idf, word_priors) | _relevance(batch, idf) | cues._asdict()
    )


def retired_features(batch: Batch, idf: Floats) -> Columns:
    """Return the features in `RETIRED`."""
    density, divergence = peaks(tfidf.weighted(batch, idf), None)
    peak = standard_in_story(batch, density * divergence)
    return dict(zip(RETIRED, (divergence, peak, dangling(batch)), strict=True))


def speech_features(batch: Batch) -> Columns:
    """Return the features from times, speakers, confidence and the user's own. NaN is a missing value."""
    stories = batch.stories
    columns: Columns = {f"features.{name}": column for name, column in stories.features.items()}
    if not np.isnan(stories.confidence).all():
        columns["confidence"] = stories.confidence
        columns["confidence in story"] = stories.confidence - story_mean(batch, stories.confidence)
    if not np.isnan(stories.start_s).all():
        seconds = np.maximum(stories.end_s - stories.start_s, 0.05)
        pause = np.log1p(np.clip(stories.start_s - _before(batch, stories.end_s, np.nan), 0, 30))
        columns["duration"], columns["speech rate"] = np.log(seconds), np.log(batch.units.lengths / seconds)
        columns["pause before"], columns["pause after"] = pause, _after(batch, pause, np.nan)
    return columns | _speakers(batch) if set(stories.speakers) - {None} else columns


def log(counts: Ints) -> Floats:
    """Return the logs of counts from a table: 0 for 0, and at most that of 4,095."""
    return _LOGS.take(counts, mode="clip")


def story_mean(batch: Batch, values: Floats) -> Floats:
    """Return, for each sentence, the mean of its story's known values."""
    known = np.isfinite(values)
    if known.all():
        return (sums(values, batch.starts) / np.maximum(np.diff(batch.starts), 1)).take(batch.story)
    counts = sums(known, batch.starts)
    return (sums(np.where(known, values, 0), batch.starts) / np.where(counts, counts, np.nan))[batch.story]


def standard_in_story(batch: Batch, values: Floats) -> Floats:
    centred = values - story_mean(batch, values)
    return centred / np.sqrt(story_mean(batch, centred**2) + 1e-6)


def _before(batch: Batch, values: Numbers, at_first: float) -> Floats:
    return np.where(batch.positions > 0, previous(values), at_first)


def _after(batch: Batch, values: Numbers, at_last: float) -> Floats:
    return np.where(following(batch.positions) > 0, following(values), at_last)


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


def _lexical(batch: Batch, idf: Floats, priors: Floats) -> Columns:
    terms, words, lengths = batch.terms, batch.words, batch.words.lengths
    spread = log(terms.sentence_counts)
    rare_spread = spread * idf
    firsts = np.searchsorted(terms.first_token, terms.token_starts)  # of the terms that each introduces

    def mean(of_terms: Numbers) -> Floats:
        return sentence_totals(of_terms, terms) / lengths

    return {
        "idf": mean(idf),
        "word odds": mean(priors[:, ODDS]),
        "word evidence": mean(priors[:, SUPPORT]),
        "recurrence": standard_in_story(batch, mean(spread)),
        "rare recurrence": standard_in_story(batch, mean(rare_spread)),
        "one-off words": mean(spread == 0),
        "introduces": standard_in_story(batch, sums(rare_spread, firsts) / lengths),
        "new words": np.diff(firsts) / lengths,
        "opening odds": priors[terms.of_token[words.starts[:-1]], ODDS],
        "closing odds": priors[terms.of_token[words.starts[1:] - 1], ODDS],
        **dict(zip(_MARKS, _mark_shares(batch.folded).take(batch.source_rows, 1), strict=True)),
    }


def _relevance(batch: Batch, idf: Floats) -> Columns:
    """Return TF-IDF cosines. A sum of cosines is one product with a sum of vectors, which is quick."""
    terms, bags = batch.terms, batch.terms.bags
    squares = idf**2
    norms = np.maximum(np.sqrt(sums(bags.counts**2 * squares.take(bags.terms), bags.starts)), 1e-30)

    def cosines(weights: Numbers) -> Floats:
        """Return the sum of each sentence's cosines with the others of its story, so weighted."""
        products = sentence_totals(squares * term_totals(weights / norms, terms), terms) / norms
        return products - weights * (norms > 1e-30)

    story_norms = np.maximum(np.sqrt(sums(terms.counts**2 * squares, terms.starts)), 1e-30)
    cosine = sentence_totals(squares * terms.counts, terms) / norms / story_norms[batch.story]
    density = cosines(np.ones(len(norms))) / np.maximum(np.diff(batch.starts) - 1, 1)[batch.story]
    relevance = standard_in_story(batch, cosine)
    return {
        "relevance": cosine,
        "relevance in story": relevance,
        "relevance before": _before(batch, relevance, 0),
        "relevance after": _after(batch, relevance, 0),
        "density": density,
        "density in story": standard_in_story(batch, density),
        "like the opening": cosines(1 / (1 + batch.positions)),
        "like the first": cosines(batch.positions == 0),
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


def _mark_shares(folded: Folded) -> Floats:
    """Return a matrix of the kinds of `_MARKS` by lines: the root of each kind's share of the characters."""
    counts = np.zeros((len(folded.starts) - 1, len(_MARKS) + 1), np.int32)
    _count_marks(folded.codes, folded.starts, _MARK_OF, counts)
    return np.sqrt(counts.T[:-1] / np.diff(folded.starts))


@compiled
def _count_marks(codes: Ints, starts: Ints, mark_of: Ints, counts: Ints) -> None:
    for line in range(len(counts)):
        latin = 0  # counted apart, since adding to one place in memory over and over is slow
        for at in range(starts[line], starts[line + 1]):
            mark = mark_of[min(codes[np.uint64(at)], np.uint32(len(mark_of) - 1))]
            latin += mark == _LATIN
            if (mark != _LATIN) & (mark != _NO_MARK):
                counts[line, mark] += 1
        counts[line, _LATIN] = latin
