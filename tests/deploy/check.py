"""Checks what `kustomize build` printed, on standard input.

check.py schemas FOLDER   holds each object against its schema, from scripts/deploy-tools
check.py reach            says which ports the network policies leave open, and to whom
check.py json             prints the objects for jq
"""

import ipaddress
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore
import yaml  # type: ignore

Object = dict[str, Any]


def closed(schema: Any) -> Any:
    """An API server refuses a key that a resource's definition lacks."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    made = {key: closed(part) for key, part in schema.items()}
    if made.get("type") == "object" and "properties" in made:
        made.setdefault("additionalProperties", "x-kubernetes-preserve-unknown-fields" in made)
    return made


def schemas_in(folder: Path) -> dict[str, list[Object]]:
    """By `API-VERSION KIND`."""
    found: dict[str, list[Object]] = {}
    for file in sorted(folder.glob("*.json")):
        whole = json.loads(file.read_text())
        if file.stem.startswith("kubernetes-"):
            for schema in whole["$defs"].values():
                for each in schema.get("x-kubernetes-group-version-kind", []):
                    name = f"{each['group']}/{each['version']} {each['kind']}".lstrip("/")
                    found.setdefault(name, []).append(schema | {"$defs": whole["$defs"]})
        elif file.stem == "ScaledObject":
            found["keda.sh/v1alpha1 ScaledObject"] = [closed(whole)]
        else:
            for each in whole["spec"]["versions"]:
                name = f"{whole['spec']['group']}/{each['name']} {file.stem}"
                found[name] = [closed(each["schema"]["openAPIV3Schema"])]
    return found


def check_schemas(objects: list[Object], folder: Path) -> int:
    known = schemas_in(folder)
    faults: set[str] = set()
    for each in objects:
        name = f"{each['kind']}/{each['metadata']['name']}"
        schemas = known.get(f"{each['apiVersion']} {each['kind']}", [])
        if not schemas:
            faults.add(f"{name}: there is no such kind in {each['apiVersion']}")
        for schema in schemas:
            for fault in jsonschema.Draft202012Validator(schema).iter_errors(each):
                cause = jsonschema.exceptions.best_match([fault])
                faults.add(f"{name}: {'.'.join(map(str, cause.absolute_path))}: {cause.message}")
    print("\n".join(sorted(faults)) or f"{len(objects)} objects fit")
    return 1 if faults else 0


def selects(selector: Object, labels: Object) -> bool:
    rules = selector.get("matchExpressions", [])
    assert all(rule["operator"] == "In" for rule in rules)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(rule["key"]) in rule["values"] for rule in rules
    )


@dataclass
class Party:
    name: str
    namespace: str | None
    labels: Object
    address: str = "10.0.0.1"


def print_reach(objects: list[Object]) -> None:
    spaces = {
        each["metadata"]["name"]: each["metadata"]["labels"]
        for each in objects
        if each["kind"] == "Namespace"
    }

    def is_peer(peer: Object, home: str | None, other: Party) -> bool:
        if block := peer.get("ipBlock"):
            address = ipaddress.ip_address(other.address)
            inside = [
                address in ipaddress.ip_network(each)
                for each in [block["cidr"], *block.get("except", [])]
            ]
            return inside[0] and not any(inside[1:])
        if other.namespace is None or not selects(peer.get("podSelector", {}), other.labels):
            return False
        if "namespaceSelector" not in peer:
            return other.namespace == home
        labels = spaces.get(other.namespace, {}) | {"kubernetes.io/metadata.name": other.namespace}
        return selects(peer["namespaceSelector"], labels)

    def lets(own: Party, way: str, other: Party, port: int) -> bool:
        policies = [
            each["spec"]
            for each in objects
            if each["kind"] == "NetworkPolicy"
            and each["metadata"]["namespace"] == own.namespace
            and selects(each["spec"]["podSelector"], own.labels)
            and way.title() in each["spec"]["policyTypes"]
        ]
        side = "to" if way == "egress" else "from"
        return not policies or any(
            any(each["port"] <= port <= each.get("endPort", each["port"]) for each in rule["ports"])
            and (side not in rule or any(is_peer(p, own.namespace, other) for p in rule[side]))
            for policy in policies
            for rule in policy.get(way, [])
        )

    pods = [
        Party(
            "{namespace}/{name}".format(**each["metadata"]),
            each["metadata"]["namespace"],
            each["spec"]["template"]["metadata"]["labels"],
        )
        for each in objects
        if each["kind"] in ("Deployment", "StatefulSet")
    ]
    callers = [Party("prometheus", "monitoring", {}), Party("stranger", "default", {})]
    services = [
        (Party("dns", "kube-system", {}), 53),
        (Party("node-dns", None, {}, "169.254.20.10"), 53),
        *((Party("metadata", None, {}, "169.254.169.254"), port) for port in (53, 80)),
        (Party("pod-identity", None, {}, "169.254.170.23"), 80),
        (Party("kafka", "kafka", {}), 9093),
        (Party("private", None, {}), 443),
        *((Party("internet", None, {}, "203.0.113.1"), port) for port in (53, 80, 443)),
    ]
    ports = [(pod, port) for pod in pods for port in (7838, 9464)]
    for caller in sorted(pods, key=lambda each: each.name) + callers:
        reached = [
            f"{other.name}:{port}"
            for other, port in ports + (services if caller in pods else [])
            if lets(caller, "egress", other, port) and lets(other, "ingress", caller, port)
        ]
        print(caller.name, "->", " ".join(reached) or "nothing")


def main() -> int:
    objects = list(yaml.load_all(sys.stdin, yaml.CSafeLoader))
    if sys.argv[1] == "schemas":
        return check_schemas(objects, Path(sys.argv[2]))
    if sys.argv[1] == "reach":
        print_reach(objects)
    else:
        print("\n".join(map(json.dumps, objects)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
