"""What is known of each bigram of a story, for guessing whether a reference would hold it."""

import numpy as np

from sdsum_core.arrays import Floats, Ints, sums
from sdsum_core.compiled import compiled
from sdsum_core.features.evidence import Reading
from sdsum_core.features.sentences import standard_in_story, story_mean
from sdsum_core.text import tokens
from sdsum_core.text.sounds import sound_keys
from sdsum_core.text.terms import Terms

_OF_SENTENCE, _OF_WORD = 10, 3
_OWN = 16  # the inputs before those
_INPUTS = _OWN + _OF_SENTENCE + 2 * _OF_WORD
_LOGS = np.log(np.maximum(np.arange(4096), 1)).astype(np.float32)


def bigram_inputs(reading: Reading, bigrams: Terms, ranker_scores: Floats, syllables: Ints) -> Floats:
    """A table of inputs by bigrams. What depends on a place is taken where the bigram first occurs."""
    batch, columns = reading.batch, reading.columns
    priors = reading.bigram_priors(bigrams)
    standing = standard_in_story(batch, ranker_scores)
    of_sentence = [
        4 * (ranker_scores - story_mean(batch, ranker_scores)),
        columns["place"],
        columns["length"],
        np.clip(columns["density in story"], -4, 4),
        np.log1p(sums(batch.units.lengths, batch.starts))[batch.story],
        story_mean(batch, columns["one-off words"]) * 4,  # high where recognition was poor
        columns["word length"],
        2 * story_mean(batch, columns["length"]),
        # What references take from stories with such words tells their kind: a headline or an abstract.
        10 * _story_means(reading.word_priors[:, 2], batch.terms)[batch.story],
        10 * _story_means(priors[:, 2], bigrams)[batch.story],
    ]
    of_word = [np.log(batch.terms.counts), reading.word_priors[:, 0], reading.idf / 2]
    support = np.stack([np.exp(np.clip(standing, -4, 4)), columns["earliness"]], axis=1).astype(np.float32)

    inputs = np.empty((_INPUTS, len(bigrams)), np.float32)
    inputs[:2] = priors[:, :2].T
    inputs[15] = priors[:, 2]
    inputs[2] = _LOGS.take(bigrams.counts, mode="clip")
    inputs[3:5] = 1e-3
    units = Terms.of(batch.units.keys, batch.units.starts, batch.starts)
    sounds = Terms.of(
        *tokens.bigrams(sound_keys(batch.folded, batch.units, syllables), batch.units.starts), batch.starts
    )
    inputs[13] = _LOGS.take(sounds.counts, mode="clip")[sounds.of_token[bigrams.first_token]]
    inputs[14] = _LOGS.take(bigrams.sentence_counts, mode="clip")
    _fill(
        inputs,
        (bigrams.of_token, bigrams.token_starts),
        (
            batch.units.starts,
            batch.units.begins,
            batch.units.ends,
            _LOGS.take(units.counts, mode="clip")[units.of_token],
        ),
        (batch.words.starts, batch.words.begins, batch.terms.of_token),
        np.stack(of_sentence, axis=1).astype(np.float32),
        np.stack(of_word, axis=1).astype(np.float32),
        support,
        _LOGS,
    )
    np.log(inputs[3:5], out=inputs[3:5])
    return inputs


def _story_means(values: Floats, terms: Terms) -> Floats:
    return np.bincount(terms.story, values, len(terms.starts) - 1) / np.maximum(np.diff(terms.starts), 1)


@compiled
def _fill(
    inputs: Floats,
    bigrams: tuple[Ints, Ints],
    units: tuple[Ints, Ints, Ints, Floats],
    words: tuple[Ints, Ints, Ints],
    of_sentence: Floats,
    of_word: Floats,
    support: Floats,
    logs: Floats,
) -> None:
    bigram_of, starts = bigrams
    unit_starts, unit_begins, unit_ends, unit_recurrence = units
    word_starts, word_begins, term_of = words
    recurrence = np.empty(len(bigram_of) + 1, np.float32)  # running totals within one sentence
    unseen = 0  # bigrams are numbered in order of appearance
    for sentence in range(len(starts) - 1):
        own = bigram_of[starts[sentence] : starts[sentence + 1]]
        recurrence[0] = 0
        for place, bigram in enumerate(own):
            recurrence[place + 1] = recurrence[place] + inputs[2, bigram]
            inputs[3, bigram] += support[sentence, 0]
            inputs[4, bigram] += support[sentence, 1]
        right, last_word = word_starts[sentence], word_starts[sentence + 1] - 1
        for place, bigram in enumerate(own):
            unit = unit_starts[sentence] + place
            while right < last_word and word_begins[right + 1] <= unit_begins[unit]:
                right += 1
            left = right
            right += right < last_word and word_begins[right + 1] <= unit_begins[unit + 1]
            if bigram < unseen:
                continue
            unseen += 1
            for row, reach in ((5, 2), (6, 10)):
                low, high = max(0, place - reach), min(len(own), place + reach + 1)
                inputs[row, bigram] = (recurrence[high] - recurrence[low]) / np.float32(high - low)
            inputs[7, bigram] = logs[min(place + 1, len(logs) - 1)]
            inputs[8, bigram] = logs[min(len(own) - place, len(logs) - 1)]
            inputs[9, bigram] = left == right
            inputs[10, bigram] = min(unit_begins[unit + 1] - unit_ends[unit], 2)
            inputs[11, bigram], inputs[12, bigram] = unit_recurrence[unit], unit_recurrence[unit + 1]
            for f in range(_OF_SENTENCE):
                inputs[_OWN + f, bigram] = of_sentence[sentence, f]
            for f in range(_OF_WORD):
                inputs[_OWN + _OF_SENTENCE + f, bigram] = of_word[term_of[left], f]
                inputs[_OWN + _OF_SENTENCE + _OF_WORD + f, bigram] = of_word[term_of[right], f]
