"""What the readers that use ttconv or pysubs2 share.

Both libraries are made for display, and skip what they cannot show, so each reader mends that first or
refuses it. They are imported only when needed, since they are slow to load.
"""

import contextlib
import logging
import re
import warnings
from collections.abc import Iterator
from typing import Any

from sdsum.ingest.formats.cues import Cue

type _Element = Any  # of ttconv's model

NON_DROP_HOUR_S = 3603.6  # an hour of timecode that counts 30 frames a second, played at 29.97


def cues_of(element: _Element, origin: float, latest: float | None, word_times: bool) -> Iterator[Cue]:
    """Yield a cue for each paragraph. An element's times count from its parent's start."""
    if element is None:
        return
    start = origin + float(element.get_begin() or 0)
    end = latest if element.get_end() is None else origin + float(element.get_end())
    if type(element).__name__ != "P":
        for child in element:
            yield from cues_of(child, start, end, word_times)
        return
    leaves = list(leaves_of(element, start))
    starts = [time for text, time in leaves if text.strip()]
    if word_times and len(set(starts)) > 1:
        leaves = [
            (f"<{time // 60:.0f}:{time % 60:06.3f}>{text}" if text.strip() else text, time)
            for text, time in leaves
        ]
    if starts:
        start = min(starts) if word_times else start
        yield Cue(start, start if end is None else end, "".join(text for text, _ in leaves))


def leaves_of(element: _Element, start: float) -> Iterator[tuple[str, float]]:
    """Yield each piece of text with the time at which it appears."""
    for child in element:
        match type(child).__name__:
            case "Text":
                yield re.sub(r"\s+", " ", child.get_text()), start
            case "Br":
                yield "\n", start
            case "Rt" | "Rtc" | "Rp":  # a reading shown above the text
                pass
            case _:
                yield from leaves_of(child, start + float(child.get_begin() or 0))


@contextlib.contextmanager
def library_faults(name: str) -> Iterator[list[str]]:
    """Collect what ttconv would print, and turn a library's failure into the file's fault."""
    messages: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            messages.append(record.getMessage())

    logger, handler = logging.getLogger("ttconv"), Collector()
    before = logger.propagate, logger.level
    logger.addHandler(handler)
    logger.propagate = False
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):  # pysubs2's, about margins and layers
            yield messages
    except Exception as error:  # neither library has an exception of its own for a damaged file
        raise ValueError(f"its {name} is damaged ({type(error).__name__}: {error})") from None
    finally:
        logger.removeHandler(handler)
        logger.propagate = before[0]
        logger.setLevel(before[1])
