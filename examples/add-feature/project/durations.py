"""Reads durations, such as "90s" or "2h"."""

import re

SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def seconds(text: str) -> int:
    if not re.fullmatch(r"\d+[smh]?", text):
        raise ValueError(f"not a duration: {text!r}")
    count, unit = re.findall(r"(\d+)(\D?)", text)[0]
    return int(count) * SECONDS[unit]
