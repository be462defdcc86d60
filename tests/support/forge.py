#!/usr/bin/env python3
"""Makes a bundle with a valid chain, a valid signature and a false content, to test the audit.

A run's events go through a jq filter as one list, with the names of events.proto, and bytes in
hex. What comes out is numbered and chained again. This follows docs/log-format.md, and shares no
code with Stet.
"""

import argparse
import base64
import hashlib
import json
import struct
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"
FIRST_LINE = b"stet-bundle 1\n"
# Of descriptor.proto's FieldDescriptorProto.
DOUBLE, INT64, UINT64, INT32, BOOL, STRING, MESSAGE, BYTES, ENUM = 1, 3, 4, 5, 8, 9, 11, 12, 14
REPEATED = 3


def output_of(*command, given=b""):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def read_varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def fields(data):
    """A message's values by their field numbers, as integers or bytes."""
    found, at = defaultdict(list), 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else read_varint(data, at)
        if tag & 7:
            value, at = data[at : at + value], at + value
        found[tag >> 3].append(value)
    return found


class Schema:
    """Protobuf to JSON values and back, so that the tests need no library for it."""

    def __init__(self):
        self.messages, self.enums = {}, {}
        protos = ["--include_imports", "stet/v1/bundle.proto", "stet/v1/log.proto"]
        for file in fields(output_of("protoc", f"-I{SCHEMAS}", "-o/dev/stdout", *protos))[1]:
            self.learn("", fields(file)[4], fields(file)[5])

    def learn(self, scope, messages, enums):
        for enum in map(fields, enums):
            values = {each[2][0]: each[1][0].decode() for each in map(fields, enum[2])}
            self.enums[scope + enum[1][0].decode()] = values
        for message in map(fields, messages):
            name = scope + message[1][0].decode()
            self.messages[name] = [
                (
                    each[1][0].decode(),
                    each[3][0],
                    each[4] == [REPEATED],
                    each[5][0],
                    b"".join(each[6]).decode().removeprefix(".stet.v1."),
                )
                for each in sorted(map(fields, message[2]), key=lambda field: field[3])
            ]
            self.learn(name + ".", message[3], message[4])

    def decode(self, message, data):
        found, made = fields(data), {}
        for name, number, is_list, kind, of in self.messages[message]:
            values = [each for raw in found[number] for each in self.read(kind, of, raw)]
            if values:
                made[name] = values if is_list else values[-1]
        return made

    def read(self, kind, of, raw):
        if kind == MESSAGE:
            yield self.decode(of, raw)
        elif kind in (STRING, BYTES):
            yield raw.decode() if kind == STRING else raw.hex()
        elif kind == DOUBLE:
            yield from struct.unpack("<d", raw)
        elif isinstance(raw, bytes):  # A packed list.
            at = 0
            while at < len(raw):
                number, at = read_varint(raw, at)
                yield number
        elif kind in (BOOL, ENUM):
            yield bool(raw) if kind == BOOL else self.enums[of][raw]
        else:
            yield raw - 2**64 if kind in (INT32, INT64) and raw >> 63 else raw

    def encode(self, message, given):
        if unknown := given.keys() - {each[0] for each in self.messages[message]}:
            raise SystemExit(f"{message} has no field {min(unknown)}")
        data = b""
        for name, number, is_list, kind, of in self.messages[message]:
            if given.get(name) is None:
                continue
            if is_list and kind == UINT64:
                data += self.write(number, BYTES, of, b"".join(map(varint, given[name])).hex())
            else:
                values = given[name] if is_list else [given[name]]
                data += b"".join(self.write(number, kind, of, each) for each in values)
        return data

    def write(self, number, kind, of, value):
        if kind == DOUBLE:
            return varint(number << 3 | 1) + struct.pack("<d", value)
        if kind == ENUM:
            value = {name: each for each, name in self.enums[of].items()}[value]
        if kind not in (MESSAGE, STRING, BYTES):
            return varint(number << 3) + varint(int(value))
        if kind == MESSAGE:
            raw = self.encode(of, value)
        else:
            raw = value.encode() if kind == STRING else bytes.fromhex(value)
        return varint(number << 3 | 2) + varint(len(raw)) + raw


