"""Publishing rows that a user's own pipeline has made, through the same merge as the command."""

import json
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import pyarrow as pa

from sdsum.dataset.layout import Dataset
from sdsum.dataset.partition import Partition
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.schema import SCHEMA
from sdsum.dataset.stored_settings import (
    Choices,
    StoredSettings,
    adopt,
    decide,
    read_settings,
    write_settings,
)
from sdsum.dataset.upkeep import bring_up_to_date
from sdsum.dataset.withdrawals import read_withdrawals, withdrawn_rows
from sdsum.input.faults import Reject
from sdsum.input.hashing import hash_rows
from sdsum.input.options import Fields
from sdsum.run.publishing import Offer, publish
from sdsum.storage import retrying
from sdsum.storage.models import ModelLocation
from sdsum_core.inputs import MAX_STORY_SENTENCES
from sdsum_core.registry import METHODS
from sdsum_core.settings import DEFAULT_LIMIT, Settings
from sdsum_core.stories.segments import KINDS

type Row = Mapping[str, Any]

_MAY_BE_NULL = {"channel", "programme", "language", "media_uri", "title", "start_s", "end_s"}
_MAY_BE_NULL |= {"transcript", "media_changes"}
_REQUIRED = [name for name in SCHEMA.names if name not in _MAY_BE_NULL and not name.startswith("rouge_")]


def publish_rows(dataset: Dataset, day: date, rows: Iterable[Row]) -> list[Reject]:
    """Merge rows into a date, and return those that were kept out. The dataset is made or migrated first.

    Of several rows of one story, the highest revision wins, then the most sentences, then the last.
    """
    rejects, best = [], dict[str, Row]()
    for row in rows:
        if fault := _fault(row):
            rejects.append(Reject("", f"not a summary row: {fault}", day, str(row.get("story_id") or "")))
        elif _clash(row, earlier := best.get(row["story_id"], row)):
            rejects.append(Reject("", "two channels have a story of this id", day, row["story_id"]))
        elif _rank(row) >= _rank(earlier):
            best[row["story_id"]] = row
    if not best:
        return rejects
    chosen = [best[story_id] for story_id in sorted(best)]
    retrying(lambda: _describe(dataset, chosen[0], any(row.get("transcript") for row in chosen)))
    bring_up_to_date(dataset)
    provenance = {row["story_id"]: _provenance(row) for row in chosen}
    about = json.loads(provenance[min(provenance)].settings)
    offered = Partition(pa.Table.from_pylist(chosen, SCHEMA), provenance, {}, about)
    withdrawn = withdrawn_rows(offered, day, read_withdrawals(dataset))
    rejects += [
        Reject("", "it is, or holds, a withdrawn story", day, story_id) for story_id in sorted(withdrawn)
    ]
    return rejects + publish(dataset, [Offer(day, offered.without(withdrawn))]).rejects


def _fault(row: Row) -> str | None:
    if missing := [name for name in _REQUIRED if row.get(name) is None]:
        return f"it has no {', '.join(missing)}"
    try:
        [stored] = pa.array([dict(row)], pa.struct(SCHEMA)).to_pylist()
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError) as error:
        return str(error)
    if (
        not stored["story_id"]
        or stored["kind"] not in KINDS
        or not 0 < stored["sentence_count"] <= MAX_STORY_SENTENCES
    ):
        return "its story_id, kind or sentence_count cannot be used"
    sentences = [*stored["sentences"], *(stored["transcript"] or ())]
    if not all(
        part and part["text"] is not None and part["sentence_index"] is not None for part in sentences
    ):
        return "a sentence has no text or no sentence_index"
    return None


def _rank(row: Row) -> tuple[int, int]:
    return row["revision"], row["sentence_count"]


def _clash(row: Row, other: Row) -> bool:
    return bool(row.get("channel") and other.get("channel") and row["channel"] != other["channel"])


def _describe(dataset: Dataset, row: Row, has_transcripts: bool) -> None:
    """Make `_dataset.json` if there is none, with as much of the settings as a row shows."""
    stored, version = read_settings(dataset)
    if stored:
        if has_transcripts and not stored.rows.transcripts:  # or `--no-transcripts` would not remove them
            write_settings(dataset, replace(stored, rows=replace(stored.rows, transcripts=True)), version)
    elif row["model_id"] == ModelLocation.find(None).manifest.model_id and row["method"] in METHODS:
        adopt(
            dataset, decide(dataset, Choices(method=row["method"], transcripts=has_transcripts), force=False)
        )
    else:  # `sdsum summarize` will ask for the model
        rows = RowSettings(
            row["model_id"], Settings(row["method"], None, DEFAULT_LIMIT, "char"), has_transcripts
        )
        write_settings(dataset, StoredSettings(uuid.uuid4().hex, rows, (), Fields()), None)


def _provenance(row: Row) -> Provenance:
    """Return as much of a row's provenance as the row itself shows."""
    settings = {"model_id": row["model_id"], "method": row["method"]}
    fingerprint, indexes = bytes(4 * row["sentence_count"]), []
    if transcript := row.get("transcript"):
        indexes = [sentence["sentence_index"] for sentence in transcript]
        texts = pa.array([sentence["text"] for sentence in transcript], pa.string())
        fingerprint = hash_rows([pa.array(indexes, pa.int32()), texts]).astype("<u4").tobytes()
        settings["transcripts"] = True
    incomplete, text = "incomplete" in row["flags"], json.dumps(settings)
    return Provenance(row["revision"], incomplete, fingerprint, (), text, row.get("channel"), 0, indexes or 0)
