"""What an object store's HTTP statuses are taken to mean."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from sdsum.storage import ANY_VERSION, ConflictError, StoreError
from sdsum.storage.remote import S3Storage

PATH = "s3://news/file"


def answering(status):
    def refuse(**request):
        error = RuntimeError(f"status {status}")
        error.response = {"ResponseMetadata": {"HTTPStatusCode": status}}
        raise error

    storage = object.__new__(S3Storage)
    storage.client = SimpleNamespace(get_object=refuse, head_object=refuse, put_object=refuse)
    return storage


@pytest.mark.parametrize("status", [403, 404, 409, 412, 500])
def test_only_a_conditional_write_can_conflict(status):
    storage = answering(status)
    for read in (storage.read, storage.stat):
        with nullcontext() if status == 404 else pytest.raises(StoreError, match=PATH):
            assert read(PATH) in (None, (None, None))
    for replacing, conflicts in ((ANY_VERSION, ()), (None, (409, 412)), ("etag", (404, 409, 412))):
        failure = FileNotFoundError if status == 404 else StoreError
        with pytest.raises(ConflictError if status in conflicts else failure, match=PATH):
            storage.write(PATH, b"", replacing)
