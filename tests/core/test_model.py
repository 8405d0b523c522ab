import json
import shutil

import pytest
import safetensors.numpy

from sdsum_core import Model, ModelError, UsageError
from sdsum_core.manifest import ARRAYS_FILE, BUILTIN_FOLDER, MANIFEST_FILE
from sdsum_core.registry import METHODS
from sdsum_core.vectors.tfidf import Vocabulary


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUILTIN_FOLDER, tmp_path / "模型 copy")


def test_the_builtin_model_is_small_and_runs_every_method():
    assert sum(file.stat().st_size for file in BUILTIN_FOLDER.rglob("*")) <= 20_000_000
    assert [
        Model.builtin().settings(method, "dbow" if METHODS[method].takes_vectors else None).method
        for method in METHODS
    ] == list(METHODS)


def test_arrays_are_mapped_as_the_safetensors_library_reads_them():
    theirs, ours = (
        safetensors.numpy.load_file(BUILTIN_FOLDER / ARRAYS_FILE),
        Model.builtin().part("tfidf", Vocabulary),
    )
    assert ours.keys.tolist() == theirs["tfidf/keys"].tolist()
    assert ours.idf.tolist() == theirs["tfidf/idf"].tolist()
    assert not ours.keys.flags.owndata


def test_the_id_follows_the_content(tmp_path):
    Model.builtin().save(tmp_path)
    assert Model.load(tmp_path).id == Model.builtin().id
    changed = Model.builtin().with_default("lead", "tfidf")
    changed.save(tmp_path)
    assert Model.load(tmp_path).id == changed.id != Model.builtin().id


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        (ARRAYS_FILE, lambda content: content[:-1]),
        (ARRAYS_FILE, lambda content: content[:-1] + bytes([content[-1] ^ 1])),
        (ARRAYS_FILE, lambda content: b""),
        (MANIFEST_FILE, lambda content: content[:50]),
        (MANIFEST_FILE, lambda content: b"[]"),
        (MANIFEST_FILE, lambda content: b"\xff\xfe\xfd"),
        (MANIFEST_FILE, lambda content: content.replace(b"rjieba", b"jieba")),
    ],
)
def test_damage_is_named(folder, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=f"{name} is damaged"):
        Model.load(folder)


def test_other_line_ends_are_no_damage(folder):
    (folder / MANIFEST_FILE).write_bytes((folder / MANIFEST_FILE).read_bytes().replace(b"\n", b"\r\n"))
    assert Model.load(folder).id == Model.builtin().id


def test_a_later_format_is_refused(folder):
    (folder / MANIFEST_FILE).write_text(json.dumps({"format_version": 99, "model_id": "x"}))
    with pytest.raises(ModelError, match="later sdsum"):
        Model.load(folder)


def test_a_folder_of_other_files_is_neither_loaded_nor_overwritten(tmp_path):
    with pytest.raises(UsageError, match="not a model"):
        Model.load(tmp_path)
    (tmp_path / MANIFEST_FILE).write_text("someone else's")
    with pytest.raises(UsageError, match="other files"):
        Model.builtin().save(tmp_path)
    assert (tmp_path / MANIFEST_FILE).read_text() == "someone else's"
