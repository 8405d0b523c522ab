"""Characters by their sound, so that a name counts as one however the recogniser spelled it each time."""

import re
from functools import cache

import numpy as np

from sdsum_core.arrays import Ints
from sdsum_core.text.folding import Folded
from sdsum_core.text.script import COMMON_HAN
from sdsum_core.text.tokens import Tokens


@cache
def syllable_table() -> Ints:
    """A number for each Han character's commonest reading, without tone, and with the sounds
    that southern accents merge (zh and z, -ng and -n) as one. Models store it."""
    from pypinyin import lazy_pinyin

    numbers: dict[str, int] = {}
    readings = (re.sub(r"(?<=^[zcs])h|(?<=n)g$", "", lazy_pinyin(chr(code))[0]) for code in COMMON_HAN)
    return np.array([numbers.setdefault(reading, len(numbers)) for reading in readings], np.uint16)


def sound_keys(folded: Folded, units: Tokens, syllables: Ints) -> Ints:
    """The units' keys, with each Han character's replaced by one for its sound."""
    places = folded.codes[units.begins] - np.uint32(COMMON_HAN.start)  # those before it wrap around
    return np.where(places < len(syllables), syllables.take(places, mode="clip"), units.keys)
