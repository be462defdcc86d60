#!/usr/bin/python3
"""mock_aws.py FOLDER: gives out short-lived keys as AWS does, and checks what is signed with them.

It prints its loopback URL. Signatures are checked by botocore, which is AWS's own code.

/sts/        AssumeRoleWithWebIdentity, for the role `arn:aws:iam::1:role/stet`
/container   a container's credentials
/msk/TOKEN   200 for a good token of MSK's IAM, in the region eu-west-1
the rest     S3. A good request goes on to $AWS_ENDPOINT_URL, signed again with the key of the
             environment, since that server knows none of these keys.

In FOLDER, `token` is the identity that gets a key, and `life` is how many seconds a key lasts.
While there is a file `down` nobody gets one, and S3 fails any request whose URL has the text in
`failing`. What happens is added to `events`. The key `fixed`, with `fixed-secret`, never expires.
"""

import base64
import hashlib
import http.client
import json
import os
import re
import secrets
import sys
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from botocore.auth import S3SigV4Auth, SigV4QueryAuth  # type: ignore
from botocore.awsrequest import AWSRequest  # type: ignore
from botocore.credentials import Credentials  # type: ignore

FOLDER = Path(sys.argv[1])
ONE_AT_A_TIME = threading.Lock()
Answer = tuple[int, dict[str, str], bytes]


class Refusal(Exception):
    """Its arguments are a status, a code and a message."""


@dataclass
class Key:
    id: str
    secret: str
    token: str | None
    expiry: float

    def credentials(self) -> Any:
        return Credentials(self.id, self.secret, self.token)


KEYS = {"fixed": Key("fixed", "fixed-secret", None, float("inf"))}


def setting(name: str) -> str:
    return (FOLDER / name).read_text().strip() if (FOLDER / name).exists() else ""


def note(event: str) -> None:
    with (FOLDER / "events").open("a") as events:
        events.write(event + "\n")


