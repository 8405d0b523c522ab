"""Progress through work of unknown length, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sdsum.console import SECONDS_BETWEEN_LINES, note


@contextmanager
def steps() -> Iterator[Callable[[str], None]]:
    """Yields a function to name each step to. A terminal shows the latest; a log gets one now and then."""
    if not sys.stderr.isatty():
        yield _now_and_then()
        return

    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    # No refreshing thread, whose CPU time would count against the methods.
    with Live(Text("Reading"), console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        yield lambda step: live.update(Text(step[0].upper() + step[1:]), refresh=True)


def _now_and_then() -> Callable[[str], None]:
    said = time.monotonic()

    def report(step: str) -> None:
        nonlocal said
        if time.monotonic() - said >= SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            note(step[0].upper() + step[1:])

    return report
