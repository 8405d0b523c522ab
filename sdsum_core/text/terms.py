"""Terms: the distinct tokens of a story, and how often each sentence holds each of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from sdsum_core.arrays import Ints, owners
from sdsum_core.compiled import compiled


class Bags(NamedTuple):
    """A sparse table of sentences by terms: sentence `i` has entries `starts[i]:starts[i + 1]`."""

    starts: Ints
    terms: Ints
    counts: Ints


@dataclass(frozen=True)
class Terms:
    """Story `s` has terms `starts[s]:starts[s + 1]`, in order of appearance. Stories share no term."""

    starts: Ints
    keys: Ints
    counts: Ints  # in the whole story
    first_token: Ints
    of_token: Ints
    token_starts: Ints  # where each sentence's tokens begin

    @classmethod
    def of(cls, keys: Ints, token_starts: Ints, story_starts: Ints | None = None) -> Self:
        """Return the terms of these tokens. Without `story_starts`, each text is a story of its own."""
        bounds = token_starts if story_starts is None else token_starts[story_starts]
        return cls(*_number(keys, bounds), token_starts)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def story(self) -> Ints:
        return owners(self.starts)

    @cached_property
    def bags(self) -> Bags:
        return Bags(*_bag(self.of_token, self.token_starts, len(self)))

    @cached_property
    def sentence_counts(self) -> Ints:
        """How many of its story's sentences hold each term."""
        return np.bincount(self.bags.terms, minlength=len(self))

    def match(self, keys: Ints, starts: Ints) -> Ints:
        """Return the term that each of these other tokens is, or -1. They are grouped by story."""
        return _match(self.keys, self.starts, keys, starts)

    def counts_in(self, keys: Ints, starts: Ints) -> Ints:
        """Return how often each term occurs among other tokens, grouped by story."""
        return np.bincount(self.match(keys, starts) + 1, minlength=len(self) + 1)[1:]


@compiled
def _slots(size: int) -> int:
    slots = 4
    while slots < 3 * size:
        slots *= 2
    return slots


@compiled
def _table(bounds: Ints) -> Ints:
    largest = 0
    for group in range(len(bounds) - 1):
        largest = max(largest, bounds[group + 1] - bounds[group])
    table = np.empty(_slots(largest), np.int64)
    for slot in range(len(table)):
        table[slot] = -1
    return table


@compiled
def _number(tokens: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    # One hash table serves all stories: an entry of an earlier story counts as empty.
    table, keys = _table(bounds), np.empty(len(tokens), np.uint64)
    starts, of_token = np.empty(len(bounds), np.int64), np.empty(len(tokens), np.int64)
    counts, first_token = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.int64)
    total = starts[0] = 0
    for story in range(len(bounds) - 1):
        mask, own = np.uint64(_slots(bounds[story + 1] - bounds[story]) - 1), total
        for token in range(np.uint64(bounds[story]), np.uint64(bounds[story + 1])):
            # Written even for a term that is not new, which is faster than to ask; the next overwrites it.
            key, new = tokens[token], np.uint64(total)
            keys[new], first_token[new], counts[new] = key, token, 0
            slot = key >> np.uint64(32) & mask
            while True:
                term = np.uint64(max(table[slot], total * (table[slot] < own)))
                if keys[term] == key:
                    break
                slot = (slot + np.uint64(1)) & mask
            table[slot] = of_token[token] = term
            counts[term] += 1
            total += term == new
        starts[story + 1] = total
    return starts, keys[:total], counts[:total], first_token[:total], of_token


@compiled
def _match(term_keys: Ints, term_starts: Ints, keys: Ints, starts: Ints) -> Ints:
    table, found = _table(term_starts), np.empty(len(keys), np.int64)
    for story in range(len(starts) - 1):
        own = term_starts[story]
        mask = _slots(term_starts[story + 1] - own) - 1
        for term in range(own, term_starts[story + 1]):
            slot = np.int64(term_keys[term] >> np.uint64(32)) & mask
            while table[slot] >= own:
                slot = (slot + 1) & mask
            table[slot] = term
        for token in range(starts[story], starts[story + 1]):
            slot = np.int64(keys[token] >> np.uint64(32)) & mask
            while table[slot] >= own and term_keys[table[slot]] != keys[token]:
                slot = (slot + 1) & mask
            found[token] = table[slot] if table[slot] >= own else -1
    return found


@compiled
def _bag(of_token: Ints, token_starts: Ints, term_count: int) -> tuple[Ints, Ints, Ints]:
    starts, entry_of = np.empty(len(token_starts), np.int64), np.empty(term_count, np.int64)
    terms, counts = np.empty(len(of_token), np.int64), np.empty(len(of_token), np.int64)
    for term in range(term_count):
        entry_of[term] = -1
    total = starts[0] = 0
    for sentence in range(len(starts) - 1):
        for token in range(token_starts[sentence], token_starts[sentence + 1]):
            term = of_token[token]
            if entry_of[term] < starts[sentence]:
                entry_of[term], terms[total], counts[total] = total, term, 0
                total += 1
            counts[entry_of[term]] += 1
        starts[sentence + 1] = total
    return starts, terms[:total], counts[:total]
