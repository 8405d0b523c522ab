"""Where the marks of the page's charts lie. A place is a percentage of the chart's width."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from sdsum_core.evaluation.results import Result

_MOST_STEPS = 5
_LEAST_SPAN = 0.01


@dataclass(frozen=True)
class Axis:
    ticks: list[float]  # the first and the last are its ends
    is_logarithmic: bool = False

    @classmethod
    def linear(cls, values: Iterable[float]) -> Self:
        """Return an axis that covers the values with round ticks, one of them zero."""
        finite = [0, *filter(math.isfinite, values)]
        low, high = min(finite), max(*finite, min(finite) + _LEAST_SPAN)
        least = (high - low) / _MOST_STEPS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        return cls([round(n * step, 9) for n in range(math.floor(low / step), math.ceil(high / step) + 1)])

    @classmethod
    def logarithmic(cls, values: Iterable[float], least: float) -> Self:
        """Return an axis whose ticks are powers of ten, from `least`, which must be one."""
        first, last = round(math.log10(least)), math.ceil(math.log10(max(10 * least, *values)))
        return cls([10.0**power for power in range(first, last + 1)], True)

    def place(self, value: float) -> float:
        """Return a value's place. One that is off the axis lies at its end."""
        low, high = self.ticks[0], self.ticks[-1]
        value = min(max(value, low), high)
        if self.is_logarithmic:
            low, high, value = map(math.log, (low, high, value))
        return round(100 * (value - low) / (high - low), 2)


class Record(NamedTuple):
    """The shares of the stories in which a method's ROUGE-2 is above, level with and below another's."""

    better: float
    level: float
    worse: float

    @classmethod
    def of(cls, result: Result, other: Result) -> Self:
        gains = result.f1["rouge_2"] - other.f1["rouge_2"]
        return cls(float((gains > 0).mean()), float((gains == 0).mean()), float((gains < 0).mean()))
