"""Running a handler, whether it is plain or async."""

import asyncio
import contextlib
import contextvars
import inspect
import queue
import threading
from collections.abc import Callable

from .._task import Task


class Handler:
    """Makes the user's function awaitable.

    A plain function runs in daemon threads, since an executor's would keep the process alive.
    """

    def __init__(self, function: Callable[[Task], object]) -> None:
        self._function = function
        self._is_async = inspect.iscoroutinefunction(function)
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._threads = 0
        self._busy = 0

    async def __call__(self, task: Task) -> object:
        returned = self._function(task) if self._is_async else await self._in_thread(task)
        return await returned if inspect.isawaitable(returned) else returned

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)

    async def _in_thread(self, task: Task) -> object:
        loop = asyncio.get_running_loop()
        context = contextvars.copy_context()
        done = asyncio.Event()
        returned: object = None
        raised: BaseException | None = None

        def job() -> None:
            nonlocal returned, raised
            try:
                returned = context.run(self._function, task)
            except (Exception, SystemExit) as fault:
                raised = fault
            except BaseException as fault:
                raised = RuntimeError(repr(fault))
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(done.set)

        self._busy += 1
        if self._busy > self._threads:
            self._threads += 1
            threading.Thread(target=self._run_jobs, name="stet-task", daemon=True).start()
        self._jobs.put(job)
        try:
            await done.wait()
        except asyncio.CancelledError:
            # A thread cannot be stopped, so the attempt counts as running until it returns.
            await done.wait()
            raise
        finally:
            self._busy -= 1
        if raised:
            raise raised
        return returned

    def _run_jobs(self) -> None:
        for job in iter(self._jobs.get, None):
            job()
