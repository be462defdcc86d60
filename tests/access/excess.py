#!/usr/bin/env python3
"""Passes one of the limits of a test's own server, as the team `red`, and prints what came of it.

While the excess lasts, the team `blue` starts a run. Tokens are in the files tokens/TEAM.
"""

import argparse
import base64
import json
import secrets
import select
import socket
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.client import HTTPResponse
from pathlib import Path
from typing import Any

from calls import PATIENCE, Answer, Server

MIB = 2**20
WORKFLOW = "{stet: 1, name: w, roles: {}, initial: s, states: {s: {on: {go: escalated}}}}"


def token(team: str) -> str:
    return Path("tokens", team).read_text().strip()


def head(method: str, length: int | None, kind: str = "json", team: str = "red") -> bytes:
    size = "transfer-encoding: chunked" if length is None else f"content-length: {length}"
    return (
        f"POST /stet.v1.{method} HTTP/1.1\r\nhost: localhost\r\n{size}\r\n"
        f"content-type: application/{kind}\r\nauthorization: Bearer {token(team)}\r\n\r\n"
    ).encode()


def whole(method: str, body: bytes, kind: str = "json", team: str = "red") -> bytes:
    return head(method, len(body), kind, team) + body


def start() -> Any:
    files = [{"path": "flow.yaml", "text": WORKFLOW}]
    return {"requestId": secrets.token_hex(8), "definition": {"files": files}}


def answer_on(line: socket.socket) -> str:
    response = HTTPResponse(line)
    try:
        response.begin()
        answer = Answer.of(response)
    except ConnectionError:
        return "closed"
    return "answered" if answer.code == "ok" else str(answer)


def has_answer(line: socket.socket, seconds: float = 0) -> bool:
    return bool(select.select([line], [], [], seconds)[0])


def gives(line: socket.socket, size: int) -> bool:
    with suppress(ConnectionError):
        while size > 0 and (more := line.recv(MIB)):
            size -= len(more)
    return size <= 0


def tally(outcomes: Iterable[str]) -> None:
    for outcome, count in sorted(Counter(outcomes).items()):
        print(f"{count} × {outcome}")


