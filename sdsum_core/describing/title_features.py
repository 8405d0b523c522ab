"""What the scorers of titles know of a candidate. The built-in weights go by the order of the features."""

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.compiled import compiled
from sdsum_core.describing.candidates import MOST_UNITS, MOST_WORDS, Candidates
from sdsum_core.describing.opening import Opening
from sdsum_core.describing.word_table import NEWS_TENSE, Kind

_TYPICAL = 12  # units of a headline
_LOGS = np.round(4 * np.log(np.maximum(np.arange(32), 1))).astype(np.int64)
_AMOUNTS = 14


def features(opening: Opening, offered: Candidates) -> Floats:
    """Return a matrix of features by candidates, each scaled to about 1."""
    batch, table, first, last = opening.batch, opening.table, offered.first, offered.last
    chinese, sentence = opening.chinese[first], opening.sentence[first]
    running = _running_totals(opening)
    begin, end = running.take(first, axis=0), running.take(last + 1, axis=0)
    inside = (end - begin).T.astype(np.float32, order="C")
    size, chance, recurring, new, pairs, compounds, recurring_compounds = inside[:7]
    nouns, names, unlikely, function_words, clauses, news_verbs = inside[7:-1]
    story = batch.story[opening.rows]
    story_starts = running[opening.starts[np.searchsorted(story, story)], -1]
    at_sentences = running[opening.starts, :2].T
    before = (begin[:, :2].T - at_sentences.take(sentence, axis=1)).astype(np.float32, order="C")
    after = (at_sentences.take(sentence + 1, axis=1) - end[:, :2].T).astype(np.float32, order="C")
    edges, padded, place = edge_rows(opening, offered), size + _TYPICAL, opening.places[sentence]
    return np.array(
        [
            chance / 25 / padded,  # about the F1 of its words
            chance / 25 / size,
            recurring / 100 / padded,
            recurring / (chance + 1) / 4,
            new / 12 / padded,
            pairs / 500 / padded,
            nouns / padded,
            8 * compounds / padded,
            2 * recurring_compounds / padded,
            names / size,
            4 * unlikely / size,
            4 * function_words / size,
            offered.units / np.where(chinese, MOST_UNITS, MOST_WORDS),
            np.minimum(clauses, 4) / 2,
            np.log1p(before[0]) / 2,
            before[1] / 25 / (before[0] + _TYPICAL),
            np.log1p(after[0]) / 2,
            after[1] / 25 / (after[0] + _TYPICAL),
            place,
            place == 0,
            (np.log1p(batch.word_counts) / 2)[offered.story],
            *(table.title_chance.take(edges[:2]) / np.float32(50)),
            opening.kinds[first] >= Kind.NAME,
            opening.kinds[first] == Kind.VERB,
            opening.ends_sentence[last],
            chinese,
            *(gains.take(rows) / np.float32(20) for gains, rows in zip(table.edge_gains, edges, strict=True)),
            first == opening.starts[sentence],
            np.log1p((begin[:, -1] - story_starts[sentence]).astype(np.float32) / 10),
            np.minimum(news_verbs, 1),
        ],
        np.float32,
    )


def edge_rows(opening: Opening, offered: Candidates) -> Ints:
    """Return the table's rows for each candidate's first and last words, and the words on either side."""
    first, last, sentence = offered.first, offered.last, opening.sentence[offered.first]
    rows = opening.table_rows.take([first, last, first - 1, last + 1], mode="clip")
    rows[2, first == opening.starts[sentence]] = rows[3, last + 1 == opening.starts[sentence + 1]] = -1
    return rows


def _running_totals(opening: Opening) -> Ints:
    """Return totals up to each word. They are whole numbers, so a difference is the same in any batch."""
    terms = opening.batch.terms
    sizes = np.where(opening.chinese, np.minimum(opening.ends - opening.begins, 4), 2)
    chances = opening.table.title_chance.take(opening.table_rows)
    recurrence = _LOGS.take(terms.counts.take(opening.terms), mode="clip")
    totals = np.zeros((len(opening) + 1, _AMOUNTS), np.int32)  # they may wrap around, and still subtract
    marks = opening.starts_clause, opening.ends_clause, opening.is_studio_talk
    _add_up(totals, sizes, chances, recurrence, opening.is_new, opening.kinds, opening.traits, *marks)
    return totals


@compiled
def _add_up(
    totals: Ints,
    sizes: Ints,
    chances: Ints,
    recurrence: Ints,
    is_new: Bools,
    kinds: Ints,
    traits: Ints,
    starts_clause: Bools,
    ends_clause: Bools,
    is_studio_talk: Bools,
) -> None:
    for word in range(len(sizes)):
        size, chance, follows = np.int64(sizes[word]), np.int64(chances[word]), not starts_clause[word]
        noun = kinds[word] >= Kind.NOUN
        compound = np.int64(follows & noun & (kinds[word - 1] >= Kind.NOUN))
        amounts = (
            size,
            chance * size,
            chance * size * recurrence[word],
            chance * is_new[word],
            chance * np.int64(chances[word - 1]) * follows,
            compound,
            compound * min(recurrence[word], recurrence[word - 1]),
            noun * recurrence[word],
            size * (kinds[word] >= Kind.NAME),
            np.int64(chance < 10),
            np.int64(kinds[word] <= Kind.FUNCTION),
            np.int64(ends_clause[word]),
            np.int64(traits[word] & NEWS_TENSE > 0),
            np.int64(not is_studio_talk[word]),
        )
        for column in range(_AMOUNTS):
            totals[word + 1, column] = totals[word, column] + amounts[column]
