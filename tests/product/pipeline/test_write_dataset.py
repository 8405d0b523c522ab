import apache_beam as beam
import pytest
from click.testing import CliRunner

from sdsum import SummarizeStories, WriteDataset
from sdsum.cli import main
from sdsum_core import UsageError
from tests.helpers.archives import MAY_2, TEXTS, Archive, story
from tests.helpers.streams import collected, stream_of, streaming_pipeline


def write(folder, sentences, strays=(), **options):
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create(sentences) | SummarizeStories(method="lead", **options)
        rows = (rows, pipeline | "Strays" >> beam.Create(strays)) | beam.Flatten()
        return collected(rows | WriteDataset(folder))


def test_it_writes_the_commands_rows_and_a_rerun_changes_nothing(archive, tmp_path):
    sentences = story("a") + story("b", MAY_2)
    archive.add("a.avro", sentences)
    archive.run()
    ours = Archive(tmp_path / "ours")
    assert write(ours.output, sentences) == []
    assert ours.rows() == archive.rows()
    before = ours.stamps()
    write(ours.output, sentences)
    assert ours.stamps() == before
    shown = CliRunner().invoke(main, ["show", str(ours.output)])
    assert (shown.exit_code, TEXTS[0] in shown.output) == (0, True)


def test_the_command_goes_on_with_the_pipelines_settings_and_names_rows_on_others(archive):
    write(archive.output, story("a"), max_sentences=3, rouge_unit="word")
    archive.add("b.avro", story("b"))
    assert "Still on" not in archive.run("--max-sentences", "3", "--rouge-unit", "word", method=None)
    assert archive.summaries() == dict.fromkeys("ab", "".join(TEXTS[:3]))
    write(archive.output, story("c", MAY_2), max_sentences=1)
    assert "old model or setting: 1 story on 2024-05-02" in archive.run()


def test_a_fragment_and_what_is_no_row_are_rejects(archive):
    archive.add("a.avro", story("a"))
    archive.run()
    rejects = write(archive.output, story("a")[:2] + story("b"), strays=[{"story_id": "c"}])
    assert {reject.story_id for reject in rejects} == {"a", None}
    assert {name: row["sentence_count"] for name, row in archive.rows().items()} == {"a": 4, "b": 4}


def test_of_a_streams_rows_the_newest_stays(archive):
    whole = story("a")
    stream = stream_of((0, whole[:2]), 100, 200, (200, whole[2:] + story("b", MAY_2)), 300)
    with streaming_pipeline() as pipeline:
        rows = pipeline | stream | SummarizeStories(method="lead")
        rows | WriteDataset(archive.output)
        given = collected(rows)
    assert sorted(row["sentence_count"] for row in given) == [2, 4, 4]
    assert {name: row["sentence_count"] for name, row in archive.rows().items()} == {"a": 4, "b": 4}


def test_a_file_is_no_folder():
    with pytest.raises(UsageError, match="not a folder"):
        WriteDataset(__file__)
