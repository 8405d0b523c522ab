"""How a stored recording is cut, as rundown rows that give the same stories again."""

import itertools
from collections.abc import Mapping, Sequence

from sdsum.ingest.records import Record, sentence_of
from sdsum.ingest.rundown import Slot
from sdsum.ingest.stories import WHOLE, default_names
from sdsum.ingest.text import letters
from sdsum_core.text.joining import join_words

_SHOWN_BYTES = 40  # about 7 words or 13 Han characters
_MOST_CHARS = 1000


def id_prefixes(name: str, recordings: Sequence[str]) -> list[str]:
    """Return what the story ids of each recording in a file start with."""
    return [name] if len(recordings) == 1 else [f"{name}/{path.rpartition('/')[2]}" for path in recordings]


def stories_under(prefix: str, stories: Mapping[str, list[Record]]) -> dict[str, list[Record]]:
    return {
        story_id: records for story_id, records in stories.items() if f"{story_id}/".startswith(f"{prefix}/")
    }


def rows_of(stories: Mapping[str, list[Record]], prefix: str) -> list[tuple[str, Slot]]:
    """Return a story id and a row for each unbroken stretch of a story, in running order."""
    stories = dict(sorted(stories.items(), key=lambda story: story[1][0]["start_s"] or 0))
    usual = default_names([list(map(sentence_of, records)) for records in stories.values()])
    unnamed = {one for one, name in zip(stories, usual, strict=True) if one == f"{prefix}/{name}".rstrip("/")}
    records = itertools.chain.from_iterable(stories.values())
    spoken = [one for one in records if one["start_s"] is not None or one["text"] or len(stories) == 1]
    spoken.sort(key=lambda record: record["start_s"] or 0)
    stretches = [list(run) for _, run in itertools.groupby(spoken, lambda record: record["story_id"])]
    parts = [stretch[0]["story_id"] for stretch in stretches]
    rows = []
    for number, stretch in enumerate(stretches):
        first, story_id = stretch[0], parts[number]
        own = story_id.startswith(f"{prefix}/")
        # A story in several parts needs a name to join them.
        named = story_id not in unnamed or parts.count(story_id) > 1
        row = WHOLE._replace(
            line=number,
            story=story_id.removeprefix(f"{prefix}/") if named else None,
            story_id=story_id if named and not own else None,
            start=int(first["start_s"] or 0) if len(parts) > 1 else 0,
            kind=first["kind"] or "story",
            title=first["title"],
            first_words=_first_words(stretch, stretches[number - 1] if number else []) or None,
            untimed=(first["start_s"] is None and len(parts) > 1) or None,
        )
        rows.append((story_id, row))
    return rows


def _first_words(stretch: Sequence[Record], before: Sequence[Record]) -> str:
    """Return the stretch's first words: enough of them not to be found in what comes just before."""
    start = stretch[0]["start_s"]
    near = [r["text"] for r in before if start is None or (r["end_s"] or start) >= int(start)]
    earlier = letters("".join(near))[1:]
    text = join_words(record["text"] for record in stretch)[:_MOST_CHARS]
    for stop in range(1, len(text)):
        whole_word = text[stop] == " " or not text[stop].isascii()
        if whole_word and len(text[:stop].encode()) >= _SHOWN_BYTES and letters(text[:stop]) not in earlier:
            return text[:stop].strip()
    return text.strip()
