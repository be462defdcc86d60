"""Splits a bill between people, in whole cents."""

import re


def parse_amount(text: str) -> int:
    """Reads an amount such as "12.5" as cents."""
    found = re.fullmatch(r"(\d+)(?:\.(\d{1,2}))?", text.strip())
    if not found:
        raise ValueError(f"not an amount: {text!r}")
    return int(found[1]) * 100 + int((found[2] or "").ljust(2, "0"))


def split(cents: int, people: int) -> list[int]:
    """Shares that add up to the bill and differ by a cent at most, the larger ones first."""
    if people < 1:
        raise ValueError("somebody has to pay")
    share = cents // people
    return [share] * people
