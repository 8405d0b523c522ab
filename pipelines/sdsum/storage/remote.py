"""Beam's file systems, with what they lack: exact versions and conditional writes, on S3 and GCS.

Those go through the client that Beam builds from the pipeline's options and credentials.
"""

import copy
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

from sdsum.storage.base import ANY_VERSION, ConflictError, Enter, File, Storage, StoreError, everywhere
from sdsum.storage.beam_private import boto_client, file_system_options
from sdsum_core.errors import UsageError

EXTRAS = {"gs": "gcp", "s3": "aws"}
READ_BYTES = 1 << 20  # Beam's own 16 MB would fetch far more than a header, a footer or a piece

# A client takes long to build, so it is kept as long as the options are. Processes must not share one.
_connected: dict[str, tuple[object, Storage]] = {}
os.register_at_fork(after_in_child=_connected.clear)


def remote_storage(path: str) -> Storage:
    scheme, options = FileSystems.get_scheme(path), file_system_options()
    if scheme not in _connected or _connected[scheme][0] is not options:
        try:
            FileSystems.get_filesystem(path)
            writable = {"s3": S3Storage, "gs": GcsStorage}.get(scheme)
            storage: Storage = writable(options) if writable else BeamStorage()
        except (ValueError, ImportError, AssertionError, RuntimeError) as error:
            remedy = f"; install sdsum with its `{EXTRAS[scheme]}` extra" if scheme in EXTRAS else ""
            raise UsageError(f"{path}: Beam has no file system for {scheme}:// here{remedy}") from error
        _connected[scheme] = options, storage
    return _connected[scheme][1]


@contextmanager
def _faults(path: str, replacing: str | None = ANY_VERSION) -> Iterator[None]:
    """Raise a client's exceptions as ours, by their HTTP status. Only a conditional write can conflict."""
    try:
        yield
    except Exception as error:
        response = getattr(error, "response", None)
        boto = response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}
        status = boto.get("HTTPStatusCode") or getattr(error, "code", None)
        if replacing != ANY_VERSION and (status in (409, 412) or (status == 404 and replacing)):
            raise ConflictError(path) from error
        raise (FileNotFoundError if status == 404 else StoreError)(f"{path}: {error}") from error


def _bucket_and_key(path: str) -> tuple[str, str]:
    bucket, _, key = path.partition("://")[2].partition("/")
    return bucket, key


class _Stream(io.RawIOBase):
    """One of Beam's streams, with its faults raised as ours."""

    def __init__(self, path: str, stream: BinaryIO) -> None:
        self.path, self.stream = path, stream

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _faults(self.path):
            self.stream.seek(offset, whence)
            return self.stream.tell()

    def readinto(self, buffer: Any) -> int:
        with _faults(self.path):
            content = self.stream.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def close(self) -> None:
        self.stream.close()
        super().close()


class BeamStorage(Storage):
    """Any Beam file system, for reading."""

    def stat(self, path: str) -> File | None:
        return next((file for file in self._match(_escaped(path)) if file.path == path), None)

    def walk(self, folder: str, prefix: str = "", enter: Enter = everywhere) -> Iterator[File]:
        return self._match(_escaped(f"{folder}/{prefix}") + "**")

    def _match(self, pattern: str) -> Iterator[File]:
        with _faults(pattern):
            for found in FileSystems.match([pattern])[0].metadata_list:
                version = f"{found.size_in_bytes}-{found.last_updated_in_seconds}"
                yield File(found.path, found.size_in_bytes, version)

    def open(self, path: str) -> BinaryIO:
        with _faults(path):
            return io.BufferedReader(_Stream(path, self._open(path)))

    def _open(self, path: str) -> BinaryIO:
        return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)

    def read(self, path: str) -> tuple[bytes, str] | tuple[None, None]:
        try:
            with _faults(path):
                return self._download(path)
        except FileNotFoundError:
            return None, None

    def _download(self, path: str) -> tuple[bytes, str] | tuple[None, None]:
        if not (file := self.stat(path)):
            return None, None
        with self.open(path) as stream:
            return stream.read(), file.version

    def write(self, path: str, content: bytes, replacing: str | None = ANY_VERSION) -> None:
        raise self._read_only(path)

    def delete(self, path: str, version: str) -> None:
        raise self._read_only(path)

    def _read_only(self, path: str) -> UsageError:
        return UsageError(f"{path}: safe publishing needs conditional writes; use a folder, gs:// or s3://")


