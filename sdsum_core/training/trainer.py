"""Trains a model on an archive, and validates each method."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from sdsum_core.arrays import Floats
from sdsum_core.batch import Batch, in_parts
from sdsum_core.errors import UsageError
from sdsum_core.inputs import Stories
from sdsum_core.model import Model
from sdsum_core.ranking.stored import Trained, with_trained
from sdsum_core.registry import vectors_module
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.seen import Seen
from sdsum_core.selection.budget import budget_for, in_order
from sdsum_core.settings import Limit
from sdsum_core.stories import habits
from sdsum_core.stories.programmes import ProgrammeSample
from sdsum_core.summaries import ROUGE_2
from sdsum_core.training import peaks
from sdsum_core.training.boundaries import BoundaryTraining, learn_habits
from sdsum_core.training.folds import Folds
from sdsum_core.training.options import TrainingOptions
from sdsum_core.training.rankers import RankerTrainer, rankers_of
from sdsum_core.training.sample import draw
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.tfidf import Vocabulary

LEAST_REFERENCES = 3


@dataclass(frozen=True)
class Training:
    model: Model
    archive_size: int
    sample_size: int
    referenced: int  # stories of the sample
    validation: dict[str, Floats]  # by method: a row of `ROUGE_COLUMNS` for each story judged
    inherited: list[str]  # the rankers that are the base model's
    boundaries: BoundaryTraining | None  # None if the archive has too few programmes


def train(
    archive: Iterable[Stories],
    options: TrainingOptions,
    base: Model | None,
    report: Callable[[str], None] = lambda _: None,
) -> Training:
    """Return a new model with its scores in validation.

    `base` is the model to start from and fall back on: the built-in one, or None to start from nothing.
    """
    programmes = ProgrammeSample()
    sample = draw(programmes.passing(archive) if base else archive, options.sample_chars)
    has_reference = np.array([any(r.text.strip() for r in given) for given in sample.stories.references])
    report(f"segmenting {len(sample.stories):,} stories")
    folds = Folds.of(sample.stories.take(np.flatnonzero(has_reference)), options.segmenter)
    others = in_parts(sample.stories.take(np.flatnonzero(~has_reference)))
    batches = [part.batch for part in folds.parts] + [Batch.of(part, options.segmenter) for _, part in others]
    seen = Seen.of(batches) | base.part("seen", Seen) if base else Seen.of(batches)

    # More threads would change the rounding, and with it the model, from one machine to the next.
    with threadpool_limits(1):
        vectors = _learn_vectors(batches, options, report)
        del batches
        model = Model.empty().with_parts({"segmenter": options.segmenter, "seen": seen, **vectors})
        validation: dict[str, Floats] = {}
        learned: dict[str, Trained] = {}
        if has_reference.sum() >= LEAST_REFERENCES:
            validation["lead"] = folds.score(lambda part: in_order(budget_for(part.batch, Limit())))
            for name in vectors:
                report(f"tuning density peaks for {name}")
                for label, (tuning, validation[label]) in peaks.tune(model, name, folds).items():
                    model = model.with_parts({label: tuning})
            trainer = RankerTrainer(model.part("tfidf", Vocabulary), base, options.labelling, report)
            learned, scores = trainer.train(options.rankers, folds)
            validation |= scores
        report("learning story boundaries")
        boundaries = learn_habits(programmes.programmes())
        if boundaries and boundaries.habits:
            model = model.with_parts({habits.PART: boundaries.habits})

    rankers = rankers_of(base) | learned
    model = with_trained(model, rankers).with_default(*_default(validation, "min-risk" in rankers))
    inherited = [method for method in rankers if method not in learned]
    return Training(
        model,
        sample.archive_size,
        len(sample.stories),
        has_reference.sum(),
        validation,
        inherited,
        boundaries,
    )


def _learn_vectors(
    batches: list[Batch], options: TrainingOptions, report: Callable[[str], None]
) -> dict[str, object]:
    if not any(len(batch.words.keys) for batch in batches):
        raise UsageError("the stories hold no words to train on")
    corpus, parts = Corpus.of(batches, options.dimensions, options.embedded_words), {}
    if options.word_vectors:  # first, so that a bad file is refused before the long work
        report(f"reading {options.word_vectors}")
        parts["imported"] = vectors_module("imported").read(options.word_vectors, corpus)
    for name in ("tfidf", *options.vectors):
        report(f"learning {name} from {len(corpus.words):,} words")
        parts[name] = vectors_module(name).learn(corpus)
    return parts


def _default(validation: dict[str, Floats], has_min_risk: bool) -> tuple[str, str]:
    """Return the best method in validation, and the vectors that did best over the methods that take any."""
    scores = {label: rouge[:, ROUGE_2] for label, rouge in validation.items()}
    method, _, vectors = _best(scores, "min-risk" if has_min_risk else "dpc-sum:tfidf").partition(":")
    by_vectors: dict[str, list[Floats]] = {}
    for label in scores:
        if name := label.partition(":")[2]:
            by_vectors.setdefault(name, []).append(scores[label])
    return method, vectors or _best({name: np.mean(own, 0) for name, own in by_vectors.items()}, "tfidf")


def _best(scores: dict[str, Floats], usual: str) -> str:
    """Return the top label if it clearly beats the usual one, else the usual one."""
    # The best of several often beats any one of them by chance, so the test is a strict one.
    top = max(scores, key=lambda label: scores[label].mean(), default=usual)
    return top if usual not in scores or paired_gain(scores[top], scores[usual], 0.98).is_shown else usual
