"""The counts and faults of some of a run's work. They add up in any order."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Self

from sdsum.input.faults import Reject

MAX_EXAMPLES = 100

# These are the names of the Beam counters too.
COUNTS = (
    "files_listed",
    "files_read",
    "dates_written",
    "dates_unchanged",
    "dates_deferred",
    "stories_read",
    "stories_written",
    "stories_unchanged",
    "stories_outdated",
    "stories_partial",
    "stories_retired",
    "stories_pruned",
    "stories_withdrawn",
    "stories_scored",
    "stories_trained_on",
    "stories_unscored",
    "stories_scores_kept",
    "references_unmatched",
)


@dataclass(frozen=True)
class RunTotals:
    counts: dict[str, int] = field(default_factory=dict)
    rouge_sums: dict[str, float] = field(default_factory=dict)  # over `stories_scored`
    rouge_signature: str = ""
    rejects: list[Reject] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)  # files that are still being written
    unmatched: list[str] = field(default_factory=list)  # the first few
    changes: dict[date, str] = field(default_factory=dict)  # in words for a dry run, else empty strings
    prune_refused: bool = False

    @classmethod
    def total(cls, totals: Iterable[RunTotals]) -> Self:
        parts = list(totals)
        counts: Counter[str] = Counter()
        sums: dict[str, float] = {}
        for part in parts:
            counts.update(part.counts)
            sums |= {name: sums.get(name, 0) + value for name, value in part.rouge_sums.items()}
        return cls(
            dict(counts),
            sums,
            max((part.rouge_signature for part in parts), default=""),
            [reject for part in parts for reject in part.rejects],
            [path for part in parts for path in part.waiting],
            sorted(key for part in parts for key in part.unmatched)[:MAX_EXAMPLES],
            {day: change for part in parts for day, change in part.changes.items()},
            any(part.prune_refused for part in parts),
        )
