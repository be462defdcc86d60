#!/usr/bin/env python3
"""read_log.py BROKERS TOPIC: prints `team stream sequence hash` for each event that counts.

It follows docs/log-format.md and shares nothing with Stet: Kafka's own Java consumer fetches the
messages. It recomputes every hash chain, and exits with 1 if one is broken. Nothing may write to
the topic meanwhile.
"""

import base64
import hashlib
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

KAFKA = Path(__file__).resolve().parents[2] / "scripts/kafka"
FETCH = Path(__file__).resolve().with_name("Fetch.java")
FORMAT = 1


class Unreadable(Exception):
    """The log cannot be read to its end."""


class Fields:
    """A Protobuf message of varints and bytes, by the field numbers of schemas/stet/v1."""

    def __init__(self, encoded: bytes) -> None:
        self._numbers: dict[int, int] = {}
        self._bytes: dict[int, list[bytes]] = defaultdict(list)
        at = 0
        while at < len(encoded):
            tag, at = self._varint(encoded, at)
            value, at = self._varint(encoded, at)
            if tag & 7 == 0:
                self._numbers[tag >> 3] = value
            elif tag & 7 == 2 and at + value <= len(encoded):
                self._bytes[tag >> 3].append(encoded[at : at + value])
                at += value
            else:
                raise Unreadable("a message is malformed")

    def number(self, index: int) -> int:
        return self._numbers.get(index, 0)

    def repeated(self, index: int) -> list[bytes]:
        return self._bytes[index]

    def data(self, index: int) -> bytes:
        return self._bytes[index][-1] if self._bytes[index] else b""

    def text(self, index: int) -> str:
        return self.data(index).decode()

    @staticmethod
    def _varint(encoded: bytes, at: int) -> tuple[int, int]:
        value = 0
        for place, byte in enumerate(encoded[at : at + 10]):
            value |= (byte & 0x7F) << (7 * place)
            if byte < 0x80:
                return value, at + place + 1
        raise Unreadable("a number is malformed")


def versioned(encoded: bytes) -> Fields:
    """A layout, a record or an event, each of which begins with its format."""
    message = Fields(encoded)
    if message.number(1) != FORMAT:
        raise Unreadable(f"format {message.number(1)} is not known")
    return message


def partition_of(team: str, stream: str, partitions: int) -> int:
    hashed = 0xCBF29CE484222325
    for byte in f"{team}/{stream}".encode():
        hashed = (hashed ^ byte) * 0x100000001B3 % 2**64
    return (hashed ^ (hashed >> 32)) % partitions


@dataclass(frozen=True)
class Message:
    partition: int
    offset: int
    value: bytes


@dataclass(frozen=True)
class Event:
    sequence: int
    request_id: str
    hash: str


@dataclass
class Log:
    """The events of each team and stream, and what is wrong with them."""

    streams: dict[tuple[str, str], list[Event]] = field(default_factory=dict)
    breaks: list[str] = field(default_factory=list)

    def add(self, sealed: Fields, partition: int, partitions: int, taken_by: str = "") -> None:
        stored = sealed.data(1)
        envelope = versioned(stored)
        team, stream = taken_by or envelope.text(2), envelope.text(3)
        event = Event(envelope.number(4), envelope.text(7), sealed.data(2).hex())
        events = self.streams.setdefault((team, stream), [])
        before = events[-1] if events else Event(0, "", "")
        name = f"event {event.sequence} of {stream}"
        if partition != partition_of(team, stream, partitions):
            self.breaks.append(f"{name} is astray in partition {partition}")
        elif event.sequence != before.sequence + 1:
            self.breaks.append(f"{name} follows event {before.sequence}")
        elif event.hash != hashlib.sha256(bytes.fromhex(before.hash) + stored).hexdigest():
            self.breaks.append(f"{name} has the wrong hash")
        events.append(event)


def records_that_count(messages: Iterable[Message]) -> Iterator[tuple[int, Fields]]:
    """The fencing rule: a record counts if it is the next one under the latest claim."""
    due: dict[int, tuple[int, int]] = {}
    for message in messages:
        record = versioned(message.value)
        epoch, sequence, claimant = record.number(2), record.number(3), record.text(4)
        if claimant:
            due[message.partition] = (message.offset, 1)
        elif (epoch, sequence) == due.get(message.partition):
            due[message.partition] = (epoch, sequence + 1)
            yield message.partition, record


def partitions_in_layout(messages: list[Message]) -> int:
    first = next((each.value for each in messages if each.partition == 0), None)
    if first is None:
        raise Unreadable("the topic has no layout")
    layout = versioned(versioned(first).data(6))
    if layout.text(4) != "fnv1a-64":
        raise Unreadable(f"the partitioner `{layout.text(4)}` is not known")
    return layout.number(3)


def replay(messages: list[Message]) -> Log:
    log = Log()
    partitions = partitions_in_layout(messages)
    for partition, record in records_that_count(messages):
        for commit in record.repeated(5):
            for sealed in Fields(commit).repeated(1):
                log.add(Fields(sealed), partition, partitions, Fields(commit).text(2))
    return log


def fetch(brokers: str, topic: str) -> list[Message]:
    """All of Stet's messages in a topic, in order within each partition."""
    done = subprocess.run([KAFKA, "tool", FETCH, brokers, topic], capture_output=True, text=True)
    if done.returncode != 0:
        raise Unreadable(f"the topic cannot be fetched: {done.stderr[-1000:]}")
    messages = []
    due: dict[int, int] = defaultdict(int)
    begun: set[int] = set()
    for row in done.stdout.splitlines():
        where, at, kind, value = row.split(" ")
        partition, offset = int(where), int(at)
        # After a record of Stet's, which compaction would have taken, a gap is a transaction's.
        if offset != due[partition] and partition not in begun:
            raise Unreadable(f"partition {partition} has lost record {due[partition]}")
        due[partition] = offset + 1
        if kind == "record":
            begun.add(partition)
            messages.append(Message(partition, offset, base64.b64decode(value)))
    return messages


def main() -> str | None:
    if len(sys.argv) != 3:
        return __doc__
    try:
        log = replay(fetch(sys.argv[1], sys.argv[2]))
    except Unreadable as error:
        return str(error)
    for (team, stream), events in sorted(log.streams.items()):
        for event in events:
            print(team, stream, event.sequence, event.hash)
    return "\n".join(log.breaks) or None


if __name__ == "__main__":
    sys.exit(main())
