"""Lights and skies. Their keywords are those of a scene file."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._library import CData, Error, PathLike, constant, ffi, lib, words_of
from ._values import Value, parse, show


class Light(Value):
    __slots__ = ()
    _kind = "photic_light"
    _type: ClassVar[str] = "point"

    def __init__(self, **keywords: object) -> None:
        keywords["type"] = self._type
        self._struct = parse(lib.photic_light_parse, keywords, ffi.new("photic_light *"))

    def _defaults(self) -> CData:
        return lib.photic_light_defaults(constant("photic_light_type", self._type, "type"))

    def __repr__(self) -> str:
        return show(type(self).__name__, self._unusual_fields())


class Point(Light):
    """Takes `position`, `color`, `falloff`, `beam` and `ambient`."""

    __slots__ = ()


class Spot(Light):
    """Takes the keywords of Point, `direction`, and the half angles `inner` and `outer`."""

    __slots__ = ()
    _type = "spot"


class Directional(Light):
    """Takes the `direction` of travel, `color` and `ambient`."""

    __slots__ = ()
    _type = "directional"


def light_from(struct: CData) -> Light:
    kinds = {words_of("photic_light_type")[kind._type]: kind for kind in (Point, Spot, Directional)}
    light = Light.__new__(kinds[struct.type])
    light._struct = struct
    return light


class Sky:
    """An equirectangular picture, from a file or linear floats, turned by `rotation` degrees."""

    def __init__(
        self, image: PathLike | ArrayLike, strength: float = 1, rotation: float = 0
    ) -> None:
        self.strength = _arrays.number(strength, "strength")
        self.rotation = _arrays.number(rotation, "rotation")
        self._image = _arrays.path_or(image, self._pixels)

    @staticmethod
    def _pixels(image: object) -> _arrays.Array:
        pixels = _arrays.image(image, "image")[..., :3]
        if pixels.dtype.kind != "f":
            raise Error("image: a sky's pixels are linear floats; give an 8-bit picture as a file")
        return np.broadcast_to(pixels, (*pixels.shape[:2], 3)).astype(np.float32, order="C")

    def __repr__(self) -> str:
        return f"Sky({_arrays.summary(self._image)}, {self.strength:g}, {self.rotation:g})"
