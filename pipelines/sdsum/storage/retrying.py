"""Repeating a conditional write that lost to another writer."""

import random
import time
from collections.abc import Callable

from sdsum.storage.base import ConflictError, StoreError

ATTEMPTS = 10
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.05, 4.0


def retrying[Result](attempt: Callable[[], Result]) -> Result:
    """Return what `attempt` returns, calling it again after each ConflictError, for about 15 s at most.

    `attempt` must read the file afresh each time.
    """
    for number in range(ATTEMPTS):
        if number:
            # Random, so that two runs which collided do not collide again.
            time.sleep(min(FIRST_PAUSE_S * 2**number, LONGEST_PAUSE_S) * random.uniform(0.5, 1))
        try:
            return attempt()
        except ConflictError as error:
            conflict = error
    raise StoreError(
        f"{conflict}: {ATTEMPTS} writes in a row were refused as conflicts; another program keeps changing "
        "the file, or the store does not support conditional writes"
    ) from conflict
