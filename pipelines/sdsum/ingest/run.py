"""One run: skips the files that are unchanged, has workers convert the others, and stores them in order."""

import contextlib
import functools
from collections.abc import Iterator, Sequence

from sdsum.console import progress
from sdsum.ingest.converting import OtherFormatError, convert_transcript
from sdsum.ingest.listing import Listing
from sdsum.ingest.options import Options
from sdsum.ingest.output.delivery import Delivery
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.sources import Sources
from sdsum.ingest.output.storing import Changes, store
from sdsum.ingest.paths import names
from sdsum.ingest.planning import Planner
from sdsum.ingest.report import FileResult
from sdsum.ingest.rows import convert_table
from sdsum.ingest.spans import NotATranscript
from sdsum.ingest.tasks import Converted, Task
from sdsum.storage import ConflictError, retrying
from sdsum.tables import workbooks
from sdsum.tables.encodings import encoding_fault
from sdsum.tables.reader import TableError
from sdsum.workers import cores, run_tasks

# Work is counted in bytes of transcript.
_BYTES_PER_WORKER = 1 << 20  # about a CPU second; less does not pay for a process
_FILE_BYTES = 10_000  # what any file costs, however small
_AUDIO_BYTES_PER_BYTE = 50


class Run:
    """A fault of a transcript sets it aside; a fault of the output, such as a full disk, ends the run."""

    def __init__(self, listing: Listing, folder: Folder, options: Options, workers: int | None) -> None:
        self._listing, self._folder, self._options, self._workers = listing, folder, options, workers
        self._sources = Sources()

    def results(self) -> Iterator[FileResult]:
        """Ingest the files, and yield what became of each."""
        for path, reason in self._listing.passed_over.items():
            yield FileResult(path, "passed over", reason)

        planner, tasks = Planner(self._folder, self._options, self._sources), []
        with progress("Checking", len(self._listing.transcripts)) as advance:
            for file in self._listing.transcripts:
                try:
                    checked = planner.check(file)
                except (ValueError, OSError) as error:
                    checked = self._refusal(file.path, error)
                if isinstance(checked, Task):
                    tasks.append(checked)
                else:
                    yield checked
                advance(1)

        with progress("Ingesting", sum(map(self._cost, tasks))) as advance:
            for some in planner.rounds(tasks):
                for task, converted in self._convert_all(some):
                    if isinstance(converted, Exception):
                        yield self._refusal(task.file.path, converted)
                    else:
                        yield self._store(Delivery(task, converted, self._options))
                    advance(self._cost(task))

    def _convert_all(self, tasks: Sequence[Task]) -> Iterator[tuple[Task, Converted | Exception]]:
        """Yield each task and its result, in order, so that the workers' speed decides nothing."""
        workers = self._workers or min(cores(), sum(map(self._cost, tasks)) // _BYTES_PER_WORKER)
        if workers > 1 and self._options.stories != "whole" and not all(task.is_table for task in tasks):
            _ = self._options.models.finder  # loaded here, it is shared by the workers
        work = functools.partial(_convert, options=self._options)
        ready: dict[str, Converted | Exception] = {}
        with contextlib.closing(run_tasks(work, tasks, workers)) as finished:
            for task in tasks:
                while task.source not in ready:
                    done, converted = next(finished)
                    ready[done.source] = converted
                yield task, ready.pop(task.source)

    def _cost(self, task: Task) -> int:
        audio = self._options.audio.matches(task.file.path) if self._options.audio else []
        return _FILE_BYTES + task.file.size + sum(file.size for file in audio) // _AUDIO_BYTES_PER_BYTE

    def _store(self, delivery: Delivery) -> FileResult:
        def attempt() -> Changes:
            try:
                return store(delivery, self._folder, self._sources)
            except ConflictError:  # an object store has no lock
                self._folder.refresh()
                raise

        path, recordings = delivery.task.file.path, delivery.converted.recordings
        try:
            return FileResult(path, "written", changes=retrying(attempt), recordings=recordings)
        except ValueError as error:
            return self._refusal(path, error)

    def _refusal(self, path: str, error: Exception) -> FileResult:
        if isinstance(error, OtherFormatError):
            return FileResult(path, "other format")
        if isinstance(error, UnicodeError):
            return FileResult(path, "set aside", encoding_fault(self._options.encoding, "--encoding"))
        if isinstance(error, OSError):
            return FileResult(path, "set aside", f"cannot be read: {error}")
        reason = str(error).removeprefix(f"{path}: ")
        # Folders hold XML and workbooks of other kinds too. Those are no fault, unless the user named them.
        other_workbook = names.suffix(path) in workbooks.SUFFIXES and "no column named" in reason
        if (isinstance(error, NotATranscript) or other_workbook) and path not in self._listing.named:
            return FileResult(path, "passed over", reason)
        return FileResult(path, "set aside", reason)


def _convert(task: Task, options: Options) -> Converted | Exception:
    """Return the file's records, or its fault in a form that a worker can send."""
    try:
        return convert_table(task, options) if task.is_table else convert_transcript(task, options)
    except UnicodeError:
        return UnicodeError()  # the original holds the whole file
    except (ValueError, TableError, OSError, OtherFormatError) as error:
        return error.with_traceback(None)
