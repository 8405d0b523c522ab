"""The trained `min-risk` ranker, and the steps by which it chooses a summary."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets, owners, sums
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.features.stems import stem_numbers
from sdsum_core.ranking.linear import Linear
from sdsum_core.ranking.min_risk.inputs import FIRST_INPUTS, BigramInputs
from sdsum_core.ranking.min_risk.network import Network
from sdsum_core.ranking.min_risk.openers import opener_chances
from sdsum_core.ranking.min_risk.places import locate
from sdsum_core.ranking.min_risk.search import Prediction, Weights, best_sets
from sdsum_core.ranking.min_risk.standalone import Needs, in_recordings, needs_of
from sdsum_core.selection.budget import Budget, Selection, in_order, ranked
from sdsum_core.text.index import KeyIndex

USUAL_SIZE = 100  # of a reference, in bigrams
_SHORTLIST_TARGETS = 4  # the shortlist is this many times as long as the summary
_SHORTLIST_SENTENCES = 5  # or has this many sentences, if that is more and within half of the story


def _empty() -> Any:
    return np.zeros(0, np.uint32)


@dataclass(frozen=True)
class Ranker:
    """A model stores these fields. One that lacks a field, as those of sdsum 0.1 do, gets its default."""

    sentences: Linear  # MRLE
    bigrams: Network
    size_weights: Floats  # a line from the network's mean guess of a reference's log size to a better one
    length_penalty: float = 0.0
    lead_bonus: float = 0.0
    stretch: float = 0.0
    talk_shortlist_targets: int = _SHORTLIST_TARGETS  # for a story that names its speakers
    inputs: list[str] = field(default_factory=FIRST_INPUTS.copy)
    # The network that turns these features of a sentence into more inputs for its bigrams.
    context_features: list[str] = field(default_factory=list)
    context_hidden: Floats = field(default_factory=_empty)
    context_output: Floats = field(default_factory=_empty)
    opener_weights: Floats = field(default_factory=_empty)
    syllables: Ints = field(default_factory=_empty)  # for "sound count"
    inflected_keys: Ints = field(default_factory=_empty)
    stem_keys: Ints = field(default_factory=_empty)

    def choose(self, features: BatchFeatures, budget: Budget) -> Selection:
        inputs, needs, budget = self.prepare(features, self.sentences.scores(features.matrix), budget)
        return best_sets(self.predict(inputs), needs, budget, self.weights)

    @property
    def weights(self) -> Weights:
        return Weights(self.length_penalty, self.lead_bonus, self.stretch)

    @property
    def context(self) -> Network:
        return Network(self.context_hidden, self.context_output)

    @cached_property
    def _inflected(self) -> KeyIndex:
        return KeyIndex(self.inflected_keys)

    def prepare(
        self, features: BatchFeatures, scores: Floats, budget: Budget
    ) -> tuple[BigramInputs, Needs, Budget]:
        """Return the network's inputs, needs that only the shortlist meets, and the budget to search."""
        chances = opener_chances(self.opener_weights, features.batch.words)
        every = features.batch.bigrams()
        needs = needs_of(features, every, chances, budget)
        budget = _without(needs.is_empty, _without(features.cues.studio_talk, budget, 0), budget.targets)
        # Networks that have no context were trained on every sentence.
        listed = np.ones(len(scores), bool)
        if self.context_features:
            targets = np.where(_has_speakers(features), self.talk_shortlist_targets, _SHORTLIST_TARGETS)
            listed = _shortlist(scores, needs, budget, targets * budget.targets)
        stems = stem_numbers(features.batch, self._inflected, self.stem_keys)
        inputs = BigramInputs(
            features, scores, listed, self.syllables, stems, every, *locate(features.batch, every, listed)
        )
        needs = in_recordings(needs, features, chances, budget)
        return inputs, needs._replace(can_stand=needs.can_stand & listed), budget

    def predict(self, inputs: BigramInputs) -> Prediction:
        matrix = inputs.matrix(self.inputs, self.bigrams.hidden.shape[0] - 1)
        if self.context_features:
            context = self.context(inputs.context_matrix(self.context_features))
            matrix[len(self.inputs) :] = context.repeat(inputs.new_bigrams[inputs.shortlist], axis=1)
        outputs, bigrams = self.bigrams(matrix), inputs.bigrams
        chances, repeats = sigmoid(outputs[:2])
        guesses = sums(outputs[2], bigrams.starts) / np.maximum(np.diff(bigrams.starts), 1)
        sizes = USUAL_SIZE * np.exp(np.polyval(self.size_weights, guesses))
        return Prediction(bigrams.bags, np.diff(inputs.every.token_starts), chances, repeats, sizes)


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits, -15, 15)))


def _without(unwanted: Bools, budget: Budget, least: Floats | float) -> Budget:
    """Return the budget with these sentences ruled out, in stories where the rest cost `least` or more."""
    rest = budget.allowed & ~unwanted
    has_enough = (sums(rest, budget.starts) > 0) & (sums(rest * budget.costs, budget.starts) >= least)
    return budget._replace(allowed=np.where(has_enough[owners(budget.starts)], rest, budget.allowed))


def _has_speakers(features: BatchFeatures) -> Bools:
    batch, shares = features.batch, features.columns.get("speaker's share")
    return np.zeros(len(batch), bool) if shares is None else sums(np.isfinite(shares), batch.starts) > 0


def _shortlist(scores: Floats, needs: Needs, budget: Budget, room: Floats) -> Bools:
    """Return what is worth the network's time: MRLE's best that fill `room`, the lead, and their needs."""
    starts, story = budget.starts, owners(budget.starts)
    usable = budget.allowed & needs.can_stand
    order = ranked(scores + 0.5 * np.log(needs.credit + 1e-3) - 1e3 * ~usable, starts)
    running = offsets(np.ceil(16 * budget.costs[order]).astype(np.int64))  # whole numbers add up exactly
    cost_before, rank = (running[:-1] - running[starts[story]]) / 16, np.arange(len(order)) - starts[story]
    least = np.minimum(np.diff(starts) / 2, _SHORTLIST_SENTENCES)
    listed = in_order(budget)
    listed[order] |= (cost_before < room[story]) | (rank < least[story])
    opened, closed = (
        np.bincount(rows[listed], minlength=len(order) + 1) for rows in (needs.first, needs.last + 1)
    )
    return np.cumsum(opened - closed)[:-1] > 0
