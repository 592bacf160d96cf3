"""The C library, with its errors as exceptions and its notices as warnings."""

import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable
from typing import Any, TypeAlias

from ._binding import LIBRARY
from ._binding import ffi as ffi

CData: TypeAlias = Any
PathLike: TypeAlias = str | os.PathLike[str]

FOLDER = os.path.dirname(__file__)
# It is never unloaded, since threads that it started may outlive the interpreter's modules.
lib = ffi.dlopen(os.path.join(FOLDER, "lib", LIBRARY), os.RTLD_NOW | os.RTLD_NODELETE)


class Error(Exception):
    """A bad argument or file, or a failure of the device or the system."""

    __module__ = "photic"


class Notice(UserWarning):
    """Something was left out or replaced, and the work went on."""

    __module__ = "photic"


# Notices come from inside C calls and from the library's threads, where nothing may be raised.
_waiting: deque[str] = deque()
_keep_notice = ffi.callback(
    "void(void *, const char *)", lambda _, line: _waiting.append(text(line))
)
NOTICES = {"function": _keep_notice}
WORKER_NAME = "photic worker"


def text(characters: CData) -> str:
    return str(ffi.string(characters).decode(errors="replace"))


def _depth_of_caller() -> int:
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(FOLDER + os.sep):
        frame, depth = frame.f_back, depth + 1
    return depth


def give_notices() -> None:
    while threading.current_thread().name != WORKER_NAME:
        try:
            message = _waiting.popleft()
        except IndexError:
            return
        # A cold kernel cache is nothing to mend, and must not fail a run under -W error.
        if not message.startswith("compiling the "):
            warnings.warn(message, Notice, stacklevel=_depth_of_caller())
        elif sys.stderr and sys.stderr.isatty():
            print(f"photic: {message}", file=sys.stderr)


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last parameter is an error. cffi releases the interpreter's lock."""
    error = ffi.new("photic_error *")
    status = function(*arguments, error)
    if _waiting:
        give_notices()
    if status:
        raise Error(text(error.message))


def result_of(kind: str, function: Callable[..., int], *arguments: object) -> CData:
    """The same for a function that fills in one `kind` before its error. Gives a pointer to it."""
    result = ffi.new(f"{kind} *")
    call(function, *arguments, result)
    return result


def c_path(path: PathLike, name: str = "path") -> CData:
    try:
        encoded = os.fsencode(path)
    except (TypeError, UnicodeError):
        raise Error(f"{name}: expected a file's path, not {path!r:.60}") from None
    if b"\0" in encoded:
        raise Error(f"{name}: a path cannot hold a null character")
    return ffi.new("char[]", encoded)


def constant(enumeration: str, word: object, name: str) -> int:
    """The value of PHOTIC_LAYOUT_GPU for "photic_layout" and "gpu"."""
    words = words_of(enumeration)
    if not isinstance(word, str) or word not in words:
        raise Error(f"{name}: expected one of {', '.join(words)}, not {word!r:.60}")
    return words[word]


def words_of(enumeration: str) -> dict[str, int]:
    values: dict[str, int] = ffi.typeof(enumeration).relements
    start = os.path.commonprefix(list(values)).rindex("_") + 1  # noqa: RUF071
    return {key[start:].lower(): values[key] for key in sorted(values, key=values.__getitem__)}
