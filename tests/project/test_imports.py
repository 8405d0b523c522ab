"""What is slow to import is imported only where it is needed."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("work", "unneeded"),
    [
        ("from sdsum.cli import main; main(['--help'], standalone_mode=False)", "numpy pyarrow apache_beam"),
        (
            "import sdsum_core; sdsum_core.Summarizer().summarize(['港口关闭'])",
            "gensim sklearn Stemmer jieba",
        ),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(work, unneeded):
    code = f"{work}; import sys; print('loaded:', *sys.modules.keys() & {unneeded.split()})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "loaded:"
