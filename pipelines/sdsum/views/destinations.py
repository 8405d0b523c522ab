"""The files that pages, reports and exports are written to."""

import os

import click

STANDARD_OUTPUT = "-"


class _LocalFile(click.Path):
    """As a path, `gs://bucket/page.html` would make a folder named `gs:`."""

    def convert(
        self, value: str | os.PathLike[str], param: click.Parameter | None, ctx: click.Context | None
    ) -> str | bytes | os.PathLike[str]:
        if not value or "://" in os.fspath(value):
            self.fail(f"nothing can be written to {value!r}; give a file on this machine", param, ctx)
        return super().convert(value, param, ctx)


LOCAL_FILE = _LocalFile(dir_okay=False, writable=True, readable=False, allow_dash=True)


def write_text(file: str, content: str) -> None:
    if file != STANDARD_OUTPUT:
        os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
    with click.open_file(file, "wb") as stream:
        stream.write(content.encode(errors="backslashreplace"))  # a file's name need not be valid text
