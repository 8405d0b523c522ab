import subprocess
import sys

LOOPS = """
import numpy as np
from sdsum_core.compiled import compiled

@compiled
def product(a, b):
    return a * b

@compiled
def total(values):
    result = np.zeros(1)
    for value in values:
        result[0] += product(value, np.exp(value))
    return result[0]
"""
RUN = """
import sys, numpy, loops
print(loops.total(numpy.random.default_rng(0).normal(size=999)).hex(), len(loops.total.stats.cache_hits))
"""


def test_a_loop_from_beside_its_source_gives_the_result_of_one_just_compiled(tmp_path, monkeypatch):
    def run():
        return subprocess.check_output([sys.executable, "-c", RUN], cwd=tmp_path, text=True).split()

    (tmp_path / "loops.py").write_text(LOOPS)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    result, hits = run()
    assert hits == "0"
    # As on a read-only install, where numba's own cache is somewhere else.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "elsewhere"))
    assert run() == [result, "1"]
