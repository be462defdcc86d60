from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._worker.attempt import Attempt


class Task:
    """One attempt at a task, as its handler sees it. No method waits, so none is awaited."""

    run: str
    name: str
    role: str
    visit: int
    attempt: int
    key: str
    """The same for each retry of a visit or a pairing: an idempotency key for effects outside."""
    nonce: str
    """This attempt's own, for the reports that must show it."""
    token: str
    """For a client that acts as this task, on its own run and its own mail."""
    usd_cap: float | None
    """An agent's share of the money that is left, if there is a limit."""
    prompt: str
    """With the role's instructions, and the files of `read`."""
    input: Any
    env: Mapping[str, str]
    cancelled: bool
    """Whether its result is no longer wanted. A plain handler should look now and then."""

    def __init__(self, attempt: "Attempt") -> None:
        self._attempt = attempt
        assignment = attempt.assignment
        self.run = attempt.id["run"]
        self.name = attempt.id["task"]
        self.role = assignment["role"]
        self.visit = attempt.id.get("visit", 0)
        self.attempt = attempt.id["attempt"]
        self.key = assignment["key"]
        self.nonce = assignment["nonce"]
        self.token = assignment["token"]
        self.usd_cap = assignment.get("adapter", {}).get("usdCap")
        self.cancelled = False

    def __repr__(self) -> str:
        return f"<Task {self.name} of {self.run}, visit {self.visit}, attempt {self.attempt}>"

    @property
    def folder(self) -> Path:
        """The subject, or a pairing's tree. Edits, reports and kept files are taken from here."""
        return self._attempt.checkout.folder("work")

    @property
    def files(self) -> Path:
        """The workflow's `files`."""
        return self._attempt.checkout.folder("files")

    @property
    def artifacts(self) -> Path:
        """A folder for each task under `gets`, with what it kept."""
        return self._attempt.checkout.folder("artifacts")

    def log(self, text: object) -> None:
        """Adds a line to what `stet output` shows, as the task works and afterwards."""
        self._attempt.log(str(text))

    def idea(self, title: str, body: str = "", *, priority: int = 0) -> None:
        """Offers the run something that is worth doing, and is not the task at hand."""
        self._attempt.offer(title, body, priority)

    def spend(
        self,
        *,
        usd: float | None = None,
        input_tokens: int = 0,
        cached_input_tokens: int = 0,
        cache_write_tokens: int = 0,
        hour_cache_write_tokens: int = 0,
        output_tokens: int = 0,
        model: str = "",
    ) -> None:
        """Adds to what this attempt has cost, which counts however it ends."""
        tokens = {
            "inputTokens": input_tokens,
            "cachedInputTokens": cached_input_tokens,
            "outputTokens": output_tokens,
        }
        # An older server refuses a result that has these.
        newer = {
            "cacheWriteTokens": cache_write_tokens,
            "hourCacheWriteTokens": hour_cache_write_tokens,
        }
        self._attempt.spend(usd, tokens | {name: n for name, n in newer.items() if n}, model)
