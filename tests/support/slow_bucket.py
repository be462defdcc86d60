#!/usr/bin/env python3
"""A folder that answers as S3 does, and can keep one answer waiting. It prints its loopback URL.

While there is a file `hold` in the folder with a method in it, and perhaps an object's last digits,
as in `HEAD 9f2a`, the next such request is carried out, and the file is renamed `held`. The answer
is sent once that is gone. No signature is checked.
"""

import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])
ONE_AT_A_TIME = threading.Lock()


class Bucket(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def carry_out(self, given: bytes) -> tuple[int, bytes]:
        file = FOLDER / "objects" / self.path.replace("/", "_")
        if self.command == "PUT":
            file.write_bytes(given)
            return 200, b""
        if self.command == "DELETE":
            file.unlink(missing_ok=True)
            return 204, b""
        if not file.exists():
            return 404, b"<Error><Code>NoSuchKey</Code></Error>"
        first, _, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
        content = file.read_bytes()[int(first) : int(last) + 1 if last else None]
        return 206 if "Range" in self.headers else 200, content

    def is_to_wait(self) -> bool:
        hold = FOLDER / "hold"
        method, _, digits = (hold.read_text() if hold.exists() else "").strip().partition(" ")
        if method != self.command or not self.path.endswith(digits):
            return False
        hold.rename(FOLDER / "held")
        return True

    def answer(self) -> None:
        given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with ONE_AT_A_TIME:
            status, content = self.carry_out(given)
            waits = self.is_to_wait()
        while waits and (FOLDER / "held").exists():
            time.sleep(0.02)
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_DELETE = answer


if __name__ == "__main__":
    (FOLDER / "objects").mkdir(parents=True)
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
