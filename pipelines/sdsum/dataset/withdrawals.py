"""`_withdrawn.json`: the stories that must stay out of a dataset, and how to know them when they come again.

It holds ids, times, file names and 32-bit hashes of sentences, and none of the text.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, Self

from sdsum.dataset.layout import WITHDRAWN, Dataset
from sdsum.dataset.partition import Partition, rewrite_partition
from sdsum.dataset.provenance import Provenance, text_hashes
from sdsum.dataset.row_settings import keys_of
from sdsum.storage import retrying
from sdsum_core.errors import SdsumError

TELLING_BYTES = 60  # of text in common: about ten words or twenty Han characters, which no greeting has


@dataclass(frozen=True)
class Withdrawal:
    broadcast_date: date
    story_id: str
    channel: str | None
    withdrawn_at: str
    files: list[str]  # as `file_name` gives them
    keys: str  # the RowSettings.keys that gave it its id and date
    media_uri: str | None  # None unless its times tell the story from the others of that media
    span: list[float] | None  # start_s and end_s
    own: list[int]  # text hashes of the sentences that no other story of the date had
    shared: list[int]  # of its other sentences
    neighbours: list[int]  # of the other sentences of its recording
    sharers: list[str]  # the stories that had those

    @classmethod
    def of(cls, partition: Partition, day: date, story_id: str) -> Self:
        """Return the withdrawal of a stored row."""
        times = partition.rows.select(["story_id", "media_uri", "start_s", "end_s", "sentences"]).to_pylist()
        rows = {row["story_id"]: row for row in times}
        speech = {name: row_speech(made, rows[name]) for name, made in partition.provenance.items()}
        made, row, ours = partition.provenance[story_id], rows.pop(story_id), speech.pop(story_id)
        same_media = [
            name for name in rows if row["media_uri"] and rows[name]["media_uri"] == row["media_uri"]
        ]
        same_file = [name for name in rows if set(partition.provenance[name].files) & set(made.files)]
        span = _span(row)
        # Some archives give all stories one address, and time each from its own start.
        starts = [other[0] for name in same_media if (other := _span(rows[name]))]
        has_one_clock = span and all(abs(start - span[0]) > 0.5 for start in starts)
        elsewhere = set().union(*speech.values())
        return cls(
            day,
            story_id,
            made.channel,
            datetime.now(UTC).isoformat(timespec="seconds"),
            [file_name(path) for path in made.files],
            keys_of(made.settings),
            row["media_uri"] if has_one_clock else None,
            span,
            sorted(ours - elsewhere),
            sorted(ours & elsewhere),
            sorted(set().union(*(speech[name] for name in (*same_media, *same_file))) - ours),
            [name for name, theirs in speech.items() if ours & theirs],
        )

    @property
    def name(self) -> str:
        return f"{self.broadcast_date}/{self.story_id}"

    @cached_property
    def speech(self) -> frozenset[int]:
        return frozenset((*self.own, *self.shared))

    @cached_property
    def telling(self) -> frozenset[int]:
        """The sentences by which the story is known: its own, or if it was wholly a repeat, all."""
        return frozenset(self.own or self.shared)

    def has_id(self, story_id: str, channel: str | None) -> bool:
        return story_id == self.story_id and not (channel and self.channel and channel != self.channel)

    def is_heard_in(self, story_id: str, speech: set[int], common_bytes: int = 0) -> bool:
        """Return whether a story has more of the withdrawn one than a stock phrase.

        `common_bytes` is the size of the sentences that it has of `telling`, where that is known.
        """
        common = len(speech & self.telling)
        if not common or (not self.own and story_id in self.sharers):
            return False
        enough = min(len(speech), len(self.telling), max(2, len(self.telling) / 2))
        return common >= enough or common_bytes >= TELLING_BYTES


def file_name(path: str) -> str:
    """Return the `DATE/NAME.avro` of an ingested file, which stays the same if its folder is moved."""
    return "/".join(path.split("/")[-2:])


def row_speech(made: Provenance, row: dict[str, Any]) -> set[int]:
    """Return the text hashes of a row's story. Without a fingerprint, only its summary's are known."""
    if hashes := made.text_hashes():
        return set(hashes)
    return set(text_hashes([sentence["text"] for sentence in row["sentences"]]))


def bytes_in_common(row: dict[str, Any], hashes: frozenset[int]) -> int:
    """Return the size of the sentences that a row shows and whose texts have these hashes."""
    texts = list({sentence["text"] for sentence in row["transcript"] or row["sentences"]})
    return sum(
        len(text.encode()) for text, hashed in zip(texts, text_hashes(texts), strict=True) if hashed in hashes
    )


def _span(row: dict[str, Any]) -> list[float] | None:
    """Return when the story was said. A row of format 1 has only the times of its summary."""
    times = [
        t for part in (row, *row["sentences"]) for t in (part["start_s"], part["end_s"]) if t is not None
    ]
    return [min(times), max(times)] if times else None


def withdrawn_rows(partition: Partition, day: date, withdrawals: Iterable[Withdrawal]) -> set[str]:
    """Return the ids of the rows that are, or hold much of, a withdrawn story."""
    if not (of_date := [withdrawal for withdrawal in withdrawals if withdrawal.broadcast_date == day]):
        return set()
    found = set()
    rows = partition.rows.select(["sentences", "transcript"]).to_pylist()
    for (story_id, made), row in zip(partition.provenance.items(), rows, strict=True):
        speech = row_speech(made, row)
        weight = 1 if made.sentences else 2  # a row with no fingerprint shows only a sample of its speech
        for each in of_date:
            common_bytes = weight * bytes_in_common(row, each.telling)
            if each.has_id(story_id, made.channel) or each.is_heard_in(story_id, speech, common_bytes):
                found.add(story_id)
    return found


def remove_withdrawn(dataset: Dataset, withdrawals: Sequence[Withdrawal]) -> None:
    """Remove the withdrawn stories' rows, if any are still there."""
    for day in {withdrawal.broadcast_date for withdrawal in withdrawals}:

        def without_them(partition: Partition, day: date = day) -> Partition:
            found = withdrawn_rows(partition, day, withdrawals)
            return partition.without(found) if found else partition

        rewrite_partition(dataset, day, without_them)


def read_withdrawals(dataset: Dataset) -> list[Withdrawal]:
    return _parsed(dataset, dataset.withdrawal_entries()[0])


def update_withdrawals(dataset: Dataset, change: Callable[[list[Withdrawal]], list[Withdrawal]]) -> None:
    def attempt() -> None:
        entries, version = dataset.withdrawal_entries()
        lines = [
            json.dumps(asdict(withdrawal), default=str) for withdrawal in change(_parsed(dataset, entries))
        ]
        content = "[\n" + ",\n".join(lines) + "\n]\n"
        dataset.storage.write(dataset.path(WITHDRAWN), content.encode(), replacing=version)

    retrying(attempt)


def _parsed(dataset: Dataset, entries: list[dict[str, Any]]) -> list[Withdrawal]:
    try:
        return [Withdrawal(**entry) for entry in entries]
    except TypeError as error:
        raise SdsumError(f"{dataset.path(WITHDRAWN)}: damaged ({error}); restore it from a backup") from error
