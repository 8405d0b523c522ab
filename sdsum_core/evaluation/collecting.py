"""Runs methods over stories batch by batch, and keeps only their scores."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from sdsum_core.arrays import Bools, Floats, owners, sums
from sdsum_core.batch import Batch, in_parts
from sdsum_core.errors import UsageError
from sdsum_core.evaluation.examples import ExampleStory, sampled
from sdsum_core.evaluation.labels import DEFAULT, ORACLE
from sdsum_core.evaluation.oracle import oracle
from sdsum_core.evaluation.results import LENGTHS, METRICS, Result
from sdsum_core.inputs import Stories
from sdsum_core.methods import select
from sdsum_core.model import Model
from sdsum_core.scoring.references import Scorer
from sdsum_core.seen import Seen
from sdsum_core.selection.budget import budget_for
from sdsum_core.selection.task import Task
from sdsum_core.settings import Limit, RougeUnit, Settings
from sdsum_core.summaries import ROUGE_2
from sdsum_core.text.joining import join_sentences

_WARM_UP_STORIES, _WARM_UP_SENTENCES = 4, 30


@dataclass
class _MethodTotals:
    """One method's scores so far. F1 is kept for each story, since the intervals need it."""

    f1: list[Floats] = field(default_factory=list)
    rouge_totals: Floats = field(default_factory=lambda: np.zeros(3 * len(METRICS)))
    length_totals: Floats = field(default_factory=lambda: np.zeros(len(LENGTHS)))
    cpu_seconds: float = 0.0

    def add(self, rouge: Floats, lengths: Floats, cpu_seconds: float) -> None:
        self.f1.append(rouge[:, 2::3].copy())
        self.rouge_totals += rouge.sum(0)
        self.length_totals += lengths.sum(0)
        self.cpu_seconds += cpu_seconds

    def result(self, label: str) -> Result:
        f1 = np.concatenate(self.f1)
        means = (self.rouge_totals / len(f1)).tolist()
        return Result(
            label,
            f1=dict(zip(METRICS, f1.T, strict=True)),
            precision=dict(zip(METRICS, means[0::3], strict=True)),
            recall=dict(zip(METRICS, means[1::3], strict=True)),
            length=dict(zip(LENGTHS, (self.length_totals / len(f1)).tolist(), strict=True)),
            cpu_seconds=self.cpu_seconds,
        )


class ScoreCollector:
    """Scores methods on stories with references, skipping those that the model was trained on."""

    def __init__(self, labels: Sequence[str], limit: Limit, rouge_unit: RougeUnit) -> None:
        self._labels, self._limit, self._rouge_unit = labels, limit, rouge_unit
        self._totals: dict[str, _MethodTotals] = defaultdict(_MethodTotals)
        self.scored = self.unreferenced = self.trained_on = 0
        self.examples: list[ExampleStory] = []

    def add(self, archive: Iterable[Stories], model: Model, report: Callable[[str], None]) -> None:
        methods = {label: self._settings(label, model) for label in self._labels}
        is_warm = False
        for stories in archive:
            referenced = with_references(stories)
            self.unreferenced += len(stories) - len(referenced)
            for _, part in in_parts(referenced) if len(referenced) else ():
                part, batch = self._unseen(part, model)
                if not len(part):
                    continue
                if not is_warm:
                    report("loading the methods")
                    self._warm_up(part, model, methods)
                    is_warm = True
                # A waiting thread of the linear algebra library spins, and that would count as CPU time.
                with threadpool_limits(1):
                    self._score(part, batch, model, methods)
                report(f"scored {self.scored:,} stories")

    def results(self) -> dict[str, Result]:
        return {label: totals.result(label) for label, totals in self._totals.items()}

    def _settings(self, label: str, model: Model) -> Settings:
        method, _, vectors = ("" if label == DEFAULT else label).partition(":")
        return model.settings(method, vectors, self._limit, self._rouge_unit)

    def _unseen(self, stories: Stories, model: Model) -> tuple[Stories, Batch]:
        batch = Batch.of(stories, model.segmenter)
        seen = model.part("seen", Seen).holds(batch)
        if not seen.any():
            return stories, batch
        self.trained_on += int(seen.sum())
        unseen = stories.take(np.flatnonzero(~seen))
        return unseen, Batch.of(unseen, model.segmenter)

    def _warm_up(self, stories: Stories, model: Model, methods: Mapping[str, Settings]) -> None:
        """Run each method on a little text, so that imports, compiling and loading are not timed."""
        few = stories.take(np.argsort(-np.diff(stories.starts))[:_WARM_UP_STORIES])
        places = np.arange(len(few.texts)) - few.starts[owners(few.starts)]
        batch = Batch.of(few.keep_sentences(np.flatnonzero(places < _WARM_UP_SENTENCES)), model.segmenter)
        scorer = Scorer.of(batch, self._rouge_unit, model.segmenter)
        for label in (*methods, ORACLE):
            self._choose(batch, scorer, model, methods.get(label))

    def _score(self, stories: Stories, batch: Batch, model: Model, methods: Mapping[str, Settings]) -> None:
        scorer = Scorer.of(batch, self._rouge_unit, model.segmenter)
        _ = batch.terms, batch.positions  # shared, so the first method to ask must not pay for them
        chosen, rouge_2 = {}, {}
        for label in (*methods, ORACLE):
            started = time.process_time()
            chosen[label] = marks = self._choose(batch, scorer, model, methods.get(label))
            cpu_seconds = time.process_time() - started
            rouge = np.hstack([scorer.score(marks), scorer.summary_level(marks)])
            self._totals[label].add(rouge, _lengths(batch, marks), cpu_seconds)
            rouge_2[label] = rouge[:, ROUGE_2]
        self.examples = sampled(self.examples, stories, batch, chosen, rouge_2)
        self.scored += len(batch)

    def _choose(self, batch: Batch, scorer: Scorer, model: Model, settings: Settings | None) -> Bools:
        """Return the sentences that the method chooses, or the oracle if there are no settings."""
        if settings is None:
            return oracle(scorer, budget_for(batch, self._limit))
        return select(Task(batch, model, settings)).chosen


def with_references(stories: Stories) -> Stories:
    return stories.take(np.flatnonzero([bool(given) for given in stories.references]))


def no_references(stories: int) -> UsageError:
    if not stories:
        return UsageError("there are no stories to evaluate on; check the input and its dates")
    return UsageError(
        f"no story has a reference, of {stories:,} read; check the references' story_id and broadcast_date"
    )


def _lengths(batch: Batch, chosen: Bools) -> Floats:
    """Return a row for each story, with its summary's length in each of `LENGTHS`."""
    stories, rows = batch.stories, np.flatnonzero(chosen)
    starts = np.searchsorted(rows, batch.starts)
    words, texts = sums(batch.words.lengths[rows], starts), [stories.texts[row] for row in rows.tolist()]
    chars = [len(join_sentences(texts[begin:end])) for begin, end in pairwise(starts.tolist())]
    seconds = sums(np.maximum(stories.end_s[rows] - stories.start_s[rows], 0), starts)
    return np.column_stack([words / np.maximum(batch.word_counts, 1), words, np.diff(starts), chars, seconds])
