import re
import socket
from urllib.parse import urljoin, urlsplit

import pytest
from starlette.testclient import TestClient

from sdsum.dataset.layout import Dataset
from sdsum.search.local.searcher import Searcher
from sdsum.views.server import browsing
from sdsum.views.server.app import application
from sdsum.views.server.media_folder import MediaFolder
from tests.helpers.datasets import make_dataset, partition, publish, row, sdsum, spoken
from tests.helpers.pages import MARKUP, Page, filled_with

DAY, STORY = "2024-05-01", "/story?date=2024-05-01&id=storm"
RECORDING = bytes(range(256))


class Site(TestClient):
    def __init__(self, folder, media=None, public_url=None):
        dataset = Dataset.open(folder)
        app = application(dataset, Searcher(dataset), media and MediaFolder(media), public_url)
        super().__init__(app, "http://127.0.0.1:8000", follow_redirects=False)

    def page(self, address, status=200, **parameters):
        response = self.get(address, params=parameters or None)
        assert response.status_code == status, response.text
        assert "default-src 'none'" in response.headers["content-security-policy"]
        return Page(response.text)

    def hits(self, words, **filters):
        links = self.page("/search", q=words, **filters).values("href", "a")
        return list(dict.fromkeys(link.split("&")[1][3:] for link in links if link.startswith("story?")))


@pytest.fixture
def media(tmp_path):
    (tmp_path / "media").mkdir()
    (tmp_path / "media" / "news 1.mp3").write_bytes(RECORDING)
    return tmp_path / "media"


@pytest.fixture
def dataset(tmp_path):
    chosen = [{"sentence_index": 1, "text": "颱風來了。", "start_s": 10.0}]
    storm = spoken(
        "storm", "颱風來了。", "Ferries stop.", sentences=chosen, title="Storm", flags=["incomplete"]
    )
    days = {
        "2023-12-30": [row("old", "Ferries were new.", channel="radio")],
        DAY: [
            storm | {"channel": "tv", "programme": "News", "media_uri": "news 1.mp3"},
            spoken("tickets", "Cheap ferries!", kind="advert"),
        ],
        "2024-05-03": [row("last")],
    }
    return make_dataset(tmp_path / "summaries", days)


@pytest.fixture
def site(dataset, media):
    return Site(dataset, media)


def test_a_hit_has_its_sentence_marked_and_leads_to_its_moment(site):
    page = site.page("/search", q="台风")

    assert page.texts("h1") == ["1 story"] and page.texts("mark") == ["颱風"]
    assert page.values("data-media") == ["media/news%201.mp3"]
    moment = page.values("href", **{"class": "cue"})[-1]
    assert moment == f"story?date={DAY}&id=storm&q=%E5%8F%B0%E9%A3%8E&t=10#s1"
    story = site.page(f"/{moment}")
    assert story.values("src", "video") == ["media/news%201.mp3#t=10"]
    assert story.texts("strong") == ["颱風"]


def test_the_filters(site):
    assert sorted(site.hits("ferries")) == ["old", "storm"]
    assert site.hits("ferries", channel="radio") == site.hits("ferries", until="2024/1/1") == ["old"]
    assert site.hits("ferries", programme="News") == site.hits("ferries", since=DAY, until="") == ["storm"]
    assert site.hits("ferries", kind="advert") == ["tickets"]
    assert len(site.hits("ferries", kind="all")) == 3


def test_a_bar_of_the_chart_narrows_the_search_to_its_period(site):
    page = site.page("/search", q="ferries", kind="all")

    assert page.texts("title")[1:] == ["Dec 2023: 1", "May 2024: 2"]
    bar = page.values("href", tabindex="-1")[0]
    assert bar == "search?q=ferries&kind=all&since=2023-12-01&until=2023-12-31"


def test_hits_come_in_pages(tmp_path):
    site = Site(make_dataset(tmp_path / "summaries", {DAY: [row(f"s{n}", "Rain.") for n in range(13)]}))

    assert site.page("/search", q="rain").values("href", rel="next") == ["search?q=rain&page=2"]
    assert len({*site.hits("rain"), *site.hits("rain", page=2)}) == 13
    assert "not that many pages" in site.page("/search", q="rain", page=3).text


def test_no_hits_says_where_there_are_some(site):
    assert "Nothing found" in site.page("/search", q="volcano").text
    assert "See 1 hit in the whole archive" in site.page("/search", q="cheap").text


