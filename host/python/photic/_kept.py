"""A batch's floats, which stay on a GPU until they are read."""

import itertools
import os
import threading
import weakref

from ._arrays import Array, address
from ._library import CData, call, lib

# Each scene has a context of the driver's, which takes device memory and lasts while a batch does.
MOST_SCENES = 4

_lock = threading.RLock()
_numbers = itertools.count()
_on_devices: weakref.WeakValueDictionary[int, "KeptColors"] = weakref.WeakValueDictionary()


class KeptColors:
    """Owns a photic_kept_colors. `color` has the views that it lacks."""

    def __init__(self, handle: CData, color: Array, scene: object) -> None:
        self._handle, self._color, self.scene = handle, color, scene
        self._release = weakref.finalize(self, lib.photic_kept_colors_destroy, handle)
        self._release.atexit = False
        with _lock:
            _on_devices[next(_numbers)] = self

    @property
    def device_bytes(self) -> int:
        return self._color.nbytes if self._handle else 0

    def fetch(self) -> Array:
        with _lock:
            if handle := self._handle:
                call(lib.photic_kept_colors_fetch, handle, address(self._color))
                self._handle = None
                self._release()
        return self._color


def make_room(scene: object, spare_bytes: int) -> None:
    """Fetches the oldest floats, until the rest fit in `spare_bytes` and are of few scenes."""
    with _lock:
        scenes = {scene}
        for kept in reversed(list(_on_devices.values())):
            if kept.device_bytes:
                spare_bytes -= kept.device_bytes
                scenes.add(kept.scene)
                if spare_bytes < 0 or len(scenes) > MOST_SCENES:
                    kept.fetch()


def hold_for_exit() -> None:
    """Waits for a fetch on another thread, and lets no other begin."""
    _lock.acquire()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)