def new_key(identity: str | None, token_name: str) -> dict[str, str]:
    if (FOLDER / "down").exists():
        raise Refusal(503, "ServiceUnavailable", "Please try again")
    if identity != setting("token"):
        raise Refusal(400, "InvalidIdentityToken", "Incorrect token audience")
    # It has all the letters of a real one that need escaping.
    token = f"hush+/{secrets.token_hex(200)}=="
    expiry = int(time.time()) + int(setting("life"))
    with ONE_AT_A_TIME:
        key = Key(f"key-{len(KEYS)}", f"hush/{secrets.token_hex(16)}", token, expiry)
        KEYS[key.id] = key
    note(f"gave {key.id}")
    return {
        "AccessKeyId": key.id,
        "SecretAccessKey": key.secret,
        token_name: token,
        "Expiration": datetime.fromtimestamp(expiry, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
    }


def valid_key(credential: str, token: str | None) -> Key:
    key = KEYS.get(credential.partition("/")[0])
    if key is None or token != key.token:
        raise Refusal(403, "InvalidAccessKeyId", "There is no such key with that token")
    if time.time() >= key.expiry:
        raise Refusal(400, "ExpiredToken", "The provided token has expired")
    return key


def check_signature(signer: Any, request: Any, signature: str) -> None:
    text = signer.string_to_sign(request, signer.canonical_request(request))
    if signer.signature(text, request) != signature:
        raise Refusal(403, "SignatureDoesNotMatch", "The signature is wrong")


def check_msk_token(token: str) -> Answer:
    """Makes the URL again as AWS's signer for MSK does, for the time that the token states."""
    if not re.fullmatch(r"[\w-]+", token):
        raise Refusal(400, "Malformed", "The token is not base64url without padding")
    url, _, query = base64.urlsafe_b64decode(token + "==").decode().partition("?")
    given = dict(parse_qsl(query))
    key = valid_key(given["X-Amz-Credential"], given.get("X-Amz-Security-Token"))
    signature, stamp = given.pop("X-Amz-Signature"), given["X-Amz-Date"]
    del given["User-Agent"]
    request = AWSRequest(
        "GET", "https://kafka.eu-west-1.amazonaws.com/", params={"Action": "kafka-cluster:Connect"}
    )
    request.context["timestamp"] = stamp
    signer = SigV4QueryAuth(key.credentials(), "kafka-cluster", "eu-west-1", expires=900)
    signer._modify_request_before_signing(request)
    wanted_url, _, wanted = request.url.partition("?")
    if (url, given) != (wanted_url, dict(parse_qsl(wanted))):
        raise Refusal(403, "WrongRequest", "The token asks for something else")
    if abs(time.time() - datetime.strptime(stamp, "%Y%m%dT%H%M%S%z").timestamp()) > 900:
        raise Refusal(403, "RequestExpired", "The token is of another time")
    request.params = {}
    check_signature(signer, request, signature)
    note(f"msk took {key.id}")
    return 200, {"Expiry": str(int(min(key.expiry, time.time() + 900)))}, b""


class Aws(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def sts(self, body: bytes) -> Answer:
        form = dict(parse_qsl(body.decode()))
        key_for = form.pop("WebIdentityToken", None)
        if not form.pop("RoleSessionName", None) or form != {
            "Action": "AssumeRoleWithWebIdentity",
            "Version": "2011-06-15",
            "RoleArn": "arn:aws:iam::1:role/stet",
        }:
            raise Refusal(403, "AccessDenied", "Not authorized to assume the role")
        key = new_key(key_for, "SessionToken")
        fields = "".join(f"<{name}>{text}</{name}>" for name, text in key.items())
        return 200, {}, f"<Credentials>{fields}</Credentials>".encode()

    def s3(self, body: bytes) -> Answer:
        signed = dict(re.findall(r"(\w+)=([^, ]+)", self.headers["Authorization"]))
        key = valid_key(signed["Credential"], self.headers["x-amz-security-token"])
        names = signed["SignedHeaders"].split(";")
        if any(
            re.match("x-amz-", each) and each not in names for each in map(str.lower, self.headers)
        ):
            raise Refusal(403, "AccessDenied", "There were headers which were not signed")
        if self.headers["x-amz-content-sha256"] != hashlib.sha256(body).hexdigest():
            raise Refusal(400, "XAmzContentSHA256Mismatch", "The body has another digest")
        url = f"http://{self.headers['Host']}{self.path}"
        request = AWSRequest(self.command, url, {name: self.headers[name] for name in names})
        request.context["timestamp"] = self.headers["x-amz-date"]
        check_signature(
            S3SigV4Auth(key.credentials(), "s3", "us-east-1"), request, signed["Signature"]
        )
        note(f"s3 took {key.id}")
        if setting("failing") and setting("failing") in self.path:
            raise Refusal(500, "InternalError", "We encountered an internal error")

        server = os.environ["AWS_ENDPOINT_URL"]
        kept = {
            name: self.headers[name] for name in ("range", "content-type") if name in self.headers
        }
        request = AWSRequest(self.command, server + self.path, kept, body)
        own = Credentials(os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"])
        S3SigV4Auth(own, "s3", "us-east-1").add_auth(request)
        connection = http.client.HTTPConnection(urlsplit(server).netloc)
        connection.request(self.command, self.path, body, dict(request.headers))
        reply = connection.getresponse()
        wanted = ["ETag", "Content-Range"] + ["Content-Length"] * (self.command == "HEAD")
        headers = {name: reply.headers[name] for name in wanted if name in reply.headers}
        return reply.status, headers, reply.read()

    def carry_out(self, service: str, body: bytes) -> Answer:
        if service == "sts":
            return self.sts(body)
        if service == "container":
            return 200, {}, json.dumps(new_key(self.headers["Authorization"], "Token")).encode()
        if service == "msk":
            return check_msk_token(self.path.removeprefix("/msk/"))
        return self.s3(body)

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        first = self.path.split("/")[1]
        service = first if first in ("sts", "container", "msk") else "s3"
        try:
            status, headers, content = self.carry_out(service, body)
        except Refusal as refusal:
            status, code, message = refusal.args
            note(f"{service} refused: {code}")
            text = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
            if service == "container":
                text = json.dumps({"code": code, "message": message})
            headers, content = {}, text.encode()
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(content))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", 0), Aws)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
