"""Claims, heartbeats and results."""

import asyncio
import contextlib
import os
import platform
import re
from collections import deque
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from .._api import TRANSIENT, Api, Message, log, new_id
from .._errors import Error
from .._store import lacks_artifact
from .._task import Task
from .attempt import Attempt
from .credentials import Credential, find_credentials
from .disk_space import DiskSpace
from .handler import Handler

# Short enough that, if the node freezes, another is asked before the leases won have run out.
CLAIM_WAIT_MS = 20_000
HEARTBEAT_WAIT_MS = 5000
# While one batch waits for its sync, the server works on the others.
MOST_BATCHES = 6
MOST_IN_BATCH = 32
STOP_SECONDS = 2

# An attempt with its Result.
Finished = tuple[Attempt, Message]


class Worker:
    """One call of `work`, on its event loop.

    Each slot is free, or set aside for a claim that is under way, or holds an attempt.
    """

    def __init__(
        self,
        api: Api,
        queues: list[str],
        handler: Callable[[Task], object],
        slots: int,
        offers: list[str],
        labels: Mapping[str, str],
        secrets: Mapping[str, str],
    ) -> None:
        host = re.sub(r"[^\w.-]", "-", platform.node(), flags=re.ASCII)[:60]
        labels = {**_machine_labels(), **labels}
        self._identity = {
            "id": f"{host}-{os.getpid()}-{new_id()[:8]}",
            "queues": queues,
            "offers": offers,
            "labels": [{"name": name, "value": labels[name]} for name in sorted(labels)],
        }
        self._api = api.with_patience()
        self._handler = Handler(handler)
        self._secrets = dict(secrets)
        self._credentials = list(find_credentials(os.environ))
        self._disk_space = DiskSpace()
        self._free = slots
        self._slot_freed = asyncio.Event()
        self._is_claiming = True
        self._open_claim: Message | None = None
        self._held: dict[tuple[object, ...], Attempt] = {}
        self._finished: deque[Finished] = deque()
        self._batches = 0
        self._jobs: set[asyncio.Task[None]] = set()
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def serve(self, draining: asyncio.Event) -> None:
        working = self._spawn(self._work_until(draining))
        self._spawn(self._renew_leases())
        try:
            await asyncio.wait([working, self._failure], return_when=asyncio.FIRST_COMPLETED)
            if self._failure.done():
                self._failure.result()
        finally:
            self._failure.cancel()
            working.cancel()
            await self._shut_down()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        job = asyncio.create_task(work)
        self._jobs.add(job)
        job.add_done_callback(self._on_job_done)
        return job

    def _on_job_done(self, job: asyncio.Task[None]) -> None:
        self._jobs.discard(job)
        if not job.cancelled() and (fault := job.exception()) and not self._failure.done():
            self._failure.set_exception(fault)

    async def _work_until(self, draining: asyncio.Event) -> None:
        claiming = self._spawn(self._claim_tasks())
        try:
            await draining.wait()
        finally:
            self._is_claiming = False
            claiming.cancel()
        if self._open_claim:
            # The claim that was cut short may have won something, which asking again finds out.
            with contextlib.suppress(Error):
                again = self._open_claim | {"waitMs": 0}
                self._start_attempts(await self._api.with_patience(0).call("Tasks/Claim", again), 0)
        await self._until_idle()

    async def _until_idle(self) -> None:
        while self._held or self._batches:
            self._slot_freed.clear()
            await self._slot_freed.wait()

    async def _shut_down(self) -> None:
        """Stops the attempts that still run, and hands their tasks back with no retry spent."""
        self._is_claiming = False
        for attempt in self._held.values():
            attempt.stop()
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._until_idle(), STOP_SECONDS)
        finally:
            self._handler.close()
            for job in self._jobs:
                job.cancel()
        if self._jobs:
            await asyncio.wait(self._jobs, timeout=STOP_SECONDS)
        # An attempt that stopped during that wait has spawned a delivery.
        for job in self._jobs:
            job.cancel()
        release = {"requestId": new_id(), "worker": self._identity, "interrupted": True}
        with contextlib.suppress(Error):
            await self._api.with_patience(1).call("Tasks/Release", release)

    async def _claim_tasks(self) -> None:
        while True:
            while self._free <= 0:
                self._slot_freed.clear()
                await self._slot_freed.wait()
            if not self._disk_space.allows_claim():
                await asyncio.sleep(0.5)
                continue
            slots, self._free = self._free, 0
            self._open_claim = {
                "requestId": new_id(),
                "worker": self._identity,
                "slots": slots,
                "waitMs": CLAIM_WAIT_MS,
            }
            answer = await self._api.call("Tasks/Claim", self._open_claim)
            self._open_claim = None
            self._start_attempts(answer, slots)

    def _start_attempts(self, answer: Message, slots: int) -> None:
        """Starts the answer's assignments in the `slots` set aside for it, and frees the rest."""
        for assignment in answer.get("assignments", ()):
            credentials = [*self._credentials, Credential("STET_TOKEN", self._api.token())]
            attempt = Attempt(self._api, assignment, self._secrets, credentials, self._disk_space)
            self._held[_key(attempt.id)] = attempt
            if self._failure.done():
                attempt.stop()
            self._spawn(self._run_attempt(attempt))
            slots -= 1
        self._free += slots
        self._slot_freed.set()

    async def _run_attempt(self, attempt: Attempt) -> None:
        try:
            self._finished.append((attempt, await attempt.run(self._handler)))
            # A batch begins on the loop's next round, and so takes all that finish in this one.
            if self._batches < MOST_BATCHES and len(self._finished) % MOST_IN_BATCH == 1:
                self._batches += 1
                self._spawn(self._deliver_results())
            # Until the result is delivered, its files may have to be sent again.
            if attempt.checkout.exists:
                await attempt.delivered.wait()
        finally:
            await attempt.checkout.remove()

    async def _deliver_results(self) -> None:
        try:
            while count := min(len(self._finished), MOST_IN_BATCH):
                await self._deliver([self._finished.popleft() for _ in range(count)])
        finally:
            self._batches -= 1
            self._slot_freed.set()

    async def _deliver(self, batch: list[Finished], may_claim: bool = True) -> None:
        request: Message = {"worker": self._identity, "results": [result for _, result in batch]}
        if self._is_claiming and may_claim and self._disk_space.allows_claim():
            request |= {"claimSlots": len(batch), "claimRequestId": new_id()}
        try:
            answer = await self._api.call("Tasks/Complete", request)
        except Error as refusal:
            if refusal.code in ("unauthenticated", "permission_denied"):
                raise
            if len(batch) > 1:
                for each in batch:
                    await self._deliver([each], may_claim)
                return
            answer = {"items": [{"code": refusal.code, "message": refusal.message}]}

        again, lacking = [], []
        for (attempt, result), item in zip(batch, answer["items"], strict=True):
            refused = Error(item["code"], item.get("message", "")) if "code" in item else None
            if refused and lacks_artifact(refused) and attempt.uploads_left:
                attempt.uploads_left -= 1
                lacking.append(attempt)
                again.append((attempt, result))
            elif refused and (replacement := self._result_after_refusal(attempt, result, refused)):
                again.append((attempt, replacement))
            else:
                self._held.pop(_key(attempt.id)).delivered.set()
        # What is sent again keeps its slot, so for that time the count can be below zero.
        self._start_attempts(answer, len(batch) - len(again))
        if again:
            self._spawn(self._deliver_later(again, lacking))

    def _result_after_refusal(
        self, attempt: Attempt, result: Message, refusal: Error
    ) -> Message | None:
        """Returns the Result to send in place of one that was refused, or None to give up."""
        if refusal.code in TRANSIENT:
            return result
        if refusal.code == "failed_precondition":
            return None
        if "ending" not in result:
            left = {"subject": result["subject"]} if "subject" in result else {}
            return attempt.refused(refusal) | left
        log.warning("The end of %r was refused: %s", attempt.task, refusal)
        return None

    async def _deliver_later(self, batch: list[Finished], lacking: list[Attempt]) -> None:
        await asyncio.sleep(0.25)
        for attempt in lacking:
            await attempt.reupload()
        await self._deliver(batch, may_claim=False)

    async def _renew_leases(self) -> None:
        while True:
            if not self._held:
                # An idle worker is known by its waiting claim, and a fleet's heartbeats add up.
                await asyncio.sleep(0.1)
                continue
            attempts = [each.id for each in self._held.values() if not each.task.cancelled]
            request = {"worker": self._identity, "attempts": attempts, "waitMs": HEARTBEAT_WAIT_MS}
            stops = (await self._api.call("Tasks/Heartbeat", request)).get("stop", ())
            for stopped in stops:
                if attempt := self._held.get(_key(stopped)):
                    attempt.stop()
            if stops:
                # Each attempt that is delivered ends a heartbeat's wait, however many there are.
                await asyncio.sleep(0.05)


def _machine_labels() -> dict[str, str]:
    """Returns the labels that `stet worker` has too, which a contract's `cohort` may name."""
    labels = {"os": platform.system().lower(), "arch": platform.machine()}
    with contextlib.suppress(OSError), open("/proc/cpuinfo", errors="replace") as facts:
        if found := re.search(r"^model name\s*:(.*)", facts.read(4096), re.MULTILINE):
            labels["cpu"] = found[1].strip()[:120]
    return labels


def _key(attempt: Message) -> tuple[object, ...]:
    return tuple(map(attempt.get, ("team", "run", "task", "visit", "attempt")))
