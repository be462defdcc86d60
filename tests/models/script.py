"""What the model is to answer. README.md describes the form."""

import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Usage:
    """`input` leaves out the cache's tokens, and `output` includes `reasoning`."""

    input: int = 100
    output: int = 10
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0

    @property
    def all_input(self) -> int:
        return self.input + self.cache_read + self.cache_write


@dataclass
class Step:
    when: str = ""
    anywhere: str = ""
    times: int | str = 1

    text: str = ""
    tool: str = ""
    input: Json | str = field(default_factory=dict)
    shell: str = ""
    refusal: str = ""
    stop: str = ""
    model: str = ""
    usage: Usage | None = field(default_factory=Usage)

    status: int = 200
    error: str = ""
    message: str = "The script says to fail."
    headers: Json = field(default_factory=dict)
    body: Json | str | None = None
    cut: bool = False

    delay: float = 0
    until: str = ""
    hang: bool = False


def read_step(fields: Json) -> Step:
    if "json" in fields:
        fields["text"] = json.dumps(fields.pop("json"))
    if fields.get("usage") is not None:
        fields["usage"] = Usage(**fields["usage"])
    return Step(**fields)


def read_steps(source: str) -> Iterator[Step]:
    source = re.sub(r"(?m)^\s*#.*$", "", source)
    while source := source.lstrip():
        value, end = json.JSONDecoder().raw_decode(source)
        yield from map(read_step, value if isinstance(value, list) else [value])
        source = source[end:]


def text_of(value: object) -> str:
    """The words in some messages, whichever API's shape they have."""
    if isinstance(value, dict):
        return text_of([value.get(key) for key in ("content", "text", "output")])
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


def messages_of(request: Json) -> list[Json]:
    messages = request.get("messages") or request.get("input") or []
    return [{"content": messages}] if isinstance(messages, str) else list(messages)


def prompt_of(request: Json) -> str:
    """All that was said since the model last spoke."""
    fresh: list[Json] = []
    for message in messages_of(request):
        is_models = message.get("role") == "assistant" or message.get("type", "").endswith("_call")
        fresh = [] if is_models else [*fresh, message]
    return text_of(fresh)


def filled(step: Step, groups: dict[str, str]) -> Step:
    """Puts what the named groups of `when` have found into the tool's input."""
    written = json.dumps(step.input)
    for name, found in groups.items():
        written = written.replace(f"<{name}>", json.dumps(found)[1:-1])
    return replace(step, input=json.loads(written))


class Script:
    def __init__(self, file: Path) -> None:
        self._steps = list(read_steps(file.read_text()))
        self._lock = threading.Lock()

    def take(self, request: Json) -> Step:
        """Uses up the first step that fits."""
        prompt = prompt_of(request)
        everything = text_of([request.get("system"), request.get("instructions")])
        everything += "\n" + text_of(messages_of(request))
        with self._lock:
            for step in self._steps:
                found = re.search(step.when, prompt)
                if found and re.search(step.anywhere, everything) and step.times:
                    if isinstance(step.times, int):
                        step.times -= 1
                    return filled(step, found.groupdict(""))
        return Step(status=400, message="The script has no answer to this request.")
