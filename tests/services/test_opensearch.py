"""`sdsum index` and `sdsum search` against a real OpenSearch, started by the script in deploy/."""

import itertools
import json
import os
import shutil
import tempfile
from pathlib import Path

import fastavro
import pyarrow.dataset as ds
import pytest

from sdsum.search.opensearch import bulk
from sdsum.search.opensearch import index as remote
from sdsum.search.opensearch.client import PASSWORD, USERNAME, Client
from sdsum.search.opensearch.mapping import index_definition
from tests.helpers.datasets import make_dataset, partition, publish, row, sdsum, spoken
from tests.product.search.test_engines import MAY_1, MAY_2, MAY_3, NEWS, Engine, TestEitherEngine  # noqa: F401
from tests.services.servers import free_port, serving

pytestmark = pytest.mark.services

ROOT = Path(__file__).parents[2]
NAMES = (f"test-{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def server():
    port = free_port()
    # Not under pytest's own folder, which the server's user may be unable to enter.
    with tempfile.TemporaryDirectory() as data, pytest.MonkeyPatch.context() as patch:
        os.chmod(data, 0o755)
        patch.delenv(USERNAME, raising=False)
        patch.delenv(PASSWORD, raising=False)
        patch.setenv("OPENSEARCH_JAVA_OPTS", "-XX:TieredStopAtLevel=1")  # starts sooner
        command = [ROOT / "deploy/opensearch/start.sh", str(port), data, "-Enode.attr.zone=a"]
        with serving(command, port, Path(data, "log")):
            server = Client(f"http://127.0.0.1:{port}")
            server.cluster.health(wait_for_status="yellow")
            yield server


class Index:
    def __init__(self, server):
        self.server, self.name = server, next(NAMES)

    def call(self, method, path="", body=None):
        return self.server.transport.perform_request(method, f"/{self.name}{path}", body=body)

    def sync(self, dataset, *options, status=0):
        result = sdsum("index", dataset, "--url", self.server.url, "--index", self.name, *options)
        assert result.exit_code == status, result.output
        return result.output

    def search(self, *arguments):
        return sdsum("search", "--url", self.server.url, "--index", self.name, *arguments)

    def found(self, *arguments):
        return [hit["story_id"] for hit in json.loads(self.search("--json", *arguments).stdout)]

    def hits(self, query=None):
        request = {"size": 1000, "version": True, "query": query or {"match_all": {}}}
        return {hit["_id"]: hit for hit in self.call("POST", "/_search", request)["hits"]["hits"]}

    def summaries(self):
        return {id: hit["_source"].get("summary") for id, hit in self.hits().items()}

    def writes(self):
        return {id: hit["_version"] for id, hit in self.hits().items()}


def summaries_in(dataset):
    rows = ds.dataset(dataset, partitioning="hive").to_table().to_pylist()
    return {f"{row['broadcast_date']}:{row['story_id']}": row["summary"] for row in rows}


@pytest.fixture(scope="module")
def new_engine(server):
    """Makes TestEitherEngine run on the server."""

    def made(dataset):
        index = Index(server)
        engine = Engine(dataset, "--url", server.url, "--index", index.name)
        engine.sync = lambda: index.sync(dataset)
        return engine

    return made


@pytest.fixture
def index(server):
    return Index(server)


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(tmp_path / "ours", {date: [row("a"), row("b")] for date in (MAY_1, MAY_2, MAY_3)})


def test_after_a_backfill_a_correction_and_a_prune_the_index_holds_exactly_the_dataset(index, tmp_path):
    archive = shutil.copytree(ROOT / "examples/bulletin/sentences", tmp_path / "archive")
    output = tmp_path / "summaries"

    def night(*options):
        result = sdsum("summarize", archive, "--output", output, "--workers", 1, *options)
        assert result.exit_code == 0, result.output
        index.sync(output)
        assert index.summaries() == summaries_in(output)
        return index.summaries()

    def rewrite(change):
        with (archive / "2024-09-09.avro").open("rb") as file:
            reader = fastavro.reader(file)
            records = list(reader)
        with (archive / "2024-09-09.avro").open("wb") as file:
            fastavro.writer(file, reader.writer_schema, change(records))

    assert len(night()) == 8
    assert index.found("台风", "--channel", "island-tv") == ["typhoon"]

    rewrite(
        lambda records: [r | {"revision": 1, "text": r["text"].replace("bridge", "tunnel")} for r in records]
    )
    night()
    assert index.found("tunnel") == ["harbour-bridge"]

    rewrite(lambda records: [r for r in records if r["story_id"] != "typhoon"])
    (archive / "2024-09-10.avro").unlink()
    left = night("--prune", "--since", "2024-09-09", "--until", "2024-09-10")
    assert sorted(left) == [f"2024-09-09:{id}" for id in ("harbour-bridge", "metro-line", "rice-harvest")]


def test_only_changed_dates_are_sent(index, dataset, monkeypatch):
    monkeypatch.setattr(remote, "PAGE", 1)
    index.sync(dataset)
    assert "0 stories sent, 0 deleted; 0 dates changed, 3 unchanged" in index.sync(dataset)

    publish(dataset, MAY_2, [row("a", "更正。"), row("c")])
    assert "2 stories sent, 1 deleted; 1 date changed, 2 unchanged" in index.sync(dataset)
    assert index.summaries() == summaries_in(dataset)
    assert [id for id, writes in index.writes().items() if writes > 1] == [f"{MAY_2}:a"]


def test_a_stopped_run_goes_on_without_sending_anything_twice(index, dataset, monkeypatch):
    def three_then_stop(changes):
        yield list(itertools.islice(changes, 3))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(bulk, "batches", three_then_stop)
        index.sync(dataset, status=1)

    assert "3 stories sent" in index.sync(dataset)
    assert index.writes() == dict.fromkeys(summaries_in(dataset), 1)


@pytest.mark.parametrize("dropped", ["", f"/_doc/{MAY_2}:a"])
def test_whatever_is_dropped_is_refilled(index, dataset, dropped):
    index.sync(dataset)
    index.call("DELETE", dropped)

    index.sync(dataset)
    assert index.summaries() == summaries_in(dataset)


def test_only_what_this_dataset_wrote_is_deleted(index, dataset, tmp_path):
    other = make_dataset(tmp_path / "other", {MAY_1: [row("x")]}, "other")
    index.sync(dataset)
    index.call("PUT", "/_doc/own", {"broadcast_date": MAY_1, "story_id": "own", "summary": "晴朗"})
    assert "6 stories of other datasets" in index.sync(other)
    index.sync(make_dataset(tmp_path / "empty", {}, "empty"), "--force")

    partition(dataset, MAY_1).unlink()
    index.sync(dataset)
    assert index.summaries() == summaries_in(dataset) | summaries_in(other) | {"own": "晴朗"}
    assert "own" not in index.found("晴朗")


def test_a_partial_copy_of_the_dataset_deletes_nothing_unless_forced(index, dataset, tmp_path):
    index.sync(dataset)
    partial = make_dataset(tmp_path / "partial", {MAY_1: [row("a")]})

    assert "lacks 2 of the 3 dates" in index.sync(partial, status=2)
    assert index.summaries() == summaries_in(dataset)
    index.sync(partial, "--force")
    assert index.summaries() == summaries_in(partial)


def test_another_datasets_story_is_neither_doubled_nor_replaced_unless_forced(index, dataset, tmp_path):
    index.sync(dataset)
    other = make_dataset(tmp_path / "other", {MAY_1: [row("a", "另一条。")]}, "other")

    assert "Not sent: 1 story" in index.sync(other, status=3)
    assert index.summaries() == summaries_in(dataset)
    index.sync(other, "--force")
    assert index.summaries() == summaries_in(dataset) | summaries_in(other)


def test_a_refused_story_and_a_damaged_date_cost_no_others_and_are_tried_again(index, dataset):
    index.sync(dataset)
    before = index.summaries()
    publish(dataset, MAY_1, [row("a", "更正。", channel="x" * 40_000), row("b", "更正。")])
    partition(dataset, MAY_2).write_bytes(b"")

    for _ in range(2):
        output = index.sync(dataset, status=3)
        assert f"{MAY_1} 'a': refused by the server" in output and f"{MAY_2}/summaries.parquet" in output
        assert index.summaries() == before | {f"{MAY_1}:b": "更正。"}


def test_a_full_disks_429s_are_waited_out(index, dataset, monkeypatch):
    def block(on):
        index.call("PUT", "/_settings", {"index.blocks.read_only_allow_delete": on})

    index.sync(dataset)
    publish(dataset, MAY_1, [row("c")])
    block(True)
    pauses = []
    monkeypatch.setattr("time.sleep", lambda seconds: (pauses.append(seconds), block(False)))

    index.sync(dataset)
    assert pauses and index.summaries() == summaries_in(dataset)


@pytest.mark.parametrize(("meta", "status"), [({}, 2), ({"sdsum_format": 99}, 1)])
def test_someone_elses_index_or_a_later_releases_is_left_alone(index, dataset, meta, status):
    index.call("PUT", body={"mappings": {"_meta": meta}})

    index.sync(dataset, status=status)
    index.call("POST", "/_refresh")
    assert index.hits() == {}


def test_the_bulk_file_gives_the_same_index(index, dataset, tmp_path):
    sdsum("index", dataset, "--bulk-file", tmp_path / "all.ndjson", "--index", index.name)
    index.call("PUT", body=json.loads((tmp_path / "all.settings.json").read_bytes()))
    index.server.bulk(body=(tmp_path / "all.ndjson").read_bytes())

    assert "0 stories sent" in index.sync(dataset)
    assert index.summaries() == summaries_in(dataset)


def test_searching_a_missing_index_names_the_remedy(index):
    result = index.search("雨")
    assert result.exit_code == 2 and "sdsum index" in result.stderr


def test_a_cluster_that_balances_over_three_zones_takes_the_index(index, dataset):
    prefix = "cluster.routing.allocation.awareness"
    zones = {
        f"{prefix}.attributes": "zone",
        f"{prefix}.force.zone.values": "a,b,c",
        f"{prefix}.balance": True,
    }
    index.server.cluster.put_settings(body={"persistent": zones})
    try:
        index.sync(dataset)
    finally:
        index.server.cluster.put_settings(body={"persistent": dict.fromkeys(zones)})
    assert index.summaries() == summaries_in(dataset)


def test_an_index_of_the_first_release_is_searched_as_it_is_and_then_brought_up_to_date(index, tmp_path):
    definition = index_definition()
    for added in ("title", "transcript", "kind", "terms"):
        del definition["mappings"]["properties"][added]
    index.call("PUT", body=definition)
    old = row(
        "a", "颱風來了。", channel="TV", programme=None, broadcast_date=MAY_1, dataset="ours", stamp="0/1"
    )
    del old["kind"]
    index.call("PUT", f"/_doc/{MAY_1}:a?refresh=true", old)

    assert index.found("台风", "--channel", "tv") == index.found('"台风来了"') == ["a"]
    assert index.found('"来了台风"') == index.found("台风", "--since", MAY_2) == []
    assert "1:05  颱風來了。" in index.search("台风").stdout

    index.sync(make_dataset(tmp_path / "other", {MAY_1: [spoken("b", "台风走了。")]}, "other"))
    assert sorted(index.found("台风")) == ["a", "b"]
    index.sync(make_dataset(tmp_path / "ours", {MAY_1: [spoken("a", "颱風來了。", "港口关闭。")]}))
    assert index.found("港口") == ["a"] and sorted(index.found("台风")) == ["a", "b"]


@pytest.fixture(scope="module")
def site(server, tmp_path_factory):
    dates = NEWS | {"2024-05-04": [row("summary", "台风来了，医院启用ＡＩ系统。", title="颱風")]}
    index = Index(server)
    index.sync(make_dataset(tmp_path_factory.mktemp("site"), dates))
    return lambda query: sorted(id.partition(":")[2] for id in index.hits(query))


@pytest.mark.parametrize("word", ["台风", "颱風"])
@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("summary", ["summary", "traditional"]),
        ("text", ["summary", "traditional"]),
        ("title", ["summary"]),
        ("transcript.text", ["advert", "simplified"]),
    ],
)
def test_a_sites_own_match_query_crosses_scripts(site, field, word, expected):
    assert site({"match": {field: word}}) == expected


def test_a_sites_own_phrase_query_crosses_scripts_and_alphabets(site):
    assert site({"match_phrase": {"text": "啟用AI系統"}}) == ["summary"]
    assert site({"match_phrase": {"text": "系統啟用"}}) == []
