"""What a run tells its user."""

from collections import Counter

from sdsum.console import counted, note
from sdsum.ingest.listing import shown
from sdsum.ingest.output.storing import StoryKey
from sdsum.ingest.run import FileResult

_OTHER_STATES = {
    "unchanged": "unchanged",
    "other format": "passed over as other formats of the same speech",
    "passed over": "passed over",
    "set aside": "set aside",
}


class Report:
    def __init__(self) -> None:
        self._states: Counter[str] = Counter()
        self._stories = self._outranked = 0
        self._retired: set[StoryKey] = set()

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
