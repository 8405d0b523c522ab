"""Where things lie in a dataset, and reading it."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from sdsum.dataset import DESCRIPTION
from sdsum.dataset.schema import SCHEMA, with_all_columns
from sdsum.storage import Storage, absolute, storage_for
from sdsum_core.errors import SdsumError, UsageError

FORMAT = 2
WITHDRAWN = "_withdrawn.json"
_PARTITION = re.compile(r"broadcast_date=(\d{4}-\d\d-\d\d)/summaries\.parquet")


@dataclass(frozen=True)
class Dataset:
    root: str

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        """Return the dataset in this folder, even if it has no dates left. Any other folder is refused."""
        dataset = cls(absolute(folder))
        dataset.identity()
        return dataset

    @property
    def storage(self) -> Storage:
        return storage_for(self.root)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def partition_path(self, day: date) -> str:
        return self.path(f"broadcast_date={day}/summaries.parquet")

    def identity(self) -> str:
        """Return the random name that the first run gave the dataset."""
        description, _ = self.description()
        if description is None:
            raise UsageError(
                f"{self.root}: not a dataset (no {DESCRIPTION}); give the --output of `sdsum summarize`"
            )
        return str(description["id"])

    def description(self) -> tuple[dict[str, Any] | None, str | None]:
        """Return the content of `_dataset.json`, and the version of that file."""
        path = self.path(DESCRIPTION)
        content, version = self.storage.read(path)
        if content is None:
            return None, None
        try:
            description = json.loads(content)
            check_format(path, description["format"])
            if not isinstance(description["id"], str):
                raise TypeError("its id is not text")
        except (ValueError, KeyError, TypeError) as error:
            raise SdsumError(f"{path}: damaged ({error!r}); restore it from a backup") from error
        return description, version

    def withdrawn(self) -> set[tuple[date, str]]:
        """Return the date and id of each story that is withdrawn."""
        return {(entry["broadcast_date"], entry["story_id"]) for entry in self.withdrawal_entries()[0]}

    def withdrawal_entries(self) -> tuple[list[dict[str, Any]], str | None]:
        """Return the content of `_withdrawn.json`, and the version of that file."""
        path = self.path(WITHDRAWN)
        content, version = self.storage.read(path)
        try:
            entries = [] if content is None else json.loads(content)
            return [e | {"broadcast_date": date.fromisoformat(e["broadcast_date"])} for e in entries], version
        except (ValueError, KeyError, TypeError) as error:
            raise SdsumError(f"{path}: damaged ({error!r}); restore it from a backup") from error

    def dates(self) -> dict[date, str]:
        """Return the published dates in order, each with a token that changes whenever it is written."""
        found = {}
        for file in self.storage.walk(self.root, "broadcast_date="):
            if match := _PARTITION.fullmatch(file.path, len(self.root) + 1):
                found[date.fromisoformat(match[1])] = file.version
        return dict(sorted(found.items()))

    def rows(self, day: date, columns: Sequence[str] | None = None) -> pa.Table | None:
        """Return one date's rows by `story_id`, with the columns of format 2; None if it is not published."""
        path = self.partition_path(day)
        content, _ = self.storage.read(path)
        if content is None:
            return None
        with parsing(path):
            reader = pq.ParquetReader()  # ParquetFile around it would add a quarter to a small file's time
            reader.open(pa.BufferReader(content), pre_buffer=False)
            names = columns or SCHEMA.names
            leaves = [place for place, leaf in enumerate(reader.column_paths) if leaf[0] in names]
            return with_all_columns(reader.read_all(leaves or [0], use_threads=False), names)


def check_format(path: str, found: int) -> None:
    if found > FORMAT:
        raise SdsumError(f"{path}: written by a later release (format {found}); upgrade sdsum")


@contextmanager
def parsing(path: str) -> Iterator[None]:
    """Turn any fault in parsing a date's file, which is already in memory, into a message."""
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise SdsumError(
            f"{path}: damaged, or not written by sdsum ({error}); move it away and summarise that date again"
        ) from error
