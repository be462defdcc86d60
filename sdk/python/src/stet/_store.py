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
MOST_REUPLOADS = 2


def digest_of(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def to_base64(data: bytes) -> str:
    return b64encode(data).decode()


@dataclass(frozen=True)
class Artifact:
    """Content for the store, with its digest. It is in memory or in a file."""

    digest: str
    size: int
    source: bytes | Path

    @staticmethod
    def of(source: bytes | Path) -> "Artifact":
        if isinstance(source, bytes):
            return Artifact(digest_of(source), len(source), source)
        with source.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return Artifact("sha256:" + digest, file.tell(), source)

    def reference(self) -> Message:
        """Returns the message by which the API names it."""
        return {"digest": self.digest, "size": self.size}

    def piece(self, offset: int) -> bytes:
        if isinstance(self.source, bytes):
            return self.source[offset : offset + PIECE_BYTES]
        with self.source.open("rb") as file:
            file.seek(offset)
            return file.read(min(PIECE_BYTES, self.size - offset))

    def changed_error(self) -> Error:
        return Error(
            "failed_precondition",
            f"{self.source!s} changed while it was being sent; try again, or list it in .gitignore",
        )


def lacks_artifact(refusal: Error) -> bool:
    """Whether a call was refused for a swept or damaged artifact, which another upload mends."""
    return refusal.code in ("not_found", "data_loss") and "the artifact sha256:" in refusal.message


async def upload(api: Api, artifacts: Iterable[Artifact]) -> None:
    """Sends the artifacts that the server lacks."""
    by_digest = {each.digest: each for each in artifacts}
    digests = list(by_digest)
    for index in range(0, len(digests), MOST_IN_BATCH):
        answer = await api.call(
            "Artifacts/Missing", {"digests": digests[index : index + MOST_IN_BATCH]}
        )
        batch: list[Artifact] = []
        bytes_left = PIECE_BYTES
        for artifact in (by_digest[digest] for digest in answer.get("digests", ())):
            if artifact.size > PIECE_BYTES:
                await _send_in_pieces(api, artifact)
                continue
            if artifact.size > bytes_left:
                await _send_together(api, batch)
                batch, bytes_left = [], PIECE_BYTES
            batch.append(artifact)
            bytes_left -= artifact.size
        if batch:
            await _send_together(api, batch)


async def _send_together(api: Api, batch: list[Artifact]) -> None:
    contents = await asyncio.to_thread(lambda: [to_base64(each.piece(0)) for each in batch])
    answer = await api.call("Artifacts/Put", {"contents": contents})
    for artifact, stored in zip(batch, answer["digests"], strict=True):
        if stored != artifact.digest:
            raise artifact.changed_error()


async def _send_in_pieces(api: Api, artifact: Artifact) -> None:
    request = {"uploadId": new_id(), "artifact": artifact.reference()}
    offset = 0
    while offset < artifact.size:
        data = await asyncio.to_thread(artifact.piece, offset)
        if not data:
            raise artifact.changed_error()
        piece = {"offset": offset, "data": to_base64(data)}
        offset = int((await api.call("Artifacts/Upload", request | piece)).get("size", 0))


async def pieces(api: Api, digests: list[str]) -> AsyncIterator[tuple[int, bytes]]:
    """Yields each piece of each artifact in order, with its index, and checks the digests."""
    index = offset = 0
    hashed = hashlib.sha256()
    while index < len(digests):
        ranges: list[Message] = [
            {"digest": each} for each in digests[index : index + MOST_IN_BATCH]
        ]
        ranges[0]["offset"] = offset
        for piece in (await api.call("Artifacts/Read", {"ranges": ranges}))["pieces"]:
            data = b64decode(piece.get("data", ""))
            hashed.update(data)
            offset += len(data)
            is_last = not data or offset >= int(piece["size"])
            if is_last and "sha256:" + hashed.hexdigest() != digests[index]:
                # Once it is out of the store, whoever has the content will send it again.
                with contextlib.suppress(Error):
                    await api.call(
                        "Artifacts/Missing", {"digests": [digests[index]], "verify": True}
                    )
                raise Error("data_loss", f"the artifact {digests[index]} is damaged")
            yield index, data
            if is_last:
                index, offset, hashed = index + 1, 0, hashlib.sha256()


async def fetch(api: Api, *digests: str) -> list[bytes]:
    """Returns the artifacts' contents, checked against their digests."""
    found: list[list[bytes]] = [[] for _ in digests]
    async for index, data in pieces(api, list(digests)):
        found[index].append(data)
    return [b"".join(each) for each in found]
