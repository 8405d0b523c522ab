import json
import math

import opencc
import pytest

from sdsum.search.opensearch.mapping import script_folds
from tests.helpers.datasets import make_dataset, partition, row, sdsum


def exported(tmp_path, rows):
    dataset = make_dataset(tmp_path / "summaries", {"2024-05-01": rows})
    assert sdsum("index", dataset, "--bulk-file", tmp_path / "all.ndjson", "--index", "news").exit_code == 0
    lines = (tmp_path / "all.ndjson").read_bytes().split(b"\n")
    assert lines.pop() == b""
    return [json.loads(line, parse_constant=pytest.fail) for line in lines]


def test_each_story_is_an_action_and_a_document(tmp_path):
    action, document = exported(tmp_path, [row("a", "颱風\n來了。", math.inf, channel="tv")])

    assert action == {"index": {"_index": "news", "_id": "2024-05-01:a"}}
    assert (document["broadcast_date"], document["summary"]) == ("2024-05-01", "颱風\n來了。")
    assert (document["channel"], document["sentences"][0]["start_s"]) == ("tv", None)
    settings = json.loads((tmp_path / "all.settings.json").read_bytes())
    assert "颱=>台" in settings["settings"]["analysis"]["char_filter"]["scripts"]["mappings"]


def test_a_dash_writes_only_the_stories_to_standard_output(tmp_path, monkeypatch):
    exported(tmp_path, [row("a")])
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.iterdir())

    result = sdsum("index", "summaries", "--bulk-file", "-", "--index", "news")
    assert result.stdout_bytes == (tmp_path / "all.ndjson").read_bytes()
    assert "--settings" in result.stderr and set(tmp_path.iterdir()) == before
    settings = json.loads(sdsum("index", "summaries", "--settings").stdout)
    assert settings == json.loads((tmp_path / "all.settings.json").read_bytes())


def test_a_file_of_the_dataset_is_not_written_over(tmp_path):
    dataset = make_dataset(tmp_path, {"2024-05-01": [row("a")]})
    before = partition(dataset, "2024-05-01").read_bytes()

    assert sdsum("index", dataset, "--bulk-file", partition(dataset, "2024-05-01")).exit_code == 2
    assert partition(dataset, "2024-05-01").read_bytes() == before


def test_long_story_ids_give_distinct_ids_that_opensearch_takes(tmp_path):
    lines = exported(tmp_path, [row("長" * 200 + end) for end in "ab"])

    ids = {action["index"]["_id"] for action in lines[::2]}
    assert len(ids) == 2 and all(len(id.encode()) <= 512 for id in ids)


def test_a_damaged_date_leaves_the_earlier_file(tmp_path):
    exported(tmp_path, [row("a")])
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    partition(tmp_path / "summaries", "2024-05-01").write_bytes(b"PAR1")

    result = sdsum("index", tmp_path / "summaries", "--bulk-file", tmp_path / "all.ndjson")
    assert result.exit_code == 1 and "broadcast_date=2024-05-01/summaries.parquet: damaged" in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_a_folder_that_is_no_dataset_never_reaches_the_server(serve, tmp_path):
    server = serve(lambda _: (200, {}))

    result = sdsum("index", tmp_path, "--url", server.url)
    assert (result.exit_code, server.requests) == (2, [])
    assert "not a dataset" in result.stderr


@pytest.mark.parametrize("conversion", ["s2t", "s2tw", "s2hk"])
def test_every_script_folds_alike(conversion):
    text = "台风过后，卫生部门了解到经济复苏显著，里面的干部看着头发说：着陆的柜台在后面。"
    table = str.maketrans({old: new for old, new in script_folds().items() if len(old) == 1})

    converted = opencc.OpenCC(conversion).convert(text)
    assert converted != text and converted.translate(table) == text.translate(table)


def test_folding_twice_changes_nothing_more():
    folds = script_folds()
    assert not folds.keys() & set(folds.values())
