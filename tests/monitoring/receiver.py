"""receiver.py NAME: takes POSTs on loopback, as a webhook's receiver or a trace collector does.

It writes its URL to NAME.url, and each request as a line of NAME.jsonl. It answers with the status
in NAME.status, or 200 while there is no such file. A redirect leads to its own /moved.
"""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

name = sys.argv[1]
writing = threading.Lock()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        wanted = Path(f"{name}.status")
        status = int((wanted.read_text() if wanted.exists() else "") or 200)
        request = {
            "path": self.path,
            "headers": {key.lower(): value for key, value in self.headers.items()},
            "body": self.rfile.read(int(self.headers.get("content-length", 0))).decode(),
            "status": status,
            "time": time.time(),
        }
        with writing, open(f"{name}.jsonl", "a") as requests:
            print(json.dumps(request), file=requests)
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", "2")
        if status // 100 == 3:
            self.send_header("location", "/moved")
        self.end_headers()
        self.wfile.write(b"{}")

    do_GET = do_POST

    def log_message(self, format: str, *args: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
Path(f"{name}.jsonl").touch()
Path(f"{name}.url").write_text(f"http://127.0.0.1:{server.server_port}")
server.serve_forever()
