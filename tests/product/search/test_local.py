"""The local engine's cache, and the searcher that a server keeps."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sdsum.dataset.layout import Dataset
from sdsum.search.local import index as local_index
from sdsum.search.local import packs
from sdsum.search.local import searcher as searching
from sdsum.search.local.cache import Cache
from sdsum.search.local.index import WORDS_A_STORY
from sdsum.search.local.searcher import Searcher
from sdsum.search.local.snapshot import Period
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


def test_a_date_that_is_left_alone_in_its_pack_keeps_nothing_of_its_neighbours(tmp_path):
    dates = {MAY_1: [spoken("secret", SECRET, title=SECRET)], MAY_2: [spoken("a", "港口", title="t")]}
    dataset = make_dataset(tmp_path / "summaries", dates)
    refreshed(dataset)
    shutil.rmtree(partition(dataset, MAY_1).parent)
    refreshed(dataset)
    assert SECRET[:5].encode() not in on_disk(dataset)


def test_a_refresh_stopped_before_it_erased_the_text_is_finished_by_the_next(dataset, monkeypatch):
    publish(dataset, MAY_2, [spoken("secret", SECRET)])
    refreshed(dataset)
    publish(dataset, MAY_2, [row("a")])
    with monkeypatch.context() as patch:
        patch.setattr("os.listdir", lambda _: [])  # so it sees no old files
        refreshed(dataset)
    assert SECRET.encode() in on_disk(dataset)

    assert "0 dates changed" in refreshed(dataset)
    assert SECRET.encode() not in on_disk(dataset)


def test_a_stopped_build_goes_on_from_its_last_pack(dataset, monkeypatch):
    terms_of, calls = packs.story_terms, count()

    def stop_in_the_second_pack(rows):
        if next(calls):
            raise KeyboardInterrupt
        return terms_of(rows)

    with monkeypatch.context() as patch:
        patch.setattr(local_index, "WORDS_A_PACK", 3 * WORDS_A_STORY)
        patch.setattr(packs, "story_terms", stop_in_the_second_pack)
        assert sdsum("search", "港口", dataset).exit_code == 1
    assert "2 stories sent" in refreshed(dataset)
    assert len(Engine(dataset).found("港口")) == 6


def packs_of(dataset):
    return set(cache_of(dataset).rglob("*.arrow"))


def test_a_change_rewrites_one_pack_and_packs_do_not_change_the_scores(dataset, monkeypatch):
    monkeypatch.setattr(local_index, "WORDS_A_PACK", 2 * WORDS_A_STORY)
    refreshed(dataset)
    before = packs_of(dataset)
    publish(dataset, MAY_2, [spoken("c", "港口很忙，港口关闭。"), spoken("d", "机场关闭。")])
    in_three = Engine(dataset).hits("港口关闭")
    assert len(before) == 3 and len(before & packs_of(dataset)) == 2

    monkeypatch.setattr(local_index, "WORDS_A_PACK", 100 * WORDS_A_STORY)
    shutil.rmtree(cache_of(dataset))
    assert Engine(dataset).hits("港口关闭") == in_three and len(packs_of(dataset)) == 1


def test_nightly_runs_fill_a_pack_before_they_start_another(tmp_path, monkeypatch):
    monkeypatch.setattr(local_index, "WORDS_A_PACK", 6 * WORDS_A_STORY)
    dataset = make_dataset(tmp_path / "summaries", {})
    for day in range(1, 8):
        publish(dataset, f"2024-05-0{day}", [spoken(f"s{day}", "港口")])
        assert "1 story sent" in refreshed(dataset)
    assert len(packs_of(dataset)) == 3
    assert Engine(dataset).found("港口") == [f"s{day}" for day in range(7, 0, -1)]


def test_a_date_that_another_program_rewrote_is_searched_or_named(dataset):
    rows = pq.read_table(partition(dataset, MAY_2), partitioning=None)
    place = rows.schema.get_field_index("summary")
    pq.write_table(
        rows.set_column(place, "summary", rows[place].cast("large_string")), partition(dataset, MAY_2)
    )
    assert len(Engine(dataset).found("港口")) == 6

    broken = pa.array([b"\xff", b""]).view(pa.string())
    pq.write_table(rows.set_column(place, "summary", broken), partition(dataset, MAY_2))
    result = sdsum("search", "港口", dataset)
    assert result.exit_code == 3 and f"{MAY_2}/summaries.parquet: damaged" in result.stderr


def test_a_time_that_is_not_a_number_is_null_in_json(tmp_path):
    dataset = make_dataset(tmp_path / "summaries", {MAY_1: [row("a", "港口", float("nan"))]})
    assert Engine(dataset).hits("港口")[0]["moments"] == [{"text": "港口", "start_s": None}]


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-20])


def overwritten_unseen(path):
    status = path.stat()
    path.write_bytes(b"\xa5" * status.st_size)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("damage", [Path.unlink, cut_short, overwritten_unseen])
def test_a_damaged_cache_is_rebuilt(dataset, damage):
    expected = Engine(dataset).hits('"港口关闭"')
    for pattern in ("manifest.json", "meta.json", "*.arrow", "*.idx", "*.pos", "*.term", "*.store", "*.fast"):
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


def test_a_full_disk_names_the_remedy(dataset, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    result = sdsum("search", "港口", dataset)
    assert result.exit_code == 1 and "No space left" in result.stderr and "make room" in result.stderr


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


def test_a_page_that_the_better_stories_fill_has_the_hits_and_total_of_a_full_search(tmp_path):
    draw = random.Random(1)

    def text(length):
        return "".join(draw.choices([*"山水风二两十，", "12", " ten ", " UK ", " U.K. "], k=length))

    dates = {
        day: [spoken(f"s{n}", text(30), text(30), title=text(6), kind=kind) for n, kind in enumerate(kinds)]
        for day, kinds in ((MAY_1, ["story"] * 30), (MAY_2, ["story", "advert"] * 15))
    }
    searcher = Searcher(Dataset.open(make_dataset(tmp_path / "summaries", dates)))
    for words in (
        "山",
        "山水",
        "山水风",
        "山水 风",
        '"山水"',
        '"山" 水风',
        "二",
        "十二",
        "10 山",
        "UK",
        "两山",
    ):
        whole = searcher.search(Query(words, limit=100))
        assert whole.complete >= 2, words
        for offset in (0, 4, 20):
            page = searcher.search(Query(words, limit=2, offset=offset))
            assert page[1:] == whole[1:], words
            assert [h.document for h in page.hits] == [h.document for h in whole.hits[offset : offset + 2]]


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
