"""The private network that `isolated` lays out."""

import os
import subprocess
import sys
from pathlib import Path

HUB = "127.1.0.100"
NODES = (1, 2, 3)


def is_entered() -> bool:
    return "STET_ISOLATED" in os.environ


def enter() -> None:
    """Starts this program afresh, inside the network."""
    isolated = str(Path(__file__).with_name("isolated"))
    os.execv(isolated, [isolated, sys.executable, "-u", *sys.argv])


def address(node: int) -> str:
    return f"127.1.0.{node}"


def inside(node: int) -> list[str]:
    """What goes before a command to run it on a node's side of its link."""
    return ["nsenter", f"--net=/run/netns/node{node}"]


def set_link(node: int, *, up: bool) -> None:
    subprocess.run(["ip", "link", "set", f"node{node}", "up" if up else "down"], check=True)
