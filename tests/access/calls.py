"""Calls to the server of $STET_HOME: on its loopback port, or on its own socket as its owner."""

import json
import os
import socket
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import urlsplit

PATIENCE = 30


@dataclass
class Answer:
    status: int
    body: Any

    @classmethod
    def of(cls, response: HTTPResponse) -> "Answer":
        return cls(response.status, json.loads(response.read()))

    @property
    def code(self) -> str:
        return "ok" if self.status == 200 else str(self.body["code"])

    def need(self) -> Any:
        if self.status != 200:
            raise RuntimeError(str(self))
        return self.body

    def __str__(self) -> str:
        detail = json.dumps(self.body) if self.status == 200 else self.body["message"]
        return f"{self.status} {self.code}: {detail[:200]}"


class OwnSocket(HTTPConnection):
    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(PATIENCE)
        self.sock.connect(os.environ["STET_HOME"] + "/server.sock")


def send(over: HTTPConnection, method: str, request: Any, token: str, team: str) -> Answer:
    headers = {"content-type": "application/json"}
    if token:
        headers["authorization"] = f"Bearer {token}"
    if team:
        headers["stet-team"] = team
    over.request("POST", f"/stet.v1.{method}", json.dumps(request).encode(), headers)
    return Answer.of(over.getresponse())


class Server:
    def __init__(self, address: str) -> None:
        url = urlsplit(address)
        if url.hostname != "127.0.0.1" or url.port is None:
            raise SystemExit("this is only for a test's own server, on 127.0.0.1")
        self.place = (url.hostname, url.port)
        self.port = HTTPConnection(*self.place, timeout=PATIENCE)
        self.own = OwnSocket("localhost")

    def call(self, method: str, request: Any, token: str = "", team: str = "") -> Answer:
        return send(self.port, method, request, token, team)

    def owner(self, method: str, request: Any, team: str) -> Answer:
        return send(self.own, method, request, "", team)
