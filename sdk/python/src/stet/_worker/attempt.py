"""One assignment, from its brief to its result."""

import asyncio
import contextlib
import errno
import json
import math
import operator
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from .._api import Api, Message, log, new_id, to_json
from .._errors import Error, Retry
from .._protobuf import decode_brief
from .._store import MOST_REUPLOADS, PIECE_BYTES, Artifact, fetch, to_base64, upload
from .._task import Task
from .checkout import Checkout
from .credentials import Credential
from .disk_space import DiskSpace
from .masking import Mask
from .secrets import fill_secrets

# Output this short rides in the result, and costs no artifact.
INLINE_BYTES = 4096
MOST_LOGGED = 16 << 20
PROGRESS_SECONDS = 0.2
TRY_AGAIN_CODE = 75
INTERRUPTED = {"ending": "ENDING_INTERRUPTED", "detail": "it was stopped"}


class Attempt:
    """It lives on the worker's loop. Any thread may call `log`, `offer` and `spend`."""

    def __init__(
        self,
        api: Api,
        assignment: Message,
        secrets: Mapping[str, str],
        credentials: list[Credential],
        disk_space: DiskSpace,
    ) -> None:
        self.assignment = assignment
        self.id: Message = assignment["attempt"]
        self._mask = Mask(secrets.values(), credentials, assignment["token"])
        self.checkout = Checkout(assignment.get("checkout", {}), self._mask, secrets, credentials)
        self.task = Task(self)
        self.delivered = asyncio.Event()
        self.uploads_left = MOST_REUPLOADS
        self._api = api
        # A worker of the common pool finds and leaves artifacts with the attempt's team.
        self._store = api.for_team(self.id["team"]) if "team" in self.id else api
        self._secrets = secrets
        self._disk_space = disk_space
        self._has_begun = False
        self._stored: list[Artifact] = []
        self._loop = asyncio.get_running_loop()
        self._interruptible: asyncio.Task[Any] | None = None
        self._ideas: list[asyncio.Task[None]] = []
        self._progress: asyncio.Task[None] | None = None
        # These are shared with the handler's threads.
        self._lock = threading.Lock()
        self._is_over = False
        self._transcript = bytearray()
        self._usage: Message = {}

    def stop(self) -> None:
        if not self.task.cancelled and self._interruptible:
            self._interruptible.cancel()
        self.task.cancelled = True

    async def run(self, handler: Callable[[Task], Awaitable[object]]) -> Message:
        """Runs the handler, and returns a Result whose artifacts are stored."""
        try:
            result = await self._work(handler)
            return await self._finish(result)
        except Exception as fault:
            result = self._fault_ending(fault) | await self._failed_edit()
            return await self._finish(result, may_store=False)
        finally:
            self._is_over = True
            for each in (self._progress, *self._ideas):
                if each:
                    each.cancel()

    async def reupload(self) -> None:
        with contextlib.suppress(Error, OSError):
            await upload(self._store, self._stored)

    def refused(self, refusal: Error) -> Message:
        """Returns a Result that says why the first was refused, so the run waits out no lease."""
        return self._with_id_and_usage(
            self._fault_ending(Error(refusal.code, f"its result was refused: {refusal}"))
        )

    def log(self, text: str) -> None:
        line = self._mask.hide(text.removesuffix("\n").encode(errors="replace")) + b"\n"
        with self._lock:
            is_first = not self._transcript
            if len(self._transcript) < MOST_LOGGED:
                self._transcript += line[:MOST_LOGGED]
                if len(self._transcript) >= MOST_LOGGED:
                    self._transcript += b"\n[the rest of the log is left out]\n"
        if is_first:
            self._on_loop(self._begin_progress)

    def offer(self, title: str, body: str, priority: int) -> None:
        idea = {
            "requestId": new_id(),
            "title": self._mask.hide_text(title),
            "body": self._mask.hide_text(body),
            "priority": operator.index(priority),
        }
        self._on_loop(lambda: self._ideas.append(asyncio.create_task(self._send_idea(idea))))

    def spend(self, usd: float | None, tokens: dict[str, int], model: str) -> None:
        amounts: dict[str, float] = {name: operator.index(n) for name, n in tokens.items()}
        if usd is not None:
            amounts["usd"] = float(usd)
        if not all(0 <= amount < math.inf for amount in amounts.values()):
            raise ValueError("what is spent must be finite, and not negative")
        with self._lock:
            for name, amount in amounts.items():
                self._usage[name] = self._usage.get(name, 0) + amount
            if model:
                self._usage["model"] = self._mask.hide_text(model)

    async def _work(self, handler: Callable[[Task], Awaitable[object]]) -> Message:
        if self.task.cancelled:
            return dict(INTERRUPTED)
        current = self._interruptible = asyncio.current_task()
        assert current is not None
        try:
            brief = await self._prepare()
            result, output = await self._call(handler)
        except asyncio.CancelledError:
            self.task.cancelled = True
        finally:
            self._interruptible = None
        if self.task.cancelled:
            current.uncancel()
            return INTERRUPTED | await self._failed_edit()

        artifacts: list[Artifact] = []
        result["output"] = _blob(output, artifacts)
        if "exitCode" in result:
            # What failed on a full disk says nothing of the work.
            self._disk_space.check()
            result |= await self._failed_edit()
        else:
            if brief.get("save"):
                self.checkout.save(brief["save"], output)
            result |= await self.checkout.take_edit(self._store, artifacts)
        if self.checkout.exists:
            result |= await asyncio.to_thread(self.checkout.collect, artifacts, self.task.env)
        await self._upload(artifacts)
        return result

    async def _failed_edit(self) -> Message:
        """Stores the edit of an attempt that did not succeed, which is kept for a person."""
        if self._has_begun:
            # The attempt's own failure comes first.
            with contextlib.suppress(Exception):
                artifacts: list[Artifact] = []
                edit = await self.checkout.take_edit(self._store, artifacts, has_failed=True)
                await self._upload(artifacts)
                return edit
        return {}

    async def _upload(self, artifacts: list[Artifact]) -> None:
        await upload(self._store, artifacts)
        self._stored += artifacts

    async def _prepare(self) -> Message:
        self._disk_space.check()
        brief: Message = self.assignment.get("brief", {})
        if "briefArtifact" in self.assignment:
            (stored,) = await fetch(self._store, self.assignment["briefArtifact"]["digest"])
            brief = decode_brief(stored)
        plan = self.assignment.get("checkout", ())
        if "sandbox" in plan or brief.get("merge") is not None:
            raise Error(
                "unimplemented",
                "its worker is in Python, which has no `sandbox` and cannot `adopt`; "
                "give the task to a role that is not `external`",
            )
        task = self.task
        task.env = env = {it["name"]: it.get("value", "") for it in brief.get("env", ())}
        input = json.loads(brief["inputJson"]) if brief.get("inputJson") else {}
        task.input = fill_secrets(brief.get("secrets", []), self._secrets, env, input)
        await self.checkout.fill(self._store, self.assignment["subject"], brief)
        task.prompt = self.checkout.prompt_of(brief)
        return brief

    async def _call(self, handler: Callable[[Task], Awaitable[object]]) -> tuple[Message, bytes]:
        """Returns how the handler ended, in the fields of a command's Result, and its output."""
        self._has_begun = True
        try:
            return {}, self._mask.hide(_as_output(await handler(self.task)))
        except Retry as retry:
            wait_ms = int(max(0, min(retry.after, 3600)) * 1000)
            return self._exit_ending(TRY_AGAIN_CODE, str(retry)) | {"retryAfterMs": wait_ms}, b""
        except SystemExit as exiting:
            if exiting.code is None or isinstance(exiting.code, int):
                code = (exiting.code or 0) & 255
                return self._exit_ending(code, "") if code else {}, b""
            return self._exit_ending(1, str(exiting.code)), b""
        except (Exception, asyncio.CancelledError) as fault:
            # A handler may also meet the cancellation of something that it awaited.
            if self._interruptible and self._interruptible.cancelling():
                raise asyncio.CancelledError from fault
            trace = "".join(traceback.format_exception(fault))
            self.log(trace)
            log.warning("%r failed:\n%s", self.task, self._mask.hide_text(trace).rstrip())
            return self._exit_ending(1, f"it raised {type(fault).__name__}: {fault}"), b""

    def _exit_ending(self, code: int, detail: str) -> Message:
        return {"exitCode": code, "detail": self._mask.hide_text(detail)[:1000]}

    def _fault_ending(self, fault: Exception) -> Message:
        """Returns the ending for a worker's fault. All but a task's own mistakes are retried."""
        endings = {"invalid_argument": "ENDING_UNFIT", "unimplemented": "ENDING_UNEQUIPPED"}
        ending = endings.get(fault.code if isinstance(fault, Error) else "", "ENDING_LOST")
        if isinstance(fault, OSError) and fault.errno in (errno.ENOSPC, errno.EDQUOT):
            self._disk_space.note_full()
            # Another worker of the queue may have the room that this one lacks.
            ending = ending if self._has_begun else "ENDING_INTERRUPTED"
        detail = self._mask.hide_text(str(fault))[:1000]
        log.warning("%r failed: %s", self.task, detail)
        return {"ending": ending, "detail": detail}

    async def _finish(self, result: Message, may_store: bool = True) -> Message:
        # An async handler's last idea is still on its way to `_ideas`.
        await asyncio.sleep(0)
        self._is_over = True
        if self._ideas:
            await asyncio.wait(self._ideas)
        if self._progress:
            self._progress.cancel()
        if transcript := bytes(self._transcript):
            artifacts: list[Artifact] = []
            result["transcript"] = _blob(
                transcript if may_store else transcript[-INLINE_BYTES:], artifacts
            )
            await self._upload(artifacts)
        return self._with_id_and_usage(result)

    def _with_id_and_usage(self, result: Message) -> Message:
        result["attempt"] = self.id
        if self._usage:
            result["usage"] = dict(self._usage)
        return result

    def _on_loop(self, action: Callable[[], None]) -> None:
        def unless_over() -> None:
            if not self._is_over:
                action()

        # A handler's thread can outlive the loop.
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(unless_over)

    async def _send_idea(self, idea: Message) -> None:
        try:
            await self._api.for_task(self.task.token).call("Ideas/Add", idea)
        except Error as refusal:
            self.log(f"The idea `{idea['title'][:200]}` was refused: {refusal}")

    def _begin_progress(self) -> None:
        self._progress = asyncio.create_task(self._send_progress())

    async def _send_progress(self) -> None:
        api = self._api.with_patience(0)
        sent = 0
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            if data := bytes(self._transcript[sent : sent + PIECE_BYTES]):
                last = self._transcript[-200:].rstrip().rpartition(b"\n")[2]
                request = {"attempt": self.id, "offset": sent, "data": to_base64(data)}
                request["lastLine"] = last.decode(errors="ignore")
                with contextlib.suppress(Error):
                    sent = int((await api.call("Tasks/Progress", request)).get("size", 0))


def _as_output(returned: object) -> bytes:
    if returned is None:
        return b""
    if isinstance(returned, bytes):
        return returned
    return (returned if isinstance(returned, str) else to_json(returned)).encode()


def _blob(data: bytes, artifacts: list[Artifact]) -> Message:
    if len(data) <= INLINE_BYTES:
        return {"data": to_base64(data)}
    artifacts.append(Artifact.of(data))
    return {"artifact": artifacts[-1].reference()}
