"""Trains a finder. Its networks see only cue scores that were learned without the recording at hand."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from finder.fitting import Example, fit_network, fit_topics
from finder.mixture import BROADCAST, FOLDS, Corpora, Recording
from finder.word_vectors import WordVectors
from sdsum_core.arrays import Floats
from sdsum_core.stories.cues import Cues
from sdsum_core.stories.meanings import Meanings
from sdsum_core.stories.network import Ensemble
from sdsum_core.stories.search import RunningOrder
from sdsum_core.stories.topics import Topics
from sdsum_core.stories.weights import Weights, evidence, normalised
from sdsum_core.training.boundaries import running_order
from sdsum_core.training.cue_words import CueExamples, CueLearner

CUE_SLOTS = 500_000
_WRITTEN_RATE = 0.07  # there are so many written stories that smaller steps do better
_BOUNDARY_BONUS = 0.5  # in log odds; F1 peaks where a boundary needs less than an even chance

type Wording = tuple[Cues, Meanings]
type HeldOut = list[tuple[Recording, Floats]]  # each with the scores of the network that did not see it


@dataclass(frozen=True)
class CueModels:
    complete: Wording
    without_fold: list[Wording]
    # Learned from the other half of the sources, so that the networks meet stations that the cues don't know.
    foreign: dict[bool, Wording]  # by `Recording.is_television`


def train(
    corpora: Corpora, vectors: Path, networks: int = FOLDS, report: Callable[[str], None] = print
) -> tuple[Weights, HeldOut]:
    """Return a finder, and what cross-validates it: each network learns from all folds but its own."""
    report("Learning topics")
    topics = topics_of(corpora)
    report("Learning cue words")
    recordings = list(corpora.recordings())
    word_vectors = WordVectors.read(vectors, corpora.topic_texts("en"))
    cues = cue_models(list(corpora.excerpts()), recordings, word_vectors)
    report(f"Training networks on {len(recordings):,} recordings")
    examples = [(recording, example_of(recording, topics, cues)) for recording in recordings]
    fitted, held_out = [], []
    for fold in range(networks):
        fitted.append(fit_network([own for r, own in examples if r.fold != fold], seed=fold))
        run = Ensemble.of(fitted[-1:]).run
        held_out += [(r, normalised(run(own.inputs))) for r, own in examples if r.fold == fold]
    return Weights(topics, *cues.complete, Ensemble.of(fitted), order_of(recordings)), held_out


def topics_of(corpora: Corpora) -> Topics:
    return fit_topics(
        [(corpora.topic_texts("en"), 20_000, 11_000), (corpora.topic_texts("zh"), 80_000, 20_000)]
    )


def cue_models(
    excerpts: Sequence[Recording], recordings: Sequence[Recording], vectors: WordVectors
) -> CueModels:
    written = [(r, CueExamples.of(r.programme, CUE_SLOTS)) for r in excerpts]
    spoken = [(r, CueExamples.of(r.programme, CUE_SLOTS)) for r in recordings if _teaches_cues(r)]
    sums = [vectors.sums(r.programme) for r, _ in spoken]

    def start(foreign_to: bool | None) -> CueLearner:
        chosen = [own for r, own in written if r.is_television is not foreign_to or r.source == "news-en"]
        learner = CueLearner(CUE_SLOTS).learn(chosen, 2, _WRITTEN_RATE)
        # In English there are real broadcasts to learn from, so written news is only a faint start.
        learner.weights[: CUE_SLOTS // 2] *= 0.3
        learner.squares[: CUE_SLOTS // 2] = 1
        return learner

    def finished(learner: CueLearner, foreign_to: bool | None = None, fold: int | None = None) -> Wording:
        chosen = [
            n for n, (r, _) in enumerate(spoken) if r.is_television is not foreign_to and r.fold != fold
        ]
        cues = copy.deepcopy(learner).learn([spoken[n][1] for n in chosen], 2).cues()
        return cues, vectors.meanings([sums[n] for n in chosen])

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
        evidence(programme.recording, programme.units, topics, *own), programme.opens, programme.kinds
    )


def order_of(recordings: Sequence[Recording]) -> RunningOrder:
    real = [r for r in recordings if not r.copy or (r.source == "tv-zh" and r.programme.opens.sum() > 6)]
    order = running_order([recording.programme for recording in real])
    return RunningOrder(order.lengths, order.transitions + _BOUNDARY_BONUS)


def _teaches_cues(recording: Recording) -> bool:
    if recording.source in BROADCAST:
        return recording.copy < 3
    return bool(np.any(recording.programme.kinds) and recording.copy % 3) or recording.source == "talk-zh"
