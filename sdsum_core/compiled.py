"""How inner loops are compiled.

numba's cache notices changes only in a loop's own file. After editing a loop that loops in other
files call, delete the `__pycache__` folders.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Loop = TypeVar("Loop", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Sums may be regrouped for vector instructions; NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
    # A loop that is called would round one way when just compiled, and another when read from the cache.
    "forceinline": True,
}

# A loop is compiled again for each constant, or type of integer, that another loop passes to it.
# This makes any of them the one type, which mypy should take for an `int`.
int64 = cast(Callable[[int], int], np.int64)


def compiled[Loop: Callable[..., Any]](loop: Loop) -> Loop:
    try:
        return cast(Loop, numba.njit(loop, cache=True, **_OPTIONS))
    except RuntimeError:  # neither the package's folder nor the home folder can hold a cache
        return cast(Loop, numba.njit(loop, **_OPTIONS))
