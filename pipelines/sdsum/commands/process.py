"""Settings of the whole process that a local run is faster or quieter with."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
# Beam and Arrow import these wherever they can, which takes half a second; a run has no use for them.
_UNUSED = ("pandas", "bson", "apache_beam.io.gcp.bigquery")


class _NoUnusedModules:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(name, name=name)


@contextmanager
def tuned() -> Iterator[None]:
    """Enter this before numpy and Beam are imported."""
    with ExitStack() as undo:
        for name in _THREAD_COUNTS:  # workers are processes; idle pool threads only spin
            if name not in os.environ:
                os.environ[name] = "1"
                undo.callback(os.environ.pop, name)
        sys.meta_path.insert(0, finder := _NoUnusedModules())
        undo.callback(sys.meta_path.remove, finder)
        undo.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(200_000)  # batches make many objects and few cycles
        bytes(30 << 20)  # once it has freed so large a block, glibc keeps a batch's memory for the next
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
