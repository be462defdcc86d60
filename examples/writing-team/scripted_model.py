"""Runs a command with OPENAI_BASE_URL pointing at a scripted stand-in for a model.

It answers from answers.toml, on loopback, and needs no key.
"""

import json
import os
import re
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ANSWERS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text())


def write(prompt: str) -> str:
    fits = (each for each in ANSWERS["writing"] if re.search(each["when"], prompt, re.DOTALL))
    answer = next(fits)["say"]
    return answer if isinstance(answer, str) else json.dumps(answer)


def decide(prompt: str) -> str:
    question, _ = json.JSONDecoder().raw_decode(prompt, prompt.index("{"))
    answer = {"brief": "", "take": [], "ideas": []} | ANSWERS["editing"][len(question["decisions"])]
    answer["take"] = [idea["id"] for idea in question["ideas"] if idea["title"] in answer["take"]]
    return json.dumps(answer)


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        text = decide(prompt) if '"decisions":' in prompt else write(prompt)
        reply = {
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": len(prompt) // 4, "completion_tokens": len(text) // 4},
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


if len(sys.argv) < 2:
    sys.exit("Give the command to run, such as: stet run writing-team.yaml")
server = HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}/v1"
environment = os.environ | {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": ""}
sys.exit(subprocess.call(sys.argv[1:], env=environment))
