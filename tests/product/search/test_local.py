"""The local engine's cache, and the searcher that a server keeps."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

from sdsum.dataset.layout import Dataset
from sdsum.search.local import index as local_index
from sdsum.search.local import searcher as searching
from sdsum.search.local.cache import Cache
from sdsum.search.local.searcher import Period, Searcher
from sdsum.search.queries import Query
from sdsum.storage.local import LocalStorage
from tests.helpers.datasets import make_dataset, partition, publish, row, sdsum, spoken
from tests.product.search.test_engines import MAY_1, MAY_2, MAY_3, Engine

SECRET = "qzxjkvwpq"


@pytest.fixture
def dataset(tmp_path):
    stories = [
        spoken("a", "港口关闭。", channel="tv"),
        spoken("b", "港口开放。", channel="Radio", programme="早报"),
    ]
    return make_dataset(tmp_path / "summaries", dict.fromkeys((MAY_1, MAY_2, MAY_3), stories))


def cache_of(dataset):
    return Cache.of(str(dataset)).folder


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def on_disk(dataset):
    return b"".join(path.read_bytes() for path in files_in(cache_of(dataset)))


def refreshed(dataset):
    return sdsum("index", dataset, "--local").stdout


def test_the_cache_is_outside_the_dataset_and_for_its_owner_alone(dataset, caches):
    before = files_in(dataset)
    assert "Building the search index" in Engine(dataset).search("港口").stderr

    assert files_in(dataset) == before and cache_of(dataset).is_relative_to(caches)
    assert not [
        path for path in [cache_of(dataset), *cache_of(dataset).rglob("*")] if path.stat().st_mode & 0o77
    ]
    assert Engine(dataset).search("港口").stderr == ""


def test_only_changed_dates_are_read_again(dataset):
    assert "6 stories sent" in refreshed(dataset)
    assert "0 stories sent, 0 deleted; 0 dates changed" in refreshed(dataset)
    publish(dataset, MAY_2, [row("a")])
    assert "1 story sent, 1 deleted; 1 date changed, 2 unchanged" in refreshed(dataset)
    assert "0 dates changed" in refreshed(dataset)


@pytest.mark.parametrize("left", [[row("a")], [row("a"), row("secret")], None])
def test_removed_text_leaves_the_disk(dataset, left):
    publish(dataset, MAY_2, [row("a"), spoken("secret", SECRET)])
    assert Engine(dataset).found(SECRET) == ["secret"] and SECRET.encode() in on_disk(dataset)

    if left:
        publish(dataset, MAY_2, left)
    else:
        shutil.rmtree(partition(dataset, MAY_2).parent)
    assert Engine(dataset).found(SECRET) == [] and SECRET.encode() not in on_disk(dataset)
    assert len(Engine(dataset).found("港口")) == 4


def test_a_refresh_stopped_before_it_erased_the_text_is_finished_by_the_next(dataset, monkeypatch):
    publish(dataset, MAY_2, [spoken("secret", SECRET)])
    refreshed(dataset)
    publish(dataset, MAY_2, [row("a")])
    with monkeypatch.context() as patch:
        patch.setattr(local_index.LocalIndex, "_erase_deleted", lambda _: None)
        refreshed(dataset)
    assert SECRET.encode() in on_disk(dataset)

    refreshed(dataset)
    assert SECRET.encode() not in on_disk(dataset)


def test_a_stopped_build_goes_on_from_its_last_commit(dataset, monkeypatch):
    convert, converted = local_index.to_document, []

    def four_then_stop(document):
        if len(converted) == 4:
            raise KeyboardInterrupt
        converted.append(document)
        return convert(document)

    with monkeypatch.context() as patch:
        patch.setattr(local_index, "FIRST_COMMIT", 3)
        patch.setattr(local_index, "to_document", four_then_stop)
        assert sdsum("search", "港口", dataset).exit_code == 1
    assert "3 stories sent" in refreshed(dataset)
    assert len(Engine(dataset).found("港口")) == 6


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-20])


def overwritten_unseen(path):
    status = path.stat()
    path.write_bytes(b"\xa5" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("damage", [Path.unlink, cut_short, overwritten_unseen])
def test_a_damaged_cache_is_rebuilt(dataset, damage):
    expected = Engine(dataset).hits('"港口关闭"')
    for pattern in (
        "manifest.json",
        "meta.json",
        ".managed.json",
        "*.idx",
        "*.pos",
        "*.term",
        "*.store",
        "*.fast",
    ):
        damage(next(cache_of(dataset).rglob(pattern)))
        assert Engine(dataset).hits('"港口关闭"') == expected, pattern


def test_a_dataset_made_anew_or_deleted_leaves_nothing_behind(dataset, tmp_path):
    publish(dataset, MAY_1, [spoken("secret", SECRET)])
    refreshed(dataset)
    shutil.rmtree(dataset)
    make_dataset(dataset, {MAY_3: [spoken("new", "港口")]}, identity="another")
    assert Engine(dataset).found("港口") == ["new"] and SECRET.encode() not in on_disk(dataset)

    shutil.rmtree(dataset)
    refreshed(make_dataset(tmp_path / "other", {}))
    assert not cache_of(dataset).exists()


def test_a_damaged_date_is_named_and_the_rest_is_searched(dataset):
    refreshed(dataset)
    partition(dataset, MAY_2).write_bytes(b"PAR1")

    result = sdsum("search", "港口", dataset, "--json")
    assert result.exit_code == 3 and f"{MAY_2}/summaries.parquet: damaged" in result.stderr
    assert {hit["broadcast_date"] for hit in json.loads(result.stdout)} == {MAY_1, MAY_3}


def test_no_hits_are_explained(dataset):
    said = Engine(dataset).search("港口", "--channel", "radio 4", "--programme", "早報").stderr
    assert "No channel is named 'radio 4'; the dataset has Radio, tv." in said and "No programme" not in said
    assert "summarize --transcripts" in said
    assert "emoji are not searched" in Engine(dataset).search("😀?").stderr


def test_an_empty_dataset_is_named_as_such(tmp_path):
    result = Engine(make_dataset(tmp_path / "empty", {})).search("港口")
    assert result.stderr.endswith("holds no summaries; `sdsum summarize` writes them.\n")


def test_a_cache_that_cannot_be_made_names_the_remedy(dataset):
    result = sdsum("search", "港口", dataset, env={"XDG_CACHE_HOME": str(dataset / "_dataset.json")})
    assert result.exit_code == 1 and "set XDG_CACHE_HOME" in result.stderr


def test_two_first_searches_at_once_load_nothing_heavy_and_agree(dataset):
    heavy = {"numba", "apache_beam", "rjieba", "jieba", "opensearchpy", "pandas", "cn2an"}
    code = (
        "import sys; from sdsum.cli import main; main(sys.argv[1:], standalone_mode=False); "
        f"print(sys.modules.keys() & {heavy})"
    )
    command = [sys.executable, "-c", code, "search", "港口 十二", dataset]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    first, second = (run.communicate()[0] for run in runs)
    assert first == second and first.count("港口") == 6 and first.endswith("set()\n")


def test_a_dataset_of_format_1_is_searched():
    assert "typhoon" in Engine(Path(__file__).parents[2] / "stored/format-1").found("台风")


def test_a_dataset_on_an_object_store_is_cached_here_and_followed(dataset, monkeypatch):
    bucket, disk = "s3://bucket/summaries", LocalStorage(str(dataset))
    store = SimpleNamespace(
        read=lambda path: disk.read(path.replace(bucket, disk.root)),
        stat=lambda path: disk.stat(path.replace(bucket, disk.root)),
        walk=lambda _, prefix: [
            file._replace(path=file.path.replace(disk.root, bucket)) for file in disk.walk(disk.root, prefix)
        ],
    )
    monkeypatch.setattr("sdsum.dataset.layout.storage_for", lambda _: store)

    assert len(Engine(bucket).found("港口")) == 6
    shutil.rmtree(partition(dataset, MAY_2).parent)
    result = Engine(f"{bucket}/").search("港口", "--json")
    assert len(json.loads(result.stdout)) == 4 and "Building" not in result.stderr


def test_pages_totals_counts_over_time_and_names(dataset):
    publish(dataset, "2024-05-05", [spoken("c", "港口关闭。"), spoken("advert", "港口关闭", kind="advert")])
    searcher = Searcher(Dataset.open(dataset))

    results = searcher.search(Query("港口关闭", limit=100))
    assert (results.total, results.complete, results.unit) == (7, 4, "day")
    assert [period.hits for period in results.over_time] == [1, 1, 1, 0, 1]
    assert [hit.complete for hit in results.hits] == [True] * 4 + [False] * 3
    pages = [searcher.search(Query("港口关闭", limit=3, offset=offset)).hits for offset in (0, 3, 6, 9)]
    assert [hit.document for page in pages for hit in page] == [hit.document for hit in results.hits]
    assert (searcher.current().channels, searcher.current().programmes) == (["Radio", "tv"], ["早报"])

    publish(dataset, "2024-02-29", [spoken("d", "港口")])
    publish(dataset, "2024-12-31", [row("e")])
    assert searcher.search(Query("港口")).over_time[:2] == [
        Period(date(2024, 2, 1), date(2024, 2, 29), 1),
        Period(date(2024, 3, 1), date(2024, 3, 31), 0),
    ]


def test_threads_share_a_searcher_while_the_dataset_changes(dataset):
    searcher = Searcher(Dataset.open(dataset))
    with ThreadPoolExecutor(4) as pool:
        totals = pool.map(lambda _: searcher.search(Query("港口")).total, range(40))
        shutil.rmtree(partition(dataset, MAY_2).parent)
        assert set(totals) <= {4, 6}
    assert searcher.search(Query("港口")).total == 4


def test_between_listings_of_a_large_dataset_a_removed_story_is_still_not_found(dataset, monkeypatch):
    monkeypatch.setattr(searching, "FEW_DATES", 0)
    monkeypatch.setattr("time.monotonic", lambda: 0)
    searcher = Searcher(Dataset.open(dataset))
    assert searcher.search(Query("港口")).total == 6

    publish(dataset, MAY_1, [row("other")])
    assert searcher.search(Query("港口")).total == 4


def test_a_servers_thread_finds_the_nights_run_before_anyone_searches(dataset, monkeypatch):
    monkeypatch.setattr(searching, "SHORTEST_PAUSE_S", 0.01)
    searcher = Searcher(Dataset.open(dataset))
    with searcher.refreshing():
        publish(dataset, "2024-05-04", [spoken("secret", SECRET)])
        for _ in range(500):
            threading.Event().wait(0.02)
            with Cache.of(str(dataset)).locked():
                if SECRET.encode() in on_disk(dataset):
                    return
    pytest.fail("the index was not refreshed")
