"""The Avro reader, against fastavro and against damage."""

import io
import random
import zlib

import fastavro
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.input.avro import blocks as avro_blocks
from sdsum.input.avro.blocks import read_blocks, read_header
from sdsum.input.avro.columns import decoder_for
from sdsum.input.faults import BadFileError, UnfinishedFileError
from sdsum.input.hashing import hash_rows
from tests.helpers.archives import SENTENCE, schema_of, story

TREE = schema_of(label="string", children={"type": "array", "items": "Tree"}) | {"name": "Tree"}
MIXED = schema_of(
    skipped={"type": "map", "values": ["null", TREE]},
    text=["string", "null"],
    blob={"type": "fixed", "name": "Four", "size": 4},
    again=["null", "Four"],
    number=["null", "long"],
    mood={"type": "enum", "name": "Mood", "symbols": ["calm", "loud"]},
    ratio="double",
    small=["null", "float"],
    flag="boolean",
    indexes=["null", {"type": "array", "items": "int"}],
    features={"type": "map", "values": ["null", "double"]},
    inner=["null", schema_of(name="string", other="Mood") | {"name": "Inner"}],
)
trees = st.recursive(
    st.just({"label": "leaf", "children": []}),
    lambda inner: st.fixed_dictionaries(
        {"label": st.text(max_size=3), "children": st.lists(inner, max_size=2)}
    ),
    max_leaves=4,
)
moods = st.sampled_from(["calm", "loud"])
records = st.fixed_dictionaries(
    {
        "skipped": st.dictionaries(st.text(max_size=2), st.none() | trees, max_size=2),
        "text": st.none() | st.text(),
        "blob": st.binary(min_size=4, max_size=4),
        "again": st.none() | st.just(b"abcd"),
        "number": st.none() | st.integers(-(2**63), 2**63 - 1),
        "mood": moods,
        "ratio": st.floats(allow_nan=False),
        "small": st.none() | st.floats(allow_nan=False, width=32),
        "flag": st.booleans(),
        "indexes": st.none() | st.lists(st.integers(-(2**31), 2**31 - 1), max_size=9),
        "features": st.dictionaries(st.text(max_size=3), st.none() | st.floats(allow_nan=False), max_size=5),
        "inner": st.none() | st.fixed_dictionaries({"name": st.text(), "other": moods}),
    }
)


def written(rows, schema=SENTENCE, **options):
    stream = io.BytesIO()
    fastavro.writer(stream, schema, rows, **options)
    return stream.getvalue()


def decoded(content, wanted=("text",), start=0, end=None):
    stream = io.BytesIO(content)
    header = read_header(stream)
    decoder = decoder_for(header.schema, frozenset(wanted))
    blocks = read_blocks(stream, header, start, min(end or len(content), len(content)))
    return [row for count, block in blocks for row in decoder.decode(block, count).to_pylist()]


def long(number):
    stream = io.BytesIO()
    fastavro.schemaless_writer(stream, "long", number)
    return stream.getvalue()


def with_block(schema, count, block, codec="null"):
    header = written([], schema, codec=codec)
    return header + long(count) + long(len(block)) + block + header[-16:]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(records, max_size=5))
def test_columns_are_what_fastavro_reads(rows):
    content, plain = written(rows, MIXED), ("text", "number", "mood", "ratio", "small", "flag", "indexes")
    expected = [
        {name: row[name] for name in plain}
        | {"features": [{"key": key, "value": value} for key, value in row["features"].items()]}
        | {"inner.name": row["inner"] and row["inner"]["name"]}
        for row in fastavro.reader(io.BytesIO(content))
    ]
    assert decoded(content, [*plain, "features", "inner.name"]) == expected


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2", "xz", "lz4"])
def test_every_codec_is_read_and_none_inflates_past_the_limit(codec, monkeypatch):
    content = written(story("a", texts=["港" * 1000]), codec=codec)
    assert decoded(content) == [{"text": "港" * 1000}]
    monkeypatch.setattr(avro_blocks, "MAX_BLOCK_BYTES", 2000)
    with pytest.raises(BadFileError, match="past the limit"):
        decoded(content)


@pytest.mark.parametrize("piece", [1, 15, 16, 17, 100, 1000])
def test_pieces_hold_each_record_once(piece):
    content = written(story("a", texts=map(str, range(30))), sync_interval=40)
    found = [
        row
        for start in range(0, len(content), piece)
        for row in decoded(content, ["text"], start, start + piece)
    ]
    assert [row["text"] for row in found] == list(map(str, range(30)))


def test_every_cut_is_seen_unless_it_falls_between_blocks():
    content = written(story("a"), schema_of(text="string"), sync_interval=60, codec="deflate")
    for length in range(len(content)):
        if not content[:length].endswith(content[-16:]):
            with pytest.raises(UnfinishedFileError):
                decoded(content[:length])


def test_any_damage_gives_rows_or_a_reason():
    rows = story("a", features={"pitch": 1.0}, speaker="甲")
    content, chance, refused = written(rows, sync_marker=bytes(range(16))), random.Random(1), 0
    for _ in range(600):
        damaged = bytearray(content)
        place = chance.choice([chance.randrange(len(content)), -chance.randrange(1, 400)])
        damaged[place] = chance.randrange(256)
        try:
            decoded(bytes(damaged), ["text", "features", "speaker"])
        except BadFileError:
            refused += 1
    assert refused > 200


def test_array_blocks_may_carry_their_size():
    block = long(-2) + long(2) + long(7) + long(8) + long(1) + long(9) + long(0)
    content = with_block(schema_of(items={"type": "array", "items": "int"}), 1, block)
    assert decoded(content, ["items"]) == [{"items": [7, 8, 9]}]


def test_branches_of_several_types_share_a_column():
    rows = [{"a": 1, "b": 2}, {"a": 2.5, "b": "x"}, {"a": None, "b": 3}]
    content = written(rows, schema_of(a=["null", "int", "double"], b=["int", "string"]))
    assert decoded(content, "ab") == [{"a": 1.0, "b": "2"}, {"a": 2.5, "b": "x"}, {"a": None, "b": "3"}]


@pytest.mark.parametrize(
    ("schema", "count", "block"),
    [
        (schema_of(text={"type": "array", "items": "null"}), 1, long(2**60) + long(0)),
        (schema_of(text="string"), 2**60, b"\0"),
        (schema_of(text="string"), 1, long(2**60)),
        (schema_of(text="string"), 1, long(2) + b"\xff\xfe"),
        (schema_of(text="string", endless="Theirs"), 1, b"\0"),
    ],
)
def test_hostile_blocks_are_refused(schema, count, block):
    with pytest.raises(BadFileError):
        decoded(with_block(schema, count, block))


def test_a_deflate_stream_that_ends_early_is_corrupt():
    packed = zlib.compress(long(300) + random.Random(0).randbytes(300), wbits=-15)[:-9]
    with pytest.raises(BadFileError, match="does not unpack"):
        decoded(with_block(schema_of(text="bytes"), 1, packed, "deflate"))


def test_stored_hashes_are_fnv_and_splitmix():
    def mixed(value):
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return value ^ value >> 31

    fnv_of_a, golden = 0xAF63DC4C8601EC8C, 0x9E3779B97F4A7C15
    expected = (mixed((7 + golden) % 2**64) + mixed((fnv_of_a + 2 * golden) % 2**64)) % 2**64
    columns = [pa.array([0, 7], pa.int32())[1:], pa.array(["z", "a"])[1:]]
    assert hash_rows(columns).tolist() == [expected]
