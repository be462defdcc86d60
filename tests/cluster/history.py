"""What the clients were told, in their own records."""

import threading
from collections import Counter
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Change:
    """`node` acknowledged a request as event `sequence` of a run."""

    node: str
    run: str
    request_id: str
    sequence: int


@dataclass(frozen=True)
class Read:
    """`node` showed a run up to event `sequence`, when a client already knew of event `known`."""

    node: str
    run: str
    known: int
    sequence: int


@dataclass(frozen=True)
class Sighting:
    """`node` showed an event with this hash."""

    node: str
    run: str
    sequence: int
    hash: str


@dataclass
class History:
    changes: list[Change] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    _latest: Counter[str] = field(default_factory=Counter)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def note(self, record: Change | Read | Sighting) -> None:
        with self._lock:
            self._latest[record.run] = max(self._latest[record.run], record.sequence)
            match record:
                case Change():
                    self.changes.append(record)
                case Read():
                    self.reads.append(record)
                case Sighting():
                    self.sightings.append(record)

    def latest(self, run: str) -> int:
        """The latest event of a run that any client has been told of."""
        with self._lock:
            return self._latest[run]
