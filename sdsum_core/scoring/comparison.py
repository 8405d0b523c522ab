"""Whether one method's gain over another, story by story, is more than chance."""

import math
from typing import NamedTuple

from scipy.special import stdtrit

from sdsum_core.arrays import Floats


class Gain(NamedTuple):
    mean: float
    margin: float  # half the width of the interval; infinite for fewer than two stories

    @property
    def is_shown(self) -> bool:
        return self.mean > self.margin


def paired_gain(scores: Floats, baseline: Floats, confidence: float = 0.95) -> Gain:
    """Return the mean of `scores - baseline`, with Student's confidence interval."""
    gains = scores - baseline
    if len(gains) < 2:
        return Gain(float(gains.sum()), math.inf)
    error = gains.std(ddof=1) / math.sqrt(len(gains))
    return Gain(float(gains.mean()), float(stdtrit(len(gains) - 1, (1 + confidence) / 2) * error))
