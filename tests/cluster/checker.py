"""What must hold after any faults. Each check gives the ways in which it does not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from api import Json
from history import History
from read_log import Event, Log

Findings = Iterator[str]


@dataclass(frozen=True)
class Job:
    """A run of workflows/job.yaml: its events, and the task and nonce of each execution."""

    run: str
    events: list[Json]
    executions: list[list[str]]

    def all(self, kind: str) -> list[Json]:
        return [event[kind] for event in self.events if kind in event]


def events_of(log: Log, run: str) -> list[Event]:
    return log.streams.get(("default", f"run/{run}"), [])


def event_at(log: Log, run: str, sequence: int) -> Event | None:
    events = events_of(log, run)
    return events[sequence - 1] if 0 < sequence <= len(events) else None


def lost_changes(history: History, log: Log) -> Findings:
    for change in history.changes:
        event = event_at(log, change.run, change.sequence)
        if not event or event.request_id != change.request_id:
            yield (
                f"{change.node} acknowledged {change.request_id} as event {change.sequence} of "
                f"{change.run}, where the log has {'another' if event else 'none'}"
            )


def doubled_changes(history: History, log: Log) -> Findings:
    requests = {(change.run, change.request_id) for change in history.changes}
    runs = {run for run, _ in requests}
    applied = Counter((run, event.request_id) for run in runs for event in events_of(log, run))
    for run, request_id in sorted(requests):
        if (count := applied[run, request_id]) > 1:
            yield f"{request_id} is in the log of {run} {count} times"


def changed_events(history: History, log: Log) -> Findings:
    for seen in history.sightings:
        event = event_at(log, seen.run, seen.sequence)
        if not event or event.hash != seen.hash:
            yield (
                f"{seen.node} showed event {seen.sequence} of {seen.run} as {seen.hash[:12]}, "
                f"where the log has {event.hash[:12] if event else 'none'}"
            )


def stale_reads(history: History) -> Findings:
    for read in history.reads:
        if read.sequence < read.known:
            yield (
                f"{read.node} showed {read.run} up to event {read.sequence}, "
                f"after a client was told of event {read.known}"
            )


def wrong_endings(job: Job) -> Findings:
    path = [each["to"] for each in job.all("transitioned")]
    outcomes = [each["outcome"] for each in job.all("runEnded")]
    if path != ["sleeping", "working", "accepted"] or outcomes != ["OUTCOME_ACCEPTED"]:
        yield f"{job.run} went through {path}, and ended {outcomes}"
        return
    asleep, awake, _ = (event for event in job.events if "transitioned" in event)
    if int(awake["timeUs"]) < int(asleep["transitioned"]["entered"][0]["deadlineUs"]):
        yield f"the timer of {job.run} fired early"


def wrong_executions(job: Job) -> Findings:
    attempts = [[each["task"], each["nonce"]] for each in job.all("attemptStarted")]
    for execution in job.executions:
        if execution not in attempts:
            yield f"{job.run} executed {execution}, which is no attempt in its log"
        elif job.executions.count(execution) > 1:
            yield f"{job.run} executed the attempt {execution} more than once"
    results = [
        [each["task"], each.get("output", {}).get("text")] for each in job.all("taskFinished")
    ]
    last_attempts = [[task, nonce] for task, nonce in dict(attempts).items()]
    if results != last_attempts or any(result not in job.executions for result in results):
        yield f"{job.run} has the results {results}, but its last attempts were {last_attempts}"


def failed_audits(runs: list[str], audits: list[Json]) -> Findings:
    for audit in audits:
        if audit["result"] != "holds":
            yield f"{audit['id']} is {audit['result']}: {audit['fault']}"
    for run in sorted(set(runs) - {audit["id"] for audit in audits}):
        yield f"{run} was not audited"


def unequal_projections(statuses: list[Json]) -> Findings:
    digests = {status["node"]: status["digest"] for status in statuses}
    if len(set(digests.values())) != 1:
        yield f"at the same positions, the digests are {digests}"
