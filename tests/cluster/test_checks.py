"""Each check passes a sound case, and catches the one flaw that it is there for."""

import hashlib
import unittest
from dataclasses import replace

import burst
import checker
import soak
from api import Json
from burst import Mail
from history import Change, History, Read, Sighting
from read_log import Event, Log, Message, Unreadable, replay


def varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def encode(fields: dict[int, int | bytes]) -> bytes:
    return b"".join(
        varint(index << 3) + varint(value)
        if isinstance(value, int)
        else varint(index << 3 | 2) + varint(len(value)) + value
        for index, value in fields.items()
    )


LAYOUT = encode({1: 1, 6: encode({1: 1, 3: 1, 4: b"fnv1a-64"})})
CLAIM = encode({1: 1, 4: b"node"})


def chain(*request_ids: str) -> list[bytes]:
    """A commit for each request, all of one run."""
    commits, hashed = [], b""
    for sequence, request_id in enumerate(request_ids, 1):
        event = encode({1: 1, 2: b"default", 3: b"run/r", 4: sequence, 7: request_id.encode()})
        hashed = hashlib.sha256(hashed + event).digest()
        commits.append(encode({1: encode({1: event, 2: hashed})}))
    return commits


def data(epoch: int, sequence: int, commit: bytes) -> bytes:
    return encode({1: 1, 2: epoch, 3: sequence, 5: commit})


def log_of(*records: bytes) -> Log:
    return replay([Message(0, offset, value) for offset, value in enumerate([LAYOUT, *records])])


def requests_in(log: Log) -> list[str]:
    return [event.request_id for event in checker.events_of(log, "r")]


class OutsideReader(unittest.TestCase):
    def test_drops_a_record_of_an_old_epoch(self) -> None:
        first, late = chain("a", "late")
        _, second = chain("a", "b")
        log = log_of(CLAIM, data(1, 1, first), CLAIM, data(1, 1, late), data(3, 1, second))
        self.assertEqual((requests_in(log), log.breaks), (["a", "b"], []))

    def test_drops_a_record_that_is_not_next(self) -> None:
        first, second = chain("a", "b")
        log = log_of(CLAIM, data(1, 1, first), data(1, 1, first), data(1, 3, second))
        self.assertEqual((requests_in(log), log.breaks), (["a"], []))

    def test_finds_a_gap(self) -> None:
        first, _, third = chain("a", "b", "c")
        log = log_of(CLAIM, data(1, 1, first), data(1, 2, third))
        self.assertEqual(log.breaks, ["event 3 of run/r follows event 1"])

    def test_finds_an_event_of_another_history(self) -> None:
        log = log_of(CLAIM, data(1, 1, chain("a")[0]), data(1, 2, chain("other", "b")[1]))
        self.assertEqual(log.breaks, ["event 2 of run/r has the wrong hash"])

    def test_stops_at_a_newer_format(self) -> None:
        with self.assertRaisesRegex(Unreadable, "format 2"):
            log_of(encode({1: 2}))


class HistoryChecks(unittest.TestCase):
    log = Log({("default", "run/r"): [Event(1, "a", "1"), Event(2, "b", "2"), Event(3, "b", "3")]})

    def failed_by(self, record: Change | Read | Sighting) -> list[str]:
        history = History()
        history.note(record)
        findings = {
            "lost": checker.lost_changes(history, self.log),
            "doubled": checker.doubled_changes(history, self.log),
            "changed": checker.changed_events(history, self.log),
            "stale": checker.stale_reads(history),
        }
        return [name for name, found in findings.items() if any(found)]

    def test_changes(self) -> None:
        self.assertEqual(self.failed_by(Change("node", "r", "a", 1)), [])
        self.assertEqual(self.failed_by(Change("node", "r", "a", 2)), ["lost"])
        self.assertEqual(self.failed_by(Change("node", "r", "c", 4)), ["lost"])
        self.assertEqual(self.failed_by(Change("node", "r", "b", 2)), ["doubled"])

    def test_sightings(self) -> None:
        self.assertEqual(self.failed_by(Sighting("node", "r", 1, "1")), [])
        self.assertEqual(self.failed_by(Sighting("node", "r", 1, "other")), ["changed"])
        self.assertEqual(self.failed_by(Sighting("node", "r", 4, "4")), ["changed"])

    def test_reads(self) -> None:
        self.assertEqual(self.failed_by(Read("node", "r", known=2, sequence=2)), [])
        self.assertEqual(self.failed_by(Read("node", "r", known=2, sequence=1)), ["stale"])


def job_findings(
    *, woke: int = 5, outcome: str = "ACCEPTED", result: str = "2", executed: str = "12"
) -> str:
    """Of a job whose one task had two attempts, with the nonces 1 and 2."""
    events: list[Json] = [
        {"transitioned": {"to": "sleeping", "entered": [{"deadlineUs": 5}]}},
        {"transitioned": {"to": "working"}, "timeUs": woke},
        {"attemptStarted": {"task": "build", "nonce": "1"}},
        {"attemptStarted": {"task": "build", "nonce": "2"}},
        {"taskFinished": {"task": "build", "output": {"text": result}}},
        {"transitioned": {"to": "accepted"}},
        {"runEnded": {"outcome": f"OUTCOME_{outcome}"}},
    ]
    job = checker.Job("r", events, [["build", nonce] for nonce in executed])
    return "\n".join([*checker.wrong_endings(job), *checker.wrong_executions(job)])


