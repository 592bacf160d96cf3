"""Keywords, which C reads as it reads a scene file, and the structs that they give."""

import json
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from ._arrays import color, numbers
from ._library import CData, Error, call, ffi, lib, words_of


def _plain(value: object) -> object:
    return bool(value) if isinstance(value, np.bool_) else numbers(value, "").tolist()


_encode = json.JSONEncoder(allow_nan=False, default=_plain).encode


def parse(function: Callable[..., int], keywords: Mapping[str, object], *arguments: CData) -> CData:
    """Gives the last argument, filled in. None stands for a keyword that is left out."""
    given = {key: value for key, value in keywords.items() if value is not None}
    try:
        encoded = _encode(given)
    except (Error, TypeError, ValueError):
        raise next(_refusal(*item) for item in given.items() if not _is_plain(item[1])) from None
    call(function, encoded.encode(), *arguments)
    return arguments[-1]


def _is_plain(value: object) -> bool:
    try:
        return bool(_encode(value))
    except (Error, TypeError, ValueError):
        return False


def _refusal(key: str, value: object) -> Error:
    return Error(f"{key}: expected finite numbers, a word or a flag, not {value!r:.60}")


def settings_with(base: CData = None, /, **keywords: object) -> CData:
    """`base`, or the defaults, under the keywords of a scene file's `render`."""
    settings = ffi.new("photic_settings *", base[0] if base else lib.photic_settings_defaults())
    if (backdrop := keywords.pop("backdrop", None)) is not None:  # a top-level key in a file
        settings.has_backdrop, settings.backdrop = True, color(backdrop, "backdrop")
    return parse(lib.photic_settings_parse, keywords, settings)


def fields_of(struct: CData) -> dict[str, Any]:
    """A flat struct's fields, with arrays as tuples."""

    def plain(value: CData) -> object:
        return tuple(map(plain, value)) if isinstance(value, ffi.CData) else value

    return {name: plain(getattr(struct, name)) for name, _ in ffi.typeof(struct).item.fields}


def struct_with(defaults: CData, fields: Mapping[str, object]) -> CData:
    struct = ffi.new(ffi.getctype(ffi.typeof(defaults), "*"), defaults)
    for name, value in fields.items():
        setattr(struct, name, value)
    return struct


def show(name: str, keywords: Mapping[str, object]) -> str:
    def short(value: object) -> str:
        if isinstance(value, tuple | list):
            return f"({', '.join(map(short, value))})"
        return f"{value:.6g}" if isinstance(value, float) else repr(value)

    return f"{name}({', '.join(f'{key}={short(value)}' for key, value in keywords.items())})"


class Value:
    """A struct that never changes. Its fields in photic.h are its attributes."""

    __slots__ = ("_struct",)
    _struct: CData
    _kind: ClassVar[str]

    def _defaults(self) -> CData:
        raise NotImplementedError

    def _fields(self, struct: CData) -> dict[str, Any]:
        fields = fields_of(struct)
        for name, field in ffi.typeof(self._kind).fields:
            if field.type.kind == "enum":
                fields[name] = list(words_of(field.type.cname))[fields[name]]
        return fields

    def _unusual_fields(self) -> dict[str, Any]:
        usual = self._fields(struct_with(self._defaults(), {}))
        return {
            key: value for key, value in self._fields(self._struct).items() if value != usual[key]
        }

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        if name in dict(ffi.typeof(self._kind).fields):
            return self._fields(self._struct)[name]
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")

    # By name, so that a pickle outlasts the struct's growth.
    def __getstate__(self) -> dict[str, Any]:
        return fields_of(self._struct)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._struct = struct_with(self._defaults(), state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash(tuple(self.__getstate__().values()))
