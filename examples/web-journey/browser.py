"""Drives headless Chromium over its DevTools pipe, with the standard library alone."""

import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NoReturn

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--allow-pre-commit-input",  # Or a click soon after loading may be dropped.
    "--disable-gpu",
    "--no-first-run",
    "--password-store=basic",
    # The page is a file, so the browser has no use for the network.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
NO_DESKTOP = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}


def give_up(reason: str, code: int) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(code)


class Tab:
    """One tab, whose console goes to standard output."""

    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self.commands, self.replies = commands, replies
        self.unread = b""
        self.last_id = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Runtime.enable")

    def visit(self, url: str) -> None:
        self.call("Page.navigate", url=url)
        self.wait_for("Page.loadEventFired")
        self.settle()

    def click(self, selector: str) -> None:
        """Clicks where the element is. As with a finger, whatever lies on top gets the click."""
        element = f"document.querySelector({json.dumps(selector)})"
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for step in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **centre)
        self.settle()

    def save_screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def start_trace(self) -> None:
        categories = ["devtools.timeline", "blink.user_timing"]
        config = {"includedCategories": categories, "excludedCategories": ["*"]}
        self.call("Tracing.start", traceConfig=config)

    def save_trace(self, path: Path) -> None:
        self.call("Tracing.end")
        self.wait_for("Tracing.tracingComplete")
        parts = [
            e["params"]["value"] for e in self.events if e["method"] == "Tracing.dataCollected"
        ]
        path.write_text(json.dumps({"traceEvents": [each for part in parts for each in part]}))

    def settle(self) -> None:
        """Waits for a frame to be drawn. Unlike a sleep, that holds on a machine of any speed."""
        self.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def call(self, method: str, **params: Any) -> Any:
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(command).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def wait_for(self, method: str) -> None:
        while not (found := [each for each in self.events if each["method"] == method]):
            self.receive()
        self.events.remove(found[0])

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            if not (more := self.replies.read(1 << 16)):
                raise BrokenPipeError
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Runtime.consoleAPICalled":
            print(*(each.get("value") for each in message["params"]["args"]), flush=True)
        elif "method" in message:
            self.events.append(message)
        return message


@contextmanager
def headless_chromium(width: int, height: int) -> Iterator[Tab]:
    program = shutil.which(os.getenv("CHROMIUM", "chromium"))
    if not program:
        give_up("Chromium was not found. Install it, or set CHROMIUM to its path.", 127)
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        tempfile.TemporaryFile("a+", errors="replace") as log,
    ):
        command = [program, *FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # It does not start as root otherwise.
        # It reads commands from descriptor 3, replies on 4, and exits when they are closed.
        with subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
            env=os.environ | NO_DESKTOP | {"XDG_CONFIG_HOME": profile},
        ) as process:
            assert process.stdin and process.stdout
            try:
                tab = Tab(process.stdin, process.stdout)
                size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
                tab.call("Emulation.setDeviceMetricsOverride", **size)
                yield tab
            except BrokenPipeError:
                log.seek(0)
                # That says nothing about the page, and 75 asks Stet for another attempt.
                give_up(f"{log.read()}Chromium ended early. Its own messages are above.", 75)
