"""Writes src/stet/_generated/, which is all that the SDK takes from schemas/. It needs protoc.

    "$(scripts/sdk)/bin/python" sdk/python/generate.py

The files are committed, so that pip needs neither protoc nor the rest of the repository.
tests/test_generated.py fails while they are out of date.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2  # type: ignore

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"
OUTPUT = Path(__file__).parent / "src/stet/_generated"
MESSAGES = ("Brief", "Definition")


def descriptors() -> bytes:
    """Returns a FileDescriptorSet of MESSAGES and the types that they use, without options."""
    with tempfile.NamedTemporaryFile() as compiled:
        sources = sorted(SCHEMAS.glob("stet/v1/*.proto"))
        subprocess.run(["protoc", "-I", SCHEMAS, "-o", compiled.name, *sources], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(compiled.read()).file
    messages = {each.name: each for file in files for each in file.message_type}
    enums = {each.name: each for file in files for each in file.enum_type}
    result = descriptor_pb2.FileDescriptorSet()
    subset = result.file.add(name="stet/v1/sdk.proto", package="stet.v1", syntax="proto3")
    names = list(MESSAGES)
    for name in names:
        if name in enums:
            subset.enum_type.append(enums[name])
            continue
        for field in all_fields(messages[name]):
            field.ClearField("options")
            used = field.type_name.removeprefix(".stet.v1.").partition(".")[0]
            if used and used not in names:
                names.append(used)
        subset.message_type.append(messages[name])
    return bytes(result.SerializeToString())


def all_fields(message: Any) -> Iterator[Any]:
    yield from message.field
    for nested in message.nested_type:
        yield from all_fields(nested)


def workflow_keys() -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each place in a workflow, such as `states.*.tasks`, with each schema that it has.

    A list's items are at the list's own place. Where a definition recurs, the schema is
    `{"recurs": PLACE}`, with the place of the outer one.
    """
    schema = json.loads((SCHEMAS / "workflow.schema.json").read_text())

    def walk(node: Any, place: str, outer: dict[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
        if not isinstance(node, dict):
            return
        yield place, node
        if (reference := node.get("$ref")) in outer:
            yield place, {"recurs": outer[reference]}
        elif reference:
            definition = schema["definitions"][reference.rpartition("/")[2]]
            yield from walk(definition, place, outer | {reference: place})
        for keyword in ("allOf", "anyOf", "oneOf", "items", "then", "else"):
            branches = node.get(keyword)
            for branch in branches if isinstance(branches, list) else [branches]:
                yield from walk(branch, place, outer)
        keys = node.get("properties", {}) | {"*": node.get("additionalProperties")}
        for key, inner in keys.items():
            yield from walk(inner, f"{place}.{key}" if place else key, outer)

    return walk(schema, "", {})


def path_keys() -> bytes:
    """Returns, in JSON, the `x-path` of each place that has one, and the places that recur."""
    places = list(workflow_keys())
    kinds = {place: node["x-path"] for place, node in places if "x-path" in node}
    recurs = {
        place: node["recurs"]
        for place, node in places
        if "recurs" in node and any(each.startswith(node["recurs"] + ".") for each in kinds)
    }
    return json.dumps({"kinds": kinds, "recurs": recurs}, indent=2, sort_keys=True).encode() + b"\n"


FILES = {"messages.binpb": descriptors, "path_keys.json": path_keys}

if __name__ == "__main__":
    for file_name, generate in FILES.items():
        (OUTPUT / file_name).write_bytes(generate())