def _escaped(path: str) -> str:
    return "".join(f"[{char}]" if char in "*?[" else char for char in path)


class S3Storage(BeamStorage):
    def __init__(self, options: Any) -> None:
        from apache_beam.io.aws.s3io import S3IO

        self.io = S3IO(options=options or {})
        self.client = boto_client(self.io)

    def _open(self, path: str) -> BinaryIO:
        own = type(self.io)(client=copy.copy(self.io.client))  # Beam's wrapper holds one download's state
        return own.open(path, read_buffer_size=READ_BYTES)

    def stat(self, path: str) -> File | None:
        bucket, key = _bucket_and_key(path)
        try:
            with _faults(path):
                head = self.client.head_object(Bucket=bucket, Key=key) if key else None
        except FileNotFoundError:
            return None
        return File(path, head["ContentLength"], head["ETag"]) if head else None

    def walk(self, folder: str, prefix: str = "", enter: Enter = everywhere) -> Iterator[File]:
        bucket, key = _bucket_and_key(f"{folder}/{prefix}")
        with _faults(folder):
            for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key):
                for item in page.get("Contents", ()):
                    yield File(f"s3://{bucket}/{item['Key']}", item["Size"], item["ETag"])

    def _download(self, path: str) -> tuple[bytes, str]:
        bucket, key = _bucket_and_key(path)
        response = self.client.get_object(Bucket=bucket, Key=key)
        return response["Body"].read(), response["ETag"]

    def write(self, path: str, content: bytes, replacing: str | None = ANY_VERSION) -> None:
        bucket, key = _bucket_and_key(path)
        condition = {None: {"IfNoneMatch": "*"}, ANY_VERSION: {}}.get(replacing, {"IfMatch": replacing or ""})
        with _faults(path, replacing):
            self.client.put_object(Bucket=bucket, Key=key, Body=content, **condition)

    def delete(self, path: str, version: str) -> None:
        bucket, key = _bucket_and_key(path)
        with _faults(path, version):
            self.client.delete_object(Bucket=bucket, Key=key, IfMatch=version)


class GcsStorage(BeamStorage):
    def __init__(self, options: Any) -> None:
        from apache_beam.io.gcp.gcsio import GcsIO

        self.io = GcsIO(pipeline_options=options)
        self.client = self.io.client

    def _open(self, path: str) -> BinaryIO:
        return self.io.open(path, read_buffer_size=READ_BYTES)

    def _blob(self, path: str) -> Any:
        bucket, key = _bucket_and_key(path)
        return self.client.bucket(bucket).blob(key)

    def stat(self, path: str) -> File | None:
        bucket, key = _bucket_and_key(path)
        with _faults(path):
            blob = self.client.bucket(bucket).get_blob(key) if key else None
        return File(path, blob.size, str(blob.generation)) if blob else None

    def walk(self, folder: str, prefix: str = "", enter: Enter = everywhere) -> Iterator[File]:
        bucket, key = _bucket_and_key(f"{folder}/{prefix}")
        with _faults(folder):
            for blob in self.client.list_blobs(bucket, prefix=key):
                yield File(f"gs://{bucket}/{blob.name}", blob.size, str(blob.generation))

    def _download(self, path: str) -> tuple[bytes, str]:
        blob = self._blob(path)
        content = blob.download_as_bytes()  # sets the generation from the same response
        return content, str(blob.generation)

    def write(self, path: str, content: bytes, replacing: str | None = ANY_VERSION) -> None:
        generation = None if replacing == ANY_VERSION else int(replacing or 0)
        with _faults(path, replacing):
            self._blob(path).upload_from_string(
                content, "application/octet-stream", if_generation_match=generation
            )

    def delete(self, path: str, version: str) -> None:
        with _faults(path, version):
            self._blob(path).delete(if_generation_match=int(version))
