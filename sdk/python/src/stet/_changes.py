from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ._api import Message


@dataclass(frozen=True, kw_only=True, slots=True)
class Diff:
    """What a run, or one of its tasks, has changed."""

    id: str
    """The run's."""
    base: str = field(repr=False)
    subject: str = field(repr=False)
    """The trees before and after, for `download`."""
    files: Mapping[str, Literal["added", "modified", "removed"]]
    patch: str = field(repr=False)
    """For `git apply`."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Landing:
    """What has become of one run in a merge queue."""

    id: str
    """The run's."""
    landed: bool
    commit: str | None
    proof: str | None
    """The run that judged the merged tree."""
    reason: str | None
    """Why it has not landed."""
    queue: str
    rework: str | None
    """The later run in which the agent did the change again."""


def read_diff(diff: Message) -> Diff:
    return Diff(
        id=diff["id"],
        base=diff["base"],
        subject=diff["subject"],
        files={each["path"]: each["change"] for each in diff["files"]},
        patch=diff["patch"],
    )


def read_landing(landing: Message) -> Landing:
    return Landing(
        id=landing["id"],
        landed=landing["landed"],
        commit=landing["commit"],
        proof=landing["proof"],
        reason=landing["reason"],
        queue=landing["queue"],
        rework=landing.get("rework"),
    )
