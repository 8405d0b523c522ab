"""What a run tells its user."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from sdsum.console import counted, note
from sdsum.ingest.output.storing import Changes, StoryKey
from sdsum.ingest.paths.names import shown
from sdsum.ingest.rundown import Rundown

_OTHER_STATES = {
    "unchanged": "unchanged",
    "other format": "passed over as other formats of the same speech",
    "passed over": "passed over",
    "set aside": "set aside",
}


@dataclass
class FileResult:
    path: str
    state: Literal["written", "unchanged", "other format", "passed over", "set aside"]
    reason: str | None = None
    changes: Changes = field(default_factory=Changes)
    recordings: Sequence[str] = ()  # the names that a rundown may list it under, besides its path
    unlisted: bool = False  # it keeps the stories of an earlier rundown, since this run's does not list it


class Report:
    def __init__(self) -> None:
        self._states: Counter[str] = Counter()
        self._stories = self._outranked = 0
        self._retired: set[StoryKey] = set()
        self._recordings: set[str] = set()
        self._unlisted: list[str] = []

    def add(self, result: FileResult) -> None:
        """Count a file, and print what there is to say of it."""
        if result.reason:
            state = "Set aside" if result.state == "set aside" else "Passed over"
            note(f"{state} {shown(result.path)}: {result.reason}")
        for line in (*result.changes.notes, *result.changes.outranked):
            note(f"{shown(result.path)}: {line}")
        self._states[result.state] += 1
        self._stories += len(result.changes.stories)
        self._outranked += len(result.changes.outranked)
        self._retired -= result.changes.stories
        self._retired |= result.changes.retired
        if result.state != "passed over":
            self._recordings.update([result.path, *result.recordings])
        if result.unlisted:
            self._unlisted.append(result.path)

    def print_rundown_notes(self, rundown: Rundown, path: str) -> None:
        """Print what of the rundown was not used, and which files it leaves as another one cut them."""
        for line in rundown.notes:
            note(f"{path}: {line}")
        if others := rundown.files_other_than(self._recordings):
            note(f"{path} lists {counted(len(others), 'file')} not in this run, such as {others[0]}")
        if self._unlisted:
            note(
                f"{path} does not list {counted(len(self._unlisted), 'file')} that another rundown did, "
                f"such as {shown(self._unlisted[0])}; those keep their stories, unless you give --force"
            )

    def summary(self, output: str) -> str:
        stories, files = counted(self._stories, "story", "stories"), counted(self._states["written"], "file")
        others = [
            f"{self._states[state]:,} {told}" for state, told in _OTHER_STATES.items() if self._states[state]
        ]
        summary = "; ".join([f"Wrote {stories} from {files} to {output}", *others]) + "."
        if self._retired:
            date, story_id = min(self._retired)
            retired = counted(len(self._retired), "earlier story", "earlier stories")
            summary += f"\nRetired {retired}, such as {story_id} of {date}; the next summarize removes those."
        return summary

    @property
    def exit_status(self) -> int:
        if not self._states["set aside"]:
            return 3 if self._outranked else 0
        return 3 if self._states["written"] or self._states["unchanged"] else 1
