"""Sentences in any order, and any number of times, to whole stories. Many dates are handled at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdsum.input.date_records import DateRecords, date_of, unpack
from sdsum.input.faults import Reject
from sdsum.input.records import REFERENCES, SENTENCES
from sdsum.input.story_fields import STORY_FIELDS, with_story_fields, with_times
from sdsum_core.arrays import Bools, Floats, Ints, offsets, owners
from sdsum_core.inputs import (
    MAX_SENTENCE_CHARS,
    MAX_STORY_CHARS,
    MAX_STORY_SENTENCES,
    Reference,
    Stories,
    past_limits,
)

_DETAILS = ("start_s", "end_s", "speaker", "confidence")

type Key = tuple[int, str]  # day, story_id


@dataclass(frozen=True)
class Grouped:
    """Sound stories in order of date and id. Story `s` is `sentences[starts[s]:starts[s + 1]]`."""

    starts: Ints
    sentences: pa.Table
    keys: list[Key]
    about: pa.Table  # a row a story: story_id, revision, and the columns of story_fields.py
    incomplete: Bools
    files: list[list[str]]
    references: list[list[Reference]]
    rejects: list[Reject]
    unmatched: list[Key]  # a key for each reference whose story is not in the input
    redacted: frozenset[Key] = frozenset()  # the stories that lost withdrawn sentences

    def stories(self) -> Stories:
        column = self.sentences.column
        prefixes = {day: f"{date_of(day)}/" for day in {day for day, _ in self.keys}}
        return Stories(
            starts=self.starts,
            keys=[prefixes[day] + story_id for day, story_id in self.keys],
            references=self.references,
            texts=_strings(column("text")),
            indexes=column("sentence_index").to_numpy().astype(np.int64),
            speakers=_strings(column("speaker")),
            start_s=column("start_s").to_numpy().astype(float),
            end_s=column("end_s").to_numpy().astype(float),
            confidence=column("confidence").to_numpy().astype(float),
            features=_features(column("features").combine_chunks()),
            about={
                name: _strings(self.about[name]) for name in ("kind", "channel", "programme", "media_uri")
            },
        )

    def without_sentences(self, removed: Bools) -> Grouped:
        """Return the stories less these sentences. A story that loses all of them is left out."""
        sizes = np.diff(self.starts)
        lost = np.add.reduceat(removed.astype(np.int64), self.starts[:-1])
        stays = lost < sizes
        kept, sentences = np.flatnonzero(stays).tolist(), self.sentences.filter(~removed)
        starts, about = offsets((sizes - lost)[stays]), self.about.filter(stays)
        titles = pc.if_else(
            pa.array(lost[stays] > 0), None, about["title"]
        )  # it may tell of what was removed
        about = about.drop_columns(["title", "start_s", "end_s", "media_changes"]).append_column(
            "title", titles
        )
        return replace(
            self,
            starts=starts,
            sentences=sentences,
            keys=[self.keys[s] for s in kept],
            about=with_times(about, sentences, starts),
            incomplete=self.incomplete[stays],
            files=[self.files[s] for s in kept],
            references=[self.references[s] for s in kept],
            redacted=frozenset(self.keys[s] for s in kept if lost[s]),
        )


def group(packed: Sequence[DateRecords], timed_only: bool = False) -> Grouped:
    """Return the sound stories among these records, and a reject for each of the others."""
    table, files = unpack(packed, SENTENCES)
    table, story = _latest_revisions(table)
    starts = _starts(story)
    first_rows = table.select(["broadcast_date", "story_id", "revision"]).take(starts[:-1])
    keys = _keys(first_rows)
    about = first_rows.drop_columns("broadcast_date")
    pairs = np.unique(story * len(files) + table["file"].to_numpy())
    files_of: list[list[str]] = [[] for _ in keys]
    for number, file in zip(*(part.tolist() for part in divmod(pairs, max(len(files), 1))), strict=True):
        files_of[number].append(files[file])

    indexes = table["sentence_index"].fill_null(-1).to_numpy()
    repeated = np.append(False, (story[1:] == story[:-1]) & (indexes[1:] == indexes[:-1]))[: len(story)]
    if repeated.any():
        table = _fullest_copy_first(table, repeated)
    reasons = _conflicts(table, story, indexes, repeated)
    about = with_story_fields(about, table, story)
    if repeated.any():
        table, story, indexes = table.filter(~repeated), story[~repeated], indexes[~repeated]
        starts = _starts(story)
    about = with_times(about, table, starts)
    reasons = _unfit(table, story, starts, timed_only) | reasons

    sizes = np.diff(starts)
    incomplete = (indexes[starts[:-1]] > 1) | (indexes[starts[1:] - 1] - indexes[starts[:-1]] != sizes - 1)
    references = _references(packed)
    joined = [references.pop(key, []) for key in keys]
    sound = np.ones(len(keys), bool)
    sound[list(reasons)] = False
    kept = np.flatnonzero(sound).tolist()
    return Grouped(
        starts=offsets(sizes[sound]),
        sentences=table.filter(sound[story]) if reasons else table,
        keys=[keys[s] for s in kept],
        about=about.filter(sound),
        incomplete=incomplete[sound],
        files=[files_of[s] for s in kept],
        references=[joined[s] for s in kept],
        rejects=[
            Reject(file, reason, date_of(keys[s][0]), keys[s][1])
            for s, reason in sorted(reasons.items())
            for file in files_of[s]
        ],
        unmatched=sorted(key for key, given in references.items() for _ in given),
    )


def _latest_revisions(table: pa.Table) -> tuple[pa.Table, Ints]:
    """Return the rows of each story's highest revision in order, and the number of each row's story.

    Another channel's rows of the same id stay whatever their revision, so that the story is set aside.
    """
    table = table.set_column(table.column_names.index("revision"), "revision", table["revision"].fill_null(0))
    ids = table["story_id"].combine_chunks().dictionary_encode()
    ranks = np.argsort(pc.sort_indices(ids.dictionary).to_numpy())
    days = table["broadcast_date"].cast(pa.int32()).to_numpy().astype(np.int64)
    story = np.unique(days * len(ranks) + ranks[ids.indices.to_numpy()], return_inverse=True)[1]
    revisions = table["revision"].to_numpy()
    highest = np.full(len(story), np.iinfo(np.int64).min)
    np.maximum.at(highest, story, revisions)
    is_latest = revisions == highest[story]
    rows = np.flatnonzero(is_latest | _of_other_channels(table, story, is_latest))
    places = (story << 32) + table["sentence_index"].fill_null(-1).to_numpy()
    rows = rows[np.argsort(places[rows], kind="stable")]
    is_as_given = len(rows) == len(table) and (rows[1:] > rows[:-1]).all()
    return (table if is_as_given else table.take(rows)), story[rows]


def _of_other_channels(table: pa.Table, story: Ints, is_latest: Bools) -> Bools:
    """Return which rows of lower revisions are another channel's story, and no earlier form of this one."""
    if is_latest.all():
        return ~is_latest
    channels = pc.if_else(pc.equal(table["channel"], ""), None, table["channel"]).combine_chunks()
    codes = channels.dictionary_encode().indices.fill_null(-1).to_numpy()
    latest = np.full(len(story), -1)
    np.maximum.at(latest, story[is_latest], codes[is_latest])
    suspects = ~is_latest & (codes >= 0) & (latest[story] >= 0) & (codes != latest[story])
    # A channel's name that was corrected leaves most of the sentences as they were.
    sentences = table["fingerprint"].to_numpy() + story.astype(np.uint64)
    known = np.bincount(story[suspects], np.isin(sentences[suspects], sentences[is_latest]), len(story))
    sizes = (np.bincount(story[rows], minlength=len(story)) for rows in (suspects, is_latest))
    return suspects & (2 * known <= np.minimum(*sizes))[story]


