"""A station's stored habits keep their meaning. They weigh hashed words and columns of evidence by position.

`habits-2` is a model of format 2. It learned from a station whose stories open with "Zing zing", with a
table of only 512 cue words. Noise was added to its weights, so that every column counts. Never remake it.
"""

from pathlib import Path

import numpy as np
import pytest

from sdsum_core import Sentence, StoryFinder
from sdsum_core.inputs import Stories
from sdsum_core.model import Model
from sdsum_core.stories.delivery import delivery
from sdsum_core.stories.habits import PART, Habits, habit_inputs
from sdsum_core.stories.units import Units
from tests.helpers.bulletins import station

STORED = Path(__file__).with_name("habits-2")
TEXTS = [
    "Zing zing, 12 ferries sail.",
    "Why now?",
    "Look out!",
    "地铁五号线今天开通，",
    "The mayor said:",
    "no more",
]
TIMES = [(0, 2), (2.3, 3), (3.1, 7.5), (7.5, 11), (11.2, 12), (12.6, 25)]
FEATURES = [{"pitch_mean": 120}, {"pitch_mean": 150}, {"speaker_mark": 1}, {}, {}, {"music_mark": 1}]


def test_they_still_find_the_stations_stories():
    day = station(1, seed=1)
    assert [segment.first for segment in StoryFinder(STORED).find(day.texts)] == day.starts[:-1].tolist()
    assert [segment.first for segment in StoryFinder().find(day.texts)] != day.starts[:-1].tolist()


def corrections(speakers):
    rows = zip(TEXTS, TIMES, speakers, FEATURES, strict=True)
    recording = Stories.of([[Sentence(text, *times, who, features=own) for text, times, who, own in rows]])
    units, habits = Units.of(TEXTS), Model.load(STORED).part(PART, Habits)
    scores = np.linspace(-14, 3, 30).reshape(6, 5)  # fixed, since the built-in finder may be trained again
    return habit_inputs(scores, habits.cues.scores(units), delivery(recording, units)) @ habits.correction


@pytest.mark.parametrize(
    ("speakers", "expected"),
    [
        (["A", "B", "B", "A", "C", "A"], [17.737, 1.3671, -2.4199, 2.4688, 3.3295, -4.2456]),
        ([None, "B", None, None, None, None], [17.6913, 1.3484, -2.5093, 2.4253, 3.3264, -4.2861]),
    ],
    ids=["every speaker named", "one named"],
)
def test_they_change_the_odds_of_boundaries_as_they_did(speakers, expected):
    assert corrections(speakers)[:, 0] == pytest.approx(expected, abs=0.001)
