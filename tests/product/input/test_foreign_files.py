"""Avro as Spark, Flink SQL and BigQuery write it, and references as people keep them."""

from decimal import Decimal

import numpy as np
import pytest

from sdsum.input.listing import AVRO, Scope
from sdsum_core.errors import UsageError
from tests.helpers.archives import TEXTS, Archive, schema_of, story
from tests.product.input.reading import BASIC, read

UNDATED = {name: kind for name, kind in BASIC.items() if name != "broadcast_date"}


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


def decimal(scale, **base):
    return {"type": "bytes", **base, "logicalType": "decimal", "precision": 20, "scale": scale}


@pytest.mark.parametrize("base", [{}, {"type": "fixed", "size": 16, "name": "fixed"}])
def test_decimals_are_numbers(archive, base):
    types = {"story_id": decimal(9, **base), "sentence_index": decimal(0), "start_s": ["null", decimal(3)]}
    starts = [Decimal("-0.125"), None, Decimal("86400.5")]
    records = [
        record | {"sentence_index": Decimal(index), "start_s": starts[index]}
        for index, record in enumerate(story(Decimal(42), texts=TEXTS[:3]))
    ]
    archive.add("a.avro", records, schema=schema_of(**BASIC | types))
    stories, _ = read(archive)
    assert stories.keys == ["2024-05-01/42"]
    np.testing.assert_equal(stories.start_s, [-0.125, np.nan, 86400.5])


def test_times_may_be_text_as_a_clock_shows_them(archive):
    archive.add(
        "a.avro",
        story("a", texts=TEXTS[:1], start_s="0:01:02.5"),
        schema=schema_of(**BASIC, start_s="string"),
    )
    assert list(read(archive)[0].start_s) == [62.5]


@pytest.mark.parametrize("name", ["record", "array", "map", "union", "fixed"])
def test_a_type_may_be_named_as_a_keyword(archive, name):
    source = {"type": "record", "name": "source", "fields": [{"name": "who", "type": ["null", "string"]}]}
    others = {"tags": {"type": "array", "items": "int"}, "features": {"type": "map", "values": "double"}}
    schema = schema_of(**BASIC, **others, source=source) | {"name": name, "namespace": "theirs"}
    given = story("a", texts=TEXTS[:1], source={"who": "甲"}, tags=[1], features={"pitch": 2.0})
    archive.add("a.avro", given, schema=schema)
    assert read(archive, "speaker=source.who")[0].speakers == ["甲"]


def record_of(**types):
    return schema_of(**types) | {"name": "Inner"}


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ({"type": "map", "values": ["null", "int"]}, {"pitch": 180}),
        ({"type": "array", "items": record_of(name="string", v="float")}, [{"name": "pitch", "v": 180}]),
        ({"type": "array", "items": record_of(x="double", k=["null", "string"])}, [{"k": "pitch", "x": 180}]),
        (record_of(pitch="double"), {"pitch": 180}),
        ("string", '{"pitch": 180}'),
    ],
)
def test_features_in_any_shape(archive, kind, value):
    records = story("a", texts=TEXTS[:2])
    records[1]["features"] = value
    archive.add("a.avro", records, schema=schema_of(**BASIC, features=["null", kind]))
    np.testing.assert_equal(read(archive)[0].features, {"pitch": [np.nan, 180]})


@pytest.mark.parametrize(
    ("name", "kind", "value"),
    [
        ("speaker", record_of(name="string"), {"name": "甲"}),
        ("start_s", {"type": "fixed", "name": "Raw", "size": 2}, b"ab"),
        ("features", {"type": "array", "items": "double"}, [1.0]),
    ],
)
def test_a_column_that_cannot_be_used_is_named(archive, name, kind, value):
    archive.add("a.avro", story("a", **{name: value}), schema=schema_of(**BASIC, **{name: kind}))
    with pytest.raises(UsageError, match=f"cannot be read as {name}"):
        read(archive)
    assert read(archive, f"{name}=")[0].texts == list(TEXTS)


@pytest.mark.parametrize(
    ("folder", "mapped"),
    [
        ("broadcast_date=2024-05-02", []),
        ("year=2024/month=5/day=02", []),
        ("DT=20240502", ["broadcast_date=dt"]),
        ("broadcast_date=2024-05-02 00%3A00%3A00", []),
    ],
)
def test_columns_in_the_names_of_folders(archive, folder, mapped):
    archive.add(
        f"{folder}/speaker=A%2FB/part-0.avro", story("a", texts=TEXTS[:1]), schema=schema_of(**UNDATED)
    )
    stories, _ = read(archive, *mapped)
    assert (stories.keys, stories.speakers) == (["2024-05-02/a"], ["A/B"])


@pytest.mark.parametrize(
    ("name", "content", "mapped"),
    [
        ("r.csv", "story_id,broadcast_date,text\na,2024-04-30T16:30:00Z,通航", []),
        ("r.csv", "story_id,Aired,text\na,2024-05-01,通航", ["broadcast_date=aired"]),
        ("r.jsonl", '{"story_id": "a", "at": 1714494600000, "text": "通航"}', ["broadcast_date=at:ms"]),
        ("r.csv", "story_id,broadcast_date,text,head\na,2024-05-01,全文,通航", ["reference_text=head"]),
        ("broadcast_date=2024-05-01/r.csv", "story_id,text\na,通航", []),
    ],
)
def test_options_apply_to_tables_of_references(archive, name, content, mapped):
    archive.add("a.avro", story("a"))
    (path := archive.root / "references" / name).parent.mkdir(parents=True)
    path.write_text(content, encoding="utf-8")
    stories, _ = read(archive, *mapped, timezone="Asia/Taipei", references=path)
    assert [reference.text for reference in stories.references[0]] == ["通航"]


def test_references_without_rows_are_mentioned(archive, capsys):
    archive.add("a.avro", story("a"))
    (path := archive.root / "r.csv").write_text("story_id,broadcast_date,text\n")
    read(archive, references=path)
    assert "r.csv holds no references" in capsys.readouterr().err


def test_working_files_that_a_shell_lists_are_passed_over(archive):
    wanted = [archive.add(name, story("a")) for name in ("2024/a.avro", "beam-temp-report.avro")]
    for name in ("_temporary/0/b.avro", f"beam-temp-out-{'0' * 32}/c.avro", "_SUCCESS", "_write.lock"):
        archive.add(name, story("b"))
    (archive.input / "_work").mkdir()
    for inputs in ([archive.input], archive.input.iterdir()):
        assert [file.path for file in Scope.of(inputs, AVRO).files()] == list(map(str, wanted))
