"""A render, from cameras to planes in NumPy's memory."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._arrays import Array
from ._library import CData, Error, PathLike, c_path, call, ffi, lib
from ._session import Session
from ._worker import REPORT, Task
from .camera import Camera, Size
from .picture import COLORS, PASS_NUMBERS, PASSES, Batch, Picture, lend


def camera_list(cameras: object) -> list[Camera]:
    listed: list[Any] = list(cameras) if isinstance(cameras, Iterable) else [cameras]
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


def pass_list(passes: str | Iterable[str]) -> list[str]:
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
        self._checkpoint = ffi.NULL if checkpoint is None else c_path(checkpoint, "checkpoint")
        self._time_limit = _arrays.number(time_limit or 0, "time_limit")
        self._shape = (len(cameras), settings.height, settings.width)
        self._revision: int | None = None  # the scene's, at the first run

    def _allocate(self, names: list[str]) -> dict[str, Array]:
        forms = COLORS | PASSES
        return {name: np.empty(self._shape + forms[name][1], forms[name][0]) for name in names}

    def _run(self, passes: list[str], floats: bool | None) -> dict[str, Array]:
        """With `floats` None, they stay on a device that has memory of its own."""
        planes: dict[str, Array] = {}
        session = self._session
        job = ffi.new("photic_job *", {"cameras": self._cameras, "view_count": len(self._cameras)})
        job.settings = self._settings[0]
        job.passes = sum(1 << PASS_NUMBERS[name] for name in passes)
        job.posed_objects, job.poses = _arrays.address(self._posed), _arrays.address(self._poses)
        job.posed_count = len(self._posed)
        job.time_limit, job.checkpoint = self._time_limit, self._checkpoint

        def work(task: Task) -> None:
            job.progress.function, job.progress.user = REPORT, (_handle := ffi.new_handle(task))
            with session.lock:
                if self._revision not in (None, session.revision):
                    raise Error(
                        "color: this batch came as bytes, and its scene has changed since; "
                        "read color before editing, or render with floats=True"
                    )
                self._revision = session.revision
                rays = lib.photic_job_rays(session.scene, job)
                renderer = session.renderer(rays, may_be_all=True)
                as_floats = not session.has_own_memory() if floats is None else floats
                job.color_form = lib.PHOTIC_COLOR_FLOATS if as_floats else lib.PHOTIC_COLOR_BYTES
                planes.update(self._allocate(["color" if as_floats else "rgba8", *passes]))
                lend(planes, job.buffers)
                call(lib.photic_render_job, renderer, job)

        Task(work, self._progress).complete()
        return planes

    def picture(self, passes: list[str]) -> Picture:
        planes = {name: plane[0] for name, plane in self._run(passes, True).items()}
        return Picture(self._shape[1:], planes, self._settings)

    def batch(self, passes: list[str], floats: bool | None) -> Batch:
        """Floats that were left behind are rendered again when read, which gives the same bits."""
        planes = self._run(passes, True if self._time_limit or self._checkpoint else floats)
        fetch = None if "color" in planes else lambda: self._run([], True)["color"]
        return Batch(self._shape, planes, self._settings, fetch)
