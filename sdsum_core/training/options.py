"""What to train."""

from dataclasses import dataclass, field
from pathlib import Path

from sdsum_core.errors import UsageError
from sdsum_core.registry import DEFAULT_LABELLING, METHODS, VECTORS, check_name, check_trainable, has_gensim
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.training.sample import MAX_CHARS

RANKERS = {name: method for name, method in METHODS.items() if method.trained}


def usual_vectors() -> tuple[str, ...]:
    """Return the vectors to learn when none are named: `dbow`, unless gensim is missing."""
    return ("dbow",) if has_gensim() else ()


@dataclass(frozen=True)
class TrainingOptions:
    vectors: tuple[str, ...] = field(default_factory=usual_vectors)  # beside `tfidf`, which every model has
    rankers: tuple[str, ...] = tuple(RANKERS)
    segmenter: Segmenter = field(default_factory=Segmenter)
    word_vectors: Path | None = None  # in word2vec format, to be stored as `imported`
    labelling: int = DEFAULT_LABELLING
    dimensions: int = 128
    embedded_words: int = 100_000
    sample_chars: int = MAX_CHARS

    def __post_init__(self) -> None:
        vectors = dict.fromkeys(check_name("vectoriser", name, VECTORS) for name in self.vectors)
        if "imported" in vectors and not self.word_vectors:
            raise UsageError("imported vectors come from a file; give it with --word-vectors")
        check_trainable(vectors)
        rankers = dict.fromkeys(check_name("ranker", name, RANKERS) for name in self.rankers)
        object.__setattr__(
            self, "vectors", tuple(name for name in vectors if name not in ("tfidf", "imported"))
        )
        object.__setattr__(self, "rankers", tuple(rankers))
