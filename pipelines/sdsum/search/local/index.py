"""Changing the tantivy index in a cache. The caller holds the cache's lock."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import batched, chain, islice, repeat

import orjson
import tantivy

from sdsum.console import progress
from sdsum.search.documents import Document, Source, document_id, with_terms
from sdsum.search.local.cache import Cache
from sdsum.search.local.schema import SCHEMA, to_document
from sdsum.search.syncing import Change, ChangeResult, Counts

# A stopped build goes on from its last commit. The first commit is small: it has the latest dates, which
# are the likeliest to change, and a change rewrites the segment that its stories are in.
FIRST_COMMIT, LATER_COMMITS = 1_000, 20_000
_STORIES_A_STEP = 500  # of the progress bar
_HEAP_BYTES = 200_000_000


class LocalIndex:
    is_cache = True

    def __init__(self, cache: Cache, identity: str, empty: bool) -> None:
        self._cache, self._identity = cache, identity
        if empty:
            cache.clear()
        self._index = tantivy.Index(SCHEMA, str(cache.index_folder))
        self._index.config_reader("Manual")
        if empty:
            cache.write_manifest(identity)
        self._erase_deleted()  # which a stopped run may have left

    def searcher(self) -> tantivy.Searcher:
        return self._index.searcher()

    def counts(self) -> Counts:
        counts: Counts = defaultdict(dict)
        for version, count in self.searcher().terms_with_prefix("version", ""):
            date, _, stamp = version.partition(" ")
            counts[datetime.date.fromisoformat(date)][Source(self._identity, stamp)] = count
        return dict(counts)

    def sources(self, date: datetime.date) -> dict[str, Source]:
        searcher = self.searcher()
        on_date = tantivy.Query.term_query(SCHEMA, "day", date.toordinal())
        documents = (stored(searcher, address) for address in _addresses(searcher, on_date))
        return {d["story_id"]: Source(d["dataset"], d["stamp"]) for d in documents}

    def apply(self, changes: Iterable[Change]) -> Iterator[ChangeResult]:
        changes = iter(changes)
        replacing = self.searcher().num_docs > 0
        for first, size in zip(changes, chain([FIRST_COMMIT], repeat(LATER_COMMITS)), strict=False):
            with self._writer() as writer:
                for change in chain([first], islice(changes, size - 1)):
                    if replacing:
                        writer.delete_documents_by_term("id", document_id(change.date, change.story_id))
                    if change.document:
                        writer.add_document(to_document(change.document))
                    yield ChangeResult(change)
        self._erase_deleted()

    def _erase_deleted(self) -> None:
        """Take deleted stories' text off the disk.

        tantivy only marks a story as deleted, and can't be told to merge. But it drops a segment that has
        no story left, so the others of each such segment are deleted too, and added again.
        """
        segments = orjson.loads((self._cache.index_folder / "meta.json").read_bytes())["segments"]
        marked = {place for place, segment in enumerate(segments) if segment["deletes"]}
        if not marked:
            return
        searcher = self.searcher()
        addresses = [a for a in _addresses(searcher, tantivy.Query.all_query()) if a.segment_ord in marked]
        with progress("Erasing old text", len(addresses)) as advance, self._writer() as writer:
            for batch in batched(addresses, _STORIES_A_STEP, strict=False):
                for document in with_terms((stored(searcher, a) for a in batch), lambda document: document):
                    story = document_id(document["broadcast_date"], document["story_id"])
                    writer.delete_documents_by_term("id", story)
                    writer.add_document(to_document(document))
                advance(len(batch))

    @contextmanager
    def _writer(self) -> Iterator[tantivy.IndexWriter]:
        writer = self._index.writer(_HEAP_BYTES, num_threads=1)
        try:
            yield writer
        except BaseException:
            writer.rollback()
            writer.garbage_collect_files()
            raise
        else:
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._cache.write_manifest(self._identity)
        self._index.reload()


def stored(searcher: tantivy.Searcher, address: tantivy.DocAddress) -> Document:
    return orjson.loads(searcher.doc(address)["document"][0])


def _addresses(searcher: tantivy.Searcher, query: tantivy.Query) -> list[tantivy.DocAddress]:
    """Return all that match, in the order in which they are stored."""
    count = searcher.search(query, limit=1).count  # type: ignore[attr-defined]
    hits = searcher.search(query, limit=max(count, 1), count=False).hits
    return sorted((address for _, address in hits), key=lambda address: (address.segment_ord, address.doc))
