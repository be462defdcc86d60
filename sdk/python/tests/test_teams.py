import json
import subprocess

import pytest
import stet
from conftest import Server, cli, eventually, write


class Shared(Server):
    def __init__(self, folder):
        self.ca = folder / "cert.pem"
        key = folder / "key.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=test"
        names = "subjectAltName=IP:127.0.0.1"
        command = [*make.split(), "-addext", names, "-keyout", key, "-out", self.ca]
        subprocess.run(command, check=True, capture_output=True)
        super().__init__(folder / "home", "--tls-cert", self.ca, "--tls-key", key)
        self.admins = {
            team: cli("team", "create", team, "--admin", "admin", env=self.env).strip()
            for team in ("red", "blue", "stet")
        }

    def cli(self, team, *arguments):
        env = {"STET_SERVER": self.address, "STET_CA_FILE": str(self.ca)}
        return cli(*arguments, env=env | {"STET_TOKEN": self.admins[team]}).strip()

    def client(self, token, **options):
        return stet.Client(self.address, token=token, ca_file=self.ca, **options)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Shared(tmp_path_factory.mktemp("shared")) as made:
        yield made


def test_a_published_workflow_runs_by_name_and_version(shared, flow, work, queue, tmp_path):
    write(tmp_path, {"note.txt": "noted", "project/a.txt": "a"})
    for version in ("one", "two"):
        file = flow({"prompt": version}, name="greet", files="note.txt")
        shared.cli("red", "workflow", "publish", file)

    def handler(task):
        found = [*task.files.iterdir(), *task.folder.iterdir()]
        return " ".join([task.prompt, *(each.read_text() for each in found)])

    token = shared.cli("red", "token", "create", "robot", "--queue", queue)
    work(handler, client=shared.client(token))
    with shared.client(shared.admins["red"]) as client:
        assert client.run("greet").output == "two noted"
        assert client.run("greet@1", workspace=tmp_path / "project").output == "one noted a"
        with pytest.raises(stet.Error, match="greed") as refused:
            client.run("greed")
        assert refused.value.code == "not_found"


def test_higher_priorities_go_first(shared, flow, work):
    order = []
    with shared.client(shared.admins["red"]) as client:
        low, high = (client.start(flow(), priority=priority) for priority in (0, 5))
        token = shared.cli("red", "token", "create", "robot", "--queue", "*")
        work(lambda task: order.append(task.run), slots=1, client=shared.client(token))
        client.wait(low)
    assert order == [high.id, low.id]


def test_a_caller_gets_only_its_own(shared, flow, queue):
    with shared.client(shared.admins["red"]) as client:
        run = client.start(flow())
    worker = shared.cli("red", "token", "create", "robot", "--queue", "other")
    for client, call, code in [
        (shared.client(""), lambda it: it.get(run), "unauthenticated"),
        (shared.client(shared.admins["blue"]), lambda it: it.get(run), "not_found"),
        (shared.client(worker, team="blue"), lambda it: it.get(run), "permission_denied"),
        (shared.client(worker), lambda it: it.work(queue, print), "permission_denied"),
        (shared.client("a\r\nb: c"), lambda it: it.get(run), "invalid_argument"),
    ]:
        with client, pytest.raises(stet.Error) as refused:
            call(client)
        assert refused.value.code == code


def test_a_server_that_is_not_trusted_is_not_called(shared):
    by_name = shared.address.replace("127.0.0.1", "localhost")
    for client in (stet.Client(shared.address), stet.Client(by_name, ca_file=shared.ca)):
        with client, pytest.raises(stet.Error, match="not trusted"):
            client.call("Teams/Identify")


def test_a_token_file_is_read_for_each_call(shared, monkeypatch, tmp_path):
    monkeypatch.setenv("STET_SERVER", shared.address)
    monkeypatch.setenv("STET_CA_FILE", str(shared.ca))
    monkeypatch.setenv("STET_TOKEN_FILE", str(tmp_path / "token"))
    with stet.Client() as client:
        for team in ("red", "blue"):
            (tmp_path / "token").write_text(shared.admins[team] + "\n")
            assert client.call("Teams/Identify")["team"] == team


def test_a_worker_masks_its_token_even_once_it_is_renewed(
    shared, flow, work, queue, monkeypatch, tmp_path
):
    file = tmp_path / "token"
    tokens = [shared.cli("red", "token", "create", "robot", "--queue", queue) for _ in range(2)]
    file.write_text(tokens[0])
    monkeypatch.setenv("STET_TOKEN_FILE", str(file))
    work(lambda task: file.read_text(), client=shared.client(None))
    with shared.client(shared.admins["red"]) as client:
        for token in tokens:
            (tmp_path / "renewed").write_text(token)
            (tmp_path / "renewed").replace(file)
            assert client.run(flow()).output == "***"


def test_a_worker_ends_when_its_token_is_revoked(shared, flow, work, queue):
    token = shared.cli("red", "token", "create", "robot", "--queue", queue)
    working = work(lambda task: None, client=shared.client(token))
    with shared.client(shared.admins["red"]) as client:
        assert client.run(flow()).outcome == "accepted"
        shared.cli("red", "token", "revoke", token)
        client.start(flow())
    assert eventually(lambda: working.fault).code == "unauthenticated"


def test_the_common_pool_works_for_each_team(shared, flow, work, queue, tmp_path):
    def handler(task):
        team = (task.folder / "team.txt").read_text()
        task.log("Working")
        task.idea("More for " + team)
        write(task.folder, {"done.txt": team * 5000})
        return task.prompt + team

    token = shared.cli("stet", "token", "create", "pool", "--queue", queue)
    work(handler, client=shared.client(token))
    for team in ("red", "blue"):
        members = {"admin": ["view", "operate", "administer"]}
        policy = {"team": team, "members": members, "queues": {queue: {"share": 1}}}
        write(tmp_path, {"policy.yaml": json.dumps(policy), "project/team.txt": team})
        shared.cli(team, "team", "apply", tmp_path / "policy.yaml")
        file = flow({"prompt": "x" * 50_000}, role={"may": ["edit"]}, workspace="project")
        with shared.client(shared.admins[team]) as client:
            run = client.run(file, id="same")
            assert run.output == "x" * 50_000 + team
            client.download(run.subject, tmp_path / team)
            assert (tmp_path / team / "done.txt").read_text() == team * 5000
            ideas = client.call("Ideas/List")["ideas"]
            assert {idea["title"] for idea in ideas} == {"More for " + team}
