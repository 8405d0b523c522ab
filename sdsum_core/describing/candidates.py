"""The stretches of a story's opening that could be its title, with penalties for those that read badly.

Penalties are in points of ROUGE, so each says how much likeness to a headline is worth giving up.
"""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, following, offsets, owners, previous
from sdsum_core.describing import opening as marks
from sdsum_core.describing import word_table as traits
from sdsum_core.describing.opening import Opening, mark_kinds
from sdsum_core.describing.word_table import Kind

MOST_UNITS, MOST_WORDS = 40, 14  # Han characters, and words between spaces
_LEAST_UNITS = 5
_RUN_ON = 24  # words of English without punctuation, from which some was likely left out

STUDIO_TALK, SEVERE, BAD, POOR, SLIGHT = 3, 0.3, 0.1, 0.03, 0.012
_HOPELESS = 0.09  # above the least penalty in its story
_BY_CUT = np.array([np.inf, 0.06, 0.01, 0])  # by how well a title stops before the next word


class Candidates(NamedTuple):
    """Each is the words `first` to `last` of an `Opening`, within one sentence. They are in order."""

    story: Ints
    first: Ints
    last: Ints
    units: Ints
    penalties: Floats


def candidates(opening: Opening) -> Candidates:
    """Return at least one for each story that has speech."""
    clauses = np.append(np.flatnonzero(opening.starts_clause), len(opening))
    gaps, odds = _unmarked_boundaries(opening, clauses)
    firsts, start_penalties = _starts(opening, clauses, gaps[odds > 2.5] + 1)
    lasts, end_penalties = _ends(opening, gaps, odds)

    (first_unit, first_space), (last_unit, last_space) = _measures(opening, firsts, lasts)
    nearest = np.searchsorted(lasts, firsts)
    farthest = np.minimum.reduce(
        [
            np.searchsorted(lasts, opening.starts[opening.sentence[firsts] + 1]),
            np.searchsorted(last_unit, first_unit + MOST_UNITS, side="right"),
            np.where(
                opening.chinese[firsts], len(lasts), np.searchsorted(last_space, first_space + MOST_WORDS)
            ),
        ]
    )
    bounds = offsets(np.maximum(farthest - nearest, lasts.take(nearest, mode="clip") == firsts))
    start = owners(bounds)
    end = np.arange(len(start)) + (nearest - bounds[:-1])[start]
    first, last, units = firsts[start], lasts[end], last_unit[end] - first_unit[start]
    penalties = start_penalties[start] + end_penalties[end] + BAD * (units < _LEAST_UNITS)
    penalties += _punctuation_penalties(opening, first, last) + _grammar_penalties(opening, first, last)
    # A story of nothing but studio talk is titled by it, from the start of a sentence.
    within_sentence = first > opening.starts[opening.sentence[first]]
    penalties += (STUDIO_TALK + BAD * within_sentence) * (_count(opening.is_studio_talk, first, last + 1) > 0)
    story = opening.batch.story[opening.rows][opening.sentence[first]]
    least = np.full(len(opening.batch), np.inf)
    np.minimum.at(least, story, penalties)
    kept = np.flatnonzero(penalties < least[story] + _HOPELESS)
    return Candidates(story[kept], first[kept], last[kept], units[kept], penalties[kept])


