"""Build gensim's wheel for this Python: python scripts/build_gensim.py FOLDER

gensim trains the CBOW, SG, DM and DBOW vectors. Its wheels end at Python 3.13, and its source release does
not build on 3.14, because the C files in it come from an old Cython (gensim's reports 3634 and 3640). This
has a current Cython write them again. It needs a C++ compiler and takes about a minute.

Delete this script once gensim has a wheel for the Python in `.python-version`.
"""

import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

RELEASE = "gensim==4.4.0 --hash=sha256:a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"


def pip(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
    subprocess.run([*command, "--no-deps"], check=True)


def delete_lines(path: Path, word: str) -> None:
    path.write_text(re.sub(f".*{word}.*\n", "", path.read_text(encoding="utf-8")), encoding="utf-8")


def build(destination: Path, work: Path) -> None:
    (work / "release.txt").write_text(RELEASE)
    # pip refuses a download with another hash before it runs any of it.
    pip("download", "--require-hashes", "--no-binary=gensim", "-r", work / "release.txt", "--dest", work)
    with tarfile.open(next(work.glob("gensim-*.tar.gz"))) as archive:
        archive.extractall(work / "source")
    [source] = (work / "source").iterdir()
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    # The release lacks fastss.pyx. Only gensim's Levenshtein index needs it, and sdsum does not use that.
    delete_lines(source / "setup.py", "fastss")
    delete_lines(source / "gensim/similarities/__init__.py", "levenshtein")
    pip("wheel", source, "--wheel-dir", destination)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as work:
        build(Path(sys.argv[1]), Path(work))
