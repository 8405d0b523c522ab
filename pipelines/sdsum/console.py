"""Messages and progress on standard error."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import click

SECONDS_BETWEEN_LINES = 10
SECONDS_BETWEEN_DRAWS = 0.1


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Return users' text with its control characters spelled out, so it cannot steer a terminal."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else ascii(c)[1:-1] for c in text)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done, out of `total`."""
    done = 0.0
    with _display(label, total) as show:

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            show(label, done)

        yield advance


@contextmanager
def steps() -> Iterator[Callable[[str], None]]:
    """Yield a function to call with the name of each step of work whose length is not known."""
    with _display("Reading", None) as show:
        yield lambda step: show(step[0].upper() + step[1:], 0)


@contextmanager
def _display(label: str, total: float | None) -> Iterator[Callable[[str, float], None]]:
    """Yield a function that shows a label and the work done: a bar on a terminal, else occasional lines."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        # No refreshing thread: workers may be forked while the bar is up, and `evaluate` counts CPU time.
        with Progress(console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
            task = bar.add_task(escape(label), total=total)
            drawn = -math.inf

            def draw(text: str, done: float) -> None:
                nonlocal drawn
                if total is None or time.monotonic() - drawn >= SECONDS_BETWEEN_DRAWS:
                    drawn = time.monotonic()
                    bar.update(task, description=escape(text), completed=done, refresh=True)

            yield draw
        return

    started = said = time.monotonic()

    def show(text: str, done: float) -> None:
        nonlocal said
        now = time.monotonic()
        if now - said < SECONDS_BETWEEN_LINES or (total is not None and not 0 < done < total):
            return
        said = now
        if total is not None:
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            text = f"{text}: {done / total:.0%}, about {left} left"
        note(text)

    yield show
