"""Calls, with credentials, retries and failover."""

import asyncio
import copy
import json
import logging
import math
import os
import random
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ._errors import Error, invalid
from ._http import LocalNode, Node, nodes_of

Message = dict[str, Any]
StrPath = str | os.PathLike[str]

log = logging.getLogger("stet")
to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode

# The codes of refusals that may be gone at the next try.
TRANSIENT = ("unavailable", "resource_exhausted")
# A node that says nothing for this long, beyond a long poll's wait, may be frozen or cut off.
FIRST_SILENCE = 8.0
LONGEST_SILENCE = 300.0


def new_id() -> str:
    return os.urandom(16).hex()


@dataclass
class _Cluster:
    """All calls go to the node whose `turn` it is, so a failure that one meets spares the rest."""

    nodes: list[Node]
    turn: int
    has_warned: bool = False


class Api:
    """Calls the server in JSON. Copies for another team or token share its connections."""

    def __init__(
        self,
        server: str | None,
        token: str | None,
        team: str | None,
        ca_file: StrPath | None,
        patience: float,
    ) -> None:
        def setting(argument: StrPath | None, name: str) -> str:
            return (os.environ.get(name, "") if argument is None else os.fspath(argument)).strip()

        authority = setting(ca_file, "STET_CA_FILE")
        self._ca_file = authority and os.path.abspath(authority)
        nodes = nodes_of(setting(server, "STET_SERVER"), authority or None)
        self._cluster = _Cluster(nodes, random.randrange(len(nodes)))
        self._token = setting(token, "STET_TOKEN")
        file = "" if self._token or token is not None else setting(None, "STET_TOKEN_FILE")
        self._token_file = Path(file).absolute() if file else None
        self._team = setting(team, "STET_TEAM")
        self._patience = patience

    def token(self) -> str:
        if not self._token_file:
            return self._token
        # A Kubernetes service account's token is renewed in place.
        try:
            return self._token_file.read_text().strip()
        except (OSError, ValueError) as fault:
            raise Error("unauthenticated", f"STET_TOKEN_FILE: {fault}") from None

    def environment(self) -> dict[str, str]:
        """Returns this process's, changed so that the `stet` program calls as this does."""
        nodes = self._cluster.nodes
        own = {
            "STET_SERVER": ",".join(node.url for node in nodes),
            "STET_TOKEN": self._token,
            "STET_TOKEN_FILE": str(self._token_file or ""),
            "STET_TEAM": self._team,
            "STET_CA_FILE": self._ca_file,
            # In an agent's terminal, it would take that task's token instead.
            "STET_TERMINAL": "",
        }
        if isinstance(nodes[0], LocalNode):
            own["STET_HOME"] = str(nodes[0].home)
            # It sends a token only to a server that is named.
            if not (self._token or self._token_file):
                own["STET_SERVER"] = ""
        return {name: text for name, text in (os.environ | own).items() if text or name not in own}

    def for_team(self, team: str) -> Self:
        return self._copy(_team=team)

    def for_task(self, token: str) -> Self:
        return self._copy(_token=token, _token_file=None, _team="")

    def with_patience(self, seconds: float = math.inf) -> Self:
        return self._copy(_patience=seconds)

    def close_idle(self) -> None:
        for node in self._cluster.nodes:
            node.close_idle()

    async def call(self, method: str, request: Message) -> Message:
        """Returns the answer or raises Error. Request ids make its retries safe."""
        body = to_json(request).encode()
        cluster = self._cluster
        wait = int(request.get("waitMs", 0)) / 1000
        silence, pause, give_up = FIRST_SILENCE, 0.005, None
        while True:
            turn = cluster.turn
            node = cluster.nodes[turn % len(cluster.nodes)]
            try:
                status, answer = await node.exchange(
                    self._head(node, method, len(body)) + body, wait + silence
                )
            except TimeoutError:
                # The call may simply be a slow one.
                silence = min(2 * silence, LONGEST_SILENCE)
                failure = Error("unavailable", f"{node.url} does not answer")
            except OSError as fault:
                failure = Error(
                    "unavailable", f"cannot reach {node.url}: {fault}; is `stet serve` running?"
                )
            else:
                if status == 200:
                    cluster.has_warned = False
                    return _read_answer(node, answer)
                failure = _read_refusal(node, status, answer)
                if failure.code not in TRANSIENT:
                    raise failure

            if failure.code == "unavailable" and cluster.turn == turn:
                cluster.turn += 1
                node.close_idle()
            give_up = give_up or time.monotonic() + self._patience
            if time.monotonic() >= give_up:
                raise failure
            if pause >= 1 and not cluster.has_warned:
                cluster.has_warned = True
                log.warning("Still trying: %s", failure)
            await asyncio.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, 1)

    def _copy(self, **fields: object) -> Self:
        other = copy.copy(self)
        vars(other).update(fields)
        return other

    def _head(self, node: Node, method: str, length: int) -> bytes:
        token = self.token()
        if not (method + token + self._team).isprintable():
            raise invalid("a token, a team or a method holds characters that none has")
        return (
            f"POST /stet.v1.{method} HTTP/1.1\r\nhost: {node.host}\r\n"
            f"content-type: application/json\r\ncontent-length: {length}\r\n"
            + (f"authorization: Bearer {token}\r\n" if token else "")
            + (f"stet-team: {self._team}\r\n" if self._team else "")
            + "\r\n"
        ).encode()


def _read_answer(node: Node, body: bytes) -> Message:
    try:
        answer: Message = json.loads(body)
    except ValueError:
        raise Error("unknown", f"{node.url} does not answer in JSON; is it Stet?") from None
    return answer


def _read_refusal(node: Node, status: int, body: bytes) -> Error:
    try:
        refusal = json.loads(body)
        return Error(refusal["code"], refusal["message"])
    except (ValueError, KeyError, TypeError):
        code = "unavailable" if status in (429, 502, 503, 504) else "unknown"
        return Error(code, f"{node.url}, or a proxy before it, answered with HTTP {status}")