def _starts(story: Ints) -> Ints:
    return offsets(np.bincount(story))


def _fullest_copy_first(table: pa.Table, repeated: Bools) -> pa.Table:
    """Return the table with the copies of each sentence in an order that does not depend on the input's."""
    features = table["features"]
    spelled = (
        [str(sorted(map(str, f))) if f else None for f in features.to_pylist()]
        if features.null_count < len(table)
        else None
    )
    keys = {"sentence": np.cumsum(~repeated), **{name: table[name] for name in (*_DETAILS, *STORY_FIELDS)}}
    ranked = pa.table(keys | ({"features": pa.array(spelled, pa.string())} if spelled else {}))
    return table.take(pc.sort_indices(ranked, [(name, "ascending") for name in ranked.column_names]))


def _conflicts(table: pa.Table, story: Ints, indexes: Ints, repeated: Bools) -> dict[int, str]:
    """Return why stories contradict themselves, by their numbers."""
    reasons = {}
    channels = table["channel"].combine_chunks()
    named = np.flatnonzero(pc.binary_length(channels).fill_null(0).to_numpy())
    codes = channels.dictionary_encode().indices.fill_null(0).to_numpy()[named]
    for place in np.flatnonzero((codes[1:] != codes[:-1]) & (np.diff(story[named]) == 0))[::-1].tolist():
        one, other = (channels[row].as_py() for row in named[place : place + 2].tolist())
        reasons[int(story[named[place]])] = (
            f"the story has two channels, {one[:40]!r} and {other[:40]!r}; "
            "if each channel numbers its own stories, use --field story_id=channel+story_id"
        )
    copies = np.flatnonzero(repeated)
    differs = pc.not_equal(table["text"].take(copies), table["text"].take(copies - 1)).fill_null(False)
    for row in copies[differs.to_numpy()][::-1].tolist():
        reasons.setdefault(
            int(story[row]), f"sentence {indexes[row]} has two texts; give the right one a higher revision"
        )
    for row in np.flatnonzero(table["text"].is_null().to_numpy())[::-1].tolist():
        reasons[int(story[row])] = f"the text of sentence {indexes[row]} is null"
    for number in np.unique(story[indexes < 0]).tolist():
        reasons[number] = "a sentence_index is null, negative or too large"
    return reasons


