import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.dataset.schema import SCHEMA
from sdsum.search.documents import Source
from sdsum.search.opensearch import bulk
from sdsum.search.opensearch.client import Client
from sdsum.search.opensearch.exporting import Action
from sdsum.search.syncing import DateChange
from sdsum_core.errors import SdsumError

MAY_1 = date(2024, 5, 1)


def encoded(sizes):
    return [Action(MAY_1, str(number), False, b"x" * size) for number, size in enumerate(sizes)]


def items(*statuses):
    error = {"error": {"type": "some_exception", "reason": "because"}}
    return 200, {"items": [{"index": {"status": s, **({} if s in (201, 404) else error)}} for s in statuses]}


def send(server, names):
    """Delete these stories, and return the reason for each refusal."""
    change = DateChange(MAY_1, Source("ours", ""), SCHEMA.empty_table(), list(names))
    return {refusal.story_id: refusal.reason for refusal in bulk.send(Client(server.url), "i", [change])}


def bodies(server):
    return ["".join(re.findall(r"01:(\w+)", body.decode())) for _, _, body in server.requests]


def test_only_the_items_that_met_a_429_are_sent_again_after_growing_pauses(serve, pauses):
    answers = iter([items(201, 429, 400, 429, 404), items(429, 201), items(201)])
    server = serve(lambda _: next(answers))

    assert send(server, "abcde") == {"c": "some_exception: because"}
    assert bodies(server) == ["abcde", "bd", "b"]
    assert pauses == [0.5, 1]


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_a_busy_server_is_tried_eight_more_times_over_about_90_s(serve, pauses, status):
    answers = iter([*[(status, b"")] * 8, items(201)])

    assert send(serve(lambda _: next(answers)), "a") == {}
    assert pauses == [0.5, 1, 2, 4, 8, 16, 30, 30]


@pytest.mark.parametrize(("answer", "tries"), [(items(429), 9), ((429, b""), 9), (items(403), 1)])
def test_a_server_that_takes_nothing_ends_the_run(serve, answer, tries):
    server = serve(lambda _: answer)

    with pytest.raises(SdsumError):
        send(server, "a")
    assert len(server.requests) == tries


def test_a_request_too_large_for_the_server_is_halved(serve):
    server = serve(lambda body: (413, b"") if len(body) > 100 else items(*[201] * body.count(b"\n")))

    refusals = send(server, ["a", "b", "c", "x" * 60])
    assert refusals == {"x" * 60: "at 106 bytes it is larger than the server takes"}
    assert "".join(body for body in bodies(server) if len(body) < 3) == "abc"


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 2 * bulk.MAX_BYTES), max_size=8))
def test_batches_keep_every_change_in_order_and_within_bounds(sizes):
    given_changes = encoded(sizes)
    batches = list(bulk.batches(given_changes))

    assert [change for batch in batches for change in batch] == given_changes
    assert all(len(b) == 1 or sum(len(change.lines) for change in b) <= bulk.MAX_BYTES for b in batches)


def test_batches_of_small_changes_are_bounded_in_number():
    assert [len(batch) for batch in bulk.batches(encoded([1] * 4001))] == [2000, 2000, 1]
