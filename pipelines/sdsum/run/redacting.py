"""Taking withdrawn speech out of stories before they are summarised.

A withdrawn story may come again under another id, cut in two or joined to its neighbours. So it is looked
for sentence by sentence, and what else a story holds is still published.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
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
    grouped: Grouped, contents: Mapping[str, FileContents], withdrawals: Sequence[Withdrawal]
) -> tuple[Grouped, list[Redaction]]:
    """Return the stories without withdrawn sentences, and which of them lost any."""
    if not withdrawals:
        return grouped, []
    concerning: dict[object, list[Withdrawal]] = {}  # by day, and by file
    for withdrawal in withdrawals:
        for place in (day_of(withdrawal.broadcast_date), *withdrawal.files):
            concerning.setdefault(place, []).append(withdrawal)
    withdrawn, redactions = np.zeros(len(grouped.sentences), bool), []
    for story, (key, files) in enumerate(zip(grouped.keys, grouped.files, strict=True)):
        notes = {path: contents[path] for path in files if path in contents}
        # On another date it counts only if `ingest` moved the recording there, and not as a repeat.
        places = (key[0], *(name for note in notes.values() for name in note.formerly))
        for withdrawal in {w.name: w for place in places for w in concerning.get(place, ())}.values():
            recordings = {
                n for p, note in notes.items() if note.recording for n in (file_name(p), *note.formerly)
            }
            found = _withdrawn_sentences(
                grouped, story, withdrawal, not recordings.isdisjoint(withdrawal.files)
            )
            if found.any():
                withdrawn[grouped.starts[story] : grouped.starts[story + 1]] |= found
                redactions.append(Redaction(key, withdrawal.name))
    return (grouped.without_sentences(withdrawn) if redactions else grouped), redactions


def _withdrawn_sentences(
    grouped: Grouped, story: int, withdrawal: Withdrawal, is_its_recording: bool
) -> Bools:
    sentences = grouped.sentences[grouped.starts[story] : grouped.starts[story + 1]]
    story_id, channel, media_uri = (
        grouped.about[n][story].as_py() for n in ("story_id", "channel", "media_uri")
    )
    if withdrawal.has_id(story_id, channel):
        return np.ones(len(sentences), bool)

    texts = sentences["text"].combine_chunks()
    hashes = np.array(text_hashes(texts))
    telling, neighbours = np.isin(hashes, list(withdrawal.telling)), np.isin(hashes, withdrawal.neighbours)
    common_bytes = int(pc.binary_length(texts).to_numpy()[telling].sum())
    found = telling & withdrawal.is_heard_in(story_id, set(hashes.tolist()), common_bytes)
    if withdrawal.span and (is_its_recording or (media_uri and media_uri == withdrawal.media_uri)):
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
