"""The stretches of a story's opening that could be its title, with penalties for those that read badly.

Penalties are in points of ROUGE, so each says how much likeness to a headline is worth giving up.
"""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, following, offsets, owners, previous
from sdsum_core.compiled import compiled
from sdsum_core.describing import opening as marks
from sdsum_core.describing import word_table as traits
from sdsum_core.describing.opening import Opening, listed_keys, mark_kinds
from sdsum_core.describing.word_table import Kind

MOST_UNITS, MOST_WORDS = 40, 14  # Han characters, and words between spaces
_LEAST_UNITS = 5
_SPACE = ord(" ")
_RUN_ON = 24  # words of English without punctuation, from which some was likely left out

STUDIO_TALK, SEVERE, BAD, POOR, SLIGHT = 3, 0.3, 0.1, 0.03, 0.012
_LATER = 0.015  # for each English sentence of news that comes before
_HOPELESS = 0.09  # above the least penalty in its story
_BY_CUT = np.array([np.inf, 0.025, 0.01, 0])  # by how well a title stops before the next word


class Candidates(NamedTuple):
    """Each is the words `first` to `last` of an `Opening`, within one sentence. They are in order."""

    story: Ints
    first: Ints
    last: Ints
    units: Ints
    penalties: Floats


def candidates(opening: Opening) -> Candidates:
    """Return at least one for each story that has any speech but greetings and hand-overs."""
    clauses = np.append(np.flatnonzero(opening.starts_clause), len(opening))
    gaps, odds = _unmarked_boundaries(opening, clauses)
    firsts, start_penalties = _starts(opening, clauses, gaps, odds)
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
    penalties += _studio_penalties(opening, first, last)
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


def _starts(opening: Opening, clauses: Ints, gaps: Ints, odds: Floats) -> tuple[Ints, Floats]:
    """Return the words that a title may start at, and their penalties."""
    penalties, talk = np.full(len(opening) + 1, np.inf, np.float32), opening.is_studio_talk
    penalties[gaps[(odds > 1.5) & ~opening.chinese[gaps]] + 1] = 2 * POOR
    penalties[gaps[odds > 2.5] + 1] = POOR
    if not opening.chinese.all():
        places, costs = _inner_clauses(opening, clauses)
        penalties[places] = costs
    penalties[1:][talk & ~following(talk)] = SLIGHT
    # In English, a comma after a noun phrase often parts a subject from its verb.
    firsts, earlier = clauses[:-1], previous(clauses[:-1])
    aside = opening.traits[earlier] & (traits.SUBORDINATES | 3 << traits.CUT_SHIFT) > 0
    finished = (_count(opening.finite, earlier, firsts) > 0) | (opening.kinds[firsts - 1] < Kind.NOUN)
    penalties[firsts] = np.where(aside | finished | talk[earlier] | opening.chinese[firsts], 0, SLIGHT)
    penalties[opening.starts[:-1]] = 0
    penalties[_names_after_roles(opening, clauses)] = 0
    lead_ins = np.flatnonzero(
        opening.have(traits.LEAD_IN) & ~opening.ends_clause & (opening.marks | marks.SPACE == marks.SPACE)
    )
    lead_ins = lead_ins[lead_ins < opening.starts[opening.sentence[lead_ins] + 1] - 1]
    for _ in range(3):  # "and so now"
        penalties[lead_ins + 1] = np.minimum(penalties[lead_ins + 1], penalties[lead_ins])
    is_first = lead_ins == opening.starts[opening.sentence[lead_ins]]
    penalties[lead_ins[~is_first & ~opening.chinese[lead_ins]]] = np.inf  # the next word always does better

    words = np.flatnonzero(np.isfinite(penalties[:-1]))
    own, english = opening.traits[words], ~opening.chinese[words]
    leans = (own & (traits.NO_START | traits.LEAD_IN) > 0) | (opening.cuts[words] == 3)
    sets_scene = english & (opening.cuts[words] > 0)  # "In a statement, ..."
    later = english * opening.places[opening.sentence[words]]
    no_subject = (opening.kinds[words] == Kind.VERB) & (words > opening.starts[opening.sentence[words]])
    leaning = np.where(english, BAD, 2 * POOR) * leans + SLIGHT * no_subject
    leaning += SEVERE * (leans & ~english & (own & traits.NO_END > 0))  # 的, 和
    # A full name that opens a later sentence is a reporter's, or that of somebody whom the story introduces.
    name = np.minimum(words + (own & traits.NO_END > 0), len(opening) - 2)  # after "Dr"
    stranger = (later > 0) & opening.is_new[name] & (opening.kinds[[name, name + 1]] >= Kind.NAME).all(axis=0)
    return words, penalties[words] + leaning + POOR * sets_scene + _LATER * later + POOR * stranger


def _inner_clauses(opening: Opening, clauses: Ints) -> tuple[Ints, Floats]:
    """Return the English words that may start a statement with no comma before it, and their penalties."""
    joining = traits.REPORTS | traits.SUBORDINATES | traits.OPENS_CLAUSE | traits.LEAD_IN
    words = np.flatnonzero(opening.have(joining) & (opening.marks == marks.SPACE) & ~opening.chinese)
    own, before = opening.traits[words], opening.traits[words - 1] * ~opening.starts_clause[words]
    is_that, is_and = (opening.keys[words] == key for key in listed_keys("that and"))
    # Before a verb, "and" joins two parts of a subject.
    its_clause = clauses[np.searchsorted(clauses, words, side="right") - 1]
    is_and &= _count(opening.finite | opening.is_studio_talk, its_clause, words) > 0
    is_fact = is_and | (own & traits.OPENS_CLAUSE > 0) | (is_that & (before & traits.CONFIRMS > 0))
    is_claim = (own & traits.REPORTS > 0) | (is_that & (before & traits.REPORTS > 0))
    return words[is_fact | is_claim] + 1, np.where(is_fact, SLIGHT, POOR)[is_fact | is_claim]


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
    past_subject = opening.finite | (opening.kinds == Kind.PARTICLE) | opening.have(traits.SUBORDINATES)
    return names[_count(past_subject, clause_starts, names) == 0]


