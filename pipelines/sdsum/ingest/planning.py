"""Decides which files need ingesting, in what order, and what they take over from the stored ones."""

import datetime
import functools
import hashlib
from collections.abc import Iterator, Sequence

from sdsum.ingest.formats.decoding import check_size
from sdsum.ingest.options import CUTTING, Options, changed_options
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.sources import Sources
from sdsum.ingest.output.stored import StoredDelivery, latest
from sdsum.ingest.paths import names
from sdsum.ingest.report import FileResult
from sdsum.ingest.tasks import Task
from sdsum.ingest.transcripts import is_table
from sdsum.storage import File, storage_for
from sdsum.tables import workbooks

_BLOCK_BYTES = 1 << 20


class Planner:
    def __init__(self, folder: Folder, options: Options, sources: Sources) -> None:
        self._folder, self._options, self._sources = folder, options, sources
        self._best_format: dict[tuple[str, ...], str] = {}  # the first transcript of each folder and stem
        self._first_shared_date = functools.cache(self._find_first_shared_date)

    def check(self, file: File) -> Task | FileResult:
        """Return the task of ingesting the file, or why there is none. Better formats must come first."""
        options, task = self._options, _task_of(file, self._options.encoding)
        if task.source in self._sources.digests:
            return FileResult(file.path, "unchanged")  # it was also listed through a link
        self._sources.digests[task.source] = task.digest
        if not task.is_table:
            self._best_format.setdefault(names.parts(task.source), task.source)

        own = self._folder.deliveries("source", task.source)
        same = next((earlier for earlier in own if self._is_unchanged(task, earlier)), None)
        if (earlier := same or latest(own)) and self._rows_were_deleted(earlier):
            return task._replace(left_rundown=True)
        if same and not options.force:
            return FileResult(
                file.path, "unchanged", recordings=same.header.recordings, unlisted=self._is_unlisted(same)
            )
        if not (own or options.treat_as):
            for later in self._folder.having("outdates", task.source):
                if later.header.outdates[task.source] == task.digest:
                    reason = f"{names.shown(later.header.source)} has replaced it"
                    return FileResult(file.path, "passed over", reason)
        return task

    def rounds(self, tasks: Sequence[Task]) -> Iterator[list[Task]]:
        """Yield the tasks in three rounds. Each must be stored before the next is asked for.

        Lesser formats wait for the best of their stem, and tables for the transcripts that they may correct.
        """
        transcripts = [task for task in tasks if not task.is_table]
        yield [self._with_kept_cut(task) for task in transcripts if self._best_of(task) == task.source]
        lesser = [task for task in transcripts if self._best_of(task) != task.source]
        yield [self._with_kept_cut(self._with_better_format(task)) for task in lesser]
        yield [task for task in tasks if task.is_table]

    def _is_unchanged(self, task: Task, earlier: StoredDelivery) -> bool:
        """Return whether the content and options are as before. A rundown of other files changes nothing."""
        header, options = earlier.header, self._options
        if header.digest != task.digest or not earlier.is_complete:
            return False
        given = options.digests(task.file.path, header.recordings, task.is_table)
        if options.audio and "--audio" not in given and "--audio" not in header.options:
            return False  # so that its lack of audio is reported
        if changed_options(given, header.options):
            return False
        if "--date" in header.options or not earlier.date:
            return True
        # An earlier release may have read the date in its name otherwise.
        return options.date_or_none(task.file.path) in (None, earlier.date)

    def _is_unlisted(self, earlier: StoredDelivery) -> bool:
        """Return whether a rundown listed the file, and this run's rundown does not."""
        rundown, header = self._options.rundown, earlier.header
        if not rundown or "--rundown" not in header.options:
            return False
        return not any(map(rundown.entry, header.recordings))

    def _rows_were_deleted(self, earlier: StoredDelivery) -> bool:
        """Return whether this run's rundown is the file's own without its rows, and not a later night's."""
        if not (earlier.header.rundown and self._is_unlisted(earlier)):
            return False
        first = self._first_shared_date(earlier.header.rundown)
        return first is not None and first <= min(earlier.dates)

    def _find_first_shared_date(self, rundown_digest: str) -> datetime.date | None:
        """Return the first date among the files that both an earlier rundown and this run's list."""
        listed = self._folder.deliveries("rundown", rundown_digest)
        return min((min(one.dates) for one in listed if not self._is_unlisted(one)), default=None)

    def _best_of(self, task: Task) -> str:
        return self._best_format[names.parts(task.source)]

    def _with_better_format(self, task: Task) -> Task:
        if self._folder.having("source", task.source):
            return task
        best = self._best_of(task)
        stored = self._folder.having("source", best)
        current = [file for file in stored if not self._sources.has_changed(file.header)]
        return task._replace(better_format=self._folder.paths(current))

    def _with_kept_cut(self, task: Task) -> Task:
        """Return the task with the stored files of the same content, if nothing calls for another cut."""
        if self._options.force:
            return task
        for earlier in self._folder.deliveries("digest", task.digest):
            header = earlier.header
            is_this_file = header.source == task.source or self._sources.is_gone(header)
            if not (is_this_file and earlier.is_complete) or "--rundown" in header.options:
                continue
            try:
                given = self._options.digests(task.file.path, [task.file.path], is_table=False)
            except ValueError:  # a fault of the rundown, which converting the file reports
                break
            if not changed_options(given, header.options) & CUTTING:
                return task._replace(keep_cut_of=self._folder.paths(earlier.files))
        return task


def _task_of(file: File, encoding: str) -> Task:
    suffix = names.suffix(file.path)
    with storage_for(file.path).open(file.path) as stream:
        head = stream.read(_BLOCK_BYTES)
        table = suffix in workbooks.SUFFIXES or is_table(head, suffix, encoding)
        if not table:
            check_size(head, file.size, suffix)
        digest = hashlib.sha256(head)
        while more := stream.read(_BLOCK_BYTES):
            digest.update(more)
    return Task(file, names.real_path(file.path), digest.hexdigest(), table)
