"""What a render gives: NumPy's own arrays, which owe nothing to their scene."""

import math
import operator
import os
from collections.abc import Callable, Iterator
from typing import Any, overload

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import Array, address
from ._library import CData, Error, PathLike, c_path, call, ffi, lib, words_of
from ._values import fields_of, struct_with

# The type of each plane, and its axes after the pixel's.
COLORS: dict[str, tuple[DTypeLike, tuple[int, ...]]] = {
    "color": (np.float32, (4,)),
    "rgba8": (np.uint8, (4,)),
}
PASSES: dict[str, tuple[DTypeLike, tuple[int, ...]]] = {
    "depth": (np.float32, ()),
    "distance": (np.float32, ()),
    "position": (np.float64, (3,)),
    "normal": (np.float32, (3,)),
    "albedo": (np.float32, (3,)),
    "uv": (np.float32, (2,)),
    "object": (np.int32, ()),
    "primitive": (np.int32, ()),
    "part": (np.int32, ()),
    "flow": (np.float32, (2,)),
}
PASS_NUMBERS = words_of("photic_pass")
MOST_SHOWN = 16


class MissingPlane(Error, AttributeError):
    """So that `hasattr` and the tools that list an object's attributes work."""


def lend(planes: dict[str, Array], struct: CData) -> None:
    """Points a photic_picture or photic_buffers at packed planes."""
    for name, plane in planes.items():
        if name in PASSES:
            struct.passes[PASS_NUMBERS[name]] = address(plane)
        else:
            setattr(struct, name, address(plane))


def _plane(name: str, meaning: str) -> Any:  # noqa: ANN401
    return property(lambda self: self._get(name), doc=meaning)


class _Planes:
    color: Array = _plane("color", "Linear RGB times alpha, then alpha, as float32.")
    rgba8: Array = _plane("rgba8", "As a PNG would hold it: tone-mapped, with straight alpha.")
    depth: Array = _plane("depth", "Along the camera's axis.")
    distance: Array = _plane("distance", "Along the ray.")
    position: Array = _plane("position", "In the world, as float64.")
    normal: Array = _plane("normal", "The shading normal, in the world.")
    albedo: Array = _plane("albedo", "The surface's linear colour.")
    uv: Array = _plane("uv", "The texture coordinates.")
    object: Array = _plane("object", "The id of the object seen, or -1.")
    primitive: Array = _plane("primitive", "The face, sphere or capsule seen, or -1.")
    part: Array = _plane("part", "The node or group seen, within an object that is a model.")
    flow: Array = _plane("flow", "The pixels right and down that a point moves to the next view.")

    def __init__(
        self,
        shape: tuple[int, ...],
        planes: dict[str, Array],
        settings: CData,
        fetch_color: Callable[[], Array] | None = None,
    ) -> None:
        self._shape, self._planes = shape, planes
        self._settings, self._fetch_color = settings, fetch_color

    def _packed(self, name: str) -> Array:
        """The caller may have changed a plane's shape or type in place."""
        dtype, axes = (COLORS | PASSES)[name]
        plane = self._get(name)
        if plane.dtype != dtype or plane.size != math.prod(self._shape + axes):
            raise Error(f"{name} no longer has its type and size")
        return np.ascontiguousarray(plane).reshape(self._shape + axes)

    def _struct(self, planes: dict[str, Array]) -> CData:
        picture = ffi.new("photic_picture *", {"samples": 1})
        picture.height, picture.width = self._shape[-2:]
        lend(planes, picture)
        return picture

    def _get(self, name: str) -> Array:
        if name in self._planes:
            return self._planes[name]
        if name == "color":
            if not self._fetch_color:
                raise MissingPlane("color was not kept, since the render had floats=False")
            plane = self._fetch_color()
        elif name == "rgba8":
            color = self._packed("color")
            plane = np.empty(color.shape, np.uint8)
            for view in np.ndindex(self._shape[:-2]):
                picture, rgba = self._struct({"color": color[view]}), address(plane[view])
                call(lib.photic_picture_tonemap, picture, self._settings, rgba)
        else:
            raise MissingPlane(f"{name} was not rendered: ask for it with passes=[{name!r}]")
        return self._planes.setdefault(name, plane)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self._shape[-1], self._shape[-2]

    @property
    def passes(self) -> list[str]:
        return [name for name in self._planes if name in PASSES]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """`rgba8`, so that imshow and its like take a picture as it is."""
        return self.rgba8.astype(dtype or np.uint8, copy=bool(copy))

    def __getstate__(self) -> tuple[Any, ...]:
        if self._fetch_color:
            self._get("color")
        return self._shape, self._planes, fields_of(self._settings)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        settings = struct_with(lib.photic_settings_defaults(), state[2])
        _Planes.__init__(self, state[0], dict(state[1]), settings)

    def _summary(self) -> str:
        return f"{self.size[0]}x{self.size[1]}" + "".join(f", {name}" for name in self.passes)


