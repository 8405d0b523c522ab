"""Files as `ingest` writes them, and speech that differs from story to story."""

from sdsum.input.ingested import FileContents
from tests.helpers.archives import MAY_1, story


def speech(topic, count=4):
    return [
        f"The {topic} report number {line} says that crews will be at work all week." for line in range(count)
    ]


def timed(story_id, texts, start_s, day=MAY_1, **fields):
    """Return a story whose sentences take five seconds each."""
    return [
        record | {"start_s": start_s + 5.0 * line, "end_s": start_s + 5.0 * line + 5}
        for line, record in enumerate(story(story_id, day, texts, **fields))
    ]


def ingested(archive, name, *stories, day=MAY_1, recording=True, formerly=(), **options):
    contents = FileContents(day, sum(map(len, stories)), recording, formerly)
    return archive.add(f"{day}/{name}.avro", *stories, metadata=contents.to_header(), **options)
