"""Training labels from references: an order of each story's sentences, and grades along it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.inputs import Reference
from sdsum_core.scoring import overlap
from sdsum_core.scoring.references import Scorer
from sdsum_core.summaries import ROUGE_2
from sdsum_core.text import tokens
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.terms import Bags, Terms

# The shares of a story's words, most important first, where "summary" and "possible summary" end.
BINARY = (0.1, 0.1)
LABELLINGS = {1: (0.1, 0.2), 2: (0.1, 0.3), 3: (0.2, 0.4)}

_STILL_MATCHES = 0.8  # of the best ROUGE-2 that overlap alone can find


@dataclass(frozen=True)
class LabelledBatch:
    """A batch in which every story has a reference, with what those references say of its parts."""

    batch: Batch
    scorer: Scorer
    words_taken: Bools  # for each of `batch.terms`: does a reference hold it?
    bigram_chances: Floats  # for each of `batch.bigrams()`: the share of the references that hold it
    bigram_counts: Floats  # and its mean count in them
    reference_sizes: Floats  # for each story, in bigrams
    rank_share: Floats  # for each sentence, the share of its story's words ranked above its middle word

    @classmethod
    def of(cls, batch: Batch, segmenter: Segmenter) -> Self:
        scorer = Scorer.of(batch, "char", segmenter)
        texts, starts = [r.text for given in batch.stories.references for r in given], scorer.reference_starts
        folded = segmenter.for_ranking(segmenter.fold(texts))
        words, units = segmenter.words(folded), tokens.units(folded)
        bigrams, many = batch.bigrams(), np.diff(starts)
        keys, key_starts = tokens.bigrams(units.keys, units.starts)
        distinct = Terms.of(keys, key_starts)
        counts = bigrams.counts_in(keys, key_starts[starts]) / many[bigrams.story]
        chances = bigrams.counts_in(distinct.keys, distinct.starts[starts]) / many[bigrams.story]
        sizes = np.diff(key_starts[starts]) / many
        gain = _by_gain(batch.starts, bigrams.bags, np.diff(bigrams.token_starts), counts.copy(), sizes)
        return cls(
            batch,
            scorer,
            batch.terms.counts_in(words.keys, words.starts[starts]) > 0,
            chances.astype(np.float32),
            counts.astype(np.float32),
            sizes,
            _rank_share(batch, gain, _votes(batch, segmenter, scorer.score(gain > 1)[:, ROUGE_2])),
        )


def grades(rank_share: Floats, labelling: tuple[float, float]) -> Ints:
    """Return 2 for a summary sentence, 1 for a possible one, and 0 for the rest."""
    return (rank_share < labelling[0]).astype(np.int64) + (rank_share < labelling[1])


def _rank_share(batch: Batch, gain: Floats, votes: Floats) -> Floats:
    order = np.lexsort((-gain, -votes, batch.story))
    lengths, word_starts = batch.words.lengths[order], batch.words.starts[batch.starts]
    middles = offsets(lengths)[:-1] + lengths / 2 - word_starts[batch.story]
    rank_share = np.empty(len(order))
    rank_share[order] = np.where(batch.positions == 0, 0, middles / np.diff(word_starts)[batch.story])
    return np.where((gain > 0) | (votes > 0), rank_share, 1)


def _votes(batch: Batch, segmenter: Segmenter, reachable: Floats) -> Floats:
    """Return each sentence's votes: 1 from each reference that names it, and up to 1 more for its rank."""
    votes = np.zeros(batch.starts[-1])
    for story, references in enumerate(batch.stories.references):
        for reference in references:
            if reference.sentence_indexes:
                rows = _named_rows(batch, story, reference)
                if _agreement(batch, rows, reference, segmenter) >= _STILL_MATCHES * reachable[story]:
                    votes[rows] += 1 + reference.ranked * (1 - np.arange(len(rows)) / max(1, len(rows)))
    return votes


def _named_rows(batch: Batch, story: int, reference: Reference) -> Ints:
    first, end = batch.starts[story : story + 2].tolist()
    row_of = dict(zip(batch.stories.indexes[first:end].tolist(), range(first, end), strict=True))
    named = dict.fromkeys(reference.sentence_indexes or ())
    return np.array([row_of[index] for index in named if index in row_of], np.int64)


def _agreement(batch: Batch, rows: Ints, reference: Reference, segmenter: Segmenter) -> float:
    named, wanted = batch.spoken_units.take(rows), tokens.units(segmenter.fold([reference.text]))
    whole = overlap.Texts(named.keys, named.starts[[0, -1]])
    reference_terms = overlap.ReferenceTerms.of(overlap.Texts(wanted.keys, wanted.starts), np.arange(2))
    return reference_terms.scores(whole)[0, ROUGE_2]


@compiled
def _by_gain(starts: Ints, bags: Bags, sizes: Ints, wanted: Floats, reference_sizes: Floats) -> Floats:
    """Return a number for each sentence that orders them by what they add to ROUGE-2.

    It is above 1 for those that a greedy search takes, the first highest, and below 1 for the rest.
    Gains are divided by length, or the rankers would learn little but to prefer long sentences.
    """
    gain = np.zeros(len(sizes))
    for story in range(len(starts) - 1):
        first, end = starts[story], starts[story + 1]
        overhead = 1 + sizes[first:end].sum() / max(1, end - first) * 0.25
        hits, size, step = 0.0, reference_sizes[story] + 1e-9, 0
        while True:
            best, best_hits, best_rate = -1, 0.0, 0.0
            for i in range(first, end):
                if gain[i] > 1:
                    continue
                new = 0.0
                for entry in range(bags.starts[i], bags.starts[i + 1]):
                    new += min(bags.counts[entry], wanted[bags.terms[entry]])
                rate = new / (sizes[i] + overhead)
                if step == 0:
                    gain[i] = rate
                if rate > best_rate and (hits + new) / (size + sizes[i]) > hits / size:
                    best, best_hits, best_rate = i, new, rate
            if best < 0:
                break
            hits, size, step = hits + best_hits, size + sizes[best], step + 1
            gain[best] = 1 + 1 / step
            for entry in range(bags.starts[best], bags.starts[best + 1]):
                wanted[bags.terms[entry]] = max(0.0, wanted[bags.terms[entry]] - bags.counts[entry])
    return gain
