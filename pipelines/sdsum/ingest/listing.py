"""Lists the files that a run is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sdsum.ingest.paths import names
from sdsum.ingest.rundown import is_rundown
from sdsum.input.listing import Scope
from sdsum.storage import File, storage_for
from sdsum.tables import workbooks
from sdsum_core.errors import UsageError

_TABLES = (".csv", ".tsv", *workbooks.SUFFIXES)
_MAX_RUNDOWN_BYTES = 64 << 20


@dataclass
class Listing:
    transcripts: list[File] = field(default_factory=list)  # of one stem, the format that tells most is first
    named: set[str] = field(default_factory=set)  # those that were asked for, rather than found in a folder
    passed_over: dict[str, str] = field(default_factory=dict)  # the reason, by path


def list_files(paths: Iterable[str], output: str, rundown: str | None, encoding: str) -> Listing:
    """Return the files to ingest, and the others that are there."""
    given = Scope.of(paths, ("",))
    by_name = Scope(given.places, ("/",))  # no name has this ending, so it covers no file by its folder
    files = [f for f in given.files() if f.path != rundown and not _is_output(f.path, output)]
    readable = (*names.TRANSCRIPT_SUFFIXES, *workbooks.SUFFIXES)
    transcribed = {names.folded_stem(file.path) for file in files if names.suffix(file.path) in readable}
    listing = Listing(named={file.path for file in files if by_name.covers(file.path)})
    for file in sorted(files, key=lambda file: (names.parts(file.path), names.rank(file.path))):
        suffix = names.suffix(file.path)
        if suffix in names.MEDIA_SUFFIXES and names.folded_stem(file.path) in transcribed:
            continue
        if suffix in _TABLES and _is_rundown(file, encoding):
            listing.passed_over[file.path] = "it is a rundown; to use it, give it as --rundown"
        elif suffix in readable or file.path in listing.named:
            listing.transcripts.append(file)
        elif suffix in names.MEDIA_SUFFIXES:
            listing.passed_over[file.path] = "it is media, and has no transcript of its name"
        else:
            listing.passed_over[file.path] = "its ending is not a transcript's"
    if not listing.transcripts:
        path, reason = next(iter(listing.passed_over.items()), (rundown, "it is the rundown"))
        example = f", only such files as {names.shown(path)}: {reason}" if path else ""
        raise UsageError(f"{given.places[0]}: no transcript is there{example}")
    return listing


def _is_output(path: str, output: str) -> bool:
    return path.startswith(f"{output}/") and (path.endswith(".avro") or path.startswith(f"{output}/_"))


def _is_rundown(file: File, encoding: str) -> bool:
    try:
        with storage_for(file.path).open(file.path) as stream:
            return file.size < _MAX_RUNDOWN_BYTES and is_rundown(stream, file.path, encoding)
    except OSError:
        return False  # it is set aside later, with the cause
