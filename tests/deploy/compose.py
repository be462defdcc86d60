"""Stands in for `docker compose up`, `exec` and `down`. The real Compose reads the file."""

import json
import re
import subprocess
import sys
from pathlib import Path

import containers
from containers import Container, Object, address_of, detach, folder, image_of


def up(services: Object, name: str) -> None:
    service, box = services[name], Container(name)
    for other in service.get("depends_on", {}):
        up(services, other)
    if not box.has_started():
        build = service["build"]
        mounts = [(folder("volumes", v["source"]), v["target"], False) for v in service["volumes"]]
        for number, each in enumerate(service["tmpfs"]):
            mounts.append((folder("containers", name, str(number)), each.split(":")[0], False))
        box.start(
            image_of(Path(build["context"], build["dockerfile"]), build["target"]),
            service["command"],
            {k: v for k, v in service.get("environment", {}).items() if v is not None},
            mounts,
            [
                (address_of(other), other)
                for other in services
                if services[other]["networks"].keys() & service["networks"].keys()
            ],
            service["read_only"],
        )
        for port in service.get("ports", []):
            ends = [port["host_ip"], port["published"], box.address, str(port["target"])]
            detach([sys.executable, containers.__file__, *ends], containers.STATE / "ports.log")
    box.expect("running", box.log.read_text)
    if "healthcheck" in service:
        test = service["healthcheck"]["test"][1:]
        quiet = subprocess.DEVNULL
        box.expect("healthy", lambda: box.run(test, stdout=quiet, stderr=quiet) == 0)


def down(services: Object) -> None:
    for name in sorted(services, key=lambda each: "depends_on" not in services[each]):
        parts = re.findall(r"(\d+)([ms])", services[name]["stop_grace_period"])
        Container(name).terminate()
        Container(name).await_end(sum(int(n) * (60 if unit == "m" else 1) for n, unit in parts))


def main() -> int:
    config = subprocess.check_output(["docker-compose", "config", "--format", "json"])
    services = json.loads(config)["services"]
    match sys.argv[1:]:
        case ["compose", "up", "--wait", *names]:
            for name in names or services:
                up(services, name)
        case ["compose", "exec", "-T", name, *command]:
            return Container(name).run(command)
        case ["compose", "down"]:
            down(services)
        case _:
            sys.exit(f"the stand-in has no `docker {' '.join(sys.argv[1:])}`")
    return 0


if __name__ == "__main__":
    sys.exit(main())
