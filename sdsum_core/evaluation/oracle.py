"""The oracle: about the best extract possible, chosen greedily by comparing with the references."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Ints, offsets
from sdsum_core.compiled import compiled
from sdsum_core.scoring.references import Scorer
from sdsum_core.selection.budget import NOTHING, Budget, fits, plus
from sdsum_core.text.terms import Bags, Terms
from sdsum_core.text.tokens import bigrams


class Unmet(NamedTuple):
    """For bigram `b`, `counts[starts[b]:starts[b + 1]]` is how often each reference still lacks it."""

    starts: Ints
    counts: Ints


def oracle(scorer: Scorer, budget: Budget) -> Bools:
    """Return the sentences chosen by adding the one that gives the best ROUGE-2 F1, while any fits.

    Bigrams that span two sentences are not foreseen. Under a maximum, a summary that is long enough
    is not padded with sentences that lower its score.
    """
    own = Terms.of(*bigrams(scorer.sentences.keys, scorer.sentences.starts), scorer.story_starts)
    theirs = Terms.of(*bigrams(scorer.references.keys, scorer.references.starts))
    terms = own.match(theirs.keys, theirs.starts[scorer.reference_starts])
    shared = np.flatnonzero(terms >= 0)
    unmet = Unmet(
        offsets(np.bincount(terms[shared], minlength=len(own))),
        theirs.counts[shared[np.argsort(terms[shared])]],
    )
    references = np.diff(scorer.reference_starts)
    reference_sizes = np.diff(theirs.token_starts[scorer.reference_starts])
    # Pooled scores count the summary once for each reference.
    sizes = np.diff(own.token_starts) * np.repeat(references, np.diff(scorer.story_starts))
    return _choose(own.bags, sizes, unmet, reference_sizes, budget)


@compiled
def _choose(bags: Bags, sizes: Ints, unmet: Unmet, reference_sizes: Ints, budget: Budget) -> Bools:
    chosen = np.zeros(len(sizes), np.bool_)
    at_most = sizes.copy()  # a sentence's new hits only ever fall, so few need counting again
    for story in range(len(reference_sizes)):
        used, hits, size = NOTHING, 0, reference_sizes[story]
        while True:
            best, best_merit = -1, -1.0
            for i in range(budget.starts[story], budget.starts[story + 1]):
                total = max(1, size + sizes[i])
                if chosen[i] or (hits + at_most[i]) / total <= best_merit:
                    continue
                if fits(budget, story, used, i):
                    at_most[i] = _new_hits(bags, i, unmet, False)
                    if (hits + at_most[i]) / total > best_merit:
                        best, best_merit = i, (hits + at_most[i]) / total
            may_stop = budget.is_maximum[story] and used.cost >= budget.enough[story]
            if best < 0 or (may_stop and best_merit <= hits / max(1, size)):
                break
            chosen[best] = True
            used, size = plus(budget, used, best), size + sizes[best]
            hits += _new_hits(bags, best, unmet, True)
    return chosen


@compiled
def _new_hits(bags: Bags, sentence: int, unmet: Unmet, take: bool) -> int:
    hits = 0
    for entry in range(bags.starts[sentence], bags.starts[sentence + 1]):
        term = bags.terms[entry]
        for holder in range(unmet.starts[term], unmet.starts[term + 1]):
            found = min(bags.counts[entry], unmet.counts[holder])
            unmet.counts[holder] -= found * take
            hits += found
    return hits
