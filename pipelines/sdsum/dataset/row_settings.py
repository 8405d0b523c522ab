"""The model and settings that a row is made with."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

from sdsum_core.settings import Limit, Settings

# These do not change a summary. They are left out when unset, so the text is that of format 1.
_BESIDE_THE_SUMMARY = ("transcripts", "keys")


@dataclass(frozen=True)
class RowSettings:
    model_id: str
    settings: Settings
    transcripts: bool = False
    keys: str = ""  # the options that give a story its id and date: `Fields.keys`

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        limit = Limit.from_json(fields["limit"])
        settings = Settings(fields["method"], fields["vectors"], limit, fields["rouge_unit"])
        return cls(fields["model_id"], settings, fields.get("transcripts", False), fields.get("keys", ""))

    def to_json(self) -> dict[str, Any]:
        return {
            "model_id": self.model_id,
            "method": self.settings.method,
            "vectors": self.settings.vectors,
            "limit": self.settings.limit.to_json(),
            "rouge_unit": self.settings.rouge_unit,
            **{name: getattr(self, name) for name in _BESIDE_THE_SUMMARY if getattr(self, name)},
        }

    @cached_property
    def text(self) -> str:
        return json.dumps(self.to_json())

    @property
    def timed_only(self) -> bool:
        return self.settings.limit.max_seconds is not None

    def __str__(self) -> str:
        settings = self.settings
        return f"{settings.label}, {settings.limit}, ROUGE by {settings.rouge_unit}, model {self.model_id}"


@cache
def summary_settings(text: str) -> str:
    """Return the part of a `RowSettings.text` that decides the summary."""
    return with_settings(text, transcripts=False, keys="")


@cache
def with_settings(text: str, **changes: bool | str) -> str:
    """Return a `RowSettings.text` with other `transcripts` or `keys`."""
    fields = json.loads(text) | changes
    beside = {name: fields.pop(name, None) for name in _BESIDE_THE_SUMMARY}
    return json.dumps(fields | {name: value for name, value in beside.items() if value})


@cache
def keys_of(text: str) -> str:
    """Return the `keys` of a `RowSettings.text`."""
    return str(json.loads(text).get("keys", ""))
