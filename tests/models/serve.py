"""A model server on loopback that answers from a script, and logs each request."""

import argparse
import json
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anthropic_messages
import openai_chat
import openai_responses
from script import Json, Script, Step, prompt_of

APIS = {
    "/messages": anthropic_messages,
    "/chat/completions": openai_chat,
    "/responses": openai_responses,
}


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, script: Script, log: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self._log = log
        self._count = 0
        self._lock = threading.Lock()
        log.write_text("")

    def record(self, entry: Json) -> int:
        """Logs a request, and gives its number, from 1."""
        with self._lock, self._log.open("a") as log:
            self._count += 1
            print(json.dumps(entry), file=log)
            return self._count


def hold(step: Step) -> None:
    time.sleep(step.delay)
    while step.hang or (step.until and not Path(step.until).exists()):
        time.sleep(0.02)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        self.answer(Step(status=404), "")

    do_HEAD = do_GET

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        number = self.server.record(
            {
                "time": time.time(),
                "path": self.path,
                "headers": {name.lower(): value for name, value in self.headers.items()},
                "prompt": prompt_of(request),
                "body": request,
            }
        )
        path = self.path.partition("?")[0]
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if api is None:
            self.answer(Step(status=404), "")
            return
        step = self.server.script.take(request)
        hold(step)
        if step.body is not None:
            self.answer(step, step.body)
        elif step.status == 200 and request.get("stream"):
            self.stream(step, api.stream(step, request, number))
        elif step.status != 200 or step.error:
            self.answer(step, api.error(step))
        else:
            self.answer(step, api.whole(step, request, number))

    def begin(self, step: Step, headers: Json) -> None:
        self.send_response(step.status)
        for name, value in (headers | step.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection |= step.cut

    def answer(self, step: Step, body: Json | str) -> None:
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.begin(step, {"Content-Type": "application/json", "Content-Length": len(data)})
        self.wfile.write(data[: len(data) // 2] if step.cut else data)

    def stream(self, step: Step, events: Iterable[Json | str]) -> None:
        self.begin(step, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in events:
            if isinstance(event, str):
                lines = f"data: {event}"
            elif "type" in event:
                lines = f"event: {event['type']}\ndata: {json.dumps(event)}"
            else:
                lines = f"data: {json.dumps(event)}"
            self.send_chunk(f"{lines}\n\n".encode())
        if not step.cut:
            self.send_chunk(b"")

    def send_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("--log", type=Path, required=True, help="gets a JSON line for each POST")
    parser.add_argument("--port-file", type=Path, required=True, help="gets the port, once open")
    options = parser.parse_args()
    with Server(Script(options.script), options.log) as server:
        options.port_file.write_text(f"{server.server_port}\n")
        server.serve_forever()


if __name__ == "__main__":
    main()
