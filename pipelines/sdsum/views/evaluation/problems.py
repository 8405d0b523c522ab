"""Input that could not be used: what was set aside, and references without a story."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sdsum.input.faults import Reject

_SHOWN = 10


@dataclass
class InputProblems:
    rejects: list[Reject] = field(default_factory=list)
    unmatched: int = 0  # references without a story
    unmatched_examples: list[str] = field(default_factory=list)

    def no_story(self, key: str) -> None:
        self.unmatched += 1
        if len(self.unmatched_examples) < _SHOWN:
            self.unmatched_examples.append(key)

    @property
    def stories_set_aside(self) -> int:
        return len({(reject.broadcast_date, reject.story_id) for reject in self.rejects if reject.story_id})

    @property
    def files_set_aside(self) -> int:
        """The number of files that were set aside in whole or in part."""
        return len({reject.file for reject in self.rejects if not reject.story_id})

    def fault_lines(self) -> Iterator[str]:
        yield from (f"Set aside: {reject}" for reject in self.rejects[:_SHOWN])
        if len(self.rejects) > _SHOWN:
            yield f"And {len(self.rejects) - _SHOWN:,} more, which --json lists."