def test_a_day_links_to_the_nearest_days_and_the_calendar_to_all(site):
    day = site.page(f"/{DAY}")

    assert (day.values("href", rel="prev"), day.values("href", rel="next")) == (
        ["2023-12-30"],
        ["2024-05-03"],
    )
    assert site.page("/").texts("h1") == ["Friday 3 May 2024"]
    assert site.page("/2024-05-02", 404).values("href", rel="prev") == [DAY]
    assert site.page("/calendar").values("aria-label", "a") == ["Wednesday 1 May 2024", "Friday 3 May 2024"]
    assert "2023-12-30" in site.page("/calendar", year=2023).values("href")


def test_a_long_day_comes_in_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(browsing, "PARTS_ON_A_PAGE", 2)
    site = Site(make_dataset(tmp_path / "summaries", {DAY: [row(f"s{n}") for n in range(5)]}))

    titles = [re.findall(r">(s\d)</a>", site.page(f"/{DAY}", page=n).html) for n in (1, 2, 3)]
    assert titles == [["s0", "s1"], ["s2", "s3"], ["s4"]]
    site.page(f"/{DAY}", 404, page=4)


def test_a_story_has_its_summary_marked_and_its_flags_in_words(site):
    page = site.page(STORY)

    assert page.texts("mark") == ["the summary", "颱風來了。"]
    assert page.values("data-t") == ["0", "10", "20"]
    assert "sentences are missing" in page.text
    assert site.page(f"{STORY}&t=1:05").values("src", "video") == ["media/news%201.mp3#t=65"]


def test_missing_transcripts_are_explained(site):
    assert "No transcript is stored" in site.page("/story?date=2023-12-30&id=old").text
    assert "Only titles, summaries and keywords" in site.page("/search", q="new", channel="radio").text
    assert "Only titles" not in site.page("/search", q="台风").text


@pytest.mark.parametrize(
    ("uri", "has_folder", "words"),
    [
        (None, True, "no recording to play"),
        ("a.mp3", False, "start the server with --media"),
        ("a.mp3", True, "not an audio or video file in"),
        ("javascript:x()", True, "A browser can't play"),
    ],
)
def test_missing_media_is_explained(tmp_path, media, uri, has_folder, words):
    folder = make_dataset(tmp_path / "summaries", {DAY: [spoken("storm", media_uri=uri)]})

    page = Site(folder, media if has_folder else None).page(STORY)
    assert words in page.text and page.values("data-t") == page.values("src", "video") == []


