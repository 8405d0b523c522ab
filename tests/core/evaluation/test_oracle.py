from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum_core.batch import Batch
from sdsum_core.evaluation.oracle import oracle
from sdsum_core.inputs import Sentence, Stories
from sdsum_core.scoring.references import Scorer
from sdsum_core.selection.budget import budget_for
from sdsum_core.settings import Limit
from sdsum_core.text.segmenting import Segmenter


def chosen_by_oracle(stories, references, limit, unit="char"):
    batch = Batch.of(Stories.of(stories, references), Segmenter())
    chosen = oracle(Scorer.of(batch, unit, Segmenter()), budget_for(batch, limit))
    return batch, [np.flatnonzero(chosen[begin:end]).tolist() for begin, end in pairwise(batch.starts)]


def choice(sentences, references, limit, unit="char"):
    return chosen_by_oracle([sentences], [references], limit, unit)[1][0]


def test_a_bigram_that_is_already_covered_earns_nothing():
    story = ["ferry strike ends today", "the ferry strike ends", "fares will rise"]

    assert choice(story, ["ferry strike ends today fares will rise"], Limit(max_sentences=2)) == [0, 2]


def test_a_short_sentence_beats_a_long_one_with_the_same_hits():
    story = ["ferry strike ends after weeks of hard talks", "ferry strike ends"]

    assert choice(story, ["ferry strike ends"], Limit(max_sentences=1)) == [1]


def test_references_are_pooled():
    story = ["fares will rise soon", "ferry strike ends"]
    references = ["fares will rise soon", "ferry strike ends", "so ferry strike ends"]

    assert choice(story, references[:1], Limit(max_sentences=1)) == [0]
    assert choice(story, references, Limit(max_sentences=1)) == [1]


def test_it_follows_the_rouge_unit():
    story = ["图书馆", "港口关闭"]  # two pairs of characters but none of words; one pair of words

    assert choice(story, ["图书馆，港口，关闭"], Limit(max_sentences=1), "word") == [1]
    assert choice(["港口，关闭", "图书馆"], ["图书馆，口关"], Limit(max_sentences=1), "char") == [1]
    assert choice(["港口，关闭", "图书馆"], ["图书馆，口关"], Limit(max_sentences=1), "word") == [0]


def test_under_a_maximum_it_stops_where_other_methods_may():
    story = [Sentence("ferry strike ends", 0, 8), Sentence("good night", 8, 9)]

    assert choice(story, ["ferry strike ends"], Limit(max_seconds=10)) == [0]
    assert choice(story, ["ferry strike ends"], Limit(max_seconds=20)) == [0, 1]
    assert choice(story, ["ferry strike ends"], Limit(max_seconds=0.5)) == []


def plain_oracle(sentences, references, target):
    pairs = [Counter(pairwise(text.split())) for text in sentences]
    wanted, chosen = [Counter(pairwise(text.split())) for text in references], []

    def f1(extra):
        own = sum((pairs[i] for i in [*chosen, extra]), Counter())
        total = sum(own.total() + theirs.total() for theirs in wanted)
        return Fraction(sum((own & theirs).total() for theirs in wanted), max(1, total))

    def fits(extra):
        used = sum(len(sentences[i].split()) for i in chosen)
        return not chosen or abs(used + len(sentences[extra].split()) - target) <= abs(used - target)

    while options := [i for i in range(len(sentences)) if i not in chosen and fits(i)]:
        chosen.append(max(options, key=f1))
    return sorted(chosen)


TEXT = st.lists(st.sampled_from(["rain", "port", "bus", "shut"]), min_size=1, max_size=9).map(" ".join)
STORY = st.tuples(st.lists(TEXT, max_size=9), st.lists(TEXT, min_size=1, max_size=3))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(STORY, min_size=1, max_size=4), st.sampled_from([0.1, 0.3, 0.6, 1]))
def test_it_agrees_with_a_plain_greedy_search(stories, ratio):
    sentences, references = zip(*stories, strict=True)
    batch, chosen = chosen_by_oracle(sentences, references, Limit(ratio=ratio))

    for story, (begin, end) in enumerate(pairwise(batch.starts)):
        texts, target = batch.stories.texts[begin:end], ratio * batch.word_counts[story]
        assert chosen[story] == plain_oracle(texts, references[story], target)
