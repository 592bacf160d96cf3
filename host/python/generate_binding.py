"""Run by the build, as HEADER SONAME OUTPUT: writes cffi's description of photic.h."""

import contextlib
import re
import sys
from pathlib import Path

import cffi


def main(header: str, soname: str, output: str) -> None:
    text = Path(header).read_text()
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.DOTALL)
    ffi = cffi.FFI()
    # Of the macros, cffi takes those that are whole numbers.
    ffi.cdef(re.sub(r"^(#(?!define \w+ \d+$).*|PHOTIC_API)", "", text, flags=re.MULTILINE))
    ffi.set_source("photic._binding", None)
    Path(output).unlink(missing_ok=True)
    with contextlib.redirect_stdout(None):
        ffi.emit_python_code(output)
    with open(output, "a") as file:
        print(f"LIBRARY = {soname!r}", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
