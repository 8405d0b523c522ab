"""SummarizeStories on unbounded input, played by TestStream."""

import random

import apache_beam as beam
import pytest
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.transforms.window import FixedWindows, TimestampedValue

from sdsum import SummarizeStories
from sdsum.pipeline import streaming, summarize_stories
from sdsum_core import UsageError, inputs
from tests.helpers.archives import MAY_2, TEXTS, reference, story
from tests.helpers.streams import collected, stream_of, streaming_pipeline

OPTIONS = {"quiet_s": 30, "late_s": 600, "ratio": 0.4}


def streamed(*events, references=None):
    with streaming_pipeline() as pipeline:
        sentences = pipeline | stream_of(*events) | beam.WindowInto(FixedWindows(10))
        given = pipeline | beam.Create(references) if references else None
        rows, rejects = map(
            collected, sentences | SummarizeStories(references=given, **OPTIONS).with_rejects()
        )
    return rows, rejects


def in_batch(records, references=None):
    with beam.Pipeline("FnApiRunner") as pipeline:
        timed = [TimestampedValue(record, 7 * place) for place, record in enumerate(records)]
        sentences = pipeline | beam.Create(timed) | beam.Map(lambda x: x) | beam.WindowInto(FixedWindows(10))
        given = pipeline | "References" >> beam.Create(references) if references else None
        rows = collected(sentences | SummarizeStories(references=given, **OPTIONS))
    return by_story(rows)


def by_story(rows):
    return sorted(rows, key=lambda row: (row["broadcast_date"], row["story_id"]))


def versions(rows):
    return [(row["story_id"], row["revision"], row["sentence_count"]) for row in rows]


@pytest.mark.parametrize("seed", range(2))
def test_sentences_out_of_order_and_twice_give_the_rows_of_a_batch(seed):
    lot = random.Random(seed)
    sentences = [*story("a"), *story("a", MAY_2), *story(7, "2024-05-01", lot.sample(TEXTS, 3))]
    sent = lot.sample(sentences * 2, 2 * len(sentences))
    events = [event for at, one in enumerate(sent) for event in ((at + lot.randrange(5), [one]), at)]
    rows, rejects = streamed(*events, references=[reference("a")])
    assert (by_story(rows), rejects) == (in_batch(sentences, [reference("a")]), [])
    assert sorted(versions(rows)) == [("7", 0, 3), ("a", 0, 4), ("a", 0, 4)]
    assert sum(row["rouge_2_f"] is not None for row in rows) == 1


def test_a_story_is_due_once_it_has_been_quiet():
    first, second, third, _ = story("a")
    rows, _ = streamed((0, [first]), 29, (29, [second]), 58, 60, (60, [third]))
    assert versions(rows) == [("a", 0, 2), ("a", 0, 3)]


def test_late_sentences_and_revisions_give_the_whole_row_again_and_copies_nothing():
    whole, corrected = story("a"), story("a", texts=TEXTS[1:3], revision=1)
    rows, rejects = streamed(
        (0, whole[:3]), 100, (5, whole[3:]), 200, (200, whole), 300, (300, corrected), 400, (400, whole)
    )
    assert (versions(rows), rejects) == ([("a", 0, 3), ("a", 0, 4), ("a", 1, 2)], [])
    assert rows[1:] == [*in_batch(whole), *in_batch(corrected)]


@pytest.mark.parametrize(("story_id", "sent_at"), [("a", 5), ("a", 5000), ("never seen", 5)])
def test_a_sentence_that_is_too_late_is_a_reject_and_no_fragment(story_id, sent_at):
    rows, [reject] = streamed((0, story("a")), 100, 5000, (sent_at, story(story_id)[:1]))
    assert versions(rows) == [("a", 0, 4)]
    assert (reject.story_id, "late_s (600 s)" in reject.reason) == (story_id, True)


def test_another_channels_story_of_the_same_id_is_a_reject_whatever_its_revision():
    ours = [s for name in ("lower", "higher", "renamed") for s in story(name, channel="tv", revision=1)]
    theirs = [
        *story("lower", texts=TEXTS[::-1], channel="radio"),
        *story("higher", texts=TEXTS[::-1], channel="radio", revision=2),
        *story("renamed", channel="TV 1", revision=2),
    ]
    rows, rejects = streamed((0, ours), 100, (100, theirs))
    assert versions(rows[3:]) == [("renamed", 2, 4)] and rows[3]["channel"] == "TV 1"
    assert sorted(r.story_id for r in rejects if "two channels" in r.reason) == ["higher", "lower"]


def test_a_story_is_forgotten_in_the_end():
    later = 2 * streaming.CLOSED_S
    rows, rejects = streamed((0, story("a")), later, (later, story("a")[:2]))
    assert (versions(rows), rejects) == ([("a", 0, 4), ("a", 0, 2)], [])


def test_a_story_past_the_limits_and_unusable_records_are_set_aside(monkeypatch):
    monkeypatch.setattr(inputs, "MAX_STORY_SENTENCES", 4)
    sent = [*story("long", texts=TEXTS * 3), *story("copied") * 3, {"text": "无名。"}, "文字"]
    rows, rejects = streamed((0, sent))
    assert versions(rows) == [("copied", 0, 4)]
    assert sorted(reject.reason.split(":")[0] for reject in rejects) == [
        "no story_id, or no usable broadcast_date",
        "not a dict, a named tuple or a Beam row",
        "the story has 5 sentences; the limit is 4",
    ]


def test_stories_that_fall_due_together_are_summarised_together(monkeypatch):
    sizes, summarize = [], summarize_stories.summarize_grouped

    def counting(grouped, *others):
        sizes.append(len(grouped.keys))
        return summarize(grouped, *others)

    monkeypatch.setattr(summarize_stories, "summarize_grouped", counting)
    streamed((0, [s for n in range(12) for s in story(f"s{n}")]), 100, (100, story("next")))
    assert sizes == [12, 1]


def test_a_source_that_never_ends_takes_the_streaming_path():
    rows = streaming_pipeline() | PeriodicImpulse(data=story("a")) | beam.Map(dict) | SummarizeStories()
    assert not rows.is_bounded
    with pytest.raises(UsageError, match="references must be bounded"):
        rows | "Again" >> SummarizeStories(references=rows)


@pytest.mark.parametrize("options", [{"quiet_s": 0}, {"late_s": -1}, {"quiet_s": float("nan")}])
def test_times_that_make_no_sense_are_refused(options):
    with pytest.raises(UsageError, match="quiet_s"):
        SummarizeStories(**options)