class Bundle:
    def __init__(self, path):
        self.schema = Schema()
        data = Path(path).read_bytes()
        self.manifest = self.schema.decode("Manifest", data[-80 - int(data[-16:], 16) : -80])
        self.contents, at = {}, len(FIRST_LINE)
        for each in self.manifest["contents"]:
            self.contents[each["digest"]] = data[at : at + each["size"]]
            at += each["size"]

    def add(self, content):
        digest = "sha256:" + hashlib.sha256(content).hexdigest()
        self.contents[digest] = content
        return digest

    def sealed(self, run):
        commits = fields(self.contents[run["history"]])[5]
        return [fields(each) for commit in commits for each in fields(commit)[1]]

    def events(self, run):
        return [self.schema.decode("Event", each[1][0]) for each in self.sealed(run)]

    def rewrite(self, run, events, keep_hashes=False):
        """An event that lacks a part of its envelope takes that of the one before it."""
        old, commits, before, tip = self.sealed(run), [], {}, b""
        for place, event in enumerate(events):
            envelope = {key: before.get(key) for key in ("format", "team", "stream", "time_us")}
            before = envelope | {"by": {"kind": "KIND_ENGINE"}} | event | {"sequence": place + 1}
            stored = self.schema.encode("Event", before)
            tip = old[place][2][0] if keep_hashes else hashlib.sha256(tip + stored).digest()
            sealed = {"event": stored.hex(), "hash": tip.hex()}
            commits.append(self.schema.encode("Commit", {"events": [sealed]}).hex())
        run["history"] = self.add(self.schema.encode("Record", {"commits": commits}))

    def signed(self, key):
        public = output_of("openssl", "pkey", "-in", key, "-pubout", "-outform", "DER")[-32:]
        listed = [{"digest": digest, "size": len(each)} for digest, each in self.contents.items()]
        manifest = self.manifest | {"contents": listed, "public_key": public.hex()}
        index = self.schema.encode("Manifest", manifest)
        with tempfile.NamedTemporaryFile(buffering=0) as text:
            text.write(FIRST_LINE + index)
            signature = output_of(
                "openssl", "pkeyutl", "-sign", "-rawin", "-inkey", key, "-in", text.name
            )
        parts = [FIRST_LINE, *self.contents.values(), index, signature, b"%016x" % len(index)]
        return b"".join(parts)

    def requests(self):
        """The calls that put its runs in a server with no audit: a method and its JSON."""
        encoded = {key: base64.b64encode(each).decode() for key, each in self.contents.items()}
        yield "Artifacts/Put", {"contents": list(encoded.values())}
        for run in self.manifest["runs"]:
            yield "Admin/Migrate", {"run": run["id"], "history": {"data": encoded[run["history"]]}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", help="what `stet export` wrote")
    parser.add_argument("filter", help="for jq; with neither -o nor --socket its result is printed")
    parser.add_argument("-o", "--output", type=Path, help="the bundle to write")
    parser.add_argument("--key", default="forger.pem", help="the private key that signs it")
    parser.add_argument("--socket", help="that of a local server, which is to take the runs")
    parser.add_argument("--run", type=int, default=0, help="which run to change; 1 is a child")
    parser.add_argument("--keep-hashes", action="store_true", help="do not chain the events again")
    parser.add_argument("--without", metavar="DIGEST", help="an artifact to leave out")
    given = parser.parse_args()

    bundle = Bundle(given.bundle)
    run = bundle.manifest["runs"][given.run]
    changed = output_of("jq", "-cr", given.filter, given=json.dumps(bundle.events(run)).encode())
    if not given.output and not given.socket:
        print(changed.decode(), end="")
        return
    bundle.rewrite(run, json.loads(changed), given.keep_hashes)
    if given.without:
        del bundle.contents[given.without]
    if given.output:
        given.output.write_bytes(bundle.signed(given.key))
    for method, request in bundle.requests() if given.socket else ():
        call = ["curl", "-fsS", "--unix-socket", given.socket, "--json", "@-"]
        output_of(*call, f"http://localhost/stet.v1.{method}", given=json.dumps(request).encode())


if __name__ == "__main__":
    main()
