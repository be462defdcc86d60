"""Waiting for a condition, but not for ever."""

import time
from collections.abc import Callable, Iterator

# Far more than anything should take: this ends a hang, and is no measure of speed.
PATIENCE = 120.0


class Unmet(Exception):
    """Something that should have happened did not."""


def tries(pause: float = 0.05) -> Iterator[int]:
    """Counts from 0, with a pause between numbers, until patience runs out."""
    end = time.monotonic() + PATIENCE
    number = 0
    while time.monotonic() < end:
        yield number
        number += 1
        time.sleep(pause)


def until(what: str, holds: Callable[[], object], pause: float = 0.05) -> None:
    if not any(holds() for _ in tries(pause)):
        raise Unmet(f"gave up waiting until {what}")


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Unmet(complaint)
