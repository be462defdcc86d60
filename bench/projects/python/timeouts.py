import re

UNITS = {"s": 1, "m": 60, "h": 3600}


def seconds(text: str) -> int:
    match = re.fullmatch(r"(\d+)([smh])", text)
    if not match:
        raise ValueError(f"not a duration: {text}")
    return int(match[1]) * UNITS[match[2]]
