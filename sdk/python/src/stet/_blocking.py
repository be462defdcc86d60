import asyncio
import contextlib
import functools
import signal
import threading
import weakref
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ._api import StrPath
from ._client import AsyncClient

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
    drains: bool = False,
) -> Callable[Concatenate["Client", P], T]:
    def blocking(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with _on_sigterm(self.drain) if drains else contextlib.nullcontext():
            return self._await(lambda: method(self._inner, *args, **kwargs))

    functools.update_wrapper(blocking, method)
    return blocking


class Client:
    """AsyncClient for plain code, with the same arguments. Any number of threads can share one.

    Its calls, and its async handlers, run on an event loop in a thread of its own.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        team: str | None = None,
        ca_file: StrPath | None = None,
        patience: float = 30,
    ) -> None:
        self._inner = AsyncClient(
            server, token=token, team=team, ca_file=ca_file, patience=patience
        )
        self._loop = asyncio.new_event_loop()
        self._calls: set[asyncio.Task[Any]] = set()
        self._thread = threading.Thread(
            target=_run_loop, args=(self._loop, self._inner, self._calls), name="stet", daemon=True
        )
        self._thread.start()
        self._stop = weakref.finalize(self, self._loop.call_soon_threadsafe, self._loop.stop)
        self._stop.atexit = False

    start = _blocking(AsyncClient.start)
    run = _blocking(AsyncClient.run)
    get = _blocking(AsyncClient.get)
    wait = _blocking(AsyncClient.wait)
    signal = _blocking(AsyncClient.signal)
    decide = _blocking(AsyncClient.decide)
    cancel = _blocking(AsyncClient.cancel)
    download = _blocking(AsyncClient.download)
    diff = _blocking(AsyncClient.diff)
    verify = _blocking(AsyncClient.verify)
    land = _blocking(AsyncClient.land)
    call = _blocking(AsyncClient.call)
    work = _blocking(AsyncClient.work, drains=True)

    def drain(self) -> None:
        """Has every `work` of this client take no more tasks, finish those in hand, and return."""
        self._loop.call_soon_threadsafe(self._inner.drain)

    def close(self) -> None:
        """Ends its calls, its workers, its connections and its thread."""
        self._stop()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await(self, call: Callable[[], Coroutine[Any, Any, T]]) -> T:
        if not self._stop.alive or not self._thread.is_alive():
            raise RuntimeError("this client is closed, or was made before a fork; make another")
        if threading.current_thread() is self._thread:
            raise RuntimeError("an async handler cannot wait for its own Client; use AsyncClient")
        finished = threading.Event()

        async def watched() -> T:
            own = asyncio.current_task()
            assert own is not None
            self._calls.add(own)
            try:
                return await call()
            finally:
                self._calls.discard(own)
                finished.set()

        future = asyncio.run_coroutine_threadsafe(watched(), self._loop)
        try:
            return future.result()
        except BaseException:
            # After Ctrl-C, a worker has tasks to hand back.
            if future.cancel():
                finished.wait(15)
            raise


def _run_loop(
    loop: asyncio.AbstractEventLoop, client: AsyncClient, calls: set[asyncio.Task[Any]]
) -> None:
    async def shut_down() -> None:
        for each in calls:
            each.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await client.close()

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        runner.run(shut_down())


@contextlib.contextmanager
def _on_sigterm(action: Callable[[], None]) -> Iterator[None]:
    """Unless the program has its own use for that signal. A second one ends the process."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
    ):
        yield
        return

    def once(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        action()

    signal.signal(signal.SIGTERM, once)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
