"""The learned tables from which features are computed. Rankers that were trained together share them."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats
from sdsum_core.features.lexicon import Lexicon
from sdsum_core.features.sentences import Columns
from sdsum_core.vectors.tfidf import Vocabulary

MISSING = "missing "


@dataclass(frozen=True)
class Scaling:
    """The names of the features that a ranker reads, and the mean and standard deviation of each."""

    names: list[str]
    means: Floats
    spreads: Floats

    def extended(self, samples: list[Columns]) -> Scaling:
        """Return this scaling plus the new features that vary in the samples.

        They go at the end, so that weights learned under this scaling still apply.
        """
        names, means, spreads = list(self.names), list(self.means), list(self.spreads)
        offered = dict.fromkeys(name for sample in samples for name in sample)
        for name in (prefix + name for prefix in ("", MISSING) for name in sorted(offered)):
            values = np.concatenate([_column(sample, name) for sample in samples])
            known = values[np.isfinite(values)]
            if name not in names and len(known) and known.std() > 1e-9 * max(1e-30, np.abs(known).max()):
                names.append(name)
                means.append(known.mean())
                spreads.append(known.std())
        return Scaling(names, np.array(means), np.array(spreads))

    def apply(self, columns: Columns) -> Floats:
        """Return a float32 matrix of sentences by standardised features. A missing value becomes 0."""
        table = np.empty((len(self.names), _rows(columns)), np.float32)
        for name, row, mean in zip(self.names, table, self.means, strict=True):
            np.subtract(_column(columns, name), mean, out=row, casting="unsafe")
        table /= self.spreads.astype(np.float32)[:, None]
        table[~np.isfinite(table)] = 0
        return np.ascontiguousarray(np.clip(table, -6, 6, out=table).T)


def _rows(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def _column(columns: Columns, name: str) -> Floats:
    if name.startswith(MISSING):
        return (~np.isfinite(_column(columns, name.removeprefix(MISSING)))).astype(float)
    return np.asarray(columns[name], float) if name in columns else np.full(_rows(columns), np.nan)


@dataclass(frozen=True)
class FeatureTables:
    """It has its own copy of the IDF, so that a ranker works the same in any model that inherits it."""

    vocabulary: Vocabulary
    words: Lexicon
    bigrams: Lexicon
    scaling: Scaling
