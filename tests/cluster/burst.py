#!/usr/bin/env python3
"""Sends a burst of mail through a failover, and checks what its readers and watchers got.

STET_SERVER names the nodes, whose STET_LIMITS must have room: see scenarios/kafka/mail-burst.txt.
Each node owns a recipient and two senders, so mail is on its way to, from and within the one that
is killed.
"""

import argparse
import itertools
import json
import os
import random
import secrets
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import api
from api import Json, Refusal
from checker import Findings
from cluster import PARTITIONS, owners, positions
from process import Process
from read_log import partition_of
from trial import report
from waiting import Unmet, require, tries, until

SENDERS_ON_A_NODE = 2
# A send waits for its delivery, so it takes several at once to put a sender's order to the test.
THREADS_OF_A_SENDER = 8
REQUEST_EVERY = 20
SHARE_OF_REPEATS = 0.05
PAUSE = 0.2


@dataclass(frozen=True)
class Mail:
    id: str
    sender: str
    to: str
    text: str
    request: str = ""

    @staticmethod
    def of(given: Json) -> "Mail":
        """From the API's JSON, or the command's."""
        text = given.get("body", given)["text"]
        return Mail(given["id"], given["from"], given["to"], text, given.get("request") or "")


# What each thread was told that it had sent, in its order; and what came to each mailbox, in its.
Sent = list[list[Mail]]
Seen = dict[str, list[Mail]]


def lost_mail(sent: Sent, seen: Seen) -> Findings:
    arrived = {(mailbox, mail) for mailbox in seen for mail in seen[mailbox]}
    for mail in itertools.chain(*sent):
        if (mail.to, mail) not in arrived:
            yield f"{mail.to} never got {mail}"


def extra_mail(sent: Sent, seen: Seen) -> Findings:
    known = {(mail.to, mail) for mail in itertools.chain(*sent)}
    for mailbox in seen:
        for mail, count in Counter(seen[mailbox]).items():
            if (mailbox, mail) not in known:
                yield f"{mailbox} got {mail}, of which no sender was told"
            elif count > 1:
                yield f"{mailbox} got {mail} {count} times"


def disordered_mail(sent: Sent, seen: Seen) -> Findings:
    """A thread knows its own order. Among a sender's threads, only the ids tell."""
    by_id = sorted(itertools.chain(*sent), key=lambda mail: int(mail.id.rpartition(":")[2]))
    senders = sorted({mail.sender for mail in by_id})
    orders = [*sent, *([mail for mail in by_id if mail.sender == each] for each in senders)]
    for mailbox in seen:
        place = {mail: number for number, mail in enumerate(seen[mailbox])}
        for order in orders:
            for first, second in itertools.pairwise(mail for mail in order if mail in place):
                if place[second] < place[first]:
                    yield f"{mailbox} got {second.id} before {first.id}"


def leftovers(agents: list[Json]) -> Findings:
    for agent in agents:
        for entry in agent.get("ledger", []):
            yield f"the ledger of {agent['address']} has {entry['id']}, in {entry['stage']}"
        for kind in ("unread", "deadLetters"):
            if int(agent.get(kind, 0)):
                yield f"{agent['address']} has {agent[kind]} {kind}"


def partition_of_agent(name: str) -> int:
    return partition_of("default", f"agent/{name}", PARTITIONS)


