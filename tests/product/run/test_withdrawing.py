"""A withdrawn story leaves the dataset, and stays out however it comes again."""

import pytest
from click.testing import CliRunner

from sdsum.cli import main
from sdsum.dataset.layout import Dataset
from sdsum.run import offers, withdrawing
from tests.helpers.archives import MAY_1, MAY_2, rows_of, schema_of, story
from tests.product.run.recordings import ingested, speech, timed

BEFORE, LIBEL, AFTER = (["Good evening.", *speech(topic)] for topic in ("harbour", "libel", "weather"))
CORRECTED = [*LIBEL[:2], "The libel was misheard.", LIBEL[3], "So was the end of the libel."]
HEARD_ANEW = [text.upper() for text in LIBEL]


def withdraw(archive, story_id="libel", *options, status=0):
    arguments = ["withdraw", str(archive.output), "--date", str(MAY_1), "--story", story_id, *options]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def spoken(archive):
    return sorted(sentence["text"] for row in rows_of(archive.output) for sentence in row["transcript"])


def bulletin(libel=LIBEL, name="libel", day=MAY_1, late_s=0):
    parts = (("before", BEFORE, 0), (name, libel, 25), ("after", AFTER, 50))
    return [timed(story_id, texts, start + late_s, day) for story_id, texts, start in parts]


@pytest.fixture
def published(archive):
    ingested(archive, "news", *bulletin())
    archive.run("--transcripts")
    return archive


def test_the_text_leaves_at_once_and_comes_back_after_undo(published):
    before = published.rows()
    left_by_a_kill = published.output / f"_work/{'0' * 32}.draft"
    left_by_a_kill.write_text(LIBEL[1])
    assert "did you mean 'libel'" in withdraw(published, "libl", status=2)
    assert "Withdrew 2024-05-01/libel" in withdraw(published)
    assert published.rows() == {name: before[name] for name in ("before", "after")}
    assert not left_by_a_kill.exists() and "crews" not in (published.output / "_withdrawn.json").read_text()
    assert Dataset.open(published.output).withdrawn() == {(MAY_1, "libel")}
    assert "was withdrawn at" in withdraw(published)
    for options in ((), ("--force",), ("--force", "--", "--runner=FnApiRunner"), ()):
        published.run(*options)
        assert set(published.rows()) == {"before", "after"}
    assert published.counts()["files_read"] == 0
    withdraw(published, "libel", "--undo")
    assert "is not withdrawn" in withdraw(published, "libel", "--undo", status=2)
    published.run()
    assert published.rows() == before


@pytest.mark.parametrize(
    "stories",
    [
        pytest.param(bulletin(name="(unlisted)"), id="renamed"),
        pytest.param([timed("whole", BEFORE + LIBEL + AFTER, 0)], id="joined"),
        pytest.param(
            [timed("x", BEFORE + LIBEL[:2], 0), timed("y", LIBEL[2:] + AFTER, 35)], id="cut elsewhere"
        ),
        pytest.param([timed("whole", BEFORE + HEARD_ANEW + AFTER, 0)], id="heard anew"),
        pytest.param(bulletin(CORRECTED, "other", late_s=12), id="corrected and retimed"),
        pytest.param([story("whole", texts=BEFORE + CORRECTED + AFTER)], id="corrected and untimed"),
    ],
)
def test_it_stays_out_and_its_neighbours_stay_in(published, stories):
    withdraw(published)
    ingested(published, "news", *stories)
    assert "withdrawn" in published.run()
    assert "libel" not in str(rows_of(published.output)).lower()
    assert [text for text in spoken(published) if text != BEFORE[0]] == sorted(BEFORE[1:] + AFTER[1:])


def test_a_story_that_lost_sentences_says_so_and_loses_its_own_title(published):
    withdraw(published)
    ingested(published, "news", timed("whole", LIBEL + AFTER, 25, title="The libel"))
    published.run()
    [row] = rows_of(published.output)
    assert row["flags"] == ["part-withdrawn"] and "libel" not in row["title"] and row["start_s"] >= 50
    withdraw(published, "whole")
    ingested(published, "news", story("again", texts=AFTER[1:]))
    published.run()
    assert not published.rows()


def test_it_follows_a_corrected_date_but_a_repeat_is_only_named(published):
    ingested(published, "repeat", timed("repeat", LIBEL, 900, MAY_2), day=MAY_2)
    ingested(published, "noon", timed("noon", LIBEL, 0), timed("teaser", LIBEL[1:2], 90))
    published.run()
    named = [line.strip() for line in withdraw(published).splitlines() if line.startswith("  ")]
    assert named == ["2024-05-01/noon", "2024-05-01/teaser", "2024-05-02/repeat"]
    assert "teaser" in published.rows()
    ingested(published, "news")
    ingested(
        published, "moved", *bulletin(name="x", day=MAY_2), day=MAY_2, formerly=("2024-05-01/news.avro",)
    )
    published.run()
    assert set(published.rows()) == {"before", "after", "noon", "repeat", "teaser"}


def test_it_follows_a_new_time_zone(archive):
    sentences = story("libel", "2024-05-01T23:00:00+00:00", LIBEL) + story("libel", "2024-05-03", AFTER)
    types = {"story_id": "string", "broadcast_date": "string", "sentence_index": "int", "text": "string"}
    archive.add("a.avro", sentences, schema=schema_of(**types))
    archive.run("--timezone", "UTC", "--transcripts")
    withdraw(archive)
    archive.run("--timezone", "Asia/Taipei", "--force")
    assert spoken(archive) == sorted(AFTER)


def test_other_stories_at_the_same_times_or_with_the_same_greeting_are_published(archive):
    archive.add(
        "day.avro", timed("libel", LIBEL, 0, media_uri="a.mp3"), timed("b", BEFORE, 0, media_uri="a.mp3")
    )
    archive.run("--transcripts")
    withdraw(archive)
    archive.add("day.avro", timed("b", BEFORE, 0, media_uri="a.mp3"), timed("c", AFTER, 0, media_uri="a.mp3"))
    archive.run()
    assert spoken(archive) == sorted(BEFORE + AFTER)


def test_a_run_that_has_already_summarised_it_cannot_put_it_back(published, monkeypatch):
    ingested(published, "news", *bulletin(name="renamed"))
    publish = offers.publish
    with monkeypatch.context() as patch:
        patch.setattr(offers, "publish", lambda *arguments: withdraw(published) and publish(*arguments))
        published.run()
    assert set(published.rows()) == {"before", "after"}


def test_the_next_run_finishes_a_withdrawal_that_was_killed(published, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(withdrawing, "remove_withdrawn", lambda *arguments: None)
        withdraw(published)
    published.run("--until", "2000-01-01")
    assert set(published.rows()) == {"before", "after"}


def test_a_damaged_list_stops_the_run(published):
    withdraw(published)
    (published.output / "_withdrawn.json").write_text("")
    assert "_withdrawn.json: damaged" in published.run("--force", status=1)
