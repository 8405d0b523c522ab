"""What an evaluation found."""

from dataclasses import dataclass
from functools import cached_property

from sdsum_core.arrays import Floats
from sdsum_core.evaluation.examples import ExampleStory
from sdsum_core.evaluation.labels import LEAD, ORACLE
from sdsum_core.scoring.comparison import Gain, paired_gain
from sdsum_core.settings import Limit

METRICS = ("rouge_1", "rouge_2", "rouge_l", "rouge_lsum")
LENGTHS = ("ratio", "words", "sentences", "chars", "seconds")


@dataclass(frozen=True)
class Result:
    label: str
    f1: dict[str, Floats]  # by METRICS: a score for each story, in the same order for every method
    precision: dict[str, float]  # means, by METRICS
    recall: dict[str, float]
    length: dict[str, float]  # means, by LENGTHS; `seconds` is NaN unless every chosen sentence is timed
    cpu_seconds: float  # for vectors, scores and selection; not for what all methods share

    def mean(self, metric: str = "rouge_2") -> float:
        return float(self.f1[metric].mean())

    def gain_over(self, other: Result, metric: str = "rouge_2") -> Gain:
        return paired_gain(self.f1[metric], other.f1[metric])


@dataclass(frozen=True)
class FoldDetails:
    defaults: list[str]  # the default method of each fold's model
    groups: int | None  # how many there were, if stories were grouped
    base_had_seen: int  # stories that the built-in model learned from; if any, the folds started from nothing


@dataclass(frozen=True)
class Evaluation:
    results: dict[str, Result]  # by label, with lead and the oracle
    default: str  # the label of the model's default, which need not be among the results
    limit: Limit
    signature: str
    model_id: str | None  # None if each fold had a model of its own
    folds: FoldDetails | None
    unreferenced: int  # stories left out because they have no reference
    trained_on: int  # and those left out because the model had seen them
    examples: list[ExampleStory]

    @property
    def lead(self) -> Result:
        return self.results[LEAD]

    @property
    def oracle(self) -> Result:
        return self.results[ORACLE]

    @property
    def stories(self) -> int:
        return len(self.lead.f1["rouge_2"])

    @cached_property
    def ranking(self) -> list[Result]:
        """Every result but the oracle's, from the best ROUGE-2 down."""
        return sorted((r for r in self.results.values() if r is not self.oracle), key=lambda r: -r.mean())

    def milliseconds(self, result: Result) -> float:
        """Return the method's mean CPU time for a story."""
        return 1000 * result.cpu_seconds / self.stories

    def gap_closed(self, result: Result) -> float | None:
        """Return the share of the way from lead to the oracle in ROUGE-2, if the oracle is ahead at all."""
        room = self.oracle.mean() - self.lead.mean()
        return (result.mean() - self.lead.mean()) / room if room > 0 else None
