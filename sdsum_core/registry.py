"""The tables of vectorisers and methods. Adding one takes a module and a line here."""

import importlib.util
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType

from sdsum_core.errors import UsageError

# Each module has `learn(corpus)`, which gives the part that a model stores, and `encode(batch, model)`.
VECTORS = {
    "tfidf": "vectors.tfidf",
    "cbow": "vectors.cbow",
    "sg": "vectors.skip_gram",
    "glove": "vectors.glove",
    "dm": "vectors.dm",
    "dbow": "vectors.dbow",
    "imported": "vectors.imported",
}
NEED_GENSIM = ("cbow", "sg", "dm", "dbow")  # to be trained; a model that has them is used without it
GENSIM_REMEDY = (
    "run `make install` in a clone of sdsum, or there run `python scripts/build_gensim.py wheels && "
    "pip install wheels/gensim-*.whl`, or install conda-forge's build of gensim"
)


@dataclass(frozen=True)
class Method:
    """A table entry. The module has `select(task)` or, if trained, `Ranker` and `learn(examples, start)`."""

    module: str
    takes_vectors: bool = False
    trained: bool = False


METHODS = {
    "lead": Method("selection.lead"),
    "vsm": Method("selection.vsm", takes_vectors=True),
    "mmr": Method("selection.mmr", takes_vectors=True),
    "lsa": Method("selection.lsa", takes_vectors=True),
    "ulm": Method("selection.ulm"),
    "mrw": Method("selection.mrw", takes_vectors=True),
    "lexrank": Method("selection.lexrank", takes_vectors=True),
    "submodular": Method("selection.submodular", takes_vectors=True),
    "ilp": Method("selection.ilp"),
    "dpc": Method("selection.dpc", takes_vectors=True),
    "dpc-sum": Method("selection.dpc", takes_vectors=True),
    "svm": Method("ranking.svm", trained=True),
    "crf": Method("ranking.crf", trained=True),
    "ranksvm": Method("ranking.ranksvm", trained=True),
    "adarank": Method("ranking.adarank", trained=True),
    "mre": Method("ranking.mre", trained=True),
    "mrle": Method("ranking.mrle", trained=True),
    "min-risk": Method("ranking.min_risk", trained=True),
}
DEFAULT_LABELLING = 3  # of MRLE's three


def check_name(kind: str, name: str, known: dict[str, str] | dict[str, Method]) -> str:
    """Return the name as the table spells it: the papers' `DPC_sum` is `dpc-sum`."""
    spelled = str(name).strip().lower().replace("_", "-")
    if spelled not in known:
        raise UsageError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
    return spelled


def check_takes_vectors(method: str, vectors: str) -> None:
    """Refuse embeddings that the method would ignore. `tfidf`, which every model has, always passes."""
    if vectors != "tfidf" and not METHODS[method].takes_vectors:
        takers = ", ".join(name for name, entry in METHODS.items() if entry.takes_vectors)
        raise UsageError(
            f"the method {method} takes no vectors, so {vectors} would have no effect; "
            f"leave the vectors out, or choose a method that takes them: {takers}"
        )


def has_gensim() -> bool:
    return importlib.util.find_spec("gensim") is not None


def check_trainable(vectors: Iterable[str]) -> None:
    """Refuse vectors that only gensim trains, if it is not installed."""
    if (needy := [name for name in vectors if name in NEED_GENSIM]) and not has_gensim():
        raise UsageError(f"training {', '.join(needy)} needs gensim, which is not installed; {GENSIM_REMEDY}")


def method_module(name: str) -> ModuleType:
    return importlib.import_module(f"sdsum_core.{METHODS[name].module}")


def vectors_module(name: str) -> ModuleType:
    return importlib.import_module(f"sdsum_core.{VECTORS[name]}")
