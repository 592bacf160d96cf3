"""A render, from cameras to planes in NumPy's memory."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Array
from ._kept import KeptColors, make_room
from ._library import CData, Error, PathLike, c_path, call, ffi, lib
from ._session import Session
from ._worker import REPORT, Task
from .camera import Camera, Size
from .picture import COLORS, PASS_NUMBERS, PASSES, Batch, Picture, lend


def camera_list(cameras: object) -> list[Camera]:
    listed: list[Any] = (
        list(cameras)
        if isinstance(cameras, Iterable) and not isinstance(cameras, str)
        else [cameras]
    )
    if not listed:
        raise Error("camera: the list is empty")
    for camera in listed:
        if not isinstance(camera, Camera):
            raise Error(f"camera: expected a photic.Camera or a list of them, not {camera!r:.60}")
    return listed


def common_size(cameras: Sequence[Camera]) -> Size | None:
    sizes = {camera._size for camera in cameras if camera._size}
    if len(sizes) > 1:
        raise Error(f"camera: a batch has one size, and these have {sorted(sizes)[:4]}")
    return sizes.pop() if sizes else None


def pass_list(passes: str | Iterable[str] | None) -> list[str]:
    if passes is None:
        return []
    listed = (
        list(passes) if isinstance(passes, Iterable) and not isinstance(passes, str) else [passes]
    )
    for name in listed:
        if not isinstance(name, str) or name not in PASSES:
            raise Error(f"passes: expected some of {', '.join(PASSES)}, not {name!r:.60}")
    return list(dict.fromkeys(map(str, listed)))


class Job:
    """A photic_job, with all that it points to."""

    def __init__(
        self,
        session: Session,
        cameras: Sequence[Camera],
        poses: dict[int, ArrayLike],
        times: ArrayLike | None,
        settings: CData,
        time_limit: float | None,
        checkpoint: PathLike | None,
        progress: bool,
    ) -> None:
        self._session, self._settings, self._progress = session, settings, progress
        self._cameras = ffi.new("photic_camera[]", [camera._struct[0] for camera in cameras])
        self._posed = np.array(list(poses), np.uint32)
        self._poses = np.empty((len(cameras), len(poses), 4, 4))
        for column, given in enumerate(poses.values()):
            matrices = _arrays.numbers(given, "poses")
            if matrices.shape not in ((4, 4), (len(cameras), 4, 4)):
                raise _arrays.wrong_shape("poses", f"({len(cameras)}, 4, 4)", matrices)
            self._poses[:, column] = matrices
        self._times = ffi.NULL
        if times is not None:
            self._times = ffi.new(
                "double[]", list(_arrays.exactly(times, "times", (len(cameras),)))
            )
        self._checkpoint = ffi.NULL if checkpoint is None else c_path(checkpoint, "checkpoint")
        self._time_limit = _arrays.number(time_limit or 0, "time_limit")
        self._shape = (len(cameras), settings.height, settings.width)
        self._fetch_color: Callable[[], Array] | None = None

    def _allocate(self, names: list[str]) -> dict[str, Array]:
        forms = COLORS | PASSES
        return {name: np.empty(self._shape + forms[name][1], forms[name][0]) for name in names}

    def _render_keeping(self, renderer: CData, job: CData, passes: list[str]) -> dict[str, Array]:
        """The array for the floats takes no memory until they are written into it."""
        planes, session = self._allocate(["color", "rgba8", *passes]), self._session
        make_room(session.token, session.own_memory() // 4 - planes["color"].nbytes)
        lend(planes, job.buffers)
        job.color_form = lib.PHOTIC_COLOR_BOTH
        job.kept_colors = kept = ffi.new("photic_kept_colors **")
        try:
            call(lib.photic_render_job, renderer, job)
        finally:
            if kept[0]:
                self._fetch_color = KeptColors(kept[0], planes.pop("color"), session.token).fetch
        return planes

    def _run(self, passes: list[str], floats: bool | None) -> dict[str, Array]:
        """With `floats` None, they stay on a device that has memory of its own, until read."""
        planes: dict[str, Array] = {}
        session = self._session
        job = ffi.new("photic_job *", {"cameras": self._cameras, "view_count": len(self._cameras)})
        job.settings = self._settings[0]
        job.passes = sum(1 << PASS_NUMBERS[name] for name in passes)
        job.posed_objects, job.poses = _arrays.address(self._posed), _arrays.address(self._poses)
        job.posed_count, job.times = len(self._posed), self._times
        job.time_limit, job.checkpoint = self._time_limit, self._checkpoint

        def work(task: Task) -> None:
            job.progress.function, job.progress.user = REPORT, (_handle := ffi.new_handle(task))
            with session.lock:
                rays = lib.photic_job_rays(session.scene, job)
                renderer = session.renderer(rays, may_be_all=True)
                if floats is None and session.own_memory():
                    planes.update(self._render_keeping(renderer, job, passes))
                    return
                as_bytes = floats is not None and not floats
                job.color_form = lib.PHOTIC_COLOR_BYTES if as_bytes else lib.PHOTIC_COLOR_FLOATS
                planes.update(self._allocate(["rgba8" if as_bytes else "color", *passes]))
                lend(planes, job.buffers)
                call(lib.photic_render_job, renderer, job)

        Task(work, self._progress).complete()
        return planes

    def picture(self, passes: list[str]) -> Picture:
        planes = {name: plane[0] for name, plane in self._run(passes, True).items()}
        return Picture(self._shape[1:], planes, self._settings)

    def batch(self, passes: list[str], floats: bool | None) -> Batch:
        planes = self._run(passes, floats)
        return Batch(self._shape, planes, self._settings, self._fetch_color)
