#!/usr/bin/env python3
"""A small OpenID Connect issuer for tests. `openssl` does its arithmetic.

issuer.py serve FOLDER    prints its URL, and publishes whichever keys are in FOLDER/*.key
issuer.py sign KEY CLAIMS prints a JWT, whose `kid` is the key's name
"""

import argparse
import base64
import hmac
import json
import ssl
import subprocess
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def items(der: bytes) -> list[bytes]:
    """The contents of the DER values that lie side by side."""
    found = []
    while der:
        more = der[1] & 0x7F if der[1] & 0x80 else 0
        end = 2 + more + (int.from_bytes(der[2 : 2 + more]) if more else der[1])
        found.append(der[2 + more : end])
        der = der[end:]
    return found


def public_half(key: Path, form: str) -> bytes:
    return subprocess.check_output(["openssl", "pkey", "-in", key, "-pubout", "-outform", form])


def jwk_of(key: Path) -> dict[str, str]:
    bits = items(items(public_half(key, "DER"))[0])[1][1:]
    if bits[0] == 4:  # A point on P-256.
        own = {"kty": "EC", "crv": "P-256", "x": encoded(bits[1:33]), "y": encoded(bits[33:])}
    else:
        modulus, exponent = items(items(bits)[0])
        own = {"kty": "RSA", "n": encoded(modulus.lstrip(b"\0")), "e": encoded(exponent)}
    return {"kid": key.stem, "use": "sig", **own}


def signature(key: Path, method: str, signed: bytes) -> bytes:
    if method == "none":
        return b""
    if method == "HS256":
        return hmac.digest(public_half(key, "PEM"), signed, "sha256")
    made = subprocess.check_output(["openssl", "dgst", "-sha256", "-sign", key], input=signed)
    if jwk_of(key)["kty"] == "RSA":
        return made
    return b"".join(int.from_bytes(half).to_bytes(32) for half in items(items(made)[0]))


def sign(given: argparse.Namespace) -> None:
    method = "RS256" if jwk_of(given.key)["kty"] == "RSA" else "ES256"
    header = {"alg": method, "kid": given.key.stem, **given.header}
    claims = {"exp": int(time.time()) + 600, **given.claims}
    signed = ".".join(encoded(json.dumps(each).encode()) for each in (header, claims))
    print(f"{signed}.{encoded(signature(given.key, header['alg'], signed.encode()))}")


def serve(given: argparse.Namespace) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            pages: dict[str, object] = {
                "/.well-known/openid-configuration": {"issuer": url, "jwks_uri": url + "/keys"},
                "/keys": {"keys": [jwk_of(each) for each in given.folder.glob("*.key")]},
            }
            if given.token and self.headers["authorization"] != f"Bearer {given.token}":
                self.send_error(401)
            elif self.path not in pages:
                self.send_error(404)
            else:
                body = json.dumps(pages[self.path]).encode()
                self.send_response(200)
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    url = f"{'https' if given.tls else 'http'}://127.0.0.1:{server.server_port}"
    if given.tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{given.tls}.pem", f"{given.tls}.key")
        server.socket = context.wrap_socket(server.socket, server_side=True)
    print(url, flush=True)
    server.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    serving = commands.add_parser("serve")
    serving.add_argument("folder", type=Path)
    serving.add_argument("--tls", metavar="NAME", help="with NAME.pem and NAME.key")
    serving.add_argument("--token", help="which callers must show")
    serving.set_defaults(run=serve)
    signing = commands.add_parser("sign")
    signing.add_argument("key", type=Path)
    signing.add_argument("claims", type=json.loads)
    signing.add_argument("--header", type=json.loads, default={})
    signing.set_defaults(run=sign)
    given = parser.parse_args()
    given.run(given)


if __name__ == "__main__":
    main()
