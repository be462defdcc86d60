"""Calls to Stet's JSON API."""

import json
import random
from collections.abc import Sequence
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from waiting import Unmet, tries

Json = dict[str, Any]

# Short, so that callers often give up on a change that is still under way, and send it again.
TIMEOUT = 2.0

# A node that says this calls itself `unavailable`, but no wait will mend it.
BROKEN_CHAIN = "the hash chain breaks"


class Refusal(Unmet):
    """A Connect error, or `no_answer`."""

    def __init__(self, url: str, method: str, code: str, message: str) -> None:
        super().__init__(f"{method} on {url} gave {code}: {message}")
        self.code = code
        self.message = message
        self.is_retryable = code in ("unavailable", "no_answer") and BROKEN_CHAIN not in message


def connect(url: str, timeout: float) -> closing[HTTPConnection]:
    return closing(HTTPConnection(url.removeprefix("http://"), timeout=timeout))


def call(url: str, method: str, request: Json, timeout: float = TIMEOUT) -> Json:
    headers = {"Content-Type": "application/json"}
    try:
        with connect(url, timeout) as connection:
            connection.request("POST", f"/stet.v1.{method}", json.dumps(request), headers)
            response = connection.getresponse()
            answer: Json = json.loads(response.read())
    except (OSError, HTTPException) as error:
        raise Refusal(url, method, "no_answer", str(error)) from error
    if response.status != HTTPStatus.OK:
        raise Refusal(url, method, answer["code"], answer["message"])
    return answer


def persist(
    urls: Sequence[str], method: str, request: Json, timeout: float = TIMEOUT
) -> tuple[str, Json]:
    """Sends one request to node after node. Gives the node that answered, and its answer."""
    order = random.sample(urls, len(urls))
    for number in tries():
        url = order[number % len(order)]
        try:
            return url, call(url, method, request, timeout)
        except Refusal as refusal:
            if not refusal.is_retryable:
                raise
            last = refusal
    raise Unmet(f"gave up retrying; at last, {last}")


def readiness(url: str) -> int | None:
    """The status of `GET /ready`, if there is an answer."""
    try:
        with connect(url, TIMEOUT) as connection:
            connection.request("GET", "/ready")
            return connection.getresponse().status
    except (OSError, HTTPException):
        return None


def definition(workflow: Path) -> Json:
    return {"files": [{"path": workflow.name, "text": workflow.read_text()}]}
