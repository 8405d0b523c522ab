"""The length rules: what each sentence costs, and whether a summary has room for it."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, sums
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.errors import UsageError
from sdsum_core.settings import Limit
from sdsum_core.text.joining import gap_after

# The four measures of length. The ratio bounds words, and a maximum each of the others.
_WORDS, _SENTENCES, _CHARS, _SECONDS = range(4)
_ENOUGH = np.array([0.75, 1.0, 0.75, 0.75])  # by measure: the share of a target that needs no padding
_USUAL_WORDS_A_SECOND = 2.5
_IMPOSSIBLE_WORDS_A_SECOND = 20
_NO_ROWS = np.zeros((0, 4))


class Budget(NamedTuple):
    """The limits on a batch's summaries. Methods aim at each story's tightest one, and `fits` checks all."""

    starts: Ints  # of the stories
    costs: Floats  # each sentence's, in the unit of its story's tightest limit
    allowed: Bools  # false for a sentence to pass over, such as one that alone is past a maximum
    targets: Floats  # each story's tightest limit
    is_maximum: Bools  # for each story: its target is a maximum, rather than a length to come close to
    enough: Floats  # for each story: the cost from which a summary may stop, rather than be padded
    sizes: Floats = _NO_ROWS  # sentences by measures; no rows if there is only one limit
    bounds: Floats = _NO_ROWS  # stories by measures, likewise; infinite where a measure has no limit


class Used(NamedTuple):
    """The length of a summary so far. The last three are counted only where limits are combined."""

    cost: float
    sentences: float
    words: float
    chars: float
    seconds: float


NOTHING = Used(0.0, 0.0, 0.0, 0.0, 0.0)


class Selection(NamedTuple):
    """A method's answer: for each sentence of a batch, whether it is in the summary, and its score."""

    chosen: Bools
    scores: Floats


def budget_for(batch: Batch, limit: Limit) -> Budget:
    """Return the limit in the form that methods work with: costs for sentences, and targets for stories."""
    count = len(batch.stories.texts)
    sizes, bounds, allowed = np.zeros((count, 4)), np.full((len(batch), 4), np.inf), np.ones(count, bool)
    if limit.ratio:
        sizes[:, _WORDS] = batch.words.lengths
        bounds[:, _WORDS] = np.minimum(limit.ratio * batch.word_counts, limit.ceiling_words or np.inf)
    if limit.max_sentences:
        sizes[:, _SENTENCES], bounds[:, _SENTENCES] = 1, limit.max_sentences
    if limit.max_chars:
        chars = np.array([len(text) for text in batch.stories.texts], float)
        gaps = np.array([len(gap_after(text)) for text in batch.stories.texts], float)
        # The last sentence needs no gap; that is certain to save one only if every sentence has one.
        sizes[:, _CHARS] = chars + gaps
        bounds[:, _CHARS] = limit.max_chars + (sums(gaps == 0, batch.starts) == 0)
        allowed &= chars <= limit.max_chars
    if limit.max_seconds:
        sizes[:, _SECONDS], bounds[:, _SECONDS] = _durations(batch), limit.max_seconds
        allowed &= sizes[:, _SECONDS] <= limit.max_seconds

    # The tightest limit is the one that leaves room for the smallest share of the story.
    given = (limit.ratio, limit.max_sentences, limit.max_chars, limit.max_seconds)
    limited = np.flatnonzero([value is not None for value in given])
    shares = [bounds[:, m] / np.maximum(sums(sizes[:, m], batch.starts), 1e-9) for m in limited]
    tightest = limited[np.argmin(shares, axis=0)]
    costs, targets = sizes[np.arange(count), tightest[batch.story]], bounds[np.arange(len(batch)), tightest]
    budget = Budget(batch.starts, costs, allowed, targets, tightest != _WORDS, _ENOUGH[tightest] * targets)
    return budget._replace(sizes=sizes, bounds=bounds) if len(limited) > 1 else budget


def _durations(batch: Batch) -> Floats:
    """Return each sentence's seconds. A time too short to say it in is replaced by an estimate."""
    seconds, words = batch.stories.end_s - batch.stories.start_s, batch.words.lengths
    for row in np.flatnonzero(~(np.isfinite(seconds) & (seconds >= 0)))[:1].tolist():
        story, fault = batch.story[row], "ends before it starts" if seconds[row] < 0 else "lacks them"
        raise UsageError(
            "max-seconds needs start_s and end_s on every sentence, but sentence "
            f"{batch.stories.indexes[row]} of {batch.stories.keys[story] or 'a story'} {fault}"
        )
    return np.where(words > _IMPOSSIBLE_WORDS_A_SECOND * seconds, words / _USUAL_WORDS_A_SECOND, seconds)


@compiled
def fits(budget: Budget, story: int, used: Used, sentence: int) -> bool:
    """Return whether a summary of the length `used` may take this sentence too, under every limit."""
    cost, target, allowed = budget.costs[sentence], budget.targets[story], budget.allowed[sentence]
    room = used.cost + cost <= target if budget.is_maximum[story] else _comes_closer(used.cost, cost, target)
    if len(budget.sizes):
        room &= (
            _comes_closer(used.words, budget.sizes[sentence, _WORDS], budget.bounds[story, _WORDS])
            & (used.sentences + 1 <= budget.bounds[story, _SENTENCES])
            & (used.chars + budget.sizes[sentence, _CHARS] <= budget.bounds[story, _CHARS])
            & (used.seconds + budget.sizes[sentence, _SECONDS] <= budget.bounds[story, _SECONDS])
        )
    return allowed & (room | (used.sentences == 0))


@compiled
def _comes_closer(length: float, more: float, target: float) -> bool:
    return abs(length + more - target) <= abs(length - target)


@compiled
def plus(budget: Budget, used: Used, sentence: int) -> Used:
    """Return the length of a summary once it has taken this sentence."""
    words = chars = seconds = 0.0
    if len(budget.sizes):
        words = used.words + budget.sizes[sentence, _WORDS]
        chars = used.chars + budget.sizes[sentence, _CHARS]
        seconds = used.seconds + budget.sizes[sentence, _SECONDS]
    return Used(used.cost + budget.costs[sentence], used.sentences + 1, words, chars, seconds)


def ranked(scores: Floats, starts: Ints) -> Ints:
    """Return each story's rows from best to worst. Scores equal but for rounding keep broadcast order."""
    bits = (-scores.astype(np.float32) + np.float32(0)).view(np.int32).astype(np.int64)
    ordinal = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)  # sorts as the floats do
    return np.argsort(ordinal + np.repeat(np.arange(len(starts) - 1) << 32, np.diff(starts)), kind="stable")


def by_rank(scores: Floats, budget: Budget) -> Selection:
    """Take each story's sentences from the best down, and stop at the first that does not fit."""
    return Selection(fill(ranked(scores, budget.starts), budget), scores)


def in_order(budget: Budget) -> Bools:
    """Return the lead: as many of each story's first sentences as fit."""
    return fill(np.arange(len(budget.costs)), budget)


@compiled
def fill(order: Ints, budget: Budget) -> Bools:
    """Return the sentences taken by following `order` within each story until one does not fit."""
    chosen = np.zeros(len(order), np.bool_)
    for story in range(len(budget.targets)):
        used = NOTHING
        for sentence in order[budget.starts[story] : budget.starts[story + 1]]:
            if fits(budget, story, used, sentence):
                chosen[sentence], used = True, plus(budget, used, sentence)
            elif budget.allowed[sentence]:
                break
    return chosen
