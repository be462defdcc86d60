import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ._api import Api, Message
from ._store import fetch

Outcome = Literal["accepted", "rejected", "blocked", "exhausted", "escalated", "cancelled"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Request:
    """Something that a run asks of a person. `decide` answers it with one of its `events`."""

    id: str
    role: str
    summary: str
    prompt: Any
    events: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class Run:
    """A run as it stood when the server answered."""

    id: str
    workflow: str
    state: str
    outcome: Outcome | None
    """None while it is open."""
    reason: str
    output: Any
    """The value of the workflow's `output`, however large."""
    requests: tuple[Request, ...]
    subject: str = field(repr=False)
    """The tree under judgment, for `download`."""
    artifacts: Mapping[str, str] = field(repr=False)
    """For each task that has kept files or reports, their tree, for `download`."""
    usd: float
    tokens: int


async def read_run(api: Api, run: Message) -> Run:
    spent = run.get("spent", {})
    return Run(
        id=run["id"],
        workflow=run.get("workflow", ""),
        state=run.get("state", ""),
        outcome=run.get("outcome", "").removeprefix("OUTCOME_").lower() or None,
        reason=run.get("reason", ""),
        output=await _read_payload(api, run.get("output", {})),
        requests=tuple([await _read_request(api, each) for each in run.get("questions", ())]),
        subject=run.get("subject", ""),
        artifacts={it["name"]: it["artifacts"] for it in run.get("tasks", ()) if "artifacts" in it},
        usd=float(spent.get("usd", 0)),
        tokens=int(spent.get("tokens", 0)),
    )


async def _read_request(api: Api, question: Message) -> Request:
    return Request(
        id=question["id"],
        role=question.get("role", ""),
        summary=question.get("summary", ""),
        prompt=await _read_payload(api, question.get("prompt", {})),
        events=tuple(option["name"] for option in question.get("options", ())),
    )


async def _read_payload(api: Api, payload: Message) -> Any:
    for form, content in payload.items():
        if form.endswith("Artifact"):
            content = (await fetch(api, content["digest"]))[0].decode(errors="replace")
        if form.startswith("json"):
            return json.loads(content)
        return content.removesuffix("\n") if form == "stdoutArtifact" else content
    return None
