import re
import subprocess
import sys
from itertools import accumulate, pairwise

import numpy as np
import opencc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from sdsum_core import Segment, Sentence, StoryFinder
from sdsum_core.inputs import Stories
from sdsum_core.stories.finder import pooled, segments_of
from sdsum_core.stories.units import Units
from sdsum_core.stories.weights import Weights
from tests.helpers.bulletins import ENGLISH, MANDARIN, sentences

FORMS = {
    "as written": str,
    "in capitals": str.upper,
    "in Traditional script": opencc.OpenCC("s2tw").convert,
    "without punctuation": lambda text: re.sub(r"[^\w\s]", " ", text),
}


def bulletin(stories):
    lists = list(map(sentences, stories))
    return [text for story in lists for text in story], [0, *accumulate(map(len, lists[:-1]))]


@pytest.mark.parametrize("stories", [ENGLISH, MANDARIN], ids=["English", "Mandarin"])
@pytest.mark.parametrize("form", FORMS)
def test_stories_are_found_from_text_alone(stories, form):
    texts, firsts = bulletin(stories)
    found = StoryFinder().find(map(FORMS[form], texts))
    assert [(segment.first, segment.kind) for segment in found] == [(first, "story") for first in firsts]


@pytest.mark.parametrize("story", ENGLISH + MANDARIN, ids=range(8))
def test_one_story_stays_whole(story):
    assert StoryFinder().find(sentences(story)) == [Segment(0, len(sentences(story)) - 1, "story", 1.0)]


@pytest.mark.parametrize(
    ("stories", "greeting", "advert", "farewell"),
    [
        (
            ENGLISH,
            "Good morning and welcome, I'm Kim Doyle.",
            "Need a new phone? Get yours free with Zoomtel today. Visit zoomtel dot com. Terms apply.",
            "That's all for now. Thanks for listening, goodbye.",
        ),
        (
            MANDARIN,
            "各位听众，早上好，欢迎收听早间新闻。",
            "好面就选麦香坊。口感筋道，全家都爱吃。现在购买享八折优惠，欢迎选购。",
            "新闻就播送到这里。感谢收听，再见。",
        ),
    ],
    ids=["English", "Mandarin"],
)
def test_what_is_not_news_gets_its_kind(stories, greeting, advert, farewell):
    texts, firsts = bulletin([greeting, *stories[:2], advert, *stories[2:], farewell])
    kinds = ["link", "story", "story", "advert", "story", "story", "link"]
    assert [(s.first, s.kind) for s in StoryFinder().find(texts)] == list(zip(firsts, kinds, strict=True))


def test_a_captioners_story_mark_is_obeyed():
    texts = sentences(ENGLISH[0])
    marked = [
        Sentence(text, features={"story_mark": 1.0} if at == 3 else None) for at, text in enumerate(texts)
    ]
    assert [segment.first for segment in StoryFinder().find(marked)] == [0, 3]


@pytest.mark.parametrize(("is_framed", "firsts"), [(True, [0, 200, 400]), (False, [0])])
def test_a_programmes_very_long_story_is_divided_but_a_lone_talk_is_not(is_framed, firsts):
    recording = Stories.of([["字" * 10] * 600])
    scores = np.tile([-9.0, 0, -20, -20, -20], (600, 1))
    scores[[200, 400], 0] = -3
    if is_framed:  # by a greeting and a sign-off, though neither ends at a clear boundary
        scores[[0, -1], 1:] = [-1, -20, -20, 0]
    found = segments_of(scores, recording, Units.of(recording.texts), Weights.builtin().order)
    assert [segment.first for segment in found] == firsts


@pytest.mark.parametrize(
    ("times", "chances", "expected"),
    [
        ([2, 4, 6, 40, 80, 82], [0.1, 0.3, 0.2, 0.25, 0.2, 0.1], [0.05, 0.6, 0.05, 0.25, 0.3, 0.05]),
        ([20, 24, 28], [0.3, 0.1, 0.3], [0.05, 0.7, 0.05]),
        ([20, 24, 28], [0.6, 0.1, 0.3], [0.7, 0.05, 0.3]),
        ([20, 24], [0.8, 0.7], [0.8, 0.7]),
    ],
    ids=["to the likeliest", "to the gap between two", "to a likely gap", "not from a likely gap"],
)
def test_the_chances_of_nearby_gaps_are_pooled(times, chances, expected):
    odds = pooled(logit([0.9, *chances]), np.array([0, *times]))
    assert expit(odds[1:]) == pytest.approx(expected)


def test_a_boundary_is_found_though_its_chance_is_divided_between_gaps():
    recording = Stories.of([["字" * 10] * 60])
    scores = np.tile([-9.0, 0, -20, -20, -20], (60, 1))
    scores[[20, 39, 40, 41], 0] = logit([0.99, 0.2, 0.3, 0.2])
    found = segments_of(scores, recording, Units.of(recording.texts), Weights.builtin().order)
    assert [(segment.first, segment.confidence) for segment in found] == [(0, 1), (20, 0.99), (40, 0.3)]


TIMES = st.none() | st.floats(0, 1e6)
ANY_SENTENCE = st.builds(
    Sentence,
    st.text(max_size=20) | st.sampled_from(bulletin(ENGLISH + MANDARIN)[0]),
    TIMES,
    TIMES,
    st.sampled_from([None, "A", "B"]),
    features=st.none() | st.dictionaries(st.sampled_from(["pitch_mean", "story_mark"]), st.floats()),
)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(ANY_SENTENCE, max_size=25))
@pytest.mark.filterwarnings("error")
def test_segments_cover_any_recording_in_order(recording):
    found = StoryFinder().find(recording)
    assert [at for s in found for at in range(s.first, s.last + 1)] == list(range(len(recording)))
    assert all(s.first <= s.last and 0 <= s.confidence <= 1 for s in found)
    assert all(a.kind != b.kind or a.kind == "story" for a, b in pairwise(found))


def test_finding_loads_no_training_library_and_compiles_nothing():
    script = "import sys, sdsum_core; sdsum_core.StoryFinder().find(['a', 'b']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"numba", "scipy", "sklearn", "gensim", "pyarrow"}.isdisjoint(loaded.split())
