"""A day's stories, arranged into programmes in the order of broadcast."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from sdsum.console import counted
from sdsum.views.plain import duration, time_code
from sdsum.views.stories import KINDS, ShownStory

_NUMBER = re.compile(r"(\d{1,30})")

type _Pair = tuple[str, str]


@dataclass(frozen=True)
class Programme:
    """The parts of one recording, or stories of one programme that were each recorded alone."""

    parts: list[ShownStory]

    @property
    def name(self) -> str:
        """The channel and programme or, failing those, the name of the file that was cut."""
        files = {_file_id(part) for part in self.parts}
        return self.parts[0].source or (files.pop() if len(files) == 1 else "")

    @property
    def id_pattern(self) -> str | None:
        """One line that gives all ids, if each is one file's id and its part's start; else None."""
        first = self.parts[0]
        file, shown = _file_id(first), next((part for part in self.parts if part.kind == "story"), first)
        if len(self.parts) > 1 and all(part.id == _timed_id(file, part.start_s) for part in self.parts):
            return f"Ids go by the time: {time_code(shown.start_s)} is {shown.id}"
        return None

    @property
    def stretches(self) -> list[tuple[bool, list[ShownStory]]]:
        """The parts in runs, each with whether it is a run of stories or of the other kinds."""
        return [(key, list(run)) for key, run in groupby(self.parts, lambda part: part.kind == "story")]


def running_orders(stories: Iterable[ShownStory]) -> list[Programme]:
    """Return the programmes by channel and name. Their parts go by time, then by the natural order of ids."""
    by_source: dict[_Pair, dict[_Pair, list[ShownStory]]] = defaultdict(lambda: defaultdict(list))
    for story in sorted(stories, key=lambda story: _natural(story.id)):
        recordings = by_source[story.row["channel"] or "", story.row["programme"] or ""]
        recordings[_file_id(story), story.row["media_uri"] or ""].append(story)

    programmes = []
    for source in sorted(by_source, key=lambda names: [*map(_natural, names), names]):
        for alone, run in groupby(by_source[source].values(), lambda parts: len(parts) == 1):
            if alone:
                programmes.append(Programme([parts[0] for parts in run]))
            else:
                programmes += [Programme(_by_time(parts)) for parts in run]
    return programmes


def count_of(parts: Sequence[ShownStory]) -> str:
    """Return how many stories there are, such as `6 stories`."""
    return counted(sum(part.kind == "story" for part in parts), *KINDS["story"])


def folded(parts: Sequence[ShownStory]) -> str:
    """Return one line for parts that are not stories, such as `link, 2 adverts · 75 s`."""
    kinds = Counter(part.kind for part in parts)
    names = [kind if count == 1 else counted(count, *KINDS[kind]) for kind, count in kinds.items()]
    lengths = [part.length_s for part in parts if part.length_s is not None]
    return ", ".join(names) + (f" · {duration(sum(lengths))}" if len(lengths) == len(parts) else "")


def _by_time(parts: list[ShownStory]) -> list[ShownStory]:
    """Sort by start, unless most parts overlap: then they are not timed from one start."""
    ordered = sorted(parts, key=lambda part: (part.start_s is None, part.start_s or 0))
    overlaps = sum(
        first.length_s is not None and (second.start_s or 0) < (first.start_s or 0) + first.length_s / 2
        for first, second in pairwise(ordered)
        if second.start_s is not None
    )
    return parts if 2 * overlaps >= len(parts) else ordered


def _file_id(story: ShownStory) -> str:
    """Return the start of an id that `ingest` gave to a part of a file; nothing for other ids."""
    return story.id.rpartition("/")[0]


def _timed_id(file_id: str, start_s: float | None) -> str | None:
    if start_s is None:
        return None
    minutes, second = divmod(int(start_s), 60)
    return f"{file_id}/{minutes // 60:02}-{minutes % 60:02}-{second:02}"


def _natural(text: str) -> list[str | int]:
    """Return a key that puts `story-2` before `Story-10`."""
    return [int(piece) if n % 2 else piece.casefold() for n, piece in enumerate(_NUMBER.split(text))]
