"""Cameras. Their keywords are those of a scene file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._library import CData, Error, call, ffi, lib, result_of
from ._values import Value, parse, settings_with, show

Size = tuple[int, int]


class Camera(Value):
    """A viewpoint and a lens. `size` is (width, height), or None to leave it to the render."""

    __slots__ = ("_size",)
    _kind = "photic_camera"
    _size: Size | None

    def __init__(self, size: Sequence[int] | None = None, **keywords: object) -> None:
        settings = settings_with() if size is None else settings_with(size=size)
        self._struct = parse(
            lib.photic_camera_parse, keywords, settings, ffi.new("photic_camera *")
        )
        if size is None and "width" not in keywords:
            self._struct.intrinsics_size = 0, 0  # whatever is rendered
        width, height = self._struct.intrinsics_size
        self._size = (width, height) if width else None

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike | None = None,
        fov: float | None = None,
        size: Sequence[int] | None = None,
        **keywords: object,
    ) -> "Camera":
        """`fov` is the vertical angle, in degrees."""
        return cls(size, eye=eye, target=target, up=up, fov=fov, **keywords)

    @classmethod
    def opencv(
        cls,
        K: ArrayLike,
        size: Sequence[int],
        camera_to_world: ArrayLike | None = None,
        distortion: ArrayLike | None = None,
        **keywords: object,
    ) -> "Camera":
        """From OpenCV's matrix and coefficients, and a pose with x right, y down and z forward."""
        pose = np.eye(4) if camera_to_world is None else camera_to_world
        if distortion is not None:
            distortion = _arrays.numbers(distortion, "distortion").ravel()
            if not distortion[5:].any():  # OpenCV pads with the terms of its richer models
                distortion = distortion[:5]
        intrinsics = _arrays.exactly(K, "K", (3, 3))
        return cls(
            size, intrinsics=intrinsics, camera_to_world=pose, distortion=distortion, **keywords
        )

    @classmethod
    def _from(cls, struct: CData, size: Size | None) -> "Camera":
        camera = cls.__new__(cls)
        camera._struct, camera._size = struct, size
        return camera

    def _defaults(self) -> CData:
        return lib.photic_camera_defaults()

    @property
    def size(self) -> Size | None:
        return self._size

    def _matrix(self, name: str) -> _arrays.Array:
        settings = settings_with(size=self._size)
        matrices = result_of(
            "photic_view_matrices", lib.photic_camera_matrices, self._struct, settings
        )
        return _arrays.read_only(np.array([list(row) for row in getattr(matrices, name)]))

    @property
    def K(self) -> _arrays.Array:
        """OpenCV's 3 x 3 matrix. The first pixel's centre is 0, 0."""
        if not self._size:
            raise Error("K depends on the picture's size: give the camera one")
        return self._matrix("intrinsics")

    @property
    def camera_to_world(self) -> _arrays.Array:
        return self._matrix("camera_to_world")

    @property
    def world_to_camera(self) -> _arrays.Array:
        return self._matrix("world_to_camera")

    def orbit(self, degrees: float, up: ArrayLike | None = None) -> "Camera":
        """This camera, carried counter-clockwise about the line through its target along `up`."""
        struct = ffi.new("photic_camera *", self._struct[0])
        angle = _arrays.number(degrees, "degrees")
        call(
            lib.photic_camera_orbit, struct, settings_with(up=self.up if up is None else up), angle
        )
        return self._from(struct, self._size)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"size": self._size}

    def __setstate__(self, state: dict[str, Any]) -> None:
        fields = dict(state)
        self._size = fields.pop("size")
        super().__setstate__(fields)

    def __repr__(self) -> str:
        fields = {
            "eye": self.eye,
            "target": self.target,
            **self._unusual_fields(),
            "size": self._size,
        }
        fields.pop("intrinsics_size", None)
        return show("Camera", fields)
