"""Files to stories, through `read_stories`, which shares all of its steps with the pipeline."""

import random
from datetime import UTC, datetime

import numpy as np
import pytest

from sdsum.input import grouping, reading
from sdsum.input.archive import read_stories
from sdsum.input.date_records import add_up
from sdsum.input.files import list_sources
from sdsum.input.listing import AVRO, Scope
from sdsum.input.options import Fields
from sdsum_core import inputs as limits
from sdsum_core.errors import UsageError
from sdsum_core.inputs import Reference
from tests.helpers.archives import (
    MAY_1,
    MAY_2,
    REFERENCE,
    TEXTS,
    reference,
    schema_of,
    story,
    write_avro,
)
from tests.product.input.reading import BASIC, read

NULLABLE = schema_of(**{name: ["null", kind] for name, kind in BASIC.items()})
LATE_EVENING = datetime(2024, 4, 30, 16, 30, tzinfo=UTC)  # already May 1 in Taipei


def test_order_copies_and_pieces_make_no_difference(archive, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 300)
    sentences = story("b") + story("a", MAY_2, first=1) + story("a", texts=TEXTS[:2])
    sentences += story("b", speaker="乙", start_s=2.0, features={"pitch": 1.0})[:1]
    sentences += story("b", speaker="乙", start_s=2.0, features={"pitch": 2.0})[:1]
    for seed in range(4):
        shuffled = random.Random(seed).sample(sentences * 2, 2 * len(sentences))
        archive.add("one.avro", shuffled[:7], sync_interval=50)
        archive.add("deep/er/TWO.AVRO", shuffled[7:], sync_interval=50)
        stories, rejects = read(archive)
        assert (stories.keys, rejects) == (["2024-05-01/a", "2024-05-01/b", "2024-05-02/a"], [])
        assert stories.texts == [*TEXTS[:2], *TEXTS, *TEXTS]
        assert stories.indexes.tolist() == [0, 1, 0, 1, 2, 3, 1, 2, 3, 4]
        assert (stories.speakers[2], stories.start_s[2], stories.features["pitch"][2]) == ("乙", 2.0, 1.0)
        assert np.isnan(stories.features["pitch"][3])


def test_the_highest_revision_wins_whole_even_over_a_conflict(archive):
    archive.add("a.avro", story("a"), story("a", texts=["别的。"]), story("a", texts=["新的。"], revision=3))
    stories, rejects = read(archive)
    assert (stories.texts, rejects) == (["新的。"], [])


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (story("bad") + story("bad", texts=["别的。"], first=2), "sentence 2 has two texts"),
        (
            story("bad", channel="one") + story("bad", first=4) + story("bad", first=8, channel="two"),
            "two channels",
        ),
        (story("bad", first=-1), "negative"),
        (story("bad", texts=["长" * 31]), "a sentence has 31 characters"),
        (story("bad", texts=["短"] * 21), "21 sentences"),
    ],
)
def test_an_unsound_story_is_set_aside_alone(archive, monkeypatch, bad, reason):
    for module in (grouping, limits):
        monkeypatch.setattr(module, "MAX_SENTENCE_CHARS", 30)
        monkeypatch.setattr(module, "MAX_STORY_SENTENCES", 20)
    path = archive.add("a.avro", story("a"), bad, story("z"))
    stories, [reject] = read(archive)
    assert stories.texts == [*TEXTS, *TEXTS]
    assert (reject.file, reject.broadcast_date, reject.story_id) == (str(path), MAY_1, "bad")
    assert reason in reject.reason


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        ("text", "is null"),
        ("sentence_index", "is null"),
        ("story_id", "no story_id"),
        ("broadcast_date", "no story_id"),
    ],
)
def test_a_null_in_a_needed_field(archive, field, reason):
    archive.add("a.avro", story("a"), [story("bad")[0] | {field: None}], schema=NULLABLE)
    stories, [reject] = read(archive)
    assert stories.keys == ["2024-05-01/a"] and reason in reject.reason


