import pytest

from tests.helpers.archives import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "新闻 [archive]")


@pytest.fixture
def without_beam(monkeypatch):
    """The same steps, without the set-up of a pipeline, which would take most of the time."""
    from sdsum.input.reading import FileDigest, read_pieces
    from sdsum.pipeline import chunks
    from sdsum.run.offers import publish_dates
    from sdsum.run.summarizing import summarize_dates

    def read_chunk(fields, spill, beam_args, batches):
        for item in read_pieces([piece for batch in batches for piece in batch], fields):
            if isinstance(item, FileDigest):
                yield item
            else:
                spill.add(item)

    def summarize_chunk(job, model, spill, beam_args, plans):
        return [publish_dates(summarize_dates(batch, job, model), job) for batch in spill.batches(plans)]

    monkeypatch.setattr(chunks, "read_chunk", read_chunk)
    monkeypatch.setattr(chunks, "summarize_chunk", summarize_chunk)
