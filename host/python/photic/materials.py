"""Materials and textures. Their keywords are those of a scene file."""

import os
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays
from ._library import CData, Error, PathLike, ffi, lib
from ._values import parse, show


def _rgba8(image: object, name: str = "image") -> _arrays.Array:
    given = _arrays.image(image, name)
    if given.dtype != np.uint8:
        white = 1 if given.dtype.kind == "f" else 65535 if given.dtype == np.uint16 else 255
        if not np.isfinite(given).all():
            raise Error(f"{name}: a pixel is not finite")
        given = np.rint(np.clip(given * (255 / white), 0, 255))
    pixels = np.full((*given.shape[:2], 4), 255, np.uint8)
    pixels[..., : max(3, given.shape[2])] = given
    return pixels


class Texture:
    """A picture with a map's options, such as `wrap`, `nearest`, `channel` and `scale`.

    The picture is a file, or pixels as a file would store them: bytes, or floats from 0 to 1. Row 0
    is the top. Materials that share a Texture share its memory."""

    def __init__(self, image: PathLike | ArrayLike, **options: object) -> None:
        self._image = _arrays.path_or(image, _rgba8)
        self._options = options

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self._options.items())
        return f"Texture({_arrays.summary(self._image)}{options})"


def _as_texture(key: str, value: Any) -> Texture | None:  # noqa: ANN401
    if isinstance(value, Texture):
        return value
    if isinstance(value, str | os.PathLike):
        return None if key == "alpha_mode" else Texture(value)
    if key.endswith("_texture") or _arrays.numbers(value, key).ndim > 1:
        return Texture(_rgba8(value, key))
    return None


class Material:
    """A picture given for a value, as in `base_color=image`, becomes its map."""

    __slots__ = ("__weakref__", "_keywords", "_struct", "_textures")
    _type: ClassVar[str] = "phong"

    def __init__(self, **keywords: object) -> None:
        self._keywords: dict[str, object] = {}
        self._textures: list[Texture] = []  # the struct's maps hold positions in this list
        plain: dict[str, object] = {}
        for key, value in keywords.items():
            if value is None:
                continue
            texture = _as_texture(key, value)
            if not texture:
                if not isinstance(value, str | bool | np.bool_):
                    value = _arrays.numbers(value, key).tolist()
                self._keywords[key] = plain[key] = value
                continue
            self._keywords[key] = texture
            if not key.endswith("_texture"):
                if f"{key}_texture" in keywords:
                    raise Error(f"give a picture as {key} or as {key}_texture, not both")
                plain[key], key = 1, f"{key}_texture"
            plain[key] = {**texture._options, "image": len(self._textures)}
            self._textures.append(texture)
        plain["type"] = self._type
        self._struct: CData = parse(lib.photic_material_parse, plain, ffi.new("photic_material *"))

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        if not name.startswith("_") and name in self._keywords:
            value = self._keywords[name]
            return tuple(value) if isinstance(value, list) else value
        raise AttributeError(f"this {type(self).__name__} was not given {name!r}")

    def __getstate__(self) -> tuple[dict[str, object]]:
        return (self._keywords,)

    def __setstate__(self, state: tuple[dict[str, object]]) -> None:
        Material.__init__(self, **state[0])

    def __repr__(self) -> str:
        return show(type(self).__name__, self._keywords)


class Phong(Material):
    """Blinn-Phong: `diffuse`, `specular`, `shininess`, `reflection`, `transmission` and so on."""

    __slots__ = ()


class PBR(Material):
    """glTF's model: `base_color`, `metallic`, `roughness`, `transmission`, `emission` and so on."""

    __slots__ = ()
    _type = "pbr"


class Unlit(Material):
    """Shows its `base_color` as it is."""

    __slots__ = ()
    _type = "unlit"
