"""Settings of the whole process that a local run is faster or quieter with."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


class _NoPandas:
    """Beam and Arrow import pandas wherever it is installed, which takes 0.3 s; a run has no use for it."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)


@contextmanager
def tuned() -> Iterator[None]:
    """Enter this before numpy and Beam are imported."""
    with ExitStack() as undo:
        for name in _THREAD_COUNTS:  # workers are processes; idle pool threads only spin
            if name not in os.environ:
                os.environ[name] = "1"
                undo.callback(os.environ.pop, name)
        sys.meta_path.insert(0, finder := _NoPandas())
        undo.callback(sys.meta_path.remove, finder)
        undo.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)  # batches make many objects and few cycles
        undo.enter_context(quiet())
        yield


@contextmanager
def quiet() -> Iterator[None]:
    """Beam warns of extras that it lacks, and logs a traceback for each error that it then raises."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
