"""Trains a finder. Its networks see only cue scores that were learned without the recording at hand."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from finder.fitting import Example, fit_network, fit_topics
from finder.mixture import BROADCAST, FOLDS, Corpora, Recording
from sdsum_core.stories.cues import Cues
from sdsum_core.stories.network import Ensemble
from sdsum_core.stories.search import RunningOrder
from sdsum_core.stories.topics import Topics
from sdsum_core.stories.weights import Weights, evidence
from sdsum_core.training.boundaries import running_order
from sdsum_core.training.cue_words import CueExamples, CueLearner

CUE_SLOTS = 360_000
_BOUNDARY_BONUS = 0.5  # in log odds; F1 peaks where a boundary needs less than an even chance


@dataclass(frozen=True)
class CueModels:
    complete: Cues
    without_fold: list[Cues]
    # Learned from the other half of the sources, so that the networks meet stations that the cues don't know.
    foreign: dict[bool, Cues]  # by `Recording.is_television`


def train(corpora: Corpora, networks: int, report: Callable[[str], None] = print) -> Weights:
    report("Learning topics")
    topics = topics_of(corpora)
    report("Learning cue words")
    recordings = list(corpora.recordings())
    cues = cue_models(list(corpora.excerpts()), recordings)
    report(f"Training networks on {len(recordings):,} recordings")
    examples = [example_of(recording, topics, cues) for recording in recordings]
    ensemble = Ensemble.of([fit_network(examples, seed) for seed in range(networks)])
    return Weights(topics, cues.complete, ensemble, order_of(recordings))


def topics_of(corpora: Corpora) -> Topics:
    return fit_topics(
        [(corpora.topic_texts("en"), 20_000, 11_000), (corpora.topic_texts("zh"), 80_000, 20_000)]
    )


def cue_models(excerpts: Sequence[Recording], recordings: Sequence[Recording]) -> CueModels:
    written = [(r, CueExamples.of(r.programme, CUE_SLOTS)) for r in excerpts]
    spoken = [(r, CueExamples.of(r.programme, CUE_SLOTS)) for r in recordings if _teaches_cues(r)]

    def start(foreign_to: bool | None) -> CueLearner:
        chosen = [own for r, own in written if r.is_television is not foreign_to or r.source == "news-en"]
        learner = CueLearner(CUE_SLOTS).learn(chosen, 2)
        # In English there are real broadcasts to learn from, so written news is only a faint start.
        learner.weights[: CUE_SLOTS // 2] *= 0.3
        learner.squares[: CUE_SLOTS // 2] = 1
        return learner

    def finished(learner: CueLearner, foreign_to: bool | None = None, fold: int | None = None) -> Cues:
        chosen = [own for r, own in spoken if r.is_television is not foreign_to and r.fold != fold]
        return copy.deepcopy(learner).learn(chosen, 2).cues()

    of_all = start(None)
    return CueModels(
        finished(of_all),
        [finished(of_all, fold=fold) for fold in range(FOLDS)],
        {side: finished(start(side), side) for side in (True, False)},
    )


def example_of(recording: Recording, topics: Topics, cues: CueModels) -> Example:
    _, fold, programme, number = recording
    own = cues.foreign[recording.is_television] if number % 4 == 3 else cues.without_fold[fold]
    return Example(
        evidence(programme.recording, programme.units, own, topics), programme.opens, programme.kinds
    )


def order_of(recordings: Sequence[Recording]) -> RunningOrder:
    real = [r for r in recordings if not r.copy or (r.source == "tv-zh" and r.programme.opens.sum() > 6)]
    order = running_order([recording.programme for recording in real])
    return RunningOrder(order.lengths, order.transitions + _BOUNDARY_BONUS)


def _teaches_cues(recording: Recording) -> bool:
    if recording.source in BROADCAST:
        return recording.copy < 3
    return bool(np.any(recording.programme.kinds) and recording.copy % 3) or recording.source == "talk-zh"