class NodeChecks(unittest.TestCase):
    def test_jobs(self) -> None:
        self.assertEqual(job_findings(), "")
        self.assertIn("fired early", job_findings(woke=4))
        self.assertIn("OUTCOME_BLOCKED", job_findings(outcome="BLOCKED"))
        self.assertIn("no attempt in its log", job_findings(executed="123"))
        self.assertIn("more than once", job_findings(executed="122"))
        self.assertIn("has the results", job_findings(result="1"))
        self.assertIn("has the results", job_findings(executed="1"))

    def test_projections(self) -> None:
        one, same, other = ({"node": node, "digest": digest} for node, digest in enumerate("aab"))
        self.assertFalse(any(checker.unequal_projections([one, same])))
        self.assertTrue(any(checker.unequal_projections([one, same, other])))

    def test_audits(self) -> None:
        whole = {"id": "a", "result": "holds", "fault": None}
        broken = {"id": "b", "result": "broken", "fault": {}}
        self.assertFalse(any(checker.failed_audits(["a"], [whole])))
        self.assertIn("b is broken", "".join(checker.failed_audits(["a", "b"], [whole, broken])))
        self.assertIn("b was not audited", "".join(checker.failed_audits(["a", "b"], [whole])))


# The first two are of one thread of a sender, and the third of another.
FIRST, SECOND, THIRD = (Mail(f"@a:{number}", "a", "r", f"text {number}") for number in (8, 9, 10))
OTHER = Mail("@b:2", "b", "r", "other")


class MailChecks(unittest.TestCase):
    def failed_by(self, *seen: Mail, thread: tuple[Mail, ...] = (FIRST, SECOND)) -> list[str]:
        sent = [list(thread), [THIRD], [OTHER]]
        checks = {
            "lost": burst.lost_mail,
            "extra": burst.extra_mail,
            "disordered": burst.disordered_mail,
        }
        return [name for name, check in checks.items() if any(check(sent, {"r": list(seen)}))]

    def test_senders_may_interleave(self) -> None:
        self.assertEqual(self.failed_by(FIRST, SECOND, THIRD, OTHER), [])
        self.assertEqual(self.failed_by(FIRST, OTHER, SECOND, THIRD), [])

    def test_a_loss(self) -> None:
        self.assertEqual(self.failed_by(FIRST, THIRD, OTHER), ["lost"])
        self.assertEqual(self.failed_by(FIRST, SECOND, THIRD), ["lost"])

    def test_a_duplicate(self) -> None:
        self.assertEqual(self.failed_by(FIRST, SECOND, SECOND, THIRD, OTHER), ["extra"])
        sent_twice = replace(OTHER, id="@b:1")
        self.assertEqual(self.failed_by(FIRST, SECOND, THIRD, sent_twice, OTHER), ["extra"])

    def test_a_swap(self) -> None:
        self.assertEqual(self.failed_by(SECOND, FIRST, THIRD, OTHER), ["disordered"])
        self.assertEqual(self.failed_by(FIRST, THIRD, SECOND, OTHER), ["disordered"])

    def test_a_swap_that_the_ids_hide(self) -> None:
        found = self.failed_by(FIRST, SECOND, THIRD, OTHER, thread=(SECOND, FIRST))
        self.assertEqual(found, ["disordered"])

    def test_a_changed_message(self) -> None:
        for changed in (replace(OTHER, text="changed"), replace(OTHER, request="@r:5")):
            self.assertEqual(self.failed_by(FIRST, SECOND, THIRD, changed), ["lost", "extra"])

    def test_the_wrong_mailbox(self) -> None:
        sent, seen = [[FIRST]], {"r": [], "s": [FIRST]}
        self.assertTrue(any(burst.lost_mail(sent, seen)) and any(burst.extra_mail(sent, seen)))

    def test_leftovers(self) -> None:
        self.assertFalse(any(burst.leftovers([{"address": "a"}])))
        owed = {"ledger": [{"id": "@a:2", "stage": "STAGE_FILLED"}]}
        for left in (owed, {"unread": "1"}, {"deadLetters": "1"}):
            self.assertTrue(any(burst.leftovers([{"address": "a"} | left])))


class Growth(unittest.TestCase):
    def test_a_cache_that_fills_is_no_leak(self) -> None:
        self.assertFalse(any(soak.growth({"node": [40, 60, 90, 100, 92, 101]}, 16, "MiB")))

    def test_a_leak(self) -> None:
        self.assertTrue(any(soak.growth({"node": [40, 50, 60, 70, 80, 90]}, 16, "MiB")))
        self.assertTrue(any(soak.growth({"worker": [8, 10, 12, 14, 16, 18]}, 16, "MiB")))
