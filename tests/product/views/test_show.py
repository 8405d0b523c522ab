import base64
import datetime
import gzip
import io
import json
import math
from pathlib import Path

import fastavro
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sdsum.views.media import media_link
from sdsum.views.plain import known_time, time_code
from sdsum.views.terminal import print_wrapped
from tests.helpers.datasets import make_dataset, row, sdsum, spoken
from tests.helpers.pages import MARKUP, Page, filled_with

SENTENCE_SCHEMA = fastavro.schema.load_schema(Path(__file__).parents[3] / "schemas" / "sentence.avsc")
DAY = "2024-05-01"
TRANSCRIPT = ["各位好。", "颱風來了。", "再見。"]
MEDIA = "https://example.org/news.mp3"


def archive(folder, texts, story_id="storm", speaker=None):
    story = {"story_id": story_id, "broadcast_date": datetime.date.fromisoformat(DAY), "speaker": speaker}
    records = [story | {"sentence_index": i, "text": t, "start_s": 60 + 5.5 * i} for i, t in enumerate(texts)]
    with (folder / "input.avro").open("wb") as file:
        fastavro.writer(file, SENTENCE_SCHEMA, records[::-1])
    return folder / "input.avro"


def page_of(dataset, *options):
    result = sdsum("show", dataset, "--html", dataset.parent / "day.html", *options)
    assert result.exit_code == 0, result.output
    return Page((dataset.parent / "day.html").read_text(encoding="utf-8"))


@pytest.fixture
def dataset(tmp_path):
    scores = {"rouge_1_f": 0.5, "rouge_2_f": 0.25, "rouge_l_f": 0.4}
    storm = row("storm", TRANSCRIPT[1], channel="tv", media_uri=MEDIA, keywords=["颱風", "警報"], **scores)
    silent = row("silent", "", sentences=[], flags=["no-speech"], sentence_count=1)
    return make_dataset(tmp_path / "summaries", {"2024-04-30": [silent], DAY: [storm]})


def test_the_terminal_view(dataset):
    assert sdsum("show", dataset).stdout.splitlines() == [
        "2024-04-30  1 story",
        "",
        "  silent  [no-speech]",
        "",
        "2024-05-01  tv  1 story",
        "",
        "  1:05  storm",
        "        颱風來了。",
        "        ROUGE-1/2/L 0.50 0.25 0.40",
        "",
    ]


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["--date", "2024/4/30"], "silent"),
        (["--story", "silent"], "silent"),
        (["--since", DAY], "storm"),
        (["--date", DAY, "--story", "storm"], "storm"),
    ],
)
def test_choosing_stories(dataset, options, shown):
    words = sdsum("show", dataset, *options).stdout.split()
    assert {"silent", "storm"} & set(words) == {shown}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--date", "2020-01-01"], "runs from 2024-04-30 to 2024-05-01"),
        (["--date", DAY, "--story", "silent"], "no story 'silent' on 2024-05-01"),
        (["--date", DAY, "--until", DAY], "either --date"),
    ],
)
def test_asking_for_what_is_not_there(dataset, options, message):
    result = sdsum("show", dataset, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_long_archive_shows_its_latest_dates_and_says_so(tmp_path):
    dates = {f"2024-05-0{day}": [row(str(n)) for n in range(12)] for day in range(1, 6)}

    result = sdsum("show", make_dataset(tmp_path, dates))
    assert {line[:10] for line in result.stdout.splitlines() if line[:1] == "2"} == {
        "2024-05-04",
        "2024-05-05",
    }
    assert "the latest 2 of 5 dates" in result.stderr


def test_a_stored_transcript_needs_no_input(tmp_path):
    story = spoken("storm", "Gales are due.", sentences=[{"sentence_index": 1, "text": "Gales are due."}])
    dataset = make_dataset(tmp_path / "summaries", {DAY: [story]})

    for option in (["--story", "storm"], ["--transcripts"]):
        lines = sdsum("show", dataset, *option).stdout.splitlines()
        assert lines[1:3] == ["  0:00  今天天气晴朗。", "* 0:10  Gales are due."]
    assert page_of(dataset).texts("mark") == ["Gales are due."]


def test_asking_for_transcripts_that_are_not_stored(dataset):
    assert "summarize --transcripts" in sdsum("show", dataset, "--transcripts").stderr


def test_a_transcript_in_the_terminal(dataset, tmp_path):
    lines = sdsum("show", dataset, "--input", archive(tmp_path, TRANSCRIPT)).stdout.splitlines()
    assert lines[1:4] == ["  1:00  各位好。", "* 1:05  颱風來了。", "  1:11  再見。"]


def test_the_input_is_read_with_the_fields_that_the_dataset_remembers(dataset, tmp_path):
    description = json.loads((dataset / "_dataset.json").read_text())
    description["fields"] = ["reference_text=abstract", "story_id=speaker"]
    (dataset / "_dataset.json").write_text(json.dumps(description))

    page = page_of(dataset, "--input", archive(tmp_path, TRANSCRIPT, story_id="x", speaker="storm"))
    assert page.texts("mark") == ["颱風來了。"]


def test_text_cannot_steer_the_terminal(tmp_path):
    text = "[bold]a[/] :smile: \x1b[2J\x9b\u202e\r\nb"
    dataset = make_dataset(tmp_path, {DAY: [row(text, text, channel=text, keywords=[text])]})

    output = sdsum("show", dataset).stdout + sdsum("show", dataset, "--story", text).stdout
    assert output.count(r"[bold]a[/] :smile: \x1b[2J\x9b\u202e b") == 6
    assert output.replace("\n", "").isprintable()


def wrapped(text, width):
    console = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=width)
    print_wrapped(console, Text("> "), Text(text))
    return console.file.getvalue().splitlines()


