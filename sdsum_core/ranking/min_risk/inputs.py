"""The network's inputs, by name. Stored models list the names, so each must keep its meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, Numbers, sums
from sdsum_core.batch import Batch
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.features.lexicon import ODDS, STORY_RATE, SUPPORT
from sdsum_core.features.sentences import log, standard_in_story, story_mean
from sdsum_core.features.totals import term_totals
from sdsum_core.ranking.min_risk.places import Places, window_means
from sdsum_core.text import tokens
from sdsum_core.text.sounds import sound_keys
from sdsum_core.text.terms import Terms


@dataclass(frozen=True)
class BigramInputs:
    """The distinct bigrams of each story's shortlisted sentences, each taken where it first occurs there."""

    features: BatchFeatures
    scores: Floats  # of the sentences, by MRLE
    shortlist: Bools
    syllables: Ints
    stems: tuple[Ints, Ints]  # from `stem_numbers`
    every: Terms  # the bigrams of all sentences, which is what counts are taken over
    bigrams: Terms
    places: Places

    def matrix(self, names: Sequence[str], rows: int | None = None) -> Floats:
        """Return a float32 matrix of these inputs by bigrams. Any further `rows` are left to be filled."""
        matrix = np.empty((rows or len(names), len(self.bigrams)), np.float32)
        for row, name in enumerate(names):
            matrix[row] = INPUTS[name](self)
        return matrix

    def context_matrix(self, names: Sequence[str]) -> Floats:
        """Return a float32 matrix of inputs by shortlisted sentences.

        They are the score, three facts of the story, these features, and their means in the story.
        """
        batch, rows = self.batch, np.flatnonzero(self.shortlist)
        features = np.array([self.features.columns[name] for name in names], np.float32)
        sizes, story = np.diff(batch.starts), batch.story[rows]
        means = np.zeros((len(names), len(batch)), np.float32)
        means[:, sizes > 0] = (
            np.add.reduceat(features, batch.starts[:-1][sizes > 0], axis=1) / sizes[sizes > 0]
        )
        of_story = np.vstack([self.story_length, log(sizes), self.story_rate], dtype=np.float32)
        blocks = [
            self.centred_scores[rows],
            of_story.take(story, 1),
            features.take(rows, 1),
            means.take(story, 1),
        ]
        return np.vstack(blocks, dtype=np.float32)

    @property
    def batch(self) -> Batch:
        return self.features.batch

    @cached_property
    def priors(self) -> Floats:
        return self.features.bigram_priors(self.every, self.places.row)

    @cached_property
    def odds(self) -> Floats:
        return self.priors[:, ODDS].copy()

    @cached_property
    def counts(self) -> Floats:
        return log(self.bigrams.counts)

    @cached_property
    def centred_scores(self) -> Floats:
        return self.scores - story_mean(self.batch, self.scores)

    @cached_property
    def story_length(self) -> Floats:
        return np.log1p(np.diff(self.batch.units.starts[self.batch.starts]))

    @cached_property
    def story_rate(self) -> Floats:
        """For each story, how much references took from stories with its words: little, for headlines."""
        return _mean_by_story(self.features.word_priors[:, STORY_RATE], self.batch.terms)

    @cached_property
    def new_bigrams(self) -> Ints:
        """For each sentence, how many of the bigrams first occur in it."""
        return np.diff(np.searchsorted(self.bigrams.first_token, self.bigrams.token_starts))

    def repeated(self, of_sentences: Numbers) -> Numbers:
        """Return each bigram's sentence's value."""
        return of_sentences.repeat(self.new_bigrams)

    @cached_property
    def begins(self) -> tuple[Ints, Ints]:
        """Where its two units begin in the folded text."""
        begins = self.batch.units.begins
        return begins.take(self.places.unit), begins[1:].take(self.places.unit)

    @cached_property
    def terms(self) -> tuple[Ints, Ints]:
        """Its two words, as rows of the batch's terms."""
        of_token = self.batch.terms.of_token
        return of_token.take(self.places.left_word), of_token.take(self.places.right_word)

    @cached_property
    def word_odds(self) -> Floats:
        return self.features.word_priors[:, ODDS].copy()

    @cached_property
    def word_idf(self) -> Floats:
        return self.features.idf.astype(np.float32) / 2

    @cached_property
    def word_counts(self) -> Floats:
        return log(self.batch.terms.counts)

    @cached_property
    def word_keyness(self) -> Floats:
        """For each term, the log of its stem's rate in the story over the word's usual rate."""
        batch = self.batch
        lengths = (
            np.diff(batch.words.starts[batch.starts]).astype(np.float32).repeat(np.diff(batch.terms.starts))
        )
        return np.log(self._by_stem(batch.terms.counts) / lengths) + 2 * self.word_idf

    @cached_property
    def word_earliness(self) -> Floats:
        """For each term, the log of the sum of 1 / place over the sentences where its stem occurs."""
        return np.log(self._by_stem(term_totals(self.features.columns["earliness"], self.batch.terms)))

    def _by_stem(self, of_terms: Numbers) -> Floats:
        """Return each term's value plus those of its story's other words with the same stem."""
        totals, (latin, stems) = of_terms.astype(np.float32), self.stems
        totals[latin] = np.bincount(stems, of_terms.take(latin)).take(stems)
        return totals

    @cached_property
    def unit_counts(self) -> Floats:
        units = Terms.of(self.batch.units.keys, self.batch.units.starts, self.batch.starts)
        return log(units.counts)[units.of_token]

    def gap(self) -> Ints:
        """Return how many characters, up to 2, stand between its units."""
        return np.minimum(self.begins[1] - self.batch.units.ends.take(self.places.unit), 2)

    def is_digit(self, side: int) -> Bools:
        return self.batch.folded.codes.take(self.begins[side]) - np.uint32(ord("0")) < 10

    def around(self, values: Floats, reach: int) -> Floats:
        return window_means(values, self.bigrams, -reach, reach)

    def over_occurrences(self, of_sentences: Floats) -> Floats:
        """Return the log of the sum of a value over the sentences of all its occurrences."""
        return np.log(term_totals(of_sentences, self.every).take(self.places.row) + 1e-3, dtype=np.float32)

    def sound_count(self) -> Floats:
        """Return the log count of the bigrams that sound like it, however they are written."""
        batch = self.batch
        keys = sound_keys(batch.folded, batch.units, self.syllables)
        sounds = Terms.of(*tokens.bigrams(keys, batch.units.starts), batch.starts)
        return log(sounds.counts[sounds.of_token[self.every.first_token[self.places.row]]])


