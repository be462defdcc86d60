import asyncio
import os
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from . import _trees as trees
from ._api import Api, Message, StrPath, new_id, to_json
from ._changes import Diff, Landing, read_diff, read_landing
from ._errors import Error, invalid
from ._program import run_program
from ._protobuf import hidden_folders
from ._runs import Request, Run, read_run
from ._store import MOST_REUPLOADS, Artifact, fetch, lacks_artifact, upload
from ._task import Task
from ._worker.worker import Worker
from ._workflows import Workflow
from ._workspace import pack_base

# Short enough to notice a frozen node.
POLL_MS = 15_000
# Each open call has a connection. The two are counted apart, so that waiting holds up no change.
MOST_POLLS = 500
MOST_CALLS = 100


class AsyncClient:
    """A connection to Stet, for one event loop.

    What is not given comes from STET_SERVER, STET_TOKEN or STET_TOKEN_FILE, STET_TEAM and
    STET_CA_FILE. With no server it is the local one. While the server is away, a call is sent
    again for `patience` seconds.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        team: str | None = None,
        ca_file: StrPath | None = None,
        patience: float = 30,
    ) -> None:
        self._api = Api(server, token, team, ca_file, patience)
        self._polls = asyncio.Semaphore(MOST_POLLS)
        self._calls = asyncio.Semaphore(MOST_CALLS)
        self._definitions: set[str] = set()
        self._draining = asyncio.Event()

    async def start(
        self,
        workflow: StrPath,
        inputs: Mapping[str, Any] | None = None,
        *,
        id: str = "",
        workspace: StrPath | None = None,
        priority: int = 0,
    ) -> Run:
        """Starts a run. The same `id` with the same request gives the run that has it.

        `workflow` is a file if it is a path, has a slash or ends in .yaml, .yml or .json. Otherwise
        it is published, as `NAME` or `NAME@VERSION`.
        """
        return await self._read_run(
            await self._start(workflow, inputs, id, workspace, priority, False)
        )

    async def run(
        self,
        workflow: StrPath,
        inputs: Mapping[str, Any] | None = None,
        *,
        id: str = "",
        workspace: StrPath | None = None,
        priority: int = 0,
    ) -> Run:
        """Starts a run as `start` does, and waits for its end, whatever the outcome."""
        run = await self._start(workflow, inputs, id, workspace, priority, True)
        return await (self._read_run(run) if "outcome" in run else self.wait(run["id"]))

    async def get(self, run: Run | str) -> Run:
        """Gives a run as it stands now."""
        return await self._read_run((await self.call("Runs/Get", {"run": _id_of(run)}))["run"])

    async def wait(
        self,
        run: Run | str,
        *,
        until: Callable[[Run], object] | None = None,
        timeout: float | None = None,
    ) -> Run:
        """Waits for a run to end, or for `until` to hold. Past `timeout`, raises TimeoutError."""
        request: Message = {"run": _id_of(run), "untilEnd": until is None}
        end = None if timeout is None else time.monotonic() + timeout
        while True:
            left_ms = POLL_MS if end is None else int((end - time.monotonic()) * 1000)
            request["waitMs"] = max(0, min(left_ms, POLL_MS))
            answer = (await self.call("Runs/Watch", request))["run"]
            seen = await self._read_run(answer)
            if seen.outcome or (until and until(seen)):
                return seen
            if left_ms <= 0:
                raise TimeoutError(f"the run {seen.id} is still in `{seen.state}`")
            request["after"] = answer["sequence"]

    async def signal(self, run: Run | str, event: str, data: Any = None) -> None:
        """Sends a named event. Expressions read `data` as `event`."""
        await self._change("Runs/Signal", run=_id_of(run), event=event, dataJson=_json(data))

    async def decide(
        self,
        request: Request | str,
        event: str,
        data: Any = None,
        *,
        reason: str = "",
        brief: str = "",
        take: Iterable[str] = (),
    ) -> None:
        """Answers a request, as `stet decide` does. `take` names open ideas of the run."""
        await self._change(
            "Inbox/Decide",
            question=_id_of(request),
            event=event,
            dataJson=_json(data),
            reason=reason,
            brief=brief,
            take=_names(take),
        )

    async def cancel(self, run: Run | str, reason: str = "") -> None:
        """Asks a run to stop. It ends once its workers have stopped its tasks."""
        await self._change("Runs/Cancel", run=_id_of(run), reason=reason)

    async def download(self, tree: str, folder: StrPath) -> None:
        """Writes a run's `subject`, or one of its `artifacts`, into a new or empty folder."""
        if Path(folder).exists() and any(Path(folder).iterdir()):
            raise invalid(f"{folder} is not empty; name a new folder")
        await trees.download(self._api, tree, Path(folder), mode=0o700)

    async def diff(
        self,
        run: Run | str,
        *,
        task: str = "",
        visit: int | None = None,
        attempt: int | None = None,
    ) -> Diff:
        """Gives a run's changes, or the latest edit of one `task`, as `stet diff` does."""
        if not _id_of(run):
            raise invalid("name the run whose changes you want")
        numbers = {"visit": visit, "attempt": attempt}
        options = {"task": task} | {name: str(n) for name, n in numbers.items() if n is not None}
        (diff,) = await run_program(self._api, "diff", options, [_id_of(run)])
        return read_diff(diff)

    async def verify(
        self,
        revision: str = "",
        *,
        base: str,
        folder: StrPath = ".",
        inputs: Mapping[str, Any] | None = None,
        id: str = "",
        priority: int = 0,
        summary: StrPath | None = None,
        work: bool = False,
        slots: int = 8,
        offers: Iterable[str] = (),
        labels: Mapping[str, str] | None = None,
        pass_env: Iterable[str] = (),
        secret_env: Iterable[str] = (),
    ) -> Run:
        """Judges a branch, or else the working tree, of the repository that `folder` is in.

        It does so as `stet verify` does, and gives the ended run, whatever its outcome.
        """
        options = _worker_options(work, slots, offers, labels, pass_env, secret_env) | {
            "base": base,
            # With a file of inputs, `request` would not default to the commits' titles.
            "input": _settings(inputs),
            "id": id,
            "priority": priority,
            "summary": summary and os.path.abspath(summary),
        }
        revisions = [revision] if revision else []
        (run,) = await run_program(self._api, "verify", options, revisions, folder)
        return await self.get(run["id"])

    async def land(
        self,
        runs: Run | str | Iterable[Run | str],
        *,
        onto: str = "",
        folder: StrPath = ".",
        withdraw: bool = False,
        work: bool = False,
        slots: int = 8,
        offers: Iterable[str] = (),
        labels: Mapping[str, str] | None = None,
        pass_env: Iterable[str] = (),
        secret_env: Iterable[str] = (),
    ) -> list[Landing]:
        """Merges accepted runs into a branch of the repository that `folder` is in.

        It does so as `stet land` does, and tells of each run, whether it has landed or not.
        """
        ids = [_id_of(each) for each in ([runs] if isinstance(runs, Run | str) else runs)]
        if not ids:
            return []
        options = _worker_options(work, slots, offers, labels, pass_env, secret_env)
        options |= {"onto": onto, "withdraw": withdraw}
        return list(map(read_landing, await run_program(self._api, "land", options, ids, folder)))

    async def call(self, method: str, request: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Calls any method of the API, such as `Runs/List`, in its JSON form."""
        message = dict(request or {})
        async with self._polls if message.get("waitMs") else self._calls:
            return await self._api.call(method, message)

    async def work(
        self,
        queue: str | Iterable[str],
        handler: Callable[[Task], object],
        *,
        slots: int = 8,
        offers: Iterable[str] = (),
        labels: Mapping[str, str] | None = None,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        """Does the tasks of one queue or several, `slots` at a time, until `drain` is called.

        A plain `handler` runs in a thread, and an async one on the loop. What it returns is the
        task's output. It outlasts any outage, but raises Error if its token is refused.
        """
        if slots < 1:
            raise invalid("a worker needs at least one slot")
        worker = Worker(
            self._api, _names(queue), handler, slots, _names(offers), labels or {}, secrets or {}
        )
        await worker.serve(self._draining)

    def drain(self) -> None:
        """Has every `work` of this client take no more tasks, finish those in hand, and return."""
        self._draining.set()

    async def close(self) -> None:
        """Closes the idle connections."""
        self._api.close_idle()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _change(self, method: str, **fields: object) -> None:
        await self.call(method, {"requestId": new_id(), **fields})

    async def _read_run(self, run: Message) -> Run:
        async with self._calls:
            return await read_run(self._api, run)

    async def _start(
        self,
        workflow: StrPath,
        inputs: Mapping[str, Any] | None,
        id: str,
        workspace: StrPath | None,
        priority: int,
        waits: bool,
    ) -> Message:
        request: Message = {"requestId": new_id(), "id": id}
        if priority:
            request["priority"] = priority
        request["inputJson"] = to_json(dict(inputs or {}))
        async with self._calls:
            fields, sent = await self._upload_inputs(
                workflow, None if workspace is None else Path(workspace)
            )
        request |= fields
        # A start must not queue behind the runs that are awaited already.
        if waits and not self._polls.locked():
            request["waitMs"] = POLL_MS
        tries_left = MOST_REUPLOADS
        while True:
            try:
                run: Message = (await self.call("Runs/Start", request))["run"]
                return run
            except Error as refusal:
                if not (tries_left and sent and lacks_artifact(refusal)):
                    raise
            tries_left -= 1
            # Packing anew could give another request, for which its id would not do.
            async with self._calls:
                await upload(self._api, sent)

    async def _upload_inputs(
        self, workflow: StrPath, workspace: Path | None
    ) -> tuple[Message, list[Artifact]]:
        """Uploads what a start needs. Returns the request's fields for it, and its artifacts."""
        definitions: list[Artifact] = []
        artifacts: list[Artifact] = []
        fields: Message = {}
        reports: list[str] = []
        hidden: list[Path] = []
        if _is_file(workflow):
            flow = Workflow(Path(workflow))
            definition, files = (
                await asyncio.to_thread(flow.pack, artifacts)
                if flow.has_files
                else flow.pack(artifacts)
            )
            definitions.append(definition)
            if definition.digest not in self._definitions:
                await upload(self._api, [definition])
                self._definitions.add(definition.digest)
            fields = {"definitionDigest": definition.digest, "files": files}
            workspace, reports = workspace or flow.workspace, flow.reports
        elif workspace:
            fields["named"], hidden = await self._find_published(str(workflow))
        else:
            fields["named"] = workflow
        if workspace:
            fields |= await asyncio.to_thread(pack_base, workspace, reports, hidden, artifacts)
        await upload(self._api, artifacts)
        return fields, definitions + artifacts

    async def _find_published(self, named: str) -> tuple[str, list[Path]]:
        """Returns a published workflow as `NAME@VERSION`, and the folders that it hides."""
        found = (await self.call("Catalog/List", {"name": named}))["workflows"][0]
        (definition,) = await fetch(self._api, found["definition"])
        hidden = [Path(os.fsdecode(each)) for each in hidden_folders(definition)]
        return f"{found['name']}@{found['version']}", hidden


def _is_file(workflow: StrPath) -> bool:
    if not isinstance(workflow, str):
        return True
    return "/" in workflow or workflow.endswith((".yaml", ".yml", ".json"))


def _id_of(named: Run | Request | str) -> str:
    return named if isinstance(named, str) else named.id


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _worker_options(
    work: bool,
    slots: int,
    offers: Iterable[str],
    labels: Mapping[str, str] | None,
    pass_env: Iterable[str],
    secret_env: Iterable[str],
) -> dict[str, object]:
    return {
        "work": work,
        "slots": str(slots),
        "offers": _names(offers),
        "label": _settings(labels),
        "pass-env": _names(pass_env),
        "secret": _names(secret_env),
    }


def _settings(values: Mapping[str, Any] | None) -> list[str]:
    settings = []
    for name, value in (values or {}).items():
        if "=" in name:
            raise invalid(f"the name `{name}` cannot hold a `=`")
        settings.append(f"{name}={value if isinstance(value, str) else to_json(value)}")
    return settings


def _json(data: Any) -> str:
    return "" if data is None else to_json(data)
