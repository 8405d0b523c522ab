"""Gives the finder's terms pretrained vectors, and fits its `Meanings` to them."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file
from scipy import sparse

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.stories.cues import CUES
from sdsum_core.stories.meanings import Meanings, known_terms
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.topics import short_keys
from sdsum_core.stories.units import Units
from sdsum_core.training.cue_words import cue_labels

MODEL = "minishlab/potion-multilingual-128M"
_HAN_WORD = re.compile("[一-鿿]{2,}")


class Sums(NamedTuple):
    """Products summed over sentences. The last entry of each sentence's vector is 1."""

    squares: Floats  # of the vectors with themselves
    with_labels: Floats
    is_mandarin: bool


@dataclass(frozen=True)
class WordVectors:
    keys: Ints
    vectors: Floats
    is_han: Bools

    @classmethod
    def read(cls, folder: Path, english: Sequence[str]) -> Self:
        """Return each term's mean of the vectors of the words that have it. `folder` holds `MODEL`."""
        counts = Counter(re.findall("[a-z]+", " ".join(english).lower()))
        tokens = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        words = {
            row: token.lstrip("▁")
            for row, (token, _) in enumerate(tokens)
            if (token[0] == "▁" and token[1:] in counts) or _HAN_WORD.fullmatch(token)
        }
        units = Units.of(list(words.values()))
        ends, terms = units.terms
        keys, term = np.unique(short_keys(terms), return_inverse=True)
        word = units.sentence[ends]
        # A stem takes after its commonest words, and a pair of Han characters after its shortest.
        weight = np.array([counts[text] or len(text) ** -4 for text in words.values()], np.float32)
        shares = sparse.csr_array((weight[word], (term, word)), (len(keys), len(words)))
        embeddings = load_file(folder / "model.safetensors")["embeddings"][list(words)]
        vectors = shares @ embeddings / shares.sum(1)[:, None]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 8
        is_han = np.bincount(term, units.is_han[ends]) > 0
        for script in (is_han, ~is_han):
            vectors[script] -= vectors[script].mean(0)
        return cls(keys, vectors, is_han)

    def sums(self, programme: Programme) -> Sums:
        sentences, rows, shares = known_terms(programme.units, self.keys)
        shape = len(programme.opens), len(self.keys)
        said = sparse.csr_array((shares.astype(np.float32), (sentences, rows)), shape) @ self.vectors
        said = np.column_stack([said, np.ones(len(said), np.float32)])
        return Sums(said.T @ said, said.T @ cue_labels(programme), programme.units.is_han.mean() > 0.5)

    def meanings(self, sums: Sequence[Sums]) -> Meanings:
        """Return the terms' weights. Mandarin, which has no real adverts, also learns from English."""
        english = self._discriminants([own for own in sums if not own.is_mandarin])
        weights = np.where(self.is_han[:, None], self._discriminants(sums), english)
        return Meanings(self.keys, weights.astype(np.float16))

    def _discriminants(self, sums: Sequence[Sums]) -> Floats:
        """Return the terms' weights by shrunken linear discriminants, whose scores have a variance of 1."""
        if not sums:
            return np.zeros((len(self.keys), len(CUES)))
        squares = sum(own.squares.astype(float) for own in sums)
        with_labels = sum(own.with_labels for own in sums)
        count = squares[-1, -1]
        mean = squares[-1, :-1] / count
        covariance = squares[:-1, :-1] / count - np.outer(mean, mean)
        shrunken = covariance + covariance.diagonal().mean() * np.eye(len(mean))
        axes = np.linalg.solve(shrunken, with_labels[:-1] - np.outer(mean, with_labels[-1]))
        return self.vectors @ (axes / (np.sqrt(np.sum(axes * (covariance @ axes), axis=0)) + 1e-6))
