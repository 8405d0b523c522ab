import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from sdsum_core.text.tokens import keys_of
from sdsum_core.vectors import tfidf
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.space import similarities
from tests.helpers import topics


def test_cosines_are_scikit_learns():
    [texts] = topics.stories([15])
    reference = TfidfVectorizer().fit(texts)
    batch = topics.batch_of([texts])
    idf = dict(zip(keys_of(list(reference.get_feature_names_out())).tolist(), reference.idf_, strict=True))
    vectors = tfidf.weighted(batch, np.array([idf[key] for key in batch.terms.keys.tolist()]))
    *rows, whole = reference.transform([*texts, " ".join(texts)]).toarray()
    assert vectors.relevance == pytest.approx(np.array(rows) @ whole)
    for i, own in enumerate(rows):
        similarities(vectors, 0, i, row := np.empty(15))
        assert row == pytest.approx(np.array(rows) @ own)


def test_idf_is_taken_in_the_language_where_a_word_is_commonest():
    english = [["the storm"], ["the ferry"], ["the vote, the budget"]]
    chinese = [["台风 港口 the"], *[["台风 学校"]] * 9]
    vocabulary = tfidf.learn(Corpus.of([topics.batch_of(english + chinese)]))
    # Each language counts 20 passages more than it has; an unknown word is as rare as the rarest.
    expected = -np.log([3 / 23, 1 / 23, 10 / 30, 1 / 30, 1 / 30])
    got = vocabulary.idf_of(keys_of(["the", "storm", "台风", "港口", "unheard"]))
    assert got == pytest.approx(expected, rel=1e-3)
