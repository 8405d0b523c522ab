"""The files that pages, reports and exports are written to."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from sdsum_core.errors import UsageError

STANDARD_OUTPUT = "-"


class _LocalFile(click.Path):
    """A path on this machine. Taken as one, `gs://bucket/page.html` would make a folder named `gs:`."""

    def convert(
        self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None
    ) -> str | bytes | os.PathLike[str]:
        if not value or "://" in os.fspath(value):
            self.fail(f"nothing can be written to {value!r}; give a file on this machine", param, ctx)
        return super().convert(value, param, ctx)


LOCAL_FILE = _LocalFile(dir_okay=False, writable=True, readable=False, allow_dash=True)


def check_destinations(files: Sequence[str], inputs: Sequence[str], folders: Sequence[str] = ()) -> None:
    """Refuse to write one file twice, over a file that `inputs` stand for, or over one of sdsum's own.

    `inputs` may be folders or globs. `folders` are datasets or models, where only pages may be replaced.
    """
    from sdsum.input.listing import AVRO_AND_TABLES, Scope
    from sdsum.storage import absolute, is_local

    paths = [Path(file).resolve() for file in files]
    for file, path in zip(files, paths, strict=True):
        if paths.count(path) > 1:
            raise UsageError(f"{file} is given twice, and would be overwritten; give each its own file")
        if file == STANDARD_OUTPUT or not path.exists():
            continue
        local = [given for given in inputs if is_local(absolute(given))]
        read = Scope.of(local, AVRO_AND_TABLES).files(may_be_empty=True)
        if any(path.samefile(source.path) for source in read):
            raise UsageError(f"{file} is part of the input, and would be overwritten; give another file")
        for folder in folders:
            if path.is_relative_to(Path(folder).resolve()) and path.suffix.lower() not in (".html", ".htm"):
                raise UsageError(f"{file} is part of {folder}, and would be overwritten; give another file")


def write_text(file: str, content: str) -> None:
    if file != STANDARD_OUTPUT:
        os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
    with click.open_file(file, "wb") as stream:
        stream.write(content.encode(errors="backslashreplace"))  # a file's name need not be valid text
