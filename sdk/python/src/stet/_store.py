"""Moving artifacts to and from the server."""

import asyncio
import contextlib
import hashlib
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from pathlib import Path

from ._api import Api, Message, new_id
from ._errors import Error

# In base64, this is within the least `message` limit that a server can have.
PIECE_BYTES = 1 << 20
MOST_IN_BATCH = 2000
MOST_UPLOADS_AGAIN = 2


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def in_base64(data: bytes) -> str:
    return b64encode(data).decode()


@dataclass(frozen=True)
class Parcel:
    """An artifact that is in memory or in a file."""

    digest: str
    size: int
    source: bytes | Path

    @staticmethod
    def of(source: bytes | Path) -> "Parcel":
        if isinstance(source, bytes):
            return Parcel(digest_of(source), len(source), source)
        with source.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return Parcel("sha256:" + digest, file.tell(), source)

    def artifact(self) -> Message:
        return {"digest": self.digest, "size": self.size}

    def piece(self, offset: int) -> bytes:
        if isinstance(self.source, bytes):
            return self.source[offset : offset + PIECE_BYTES]
        with self.source.open("rb") as file:
            file.seek(offset)
            return file.read(min(PIECE_BYTES, self.size - offset))

    def changed(self) -> Error:
        return Error(
            "failed_precondition",
            f"{self.source!s} changed while it was being sent; try again, or list it in .gitignore",
        )


def lacks_artifact(refusal: Error) -> bool:
    """Whether one has been swept, or found damaged, since its upload. Another upload mends that."""
    return refusal.code in ("not_found", "data_loss") and "the artifact sha256:" in refusal.message


async def upload(api: Api, parcels: Iterable[Parcel]) -> None:
    """Sends those that the server lacks."""
    by_digest = {each.digest: each for each in parcels}
    digests = list(by_digest)
    for at in range(0, len(digests), MOST_IN_BATCH):
        answer = await api.call("Artifacts/Missing", {"digests": digests[at : at + MOST_IN_BATCH]})
        batch: list[Parcel] = []
        room = PIECE_BYTES
        for parcel in (by_digest[digest] for digest in answer.get("digests", ())):
            if parcel.size > PIECE_BYTES:
                await _send_in_pieces(api, parcel)
                continue
            if parcel.size > room:
                await _send_together(api, batch)
                batch, room = [], PIECE_BYTES
            batch.append(parcel)
            room -= parcel.size
        if batch:
            await _send_together(api, batch)


async def _send_together(api: Api, batch: list[Parcel]) -> None:
    contents = await asyncio.to_thread(lambda: [in_base64(each.piece(0)) for each in batch])
    answer = await api.call("Artifacts/Put", {"contents": contents})
    for parcel, stored in zip(batch, answer["digests"], strict=True):
        if stored != parcel.digest:
            raise parcel.changed()


async def _send_in_pieces(api: Api, parcel: Parcel) -> None:
    request = {"uploadId": new_id(), "artifact": parcel.artifact()}
    offset = 0
    while offset < parcel.size:
        data = await asyncio.to_thread(parcel.piece, offset)
        if not data:
            raise parcel.changed()
        piece = {"offset": offset, "data": in_base64(data)}
        offset = int((await api.call("Artifacts/Upload", request | piece)).get("size", 0))


async def pieces(api: Api, digests: list[str]) -> AsyncIterator[tuple[int, bytes]]:
    """Each artifact's index with each of its pieces, in order. It checks the wholes."""
    at = offset = 0
    hashed = hashlib.sha256()
    while at < len(digests):
        ranges: list[Message] = [{"digest": each} for each in digests[at : at + MOST_IN_BATCH]]
        ranges[0]["offset"] = offset
        for piece in (await api.call("Artifacts/Read", {"ranges": ranges}))["pieces"]:
            data = b64decode(piece.get("data", ""))
            hashed.update(data)
            offset += len(data)
            is_last = not data or offset >= int(piece["size"])
            if is_last and "sha256:" + hashed.hexdigest() != digests[at]:
                # Once it is out of the store, whoever has the content will send it again.
                with contextlib.suppress(Error):
                    await api.call("Artifacts/Missing", {"digests": [digests[at]], "verify": True})
                raise Error("data_loss", f"the artifact {digests[at]} is damaged")
            yield at, data
            if is_last:
                at, offset, hashed = at + 1, 0, hashlib.sha256()


async def fetch(api: Api, *digests: str) -> list[bytes]:
    found: list[list[bytes]] = [[] for _ in digests]
    async for index, data in pieces(api, list(digests)):
        found[index].append(data)
    return [b"".join(each) for each in found]
