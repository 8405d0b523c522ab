"""The finder's parts, against hand-worked values and slower ways to the same result."""

import random
from itertools import chain, pairwise, product

import numpy as np
import pytest

from sdsum_core.arrays import offsets
from sdsum_core.stories.cohesion import Cohesion
from sdsum_core.stories.meanings import Meanings
from sdsum_core.stories.network import DILATIONS, Network
from sdsum_core.stories.search import LENGTH_STEPS, RunningOrder, best_cut, length_step
from sdsum_core.stories.topics import Topics, short_keys
from sdsum_core.stories.units import Units
from sdsum_core.stories.weights import standardised

NO_TOPICS = Topics(
    np.zeros(1, np.uint32), np.zeros(1, np.uint8), np.zeros(1, np.uint16), np.zeros((1, 2), np.int8)
)


def test_units_are_alike_in_any_script_case_and_spelling_of_numbers():
    units = Units.of(["颱風 3.5 米 Storms", "", "台风三点五米，STORMS!"])
    assert units.starts.tolist() == [0, 5, 5, 10]
    assert units.edges.tolist() == [0, 7, 7, 14]
    assert units.keys[:5].tolist() == units.keys[5:].tolist()
    assert len(set(Units.of(["storm storms stormy"]).stems)) == 1


def test_hashes_never_change_since_models_store_them():
    assert Units.of(["台 storm"]).keys.tolist() == [11623798739393172574, 12779320838266665320]


def test_terms_shared_across_a_gap_are_counted_as_sets_would_count_them():
    rng = random.Random(0)
    texts = [[rng.choice("bcdfg") + rng.choice("aeiou") for _ in range(rng.randint(0, 9))] for _ in range(40)]
    words, measured = [*chain(*texts)], Cohesion(Units.of(list(map(" ".join, texts))), NO_TOPICS).measures()
    for sentence, gap in enumerate(offsets(list(map(len, texts)))[:-1]):
        left, right = words[max(0, gap - 15) : gap], words[gap : gap + 15]
        share = len(set(left) & set(right)) / np.sqrt((len(left) + 1) * (len(right) + 1))
        assert measured[sentence, 0] == pytest.approx(4 * np.sqrt(share), abs=1e-5)


def test_a_sentences_meaning_adds_up_its_known_terms():
    keys = short_keys(Units.of(["sale", "优惠"]).terms[1])
    order = np.argsort(keys)
    meanings = Meanings(keys[order], np.array([[1.0, -2], [3, 0]])[order])
    scores = meanings.scores(Units.of(["SALES, and more sales", "", "限时優惠", "nothing known"]))
    assert scores == pytest.approx(np.array([[2 / 6**0.5, -4 / 6**0.5], [0, 0], [3 / 5**0.5, 0], [0, 0]]))


def test_faint_cues_stand_out_as_strong_ones_do_in_a_long_recording():
    strong = np.random.default_rng(0).normal(-1, 1, (5000, 2))
    assert standardised(0.3 * strong + 1) == pytest.approx(standardised(strong), abs=0.03)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_the_best_of_all_cuts(seed):
    rng = np.random.default_rng(seed)
    boundary, kinds, edges = rng.normal(-1, 1, 5), rng.normal(size=(5, 4)), offsets(rng.integers(1, 60, 5))
    order = RunningOrder(rng.normal(size=(LENGTH_STEPS, 4)), rng.normal(size=(4, 4)))

    def score(cut):
        total = sum(boundary[first] + order.transitions[a, b] for (_, a), (first, b) in pairwise(cut))
        for (first, kind), (stop, _) in pairwise([*cut, (5, None)]):
            total += (
                kinds[first:stop, kind].sum() + order.lengths[length_step(edges[stop] - edges[first]), kind]
            )
        return total

    choices = product(range(4), *[[None, *range(4)]] * 4)
    cuts = ([(first, kind) for first, kind in enumerate(own) if kind is not None] for own in choices)
    assert best_cut(boundary, kinds, edges, order) == max(cuts, key=score)


def test_the_search_sets_no_limit_on_a_segments_length():
    boundary, kinds = np.full(500, -3.0), np.tile([0.0, -1, -1, -1], (500, 1))
    boundary[450] = 3
    order = RunningOrder(np.zeros((LENGTH_STEPS, 4)), np.zeros((4, 4)))
    assert best_cut(boundary, kinds, np.arange(501), order) == [(0, 0), (450, 0)]


def test_the_network_sees_nothing_of_a_neighbouring_recording():
    rng = np.random.default_rng(0)
    network = Network(*(rng.normal(size=shape) for shape in [(4, 6), (len(DILATIONS), 19, 6), (7, 5)]))
    inputs, recording = rng.normal(size=(30, 3)), np.repeat([0, 1], [10, 20])
    assert np.allclose(network.run(inputs, recording)[:10], network.run(inputs[:10], recording[:10]))
    assert not np.allclose(network.run(inputs, 0 * recording)[:10], network.run(inputs[:10], recording[:10]))