def _ends(opening: Opening, gaps: Ints, odds: Floats) -> tuple[Ints, Floats]:
    """Return the words that a title may end at, and their penalties."""
    penalties, talk = np.full(len(opening), np.inf, np.float32), opening.is_studio_talk
    firsts, lasts = opening.starts[:-1], opening.starts[1:] - 1
    penalties[firsts] = penalties[np.minimum(firsts + 9, lasts)] = SEVERE  # so that there is always one

    # "criticised the plan | after ..." is whole, but "has come up | with ..." is not.
    cut, closes = opening.cuts[gaps + 1], opening.table.closes[opening.table_rows[gaps]]
    before_phrase = (
        _BY_CUT[cut] + 0.02 * np.clip(-closes, 0, 4) + BAD * (opening.kinds[gaps] < Kind.NOUN) / cut.clip(1)
    )
    at_boundary = np.where(odds > 1, np.maximum(0.025 * (5 - odds), SLIGHT), np.inf)
    ends_noun = (opening.kinds[gaps] >= Kind.NOUN) & (closes > 0)  # few clauses end with an adjective
    before_phrase[(opening.keys[gaps + 1] == listed_keys("of")) & ends_noun] = 2.5 * POOR
    # "have hit the coast | bringing ..."
    before_ing = (opening.kinds[gaps + 1] == Kind.VERB) & (opening.last_letters(gaps + 1) == ord("g"))
    before_phrase[before_ing & ends_noun] = POOR
    # A long subject may stand for its sentence: "Severe drought in the north | has ..."
    before_verb = opening.finite[gaps + 1] & (opening.kinds[gaps + 1] == Kind.FUNCTION)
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
    lines = batch.source_rows[opening.rows]
    spans = (
        batch.spoken.starts[lines],
        batch.spoken.starts[lines + 1],
        batch.spoken_units.starts[opening.rows],
    )
    before, through = (
        _walk(batch.spoken.codes, batch.spoken_units.begins, *spans, at.astype(np.int64)) for at in places
    )
    return before, through


@compiled
def _walk(codes: Ints, units: Ints, begins: Ints, ends: Ints, first_units: Ints, places: Ints) -> Ints:
    """Return counts of the units and the spaces before ascending places. They compare within a sentence."""
    counts, place = np.empty((2, len(places)), np.int64), 0
    for sentence in range(len(begins)):
        at, unit, spaces = begins[sentence], first_units[sentence], begins[sentence]
        while place < len(places) and places[place] < ends[sentence]:
            while at < places[place]:
                spaces += codes[at] == _SPACE
                at += 1
            while unit < len(units) and units[unit] < at:
                unit += 1
            counts[0, place], counts[1, place] = unit, spaces
            place += 1
    return counts


def _studio_penalties(opening: Opening, first: Ints, last: Ints) -> Floats:
    """Return penalties by which only a link is titled by studio talk, and nothing by a greeting."""
    talk, sentence = opening.is_studio_talk, opening.sentence[first]
    penalties = np.zeros(len(first), np.float32)
    near = np.flatnonzero(np.logical_or.reduceat(talk, opening.starts[:-1])[sentence])
    first, last, sentence = first[near], last[near], sentence[near]
    penalties[near] = (STUDIO_TALK + BAD * (first > opening.starts[sentence])) * (
        _count(talk, first, last + 1) > 0
    )
    is_fragment = last - first < 2  # "Thank you, | Dana"
    penalties[near[is_fragment | (_count(opening.is_greeting, first, last + 1) > 0)]] = np.inf
    return penalties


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
    verbs = np.append(np.flatnonzero(opening.finite), len(opening))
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
    resumptions = np.append(np.flatnonzero(opening.finite & opening.starts_clause), len(opening))
    resumed = resumptions[np.searchsorted(resumptions, first, side="right")]  # "Ann Lee, has won"
    parted = (resumed <= last) & (_count(opening.ends_clause, first, resumed) % 2 > 0)
    # "has announced that the minister"
    dependent = openers[np.searchsorted(openers, last, side="right") - 1]
    unfinished = (dependent >= first) & (verbs[np.searchsorted(verbs, dependent + 1)] >= last)
    unfinished |= (
        (verb <= last) & (verbs[np.searchsorted(verbs, last + 1)] == last + 1) & ~opening.ends_clause[last]
    )
    penalties[english] = (
        np.where(verb > last, 2 * POOR, BAD * ~has_object)
        + BAD * ~(is_main & has_subject)
        + BAD * parted
        + BAD * (unfinished & ~opening.ends_sentence[last])
        + POOR * (_count(opening.ends_clause, first, last) - commas * ((commas == 2) & (verb <= last)))
    )
    return penalties


@compiled
def _count(marked: Bools, begins: Ints, ends: Ints) -> Ints:
    """Return how many words are marked in each span."""
    totals, counts = np.empty(len(marked) + 1, np.int32), np.empty(len(begins), np.int32)
    total = totals[0] = 0
    for word in range(len(marked)):
        total += marked[word]
        totals[word + 1] = total
    for span in range(len(begins)):
        counts[span] = totals[np.uint64(ends[span])] - totals[np.uint64(begins[span])]
    return counts
