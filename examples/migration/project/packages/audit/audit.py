from datetime import datetime


def entry(action: str) -> str:
    return f"{datetime.utcnow():%Y-%m-%d %H:%M} {action}"
