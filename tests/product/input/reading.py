"""The fields that every sentence needs, and a way to read an archive's stories."""

from sdsum.input.archive import read_stories
from sdsum.input.options import Fields, ReadOptions
from sdsum_core.inputs import Stories

DATE = {"type": "int", "logicalType": "date"}
BASIC = {"story_id": "string", "broadcast_date": DATE, "sentence_index": "int", "text": "string"}


def read(archive, *mapped, timezone=None, references=None, timed_only=False):
    rejects, selection = [], ReadOptions(fields=Fields.parse(mapped, timezone))
    batches = list(read_stories(archive.input, references, selection, timed_only, rejects.append))
    return Stories.joined(batches) if batches else Stories.of([]), rejects
