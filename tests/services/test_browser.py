"""The pages in a real Chromium, with real recordings, from transcripts that the real commands summarised."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers.datasets import publish, sdsum
from tests.helpers.pages import MARKUP, filled_with
from tests.services.servers import free_port, serving

pytestmark = pytest.mark.services

BULLETIN = Path(__file__).parents[2] / "examples" / "bulletin"
# Without these, Chromium calls its maker's servers at every start.
OFFLINE = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
# Notes on the player where it started, so that a slow machine can't miss that.
WATCH_PLAYER = """
let start;
addEventListener("playing", ({target: video}) => {
    const source = decodeURI(video.currentSrc).split("#")[0];
    if (video.dataset.started?.startsWith(source)) return;
    start = video.currentTime;
    Object.assign(video.dataset, {started: `${source} ${Math.floor(start + 0.05)}`, advanced: false});
}, true);
addEventListener("timeupdate", ({target: video}) => {
    video.dataset.advanced = video.currentTime > start + 0.2;
}, true);
"""
RECORDINGS = {
    "radio news.mp3": "-f lavfi -i sine=r=8000 -b:a 16k",
    "電視.webm": "-f lavfi -i testsrc=s=160x90:r=2 -f lavfi -i sine=r=8000 -c:v libvpx -deadline realtime",
    "evening.mp4": "-f lavfi -i testsrc=s=160x90:r=2 -pix_fmt yuv420p",
}
STORIES = {
    "bridge": [
        ("radio news.mp3", 2, "The harbour bridge reopened this morning after repairs."),
        *(("radio news.mp3", 4 + n, f"Driver number {n} was glad to cross it again.") for n in range(30)),
        ("radio news.mp3", 40, "The mayor, Ottilie Varga, cut the ribbon."),
        ("radio news.mp3", 42, "Tolls stay as they were."),
    ],
    "typhoon": [("電視.webm", 5, "颱風明天登陸。"), ("電視.webm", 30, "漁船已經回港避風。")],
    "two-tapes": [
        ("radio news.mp3", 50, "The match went to extra time."),
        ("evening.mp4", 20, "Rovers won it."),
    ],
    "unplayable": [("broken.mp3", 1, "Owls are nesting in the tower.")],
}


def program(name):
    found = shutil.which(name)
    assert found, f"these tests need {name} on the PATH"
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    for name, options in RECORDINGS.items():
        subprocess.run(
            [program("ffmpeg"), "-v", "error", *options.split(), "-t", "90", folder / name], check=True
        )
    (folder / "broken.mp3").write_text("not a recording")
    rows = [
        f'{story},2024-05-01,{media},{start},"{text}"'
        for story, said in STORIES.items()
        for media, start, text in said
    ]
    table = folder / "sentences.csv"
    table.write_text("\n".join(["story_id,broadcast_date,media_uri,start_s,text", *rows]), encoding="utf-8")
    assert sdsum("ingest", table, "--stories", "whole", "-o", folder / "in").exit_code == 0
    assert sdsum("summarize", folder / "in", "--transcripts", "-o", folder / "out").exit_code == 0
    publish(folder / "out", "2024-04-01", [filled_with(MARKUP, MARKUP)])
    return folder


def server(folder, port):
    command = [sys.executable, "-m", "sdsum", "serve", folder / "out", "--port", str(port), "--media", folder]
    return serving(
        command, port, folder / f"{port}.log", os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    )


@pytest.fixture(scope="module")
def site(folder):
    with server(folder, port := free_port()):
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE.split())


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request, browser, site):
    """A tab. It must end as the only one, with no error, nothing too wide and nothing from another site."""
    screen = {"viewport": {"width": request.param, "height": 700}, "has_touch": request.param < 500}
    with browser.new_context(base_url=site, **screen) as context:
        page, faults = context.new_page(), []
        page.add_init_script(WATCH_PLAYER)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on(
            "request", lambda sent: sent.url.startswith((site, "file:", "data:")) or faults.append(sent.url)
        )
        yield page
        assert faults == [] and context.pages == [page] and fits(page)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def wait_until_playing(page, name, start_s):
    """Until the player has started this recording at this second, and has gone on from there."""
    video = page.locator("video")
    expect(video).to_have_attribute("data-started", re.compile(f"/{name} {start_s}$"))
    expect(video).to_have_attribute("data-advanced", "true")
    expect(video).to_be_in_viewport(ratio=0.99)


def spoken(page):
    return page.locator("p.line[aria-current]")


def test_type_a_name_and_hear_it_said_by_keyboard(page):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("varga\n")
    expect(page).to_have_url(re.compile(r"/search\?q=varga$"))
    expect(page.locator("p.line mark")).to_have_text("Varga")

    page.get_by_role("link", name="0:40").press("Enter")
    wait_until_playing(page, "radio news.mp3", 40)
    page.keyboard.press("k")
    expect(page.locator("video")).to_have_js_property("paused", True)


def test_filters_have_an_address_and_back_undoes_them(page):
    page.goto("/search?q=varga")
    if page.get_by_text("Filters").is_visible():
        page.get_by_text("Filters").click()
    page.get_by_label("From").fill("2024-06-01")
    page.get_by_role("button", name="Apply").click()

    expect(page).to_have_url(re.compile(r"q=varga&since=2024-06-01$"))
    expect(page.locator("h1")).to_have_text("Nothing found")
    page.go_back()
    expect(page.locator("h1")).to_have_text("1 story")


def test_video_plays_from_a_hit_in_the_other_script(page):
    page.goto("/search?q=渔船")
    page.get_by_text("已經回港避風").click()

    wait_until_playing(page, "電視.webm", 30)
    expect(page.locator("video")).to_have_js_property("videoWidth", 160)
    assert page.locator("video").bounding_box()["height"] > 120


def test_the_mark_follows_the_speech_and_a_moment_survives_a_reload(page):
    page.goto("/story?date=2024-05-01&id=bridge")
    page.get_by_text("cut the ribbon").click()
    wait_until_playing(page, "radio news.mp3", 40)
    expect(spoken(page)).to_contain_text("Tolls stay")

    expect(page).to_have_url(re.compile(r"&t=40#s\d+$"))
    page.reload()
    expect(spoken(page)).to_contain_text("cut the ribbon")
    expect(spoken(page)).to_be_in_viewport()
    page.keyboard.press("k")
    wait_until_playing(page, "radio news.mp3", 40)


def test_an_address_with_only_a_time_opens_at_that_second(page):
    page.goto("/story?date=2024-05-01&id=bridge&t=41")

    expect(spoken(page)).to_contain_text("cut the ribbon")
    expect(spoken(page)).to_be_in_viewport()
    expect(page.locator("video")).to_have_js_property("currentTime", 41)


def test_one_player_changes_between_a_storys_recordings(page):
    page.goto("/story?date=2024-05-01&id=two-tapes")
    page.get_by_role("link", name="0:20").click()
    wait_until_playing(page, "evening.mp4", 20)
    page.reload()
    expect(spoken(page)).to_contain_text("Rovers won")

    page.get_by_role("link", name="0:50").click()
    wait_until_playing(page, "radio news.mp3", 50)


def test_a_recording_that_fails_says_so(page):
    page.goto("/story?date=2024-05-01&id=unplayable")
    expect(page.get_by_role("alert")).to_contain_text("can't be played")


@pytest.mark.parametrize("most_plain", [5000, 0], ids=["plain", "compressed"])
def test_the_page_on_disk_plays_in_place(page, folder, monkeypatch, most_plain):
    monkeypatch.setattr("sdsum.views.day.MOST_PLAIN_SENTENCES", most_plain)
    assert sdsum("show", folder / "out", "--html", folder / "day.html").exit_code == 0
    page.goto((folder / "day.html").as_uri())
    page.get_by_text("Transcript, 33 sentences").click()

    page.get_by_role("button", name="0:40").click()
    wait_until_playing(page, "radio news.mp3", 40)
    expect(page.locator(".transcript [aria-current]")).to_contain_text("Tolls stay")


def test_markup_in_every_field_stays_text(page, folder):
    def check():
        expect(page.locator("main")).to_contain_text(f"needle {MARKUP}")
        assert page.locator("img, [onfocus], main script").count() == 0 and fits(page)

    assert sdsum("show", folder / "out", "--date", "2024-04-01", "--html", folder / "odd.html").exit_code == 0
    for address in ((folder / "odd.html").as_uri(), "/2024-04-01", "/search?q=needle"):
        page.goto(address)
        check()
    page.get_by_role("searchbox").fill(f"needle {MARKUP}")
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"needle {MARKUP} · Search")
    check()
    page.locator("h3 .words a").first.click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    check()


@pytest.fixture(scope="module")
def evaluation(folder):
    inputs = [BULLETIN / "sentences", "--references", BULLETIN / "references.csv"]
    assert sdsum("evaluate", *inputs, "--html", folder / "evaluation.html").exit_code == 0
    return (folder / "evaluation.html").as_uri()


def test_the_evaluation_shows_its_intervals_and_prints_whole(page, evaluation):
    page.goto(evaluation)
    expect(page.locator("h1")).to_contain_text("Use ")
    expect(page.get_by_role("cell", name="±").first).to_be_in_viewport(ratio=0.99)
    assert fits(page)

    page.set_viewport_size({"width": 680, "height": 900})  # A4, less its margins
    page.emulate_media(media="print")
    cut_off = """[...document.querySelectorAll("body :not(input)")]
        .filter((e) => e.getBoundingClientRect().right > 681 || getComputedStyle(e).overflow != "visible")
        .map((e) => e.outerHTML)"""
    assert page.evaluate(cut_off) == []


def test_ctrl_c_stops_the_server_quietly(folder, browser):
    with server(folder, port := free_port()) as process, browser.new_context() as context:
        context.new_page().goto(f"http://127.0.0.1:{port}/story?date=2024-05-01&id=typhoon")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert "Traceback" not in (folder / f"{port}.log").read_text()
