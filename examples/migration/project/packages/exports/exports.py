from datetime import datetime


def stamp() -> str:
    return datetime.utcnow().isoformat(timespec="seconds") + "Z"
