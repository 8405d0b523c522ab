"""Learns a station's habits from its programmes, and checks that they beat the built-in finder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import expit, log_softmax

from sdsum_core.arrays import Floats
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.stories.cues import Cues
from sdsum_core.stories.delivery import delivery
from sdsum_core.stories.finder import segments_of
from sdsum_core.stories.habits import Habits, habit_inputs
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.scores import BoundaryScores
from sdsum_core.stories.search import LENGTH_STEPS, RunningOrder, length_step
from sdsum_core.stories.segments import KINDS, STORY
from sdsum_core.stories.weights import Weights
from sdsum_core.training.cue_words import CueExamples, CueLearner

LEAST_PROGRAMMES = 4
_FOLDS = 4
_CUE_SLOTS = 1 << 18
_LEAST_OTHER_SEGMENTS = 8  # with fewer, the archive does not mark kinds, and cannot teach them
_PENALTY = 3.0  # draws the correction towards none
# The networks' scores already allow for most of what lengths and the sequence of kinds tell.
_LENGTH_WEIGHT, _SEQUENCE_WEIGHT = 0.3, 0.09


@dataclass(frozen=True)
class BoundaryTraining:
    programmes: int
    builtin: BoundaryScores
    learned: BoundaryScores  # each programme cut by the habits of the other folds
    habits: Habits | None  # None unless a gain in F1 is shown, programme by programme


def learn_habits(programmes: Sequence[Programme]) -> BoundaryTraining | None:
    """Return the habits with their validation, or None if these programmes cannot teach any."""
    if len(programmes) < LEAST_PROGRAMMES:
        return None
    weights = Weights.builtin()
    scores = [weights.scores(programme.recording, programme.units) for programme in programmes]
    builtin = [_judged(p, own, weights.order) for p, own in zip(programmes, scores, strict=True)]
    strung = sum((own for p, own in zip(programmes, builtin, strict=True) if p.is_strung), BoundaryScores())
    if strung.found > 3 * strung.true:  # whole bulletins that were never cut; they would teach not to cut
        return learn_habits([programme for programme in programmes if not programme.is_strung])

    fold_of = np.arange(len(programmes)) * _FOLDS // len(programmes)
    examples = [CueExamples.of(programme, _CUE_SLOTS) for programme in programmes]
    inputs = []
    for fold in range(_FOLDS):
        cues = _cues([examples[n] for n in np.flatnonzero(fold_of != fold)])
        for n in np.flatnonzero(fold_of == fold).tolist():
            recording, units = programmes[n].recording, programmes[n].units
            inputs.append(habit_inputs(scores[n], cues.scores(units), delivery(recording, units)))

    def fitted(numbers: Sequence[int]) -> tuple[Floats, RunningOrder]:
        chosen = [programmes[n] for n in numbers]
        correction = _correction(
            chosen, *(np.vstack([rows[n] for n in numbers]) for rows in (inputs, scores))
        )
        return correction, running_order(chosen, weights.order)

    learned = []
    for fold in range(_FOLDS):
        correction, order = fitted(np.flatnonzero(fold_of != fold).tolist())
        for n in np.flatnonzero(fold_of == fold).tolist():
            learned.append(_judged(programmes[n], scores[n] + inputs[n] @ correction, order))
    gain = paired_gain(np.array([own.f1 for own in learned]), np.array([own.f1 for own in builtin]))
    habits = None
    if gain.is_shown:
        digests = np.array([programme.digest for programme in programmes])
        habits = Habits(_cues(examples), *fitted(range(len(programmes))), digests)
    nothing = BoundaryScores()
    return BoundaryTraining(len(programmes), sum(builtin, nothing), sum(learned, nothing), habits)


def running_order(programmes: Sequence[Programme], usual: RunningOrder | None = None) -> RunningOrder:
    """Return scores for lengths and sequences of kinds, by how common they are in these programmes.

    A kind of which there are few segments keeps mostly its `usual` scores.
    """
    lengths, transitions = np.zeros((LENGTH_STEPS, len(KINDS))), np.zeros((len(KINDS), len(KINDS)))
    for programme in programmes:
        kinds = programme.kinds[programme.opens]
        sizes = np.diff(programme.units.edges[np.append(programme.opens, True)])
        np.add.at(lengths, (length_step(sizes), kinds), 1)
        np.add.at(transitions, (kinds[:-1], kinds[1:]), 1)
    counts = lengths.sum(0)
    steps = np.arange(LENGTH_STEPS)
    lengths = np.exp(-0.5 * (steps[:, None] - steps) ** 2) @ lengths + 0.002 * counts + 0.01
    length_scores = _LENGTH_WEIGHT * np.log(lengths / lengths.max(0))
    transition_scores = _SEQUENCE_WEIGHT * np.log((transitions + 1) / (transitions + 1).max(1, keepdims=True))
    for kind in range(STORY + 1, len(KINDS)):
        transition_scores[
            kind, kind
        ] = -1e6  # neighbours of one kind are one segment, unless they are stories
    if usual is None:
        return RunningOrder(length_scores, transition_scores)
    share = counts / (counts + 50)
    mixed = usual.lengths + share * (length_scores + usual.lengths.max(0) - usual.lengths)
    return RunningOrder(mixed, usual.transitions)


def _judged(programme: Programme, scores: Floats, order: RunningOrder) -> BoundaryScores:
    return BoundaryScores.of(programme, segments_of(scores, programme.recording, programme.units, order))


def _cues(examples: Sequence[CueExamples]) -> Cues:
    return CueLearner(_CUE_SLOTS).learn(examples, 3).cues()


def _correction(programmes: Sequence[Programme], inputs: Floats, scores: Floats) -> Floats:
    """Return the linear change to the scores that best predicts the true boundaries and kinds."""
    opens, kinds = (np.concatenate([getattr(p, name) for p in programmes]) for name in ("opens", "kinds"))
    is_gap = np.concatenate([np.arange(len(programme.opens)) > 0 for programme in programmes])
    knows_kinds = np.sum(opens & (kinds != STORY)) >= _LEAST_OTHER_SEGMENTS
    truth = np.column_stack([opens, np.eye(len(KINDS))[kinds]]).astype(np.float32)
    # Neighbouring sentences are of one kind, so each is little evidence on its own.
    weight = np.column_stack([is_gap, np.full((len(kinds), len(KINDS)), 0.1 * knows_kinds)]).astype(
        np.float32
    )

    def loss(flat: Floats) -> tuple[float, Floats]:
        changed = scores + inputs @ flat.reshape(-1, scores.shape[1]).astype(np.float32)
        boundary, log_kinds = changed[:, 0], log_softmax(changed[:, 1:], axis=1)
        losses = np.column_stack([np.logaddexp(0, boundary) - opens * boundary, -truth[:, 1:] * log_kinds])
        errors = weight * (np.column_stack([expit(boundary), np.exp(log_kinds)]) - truth)
        total = np.sum(weight * losses, dtype=float) + _PENALTY * flat @ flat / 2
        return total, (inputs.T @ errors).ravel() + _PENALTY * flat

    start = np.zeros(inputs.shape[1] * scores.shape[1])
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40})
    return best.x.reshape(-1, scores.shape[1]).astype(np.float32)
