"""Characters by their sound, so that a name counts as one however the recogniser spelled it each time."""

import numpy as np

from sdsum_core.arrays import Ints
from sdsum_core.text.folding import Folded
from sdsum_core.text.script import COMMON_HAN
from sdsum_core.text.tokens import Tokens


def sound_keys(folded: Folded, units: Tokens, syllables: Ints) -> Ints:
    """Return the units' keys, with each Han character's replaced by one for its sound."""
    places = folded.codes[units.begins] - np.uint32(COMMON_HAN.start)  # those before it wrap around
    return np.where(places < len(syllables), syllables.take(places, mode="clip"), units.keys)