class Picture(_Planes):
    """Each array is height x width, or has one more axis. Row 0 is the top."""

    def save(self, path: PathLike, pass_name: str | None = None) -> None:
        """The colour, or one pass. The extension chooses the format; an EXR gets every pass too."""
        file = c_path(path)
        if pass_name is not None:
            if pass_name not in self.passes:
                raise Error(f"pass_name: this picture has {self.passes}, and not {pass_name!r:.60}")
            planes = {pass_name: self._packed(pass_name)}
            call(lib.photic_pass_save, self._struct(planes), PASS_NUMBERS[pass_name], file)
            return
        needs_floats = lib.photic_picture_form(file) != lib.PHOTIC_COLOR_BYTES
        names = ["color", *self.passes] if needs_floats or "color" in self._planes else ["rgba8"]
        planes = {name: self._packed(name) for name in names}
        call(lib.photic_picture_save, self._struct(planes), self._settings, file)

    def _repr_png_(self) -> bytes:
        import tempfile  # slow to import, and only notebooks need it

        with tempfile.TemporaryDirectory() as folder:
            self.save(path := os.path.join(folder, "picture.png"))
            with open(path, "rb") as file:
                return file.read()

    def __repr__(self) -> str:
        return f"<photic.Picture {self._summary()}>"


class Batch(_Planes):
    """Each array is views x height x width, or has one more axis. An index gives a Picture."""

    def __len__(self) -> int:
        return self._shape[0]

    @overload
    def __getitem__(self, views: int) -> Picture: ...
    @overload
    def __getitem__(self, views: slice) -> "Batch": ...
    def __getitem__(self, views: int | slice) -> "Picture | Batch":
        if not isinstance(views, slice):
            views = operator.index(views)
            if not -len(self) <= views < len(self):
                raise IndexError(f"there is no view {views} in a batch of {len(self)}")
        planes = {name: plane[views] for name, plane in self._planes.items()}
        fetch = (lambda: self.color[views]) if self._fetch_color else None
        if not isinstance(views, slice):
            return Picture(self._shape[1:], planes, self._settings, fetch)
        return Batch(
            (len(range(len(self))[views]), *self._shape[1:]), planes, self._settings, fetch
        )

    def __iter__(self) -> Iterator[Picture]:
        return map(self.__getitem__, range(len(self)))

    def _repr_png_(self) -> bytes | None:
        """The first views, in a grid."""
        if not self:
            return None
        views = [self[view].rgba8 for view in range(min(len(self), MOST_SHOWN))]
        columns = math.ceil(math.sqrt(len(views)))
        views += [np.zeros_like(views[0])] * (-len(views) % columns)
        sheet = np.vstack(
            [np.hstack(views[i : i + columns]) for i in range(0, len(views), columns)]
        )
        return Picture(sheet.shape[:2], {"rgba8": sheet}, self._settings)._repr_png_()

    def __repr__(self) -> str:
        return f"<photic.Batch of {len(self)} views, {self._summary()}>"
