"""Sending changes in bulk requests of bounded size, and acting on the answer for each.

opensearch-py's bulk helper won't do: it sends a story again only after a 429, and never halves a request.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sdsum.search.opensearch.client import BUSY, Client, ServerError, explain, pause
from sdsum.search.opensearch.exporting import bulk_lines
from sdsum.search.syncing import Change, ChangeResult
from sdsum_core.errors import SdsumError

MAX_BYTES = 4_000_000
MAX_CHANGES = 2_000
_ITEM_FIELDS = "items.*.status,items.*.error.type,items.*.error.reason"


class EncodedChange(NamedTuple):
    change: Change
    lines: bytes


def send(client: Client, index: str, changes: Iterable[Change]) -> Iterator[ChangeResult]:
    for batch in batches(EncodedChange(change, bulk_lines(index, change)) for change in changes):
        yield from _send_batch(client, index, batch)


def batches(changes: Iterable[EncodedChange]) -> Iterator[list[EncodedChange]]:
    batch: list[EncodedChange] = []
    size = 0
    for change in changes:
        if batch and (size + len(change.lines) > MAX_BYTES or len(batch) == MAX_CHANGES):
            yield batch
            batch, size = [], 0
        batch.append(change)
        size += len(change.lines)
    if batch:
        yield batch


def _send_batch(
    client: Client, index: str, batch: list[EncodedChange], attempt: int = 0
) -> Iterator[ChangeResult]:
    body = b"".join(encoded.lines for encoded in batch)
    try:
        items = client.bulk(body=body, index=index, filter_path=_ITEM_FIELDS)["items"]
    except ServerError as error:
        if error.status != 413:
            raise
        if len(batch) == 1:
            yield ChangeResult(batch[0].change, f"at {len(body):,} bytes it is larger than the server takes")
        else:
            yield from _send_batch(client, index, batch[: len(batch) // 2], attempt)
            yield from _send_batch(client, index, batch[len(batch) // 2 :], attempt)
        return

    waiting = []
    for encoded, item in zip(batch, items, strict=True):
        (result,) = item.values()
        if "error" not in result:  # also a deletion of what is already gone
            yield ChangeResult(encoded.change)
        elif result["status"] == 400:
            yield ChangeResult(encoded.change, explain(result["error"]))
        elif result["status"] in BUSY and attempt < client.retries:
            waiting.append(encoded)
        else:
            raise SdsumError(
                f"{client.url} takes no more stories ({explain(result['error'])}). "
                "Once that is mended, the same command goes on from here."
            )
    if waiting:
        pause(attempt)
        yield from _send_batch(client, index, waiting, attempt + 1)
