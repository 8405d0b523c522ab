"""Stories and references in the forms that Python users have them."""

import numpy as np
import pyarrow as pa
import pytest

from sdsum_core import Reference, Sentence, Summarizer, UsageError, rouge, rouge_batch
from sdsum_core.inputs import references_of, sentences_of

TEXTS = ["The ferry strike ended today.", "Fares will rise in May."]
ROWS = [
    {"story_id": "a", "sentence_index": 1, "text": TEXTS[0], "start_s": 0, "end_s": 2.5, "speaker": "A"},
    {"story_id": "a", "sentence_index": 2, "text": TEXTS[1], "start_s": None, "end_s": 5, "speaker": None},
]
SENTENCES = [Sentence(TEXTS[0], 0, 2.5, "A"), Sentence(TEXTS[1], None, 5)]


@pytest.mark.parametrize("form", [" ".join, tuple, iter, np.array, pa.array])
def test_plain_text_in_any_container(form):
    assert sentences_of(form(TEXTS)) == [Sentence(text) for text in TEXTS]


@pytest.mark.parametrize("form", [list, iter, pa.Table.from_pylist])
def test_rows_in_any_container(form):
    assert sentences_of(form(ROWS)) == SENTENCES


def test_data_frames():
    frame = pytest.importorskip("pandas").DataFrame(ROWS)
    assert sentences_of(frame) == sentences_of(frame.convert_dtypes()) == SENTENCES
    assert rouge_batch(frame["text"], frame["text"][::-1]) == rouge_batch(TEXTS, TEXTS[::-1])
    with pytest.raises(UsageError, match="groupby"):
        Summarizer().summarize_batch(frame)
    with pytest.raises(UsageError, match="its column"):
        rouge_batch(frame, frame)


def test_references_in_any_form():
    assert references_of(None) == references_of([float("nan")]) == []
    assert references_of({"text": "a", "sentence_indexes": np.array([2])}) == [Reference("a", [2])]
    assert references_of(np.array(["a", "b"])) == [Reference("a"), Reference("b")]


def test_a_batch_from_generators():
    got = Summarizer(method="lead").summarize_batch(
        (s for s in [" ".join(TEXTS), ROWS]), iter([TEXTS[0], None])
    )
    assert [summary.text for summary in got] == [TEXTS[0]] * 2
    assert (got[0].rouge["rouge_2_f"], got[1].rouge) == (1, None)
    assert rouge(iter(SENTENCES), np.array([" ".join(TEXTS)])).rouge_2.f1 == 1


@pytest.mark.parametrize(
    ("story", "message"),
    [
        (None, r"story is missing \(None\); give a string"),
        (set(TEXTS), "of type set"),
        ({"text": TEXTS}, "not a story; give summarize a list"),
        ([TEXTS[0], float("nan")], r"sentence 1 is missing \(nan\)"),
        ([TEXTS], "sentence 0 is of type list"),
        ([Sentence(None)], "text of sentence 0 is missing"),
        ([{"words": "a"}], r"only \['words'\]"),
        ([Sentence("a", "00:01")], "start_s of sentence 0 must be a number"),
        ([Sentence("a", features={"pitch": "high"})], "pitch of sentence 0 must be a number"),
        ([Sentence("a", features=[1.0])], "dict of names and numbers"),
        (ROWS[::-1], "sort by it"),
        ([ROWS[0], ROWS[1] | {"story_id": "b"}], "more than one story_id"),
    ],
)
def test_a_wrong_story_is_refused_with_the_remedy(story, message):
    with pytest.raises(UsageError, match=message):
        Summarizer().summarize(story)