def _unfit(table: pa.Table, story: Ints, starts: Ints, timed_only: bool) -> dict[int, str]:
    """Return why stories are too large or untimed, by their numbers."""
    reasons = {}
    if timed_only:
        timed = pc.greater_equal(table["end_s"], table["start_s"]).fill_null(False).to_numpy()
        reason = "--max-seconds needs a start_s and a later end_s for every sentence"
        reasons = dict.fromkeys(np.unique(story[~timed]).tolist(), reason)
    # Bytes are cheaper to count than characters, and never fewer.
    sizes = pc.binary_length(table["text"]).fill_null(0).to_numpy()
    large = (np.diff(starts) > MAX_STORY_SENTENCES) | (np.bincount(story, sizes) > MAX_STORY_CHARS)
    large[story[sizes > MAX_SENTENCE_CHARS]] = True
    for number in np.flatnonzero(large).tolist():
        chars = pc.utf8_length(table["text"][starts[number] : starts[number + 1]]).fill_null(0).to_numpy()
        if refusal := past_limits(len(chars), int(chars.sum()), int(chars.max())):
            reasons[number] = refusal
    return reasons


def _references(packed: Sequence[DateRecords]) -> dict[Key, list[Reference]]:
    """Return each story's distinct references that have text, in a fixed order."""
    table, _ = unpack(packed, REFERENCES)
    found: dict[Key, list[Reference]] = {}
    others = (table[name].to_pylist() for name in ("sentence_indexes", "ranked"))
    for key, text, indexes, ranked in zip(_keys(table), _strings(table["text"]), *others, strict=True):
        if text and not text.isspace():
            chosen = indexes and tuple(index for index in indexes if index is not None)
            found.setdefault(key, []).append(Reference(text, chosen or None, bool(ranked)))
    return {key: sorted(set(given), key=repr) if given[1:] else given for key, given in found.items()}


def _keys(table: pa.Table) -> list[Key]:
    days = table["broadcast_date"].cast(pa.int32()).to_numpy().tolist()
    return list(zip(days, _strings(table["story_id"]), strict=True))


def _strings(column: pa.ChunkedArray) -> list[Any]:
    return [None] * len(column) if column.null_count == len(column) else column.to_numpy().tolist()


def _features(column: pa.ListArray) -> dict[str, Floats]:
    if not len(entries := column.flatten()):
        return {}
    rows = owners(offsets(pc.list_value_length(column).fill_null(0).to_numpy()))
    names = entries.field("key").fill_null("").dictionary_encode()
    values = entries.field("value").to_numpy(zero_copy_only=False)
    columns = np.full((len(names.dictionary), len(column)), np.nan)
    columns[names.indices.to_numpy(), rows] = np.where(np.isfinite(values), values, np.nan)
    return dict(sorted(zip(names.dictionary.to_pylist(), columns, strict=True), key=lambda pair: pair[0]))
