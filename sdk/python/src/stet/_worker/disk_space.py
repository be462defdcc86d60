"""Whether the disk of a worker's checkouts has room for another task."""

import errno
import math
import os
import tempfile
import time

from .._api import log

LEAST_FREE_BYTES = 256 << 10


class DiskSpace:
    """Pauses claims while the disk is full, and for a while after a write has found it so."""

    def __init__(self) -> None:
        # `gettempdir` must write a file to answer.
        self._folder = tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp"
        self._pause = 0.0
        self._paused_until = -math.inf
        self._had_room = True

    def check(self) -> None:
        """Raises ENOSPC if the disk is full."""
        if self._is_full():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self._folder)

    def note_full(self) -> None:
        """Pauses claims. Only another try can tell whether a task fits, so the pauses grow."""
        if (now := time.monotonic()) >= self._paused_until:
            self._pause = 2 if now > self._paused_until + 600 else min(2 * self._pause + 2, 300)
            self._paused_until = now + self._pause

    def allows_claim(self) -> bool:
        has_room = time.monotonic() >= self._paused_until and not self._is_full()
        if self._had_room and not has_room:
            log.warning(
                "The disk of %s is full, so this worker claims no task for now; free some space",
                self._folder,
            )
        self._had_room = has_room
        return has_room

    def _is_full(self) -> bool:
        # A worker whose tasks need no files may have no disk to write on.
        try:
            disk = os.statvfs(self._folder)
        except OSError:
            return False
        has_space = disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES
        return not (has_space or disk.f_blocks == 0 or disk.f_flag & os.ST_RDONLY)
