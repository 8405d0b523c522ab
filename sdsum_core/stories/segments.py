"""The parts that a recording is cut into."""

from dataclasses import dataclass

KINDS = ("story", "headlines", "advert", "link")
STORY, HEADLINES, ADVERT, LINK = range(len(KINDS))
TOLERANCE_S = 5  # a boundary that is found so near the true one counts as right


@dataclass(frozen=True)
class Segment:
    """Sentences `first` to `last` of a recording, both included."""

    first: int
    last: int
    kind: str = "story"
    confidence: float = 1.0  # that a segment starts at `first`, from 0 to 1
