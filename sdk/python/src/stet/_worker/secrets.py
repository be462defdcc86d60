"""Puts a worker's secrets where a brief asks for them."""

from collections.abc import Mapping
from typing import Any

from .._api import Message
from .._errors import Error


def fill_secrets(
    wanted: list[Message], secrets: Mapping[str, str], env: dict[str, str], input: Any
) -> Any:
    """Returns the input with its secrets in place, and puts the rest in `env`."""
    for secret in wanted:
        if not (content := secrets.get(secret["name"])):
            raise Error(
                "unimplemented",
                f"its worker has no secret `{secret['name']}`; give it to `work` under `secrets`",
            )
        if secret.get("variable"):
            env[secret["variable"]] = content
        else:
            input = _with_part(input, secret.get("path", []), content)
    return input


def _with_part(whole: Any, path: list[str], part: str) -> Any:
    if not path:
        return part
    if isinstance(whole, list):
        whole[int(path[0])] = _with_part(whole[int(path[0])], path[1:], part)
        return whole
    fields = whole or {}
    return fields | {path[0]: _with_part(fields.get(path[0]), path[1:], part)}
