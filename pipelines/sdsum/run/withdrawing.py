"""Withdrawing a story from a dataset, and undoing that."""

import difflib
from datetime import date
from typing import NamedTuple

from sdsum.dataset.layout import Dataset
from sdsum.dataset.partition import read_partition
from sdsum.dataset.upkeep import bring_up_to_date, for_each_date
from sdsum.dataset.withdrawals import (
    TELLING_BYTES,
    Withdrawal,
    bytes_in_common,
    read_withdrawals,
    remove_withdrawn,
    update_withdrawals,
)
from sdsum.run.locking import clear_leftovers
from sdsum_core.errors import UsageError


class Withdrawn(NamedTuple):
    withdrawal: Withdrawal
    is_new: bool


def withdraw(dataset: Dataset, day: date, story_id: str) -> Withdrawn:
    """Remove a story's row and keep it out. This does not wait for a run, which cannot put the row back."""
    name = f"{day}/{story_id}"
    earlier = next((each for each in read_withdrawals(dataset) if each.name == name), None)
    if not earlier:
        _check_stored(dataset, day, story_id)
    clear_leftovers(dataset)  # a killed run may have left the story's text among its working files
    bring_up_to_date(dataset)
    withdrawal = earlier or Withdrawal.of(read_partition(dataset, day)[0], day, story_id)
    # Recorded first, so that if this is killed, the next run removes the row.
    update_withdrawals(dataset, lambda known: [*(each for each in known if each.name != name), withdrawal])
    remove_withdrawn(dataset, [withdrawal])
    return Withdrawn(withdrawal, not earlier)


def undo_withdrawal(dataset: Dataset, day: date, story_id: str) -> None:
    """Let the next run publish the story again."""
    name, names = f"{day}/{story_id}", [each.name for each in read_withdrawals(dataset)]
    if name not in names:
        listed = f"the latest are {', '.join(names[-5:])}" if names else "none is"
        raise UsageError(f"{dataset.root}: story {name} is not withdrawn; {listed}")
    update_withdrawals(dataset, lambda known: [each for each in known if each.name != name])


def repeats_of(dataset: Dataset, withdrawal: Withdrawal) -> list[str]:
    """Return the `DATE/ID` of each published story that has over half of the withdrawn one's sentences.

    On its own date, where headlines quote it, more than a greeting in common is enough.
    """

    def on_date(day: date) -> list[str]:
        partition, speech = read_partition(dataset, day)[0], withdrawal.speech
        found = {
            story_id
            for story_id, made in partition.provenance.items()
            if 2 * len(speech.intersection(made.text_hashes())) > len(speech)
        }
        if day == withdrawal.broadcast_date:
            found |= {
                row["story_id"]
                for row in partition.rows.select(["story_id", "sentences", "transcript"]).to_pylist()
                if bytes_in_common(row, speech) >= TELLING_BYTES
            }
        return [f"{day}/{story_id}" for story_id in sorted(found)]

    return [name for names in for_each_date(dataset, on_date, dataset.dates()) for name in names]


def _check_stored(dataset: Dataset, day: date, story_id: str) -> None:
    story_ids = read_partition(dataset, day)[0].provenance
    if story_id not in story_ids:
        close = difflib.get_close_matches(story_id, story_ids, 1)
        hint = f"did you mean {close[0]!r}?" if close else f"`sdsum show DIR --date {day}` lists the stories"
        raise UsageError(f"{dataset.root} has no story {story_id!r} on {day}; {hint}")
