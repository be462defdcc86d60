"""A caller that writes down all that it is told."""

import secrets
from collections.abc import Sequence
from pathlib import Path

import api
from api import Json, Refusal
from history import Change, History, Read, Sighting
from waiting import until

WORKFLOWS = Path(__file__).with_name("workflows")


def new_signal(run: str) -> Json:
    return {"requestId": secrets.token_hex(8), "run": run, "event": "add"}


class Client:
    def __init__(self, urls: Sequence[str], history: History) -> None:
        self._urls = urls
        self._history = history

    def only(self, urls: Sequence[str]) -> "Client":
        return Client(urls, self._history)

    def start(self, workflow: str, run: str) -> None:
        definition = api.definition(WORKFLOWS / f"{workflow}.yaml")
        request: Json = {"requestId": f"start-{run}", "id": run, "definition": definition}
        node, _ = api.persist(self._urls, "Runs/Start", request)
        self._acknowledged(Change(node, run, request["requestId"], 1))

    def signal(self, request: Json) -> None:
        node, answer = api.persist(self._urls, "Runs/Signal", request)
        self._signalled(node, request, answer)

    def signal_once(self, node: str, request: Json, timeout: float) -> Refusal | None:
        """One try on one node. Gives the refusal, if it is one that a caller should retry."""
        try:
            answer = api.call(node, "Runs/Signal", request, timeout)
        except Refusal as refusal:
            if not refusal.is_retryable:
                raise
            return refusal
        self._signalled(node, request, answer)
        return None

    def get(self, run: str) -> Json:
        known = self._history.latest(run)
        node, answer = api.persist(self._urls, "Runs/Get", {"run": run})
        self._history.note(Read(node, run, known, int(answer["run"]["sequence"])))
        return dict(answer["run"])

    def await_end(self, run: str) -> None:
        until(f"{run} has ended", lambda: "outcome" in self.get(run), pause=0.2)

    def whole_log(self, run: str) -> list[Json]:
        events: list[Json] = []
        while page := self._log_page(run, after=len(events)):
            events += page
        return events

    def _log_page(self, run: str, after: int) -> list[Json]:
        known = self._history.latest(run)
        node, answer = api.persist(self._urls, "Runs/Log", {"run": run, "after": after})
        entries = answer.get("entries", [])
        for entry in entries:
            self._history.note(Sighting(node, run, int(entry["event"]["sequence"]), entry["hash"]))
        # A page may stop short, so only an empty one says where the log ends.
        if not entries:
            self._history.note(Read(node, run, known, after))
        return [entry["event"] for entry in entries]

    def _signalled(self, node: str, request: Json, answer: Json) -> None:
        sequence = int(answer["sequence"])
        self._acknowledged(Change(node, request["run"], request["requestId"], sequence))

    def _acknowledged(self, change: Change) -> None:
        """Notes a change, and reads it back from another node."""
        self._history.note(change)
        elsewhere = self.only([url for url in self._urls if url != change.node])
        elsewhere.get(change.run)
        elsewhere._log_page(change.run, after=change.sequence - 1)
