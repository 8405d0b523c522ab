"""The network's inputs for each bigram of a story. Stored models depend on what each name means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdsum_core.arrays import Floats, Ints, Numbers, owners, sums
from sdsum_core.batch import Batch
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.features.lexicon import ODDS, STORY_RATE, SUPPORT
from sdsum_core.features.sentences import standard_in_story, story_mean
from sdsum_core.text import tokens
from sdsum_core.text.sounds import sound_keys
from sdsum_core.text.terms import Terms

_LOGS = np.log(np.maximum(np.arange(4096), 1)).astype(np.float32)
_STEPS = 2**24  # running totals are kept in whole steps, so that no story changes another's rounding


def _log(counts: Ints) -> Floats:
    return _LOGS.take(counts, mode="clip")


@dataclass(frozen=True)
class BigramInputs:
    """What depends on a place in the story is taken where the bigram first occurs."""

    features: BatchFeatures
    bigrams: Terms
    scores: Floats  # of the sentences, by MRLE
    syllables: Ints

    def matrix(self, names: Sequence[str]) -> Floats:
        """Return a float32 matrix of these inputs by bigrams."""
        matrix = np.empty((len(names), len(self.bigrams)), np.float32)
        for row, name in enumerate(names):
            matrix[row] = INPUTS[name](self)
        return matrix

    @property
    def batch(self) -> Batch:
        return self.features.batch

    @cached_property
    def priors(self) -> Floats:
        return self.features.bigram_priors(self.bigrams)

    @cached_property
    def token_sentence(self) -> Ints:
        return owners(self.bigrams.token_starts)

    @cached_property
    def sentence(self) -> Ints:
        return self.token_sentence[self.bigrams.first_token]

    @cached_property
    def place(self) -> Ints:
        """How many bigrams come before it in its sentence."""
        return self.bigrams.first_token - self.bigrams.token_starts[self.sentence]

    @cached_property
    def remaining(self) -> Ints:
        """How many bigrams its sentence has from it on."""
        return self.bigrams.token_starts[self.sentence + 1] - self.bigrams.first_token

    @cached_property
    def unit(self) -> Ints:
        """The first of its two units."""
        return self.batch.units.starts[self.sentence] + self.place

    @cached_property
    def words(self) -> tuple[Ints, Ints]:
        """The words that its two units lie in."""
        words, begins = self.batch.words, self.batch.units.begins
        first, last = words.starts[self.sentence], words.starts[self.sentence + 1] - 1
        left = np.clip(np.searchsorted(words.begins, begins[self.unit], "right") - 1, first, last)
        return left, left + (
            (left < last) & (words.begins.take(left + 1, mode="clip") <= begins[self.unit + 1])
        )

    @cached_property
    def unit_counts(self) -> Floats:
        units = Terms.of(self.batch.units.keys, self.batch.units.starts, self.batch.starts)
        return _log(units.counts)[units.of_token]

    @cached_property
    def _running_counts(self) -> Ints:
        steps = (_log(self.bigrams.counts) * _STEPS).astype(np.int64)
        return np.concatenate([[0], np.cumsum(steps[self.bigrams.of_token])])

    def nearby_count(self, reach: int) -> Floats:
        """Return the mean log count of the bigrams within `reach` of it in its sentence."""
        token, running = self.bigrams.first_token, self._running_counts
        low, high = token - np.minimum(self.place, reach), token + np.minimum(self.remaining, reach + 1)
        return (running[high] - running[low]) / ((high - low) * _STEPS)

    def over_occurrences(self, of_sentences: Floats) -> Floats:
        """Return the log of the sum of a value over the sentences of all its occurrences."""
        return np.log(np.bincount(self.bigrams.of_token, of_sentences[self.token_sentence]) + 1e-3)

    def sound_count(self) -> Floats:
        """Return the log count of the bigrams that sound like it, however they are written."""
        batch = self.batch
        keys = sound_keys(batch.folded, batch.units, self.syllables)
        sounds = Terms.of(*tokens.bigrams(keys, batch.units.starts), batch.starts)
        return _log(sounds.counts)[sounds.of_token[self.bigrams.first_token]]

    def of_word(self, side: int, of_terms: Floats) -> Floats:
        return of_terms[self.batch.terms.of_token[self.words[side]]]

    def of_sentence(self, name: str) -> Floats:
        return self.features.columns[name][self.sentence]

    def story_mean(self, name: str) -> Floats:
        return story_mean(self.batch, self.features.columns[name])[self.sentence]

    def mean_of_terms(self, values: Floats, terms: Terms) -> Floats:
        return (sums(values, terms.starts) / np.maximum(np.diff(terms.starts), 1))[self.bigrams.story]


INPUTS: dict[str, Callable[[BigramInputs], Numbers]] = {
    "odds": lambda b: b.priors[:, ODDS],
    "support": lambda b: b.priors[:, SUPPORT],
    "count": lambda b: _log(b.bigrams.counts),
    "scores of its sentences": lambda b: b.over_occurrences(
        np.exp(np.clip(standard_in_story(b.batch, b.scores), -4, 4))
    ),
    "earliness of its sentences": lambda b: b.over_occurrences(b.features.columns["earliness"]),
    "count within 2": lambda b: b.nearby_count(2),
    "count within 10": lambda b: b.nearby_count(10),
    "place in sentence": lambda b: _log(b.place + 1),
    "rest of sentence": lambda b: _log(b.remaining),
    "within a word": lambda b: b.words[0] == b.words[1],
    "gap": lambda b: np.minimum(b.batch.units.begins[b.unit + 1] - b.batch.units.ends[b.unit], 2),
    "left unit count": lambda b: b.unit_counts[b.unit],
    "right unit count": lambda b: b.unit_counts[b.unit + 1],
    "sound count": BigramInputs.sound_count,
    "sentence count": lambda b: _log(b.bigrams.sentence_counts),
    "story rate": lambda b: b.priors[:, STORY_RATE],
    "sentence score": lambda b: 4 * (b.scores - story_mean(b.batch, b.scores))[b.sentence],
    "sentence place": lambda b: b.of_sentence("place"),
    "sentence length": lambda b: b.of_sentence("length"),
    "sentence density": lambda b: np.clip(b.of_sentence("density in story"), -4, 4),
    "story length": lambda b: np.log1p(sums(b.batch.units.lengths, b.batch.starts))[b.bigrams.story],
    "story one-off words": lambda b: 4 * b.story_mean("one-off words"),  # high where recognition was poor
    "sentence word length": lambda b: b.of_sentence("word length"),
    "story sentence length": lambda b: 2 * b.story_mean("length"),
    # What references take from stories with such words tells their kind: a headline or an abstract.
    "story rate of words": lambda b: (
        10 * b.mean_of_terms(b.features.word_priors[:, STORY_RATE], b.batch.terms)
    ),
    "story rate of bigrams": lambda b: 10 * b.mean_of_terms(b.priors[:, STORY_RATE], b.bigrams),
    "left word count": lambda b: b.of_word(0, np.log(b.batch.terms.counts)),
    "left word odds": lambda b: b.of_word(0, b.features.word_priors[:, ODDS]),
    "left word idf": lambda b: b.of_word(0, b.features.idf / 2),
    "right word count": lambda b: b.of_word(1, np.log(b.batch.terms.counts)),
    "right word odds": lambda b: b.of_word(1, b.features.word_priors[:, ODDS]),
    "right word idf": lambda b: b.of_word(1, b.features.idf / 2),
}