class Caller:
    """One thread of an agent. It keeps its connections, as 10,000 new ones would take longer."""

    def __init__(self, urls: Sequence[str], name: str, token: str) -> None:
        self.name = name
        self.sent: list[Mail] = []
        # The request id and the recipient of the send that it is waiting for.
        self.sending: tuple[str, str] | None = None
        self.retries = 0
        self._headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        self._connections = {
            url: HTTPConnection(url.removeprefix("http://"), timeout=api.TIMEOUT) for url in urls
        }

    def send(self, to: str, text: str, *, asks: bool = False, fills: str = "") -> None:
        address: Json = {"replyTo": fills} if fills else {"to": to, "replyRequired": asks}
        request: Json = {"requestId": secrets.token_hex(8), "text": text} | address
        self.sending = (request["requestId"], to)
        delivery = self.call("Send", request)["delivery"]
        self.sending = None
        require(delivery["status"] != "STATUS_DEAD", f"`{text}` is a dead letter: {delivery}")
        self.sent.append(Mail(delivery["id"], self.name, to, text, fills))
        if random.random() < SHARE_OF_REPEATS:
            again = self.call("Send", request)["delivery"]
            require(again["id"] == delivery["id"], f"one request gave {delivery} and {again}")

    def call(self, method: str, request: Json) -> Json:
        """Sends one request, with one id, to node after node."""
        body = json.dumps({"requestId": secrets.token_hex(8)} | request).encode()
        order = random.sample(list(self._connections), len(self._connections))
        for number in tries(PAUSE):
            try:
                return self._call_once(order[number % len(order)], f"Mailboxes/{method}", body)
            except Refusal as refusal:
                if not refusal.is_retryable:
                    raise
                self.retries += 1
                last = refusal
        raise Unmet(f"gave up retrying; at last, {last}")

    def _call_once(self, url: str, method: str, body: bytes) -> Json:
        connection = self._connections[url]
        try:
            connection.request("POST", f"/stet.v1.{method}", body, self._headers)
            response = connection.getresponse()
            answer: Json = json.loads(response.read())
        except (OSError, HTTPException) as error:
            connection.close()
            raise Refusal(url, method, "no_answer", str(error)) from error
        if response.status != HTTPStatus.OK:
            raise Refusal(url, method, answer["code"], answer["message"])
        return answer


class Watcher(Process):
    def __init__(self, folder: Path, mailbox: str) -> None:
        super().__init__(folder / mailbox, ["stet", "mail", "watch", mailbox, "--json"])

    def seen(self) -> list[Mail]:
        self.require_alive()
        whole_lines = self.printed().split("\n")[:-1]
        return [Mail.of(json.loads(line)) for line in whole_lines if line.startswith("{")]

    def await_mail(self, mail: list[Mail]) -> None:
        until(f"a watcher has printed {mail}", lambda: set(mail) <= set(self.seen()), PAUSE)


class Burst:
    def __init__(self, urls: Sequence[str], count: int) -> None:
        self._urls = urls
        self._count = count
        self._tokens: dict[str, str] = {}
        self._stopping = threading.Event()
        self._threads: list[Future[None]] = []
        self.recipients = {url: self._start_agent("recipient", url, []) for url in urls}
        talk = list(self.recipients.values())
        senders = [self._start_agent("sender", url, talk) for url in [*urls] * SENDERS_ON_A_NODE]
        self.writers = [self._caller(name) for name in senders * THREADS_OF_A_SENDER]
        self.readers = [self._caller(name) for name in self._tokens]
        self.popped: Seen = {name: [] for name in self._tokens}
        self.requests = len(range(0, count, REQUEST_EVERY))
        self.judged: list[str] = []

    def begin(self) -> None:
        pool = ThreadPoolExecutor(len(self.writers) + len(self.readers))
        numbers = iter(range(self._count))
        self._threads += [pool.submit(self._write, each, numbers) for each in self.writers]
        self._threads += [pool.submit(self._read, each) for each in self.readers]

    def await_sent(self, count: int) -> None:
        self._await("messages are sent", count, [each.sent for each in self.writers])

    def await_end(self) -> None:
        self.await_sent(self._count)
        self._await("messages are read", self._count + self.requests, list(self.popped.values()))
        self._await("replies are judged", self.requests, [self.judged])

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.exception()

    def in_flight(self) -> set[tuple[str, str]]:
        return {sending for each in self.writers if (sending := each.sending)}

    def sent(self) -> Sent:
        return [each.sent for each in [*self.writers, *self.readers]]

    def agents(self) -> list[Json]:
        looks = [api.persist(self._urls, "Agents/Wait", {"agent": name}) for name in self._tokens]
        return [answer["agent"] for _, answer in looks]

    def _start_agent(self, kind: str, owner: str, talk: list[str]) -> str:
        """A standing agent with no terminal, whose stream this node owns."""
        before = positions(self._urls)
        name = next(
            name
            for name in (f"{kind}-{number}" for number in range(10_000))
            if name not in self._tokens and before[partition_of_agent(name)]["owner"] == owner
        )
        terminal = {"host": "nowhere", "command": ["true"], "talk": talk}
        request = {"requestId": f"start-{name}", "agent": name, "terminal": terminal}
        self._tokens[name] = api.persist(self._urls, "Agents/Start", request)[1]["token"]
        partition = partition_of_agent(name)
        has_grown = positions(self._urls)[partition]["next"] != before[partition]["next"]
        require(has_grown, f"{name} does not lie in partition {partition}")
        return name

    def _caller(self, name: str) -> Caller:
        return Caller(self._urls, name, self._tokens[name])

    def _write(self, caller: Caller, numbers: Iterator[int]) -> None:
        recipients = list(self.recipients.values())
        for number in itertools.takewhile(lambda _: not self._stopping.is_set(), numbers):
            to = recipients[number % len(recipients)]
            caller.send(to, f"message {number}", asks=number % REQUEST_EVERY == 0)

    def _read(self, caller: Caller) -> None:
        while not self._stopping.is_set():
            page = caller.call("Pop", {"most": 100}).get("mail", [])
            for given in page:
                mail = Mail.of(given)
                self.popped[caller.name].append(mail)
                if given["kind"] == "KIND_REQUEST":
                    caller.send(mail.sender, f"answer to {mail.text}", fills=mail.id)
                elif given["kind"] == "KIND_REPLY":
                    caller.call("Settle", {"id": mail.request, "move": "MOVE_PASS"})
                    self.judged.append(mail.request)
            if not page:
                self._stopping.wait(PAUSE)

    def _await(self, what: str, count: int, lists: Sequence[Sequence[object]]) -> None:
        """Waits until the lists have so many entries. Only a standstill uses up patience."""

        def so_far() -> int:
            for thread in self._threads:
                if thread.done():
                    thread.result()
            return sum(map(len, lists))

        while (reached := so_far()) < count:
            until(f"over {reached} of {count} {what}", lambda: so_far() > reached)


