"""The keywords of loading, which are the fields of photic_load_options."""

from typing import Any

from . import _arrays
from ._library import NOTICES, CData, c_path, constant, ffi


def _take(keywords: dict[str, Any], struct: CData, kept: list[CData]) -> None:
    for name, field in ffi.typeof(struct).item.fields:
        kind = field.type
        if name == "depiction":
            _take(keywords, ffi.addressof(struct, name), kept)
        if kind.kind != "enum" and kind.cname not in ("double", "double[2]", "_Bool", "char *"):
            continue
        if (value := keywords.pop(name, None)) is None:
            continue
        if kind.kind == "enum":
            value = constant(kind.cname, value, name)
        elif kind.cname == "char *":  # a path, a name or an index
            kept.append(value := c_path(str(value) if isinstance(value, int) else value, name))
        elif kind.kind == "array":
            value = _arrays.exactly(value, name, (kind.length,)).tolist()
        else:
            value = _arrays.number(value, name)
        setattr(struct, name, bool(value) if kind.cname == "_Bool" else value)


def load_options(keywords: dict[str, Any]) -> tuple[CData, list[CData]]:
    """Takes out the keywords that it knows. Gives the struct, and what that points to."""
    options = ffi.new("photic_load_options *", {"notices": NOTICES})
    allow = keywords.pop("allow", None) or []
    listed = allow if isinstance(allow, list | tuple) else [allow]
    kept = [c_path(folder, "allow") for folder in listed]
    options.allowed_folder_count = len(kept)
    options.allowed_folders = folders = ffi.new("char *[]", kept)
    options.animate = keywords.get("time") is not None
    _take(keywords, options, kept)
    return options, [*kept, folders]