def test_wrapping_keeps_words_whole_and_marks_with_their_characters():
    assert wrapped("雨雨雨雨雨雨，雨雨雨「雨」", 14) == ["> 雨雨雨雨雨", "  雨，雨雨雨", "  「雨」"]
    assert wrapped("by 5G網路和WiFi today", 14) == ["> by 5G網路和", "  WiFi today"]


@settings(derandomize=True, max_examples=60)
@given(st.text("雨，「」ab ", min_size=1, max_size=80), st.integers(12, 30))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrapped(" ".join(text.split()), width)
    assert "".join("".join(lines).split()) == ">" + "".join(text.split())
    assert max(map(cell_len, lines)) <= width


def test_the_page_marks_the_chosen_sentences_and_plays_from_each_time_code(dataset, tmp_path):
    page = page_of(dataset, "--input", archive(tmp_path, TRANSCRIPT))

    assert page.texts("h1") == ["Wednesday 1 May 2024"]
    assert page.texts("mark") == ["颱風來了。"]
    assert all(sentence in page.text for sentence in TRANSCRIPT)
    assert page.values("data-t") == ["65.5", "65.5", "60", "65.5", "71"]  # title, summary, transcript
    assert page.values("href", **{"class": "cue"}) == [f"{MEDIA}#t=65.5"] * 2
    assert page.values("target") == []


def test_each_sentence_plays_from_its_own_recording(tmp_path):
    changes = [
        {"sentence_index": 1, "media_uri": "b.mp3"},
        {"sentence_index": 3, "media_uri": "s3://x/c.mp3"},
    ]
    story = spoken("two-tapes", "one", "two", "three", media_uri="a.mp3", media_changes=changes)

    page = page_of(make_dataset(tmp_path / "summaries", {DAY: [story | {"start_s": 0.0}]}))

    lines = [(a.get("data-t"), a.get("data-media")) for _, a, _ in page.elements if a.get("class") == "line"]
    assert lines[2:] == [("0", None), ("10", "b.mp3"), ("20", "b.mp3"), (None, None)]
    assert page.values("href", **{"class": "cue"}) == ["a.mp3#t=0", "b.mp3#t=65.5"]


def test_a_sentence_adds_little_to_a_page_however_long_the_media_address(tmp_path):
    def size(sentences):
        story = spoken("a", *["x"] * sentences, media_uri=f"{MEDIA}?signature={'0' * 500}")
        return len(page_of(make_dataset(tmp_path / "summaries", {DAY: [story]})).html)

    assert (size(101) - size(1)) / 100 < 80


def test_a_long_days_transcripts_are_compressed(tmp_path, monkeypatch):
    monkeypatch.setattr("sdsum.views.day.MOST_PLAIN_SENTENCES", 3)
    page = page_of(make_dataset(tmp_path / "summaries", {DAY: [spoken("a", MARKUP), spoken("b", "Rain.")]}))

    first, second = (
        Page(gzip.decompress(base64.b64decode(one)).decode()) for one in page.values("data-gzip")
    )
    assert MARKUP in first.text and first.shape() == second.shape()
    assert "Rain." in second.text and "Rain." not in page.text


def test_a_transcript_corrected_since_is_not_passed_off_as_the_summarised_one(dataset, tmp_path):
    page = page_of(dataset, "--input", archive(tmp_path, ["各位好。", "颱風走了。", "再見。"]))

    assert page.texts("mark") == []
    assert "not the transcript that the summary was made from" in page.text


