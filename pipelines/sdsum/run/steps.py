"""The steps of a run, in order. A driver carries them out: in chunks here, or as one job on a cluster."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from sdsum.run import planning

# Takes the job and its inputs. Returns items for later steps, and RunTotals or other items set to one side.
type Step = Callable[..., tuple[Iterable[Any], Iterable[Any]]]


class Driver[Items, Result](Protocol):
    """Runs steps over collections of `Items`, which are lists or PCollections."""

    def once(self, step: Step, *inputs: Items) -> tuple[Items, Items]:
        """Call the step once, with all the items of each input."""

    def each(self, step: Step, items: Items) -> tuple[Items, Items]:
        """Call the step with each item, in any order."""

    def read(self, label: str, batches: Items) -> Items:
        """Read batches of pieces, hold on to their records by date, and return the pieces' digests."""

    def summarize(self, plans: Items) -> Items:
        """Summarise and publish the planned dates from the records that were read, and return the totals."""

    def report(self, *totals: Items) -> Result:
        """Add up the totals, and write the run's report."""


def run_steps[Items, Result](driver: Driver[Items, Result]) -> Result:
    changed, unchanged = driver.once(planning.list_files)
    plans, planned = driver.once(planning.plan_dates, unchanged, driver.read("changed", changed))
    stale, skipped = driver.each(planning.skip_if_done, plans)
    needed, _ = driver.once(planning.unchanged_pieces, unchanged, stale)
    _, checked = driver.once(planning.check_unchanged, unchanged, driver.read("unchanged", needed))
    return driver.report(planned, skipped, checked, driver.summarize(stale))