def test_untimed_stories_are_set_aside_when_seconds_count(archive):
    archive.add("a.avro", story("a", start_s=0.0, end_s=2.0), story("b", start_s=0.0, end_s=float("nan")))
    stories, [reject] = read(archive, timed_only=True)
    assert (stories.keys, reject.story_id) == (["2024-05-01/a"], "b")


def test_small_files_that_are_decoded_together_give_what_each_gives_alone(archive, monkeypatch):
    for number in range(6):
        archive.add(f"channel={number % 2}/{number}.avro", story(f"b{number}", MAY_2), story(f"a{number}"))
    archive.add("channel=0/keyless.avro", story(""), story("kept"))
    archive.add("empty.avro")
    days, sources = range(30_000), list_sources(Scope.of([archive.input], AVRO), Scope())

    def read():
        items = list(reading.read_pieces([p for s in sources for p in reading.pieces_of(s, days)], Fields()))
        digests = reading.whole_files(item for item in items if isinstance(item, reading.FileDigest))
        packed = [records for item in items if isinstance(item, list) for records in item]
        grouped = grouping.group(packed)
        files = [(d.path, d.keyless, add_up([d.totals])[["day", "digest"]].tolist()) for d in digests]
        return len(packed), (files, grouped.sentences, grouped.files)

    parts, together = read()
    monkeypatch.setattr(reading, "SMALL_FILE_BYTES", 0)
    more_parts, alone = read()
    assert together == alone and parts < more_parts


def test_a_file_that_is_damaged_late_gives_none_of_its_stories(archive, monkeypatch):
    monkeypatch.setattr(reading, "PIECE_BYTES", 300)
    archive.add("a.avro", story("a"))
    path = archive.add("b.avro", story("b"), story("c"), sync_interval=50)
    path.write_bytes(path.read_bytes()[:-5])
    stories, [reject] = read(archive)
    assert stories.keys == ["2024-05-01/a"] and "truncated" in reject.reason


@pytest.mark.parametrize(
    ("kind", "value", "mapped"),
    [
        ("string", "2024-05-01", []),
        ("string", "2024/05/01", []),
        ("string", "2024-05-01 23:30:00", []),
        ("string", "2024-04-30T16:30:00Z", []),
        ("int", 20240501, []),
        ("long", 19844, []),
        ({"type": "long", "logicalType": "timestamp-millis"}, LATE_EVENING, []),
        (["null", {"type": "long", "logicalType": "timestamp-micros"}], LATE_EVENING, []),
        ({"type": "long", "logicalType": "local-timestamp-millis"}, datetime(2024, 5, 1, 23, 30), []),
        ("long", int(LATE_EVENING.timestamp()), ["broadcast_date=broadcast_date:s"]),
    ],
)
def test_other_spellings_of_the_date(archive, kind, value, mapped):
    archive.add("a.avro", story("a", value), schema=schema_of(**BASIC | {"broadcast_date": kind}))
    assert read(archive, *mapped, timezone="Asia/Taipei")[0].keys == ["2024-05-01/a"]


def test_other_names_types_and_units_beside_our_own(archive):
    theirs = schema_of(
        Station={"type": "enum", "name": "Station", "symbols": ["news"]},
        item="long",
        meta=schema_of(day="string") | {"name": "Meta"},
        SENTENCE_INDEX="long",
        words="string",
        begin="int",
        end_s="float",
        confidence="double",
        features="string",
    )
    record = {
        "Station": "news",
        "item": 7,
        "meta": {"day": "2024-05-01"},
        "SENTENCE_INDEX": 1,
        "words": "你好。",
    }
    archive.add(
        "a.avro", [record | {"begin": 1500, "end_s": 2.5, "confidence": 0.5, "features": "HD"}], schema=theirs
    )
    archive.add("b.avro", story("ours", texts=["再见。"], start_s=3.0))
    mapped = "story_id=station+item", "broadcast_date=meta.day", "text=words", "start_s=begin:ms", "features="
    stories, rejects = read(archive, *mapped)
    assert (stories.keys, stories.texts, rejects) == (
        ["2024-05-01/news/7", "2024-05-01/ours"],
        ["你好。", "再见。"],
        [],
    )
    assert (stories.start_s.tolist(), stories.end_s[0], stories.confidence[0]) == ([1.5, 3.0], 2.5, 0.5)


