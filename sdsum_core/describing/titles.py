"""A title for each story, in the story's own words."""

import re
from itertools import pairwise

from sdsum_core.batch import Batch
from sdsum_core.text.script import HAN

_OPENING = re.compile(rf"(?:[^{HAN}]*[{HAN}]){{1,40}}|(?:\s*\S+){{1,14}}")


def titles(batch: Batch) -> list[str]:
    """Return each story's first sentence, cut to length, or "" for a story without speech."""
    openings = (
        _OPENING.match(batch.stories.texts[first]) if first < end else None
        for first, end in pairwise(batch.starts.tolist())
    )
    return [opening[0].strip(" .,") if opening else "" for opening in openings]
