"""Sending changes in bulk requests of bounded size, and acting on the answer for each.

opensearch-py's bulk helper won't do: it sends a story again only after a 429, and never halves a request.
"""

from collections.abc import Iterable, Iterator

from sdsum.search.opensearch.client import BUSY, Client, ServerError, explain, pause
from sdsum.search.opensearch.exporting import Action, actions
from sdsum.search.syncing import DateChange, Refusal
from sdsum_core.errors import SdsumError

MAX_BYTES = 4_000_000
MAX_ACTIONS = 2_000
_ITEM_FIELDS = "items.*.status,items.*.error.type,items.*.error.reason"


def send(client: Client, index: str, changes: Iterable[DateChange]) -> Iterator[Refusal]:
    for batch in batches(action for change in changes for action in actions(index, change)):
        for action, reason in _send_batch(client, index, batch):
            yield Refusal(action.date, action.story_id, action.is_deletion, reason)


def batches(actions: Iterable[Action]) -> Iterator[list[Action]]:
    batch: list[Action] = []
    size = 0
    for action in actions:
        if batch and (size + len(action.lines) > MAX_BYTES or len(batch) == MAX_ACTIONS):
            yield batch
            batch, size = [], 0
        batch.append(action)
        size += len(action.lines)
    if batch:
        yield batch


def _send_batch(
    client: Client, index: str, batch: list[Action], attempt: int = 0
) -> Iterator[tuple[Action, str]]:
    """Yield the actions that the server refused, each with the reason."""
    body = b"".join(action.lines for action in batch)
    try:
        items = client.bulk(body=body, index=index, filter_path=_ITEM_FIELDS)["items"]
    except ServerError as error:
        if error.status != 413:
            raise
        if len(batch) == 1:
            yield batch[0], f"at {len(body):,} bytes it is larger than the server takes"
        else:
            yield from _send_batch(client, index, batch[: len(batch) // 2], attempt)
            yield from _send_batch(client, index, batch[len(batch) // 2 :], attempt)
        return

    waiting = []
    for action, item in zip(batch, items, strict=True):
        (result,) = item.values()
        if "error" not in result:  # also a deletion of what is already gone
            continue
        if result["status"] == 400:
            yield action, explain(result["error"])
        elif result["status"] in BUSY and attempt < client.retries:
            waiting.append(action)
        else:
            raise SdsumError(
                f"{client.url} takes no more stories ({explain(result['error'])}). "
                "Once that is mended, the same command goes on from here."
            )
    if waiting:
        pause(attempt)
        yield from _send_batch(client, index, waiting, attempt + 1)
