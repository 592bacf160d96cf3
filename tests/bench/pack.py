"""Packs photic, its libraries, the benchmarks and their data into a folder that runs by itself."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("PHOTIC_BUILD", ROOT / "build")).resolve()
MOST_BYTES = 60_000_000

# These must match the other machine's drivers, so they are left to it.
NOT_PACKED = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|OpenCL)\.so")
# What the rows of report.py read.
DATA = [
    *(f"meshes/{name}.ply" for name in ("sibenik", "conference", "sponza", "igea")),
    "meshes/stanford-bunny.obj",
    "cornell-tungsten",
    "staircase",
    "classroom",
    "gltf/DamagedHelmet",
    "environments/noon_grass_1k.hdr",
]
LAUNCHER = """#!/bin/sh
exec python3 -B "$(dirname "$0")/bench/report.py" "$@"
"""


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def contents() -> Iterator[tuple[Path, str]]:
    """Each file or folder, with its name in the archive."""
    programs = [BUILD / "photic", *sorted(BUILD.glob("tests/bench/bench_*"))]
    # It only times Assimp, whose libraries are large.
    programs = [program for program in programs if program.name != "bench_load"]
    libraries = dict(re.findall(r"(\S+) => (/.*) \(", output_of("ldd", *programs)))
    for program in programs:
        yield program, f"build/{program.relative_to(BUILD)}"
    for name, path in libraries.items():
        if not NOT_PACKED.match(name):
            yield Path(path), f"lib/{name}"
    data = os.environ.get("PHOTIC_DATA")
    for name in DATA:
        if data and Path(data, name).exists():
            yield Path(data, name), f"data/{name}"
        else:
            print(f"PHOTIC_DATA has no {name}: its rows will be skipped", file=sys.stderr)


def main(folder: Path) -> None:
    (folder / "bench").mkdir(parents=True, exist_ok=True)
    for script in HERE.glob("*.py"):
        shutil.copy(script, folder / "bench")
    with tarfile.open(
        folder / "files.tar.gz", "w:gz", compresslevel=2, dereference=True
    ) as archive:
        for path, name in contents():
            archive.add(path, name)
    (folder / "commit").write_text(output_of("git", "-C", ROOT, "describe", "--always", "--dirty"))
    (folder / "report").write_text(LAUNCHER)
    (folder / "report").chmod(0o755)
    size = sum(path.stat().st_size for path in folder.rglob("*"))
    print(f"Packed {size / 1e6:.0f} MB. Copy {folder} to the machine, and run ./report in it.")
    if size > MOST_BYTES:
        sys.exit(f"That is more than {MOST_BYTES // 10**6} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else BUILD / "photic-pack")
