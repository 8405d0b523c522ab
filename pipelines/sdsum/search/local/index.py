"""The index in a cache, as a set of packs. The caller holds the cache's lock."""

import datetime
from collections.abc import Iterable, Iterator

import pyarrow as pa
import tantivy

from sdsum.search.documents import Source
from sdsum.search.local.cache import Cache
from sdsum.search.local.packs import SUFFIX, DateRows, Pack, searcher_of
from sdsum.search.syncing import Counts, DateChange, Refusal

# A smaller pack is rewritten sooner, and larger ones are searched sooner. A date is never divided.
WORDS_A_PACK = 1_000_000
WORDS_A_STORY = 50  # what a story costs besides its words


class LocalIndex:
    is_cache = True

    def __init__(self, cache: Cache, identity: str, files: Iterable[str]) -> None:
        """Open the index that has these files, and delete any others, which a stopped run may have left."""
        self._cache, self._identity = cache, identity
        self.packs = [Pack.read(cache.index_folder / name) for name in files if name.endswith(SUFFIX)]
        self.pack_of = {date: pack for pack in self.packs for date in pack.dates}
        self._commit()

    def searcher(self) -> tantivy.Searcher:
        searcher = searcher_of(self._cache.index_folder, self.packs)
        self._cache.close_to_others()
        return searcher

    def counts(self) -> Counts:
        places = (place for pack in self.packs for place in pack.dates.items())
        return {date: {Source(self._identity, stamp): count} for date, (stamp, _, count) in places}

    def sources(self, date: datetime.date) -> dict[str, Source]:
        held = self.pack_of[date].of_date(date)
        return dict.fromkeys(held.rows["story_id"].to_pylist(), Source(self._identity, held.stamp))

    def apply(self, changes: Iterable[DateChange]) -> list[Refusal]:
        """Commit each pack once it is written, so that a stopped build goes on from there."""
        for dates in _in_groups(self._dates_to_pack(changes)):
            self.packs.append(pack := Pack.write(self._cache.index_folder, dates))
            self.pack_of |= dict.fromkeys(pack.dates, pack)
            self._commit()
        self._commit()
        return []

    def _dates_to_pack(self, changes: Iterable[DateChange]) -> Iterator[DateRows]:
        """Yield the changed dates, drop the packs that held them, and yield those packs' other dates."""
        has_new_date = False
        for change in changes:
            old = self.pack_of.pop(change.date, None)
            has_new_date |= old is None
            self.packs = [pack for pack in self.packs if pack is not old]
            if change.rows:  # all of the date's, since a pack has all or none
                yield DateRows(change.date, change.source.stamp, change.rows)
        if has_new_date:  # or each night would leave a pack of its own
            self.packs = [pack for pack in self.packs if 2 * _words(pack.rows) >= WORDS_A_PACK]
        kept = set(self.packs)
        yield from [pack.of_date(date) for date, pack in self.pack_of.items() if pack not in kept]

    def _commit(self) -> None:
        self._cache.keep_only(self._identity, [name for pack in self.packs for name in pack.files])


def _words(rows: pa.Table) -> int:
    return WORDS_A_STORY * len(rows) + sum(filter(None, rows["word_count"].to_pylist()))


def _in_groups(dates: Iterable[DateRows]) -> Iterator[list[DateRows]]:
    group, words = [], 0
    for date in dates:
        group.append(date)
        words += _words(date.rows)
        if words >= WORDS_A_PACK:
            yield group
            group, words = [], 0
    if group:
        yield group
