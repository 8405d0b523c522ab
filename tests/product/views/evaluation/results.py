"""Evaluations with given scores."""

import numpy as np

from sdsum_core.evaluation.results import LENGTHS, METRICS, Evaluation, Result
from sdsum_core.settings import Limit

LEAD, ORACLE = [0.1, 0.2, 0.3, 0.2], [0.6] * 4


def evaluation(scores, default="mrle", seconds=0.002):
    def result(label, f1):
        means = dict.fromkeys(METRICS, 0.5)
        lengths = dict.fromkeys(LENGTHS, 0.105)
        return Result(label, dict.fromkeys(METRICS, np.array(f1)), means, means, lengths, seconds)

    results = {label: result(label, f1) for label, f1 in ({"lead": LEAD, "oracle": ORACLE} | scores).items()}
    return Evaluation(results, default, Limit(), "the-signature", "0123", None, 0, 0, [])