def test_a_missing_transcript_is_said_to_be_missing(dataset, tmp_path):
    page = page_of(dataset, "--input", archive(tmp_path, TRANSCRIPT, story_id="another"))
    assert "颱風來了。" in page.text and "holds no transcript" in page.text


def test_a_damaged_input_file_is_named_and_the_page_is_still_written(dataset, tmp_path):
    (tmp_path / "cut.avro").write_bytes(archive(tmp_path, TRANSCRIPT).read_bytes()[:-9])

    result = sdsum("show", dataset, "--input", tmp_path / "*.avro", "--html", tmp_path / "day.html")
    assert result.exit_code == 3 and "cut.avro" in result.stderr
    assert Page((tmp_path / "day.html").read_text(encoding="utf-8")).texts("mark") == ["颱風來了。"]


def test_no_text_adds_an_element_or_an_attribute_to_the_page(tmp_path):
    odd, plain = (
        page_of(make_dataset(tmp_path / "summaries", {DAY: [filled_with(text, text)]}))
        for text in (MARKUP, "text")
    )

    assert odd.shape() == plain.shape()
    assert odd.texts("mark") == [f"needle {MARKUP}"]
    assert odd.values("src") == []


@pytest.mark.parametrize("given", ["in/input.avro", "in", "in/*.avro", "link"])
@pytest.mark.parametrize("page", ["in/input.avro", "link/input.avro", "hard.html"])
def test_a_page_is_never_written_over_the_input(dataset, tmp_path, given, page):
    (tmp_path / "in").mkdir()
    (tmp_path / "link").symlink_to("in")
    source = archive(tmp_path / "in", TRANSCRIPT)
    (tmp_path / "hard.html").hardlink_to(source)
    before = source.read_bytes()

    result = sdsum("show", dataset, "--input", tmp_path / given, "--html", tmp_path / page)
    assert result.exit_code == 2 and "is part of the input" in result.stderr
    assert source.read_bytes() == before


def test_in_the_dataset_only_a_page_is_replaced(dataset):
    for name in ("_dataset.json", f"broadcast_date={DAY}/summaries.parquet"):
        assert sdsum("show", dataset, "--html", dataset / name).exit_code == 2
    assert [sdsum("show", dataset, "--html", dataset / "_day.html").exit_code for _ in "12"] == [0, 0]


def test_a_description_without_its_id_is_named(dataset):
    (dataset / "_dataset.json").write_text('{"format": 2}')
    result = sdsum("show", dataset)
    assert result.exit_code == 1 and "_dataset.json: damaged" in result.stderr


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("https://example.org/a b.mp3?sig=x%2F&v=1#t=9", "https://example.org/a%20b.mp3?sig=x%2F&v=1"),
        ("gs://tapes/2024/#1.wav", "https://storage.cloud.google.com/tapes/2024/%231.wav"),
        ("/tapes/雨 #1.wav", "file:///tapes/%E9%9B%A8%20%231.wav"),
        ("file:///tapes/a.wav", "file:///tapes/a.wav"),
        ("tapes/a.wav", "tapes/a.wav"),
        ("tapes/evening%20news.mp3", "tapes/evening%20news.mp3"),
        ("/tapes/%E9%9B%A8 1.wav", "file:///tapes/%E9%9B%A8%201.wav"),
        ("tapes/100%.mp3", "tapes/100%25.mp3"),
        ("tapes/100%ad.mp3", "tapes/100%25ad.mp3"),
        ("https://example.org/100%.mp3", "https://example.org/100%25.mp3"),
        ("%2F%2Fexample.org/a", "file:///example.org/a"),
        ("java\tscript:x()", "java%09script%3Ax%28%29"),
        (" JavaScript:x()", None),
        ("data:text/html,<script>", None),
        ("s3://tapes/a.wav", None),
        ("//example.org/share", None),
        (r"\\example.org\share", None),
        ("", None),
        (None, None),
    ],
)
def test_media_links(address, link):
    assert media_link(address) == link


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(["javascript", "data", "file", ":", "/", "\\", "\t", "\0", " ", "a", "#"])))
def test_a_link_is_a_local_file_or_has_no_scheme(pieces):
    link = media_link("".join(pieces)) or ""
    assert link.startswith("file:///") or (":" not in link and not link.startswith("//"))
    assert link.isprintable() and "\\" not in link


@pytest.mark.parametrize(
    ("seconds", "code"),
    [(0, "0:00"), (59.99, "0:59"), (3600, "1:00:00"), (None, ""), (math.nan, ""), (math.inf, ""), (-1, "")],
)
def test_time_codes(seconds, code):
    assert time_code(known_time(seconds)) == code
