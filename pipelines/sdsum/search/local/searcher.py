"""Searching a dataset through its cached index, which is built and refreshed as needed."""

import datetime
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sdsum.console import note
from sdsum.dataset.layout import Dataset
from sdsum.search.local.cache import Cache
from sdsum.search.local.index import LocalIndex
from sdsum.search.local.snapshot import Results, Snapshot
from sdsum.search.queries import Query
from sdsum.search.syncing import Sync
from sdsum.storage import is_local
from sdsum_core.errors import SdsumError

# A local dataset of up to this many dates is listed before every search. Any other is listed less often.
FEW_DATES = 100
_PAUSE_TO_LISTING = 50  # so that listing takes 2% of the time
SHORTEST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 60.0


class Searcher:
    """Searches of one dataset. It may be kept for as long as a server runs, and shared by threads."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._cache = Cache.of(dataset.root)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._listed_at, self._pause_s = 0.0, _LONGEST_PAUSE_S

    def search(self, query: Query) -> Results:
        """Return a page of hits. Each is checked against the dataset, so none is withdrawn or pruned."""
        snapshot = self.current()
        try:
            results = snapshot.search(query)
        except BaseException as error:
            if not _is_damage(error):
                raise
            return self.refresh(rebuild=True).search(query)
        dates = {datetime.date.fromisoformat(hit.document["broadcast_date"]) for hit in results.hits}
        if all(self._token(date) == snapshot.tokens.get(date) for date in dates):
            return results
        return self.refresh().search(query)

    def current(self) -> Snapshot:
        """Return the index, refreshed unless the dataset is large and was listed a moment ago."""
        snapshot = self._snapshot
        if snapshot is None or (len(snapshot.tokens) <= FEW_DATES and is_local(self._dataset.root)):
            return self.refresh()
        return snapshot if time.monotonic() - self._listed_at < 2 * self._pause_s else self.refresh()

    def refresh(self, rebuild: bool = False) -> Snapshot:
        """Bring the index in step with the dataset, and return it."""
        with self._lock, self._cache.locked():
            try:
                self._snapshot = self._refreshed(rebuild)
            except BaseException as error:
                if not _is_damage(error):
                    raise
                self._snapshot = self._rebuilt()
            self._listed_at = time.monotonic()
            return self._snapshot

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        """Keep the index fresh from a thread, so that a server's searches need not wait for that."""
        stopped = threading.Event()

        def keep_fresh() -> None:
            while not stopped.wait(self._pause_s):
                with suppress(SdsumError, OSError):  # the next search meets the fault, and reports it
                    self.refresh()

        self.refresh()
        threading.Thread(target=keep_fresh, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _refreshed(self, rebuild: bool) -> Snapshot:
        started = time.monotonic()
        identity, tokens = self._dataset.identity(), self._dataset.dates()
        pause_s = max((time.monotonic() - started) * _PAUSE_TO_LISTING, SHORTEST_PAUSE_S)
        self._pause_s = min(self._pause_s, pause_s)  # by the quickest listing, since others were held up

        manifest = None if rebuild else self._cache.checked_manifest(identity)
        old = self._snapshot
        if old and manifest and (old.manifest, old.tokens) == (manifest, tokens) and not old.report.faults:
            return old
        if manifest is None:
            self._cache.delete_orphans()
            if tokens:
                note(f"Building the search index in {self._cache.folder}. Later searches use it.")
        index = LocalIndex(self._cache, identity, manifest["files"] if manifest else ())
        report = Sync(self._dataset, identity, index).run(tokens)
        return Snapshot(
            index.searcher(), index.pack_of, tokens, self._cache.checked_manifest(identity), report
        )

    def _rebuilt(self) -> Snapshot:
        try:
            return self._refreshed(rebuild=True)
        except BaseException as error:
            if not _is_damage(error):
                raise
            raise SdsumError(
                f"{self._cache.folder}: the search index can't be written ({error}); "
                "make room there, or set XDG_CACHE_HOME to another folder"
            ) from error

    def _token(self, date: datetime.date) -> str | None:
        file = self._dataset.storage.stat(self._dataset.partition_path(date))
        return file.version if file else None


def _is_damage(error: BaseException) -> bool:
    """tantivy raises ValueError for a bad file, or panics, which has no class that can be imported."""
    if isinstance(error, SdsumError):
        return False
    return isinstance(error, ValueError | KeyError) or type(error).__name__ == "PanicException"