class Trial:
    def __init__(self, address: str) -> None:
        self.address = address
        self.place = Server(address).place

    def send(self, data: bytes = b"") -> socket.socket:
        line = socket.create_connection(self.place, PATIENCE)
        with suppress(ConnectionError):
            line.sendall(data)
        return line

    def ask(self, what: str, data: bytes) -> None:
        print(f"{what}: {answer_on(self.send(data))}")

    def serve_another(self) -> None:
        Server(self.address).call("Runs/Start", start(), token("blue")).need()

    def as_owner(self, method: str, request: Any, team: str) -> Any:
        """On a new connection, since the server may have taken an idle one back."""
        return Server(self.address).owner(method, request, team).need()

    def message(self) -> None:
        self.ask("announced", head("Artifacts/Put", 2**40))
        self.ask("sent", whole("Artifacts/Put", bytes(5 * MIB)))
        self.ask("in chunks", head("Artifacts/Put", None) + b"100000\r\n%b\r\n" % bytes(MIB) * 5)
        self.ask("in headers", b"POST / HTTP/1.1\r\n" + b"padding: more\r\n" * 5000)

    def parts(self) -> None:
        # Two bytes of these make a whole message in memory.
        self.ask("binary", whole("Artifacts/Read", b"\x0a\x00" * 2_000_000, "proto"))
        self.ask("JSON", whole("Artifacts/Read", b'{"ranges": [%b{}]}' % (b"{}," * MIB)))

    def nesting(self) -> None:
        deep = "[" * 50_000 + "]" * 50_000
        self.ask("the body", whole("Runs/Start", b'{"labels": %b}' % deep.encode()))
        self.ask("a value", whole("Runs/Start", json.dumps(start() | {"inputJson": deep}).encode()))
        flow = start() | {"definition": {"files": [{"path": "flow.yaml", "text": deep}]}}
        self.ask("a workflow", whole("Runs/Start", json.dumps(flow).encode()))

    def request(self) -> None:
        """Some send nothing, some drip their headers, and some their body."""
        silent = [self.send() for _ in range(10)]
        beginnings = (b"POST / HTTP/1.1\r\nslow: ", head("Runs/List", 9000))
        dripping = [self.send(each) for each in beginnings for _ in range(10)]
        self.serve_another()
        for _ in range(10 * PATIENCE):
            waiting = [line for line in dripping if not has_answer(line)]
            if not waiting:
                break
            for line in waiting:
                with suppress(ConnectionError):
                    line.sendall(b" ")
            has_answer(waiting[0], 0.1)
        else:
            print("whoever goes on dripping is never refused")
        tally(map(answer_on, silent + dripping))

    def intake(self) -> None:
        """Each sends all of a large request but its last byte."""
        most = head("Artifacts/Put", 4 * MIB) + bytes(4 * MIB - 1)
        lines = [self.send(most) for _ in range(60)]
        self.serve_another()
        outcomes = {answer_on(line) for line in lines if has_answer(line)}
        # One that has held its room for a second may lose it to a newer one.
        print(*sorted(each for each in outcomes if each.startswith("429")), sep="\n")

    def unread(self) -> None:
        """Each asks for large answers, and reads none."""
        content = base64.b64encode(secrets.token_bytes(2 * MIB)).decode()
        stored = self.as_owner("Artifacts/Put", {"contents": [content]}, "red")
        request = json.dumps({"ranges": [{"digest": stored["digests"][0]}]}).encode()
        lines = []
        for _ in range(60):
            lines.append(self.send(whole("Artifacts/Read", request) * 3))
            has_answer(lines[-1], PATIENCE)
        self.serve_another()
        cut = sum(not gives(line, 3 * len(content)) for line in lines)
        print("most were cut off" if 2 * cut > len(lines) else f"only {cut} were cut off")

    def idle(self) -> None:
        lines = [self.send() for _ in range(300)]
        self.serve_another()
        print(f"{sum(not has_answer(line) for line in lines)} are still open")

    def until_refused(self, teams: list[str]) -> list[socket.socket]:
        for team in teams:
            self.as_owner("Runs/Start", start() | {"id": "watched"}, team)
        poll = json.dumps({"run": "watched", "untilEnd": True, "waitMs": 60_000}).encode()
        lines = []
        for team in teams * 100:
            lines.append(self.send(whole("Runs/Watch", poll, team=team)))
            has_answer(lines[-1], 0.01)
            for line in [each for each in lines if has_answer(each)]:
                lines.remove(line)
                # One that has yet to be read may be closed to make room.
                if (outcome := answer_on(line)) != "closed":
                    print(outcome)
                    return lines
        raise SystemExit("none was refused")

    def end(self, lines: list[socket.socket], teams: list[str]) -> None:
        for team in teams:
            self.as_owner("Runs/Cancel", {"requestId": "end", "run": "watched"}, team)
        print(f"{[answer_on(line) for line in lines].count('answered')} were answered in the end")

    def calls(self) -> None:
        lines = self.until_refused(["red"])
        self.serve_another()
        self.end(lines, ["red"])

    def connections(self) -> None:
        lines = self.until_refused(["green", "grey"])
        self.end(lines, ["green", "grey"])

    def backlog(self) -> None:
        """All send their last byte together, while another team is about."""
        for _ in range(20):
            self.serve_another()
            requests = [whole("Runs/Start", json.dumps(start()).encode()) for _ in range(30)]
            lines = [self.send(each[:-1]) for each in requests]
            for line, each in zip(lines, requests, strict=True):
                line.sendall(each[-1:])
            self.serve_another()
            outcomes = set(map(answer_on, lines))
            if outcomes != {"answered"}:
                break
        print(*sorted(outcomes), sep="\n")


def main() -> None:
    trials: list[Callable[[Trial], None]] = [
        *(Trial.message, Trial.parts, Trial.nesting, Trial.request, Trial.intake, Trial.unread),
        *(Trial.idle, Trial.calls, Trial.connections, Trial.backlog),
    ]
    by_name = {each.__name__: each for each in trials}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("trial", choices=by_name)
    given = parser.parse_args()
    trial = Trial(given.address)
    by_name[given.trial](trial)
    trial.serve_another()


if __name__ == "__main__":
    main()