def test_an_empty_dataset_fills_and_changes_with_no_restart(tmp_path):
    site = Site(folder := make_dataset(tmp_path / "summaries", {}))
    assert all("is empty" in site.page(path).text for path in ("/", "/calendar", "/search?q=rain"))

    publish(folder, DAY, [row("storm", "Rain."), row("other", "More rain.")])
    assert len(site.hits("rain")) == 2 and "Rain." in site.page("/").text

    publish(folder, DAY, [row("other", "More rain.")])
    assert site.hits("rain") == ["other"] and "Rain." not in site.page("/").text
    assert "withdrawn" in site.page(STORY, 404).text


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("/no/such/page", 404, "no page at this address"),
        ("/search/", 404, "no page at this address"),
        ("/story", 404, "no such story"),
        ("/calendar?year=1", 404, "runs from 2023 to 2024"),
        ("/2024-02-30", 400, "2024-02-30"),
        ("/0001-01-01", 404, "nothing from this day"),
        (f"{STORY}&t=soon", 400, "soon"),
        ("/search?q=a&since=never", 400, "never"),
        ("/search?q=a&since=2024-05-02&until=2024-05-01", 400, "is after the last"),
        ("/search?q=a&kind=poem", 400, "not a kind"),
        ("/search?q=a&page=0", 400, "not a page number"),
        ("/search?q=a&page=99999", 400, "narrow the search"),
        ("/search?q=" + "a" * 1001, 400, "the limit is 1,000"),
        ("/search?q=%00%ff*", 200, "Nothing found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_address_gets_a_page_that_says_why(site, address, status, words):
    page = site.page(address, status)

    assert words in page.text
    assert urlsplit(urljoin(address, page.values("href", rel="stylesheet")[0])).path == "/sdsum.css"


def test_a_damaged_date_is_named_and_the_others_are_served(site, dataset):
    partition(dataset, DAY).write_bytes(b"not Parquet")

    assert "summaries.parquet: damaged" in site.page(f"/{DAY}", 500).text
    assert "1 day can't be read" in site.page("/search", q="ferries").text
    assert site.post("/").status_code == 405


def test_no_text_adds_an_element_or_an_attribute(tmp_path, media):
    def pages(text):
        story_id = text.replace("/", "|")
        site = Site(make_dataset(tmp_path / str(len(text)), {DAY: [filled_with(text, story_id)]}), media)
        return [
            site.page(f"/{DAY}"),
            site.page("/story", date=DAY, id=story_id, q=text),
            site.page("/search", q="needle", channel=text, programme=text),
            site.page("/search", q=f'volcano "{text}"', kind="link"),
            site.page("/search", 400, q=text, since=text),
        ]

    for odd, plain in zip(pages(MARKUP), pages("text"), strict=True):
        assert odd.shape() == plain.shape()


def test_media_answers_range_requests(site):
    response = site.get("/media/news%201.mp3", headers={"Range": "bytes=10-19"})

    assert (response.status_code, response.content) == (206, RECORDING[10:20])
    assert response.headers["content-type"] == "audio/mpeg"
    assert site.get("/media/news%201.mp3", headers={"Range": "bytes=999-"}).status_code == 416


def test_only_recordings_under_the_media_folder_are_served(site, dataset, media, tmp_path):
    (outside := tmp_path / "outside.mp3").write_bytes(b"private")
    (media / "notes.txt").write_text("private")
    (media / "folder.mp3").mkdir()
    links = {"out.mp3": outside, "up": tmp_path, "loop.mp3": "loop.mp3", "notes.mp3": "notes.txt"}
    for name, target in (links | {"alias.mp3": "news 1.mp3"}).items():
        (media / name).symlink_to(target)

    names = ["%2e%2e/outside.mp3", "..%2foutside.mp3", outside, "up/outside.mp3", "notes.txt", "folder.mp3"]
    for name in (*names, *links, "a%00.mp3", "a" * 300 + ".mp3", ""):
        assert site.get(f"/media/{name}").status_code == 404, name
    assert site.get("/media/alias.mp3").content == RECORDING
    assert Site(dataset).get("/media/news%201.mp3").status_code == 404


def test_each_spelling_of_a_local_recording_is_found(media, tmp_path):
    (tmp_path / "link").symlink_to(media)
    (media / "50%25.mp3").touch()
    folder = MediaFolder(tmp_path / "link")

    whole = media / "news 1.mp3"
    for uri in ("news%201.mp3", "./news 1.mp3", whole, whole.as_uri(), tmp_path / "link" / whole.name):
        assert folder.name_of(str(uri)) == "news 1.mp3", uri
    assert folder.name_of("50%25.mp3") == "50%25.mp3"
    assert folder.name_of("../summaries/news 1.mp3") is None


@pytest.mark.parametrize("path", ["/", "/media/news%201.mp3"])
def test_a_foreign_host_is_refused(site, path):
    hosts = {"localhost:8000": 200, "example.org": 400, "127.0.0.1.example.org": 400, "": 400}
    assert {host: site.get(path, headers={"Host": host}).status_code for host in hosts} == hosts


@pytest.mark.parametrize("passes_its_path", [True, False])
def test_every_link_works_behind_a_proxy(dataset, media, passes_its_path):
    public = "https://example.org/news/archive/"
    site = Site(dataset, media, public)
    seen, waiting = set(), [public, f"{public}search?q=ferries", f"{public}no/such/page"]

    while waiting:
        address = waiting.pop()
        assert address.startswith(public)
        path = address.removeprefix("https://example.org" if passes_its_path else public[:-1])
        response = site.get(path, headers={"Host": "example.org"})
        assert response.status_code == (404 if "such" in path else 200), address
        page = Page(response.text if "html" in response.headers["content-type"] else "")
        links = {*page.values("href"), *page.values("src"), *page.values("action")} - {"data:,"}
        found = {urljoin(address, link).partition("#")[0] for link in links} - seen
        seen |= found
        waiting += found

    assert f"{public}media/news%201.mp3" in seen
    assert urljoin(public[:-1], site.get("/news/archive").headers["location"]) == public
    assert site.get("/", headers={"Host": "example.com"}).status_code == 400


def test_a_wrong_call_is_refused_before_anything_starts(dataset, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        calls = {
            "give another --port": [dataset, "--port", taken.getsockname()[1]],
            "not a dataset": [tmp_path],
            "does not exist": [dataset, "--media", tmp_path / "nowhere"],
            "the address that readers open": [dataset, "--public-url", "example.org"],
        }
        for words, arguments in calls.items():
            result = sdsum("serve", *arguments)
            assert result.exit_code == 2 and words in result.stderr
