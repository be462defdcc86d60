"""The two messages that the store holds in binary Protobuf: a Definition and a Brief."""

from collections import defaultdict

from ._api import Message


def encode(*fields: tuple[int, bytes]) -> bytes:
    return b"".join(
        _varint(number << 3 | 2) + _varint(len(data)) + data for number, data in fields if data
    )


def hidden_folders_in(definition: bytes) -> list[bytes]:
    """Where they lie on the machine that sent them."""
    return [b"".join(_split(each)[3]) for each in _split(definition)[5]]


def decode_brief(data: bytes) -> Message:
    """Gives it as JSON would have."""

    def text(of: dict[int, list[bytes]], number: int) -> str:
        return b"".join(of[number]).decode()

    def settings(number: int) -> list[Message]:
        return [{"name": text(one, 1), "value": text(one, 2)} for one in map(_split, brief[number])]

    brief = _split(data)
    return {
        "env": settings(2),
        "prompt": text(brief, 3),
        "read": [path.decode() for path in brief[4]],
        "inputJson": text(brief, 5),
        "save": text(brief, 6),
        "secrets": [
            {"name": text(one, 1), "variable": text(one, 2), "path": [s.decode() for s in one[3]]}
            for one in map(_split, brief[7])
        ],
        "gets": settings(8),
        "isQuestion": bool(brief[9]),
        "merge": {} if brief[11] else None,
    }


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _split(data: bytes) -> dict[int, list[bytes]]:
    """The contents of each field. A number shows only that it is there."""
    at = 0

    def varint() -> int:
        nonlocal at
        at += 1
        byte = data[at - 1]
        return byte if byte < 128 else byte & 127 | varint() << 7

    fields = defaultdict(list)
    while at < len(data):
        number, form = divmod(varint(), 8)
        if form == 0:
            varint()
        size = varint() if form == 2 else {1: 8, 5: 4}.get(form, 0)
        fields[number].append(data[at : at + size])
        at += size
    return fields
