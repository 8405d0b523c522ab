"""Stories with their vectors worked out apart from the product, by scikit-learn and numpy."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from sdsum_core import methods
from sdsum_core.model import Model
from sdsum_core.selection.task import Task
from sdsum_core.settings import Limit, Settings
from sdsum_core.text.index import short_keys
from sdsum_core.text.tokens import keys_of
from sdsum_core.vectors.embedding import Embedding
from sdsum_core.vectors.tfidf import Vocabulary
from tests.helpers import topics

STORIES = topics.stories([1, 2, 5, 9, 12, 23, 70], seed=1)
_COUNTER = CountVectorizer().fit([text for story in STORIES for text in story])
_KEYS = short_keys(keys_of(list(_COUNTER.get_feature_names_out())))
_ORDER = np.argsort(_KEYS)
_RNG = np.random.default_rng(0)
IDF = _RNG.uniform(0.5, 4, len(_KEYS))
_TABLE = _RNG.integers(-100, 101, (len(_KEYS), 16), np.int8)
MODEL = Model.empty().with_parts(
    {
        "tfidf": Vocabulary(_KEYS[_ORDER], np.append(IDF[_ORDER], 5)),
        "cbow": Embedding(_KEYS[_ORDER], _TABLE[_ORDER], np.ones(len(_KEYS), np.float32)),
    }
)


@dataclass(frozen=True)
class Case:
    """One story, and what the method made of it."""

    texts: list
    counts: np.ndarray  # sentences by words
    rows: np.ndarray  # unit vectors
    relevance: np.ndarray
    chosen: list
    scores: np.ndarray

    @property
    def cosines(self):
        return self.rows @ self.rows.T

    @property
    def lengths(self):
        return self.counts.sum(1)


def select(stories, method, vectors=None, limit=None, model=MODEL):
    settings = Settings(method, vectors, limit or Limit(), "char")
    return methods.select(Task(topics.batch_of(stories), model, settings))


def cases(method, vectors=None, limit=None, model=MODEL):
    chosen, scores = select(STORIES, method, vectors, limit, model)
    cuts = np.cumsum([len(story) for story in STORIES])[:-1]
    return [
        Case(texts, *_vectors(tuple(texts), vectors), np.flatnonzero(taken).tolist(), own)
        for texts, taken, own in zip(STORIES, np.split(chosen, cuts), np.split(scores, cuts), strict=True)
    ]


@cache
def _vectors(texts, vectors):
    counts = _COUNTER.transform(texts).toarray()
    raw = counts @ _TABLE.astype(float) if vectors == "cbow" else counts * IDF
    return counts, normalize(raw), normalize(raw) @ normalize(raw.sum(0)[None])[0]


def comes_closer(lengths, chosen, sentence, ratio):
    used, target = lengths[chosen].sum(), ratio * lengths.sum()
    return not chosen or abs(used + lengths[sentence] - target) <= abs(used - target)
