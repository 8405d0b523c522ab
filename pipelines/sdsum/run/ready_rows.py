"""Publishing rows that a user's own pipeline has made, through the same merge as the command."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import groupby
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
from sdsum.storage import ConflictError, retrying
from sdsum.storage.models import ModelLocation
from sdsum_core.inputs import MAX_STORY_SENTENCES
from sdsum_core.registry import METHODS
from sdsum_core.settings import DEFAULT_LIMIT, Settings
from sdsum_core.stories.segments import KINDS

type Row = Mapping[str, Any]
type DatedRow = tuple[date, Row]
type MadeWith = tuple[ModelLocation, Settings]

_MAY_BE_NULL = {"channel", "programme", "language", "media_uri", "title", "start_s", "end_s"}
_MAY_BE_NULL |= {"transcript", "media_changes"}
_REQUIRED = [name for name in SCHEMA.names if name not in _MAY_BE_NULL and not name.startswith("rouge_")]


def publish_rows(
    dataset: Dataset, rows: Sequence[DatedRow], made_with: MadeWith | None = None
) -> list[Reject]:
    """Merge rows into their dates, and return those that were kept out.

    The dataset is made or migrated first. `made_with` tells what rows do not show, such as their limit.
    """
    newest, rejects = _newest(rows)
    if not newest:
        return rejects
    chosen = [row for _, row in newest]
    stored = retrying(lambda: _remember_settings(dataset, chosen, made_with))
    bring_up_to_date(dataset)

    @cache
    def settings_of(model_id: str, method: str, transcripts: bool) -> RowSettings:
        settings = replace(made_with[1] if made_with else stored.settings, method=method)
        return RowSettings(model_id, settings, transcripts, stored.keys)

    table, withdrawals, offers = pa.Table.from_pylist(chosen, SCHEMA), read_withdrawals(dataset), []
    for day, places in groupby(range(len(newest)), lambda place: newest[place][0]):
        provenance = {}
        for place in places:
            row = chosen[place]
            settings = settings_of(row["model_id"], row["method"], bool(row["transcript"]))
            provenance[row["story_id"]] = _provenance(row, settings)
        offered = Partition(
            table[place + 1 - len(provenance) : place + 1], provenance, {}, settings.to_json()
        )
        withdrawn = sorted(withdrawn_rows(offered, day, withdrawals))
        rejects += [Reject("", "it is, or holds, a withdrawn story", day, story_id) for story_id in withdrawn]
        offers.append(Offer(day, offered.without(withdrawn) if withdrawn else offered))
    return rejects + publish(dataset, offers).rejects


def _newest(rows: Sequence[DatedRow]) -> tuple[list[DatedRow], list[Reject]]:
    """Return one row for each story, in order of date and id, and rejects for rows that cannot be used.

    The highest revision wins, then the most sentences, then the last.
    """
    rejects, best = [], dict[tuple[date, str], Row]()
    for (day, given), row in zip(rows, _converted([row for _, row in rows]), strict=True):
        if isinstance(row, str):
            rejects.append(Reject("", f"not a summary row: {row}", day, str(given.get("story_id") or "")))
            continue
        earlier = best.get((day, row["story_id"]), row)
        if row["channel"] and earlier["channel"] and row["channel"] != earlier["channel"]:
            rejects.append(Reject("", "two channels have a story of this id", day, row["story_id"]))
        elif (row["revision"], row["sentence_count"]) >= (earlier["revision"], earlier["sentence_count"]):
            best[day, row["story_id"]] = row
    return [(key[0], best[key]) for key in sorted(best)], rejects


def _converted(rows: Sequence[Row]) -> Iterator[Row | str]:
    """Yield each row with the columns and types of the dataset, or why it cannot be stored."""
    try:
        converted = pa.array(list(map(dict, rows)), pa.struct(SCHEMA)).to_pylist()
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError) as error:
        if len(rows) == 1:
            yield str(error)
        else:  # close in on the rows at fault
            yield from _converted(rows[: len(rows) // 2])
            yield from _converted(rows[len(rows) // 2 :])
    else:
        yield from (_fault(row) or row for row in converted)


def _fault(row: Row) -> str | None:
    if missing := [name for name in _REQUIRED if row[name] is None]:
        return f"it has no {', '.join(missing)}"
    if (
        not row["story_id"]
        or row["kind"] not in KINDS
        or not 0 < row["sentence_count"] <= MAX_STORY_SENTENCES
    ):
        return "its story_id, kind or sentence_count cannot be used"
    sentences = [*row["sentences"], *(row["transcript"] or ())]
    if not all(
        part and part["text"] is not None and part["sentence_index"] is not None for part in sentences
    ):
        return "a sentence has no text or no sentence_index"
    return None


def _remember_settings(dataset: Dataset, rows: Sequence[Row], made_with: MadeWith | None) -> RowSettings:
    """Return the dataset's settings. A new dataset takes those of the rows."""
    stored, version = read_settings(dataset)
    transcripts = any(row["transcript"] for row in rows)
    if not stored:
        return _create(dataset, rows[0], transcripts, made_with)
    ours = stored.rows
    differs = any((row["model_id"], row["method"]) != (ours.model_id, ours.settings.method) for row in rows)
    differs |= bool(made_with and made_with[1] != ours.settings)
    updated = replace(
        stored,
        rows=replace(ours, transcripts=ours.transcripts or transcripts),  # so that they can be turned off
        pending=stored.pending._replace(old_rows=stored.pending.old_rows or differs),
    )
    if updated != stored:
        write_settings(dataset, updated, version)
    return ours


def _create(dataset: Dataset, row: Row, transcripts: bool, made_with: MadeWith | None) -> RowSettings:
    model, settings = made_with or (
        ModelLocation.find(None),
        Settings(row["method"], None, DEFAULT_LIMIT, "char"),
    )
    if row["model_id"] == model.manifest.model_id and settings.method in METHODS:
        choices = Choices(
            model.folder,
            settings.method,
            settings.vectors,
            settings.limit,
            settings.rouge_unit,
            transcripts=transcripts,
        )
        decision = decide(dataset, choices, force=True)
        if decision.before:  # another worker has made it meanwhile
            raise ConflictError(dataset.root)
        adopt(dataset, decision)
        return decision.settings.rows
    ours = RowSettings(row["model_id"], settings, transcripts)  # `sdsum summarize` will ask for the model
    write_settings(dataset, StoredSettings(uuid.uuid4().hex, ours, (), Fields()), None)
    return ours


def _provenance(row: Row, settings: RowSettings) -> Provenance:
    """Return as much of a row's provenance as the row itself shows."""
    fingerprint, indexes = bytes(4 * row["sentence_count"]), []
    if transcript := row["transcript"]:
        indexes = [sentence["sentence_index"] for sentence in transcript]
        texts = pa.array([sentence["text"] for sentence in transcript], pa.string())
        fingerprint = hash_rows([pa.array(indexes, pa.int32()), texts]).astype("<u4").tobytes()
    incomplete = "incomplete" in row["flags"]
    return Provenance(
        row["revision"], incomplete, fingerprint, (), settings.text, row["channel"], 0, indexes or 0
    )
