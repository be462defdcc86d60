import collections
import contextlib
import http.client
import http.server
import socket
import threading
import time

import pytest
import stet
from conftest import Server


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "home", "--no-auth") as made:
        yield made


@pytest.fixture
def dead():
    """A port of this test's own, at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextlib.contextmanager
def lossy_proxy(server):
    """It passes every call on, loses the first answer to each change, and answers in chunks."""
    sent = collections.Counter()

    class Proxy(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            with contextlib.closing(http.client.HTTPConnection(server.listen)) as onward:
                onward.request("POST", self.path, body, {"content-type": "application/json"})
                answer = onward.getresponse()
                data = answer.read()
            sent[self.path, body] += 1
            if b"equestId" in body and sent[self.path, body] == 1:
                self.close_connection = True
                if "Complete" in self.path:
                    self.send_error(502)
                return
            self.send_response(answer.status)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            self.wfile.write(
                b"1\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (data[:1], len(data) - 1, data[1:])
            )

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        proxy.handle_error = lambda *_: None
        threading.Thread(target=proxy.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", sent
        finally:
            proxy.shutdown()


def test_a_lost_answer_repeats_nothing(server, flow, work):
    done = []

    def handler(task):
        done.append((task.name, task.attempt))
        task.idea("Once")

    with lossy_proxy(server) as (address, sent), stet.Client(address) as client:
        working = work(handler, also={"check": handler}, client=stet.Client(address))
        assert client.run(flow()).outcome == "accepted"
        working.client.close()
        assert len(client.call("Runs/List")["runs"]) == 1
        assert [idea["votes"] for idea in client.call("Ideas/List")["ideas"]][:1] == [2]
    assert done == [("do", 1), ("check", 1)]
    repeated = {path.rpartition("/")[2] for (path, _), count in sent.items() if count > 1}
    assert repeated >= {"Start", "Claim", "Complete", "Add"}


def test_a_dead_node_is_passed_over(server, dead, flow, work):
    with stet.Client(f"{dead},{server.address}") as client:
        work(lambda task: "done", client=stet.Client(f"{server.address},{dead}"))
        assert client.run(flow()).output == "done"
    for _ in range(8):
        with stet.Client(f"{dead},{dead},{server.address}") as client:
            assert len(client.call("Runs/List")["runs"]) == 1


def test_a_client_gives_up_when_its_patience_ends(dead):
    with stet.Client(dead, patience=0.1) as client, pytest.raises(stet.Error) as failed:
        client.get("any")
    assert failed.value.code == "unavailable" and dead in str(failed.value)


def test_a_task_outlasts_its_lease_and_a_crash_of_the_server(tmp_path, flow, work):
    def handler(task):
        time.sleep(3)
        server.kill()
        threading.Timer(0.3, server.start).start()
        return task.attempt

    with Server(tmp_path / "home", "--no-auth", limits="lease=2s") as server:
        working = work(handler, client=stet.Client(server.address, patience=0))
        with stet.Client(server.address) as client:
            run = client.run(flow())
            assert (run.outcome, run.output) == ("accepted", "1")
            assert "fell silent" not in str(client.call("Runs/Log", {"run": run.id}))
        working.client.close()


def test_a_result_that_the_server_refuses_fails_its_task(tmp_path, flow, work):
    with Server(tmp_path / "home", "--no-auth", limits="artifact=1MiB") as server:
        working = work(lambda task: "x" * 2_000_000, client=stet.Client(server.address))
        with stet.Client(server.address) as client:
            assert "`artifact` limit" in client.run(flow()).reason
        working.client.close()


def test_a_server_that_has_begun_anew_is_given_the_workflow_again(server, flow, tmp_path):
    with stet.Client(server.address) as client:
        client.start(flow())
        server.kill()
        server.env["STET_HOME"] = str(tmp_path / "another")
        server.start()
        assert client.start(flow()).state == "work"
