"""Rows from a user's own pipeline go through the same merge as the command's."""

from dataclasses import replace

import pytest

from sdsum.dataset.layout import Dataset
from sdsum.run.ready_rows import publish_rows
from sdsum.run.withdrawing import withdraw
from tests.helpers.archives import MAY_1, story
from tests.product.run.recordings import speech


def publish(dataset, rows):
    return publish_rows(dataset, [(MAY_1, row) for row in rows])


@pytest.fixture
def rows(archive):
    archive.add("a.avro", *(story(name, texts=speech(name), channel="tv", revision=1) for name in "ab"))
    archive.run()
    return archive.rows()


def test_they_make_a_dataset_that_the_command_goes_on_with(archive, rows):
    ours = replace(archive, root=archive.root / "ours")
    dataset, older = Dataset(str(ours.output)), rows["a"] | {"revision": 0, "summary": "Old."}
    assert publish(dataset, [rows["b"], rows["a"], older]) == []
    stamps = ours.stamps()
    publish(dataset, rows.values())
    assert (ours.rows(), ours.stamps()) == (rows, stamps)
    ours.run(inputs=[archive.input], method=None)
    assert ours.rows() == rows


def test_rows_of_another_model_ask_the_command_for_it(archive, rows):
    ours = replace(archive, root=archive.root / "ours")
    publish(Dataset(str(ours.output)), [rows["a"] | {"model_id": "0123"}])
    assert "give --model" in ours.run(inputs=[archive.input], status=1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"revision": 0}, "higher revision"),
        ({"sentence_count": 3}, "only a part"),
        ({"channel": "radio", "revision": 2}, "of channel 'tv'"),
        ({"summary": None}, "has no summary"),
        ({"word_count": "many"}, "not a summary row"),
        ({"story_id": "b"}, "withdrawn"),
    ],
)
def test_what_is_kept_out_is_returned(archive, rows, change, reason):
    dataset = Dataset.open(archive.output)
    withdraw(dataset, MAY_1, "b")
    [reject] = publish(dataset, [rows["a"] | {"keywords": ["new"]} | change])
    assert reason in reject.reason and archive.rows() == {"a": rows["a"]}


def test_a_withdrawn_story_is_known_by_its_summary(archive, rows):
    dataset = Dataset.open(archive.output)
    withdraw(dataset, MAY_1, "b")
    assert publish(dataset, [rows["b"] | {"story_id": "renamed"}]) and set(archive.rows()) == {"a"}


def test_a_row_of_the_wrong_types_costs_no_other_row_its_place(archive, rows):
    ours = replace(archive, root=archive.root / "ours")
    [reject] = publish(Dataset(str(ours.output)), [rows["a"], rows["a"] | {"revision": "2"}, rows["b"]])
    assert "not a summary row" in reject.reason and ours.rows() == rows


def test_a_row_with_more_sentences_wins_though_it_has_a_hole(archive, rows):
    longer = rows["a"] | {"sentence_count": 5, "flags": ["incomplete"]}
    assert publish(Dataset.open(archive.output), [longer]) == [] and archive.rows()["a"] == longer


def test_one_short_withdrawn_sentence_in_a_summary_keeps_its_row_out(archive):
    archive.add("a.avro", story("libel"), story("other", texts=speech("other")))
    archive.run("--max-sentences", 2)
    dataset, rows = Dataset.open(archive.output), archive.rows()
    withdraw(dataset, MAY_1, "libel")
    sentences = [rows["other"]["sentences"][0], rows["libel"]["sentences"][0]]
    [reject] = publish(dataset, [rows["other"] | {"story_id": "joined", "sentences": sentences}])
    assert "withdrawn" in reject.reason and set(archive.rows()) == {"other"}
