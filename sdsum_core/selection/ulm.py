"""Unigram language model: the sentences whose smoothed word rates make the whole story likeliest."""

import numpy as np

from sdsum_core.arrays import owners, sums
from sdsum_core.selection.budget import Selection, by_rank
from sdsum_core.selection.task import Task
from sdsum_core.vectors.tfidf import Vocabulary

SENTENCE_SHARE = 0.3
PASSAGE_WORDS = 500


def select(task: Task) -> Selection:
    """Rank sentences by how far each raises the story's log-likelihood per word above the background's."""
    batch, terms = task.batch, task.batch.terms
    # A model keeps the share of passages that hold a word; by Poisson's law, that gives the word's rate.
    held = np.exp(-task.model.part("tfidf", Vocabulary).idf_of(terms.keys))
    background = -np.log1p(-np.minimum(held, 0.9999)) / PASSAGE_WORDS
    bags = terms.bags
    in_story = terms.counts / sums(terms.counts, terms.starts)[terms.story]
    in_sentence = bags.counts / batch.words.lengths[owners(bags.starts)]
    smoothed = SENTENCE_SHARE * in_sentence / ((1 - SENTENCE_SHARE) * background[bags.terms])
    scores = sums(in_story[bags.terms] * np.log1p(smoothed), bags.starts) + np.log(1 - SENTENCE_SHARE)
    return by_rank(scores, task.budget)
