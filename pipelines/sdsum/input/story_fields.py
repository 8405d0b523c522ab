"""What is said of a whole story, gathered from its sentences: channel, title, kind, times and media."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdsum_core.arrays import Ints, offsets, owners
from sdsum_core.stories.segments import KINDS

STORY_FIELDS = ("channel", "programme", "language", "media_uri", "title", "kind")


def with_story_fields(stories: pa.Table, sentences: pa.Table, story: Ints) -> pa.Table:
    """Return the stories with the first value that their sentences give for each of STORY_FIELDS."""
    for name in STORY_FIELDS:
        given = _first_given(sentences[name], story, len(stories))
        stories = stories.append_column(name, _known_kinds(given) if name == "kind" else given)
    return stories


def with_times(stories: pa.Table, sentences: pa.Table, starts: Ints) -> pa.Table:
    """Return the stories with `start_s`, `end_s` and `media_changes`."""
    story, media = owners(starts), sentences["media_uri"].combine_chunks()
    named = np.flatnonzero(pc.binary_length(media).fill_null(0).to_numpy())
    uris = media.take(named)
    differs = pc.not_equal(uris[1:], uris[:-1]).to_numpy(zero_copy_only=False)
    changes = named[1:][differs & (np.diff(story[named]) == 0)]
    counts = np.bincount(story[changes], minlength=len(stories))
    for name, extreme, ends in (("start_s", np.fmin, starts[:-1]), ("end_s", np.fmax, starts[1:] - 1)):
        times = sentences[name].to_numpy()
        # Times in different files cannot be compared, so there the first and the last sentence decide.
        times = np.where(counts > 0, times[ends], extreme.reduceat(times, starts[:-1]))
        stories = stories.append_column(name, pa.array(times, pa.float64(), from_pandas=True))
    indexes = sentences["sentence_index"].combine_chunks().take(changes)
    entries = pa.StructArray.from_arrays([indexes, media.take(changes)], ["sentence_index", "media_uri"])
    column = pa.ListArray.from_arrays(offsets(counts).astype(np.int32), entries, mask=pa.array(counts == 0))
    return stories.append_column("media_changes", column)


def _first_given(column: pa.ChunkedArray, story: Ints, stories: int) -> pa.ChunkedArray:
    rows = np.flatnonzero(pc.binary_length(column).fill_null(0).to_numpy())
    rows = rows[np.diff(story[rows], prepend=-1) > 0]
    firsts = np.full(stories, -1)
    firsts[story[rows]] = rows
    return column.take(pa.array(firsts, mask=firsts < 0))


def _known_kinds(kinds: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return `story` for any other value: an archive's own `kind`, such as `news`, must hide nothing."""
    kinds = pc.utf8_lower(pc.utf8_trim_whitespace(kinds))
    return pc.if_else(pc.is_in(kinds, pa.array(KINDS)), kinds, KINDS[0])