def kill_owner(burst: Burst, urls: Sequence[str], victim: str, process: int) -> None:
    recipient = burst.recipients[victim]
    partition = partition_of_agent(recipient)
    require(owners(urls)[partition] == victim, f"{victim} no longer owns {recipient}")
    before = burst.in_flight()
    os.kill(process, signal.SIGKILL)
    until(f"{victim} is dead", lambda: api.readiness(victim) is None, pause=0.001)
    caught = [to for _, to in before & burst.in_flight()]
    require(recipient in caught, f"no send to {recipient} was in flight")
    print(f"kill -9 of a recipient's owner, with {len(caught)} sends in flight")
    began = time.monotonic()
    until("another node has taken over", lambda: owners(urls)[partition] != victim, PAUSE)
    print(f"another node owns it after {time.monotonic() - began:.1f} s")


def check(burst: Burst, watched: Seen) -> bool:
    checks = {"the ledgers and mailboxes are empty": leftovers(burst.agents())}
    for witness, seen in {"Pop gave": burst.popped, "the watchers printed": watched}.items():
        checks |= {
            f"{witness} every message": lost_mail(burst.sent(), seen),
            f"{witness} each once, and no other": extra_mail(burst.sent(), seen),
            f"{witness} each sender's in order": disordered_mail(burst.sent(), seen),
        }
    return all([report(title, findings) for title, findings in checks.items()])


def hold_burst(folder: Path, urls: Sequence[str], victim: str, process: int, count: int) -> bool:
    burst = Burst(urls, count)
    watchers = {name: Watcher(folder, name) for name in burst.popped}
    began = time.monotonic()
    burst.begin()
    try:
        try:
            burst.await_sent(count // 2)
            kill_owner(burst, urls, victim, process)
            burst.await_end()
            took = time.monotonic() - began
            retries = sum(each.retries for each in [*burst.writers, *burst.readers])
            print(f"{count} messages, {burst.requests} replies and {len(burst.judged)} verdicts")
            print(f"in {took:.1f} s, or {count / took:.0f} a second, with {retries} retries")
            for name, watcher in watchers.items():
                watcher.await_mail(burst.popped[name][-1:])
            has_ended = True
        except Unmet as unmet:
            # What has arrived may well say why, so it is checked all the same.
            has_ended = report("the burst runs to its end", [str(unmet)])
        burst.stop()
        return check(burst, {name: each.seen() for name, each in watchers.items()}) and has_ended
    finally:
        burst.stop()
        for watcher in watchers.values():
            watcher.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, for what the watchers print")
    parser.add_argument("victim", help="the URL of the node to kill")
    parser.add_argument("process", type=int, help="its process id")
    parser.add_argument("--messages", type=int, default=10_000)
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    urls = os.environ["STET_SERVER"].split(",")
    try:
        passed = hold_burst(options.folder, urls, options.victim, options.process, options.messages)
    except Unmet as unmet:
        passed = report("the burst can be held", [str(unmet)])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
