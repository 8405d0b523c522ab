"""One run: skips the files that are unchanged, has workers convert the others, and stores them in order."""

import contextlib
import datetime
import functools
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sdsum.console import progress
from sdsum.ingest import names
from sdsum.ingest.converting import Converted, OtherFormatError, Task, convert
from sdsum.ingest.listing import Listing, real_path, shown
from sdsum.ingest.options import CUTTING, Options, changed_options
from sdsum.ingest.output.deliveries import Delivery, Earlier, Sources, as_deliveries
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.storing import Changes, store
from sdsum.ingest.speech import NotATranscript
from sdsum.ingest.transcripts import check_size, is_table
from sdsum.storage import ConflictError, File, retrying, storage_for
from sdsum.tables import workbooks
from sdsum.tables.reader import TableError, encoding_fault
from sdsum.workers import cores, run_tasks

_HEAD_BYTES = 1 << 20
_BYTES_PER_WORKER = 1 << 20  # about a CPU second; less does not pay for a process
_FILE_BYTES = 10_000  # what any file costs, however small
_AUDIO_BYTES_PER_BYTE = 50


@dataclass
class FileResult:
    path: str
    state: Literal["written", "unchanged", "other format", "passed over", "set aside"]
    reason: str | None = None
    changes: Changes = field(default_factory=Changes)


