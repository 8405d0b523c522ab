"""Concept-based integer linear programming (Riedhammer et al. 2010).

The summary is the set of sentences within the budget that covers the greatest weight of concepts, each
counted once. A concept is a word that two or more sentences hold, and weighs their number times its IDF.
"""

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, sums
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled, int64
from sdsum_core.selection.budget import NOTHING, Budget, Selection, fits, plus, ranked
from sdsum_core.selection.covering import Cover, gain, hold, improve
from sdsum_core.selection.greedy import LEAST_COST, best_fitting, is_padding
from sdsum_core.selection.task import Task
from sdsum_core.vectors.tfidf import Vocabulary

# The search starts from the greedy summary. It may swap its weakest sentences for the best of the others.
_REOPENED = 16
_RIVALS = 128
_WORK = 30_000_000


def select(task: Task) -> Selection:
    batch, budget = task.batch, task.budget
    terms, idf = batch.terms, task.model.part("tfidf", Vocabulary).idf_of(batch.terms.keys)
    weights = terms.sentence_counts * (terms.sentence_counts > 1) * idf
    scores = sums(weights[terms.bags.terms], terms.bags.starts)

    def empty_cover() -> Cover:
        return Cover(terms.bags, weights, np.zeros(len(terms), np.int64), budget.costs)

    def filled(wanted: Bools, limits: Budget) -> tuple[Bools, Floats]:
        chosen, merits = np.zeros(len(scores), bool), scores / np.maximum(budget.costs, LEAST_COST)
        _fill(chosen, merits, wanted, empty_cover(), limits)
        return chosen, merits

    within = budget.allowed & (budget.costs <= budget.targets[batch.story])
    strict = budget._replace(
        allowed=within, is_maximum=np.ones(len(batch), bool), enough=np.zeros(len(batch))
    )
    chosen, merits = filled(np.zeros(len(scores), bool), strict)
    reopened, rivals = (
        _best(batch, chosen, -merits, _REOPENED),
        _best(batch, within & ~chosen, merits, _RIVALS),
    )
    candidates = np.flatnonzero(reopened | rivals)
    starts = np.searchsorted(candidates, batch.starts)
    _improve_all(chosen, chosen & ~reopened, candidates, starts, empty_cover(), budget)
    # The search knows only the tightest limit. This pass applies the others, overshoots a ratio if that
    # comes closer to it, and gives every summary a sentence.
    return Selection(filled(chosen, budget)[0], scores)


def _best(batch: Batch, among: Bools, merits: Floats, count: int) -> Bools:
    """Return the `count` sentences of highest merit in each story, of those marked in `among`."""
    best = np.zeros(len(among), bool)
    best[ranked(np.where(among, merits, -np.inf), batch.starts)] = batch.positions < count
    return best & among


@compiled
def _improve_all(
    chosen: Bools, settled: Bools, candidates: Ints, starts: Ints, cover: Cover, budget: Budget
) -> None:
    for story in range(len(budget.targets)):
        room = budget.targets[story]
        for sentence in range(budget.starts[story], budget.starts[story + 1]):
            if settled[sentence]:
                hold(cover, sentence, int64(1))
                room -= budget.costs[sentence]
        improve(chosen, candidates[starts[story] : starts[story + 1]], cover, room, int64(_WORK))


@compiled
def _fill(chosen: Bools, merits: Floats, wanted: Bools, cover: Cover, budget: Budget) -> None:
    """Choose the wanted sentences, then those of most gain for their cost. `merits` keeps that ratio."""
    for story in range(len(budget.targets)):
        first, end = budget.starts[story], budget.starts[story + 1]
        used = NOTHING
        for sentence in range(first, end):
            if wanted[sentence] and fits(budget, story, used, sentence):
                chosen[sentence], used = True, plus(budget, used, sentence)
                hold(cover, sentence, int64(1))
        while True:
            best = best_fitting(merits, chosen, budget, story, used)
            if best < 0 or is_padding(merits[best], budget, story, used):
                break
            # Merits only fall, so an old one is brought up to date only when it looks the best.
            old, merits[best] = merits[best], gain(cover, best) / max(budget.costs[best], LEAST_COST)
            if merits[best] >= old:
                chosen[best], used = True, plus(budget, used, best)
                hold(cover, best, int64(1))
        for sentence in range(first, end):
            if not chosen[sentence]:
                merits[sentence] = gain(cover, sentence) / max(budget.costs[sentence], LEAST_COST)
