"""As much of HTTP/1.1 as unary calls need, over connections that stay open."""

import asyncio
import contextlib
import os
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

from ._errors import Error, invalid

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]

CONNECT_SECONDS = 4
MOST_IDLE = 600


class Node:
    """One server's address, and the idle connections to it."""

    def __init__(self, url: str, host: str = "localhost") -> None:
        self.url = url
        self.host = host
        self._idle: list[Connection] = []

    async def connect(self) -> Connection:
        raise NotImplementedError

    async def exchange(self, request: bytes, seconds: float) -> tuple[int, bytes]:
        reader, writer = self._take_idle() or await self.connect()
        keeps_alive = False
        try:
            writer.write(request)
            async with asyncio.timeout(seconds):
                status, body, keeps_alive = await _read_response(reader)
            return status, body
        except (EOFError, ValueError, asyncio.LimitOverrunError) as fault:
            raise ConnectionError("it hung up, or does not speak HTTP") from fault
        finally:
            if keeps_alive and len(self._idle) < MOST_IDLE:
                self._idle.append((reader, writer))
            else:
                writer.transport.abort()

    def close_idle(self) -> None:
        while self._idle:
            self._idle.pop()[1].transport.abort()

    def _take_idle(self) -> Connection | None:
        while self._idle:
            reader, writer = self._idle.pop()
            if not reader.at_eof() and not writer.is_closing():
                return reader, writer
            writer.transport.abort()
        return None


class TcpNode(Node):
    def __init__(self, url: str, tls: ssl.SSLContext | None) -> None:
        try:
            parts = urlsplit(url if "//" in url else "http://" + url)
            port = parts.port or (443 if tls else None)
            if parts.scheme not in ("http", "https") or parts.path.strip("/"):
                raise ValueError(url)
            if not parts.hostname or not port:
                raise ValueError(url)
        except ValueError:
            raise invalid(
                f"the server `{url}` is neither https://HOST:PORT, http://HOST:PORT nor unix:PATH"
            ) from None
        super().__init__(url, parts.netloc)
        self._address = (parts.hostname, port)
        self._tls = tls

    async def connect(self) -> Connection:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                return await asyncio.open_connection(*self._address, ssl=self._tls)
        except ssl.SSLCertVerificationError as fault:
            raise Error(
                "unauthenticated",
                f"the certificate of {self.url} is not trusted ({fault.verify_message}); "
                "name its authority's file in STET_CA_FILE",
            ) from None


class UnixNode(Node):
    def __init__(self, socket: Path) -> None:
        super().__init__(f"unix:{socket}")
        self._socket = socket

    async def connect(self) -> Connection:
        if len(bytes(self._socket)) < 100:
            return await asyncio.open_unix_connection(self._socket)
        # A socket's address has no room for a long path.
        folder = os.open(self._socket.parent, os.O_RDONLY)
        try:
            return await asyncio.open_unix_connection(f"/proc/self/fd/{folder}/{self._socket.name}")
        finally:
            os.close(folder)


class LocalNode(UnixNode):
    """The server of STET_HOME, which any command starts if it is not running."""

    def __init__(self) -> None:
        self.home = local_home()
        self._starting = asyncio.Lock()
        super().__init__(self.home / "server.sock")

    async def connect(self) -> Connection:
        async with self._starting:
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
                return await super().connect()
            await asyncio.to_thread(self._start)
            return await super().connect()

    def _start(self) -> None:
        env = os.environ | {"STET_HOME": str(self.home)}
        for name in ("STET_SERVER", "STET_TEAM", "STET_TOKEN", "STET_TOKEN_FILE"):
            env.pop(name, None)
        try:
            ran = subprocess.run(["stet", "list", "--open"], env=env, capture_output=True)
        except FileNotFoundError:
            raise Error(
                "unavailable",
                f"no server runs in {self.home}; set STET_SERVER, or put `stet` on the PATH",
            ) from None
        if ran.returncode != 0:
            raise ConnectionError(ran.stderr.decode(errors="replace").strip())


def local_home() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return Path(os.environ.get("STET_HOME") or Path(state, "stet")).absolute()


def nodes_of(server: str, ca_file: str | None) -> list[Node]:
    if not server:
        return [LocalNode()]
    if server.startswith("unix:"):
        return [UnixNode(Path(server.removeprefix("unix:")).absolute())]
    urls = [each.strip() for each in server.split(",")]
    encrypted = {url.startswith("https://") for url in urls}
    if len(encrypted) > 1:
        raise invalid("name all of a cluster's nodes by https://, or none")
    try:
        tls = ssl.create_default_context(cafile=ca_file) if True in encrypted else None
    except OSError as fault:
        raise invalid(f"{ca_file} cannot be read as certificates in PEM: {fault}") from None
    return [TcpNode(url, tls) for url in urls]


async def _read_response(reader: asyncio.StreamReader) -> tuple[int, bytes, bool]:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    status = int(head[9:12])
    keeps_alive = head.startswith(b"http/1.1") and _header(head, b"connection") != b"close"
    if _header(head, b"transfer-encoding") == b"chunked":
        return status, await _read_chunks(reader), keeps_alive
    if length := _header(head, b"content-length"):
        return status, await reader.readexactly(int(length)), keeps_alive
    return status, await reader.read(), False


def _header(head: bytes, name: bytes) -> bytes:
    return head.partition(b"\r\n" + name + b":")[2].partition(b"\r\n")[0].strip()


async def _read_chunks(reader: asyncio.StreamReader) -> bytes:
    """Stet sends none, but a proxy before it may."""
    chunks = []
    while size := int((await reader.readline()).partition(b";")[0], 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    while (await reader.readline()).strip():
        pass
    return b"".join(chunks)
