import codecs
import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from sdsum_core.errors import UsageError
from sdsum_core.inputs import Stories
from sdsum_core.text.index import KeyIndex
from sdsum_core.text.tokens import keys_of
from sdsum_core.training.options import TrainingOptions
from sdsum_core.training.trainer import train
from sdsum_core.vectors import imported
from sdsum_core.vectors.embedding import Embedding

TEXT = "3 3\n台风 1.0 -0.5 0.25\nferry 0.0 2e0 -1.0\n2024 0.5 0.5 1.0\n"
WORDS, VECTORS = ["台风", "ferry", "2024"], np.array([[1, -0.5, 0.25], [0, 2, -1], [0.5, 0.5, 1]], "<f4")
BODY = TEXT.partition("\n")[2]


def binary(line_end=b"\n"):
    entries = [
        f"{word} ".encode() + row.tobytes() + line_end for word, row in zip(WORDS, VECTORS, strict=True)
    ]
    return b"3 3\n" + b"".join(entries)


def read(folder, content, name="words.vec"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return imported.parse_file(folder / name, set())


def trained(folder, sentence):
    (folder / "words.vec").write_text(TEXT, encoding="utf-8")
    return train(
        [Stories.of([[sentence]])], TrainingOptions((), word_vectors=folder / "words.vec"), None
    ).model


def vectors_of(parsed, words):
    keys, vectors = parsed
    rows = KeyIndex(keys).rows(keys_of(words))
    assert (rows >= 0).all()
    return vectors[rows]


@pytest.mark.parametrize("name", ["words.txt", "words.bin", "words.txt.bz2", "words.bin.gz"])
def test_files_that_gensim_writes(tmp_path, name):
    words = [f"w{n}" for n in range(1500)]
    saved = KeyedVectors(50)
    saved.add_vectors(words, np.random.default_rng(0).uniform(-1, 1, (1500, 50)))
    saved.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert vectors_of(imported.parse_file(tmp_path / name, set()), words) == pytest.approx(saved.vectors)


SAME = {
    "plain": TEXT,
    "without a header": BODY,
    "from Notepad": codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
    "a mark and no header": codecs.BOM_UTF8 + BODY.encode(),
    "spaces at the ends": TEXT.replace("\n", " \n"),
    "tabs": TEXT.replace(" ", "\t"),
    "empty lines": "\n" + TEXT.replace("\n", "\n\n"),
    "no last line end": TEXT.rstrip(),
    "traditional, capital, wide": TEXT.replace("台风", "颱風")
    .replace("ferry", "Ferry")
    .replace("2024", "２０２４"),
    "the first of those that fold alike": BODY + "颱風 9 9 9\nFERRY 9 9 9\n",
    "phrases and spaces": BODY + ". . . 9 9 9\nroute 66 9 9 9\n\u3000 9 9 9\n  9 9 9\n",
    "a word cut within a character": BODY.encode() + "港口".encode()[:-1] + b" 9 9 9\n",
    "binary": binary(),
    "binary without line ends": binary(b""),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_files_as_users_have_them(tmp_path, content):
    assert vectors_of(read(tmp_path, content), WORDS) == pytest.approx(VECTORS)


REFUSED = {
    "starts neither with two counts": ["", "some notes on vectors\n", b"\x80\x04\x95pickle", "a,0.5,1.5\n"],
    "no words": ["0 3\n"],
    "promises 3 words, but it has 2": [TEXT.rpartition("2024")[0]],
    "word 2 does not have 3 numbers": [TEXT.replace(" 2e0", ""), TEXT.replace("2e0", "2.0 1.0")],
    "'ferry' is not all numbers": [TEXT.replace("2e0", "two")],
    "'ferry' holds NaN or a huge number": [TEXT.replace("2e0", "nan"), TEXT.replace("2e0", "1e99")],
    "cut short": [binary()[:-5]],
    "not in UTF-8": [TEXT.replace("ferry", "渔船").encode("gbk")],
    "in UTF-8": [TEXT.encode("utf-16")],
    "the limit is 4,096": ["1 1000000000\n"],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("cause", "content"), [(cause, one) for cause in REFUSED for one in REFUSED[cause]])
def test_a_bad_file_is_named_with_its_fault(tmp_path, cause, content):
    with pytest.raises(UsageError, match=rf"words\.vec: .*{cause}"):
        read(tmp_path, content)


def test_a_file_that_cannot_be_read(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.txt cannot be read: No such file"):
        imported.parse_file(tmp_path / "absent.txt", set())
    with pytest.raises(UsageError, match=r"words\.gz cannot be read"):
        read(tmp_path, gzip.compress(TEXT.encode())[:-12], "words.gz")


def test_the_stories_words_are_kept_wherever_they_are_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(imported, "FIRST_WORDS", 1)
    embedding = trained(tmp_path, "in 2024").part("imported", Embedding)
    assert (embedding.index.rows(keys_of(WORDS)) >= 0).tolist() == [True, False, True]


def test_vectors_of_another_language_are_refused(tmp_path):
    with pytest.raises(UsageError, match="none of the stories' words"):
        trained(tmp_path, "le port est fermé")
