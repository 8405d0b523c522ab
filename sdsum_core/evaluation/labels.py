"""Which methods to judge. A label is `NAME` or `NAME:VECTORS`, as `Settings.label` spells it."""

from collections.abc import Collection, Iterable

from sdsum_core.errors import UsageError
from sdsum_core.registry import METHODS, VECTORS, check_name

LEAD, ORACLE, DEFAULT = "lead", "oracle", "default"
_SLOW = "ilp"  # it takes many times as long as all the others together


def labels_of(names: Iterable[str], usual_vectors: str) -> list[str]:
    """Return the labels that these names mean, each once: lead first, and never the oracle."""
    labels = [LEAD, *(_label(name, usual_vectors) for name in names)]
    return [label for label in dict.fromkeys(labels) if label != ORACLE]


def usual_names(learned: Collection[str]) -> list[str]:
    """Return the quick methods that these vectors and rankers allow, and DPC_sum with all the vectors."""
    methods = [n for n, method in METHODS.items() if (n in learned or not method.trained) and n != _SLOW]
    return [DEFAULT, *methods, *(f"dpc-sum:{name}" for name in VECTORS if name in learned)]


def _label(name: str, usual_vectors: str) -> str:
    if name.lower() in (ORACLE, DEFAULT):
        return name.lower()
    given, _, vectors = name.partition(":")
    method = check_name("method", given, METHODS)
    if METHODS[method].takes_vectors:
        return f"{method}:{check_name('vectoriser', vectors or usual_vectors, VECTORS)}"
    if vectors:
        raise UsageError(f"{name}: {method} takes no vectors; write it as {method}")
    return method
