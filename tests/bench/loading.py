"""Load times beside Assimp's, and the peak memory of whole renders of large files."""

import json
import statistics
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np
from geometry import Array, Mesh, lumpy_ball, sponge, write_ply
from harness import Bench, Failed, Result, Results, run

SMALL, MEDIUM, LARGE = 100_000, 1_000_000, 8_000_000
SPHERES = 10_000_000
ROWS_AT_A_TIME = 50_000


def write_rows(file: BinaryIO, pattern: str, rows: Array) -> None:
    for first in range(0, len(rows), ROWS_AT_A_TIME):
        block = rows[first : first + ROWS_AT_A_TIME]
        file.write((pattern * len(block) % tuple(block.ravel().tolist())).encode())


def faces_of(mesh: Mesh) -> Array:
    assert mesh.faces is not None
    return mesh.faces


def write_obj(file: BinaryIO, mesh: Mesh) -> None:
    write_rows(file, "v %.6f %.6f %.6f\n", mesh.positions)
    write_rows(file, "f %d %d %d\n", faces_of(mesh) + 1)


def write_full_obj(file: BinaryIO, mesh: Mesh) -> None:
    assert mesh.uvs is not None
    assert mesh.normals is not None
    write_rows(file, "v %.6f %.6f %.6f\n", mesh.positions)
    write_rows(file, "vt %.6f %.6f\n", mesh.uvs)
    write_rows(file, "vn %.4f %.4f %.4f\n", mesh.normals)
    write_rows(file, "f" + " %d/%d/%d" * 3 + "\n", np.repeat(faces_of(mesh) + 1, 3, axis=1))


def write_binary_ply(file: BinaryIO, mesh: Mesh) -> None:
    write_ply(Path(file.name), Mesh(mesh.positions, mesh.faces))


def write_text_ply(file: BinaryIO, mesh: Mesh) -> None:
    lines = ["ply", "format ascii 1.0", f"element vertex {len(mesh.positions)}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {len(faces_of(mesh))}", "property list uchar int vertex_indices"]
    file.write("\n".join([*lines, "end_header\n"]).encode())
    write_rows(file, "%.6f %.6f %.6f\n", mesh.positions)
    write_rows(file, "3 %d %d %d\n", faces_of(mesh))


def facets(mesh: Mesh) -> Array:
    """A normal and three corners in each row."""
    assert mesh.normals is not None
    faces = faces_of(mesh)
    corners = mesh.positions.astype("<f4")[faces].reshape(-1, 9)
    return np.hstack([mesh.normals.astype("<f4")[faces[:, 0]], corners])


def write_binary_stl(file: BinaryIO, mesh: Mesh) -> None:
    records = np.zeros(len(faces_of(mesh)), [("numbers", "<f4", 12), ("spare", "<u2")])
    records["numbers"] = facets(mesh)
    file.write(struct.pack("<80sI", b"", len(records)) + records.tobytes())


def write_text_stl(file: BinaryIO, mesh: Mesh) -> None:
    corners = "      vertex %e %e %e\n" * 3
    facet = f"  facet normal %e %e %e\n    outer loop\n{corners}    endloop\n  endfacet\n"
    file.write(b"solid ball\n")
    write_rows(file, facet, facets(mesh))
    file.write(b"endsolid ball\n")


def write_glb(file: BinaryIO, mesh: Mesh) -> None:
    assert mesh.normals is not None
    arrays = [mesh.positions.astype("<f4"), mesh.normals.astype("<f4")]
    arrays.append(faces_of(mesh).astype("<u4").ravel())
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    vectors = {"componentType": 5126, "type": "VEC3", "count": len(mesh.positions)}
    bounds = {"min": arrays[0].min(axis=0).tolist(), "max": arrays[0].max(axis=0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [
            {"bufferView": 0, **vectors, **bounds},
            {"bufferView": 1, **vectors},
            {"bufferView": 2, "componentType": 5125, "type": "SCALAR", "count": len(arrays[2])},
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
            for start, array in zip(starts, arrays, strict=False)
        ],
        "buffers": [{"byteLength": starts[-1]}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    file.write(struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + starts[-1], len(text), b"JSON"))
    file.write(text + struct.pack("<I4s", starts[-1], b"BIN\0"))
    for array in arrays:
        file.write(array.tobytes())


# Each kind's extension, writer and larger size. The wordy kinds would take minutes at 8 million.
KINDS: dict[str, tuple[str, Callable[[BinaryIO, Mesh], None], int]] = {
    "OBJ": ("obj", write_obj, LARGE),
    "OBJ with uv and normals": ("obj", write_full_obj, MEDIUM),
    "binary PLY": ("ply", write_binary_ply, LARGE),
    "text PLY": ("ply", write_text_ply, MEDIUM),
    "binary STL": ("stl", write_binary_stl, LARGE),
    "text STL": ("stl", write_text_stl, MEDIUM),
    "GLB": ("glb", write_glb, LARGE),
}


def model_file(bench: Bench, kind: str, triangles: int) -> Path:
    extension, write, _ = KINDS[kind]
    path = bench.work / f"{kind.replace(' ', '-')}-{triangles}.{extension}"
    if not path.exists():
        with path.open("wb") as file:
            write(file, lumpy_ball(triangles))
    return path


def median_loads(bench: Bench, path: Path, repeats: int) -> list[float]:
    """Milliseconds for photic and for Assimp. They take turns, each in a fresh process."""
    program = bench.program("tests/bench/bench_load")
    turns = [run([program, who, path]).output.split() for who in ["photic", "assimp"] * repeats]
    if len({triangles for _, triangles in turns}) != 1:
        raise Failed(f"{path}: photic and Assimp count different triangles")
    return [1000 * statistics.median(float(turn[0]) for turn in turns[who::2]) for who in (0, 1)]


def load_times(bench: Bench) -> Results:
    for kind, (extension, _, larger) in KINDS.items():
        for triangles in [SMALL] if bench.quick else [SMALL, larger]:
            work = f"{kind}, {triangles:,} triangles"
            if bench.wants(work):
                repeats = 2 * bench.repeats - 1 if triangles == SMALL else 1
                ours, theirs = median_loads(bench, model_file(bench, kind, triangles), repeats)
                target = 1 if extension == "glb" else 3
                yield Result(work, ours, "ms", "Assimp", theirs, target=target)


def bytes_each(bench: Bench, path: Path, count: int) -> float:
    """The whole process counts: the driver, the picture, and the buffers of a CPU device."""
    arguments = (path, "-o", bench.work / "memory.png")
    bench.warm_up(*arguments)
    return bench.render_once(*arguments).peak_bytes / count


def peak_memory(bench: Bench) -> Results:
    triangles, spheres = (MEDIUM, MEDIUM) if bench.quick else (LARGE, SPHERES)
    for kind in ("OBJ", "binary PLY", "binary STL"):
        work = f"{kind}, {triangles:,} triangles"
        if bench.wants(work):
            each = bytes_each(bench, model_file(bench, kind, triangles), triangles)
            yield Result(work, each, "B each", limit=400)
    work = f"PLY, {spheres:,} spheres"
    if bench.wants(work):
        points, _ = sponge(spheres)
        path = write_ply(bench.work / "points.ply", points)
        yield Result(work, bytes_each(bench, path, len(points.positions)), "B each", limit=200)
