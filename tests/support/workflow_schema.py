#!/usr/bin/python3
"""Holds a JSON Schema for workflows to the loader, and prints only what is wrong.

workflow_schema.py SCHEMA fits FILE...  checks workflows, and those in Markdown pages
workflow_schema.py SCHEMA probe         compares its keys and words with those of `stet check`
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore
import yaml  # type: ignore

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads(Path(sys.argv[1]).read_text())
# It is near no real word, so the loader answers with the whole list.
NONSENSE = "z" * 30

# Makes a workflow that has the given value in one place.
Wrap = Callable[[Any], Any]


def misfits(schema: Any, value: Any) -> list[Any]:
    whole = {**schema, "definitions": SCHEMA["definitions"]}
    return list(jsonschema.Draft7Validator(whole).iter_errors(value))


def fits(files: list[str]) -> None:
    # In YAML 1.2, `on` is a word.
    yaml.CSafeLoader.yaml_implicit_resolvers.pop("o")
    found = 0
    for file in files:
        text = Path(file).read_text()
        blocks = re.findall(r"^```yaml\n(.*?)^```", text, re.M | re.S)
        for block in blocks if file.endswith(".md") else [text]:
            if re.search(r"^stet: 1$", block, re.M):
                found += 1
                for error in misfits(SCHEMA, yaml.load(block, yaml.CSafeLoader)):
                    cause = jsonschema.exceptions.best_match([error])
                    print(f"{file}: {'.'.join(map(str, cause.absolute_path))}: {cause.message}")
    if not found:
        print("none of these is a workflow")


def places(node: Any, path: str, wrap: Wrap, within: str) -> Iterator[tuple[str, Any, Wrap]]:
    """Each closed set of keys or words in the schema. `within` has the definitions on the way."""
    if "$ref" in node and f"{node['$ref']} " not in within:
        target = SCHEMA["definitions"][node["$ref"].split("/")[-1]]
        yield from places(target, path, wrap, f"{within}{node['$ref']} ")
    if "enum" in node or node.get("additionalProperties") is False:
        yield path, node, wrap
    for branch in node.get("allOf", []) + node.get("anyOf", []):
        yield from places(branch, path, wrap, within)
    for key, inner in node.get("properties", {}).items():
        yield from places(inner, f"{path}.{key}", under(wrap, key, {}), within)
    if isinstance(inner := node.get("additionalProperties"), dict):
        yield from places(inner, f"{path}.*", under(wrap, "some", {}), within)
    if "then" in node:
        for use in node["if"]["properties"]["use"]["enum"]:
            inner = node["then"]["properties"]["with"]
            yield from places(
                inner, f"{path}[{use}].with", under(wrap, "with", {"use": use}), within
            )


def under(wrap: Wrap, key: str, beside: dict[str, str]) -> Wrap:
    return lambda value: wrap({**beside, key: value})


def complaints(workflow: Any) -> str:
    Path("probe.json").write_text(json.dumps(workflow, indent=1))
    checked = subprocess.run(["stet", "check", "probe.json", "--json"], capture_output=True)
    return "\n".join(each["message"] for each in json.loads(checked.stdout)["problems"])


def listed(said: str) -> set[str]:
    found = re.search(rf"{NONSENSE}.*; use (.*)", said)
    return set(re.findall("`(.*?)`", found[1])) if found else set()


def probed(wrap: Wrap, known: set[str]) -> set[str]:
    """For a list too long for a message: tries as a key each word that the loader's code quotes."""
    sources = [*ROOT.glob("core/workflow/**/*.cpp"), ROOT / "core/value/schema.cpp"]
    words = known.union(*(re.findall(r'"([\w$]+)"', each.read_text()) for each in sources))
    said = complaints(wrap(dict.fromkeys(words, "some")))
    refusal = r"has no key `(.*?)`|^`(.*?)` is not (?:supported|a JSON Schema keyword)"
    return words - {"".join(each) for each in re.findall(refusal, said, re.M)}


def compare(path: str, what: str, schema: set[str], loader: set[str]) -> None:
    for side, extra in ("schema", schema - loader), ("loader", loader - schema):
        if extra:
            print(f"{path or '.'}: only the {side} {what} {', '.join(sorted(extra)[:10])}")


def probe() -> None:
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    seen = set()
    for path, node, wrap in places(SCHEMA, "", lambda value: value, ""):
        # One place is enough for a definition, unless the loader goes by the role's `use`.
        if id(node) in seen and not path.endswith(".with"):
            continue
        seen.add(id(node))
        if "enum" in node:
            compare(path, "takes", set(node["enum"]), listed(complaints(wrap(NONSENSE))))
            continue
        keys = set(node["properties"])
        said = complaints(wrap({NONSENSE: 1}))
        compare(path, "takes", keys, listed(said) or probed(wrap, keys))
        section = re.search(rf"^(.*) has no key `{NONSENSE}", said, re.M)
        needs = re.findall(rf"^{section[1]} needs `(.*?)`", said, re.M) if section else []
        required = {each.message.split("'")[1] for each in misfits(node, {})}
        compare(path, "needs", required, set(needs))
        for key in keys:
            if "description" not in node["properties"][key]:
                print(f"{path}.{key} has no description")


if __name__ == "__main__":
    if sys.argv[2] == "fits":
        fits(sys.argv[3:])
    else:
        probe()