def _unmarked_boundaries(opening: Opening, clauses: Ints) -> tuple[Ints, Floats]:
    """Return the words within long clauses, and the log-odds that a clause ends after each."""
    chinese, sizes = opening.chinese[clauses[:-1]], np.diff(clauses)
    chars = opening.ends[clauses[1:] - 1] - opening.begins[clauses[:-1]]
    words = np.flatnonzero(np.repeat(np.where(chinese, chars > MOST_UNITS, sizes > MOST_WORDS // 2), sizes))
    words = words[words < opening.starts[opening.sentence[words] + 1] - 1]
    plain = np.where(opening.chinese[words], opening.gaps[words] == 0, opening.marks[words] & marks.SPACE > 0)
    words = words[plain & ~opening.ends_clause[words]]
    table, rows = opening.table, opening.table_rows
    odds = table.closes.take(rows[words]).astype(float) + table.opens.take(rows[words + 1])
    run_on = np.repeat(chinese | (sizes >= _RUN_ON), sizes)[words]
    within_name = (opening.kinds[words] >= Kind.NAME) & (opening.kinds[words + 1] >= Kind.NAME)
    return words, np.where(run_on & ~within_name, odds, -np.inf)


def _starts(opening: Opening, clauses: Ints, guessed: Ints) -> tuple[Ints, Floats]:
    """Return the words that a title may start at, and their penalties."""
    penalties, talk = np.full(len(opening) + 1, np.inf, np.float32), opening.is_studio_talk
    penalties[guessed] = POOR
    penalties[1:][opening.have(traits.REPORTS) & (opening.marks == marks.SPACE)] = 2 * POOR
    penalties[1:][talk & ~following(talk)] = SLIGHT
    # In English, a comma after a noun phrase often parts a subject from its verb.
    firsts, earlier = clauses[:-1], previous(clauses[:-1])
    aside = opening.traits[earlier] & (traits.SUBORDINATES | 3 << traits.CUT_SHIFT) > 0
    finished = (_count(opening.have(traits.FINITE), earlier, firsts) > 0) | (
        opening.kinds[firsts - 1] < Kind.NOUN
    )
    penalties[firsts] = np.where(aside | finished | talk[earlier] | opening.chinese[firsts], 0, SLIGHT)
    penalties[opening.starts[:-1]] = 0
    penalties[_names_after_roles(opening, clauses)] = 0
    lead_ins = np.flatnonzero(
        opening.have(traits.LEAD_IN) & ~opening.ends_clause & (opening.marks | marks.SPACE == marks.SPACE)
    )
    lead_ins = lead_ins[lead_ins < opening.starts[opening.sentence[lead_ins] + 1] - 1]
    for _ in range(3):  # "and so now"
        penalties[lead_ins + 1] = np.minimum(penalties[lead_ins + 1], penalties[lead_ins])

    words = np.flatnonzero(np.isfinite(penalties[:-1]))
    own, english = opening.traits[words], ~opening.chinese[words]
    leans = (own & (traits.NO_START | traits.LEAD_IN) > 0) | (own >> traits.CUT_SHIFT == 3)
    sets_scene = english & (own >> traits.CUT_SHIFT > 0)  # "In a statement, ..."
    later = english * opening.places[opening.sentence[words]]
    no_subject = (opening.kinds[words] == Kind.VERB) & (words > opening.starts[opening.sentence[words]])
    leaning = np.where(english, BAD, 2 * POOR) * leans + SLIGHT * no_subject
    leaning += SEVERE * (leans & ~english & (own & traits.NO_END > 0))  # 的, 和
    return words, penalties[words] + leaning + POOR * sets_scene + SLIGHT * later


def _names_after_roles(opening: Opening, clauses: Ints) -> Ints:
    """Return the names that follow a role such as 总统 in the subject of a clause."""
    roles = np.flatnonzero((opening.have(traits.ROLE) & (opening.gaps <= 1) & ~opening.ends_clause)[:-1])
    names = (
        roles[
            (opening.kinds[roles + 1] >= Kind.NAME) & (opening.sentence[roles + 1] == opening.sentence[roles])
        ]
        + 1
    )
    clause_starts = clauses[np.searchsorted(clauses, names, side="right") - 1]
    past_subject = (
        opening.have(traits.FINITE) | (opening.kinds == Kind.PARTICLE) | opening.have(traits.SUBORDINATES)
    )
    return names[_count(past_subject, clause_starts, names) == 0]


def _ends(opening: Opening, gaps: Ints, odds: Floats) -> tuple[Ints, Floats]:
    """Return the words that a title may end at, and their penalties."""
    penalties, talk = np.full(len(opening), np.inf, np.float32), opening.is_studio_talk
    firsts, lasts = opening.starts[:-1], opening.starts[1:] - 1
    penalties[firsts] = penalties[np.minimum(firsts + 9, lasts)] = SEVERE  # so that there is always one

    # "criticised the plan | after ..." is whole, but "has come up | with ..." is not.
    cut, closes = opening.traits[gaps + 1] >> traits.CUT_SHIFT, opening.table.closes[opening.table_rows[gaps]]
    before_phrase = (
        _BY_CUT[cut] + 0.02 * np.clip(-closes, 0, 4) + BAD * (opening.kinds[gaps] < Kind.NOUN) / cut.clip(1)
    )
    at_boundary = np.where(odds > 1, np.maximum(0.025 * (5 - odds), SLIGHT), np.inf)
    # A long subject may stand for its sentence: "Severe drought in the north | has ..."
    before_verb = (opening.traits[gaps + 1] & traits.FINITE > 0) & (opening.kinds[gaps + 1] == Kind.FUNCTION)
    subject = np.where(before_verb & (opening.kinds[gaps] >= Kind.NOUN) & ~opening.chinese[gaps], 0, np.inf)
    penalties[gaps] = np.minimum.reduce([penalties[gaps], before_phrase, at_boundary, subject])
    penalties[following(talk) & ~talk] = POOR
    penalties[opening.ends_clause] = 0

    words = np.flatnonzero(np.isfinite(penalties))
    stops = opening.ends_sentence[words] & (opening.gaps[words] > 0)
    return words, penalties[words] + SEVERE * ((opening.traits[words] & traits.NO_END > 0) & ~stops)


def _measures(opening: Opening, firsts: Ints, lasts: Ints) -> tuple[Ints, Ints]:
    """Return the units and the spaces that come before these first words, and up to these last words."""
    batch = opening.batch
    places = batch.folded.source_spans(opening.begins[firsts], opening.ends[lasts], batch.spoken)
    units, spaces = batch.spoken_units.begins, np.flatnonzero(batch.spoken.codes == ord(" "))
    before, through = (
        np.array([units.searchsorted(at.astype(np.int32)), spaces.searchsorted(at)]) for at in places
    )
    return before, through


def _punctuation_penalties(opening: Opening, first: Ints, last: Ints) -> Floats:
    """Return the penalties for open brackets and quotations, for questions, and for running past a stop."""
    after, before = opening.marks, mark_kinds().take(opening.batch.folded.codes[opening.begins[first] - 1])
    opened = _count(after & marks.OPENER > 0, first, last) + (before == marks.OPENER)
    quotes = _count(after & marks.QUOTE > 0, first, last + 1) + (before == marks.QUOTE)
    unbalanced = (opened != _count(after & marks.CLOSER > 0, first, last + 1)) | (quotes % 2 > 0)
    spaced_dash = after & (marks.DASH | marks.SPACE) == marks.DASH | marks.SPACE
    stops = _count((after & (marks.STOP | marks.QUESTION) > 0) | spaced_dash, first, last)
    return SEVERE * unbalanced + POOR * (stops + (after[last] & marks.QUESTION > 0))


def _grammar_penalties(opening: Opening, first: Ints, last: Ints) -> Floats:
    """Return the penalties of those that are not a subject, a main verb and what follows it."""
    verbs = np.append(np.flatnonzero(opening.have(traits.FINITE)), len(opening))
    verb = verbs[np.searchsorted(verbs, first)]
    penalties = SLIGHT * (verb > last)
    if not len(english := np.flatnonzero(~opening.chinese[first])):
        return penalties
    first, last, verb = first[english], last[english], np.minimum(verb[english], last[english] + 1)

    openers = np.append(-1, np.flatnonzero(opening.have(traits.SUBORDINATES | traits.REPORTS)))
    is_main = _count(opening.have(traits.SUBORDINATES), first, verb) == 0
    has_subject = _count(opening.kinds >= Kind.NOUN, first, verb) > 0
    has_object = (verb < last - 1) | ((verb <= last) & opening.ends_sentence[last])
    commas = _count(opening.ends_clause, first, verb)
    parted = (verb <= last) & opening.ends_clause[verb - 1] & (commas % 2 > 0)  # "Ann Lee, has won"
    # "has announced that the minister"
    dependent = openers[np.searchsorted(openers, last, side="right") - 1]
    unfinished = (dependent >= first) & (verbs[np.searchsorted(verbs, dependent + 1)] >= last)
    unfinished |= (
        (verb <= last) & (verbs[np.searchsorted(verbs, last + 1)] == last + 1) & ~opening.ends_clause[last]
    )
    penalties[english] = (
        np.where(verb > last, POOR, BAD * ~has_object)
        + BAD * ~(is_main & has_subject)
        + BAD * parted
        + BAD * (unfinished & ~opening.ends_sentence[last])
        + POOR * _count(opening.ends_clause, first, last)
    )
    return penalties


def _count(marked: Bools, begins: Ints, ends: Ints) -> Ints:
    """Return how many words are marked in each span."""
    totals = offsets(marked)
    return totals.take(ends) - totals.take(begins)
