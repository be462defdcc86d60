from datetime import datetime


def is_overdue(due: str) -> bool:
    return datetime.fromisoformat(due).date() < datetime.utcnow().date()
