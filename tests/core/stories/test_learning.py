"""Programmes from an archive, and a station's habits from programmes."""

import csv
import json

import numpy as np
from click.testing import CliRunner

from sdsum.cli import main
from sdsum_core import Sentence, StoryFinder
from sdsum_core.arrays import owners
from sdsum_core.inputs import Stories
from sdsum_core.stories.programmes import ProgrammeSample
from sdsum_core.training.boundaries import learn_habits
from tests.helpers.bulletins import ENGLISH, described, sentences, station


def programmes(*batches, max_units=10**6):
    sample = ProgrammeSample(max_units)
    assert list(sample.passing(batches)) == list(batches)
    return sample.programmes()


def test_stories_of_one_recording_are_put_in_order_of_time():
    stories = Stories.of([[Sentence("b", 30, 40)], [Sentence("a", 0, 9), Sentence("c", 60, 70)], ["alone"]])
    keys = [f"2024-05-01/{name}" for name in "xyz"]
    (found,) = programmes(described(stories, keys, media_uri=["m", "m", "n"], kind=["advert", "story", None]))
    assert (found.recording.texts, found.opens.all(), found.kinds.tolist()) == (
        ["a", "b", "c"],
        True,
        [0, 2, 0],
    )
    assert not found.is_strung


def test_a_channels_stories_of_one_date_are_joined_without_their_times():
    stories = Stories.of([[Sentence(text, 0, 5, "S1")] for text in "abcde"])
    keys = ["2024-05-01/a", "2024-05-01/b", "2024-05-01/c", "2024-05-01/d", "2024-05-02/e"]
    (found,) = programmes(described(stories, keys, channel=["one", "two", "one", None, "one"]))
    assert (found.recording.texts, found.recording.speakers, found.is_strung) == (
        ["a", "c"],
        [None, None],
        True,
    )
    assert np.isnan(found.recording.start_s).all()


def test_the_sample_is_bounded_and_the_same_in_any_order():
    days = [station(1, day, day) for day in range(12)]
    forward, backward = ([p.name for p in programmes(*order, max_units=2500)] for order in (days, days[::-1]))
    assert forward == backward
    assert 2 <= len(forward) <= 4


def ordinary(stories, days=4):
    keys = [f"2024-05-0{day + 1}/{number}" for day in range(days) for number in range(len(stories))]
    return programmes(described(Stories.of(stories * days), keys, channel=["one"] * len(keys)))


def test_the_builtin_finder_is_kept_without_a_gain():
    training = learn_habits(ordinary(list(map(sentences, ENGLISH))))
    assert (training.builtin.f1, training.habits) == (1, None)


def test_bulletins_that_were_never_cut_teach_nothing():
    assert learn_habits(ordinary([sentences(" ".join(ENGLISH))] * 2)) is None


def sdsum(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def ingested(stories, folder):
    with open(table := folder.with_suffix(".csv"), "w", newline="", encoding="utf-8") as file:
        rows = zip(owners(stories.starts), stories.texts, stories.start_s, stories.end_s, strict=True)
        csv.writer(file).writerow(["broadcast_date", "story_id", "text", "start_s", "end_s"])
        csv.writer(file).writerows([*stories.keys[story].split("/", 1), *rest] for story, *rest in rows)
    assert sdsum("ingest", table, "--output", folder).exit_code == 0
    return folder


def test_train_learns_a_stations_habits_and_evaluate_shows_them(tmp_path):
    known, fresh, model = ingested(station(8), tmp_path / "known"), station(2, 1, 20), tmp_path / "model"
    trained = sdsum("train", known, "-o", model, "--vectors", "tfidf")
    assert "The model has its own story finder" in trained.stdout

    day = fresh.take(range(8))
    assert [segment.first for segment in StoryFinder(model).find(day.texts)] == day.starts[:-1].tolist()

    cues = zip(day.start_s, day.end_s, day.texts, strict=True)
    transcript = tmp_path / "news-2024-06-01.txt"
    transcript.write_text(
        "".join(f"[{start:.2f}s -> {end:.2f}s] {text}\n" for start, end, text in cues), "utf-8"
    )
    again = ("ingest", transcript, "-o", tmp_path / "cut", "--model", model)
    assert "Wrote 8 stories" in sdsum(*again, "--write-rundown", tmp_path / "cut.csv").stdout
    assert "1 unchanged" in sdsum(*again).stdout

    run = sdsum("evaluate", ingested(fresh, tmp_path / "fresh"), known, "--model", model, "--json", "-")
    report = json.loads(run.stdout)["boundaries"]
    finders = report["finders"]
    assert (report["programmes_scored"], report["programmes_trained_on"]) == (2, 8)
    assert (finders["trained"]["f1"], finders["trained"]["pk"], finders["trained"]["window_diff"]) == (
        1,
        0,
        0,
    )
    assert max(finders["built-in"]["f1"], finders["texttiling"]["f1"]) < 0.8
    assert "WindowDiff" in run.stderr

    refused = sdsum("evaluate", known, "--model", model)
    assert (refused.exit_code, "--folds" in refused.stderr) == (2, True)
    folded = json.loads(sdsum("evaluate", known, "--folds", 4, "--json", "-").stdout)["boundaries"]["finders"]
    assert folded["trained"]["f1"] > 0.9


def test_evaluate_without_references_or_programmes_says_what_it_needs(tmp_path):
    run = sdsum("evaluate", ingested(station(1).take([0]), tmp_path / "one"))
    assert (run.exit_code, "give --references" in run.stderr) == (2, True)
