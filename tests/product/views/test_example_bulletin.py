import csv
import json
from datetime import date
from pathlib import Path

import fastavro
import pytest

BULLETIN = Path(__file__).parents[3] / "examples" / "bulletin"


def source():
    lines = (BULLETIN / "sentences.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_the_avro_equals_its_source():
    stored = []
    for path in sorted((BULLETIN / "sentences").glob("*.avro")):
        with path.open("rb") as file:
            stored.extend(fastavro.reader(file))

    assert stored == [
        sentence
        | {
            "broadcast_date": date.fromisoformat(sentence["broadcast_date"]),
            "confidence": pytest.approx(sentence["confidence"]),  # stored as a 32-bit float
            "revision": 0,
            "features": None,
        }
        for sentence in source()
    ]


def test_every_story_has_one_reference():
    with (BULLETIN / "references.csv").open(encoding="utf-8", newline="") as file:
        referred = [(row["broadcast_date"], row["story_id"]) for row in csv.DictReader(file)]

    assert sorted(referred) == sorted({(row["broadcast_date"], row["story_id"]) for row in source()})
