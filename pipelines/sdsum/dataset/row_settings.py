"""The model and settings that a row is made with."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from sdsum_core.settings import Limit, Settings


@dataclass(frozen=True)
class RowSettings:
    model_id: str
    settings: Settings
    transcripts: bool = False

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        limit = Limit.from_json(fields["limit"])
        return cls(
            fields["model_id"],
            Settings(fields["method"], fields["vectors"], limit, fields["rouge_unit"]),
            fields.get("transcripts", False),
        )

    def to_json(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "model_id": self.model_id,
            "method": settings.method,
            "vectors": settings.vectors,
            "limit": settings.limit.to_json(),
            "rouge_unit": settings.rouge_unit,
        } | (
            {"transcripts": True} if self.transcripts else {}
        )  # left out as in format 1, whose receipts hash this

    @cached_property
    def text(self) -> str:
        return json.dumps(self.to_json())

    @property
    def timed_only(self) -> bool:
        return self.settings.limit.max_seconds is not None

    def __str__(self) -> str:
        settings = self.settings
        return f"{settings.label}, {settings.limit}, ROUGE by {settings.rouge_unit}, model {self.model_id}"
