"""Training the rankers, and deciding for each whether it replaces the base model's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.model import Model
from sdsum_core.ranking.examples import Examples, held_out_features
from sdsum_core.ranking.labels import LabelledBatch
from sdsum_core.ranking.stored import Trained, trained_in
from sdsum_core.registry import METHODS, method_module
from sdsum_core.scoring.comparison import paired_gain
from sdsum_core.seen import Seen
from sdsum_core.selection.budget import budget_for
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2
from sdsum_core.training.folds import Folds
from sdsum_core.vectors.tfidf import Vocabulary


def rankers_of(model: Model | None) -> dict[str, Trained]:
    names = [name for name, method in METHODS.items() if method.trained]
    return {name: trained_in(model, name) for name in names if name in model} if model else {}


@dataclass(frozen=True)
class RankerTrainer:
    vocabulary: Vocabulary
    base: Model | None
    labelling: int
    report: Callable[[str], None]

    def train(self, methods: Sequence[str], folds: Folds) -> tuple[dict[str, Trained], dict[str, Floats]]:
        """Return the rankers that should replace the base's, and each method's ROUGE in validation."""
        scores: dict[str, list[Floats]] = {method: [] for method in methods}
        # With plenty to learn from, weights that suit other kinds of story only hold a ranker back.
        starts = {} if folds.is_plenty else rankers_of(self.base)
        for number, fold in enumerate(folds.judged, 1):
            self.report(f"validating the rankers, fold {number} of {len(folds.judged)}")
            learned = self._learn(methods, folds.outside(fold), starts)
            for method, rouge in _score(learned, folds.inside(fold)).items():
                scores[method].append(rouge)
        own = {method: np.concatenate(parts) for method, parts in scores.items()}

        inherited = {
            method: t for method, t in rankers_of(self.base).items() if method in {*methods, "min-risk"}
        }
        judged = [part for fold in folds.judged for part in folds.inside(fold)]
        theirs = _score(inherited, judged, self.base.part("seen", Seen)) if self.base else {}
        better = [m for m in methods if m not in theirs or _is_better(own[m], theirs[m], folds.is_plenty)]
        self.report("training the rankers")
        return self._learn(better, folds.parts, starts), theirs | {method: own[method] for method in better}

    def _learn(
        self, methods: Sequence[str], parts: list[LabelledBatch], starts: dict[str, Trained]
    ) -> dict[str, Trained]:
        if not methods:
            return {}
        # Weights serve as a start only under the scaling that they were learned with.
        scaling = next((trained.tables.scaling for trained in starts.values()), None)
        weights = {method: t.ranker for method, t in starts.items() if t.tables.scaling is scaling}
        examples = replace(Examples.of(parts, self.vocabulary, scaling), labelling=self.labelling)
        return {
            m: Trained(method_module(m).learn(examples, weights.get(m)), examples.tables) for m in methods
        }


def _is_better(own: Floats, theirs: Floats, is_plenty: bool) -> bool:
    """Return whether to keep the new ranker. With plenty of references, it also wins a tie."""
    gain = paired_gain(own[:, ROUGE_2], theirs[:, ROUGE_2])
    return gain.mean > -gain.margin if is_plenty else gain.is_shown


def _score(
    rankers: dict[str, Trained], parts: list[LabelledBatch], seen: Seen | None = None
) -> dict[str, Floats]:
    """Return each ranker's ROUGE by story. Counts from a story that they have `seen` are left out."""
    scores: dict[str, list[Floats]] = {method: [] for method in rankers}
    for part in parts:
        counted: Bools = seen.holds_as_is(part.batch) if seen else np.zeros(len(part.batch), bool)
        features_by_tables: dict[int, BatchFeatures] = {}
        for method, (ranker, tables) in rankers.items():
            features = features_by_tables.setdefault(id(tables), held_out_features(part, tables, counted))
            scores[method].append(
                part.scorer.score(ranker.choose(features, budget_for(part.batch, Limit())).chosen)
            )
    return {method: np.concatenate(rouge) for method, rouge in scores.items()}
