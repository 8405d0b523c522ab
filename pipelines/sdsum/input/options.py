"""Which of the input to read, and how."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from sdsum_core.errors import UsageError

UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_TIMES = ("broadcast_date", "start_s", "end_s")
_NAMES = (
    *("story_id", "sentence_index", "text", "revision", "language", "channel", "programme", "media_uri"),
    *("speaker", "confidence", "features", *_TIMES),
    *("reference_text", "sentence_indexes", "ranked"),
    *("kind", "title"),
)


class Mapped(NamedTuple):
    """`--field story_id=channel+number`, or `--field start_s=begin:ms`."""

    name: str
    sources: tuple[str, ...]  # none, to ignore a field that has our name but another meaning
    unit: str | None = None

    @classmethod
    def parse(cls, given: str) -> Self:
        name, equals, rest = (part.strip() for part in given.lower().partition("="))
        joined, _, unit = rest.partition(":")
        sources = tuple(source.strip() for source in joined.split("+") if source.strip())
        if not equals or name not in _NAMES:
            raise UsageError(f"--field {given}: write NAME=THEIR_NAME, with a NAME from {', '.join(_NAMES)}")
        if len(sources) > 1 and name != "story_id":
            raise UsageError(f"--field {given}: only story_id can be made of several fields")
        if unit and (unit not in UNITS or name not in _TIMES):
            raise UsageError(f"--field {given}: only {', '.join(_TIMES)} take a unit: {', '.join(UNITS)}")
        return cls(name, sources, unit or None)

    def __str__(self) -> str:
        return f"{self.name}={'+'.join(self.sources)}" + (f":{self.unit}" if self.unit else "")


@dataclass(frozen=True)
class Fields:
    """How other people's records map to ours. A file without the mapped field is read by our own name."""

    mapped: tuple[Mapped, ...] = ()
    timezone: str | None = None

    @classmethod
    def parse(cls, mapped: Iterable[str], timezone: str | None = None) -> Self:
        parsed = sorted({Mapped.parse(given) for given in mapped}, key=str)
        if len({field.name for field in parsed}) < len(parsed):
            raise UsageError("--field maps one name twice; keep one")
        if timezone is not None:
            try:
                ZoneInfo(timezone)
            except KeyError, ValueError, OSError:
                raise UsageError(f"--timezone {timezone}: give a name such as Asia/Taipei or UTC") from None
        return cls(tuple(parsed), timezone)

    @property
    def keys(self) -> str:
        """The options that give a story its id and its date, as text."""
        return str(
            Fields(tuple(m for m in self.mapped if m.name in ("story_id", "broadcast_date")), self.timezone)
        )

    def __str__(self) -> str:
        return " ".join([*map(str, self.mapped), self.timezone or ""]).strip()


@dataclass(frozen=True)
class ReadOptions:
    since: date | None = None
    until: date | None = None
    exclude: tuple[str, ...] = ()
    fields: Fields = Fields()

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"--since {self.since} is after --until {self.until}")

    def holds(self, day: date) -> bool:
        return (self.since or day) <= day <= (self.until or day)