def test_joined_ids_cannot_collide(archive):
    archive.add("a.avro", story("c", channel="a/b"), story("b/c", channel="a"))
    assert len(read(archive, "story_id=channel+story_id")[0]) == 2


def test_timestamps_need_a_zone_and_a_mapping_needs_its_field(archive):
    stamped = BASIC | {"broadcast_date": ["null", {"type": "long", "logicalType": "timestamp-millis"}]}
    archive.add("a.avro", story("a", LATE_EVENING), schema=schema_of(**stamped))
    with pytest.raises(UsageError, match=r"a\.avro.*--timezone"):
        read(archive)
    with pytest.raises(UsageError, match="speaker=spekaer: no input file has"):
        read(archive, "speaker=spekaer", timezone="UTC")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "r.csv",
            '\ufeffNews\r\nStory ID;Broadcast Date;Text;Sentence Indexes\r\na;2024/5/1;"港口通航。";0 2\r\n',
        ),
        (
            "r.jsonl",
            '{"story_id":"a","broadcast_date":"2024-05-01","text":"港口通航。","sentence_indexes":[0,2]}',
        ),
        ("r.avro", [reference("a", "港口通航。", sentence_indexes=[0, 2])] * 2),
    ],
)
def test_references_in_each_format(archive, name, content):
    archive.add("a.avro", story("a"), story("b"))
    path = archive.input / "references" / name
    write_avro(path, content if name == "r.avro" else [], REFERENCE)
    if name != "r.avro":
        path.write_bytes(content.encode())
    stories, rejects = read(archive, references=path.parent)
    assert (stories.references, rejects) == ([[Reference("港口通航。", (0, 2))], []], [])


def test_references_without_a_story_are_reported(archive):
    archive.add("a.avro", story("a"))
    path = write_avro(
        archive.root / "r.avro", [reference("a"), reference("x"), reference("a", day=MAY_2)], REFERENCE
    )
    unmatched = []
    list(read_stories(archive.input, path, unmatched=unmatched.append))
    assert unmatched == ["2024-05-01/x", "2024-05-02/a"]


@pytest.mark.parametrize(
    ("place", "exclude", "expected"),
    [
        ("", [], "a.avro 2023/b.avro 2023/old/c.avro"),
        ("**/*.avro", [], "a.avro 2023/b.avro 2023/old/c.avro"),
        ("**", [], "a.avro 2023/b.avro 2023/old/c.avro"),
        ("*.avro", [], "a.avro"),
        ("202[0-4]", [], "2023/b.avro 2023/old/c.avro"),
        ("part-?", [], "part-0"),
        ("", ["old"], "a.avro 2023/b.avro"),
        ("", ["2023/*"], "a.avro"),
        ("", ["[!a].avro"], "a.avro"),
        ("", ["in", "*archive*"], "a.avro 2023/b.avro 2023/old/c.avro"),
    ],
)
def test_folders_globs_and_exclusions(archive, place, exclude, expected):
    names = "a.avro", "part-0", ".a.avro", "_temporary/d.avro", "2023/b.avro", "2023/old/c.avro"
    paths = [str(archive.add(name)) for name in names]
    (archive.input / "2023" / "_temporary").symlink_to(archive.input)
    scope = Scope.of([archive.input / place], AVRO, exclude)
    listed = {file.path for file in scope.files()}
    assert listed == {str(archive.input / name) for name in expected.split()}
    assert listed == set(filter(scope.covers, paths))
