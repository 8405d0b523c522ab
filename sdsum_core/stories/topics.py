"""What a large body of news tells of each term: how rare it is, and what it is about."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Topics:
    keys: Ints  # `short_keys` of all but the rarest terms, ascending
    rarity: Ints  # each one's inverse document frequency, from 0 to 255
    vector_rows: Ints  # each one's row of `vectors`
    vectors: Ints  # from latent semantic analysis, in 8 bits; row 0 is zeros, for the terms that have none

    def look_up(self, terms: Ints) -> tuple[Floats, Ints]:
        """Return each term's weight, from 0 to 1, and its row of `vectors`."""
        at, known = rows_of(terms, self.keys)
        return np.where(known, (self.rarity[at] / 255) ** 2, 1), self.vector_rows[at] * known


def rows_of(terms: Ints, keys: Ints) -> tuple[Ints, Bools]:
    """Return each term's place among these ascending short keys, and whether it is there at all."""
    wanted = short_keys(terms)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return at, keys[at] == wanted


def short_keys(terms: Ints) -> Ints:
    return (terms >> np.uint64(32)).astype(np.uint32)