class Run:
    """A fault of a transcript sets it aside; a fault of the output, such as a full disk, ends the run."""

    def __init__(self, listing: Listing, folder: Folder, options: Options, workers: int | None) -> None:
        self._listing, self._folder, self._options, self._workers = listing, folder, options, workers
        self.unlisted: list[str] = []  # unchanged files that keep the stories of an earlier rundown
        self._sources = Sources()
        self._first_listed = functools.cache(self._first_still_listed)
        self._best_format: dict[tuple[str, ...], str] = {}  # the first source of each folder and stem

    def results(self) -> Iterator[FileResult]:
        yield from (FileResult(path, "passed over", why) for path, why in self._listing.passed_over.items())
        tasks = []
        with progress("Checking", len(self._listing.transcripts)) as advance:
            for file in self._listing.transcripts:
                try:
                    checked = self._checked(file)
                except (ValueError, OSError) as error:
                    checked = self._refusal(file, error)
                if isinstance(checked, Task):
                    tasks.append(checked)
                else:
                    yield checked
                advance(1)

        # Lesser formats wait for the better, and tables for the transcripts that they may correct.
        speech = [task for task in tasks if not task.is_table]
        best = [task for task in speech if self._best_format[names.parts(task.source)] == task.source]
        lesser = [task for task in speech if self._best_format[names.parts(task.source)] != task.source]
        with progress("Ingesting", sum(map(self._cost, tasks))) as advance:
            for batch in (best, lesser, [task for task in tasks if task.is_table]):
                for task, converted in self._converted(list(map(self._with_earlier, batch))):
                    if isinstance(converted, Exception):
                        yield self._refusal(task.file, converted)
                    else:
                        yield self._stored(Delivery(task, converted, self._options))
                    advance(self._cost(task))

    def _checked(self, file: File) -> Task | FileResult:
        """Return the task of ingesting the file, or why there is none."""
        suffix, options = names.suffix(file.path), self._options
        with storage_for(file.path).open(file.path) as stream:
            head = stream.read(_HEAD_BYTES)
            table = suffix in workbooks.SUFFIXES or is_table(head, suffix, options.encoding)
            if not table:
                check_size(head, file.size, suffix)
            digest = hashlib.sha256(head)
            while more := stream.read(_HEAD_BYTES):
                digest.update(more)
        task = Task(file, real_path(file.path), digest.hexdigest(), table)
        if task.source in self._sources.digests:
            return FileResult(file.path, "unchanged")  # it was also listed through a link
        self._sources.digests[task.source] = task.digest
        if not table:
            self._best_format.setdefault(names.parts(task.source), task.source)

        own = as_deliveries(self._folder.having("source", task.source))
        current = next((earlier for earlier in own if self._is_unchanged(task, earlier)), None)
        latest = current or max(own, key=lambda earlier: max(earlier.dates), default=None)
        task = task._replace(left_rundown=bool(latest and self._rows_were_deleted(latest)))
        if current and not (task.left_rundown or options.force):
            if self._is_unlisted(current):
                self.unlisted.append(file.path)
            return FileResult(file.path, "unchanged")
        for later in () if options.treat_as or own else self._folder.having("outdates", task.source):
            if later.header.outdates[task.source] == task.digest:
                return FileResult(file.path, "passed over", f"{shown(later.header.source)} has replaced it")
        options.slots(file.path)  # so that the rundown knows that its rows were wanted
        return task

    def _is_unchanged(self, task: Task, earlier: Earlier) -> bool:
        """Return whether the content and options are as before. A rundown of other files changes nothing."""
        header, options = earlier.header, self._options
        if header.digest != task.digest or header.file_count != len(earlier.files):
            return False
        given = options.digests(task.file.path, header.recordings, task.is_table)
        if options.audio and "--audio" not in given | dict(header.options):
            return False
        # An earlier release may have read the name otherwise.
        named = "--date" not in header.options and header.date and options.date_or_none(task.file.path)
        return not changed_options(given, header.options) and (not named or str(named) == header.date)

    def _is_unlisted(self, earlier: Earlier) -> bool:
        """Return whether a rundown listed the file, and this run's rundown does not."""
        rundown, header = self._options.rundown, earlier.header
        return bool(
            rundown and "--rundown" in header.options and not any(map(rundown.entry, header.recordings))
        )

    def _rows_were_deleted(self, earlier: Earlier) -> bool:
        """Return whether the rundown is the file's own, edited, and not that of later broadcasts."""
        digest = earlier.header.rundown
        first = digest and self._is_unlisted(earlier) and self._first_listed(digest)
        return bool(first and first <= min(earlier.dates))

    def _first_still_listed(self, rundown_digest: str) -> datetime.date | None:
        """Return the first date among the files that both an earlier rundown and this run's list."""
        earlier = as_deliveries(self._folder.having("rundown", rundown_digest))
        return min((min(one.dates) for one in earlier if not self._is_unlisted(one)), default=None)

    def _with_earlier(self, task: Task) -> Task:
        """Return the task with the stored files that its worker needs."""
        if task.is_table:
            return task
        folder, options = self._folder, self._options
        if (best := self._best_format[names.parts(task.source)]) != task.source:
            better = [
                s for s in folder.having("source", best) if s.header.digest == self._sources.digests[best]
            ]
            if not folder.having("source", task.source):
                task = task._replace(better_format=folder.paths(better))
        for earlier in () if options.force else as_deliveries(folder.having("digest", task.digest)):
            header = earlier.header
            if header.source == task.source or self._sources.is_gone(header):
                with contextlib.suppress(ValueError):  # the worker reports a fault of the rundown
                    given = options.digests(task.file.path, [task.file.path], False)
                    whole = header.file_count == len(earlier.files) and "--rundown" not in header.options
                    if whole and not changed_options(given, header.options) & CUTTING:
                        return task._replace(keep_cut_of=folder.paths(earlier.files))
        return task

    def _converted(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Converted | Exception]]:
        """Yield each task and its result, in order, so that the workers' speed decides nothing."""
        workers = self._workers or min(cores(), sum(map(self._cost, tasks)) // _BYTES_PER_WORKER)
        if workers > 1 and self._options.stories != "whole" and not all(task.is_table for task in tasks):
            self._options.models.finder  # noqa: B018  (loaded here, it is shared by the workers)
        work = functools.partial(_convert_or_refuse, options=self._options)
        early: dict[str, Converted | Exception] = {}
        with contextlib.closing(run_tasks(work, tasks, workers)) as finished:
            for task in tasks:
                while task.source not in early:
                    done, converted = next(finished)
                    early[done.source] = converted
                yield task, early.pop(task.source)

    def _cost(self, task: Task) -> int:
        audio = self._options.audio.matches(task.file.path) if self._options.audio else []
        return _FILE_BYTES + task.file.size + sum(file.size for file in audio) // _AUDIO_BYTES_PER_BYTE

    def _stored(self, delivery: Delivery) -> FileResult:
        def attempt() -> Changes:
            try:
                return store(delivery, self._folder, self._sources)
            except ConflictError:  # an object store has no lock
                self._folder.refresh()
                raise

        try:
            return FileResult(delivery.task.file.path, "written", changes=retrying(attempt))
        except ValueError as error:
            return self._refusal(delivery.task.file, error)

    def _refusal(self, file: File, error: Exception) -> FileResult:
        reason = str(error).removeprefix(f"{file.path}: ")
        other_workbook = names.suffix(file.path) in workbooks.SUFFIXES and "no column named" in reason
        if isinstance(error, OtherFormatError):
            return FileResult(file.path, "other format")
        if (isinstance(error, NotATranscript) or other_workbook) and file.path not in self._listing.named:
            return FileResult(file.path, "passed over", reason)
        if isinstance(error, UnicodeError):
            reason = encoding_fault(self._options.encoding, "--encoding")
        elif isinstance(error, OSError):
            reason = f"cannot be read: {error}"
        return FileResult(file.path, "set aside", reason)


def _convert_or_refuse(task: Task, options: Options) -> Converted | Exception:
    try:
        return convert(task, options)
    except UnicodeError:
        return UnicodeError()  # the original holds the whole file
    except (ValueError, TableError, OSError, OtherFormatError) as error:
        return error.with_traceback(None)
