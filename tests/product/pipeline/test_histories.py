"""Whatever has happened before, skipping never changes the result."""

import random

import pytest

from sdsum.run import planning
from tests.helpers.archives import (
    MAY_1,
    MAY_2,
    REFERENCE,
    TEXTS,
    Archive,
    reference,
    rows_of,
    story,
    write_avro,
)

pytestmark = pytest.mark.usefixtures("without_beam")


def some_stories(chance):
    for _ in range(chance.randrange(3)):
        texts = chance.choice([TEXTS, TEXTS, TEXTS[::-1]])
        revision = int(chance.random() < 0.15)
        whole = story(chance.choice("abc"), chance.choice([MAY_1, MAY_2]), texts, revision=revision)
        yield chance.choice([whole, whole, whole[:2], whole[2:]])


@pytest.mark.parametrize("seed", range(4))
def test_a_dataset_that_skips_equals_one_that_never_does(archive, monkeypatch, seed):
    chance, thorough = random.Random(seed), Archive(archive.root / "thorough")
    names = ["one/a.avro", "one/b.avro", "two/a.avro"]
    versions = [list(some_stories(chance)) for _ in range(4)]
    for name in names:
        archive.add(name, *chance.choice(versions))
    references = write_avro(archive.root / "references.avro", [], REFERENCE)
    for _ in range(20):
        if (event := chance.random()) < 0.4:
            archive.add(chance.choice(names), *chance.choice(versions))
        elif event < 0.5:
            (archive.input / chance.choice(names)).write_bytes(b"Obj")
        elif event < 0.6:
            write_avro(references, [reference(chance.choice("abc"))], REFERENCE)
        options = chance.choice(
            [
                *[[]] * 4,
                ["--until", MAY_1],
                ["--prune", "--since", MAY_1, "--until", MAY_2],
                ["--force", "--since", MAY_2, "--max-sentences", chance.choice([1, 2])],
            ]
        )
        options, inputs = (
            [*options, "--references", references],
            [archive.input / chance.choice(["", "one", "two"])],
        )
        archive.run(*options, inputs=inputs, status=(0, 3))
        (thorough.output / "_catalog.arrow").unlink(missing_ok=True)
        with monkeypatch.context() as patch:
            patch.setattr(planning, "skip_if_done", lambda job, plan: ([plan], []))
            thorough.run(*options, inputs=inputs, status=(0, 3))
        assert rows_of(archive.output) == rows_of(thorough.output)
        assert archive.rejects() == thorough.rejects()
        assert archive.counts()["references_unmatched"] == thorough.counts()["references_unmatched"]
