"""Made-up text with topics and word order, for embeddings to learn and methods to tell apart."""

from functools import cache

import numpy as np

from sdsum_core.batch import Batch
from sdsum_core.inputs import Stories
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.vectors.corpus import Corpus

TOPICS, TOPIC_WORDS, COMMON_WORDS = 12, 150, 30


def sentence(rng, topic):
    """Words such as `t3w17`, of topic 3, among common ones such as `c2`. Near numbers follow one another."""
    words, place = [], rng.integers(TOPIC_WORDS)
    for _ in range(rng.integers(4, 22)):
        place = (place + rng.integers(-12, 13)) % TOPIC_WORDS
        common = int(COMMON_WORDS * rng.random() ** 3)
        words.append(f"c{common}" if rng.random() < 0.35 else f"t{topic}w{place}")
    return " ".join(words)


def stories(sizes, seed=0):
    """Story `n` is mostly of topic `n % TOPICS`."""
    rng = np.random.default_rng(seed)
    return [
        [sentence(rng, (n + (rng.random() < 0.2)) % TOPICS) for _ in range(size)]
        for n, size in enumerate(sizes)
    ]


def batch_of(texts):
    return Batch.of(Stories.of(texts), Segmenter())


@cache
def corpus():
    return Corpus.of([batch_of(stories([12] * 300))], dimensions=24)
