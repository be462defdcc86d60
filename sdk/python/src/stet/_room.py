"""Whether the disk of a worker's checkouts has room for another task."""

import errno
import math
import os
import tempfile
import time

from ._api import log

AS_GOOD_AS_FULL = 256 << 10


class Room:
    def __init__(self) -> None:
        # `gettempdir` must write a file to answer.
        self._folder = tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp"
        self._rest = 0.0
        self._rests_until = -math.inf
        self._had_room = True

    def check(self) -> None:
        if self._is_full():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self._folder)

    def note_lack(self) -> None:
        """Only another try can tell whether there is room for a task, so the tries get rarer."""
        if (now := time.monotonic()) >= self._rests_until:
            self._rest = 2 if now > self._rests_until + 600 else min(2 * self._rest + 2, 300)
            self._rests_until = now + self._rest

    def allows_more(self) -> bool:
        has_room = time.monotonic() >= self._rests_until and not self._is_full()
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
        has_space = disk.f_bavail * disk.f_frsize >= AS_GOOD_AS_FULL
        return not (has_space or disk.f_blocks == 0 or disk.f_flag & os.ST_RDONLY)
