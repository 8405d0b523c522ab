"""Word vectors that a user already has, in word2vec's text or binary format, or GloVe's."""

import bz2
import codecs
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from itertools import batched, chain, islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.batch import Batch
from sdsum_core.errors import UsageError
from sdsum_core.model import Model
from sdsum_core.text.index import short_keys
from sdsum_core.text.tokens import keys_of
from sdsum_core.vectors.corpus import Corpus
from sdsum_core.vectors.embedding import Embedding, averaged, whitened
from sdsum_core.vectors.space import Vectors

MAX_DIMENSIONS = 4096
FIRST_WORDS = 100_000
_MAX_LINE_BYTES = 1 << 18
_MAX_NUMBER = 1e9
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def learn(corpus: Corpus) -> Embedding:
    raise UsageError("imported vectors are not learned; give their file with --word-vectors FILE")


def encode(batch: Batch, model: Model) -> Vectors:
    return averaged(batch, model.part("imported", Embedding))


def read(path: str | os.PathLike[str], corpus: Corpus) -> Embedding:
    """Return the file's word vectors, whitened on the corpus as learned ones are."""
    keys, vectors = parse_file(path, set(corpus.keys.tolist()))
    if not np.isin(keys, corpus.keys).any():
        raise UsageError(f"{path} has none of the stories' words; give word vectors of their language")
    return whitened(keys, vectors, corpus)


def parse_file(path: str | os.PathLike[str], said: set[int]) -> tuple[Ints, Floats]:
    """Return the short keys and vectors of the file's `FIRST_WORDS`, and of any later words in `said`.

    Of words that fold alike, the first is kept.
    """
    kept: dict[int, Floats] = {}
    try:
        with BufferedReader(
            _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb"), _MAX_LINE_BYTES
        ) as file:
            for chunk in batched(_entries(file), 1000, strict=False):
                words = [word.decode(errors="replace") for word, _ in chunk]
                # word2vec itself cuts a few long words within a character.
                if sum("\ufffd" in word for word in words) > 1 + len(words) // 20 and not kept:
                    raise ValueError("its words are not in UTF-8")
                for key, word, entry in zip(short_keys(keys_of(words)).tolist(), words, chunk, strict=True):
                    if key not in kept and (len(kept) < FIRST_WORDS or key in said):
                        kept[key] = _vector(word, entry[1])
        if not kept:
            raise ValueError("it has no words")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UsageError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}; give word2vec's text (in UTF-8) or binary format") from None
    return np.array(sorted(kept), np.uint32), np.array([kept[key] for key in sorted(kept)], np.float32)


def _entries(file: BufferedReader) -> Iterator[tuple[bytes, list[bytes] | Floats]]:
    """Yield each word with its numbers. A first line of two counts is optional, since GloVe has none."""
    lines: Iterator[bytes] = filter(bytes.strip, iter(lambda: file.readline(_MAX_LINE_BYTES), b""))
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    has_counts = [field.isdigit() for field in first.split()] == [True, True]
    promised, width = map(int, first.split()) if has_counts else (None, _numbers_at_end(first))
    if width == 0:
        raise ValueError("it starts neither with two counts nor with a word and its numbers")
    if width > MAX_DIMENSIONS:
        raise ValueError(f"its vectors have {width:,} dimensions, and the limit is {MAX_DIMENSIONS:,}")
    count = 0
    if has_counts and _numbers_at_end(file.peek().lstrip().partition(b"\n")[0]) < 2:  # binary
        letters = iter(lambda: file.read(1), b"")
        while word := b"".join(takewhile(b" ".__ne__, islice(letters, _MAX_LINE_BYTES))).lstrip(b"\n"):
            if len(numbers := file.read(4 * width)) < 4 * width:
                raise ValueError("it is cut short, or its vectors are not of the size that it promises")
            count += 1
            yield word, np.frombuffer(numbers, "<f4")
    else:
        for count, line in enumerate(lines if has_counts else chain([first], lines), 1):
            fields = line.split()
            words = fields[:-width]  # some files have phrases, or a space itself, for words
            has_more = len(words) > 1 and b"." in words[-1] and _is_number(words[-1])
            if len(fields) < width + (not line[:1].isspace()) or has_more:
                raise ValueError(f"word {count:,} does not have {width} numbers")
            yield b" ".join(words), fields[-width:]
    if promised not in (None, count):
        raise ValueError(f"its first line promises {promised:,} words, but it has {count:,}")


def _vector(word: str, numbers: list[bytes] | Floats) -> Floats:
    try:
        vector = np.array(numbers, float)
    except ValueError:
        raise ValueError(f"the vector of {word[:40]!r} is not all numbers") from None
    if not np.abs(vector).max() < _MAX_NUMBER:
        raise ValueError(f"the vector of {word[:40]!r} holds NaN or a huge number")
    return vector.astype(np.float32)


def _numbers_at_end(line: bytes) -> int:
    return len(list(takewhile(_is_number, line.split()[:0:-1])))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
