"""What it takes for a summary to make sense without its story. ROUGE cannot tell, so the weights are set."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets, sums
from sdsum_core.features import context
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.features.mentions import introductions
from sdsum_core.selection.budget import Budget
from sdsum_core.text.terms import Terms

# The share of its expected hits that a sentence loses for each fault.
_COURTESY, _HAND_OVER, _QUESTION = 0.2, 0.8, 0.15
_HAND_OVER_WORDS = 18  # a longer sentence has news beside its hand-over, and loses less
_FRAGMENT_WORDS = 3
# The share of its F1 that a short summary loses if a sentence surely refers to one that is left out.
_AS_OPENER, _AFTER_GAP = 0.5, 0.08
_OPENER_POWER = 0.12  # of the learned probability that a sentence could open a story
_SHORT_FORM, _BRIEF = 0.7, 0.5  # how surely a subject such as "the bridge" refers back, and a brief sentence
_UNINTRODUCED = 0.08  # the share lost if the sentence that names such a subject in full is left out
FEW = 2  # mean sentences, in a short summary
# In a recording, the share of its F1 that a short summary loses by leaving out the sentence before:
# past the introduction, where the sentence could not open a story, and where it is merely unlike an opener.
_FAR_JUMP, _JUMP_TO_POOR, _JUMP_TO_UNLIKELY = 0.1, 0.35, 0.1
_FULL_COST_WORDS, _FADE = 100, 8  # in a longer summary, as of a meeting, these costs fade by this power
_INTRODUCTION = 10  # sentences, at most
_CAPTION_WORDS = 7  # a sentence so short mostly names a speaker, or remarks on the one before
_LINK_WORDS = 14  # a longer link also tells the news, which the next sentence builds on
_PERSONAL, _LINK = 0.25, 0.3  # the share of its hits that a clip or a link loses within the introduction


class Needs(NamedTuple):
    """For each sentence: the others that must come with it, and what it is worth without those before it."""

    first: Ints  # it is taken with the rows from `first` to `last`: its quotation, or its answer
    last: Ints
    can_stand: Bools  # false where those are not to be had
    is_empty: Bools  # a mere hand-over or a fragment
    credit: Floats  # the share of its hits that count
    after_gap: Floats  # the share of a summary's F1 that counts if the sentence before is left out
    as_opener: Floats  # and if this is the summary's first sentence
    introduction: Ints  # the row that names its subject in full, if one does
    unintroduced: Floats  # the share that counts if that row is left out


def needs_of(features: BatchFeatures, bigrams: Terms, chances: Floats, budget: Budget) -> Needs:
    """Return the needs of a batch's sentences. `chances` are those that `opener_chances` gives."""
    batch, cues = features.batch, features.cues
    first, last, unmatched = context.quotations(batch)
    asks = context.asks(batch)
    answered = (np.roll(batch.positions, -1) > 0) & ~np.roll(asks | unmatched, -1)
    # A question in the midst of a quotation has its answer there.
    open_question = asks & (last == np.arange(len(last)))
    last = np.where(open_question & answered, np.roll(last, -1), last)

    handing_over = context.hands_over(batch) * np.minimum(_HAND_OVER_WORDS / batch.words.lengths, 1)
    doubt = np.clip(np.nan_to_num(features.columns.get("confidence in story", 0)), -0.9, 0)
    credit = (1 - _COURTESY * cues.courtesy) * (1 - _HAND_OVER * handing_over)
    credit *= (1 - _QUESTION * asks) * (1 - cues.fillers**2) * (1 + doubt) ** 2
    refers_back = np.maximum(context.refers_back(batch), context.only_quotes(batch, last))
    refers_back = np.maximum(refers_back, _BRIEF * (batch.words.lengths <= _CAPTION_WORDS))
    is_empty = (handing_over == 1) | (batch.words.lengths <= _FRAGMENT_WORDS)
    is_empty |= context.only_attributes(batch)
    introduction = introductions(batch, features.idf, bigrams)
    leans = np.maximum(refers_back, _SHORT_FORM * (introduction >= 0))
    as_opener = (1 - _AS_OPENER * np.maximum(leans, np.maximum(handing_over, asks))) * chances**_OPENER_POWER
    # In a long summary one sentence is a small part of the F1, so its faults weigh less.
    firmness = (FEW / np.maximum(_target_shares(budget) * np.diff(batch.starts), FEW))[batch.story]
    return Needs(
        first,
        last,
        ~unmatched & (answered | ~open_question),
        is_empty,
        credit,
        (1 - _AFTER_GAP * refers_back) ** firmness**2,
        as_opener**firmness,
        np.maximum(introduction, 0),
        1 - _UNINTRODUCED * firmness**2 * (introduction >= 0),
    )


def in_recordings(needs: Needs, features: BatchFeatures, chances: Floats, budget: Budget) -> Needs:
    """Return the needs with those of speech added, for the sentences that have times.

    A presenter's introduction is written to be heard first. What follows is clips and answers, whose speakers
    a summary cannot name. So a summary pays for each jump, unless that only passes the opening studio talk.
    """
    batch = features.batch
    timed = np.isfinite(batch.stories.start_s)
    if not timed.any():
        return needs
    links = context.links(batch) & (batch.words.lengths <= _LINK_WORDS)
    is_personal = context.is_personal(batch)
    news = offsets(~(links | needs.is_empty | features.cues.studio_talk))
    follows_news = news[:-1] > news[batch.starts[batch.story]]
    depth = np.minimum(batch.positions / _INTRODUCTION, 1)
    is_poor = is_personal | context.continues(batch) | (batch.words.lengths <= _CAPTION_WORDS)
    landing = np.maximum(_JUMP_TO_POOR * is_poor, _JUMP_TO_UNLIKELY * (1 - chances))
    jump = follows_news * _FAR_JUMP * depth + (batch.positions > 0) * landing
    faults = (depth < 1) * np.maximum(_PERSONAL * is_personal, _LINK * links)
    words = _target_shares(budget) * batch.word_counts
    firmness = timed * ((_FULL_COST_WORDS / np.maximum(words, _FULL_COST_WORDS)) ** _FADE)[batch.story]
    kept = (1 - jump) ** firmness
    return needs._replace(
        credit=needs.credit * (1 - timed * faults),
        after_gap=needs.after_gap * kept,
        as_opener=needs.as_opener * kept,
    )


def _target_shares(budget: Budget) -> Floats:
    """Return the share of each story that its summary aims at."""
    return budget.targets / np.maximum(sums(budget.costs, budget.starts), 1e-9)
