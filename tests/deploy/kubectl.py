"""Stands in for kubectl and the cluster behind it, as far as the manual and the scenarios go.

The real Kustomize builds the objects. Secrets, volumes, variables, Services' names, service
accounts' tokens, probes and SIGTERM follow them; a Deployment has one pod, no operator runs, and
nothing restarts by itself. `preStop` is left out, since there are no endpoints to wait for.
"""

import base64
import http.client
import http.server
import json
import re
import socket
import ssl
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import yaml  # type: ignore
from containers import STATE, Container, Object, address_of, detach, folder, forward, image_of

ISSUER = "https://kubernetes.default.svc.cluster.local"
API_HOST = "kubernetes.default.svc"
# In place of 443, which takes root.
API_PORT = 8443
DOCKERFILE = Path(__file__).parents[2] / "deploy/Dockerfile"
STORE = STATE / "objects.json"
# By `NAMESPACE KIND NAME`, with the kind in small letters.
objects: dict[str, Object] = json.loads(STORE.read_text()) if STORE.exists() else {}


def keep(each: Object) -> None:
    meta = each["metadata"]
    objects[f"{meta.get('namespace', '')} {each['kind'].lower()} {meta['name']}"] = each
    STORE.write_text(json.dumps(objects))


def find(namespace: str, kind: str, name: str) -> Object:
    key = f"{namespace} {kind.lower()} {name}"
    return objects.get(key) or sys.exit(f"{kind} `{name}` is not in the namespace `{namespace}`")


def openssl(*arguments: str, data: bytes = b"") -> bytes:
    command = ["openssl", *arguments]
    return subprocess.check_output(command, input=data, cwd=STATE, stderr=subprocess.DEVNULL)


def encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def token_for(namespace: str, account: str, audience: str, seconds: int) -> str:
    find(namespace, "ServiceAccount", account)
    now = int(time.time())
    claims = {"iss": ISSUER, "aud": [audience], "iat": now, "nbf": now, "exp": now + seconds}
    claims["sub"] = f"system:serviceaccount:{namespace}:{account}"
    parts = ({"alg": "RS256", "kid": "only"}, claims)
    signed = ".".join(encoded(json.dumps(each).encode()) for each in parts)
    signature = openssl("dgst", "-sha256", "-sign", "api.key", data=signed.encode())
    if audience == ISSUER:
        with (STATE / "api.tokens").open("a") as known:
            print(f"Bearer {signed}.{encoded(signature)}", file=known)
    return f"{signed}.{encoded(signature)}"


