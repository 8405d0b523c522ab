"""Taking withdrawn speech out of stories before they are summarised.

A withdrawn story may come again under another id, cut in two or joined to its neighbours. So it is looked
for sentence by sentence, and what else a story holds is still published.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdsum.dataset.provenance import text_hashes
from sdsum.dataset.withdrawals import Withdrawal, file_name
from sdsum.input.date_records import day_of
from sdsum.input.grouping import Grouped, Key
from sdsum.input.ingested import FileContents
from sdsum_core.arrays import Bools

OVERLAP_S = 0.5  # a sentence that reaches no further into the story's time is its neighbour's


class Redaction(NamedTuple):
    key: Key  # of the story that lost sentences
    withdrawal: str  # its name


def redact(
    grouped: Grouped, contents: Mapping[str, FileContents], withdrawals: Sequence[Withdrawal], keys: str
) -> tuple[Grouped, list[Redaction]]:
    """Return the stories without withdrawn sentences, and which of them lost any. `keys` are the run's."""
    if not withdrawals:
        return grouped, []
    by_day, by_file = defaultdict(list), defaultdict(list)
    for withdrawal in withdrawals:
        by_day[day_of(withdrawal.broadcast_date)].append(withdrawal)
        for name in withdrawal.files:
            by_file[name].append(withdrawal)
    withdrawn, redactions = np.zeros(len(grouped.sentences), bool), []
    for story, (key, files) in enumerate(zip(grouped.keys, grouped.files, strict=True)):
        notes = [contents[path] for path in files if path in contents]
        names, earlier = list(map(file_name, files)), [name for note in notes for name in note.formerly]
        is_recording = any(note.recording for note in notes)
        # On another date it counts only if `ingest` or a new `--timezone` moved it there, not as a repeat.
        here = by_day[key[0]] + [each for name in earlier for each in by_file[name]]
        redated = [each for name in names for each in by_file[name] if each.keys != keys]
        for withdrawal in {each.name: each for each in here + redated}.values():
            rows = slice(grouped.starts[story], grouped.starts[story + 1])
            [about] = grouped.about[story : story + 1].to_pylist()
            if withdrawal in here and withdrawal.has_id(key[1], about["channel"]):
                found = np.ones(rows.stop - rows.start, bool)
            else:
                is_its_file = is_recording and not {*names, *earlier}.isdisjoint(withdrawal.files)
                is_its_media = withdrawal.media_uri and withdrawal.media_uri == about["media_uri"]
                found = _sentences_of(
                    withdrawal, key[1], grouped.sentences[rows], bool(is_its_file or is_its_media)
                )
            if found.any():
                withdrawn[rows] |= found
                redactions.append(Redaction(key, withdrawal.name))
    return (grouped.without_sentences(withdrawn) if redactions else grouped), redactions


def _sentences_of(
    withdrawal: Withdrawal, story_id: str, sentences: pa.Table, is_its_recording: bool
) -> Bools:
    """Return which of a story's sentences belong to the withdrawn one."""
    texts = sentences["text"].combine_chunks()
    hashes = np.array(text_hashes(texts))
    telling, neighbours = np.isin(hashes, list(withdrawal.telling)), np.isin(hashes, withdrawal.neighbours)
    common_bytes = int(pc.binary_length(texts).to_numpy()[telling].sum())
    found = telling & withdrawal.is_heard_in(story_id, set(hashes.tolist()), common_bytes)
    if withdrawal.span and is_its_recording:
        starts, ends = sentences["start_s"].to_numpy(), sentences["end_s"].to_numpy()
        ends = np.where(np.isnan(ends), starts, ends)
        overlap = np.minimum(ends, withdrawal.span[1]) - np.maximum(starts, withdrawal.span[0])
        found |= (overlap >= np.minimum(OVERLAP_S, (ends - starts) / 2)) & ~neighbours

    # What lies next to its sentences is part of it too: its stock phrases, and where most of the story is
    # here, one new sentence for each that is missing, since those are its corrections.
    known = np.isin(hashes, list(withdrawal.speech))
    heard = len(set(hashes[known].tolist()))
    is_mostly_here = 2 * heard >= len(withdrawal.speech)
    missing = (len(withdrawal.speech) - heard - int((found & ~known).sum())) * is_mostly_here
    for rows in (range(len(found)), reversed(range(len(found)))):
        spare, is_beside = missing, False
        for row in rows:
            if is_beside and not found[row] and (known[row] or (spare > 0 and not neighbours[row])):
                found[row], spare = True, spare - (not known[row])
            is_beside = found[row]
    return found
