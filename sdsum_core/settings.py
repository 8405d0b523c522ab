"""The settings that, with a model, decide a story's summary."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Literal, Self

from sdsum_core.errors import UsageError

# Not a `type` statement, since `get_args` must list its values.
RougeUnit = Literal["char", "word"]

DEFAULT_RATIO = 0.1


@dataclass(frozen=True, kw_only=True)
class Limit:
    """How long a summary may be. Every field that is set applies; with none, the ratio is 0.1."""

    ratio: float | None = None  # the share of the story's words to come close to
    max_sentences: float | None = None
    max_chars: float | None = None
    max_seconds: float | None = None
    ceiling_words: float | None = None  # the most words that the ratio aims at, however long the story

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value is not None:
                object.__setattr__(self, name, _checked(name, value))
        if not self.to_json().keys() - {"ceiling_words"}:
            object.__setattr__(self, "ratio", DEFAULT_RATIO)

    def __str__(self) -> str:
        return ", ".join(
            f"up to about {value:.10g} words" if name == "ceiling_words" else _spelled(name, value)
            for name, value in self.to_json().items()
        )

    @property
    def main(self) -> str:
        """The name of the first field that is set."""
        return next(iter(self.to_json()))

    def to_json(self) -> dict[str, float]:
        """Return the fields that are set, by name."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    @classmethod
    def from_json(cls, fields: Mapping[str, float]) -> Self:
        if not fields:
            raise UsageError("no length limit is named")
        return cls(**fields)

    @classmethod
    def given(
        cls,
        ratio: float | None = None,
        max_sentences: int | None = None,
        max_chars: int | None = None,
        max_seconds: float | None = None,
    ) -> Self | None:
        """Return the limit that a user's options make together, or None if all were left out."""
        if all(value is None for value in (ratio, max_sentences, max_chars, max_seconds)):
            return None
        return cls(ratio=ratio, max_sentences=max_sentences, max_chars=max_chars, max_seconds=max_seconds)


def _spelled(name: str, value: float) -> str:
    return f"{name.replace('_', '-')} {value:.10g}"


def _checked(name: str, given: float) -> float:
    try:
        value = float(given)
    except TypeError, ValueError, OverflowError:
        raise UsageError(f"{name} must be a number, not {given!r}") from None
    option = _spelled(name, value)
    if name == "ratio" and not 0 < value <= 1:
        raise UsageError(f"{option}: the ratio is a share of the story's words, above 0 and at most 1")
    if not 0 < value < math.inf:
        raise UsageError(f"{option}: the limit must be a number above 0")
    if name in ("max_sentences", "max_chars") and not value.is_integer():
        raise UsageError(f"{option}: the limit must be a whole number")
    return value


# The ceiling shortens only stories of over 2,500 words, which take a quarter of an hour to say.
DEFAULT_LIMIT = Limit(ratio=DEFAULT_RATIO, ceiling_words=250)


@dataclass(frozen=True)
class Settings:
    """A complete, checked choice of method and length. `Model.settings` makes one from a user's options."""

    method: str
    vectors: str | None  # None for a method that takes no vectors
    limit: Limit
    rouge_unit: RougeUnit

    @property
    def label(self) -> str:
        """The method as `evaluate --methods` spells it, such as `dpc-sum:dbow`."""
        return f"{self.method}:{self.vectors}" if self.vectors else self.method
