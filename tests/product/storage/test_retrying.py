import pytest

from sdsum.storage import ConflictError, StoreError, retrying


def losing(times):
    attempts = iter(range(times + 1))

    def attempt():
        if next(attempts) < times:
            raise ConflictError("s3://news/a")
        return "written"

    return attempt


def test_a_conflict_is_tried_again_after_a_pause_and_not_for_ever(monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    assert retrying(losing(2)) == "written"
    assert len(pauses) == 2
    with pytest.raises(StoreError, match="s3://news/a: 10 writes in a row"):
        retrying(losing(10))
    assert min(pauses) > 0
    assert sum(pauses) < 30
