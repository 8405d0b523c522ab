"""How inner loops are compiled and cached. This is the one module that uses numba's undocumented names.

Building the package compiles the default method's loops (scripts/build_hook.py). Any other loop, or one for
another processor or release of numba, is compiled on first use and cached where numba can write.

The cache notices changes only in a loop's own file. After editing a loop that loops in other files call,
delete the `__pycache__` folders.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime import rtsys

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


class _BesideSource(caching.InTreeCacheLocator):
    """The package's own `__pycache__`, which numba passes over if it cannot write there."""

    def ensure_cache_path(self) -> None:
        pass


class _ShippedLoops(caching.CompileResultCacheImpl):
    _locator_classes = [_BesideSource]  # noqa: RUF012


class _ShippedCache(caching.FunctionCache):
    _impl_class = _ShippedLoops


class _Cache(caching.NullCache):
    """Looks among the loops that came with the package, and then in numba's own cache."""

    def __init__(self, loop: Callable[..., Any]) -> None:
        self._loop = loop

    @functools.cached_property
    def _writable(self) -> Any:
        try:
            return caching.FunctionCache(self._loop)
        except RuntimeError:  # neither the package's folder nor the home folder can hold a cache
            return caching.NullCache()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that it can compile, which takes longer than a night's summaries.
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError):
            if found := _ShippedCache(self._loop)._load_overload(sig, target_context):
                return found
        return self._writable.load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        self._writable.save_overload(sig, data)


def compiled[Loop: Callable[..., Any]](loop: Loop) -> Loop:
    dispatcher: Any = numba.njit(loop, **_OPTIONS)
    dispatcher._cache = _Cache(loop)
    return cast(Loop, dispatcher)
