"""`_rejects/`: the input that is set aside now, from this run and from runs on other input."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

from sdsum.dataset.layout import Dataset
from sdsum.input.faults import Reject
from sdsum.storage import retrying

FOLDER = "_rejects"


def update_rejects(
    dataset: Dataset, name: str, found: Iterable[Reject], settled: Callable[[Reject], bool], dry_run: bool
) -> set[Reject]:
    """List `found` in place of the entries that this run has `settled`, and return those that are new."""
    path, storage, current = dataset.path(f"{FOLDER}/{name}.jsonl"), dataset.storage, set(found)

    def attempt() -> set[Reject]:
        content, version = storage.read(path)
        known = set(_parsed(content or b""))
        listed = current | {reject for reject in known - current if not settled(reject)}
        if listed != known and not dry_run:
            lines = sorted(json.dumps(as_json(reject), ensure_ascii=False) + "\n" for reject in listed)
            if listed:
                storage.write(path, "".join(lines).encode(errors="backslashreplace"), version)
            elif version:
                storage.delete(path, version)
        return current - known

    return retrying(attempt)


def as_json(reject: Reject) -> dict[str, str | None]:
    day = str(reject.broadcast_date) if reject.broadcast_date else None
    return {"file": reject.file, "broadcast_date": day, "story_id": reject.story_id, "reason": reject.reason}


def _parsed(content: bytes) -> Iterable[Reject]:
    for line in content.splitlines():
        with suppress(ValueError, KeyError, TypeError):  # an edited line is found again, as a new fault
            entry = json.loads(line)
            day = entry["broadcast_date"] and date.fromisoformat(entry["broadcast_date"])
            yield Reject(entry["file"], entry["reason"], day, entry["story_id"])
