import pytest

from sdsum.views.plain import duration
from sdsum.views.running_order import running_orders
from sdsum.views.stories import ShownStory
from tests.helpers.datasets import make_dataset, row, sdsum


def part(story_id, start_s=None, end_s=None, text="Said.", **columns):
    unknown = dict.fromkeys(("channel", "programme", "media_uri"))
    return row(story_id, text, start_s, **unknown | columns) | {"start_s": start_s, "end_s": end_s}


def order(*rows):
    return [[story.id for story in programme.parts] for programme in running_orders(map(ShownStory, rows))]


@pytest.fixture
def bulletin(tmp_path):
    parts = [
        part("news/00-00-00", 0, 5, kind="link", title="Good evening"),
        part("news/00-00-05", 5, 20, kind="headlines", title="Tonight"),
        part("news/00-00-20", 20, 600, "The bridge has reopened.", title="Bridge reopens"),
        part("news/00-10-00", 600, 630, kind="advert", title="Sofas"),
        part("news/00-10-30", 630, 720, kind="advert", title="Beds"),
        part("news/00-12-00", 720, 800, "颱風來了。", title="颱風來了"),
    ]
    return make_dataset(tmp_path / "summaries", {"2024-05-01": parts})


def test_a_programme_is_a_running_order_with_the_other_kinds_folded(bulletin):
    assert sdsum("show", bulletin).stdout.splitlines() == [
        "2024-05-01  news  2 stories",
        "",
        "   0:00  (link, headlines · 20 s)",
        "",
        "   0:20  Bridge reopens",
        "         The bridge has reopened.",
        "",
        "  10:00  (2 adverts · 2 min)",
        "",
        "  12:00  颱風來了。",
        "",
        "  Ids go by the time: 0:20 is news/00-00-20",
        "",
    ]


def test_each_id_is_shown_unless_all_follow_from_the_times(tmp_path):
    parts = [part("news/00-00-20", 20, 60, title="One"), part("news/00-01-00", 75, 99, title="Two")]
    shown = sdsum("show", make_dataset(tmp_path / "summaries", {"2024-05-01": parts})).stdout
    assert {"news/00-00-20", "news/00-01-00"} <= set(shown.split()) and "Ids go" not in shown


@pytest.mark.parametrize(
    ("title", "start_s", "heading", "lines"),
    [
        ("Harbour bridge has reopened", 5, "The harbour bridge has reopened.", 0),
        ("Harbour bridge has reopened", 0, "Harbour bridge has reopened", 1),  # the sentence keeps its time
        ("The harbour bridge", 5, "The harbour bridge", 1),
        ("The railway bridge has reopened", 5, "The railway bridge has reopened", 1),
    ],
)
def test_an_opening_sentence_that_is_mostly_the_title_is_not_said_twice(title, start_s, heading, lines):
    story = part("a", 5, text="The harbour bridge has reopened.", title=title) | {"start_s": start_s}
    found, under = ShownStory(story).entry
    assert (found, len(under)) == (heading, lines)


def test_the_other_kinds_unfold_when_asked_for(bulletin):
    assert "  10:30  Beds  [advert]" in sdsum("show", bulletin, "--all-kinds").stdout.splitlines()
    assert "Sofas" in sdsum("show", bulletin, "--story", "news/00-10-00").stdout


def test_time_comes_before_the_id_and_the_programme_before_both():
    rows = (
        part("a", 90, 95, programme="6 pm"),
        part("b", 5, 9, programme="6 pm"),
        part("c", programme="10 pm"),
    )
    assert order(*rows) == [["b", "a"], ["c"]]


def test_two_recordings_of_a_programme_are_not_interleaved():
    rows = [part(f"{tape}{n}", 60 * n, 60 * n + 60, media_uri=tape) for n in (2, 1) for tape in "ba"]
    assert order(*rows) == [["a1", "a2"], ["b1", "b2"]]


@pytest.mark.parametrize("media", [lambda n: None, lambda n: f"{20 - n}.mp3"])
@pytest.mark.parametrize("times", [lambda n: (), lambda n: (1 / n, 60)])
def test_stories_that_were_recorded_alone_go_by_the_natural_order_of_ids(media, times):
    rows = [part(f"story-{n}", *times(n), media_uri=media(n)) for n in (10, 9, 1)]
    assert order(*rows) == [["story-1", "story-9", "story-10"]]


@pytest.mark.parametrize(
    ("seconds", "text"), [(0.2, "0 s"), (89.4, "89 s"), (150.1, "3 min"), (3590, "1 h 0 min"), (None, "")]
)
def test_durations(seconds, text):
    assert duration(seconds) == text


@pytest.mark.parametrize(
    ("given", "text", "tag"),
    [(None, "颱風來了", "zh-Hant"), ("zh", "台风来了", "zh-Hans"), ("ja", "台風", "ja"), (None, "Rain", "")],
)
def test_chinese_is_tagged_with_its_script(given, text, tag):
    assert ShownStory(row("a", text, language=given)).language == tag