def _mean_by_story(values: Floats, terms: Terms) -> Floats:
    return sums(values, terms.starts) / np.maximum(np.diff(terms.starts), 1)


type Input = Callable[[BigramInputs], Numbers]

_CURRENT: dict[str, Input] = {
    "odds": lambda b: b.odds,
    "support": lambda b: b.priors[:, SUPPORT],
    "odds before": lambda b: window_means(b.odds, b.bigrams, -1, -1),
    "odds after": lambda b: window_means(b.odds, b.bigrams, 1, 1),
    "odds within 4": lambda b: b.around(b.odds, 4),
    "count": lambda b: b.counts,
    "count within 2": lambda b: b.around(b.counts, 2),
    "scores of its sentences": lambda b: b.over_occurrences(
        np.exp(np.clip(standard_in_story(b.batch, b.scores), -4, 4))
    ),
    "earliness of its sentences": lambda b: b.over_occurrences(b.features.columns["earliness"]),
    "place in sentence": lambda b: log(b.places.before + 1),
    "rest of sentence": lambda b: log(b.places.remaining),
    "within a word": lambda b: b.places.left_word == b.places.right_word,
    "gap": BigramInputs.gap,
    "keywords nearby": lambda b: b.around((2 * b.word_counts * b.word_idf).take(b.terms[0]), 6),
    "left digit": lambda b: b.is_digit(0),
    "right digit": lambda b: b.is_digit(1),
    "left word odds": lambda b: b.word_odds.take(b.terms[0]),
    "right word odds": lambda b: b.word_odds.take(b.terms[1]),
    "left word idf": lambda b: b.word_idf.take(b.terms[0]),
    "right word idf": lambda b: b.word_idf.take(b.terms[1]),
    "left word keyness": lambda b: b.word_keyness.take(b.terms[0]),
    "right word keyness": lambda b: b.word_keyness.take(b.terms[1]),
    "left word earliness": lambda b: b.word_earliness.take(b.terms[0]),
    "right word earliness": lambda b: b.word_earliness.take(b.terms[1]),
}
# Only models of sdsum 0.1 read these.
_RETIRED: dict[str, Input] = {
    "sound count": BigramInputs.sound_count,
    "count within 10": lambda b: b.around(b.counts, 10),
    "left unit count": lambda b: b.unit_counts[b.places.unit],
    "right unit count": lambda b: b.unit_counts[b.places.unit + 1],
    "left word count": lambda b: b.word_counts.take(b.terms[0]),
    "right word count": lambda b: b.word_counts.take(b.terms[1]),
    "sentence count": lambda b: log(b.every.sentence_counts[b.places.row]),
    "story rate": lambda b: b.priors[:, STORY_RATE],
    "sentence score": lambda b: b.repeated(4 * b.centred_scores),
    "sentence place": lambda b: b.repeated(b.features.columns["place"]),
    "sentence length": lambda b: b.repeated(b.features.columns["length"]),
    "sentence density": lambda b: b.repeated(np.clip(b.features.columns["density in story"], -4, 4)),
    "sentence word length": lambda b: b.repeated(b.features.columns["word length"]),
    "story length": lambda b: b.story_length[b.bigrams.story],
    "story one-off words": lambda b: b.repeated(4 * story_mean(b.batch, b.features.columns["one-off words"])),
    "story sentence length": lambda b: b.repeated(2 * story_mean(b.batch, b.features.columns["length"])),
    "story rate of words": lambda b: 10 * b.story_rate[b.bigrams.story],
    "story rate of bigrams": lambda b: (
        10 * _mean_by_story(b.priors[:, STORY_RATE], b.bigrams)[b.bigrams.story]
    ),
}
INPUTS = _CURRENT | _RETIRED
CURRENT_INPUTS = list(_CURRENT)
# What a model that lists no inputs reads, in this order.
FIRST_INPUTS = (
    "odds, support, count, scores of its sentences, earliness of its sentences, count within 2, "
    "count within 10, place in sentence, rest of sentence, within a word, gap, left unit count, "
    "right unit count, sound count, sentence count, story rate, sentence score, sentence place, "
    "sentence length, sentence density, story length, story one-off words, sentence word length, "
    "story sentence length, story rate of words, story rate of bigrams, left word count, left word odds, "
    "left word idf, right word count, right word odds, right word idf"
).split(", ")