class ApiServer(http.server.BaseHTTPRequestHandler):
    """Gives the signing keys, and only to a service account."""

    def do_GET(self) -> None:
        if self.headers["Authorization"] not in (STATE / "api.tokens").read_text().splitlines():
            return self.send_error(403)
        if self.path != "/openid/v1/jwks":
            return self.send_error(404)
        modulus = openssl("rsa", "-in", "api.key", "-noout", "-modulus").decode().split("=")[1]
        key = {"use": "sig", "kty": "RSA", "kid": "only", "alg": "RS256", "e": "AQAB"}
        body = json.dumps({"keys": [key | {"n": encoded(bytes.fromhex(modulus))}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/jwk-set+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def serve_api(listener: int) -> None:
    server = http.server.ThreadingHTTPServer(("", 0), ApiServer, bind_and_activate=False)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(STATE / "api.crt", STATE / "api.key")
    server.socket = tls.wrap_socket(socket.socket(fileno=listener), server_side=True)
    server.serve_forever()


def start_api() -> None:
    if (STATE / "api.key").exists():
        return
    openssl(
        *"req -x509 -newkey rsa:2048 -noenc -keyout api.key -out api.crt -subj /CN=api".split(),
        *("-addext", f"subjectAltName=DNS:{API_HOST}"),
    )
    with socket.create_server((address_of(API_HOST), API_PORT)) as listener:
        command = [sys.executable, __file__, "serve-api", str(listener.fileno())]
        detach(command, STATE / "api.log", listener.fileno())


@dataclass
class Pod:
    owner: Object
    name: str

    def __post_init__(self) -> None:
        self.namespace: str = self.owner["metadata"]["namespace"]
        self.labels: Object = self.owner["spec"]["template"]["metadata"]["labels"]
        self.spec: Object = self.owner["spec"]["template"]["spec"]
        (self.container,) = self.spec["containers"]

    @property
    def box(self) -> Container:
        return Container(f"{self.name}.{self.namespace}")

    def port(self, named: str) -> int:
        (found,) = (each for each in self.container["ports"] if each["name"] == named)
        return int(found["containerPort"])

    def data(self, kind: str, source: Object) -> dict[str, str]:
        name = source.get("name") or source["secretName"]
        if source.get("optional") and f"{self.namespace} {kind.lower()} {name}" not in objects:
            return {}
        data: dict[str, str] = find(self.namespace, kind, name)["data"]
        if "items" in source:
            return {each["path"]: data[each["key"]] for each in source["items"]}
        return {k: v.replace(f"{API_HOST}/", f"{API_HOST}:{API_PORT}/") for k, v in data.items()}

    def files(self, source: Object) -> dict[str, str]:
        ((kind, terms),) = ((k, v) for k, v in source.items() if k != "name")
        if kind == "projected":
            return {k: v for each in terms["sources"] for k, v in self.files(each).items()}
        if kind == "serviceAccountToken":
            account, life = self.spec["serviceAccountName"], terms["expirationSeconds"]
            return {terms["path"]: token_for(self.namespace, account, terms["audience"], life)}
        return {} if kind == "emptyDir" else self.data(kind, terms)

    def filled(self, name: str, files: dict[str, str]) -> Path:
        made = folder("containers", self.box.name, "volumes", name)
        for file, text in files.items():
            (made / file).write_text(text)
        return made

    def volume(self, name: str) -> Path:
        for claim in self.owner["spec"].get("volumeClaimTemplates", []):
            if claim["metadata"]["name"] == name:
                return folder("claims", f"{name}-{self.box.name}")
        (source,) = (each for each in self.spec["volumes"] if each["name"] == name)
        if claim := source.get("persistentVolumeClaim"):
            find(self.namespace, "PersistentVolumeClaim", claim["claimName"])
            return folder("claims", claim["claimName"])
        return self.filled(name, self.files(source))

    def environment(self) -> dict[str, str]:
        env: dict[str, str] = {}
        for each in self.container.get("envFrom", []):
            ((kind, source),) = each.items()
            env |= self.data(kind.removesuffix("Ref"), source)
        fields = {"metadata.name": self.name, "metadata.namespace": self.namespace}
        for each in self.container["env"]:
            field = each.get("valueFrom", {}).get("fieldRef")
            env[each["name"]] = fields[field["fieldPath"]] if field else each["value"]
        return env

    def start(self) -> None:
        image = image_of(DOCKERFILE, self.container["image"].split("/")[-1].split(":")[0])
        image.user = "{runAsUser}:{runAsGroup}".format(**self.spec["securityContext"])
        env = self.environment()
        mounts = [
            (self.volume(each["name"]), each["mountPath"], each.get("readOnly", False))
            for each in self.container["volumeMounts"]
        ]
        if self.spec.get("automountServiceAccountToken", True):
            token = token_for(self.namespace, self.spec["serviceAccountName"], ISSUER, 3600)
            own = self.filled("api", {"token": token, "ca.crt": (STATE / "api.crt").read_text()})
            mounts.append((own, "/var/run/secrets/kubernetes.io/serviceaccount", True))
        variable = re.compile(r"\$\((\w+)\)")
        arguments = [variable.sub(lambda n: env[n[1]], each) for each in self.container["args"]]
        is_read_only = self.container["securityContext"]["readOnlyRootFilesystem"]
        self.box.start(image, arguments, env, mounts, hosts(), is_read_only)

    def get(self, port: str, path: str) -> str | None:
        try:
            call = http.client.HTTPConnection(self.box.address, self.port(port), timeout=5)
            call.request("GET", path)
            answer = call.getresponse()
            return answer.read().decode() if answer.status == 200 else None
        except OSError:
            return None

    def await_probe(self, name: str) -> None:
        if probe := self.container.get(name):
            call = probe["httpGet"]
            self.box.expect(f"passing its {name}", lambda: self.get(call["port"], call["path"]))

    def await_ready(self) -> None:
        self.box.expect("running", self.box.log.read_text)
        for name in "startupProbe", "livenessProbe", "readinessProbe":
            self.await_probe(name)

    def stop(self) -> None:
        self.box.terminate()
        hook = self.container.get("lifecycle", {}).get("preStop", {"sleep": {"seconds": 0}})
        self.box.await_end(self.spec["terminationGracePeriodSeconds"] - hook["sleep"]["seconds"])


def pods(namespace: str | None = None, owner: str = "") -> list[Pod]:
    """`owner` is KIND or KIND/NAME."""
    return [
        Pod(each, f"{each['metadata']['name']}-{number}")
        for each in objects.values()
        if each["kind"] in ("StatefulSet", "Deployment")
        and namespace in (None, each["metadata"]["namespace"])
        and owner
        in ("", each["kind"].lower(), f"{each['kind']}/{each['metadata']['name']}".lower())
        for number in range(each["spec"].get("replicas", 1))
    ] or sys.exit(f"there is no {owner} in the namespace `{namespace}`")


def pod_named(namespace: str, name: str) -> Pod:
    if "/" in name:
        return pods(namespace, name)[0]
    (found,) = (each for each in pods(namespace) if each.name == name)
    return found


def behind(service: Object) -> list[Pod]:
    found = [
        pod
        for pod in pods(service["metadata"]["namespace"])
        if service["spec"]["selector"].items() <= pod.labels.items()
    ]
    # A Service's name leads straight to its pods here, so it can change no port.
    for port in service["spec"]["ports"]:
        assert all(pod.port(port["targetPort"]) == port["port"] for pod in found)
    return found


def hosts() -> list[tuple[str, str]]:
    found = [(address_of(API_HOST), API_HOST)]
    for service in (each for each in objects.values() if each["kind"] == "Service"):
        name = "{name}.{namespace}.svc".format(**service["metadata"])
        for pod in behind(service):
            found.append((pod.box.address, name))
            is_headless = service["spec"].get("clusterIP") == "None"
            if is_headless and pod.owner["spec"].get("serviceName") == service["metadata"]["name"]:
                found.append((pod.box.address, f"{pod.name}.{name}"))
    return found


def create(namespace: str, kind: str, name: str, flags: list[str]) -> None:
    find("", "Namespace", namespace)
    data = {}
    for each in flags:
        match each.split("=", 2):
            case ["--from-literal", key, text]:
                data[key] = text
            case ["--from-file", key, file]:
                data[key] = Path(file).read_text()
            case ["--from-file", file]:
                data[Path(file).name] = Path(file).read_text()
            case _:
                sys.exit(f"the stand-in has no {each}")
    keep({"kind": kind, "metadata": {"name": name, "namespace": namespace}, "data": data})
    print(f"{kind.lower()}/{name} created")


def apply(text: bytes) -> None:
    for each in yaml.load_all(text, yaml.CSafeLoader):
        keep(each)
        print(f"{each['kind'].lower()}/{each['metadata']['name']} created")


def main() -> int:
    words, namespace = sys.argv[1:], "default"
    if words[0] == "-n":
        _, namespace, *words = words
    match words:
        case ["serve-api", listener]:
            serve_api(int(listener))
        case ["create", "namespace", name]:
            keep({"kind": "Namespace", "metadata": {"name": name}})
            print(f"namespace/{name} created")
        case ["create", "secret", "generic", name, *flags]:
            create(namespace, "Secret", name, flags)
        case ["create", "configmap", name, *flags]:
            create(namespace, "ConfigMap", name, flags)
        case ["create", "token", account, "--audience", audience]:
            print(token_for(namespace, account, audience, 3600))
        case ["apply", "-k", overlay]:
            apply(subprocess.check_output(["kustomize", "build", overlay]))
            start_api()
            for pod in pods():
                if not pod.box.has_started():
                    pod.start()
        case ["rollout", "status", owner]:
            for pod in pods(namespace, owner):
                pod.await_ready()
            print(f"{owner} is rolled out")
        case ["rollout", "restart", owner]:
            for pod in reversed(pods(namespace, owner)):
                pod.stop()
                pod.start()
                pod.await_ready()
            print(f"{owner} restarted")
        case ["delete", "pod", name]:
            pod_named(namespace, name).stop()
            pod_named(namespace, name).start()
            print(f'pod "{name}" deleted')
        case ["delete", "-k", _]:
            for pod in sorted(pods(), key=lambda each: each.owner["kind"]):
                pod.stop()
        case ["exec", name, "--", *command]:
            return pod_named(namespace, name).box.run(command, stdin=subprocess.DEVNULL)
        case ["exec", "-i", name, "--", *command]:
            # As there, the command reads a pipe.
            with subprocess.Popen("cat", stdout=subprocess.PIPE) as feed:
                return pod_named(namespace, name).box.run(command, stdin=feed.stdout)
        case ["logs", name]:
            print(pod_named(namespace, name).box.log.read_text(), end="")
        case ["metrics", name]:
            print(pod_named(namespace, name).get("metrics", "/metrics"), end="")
        case ["port-forward", service, ports]:
            near, far = map(int, ports.split(":"))
            pod = behind(find(namespace, *service.split("/")))[0]
            listening = socket.create_server(("127.0.0.1", near))
            print(f"Forwarding from 127.0.0.1:{near} -> {far}", flush=True)
            forward(listening, pod.box.address, far)
        case _:
            sys.exit(f"the stand-in has no `kubectl {' '.join(words)}`")
    return 0


if __name__ == "__main__":
    sys.exit(main())
