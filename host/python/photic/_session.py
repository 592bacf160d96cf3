"""A scene in C with its renderer: their lifetimes, their lock, and the materials they hold."""

import atexit
import os
import threading
import weakref
from collections.abc import Callable
from numbers import Integral

from . import _arrays, _kept, _worker
from ._devices import devices, prepare_drivers
from ._library import NOTICES, CData, Error, c_path, call, constant, ffi, lib, result_of, text
from .materials import Material, Texture

# A tree built quickly for one picture is built well after this many times that work.
OUTGROWN = 8


def _destroy(scene: CData, renderer: CData) -> None:
    lib.photic_renderer_destroy(renderer[0])
    lib.photic_scene_destroy(scene)


class Session:
    """Hold `lock` around each use of `scene` or the renderer."""

    def __init__(self, make_scene: Callable[[], CData], device: str | int, layout: str) -> None:
        if isinstance(device, bool) or not isinstance(device, str | Integral):
            raise Error(f"device: expected a name such as 'gpu', or a number, not {device!r:.60}")
        self.device = str(device)
        self._device_name = c_path(self.device, "device")
        self._layout = constant("photic_layout", layout, "layout")
        self.lock = threading.RLock()
        self.token = object()  # stands for it, and keeps nothing alive
        self._renderer = ffi.new("photic_renderer **")
        self._rays_left: float | None = None  # None until the renderer has the scene
        self._own_memory: int | None = None
        self._indices: weakref.WeakKeyDictionary[Material | Texture, int] = (
            weakref.WeakKeyDictionary()
        )
        self._unused: list[tuple[Callable[..., int], int]] = []
        self._releases: dict[object, weakref.ref[Material | Texture]] = {}
        self.scene = make_scene()
        # At exit the system frees all, and another thread may still be using it.
        weakref.finalize(self, _destroy, self.scene, self._renderer).atexit = False
        _sessions.add(self)

    def read(self, kind: str, function: Callable[..., int], *arguments: object) -> CData:
        with self.lock:
            return result_of(kind, function, self.scene, *arguments)

    def edit(self, function: Callable[..., int], *arguments: object) -> None:
        with self.lock:
            call(function, self.scene, *arguments)
            while self._unused:
                release, index = self._unused.pop()
                call(release, self.scene, index)

    def add(self, function: Callable[..., int], *arguments: object) -> int:
        index = ffi.new("uint32_t *")
        self.edit(function, *arguments, index)
        return int(index[0])

    def _hold(self, owner: Material | Texture, index: int, release: Callable[..., int]) -> None:
        """The scene keeps `index` while `owner` lives, and after that while an object uses it."""
        unused, releases, key = self._unused, self._releases, (release, index)

        def let_go(_: object) -> None:  # the collector may call this in the middle of anything
            del releases[key]
            unused.append(key)

        releases[key] = weakref.ref(owner, let_go)
        self._indices[owner] = index

    def _image(self, texture: Texture, use: int) -> int:
        if texture not in self._indices:
            image = texture._image
            if isinstance(image, str):
                index = self.add(lib.photic_scene_load_image, c_path(image), use)
            else:
                pixels = _arrays.address(image)
                index = self.add(lib.photic_scene_add_image, *image.shape[1::-1], pixels)
            self._hold(texture, index, lib.photic_scene_release_image)
        return self._indices[texture]

    def material(self, material: Material | None) -> int:
        if material is None:
            return 0
        if not isinstance(material, Material):
            raise Error(f"material: expected photic.PBR, Phong or Unlit, not {material!r:.60}")
        with self.lock:
            if material not in self._indices:
                struct = ffi.new("photic_material *", material._struct[0])
                for use, texture in enumerate(struct.maps):
                    if texture.image >= 0:
                        texture.image = self._image(material._textures[texture.image], use)
                index = self.add(lib.photic_scene_add_material, struct)
                self._hold(material, index, lib.photic_scene_release_material)
            return self._indices[material]

    @property
    def is_started(self) -> bool:
        return self._rays_left is not None

    def renderer(self, rays: float, may_be_all: bool = False) -> CData:
        """Ready for about this many rays. No device starts before this, so that `fork` works."""
        if self._rays_left is not None and rays <= self._rays_left:
            self._rays_left -= rays
            return self._renderer[0]
        if not self._renderer[0]:
            if self.device != "reference":
                prepare_drivers()
            options = {"device": self._device_name, "layout": self._layout, "notices": NOTICES}
            call(
                lib.photic_renderer_create,
                ffi.new("photic_renderer_options *", options),
                self._renderer,
            )
        expected = rays if may_be_all and not self.is_started else 0
        call(lib.photic_renderer_set_scene, self._renderer[0], self.scene, expected)
        self._rays_left = OUTGROWN * expected or float("inf")
        return self._renderer[0]

    def own_memory(self) -> int:
        """The bytes that its device has beyond a bus, or 0. The renderer has started."""
        if self._own_memory is None:
            stats = lib.photic_renderer_stats(self._renderer[0])
            names = text(stats.device)
            listed = [] if self.device == "reference" else devices()
            sizes = (one.memory for one in listed if not one.shares_memory and one.name in names)
            self._own_memory = min(sizes, default=0)
        return self._own_memory


_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


@atexit.register
def _quieten() -> None:
    """A driver that is taken apart under a running call crashes. The locks are never given back."""
    _worker.cancel_all()
    for session in list(_sessions):
        session.lock.acquire()
    _kept.hold_for_exit()


def _renew_locks() -> None:
    """Their holders do not exist in a child. C refuses a scene that they were in the middle of."""
    for session in list(_sessions):
        session.lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)
