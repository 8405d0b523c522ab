"""Options that several commands share."""

import datetime
import functools
from collections.abc import Callable
from typing import Any

import click

from sdsum.input.options import Fields, ReadOptions
from sdsum.tables import cells


class _Date(click.ParamType):
    name = "date"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime.date:
        try:
            return cells.date(value)
        except ValueError as error:
            self.fail(f"{value!r} {error}", param, ctx)


DATE = _Date()


def read_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add five options to a click command, which gets them as one `input_options: ReadOptions`."""

    @click.option("--since", type=DATE, help="Only this broadcast date and later ones.")
    @click.option("--until", type=DATE, help="Only this broadcast date and earlier ones.")
    @click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out these input files or folders.")
    @click.option(
        "--field",
        multiple=True,
        metavar="NAME=THEIRS",
        help="Read a field under another name: text=transcript, story_id=channel+number, start_s=begin:ms.",
    )
    @click.option("--timezone", metavar="ZONE", help="The zone that turns timestamps into broadcast dates.")
    @functools.wraps(command)
    def with_read_options(
        since: Any, until: Any, exclude: Any, field: Any, timezone: Any, **others: Any
    ) -> Any:
        fields = Fields.parse(field, timezone)
        return command(input_options=ReadOptions(since, until, exclude, fields), **others)

    return with_read_options
