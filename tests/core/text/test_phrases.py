import random

from sdsum_core.text import tokens
from sdsum_core.text.folding import fold_all
from sdsum_core.text.phrases import Phrases


def test_phrases_are_found_as_a_plain_search_finds_them():
    rng, letters = random.Random(0), "港口渔船桥"
    groups = [["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(4)] for _ in range(8)]
    texts = ["".join(rng.choices(letters, k=rng.randint(0, 6))) for _ in range(200)]
    every = [phrase for group in groups for phrase in group]

    def plainly(text, reach):
        found = {
            max((p for p in every if text.startswith(p, at)), key=len, default="") for at in range(reach)
        }
        return sum(1 << bit for bit, group in enumerate(groups) if found & set(group))

    phrases, units = Phrases(*map(" ".join, groups)), tokens.units(fold_all(texts))
    for reach in (1, 6):
        assert phrases.find(units, reach).tolist() == [plainly(text, reach) for text in texts]
