"""Meshes and point clouds as NumPy arrays: generated, and in binary PLY files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


@dataclass
class Mesh:
    positions: Array
    faces: Array | None = None  # None for a point cloud
    normals: Array | None = None
    uvs: Array | None = None


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def fan(corners: list[int]) -> list[list[int]]:
    return [[corners[0], corners[i], corners[i + 1]] for i in range(1, len(corners) - 1)]


def smooth_normals(positions: Array, faces: Array) -> Array:
    a, b, c = (positions[faces[:, corner]] for corner in range(3))
    sums = np.zeros_like(positions)
    for corner in range(3):
        np.add.at(sums, faces[:, corner], np.cross(b - a, c - a))
    return unit(sums)


def strip_faces(strips: Array) -> Array:
    """Strips end at -1, and every second triangle of one is wound backwards."""
    places = np.arange(len(strips))
    is_odd = (places - np.maximum.accumulate(np.where(strips < 0, places + 1, 0)))[:-2] % 2 == 1
    faces = np.stack([strips[:-2], strips[1:-1], strips[2:]], axis=1)
    faces[is_odd] = faces[is_odd][:, ::-1]
    return np.asarray(faces[((faces >= 0) & (faces != np.roll(faces, 1, axis=1))).all(axis=1)])


def read_ply(path: Path) -> Mesh:
    """Only the kind that the public scenes are: little-endian floats, and triangles or strips."""
    head, body = path.read_bytes().split(b"end_header\n", 1)
    counts = {name: int(n) for name, n in re.findall(r"element (\w+) (\d+)", head.decode())}
    names = re.findall(r"property float\d* (\w+)", head.decode())
    table = np.frombuffer(body, "<f4", counts["vertex"] * len(names)).reshape(-1, len(names))
    if "face" in counts:
        faces = np.frombuffer(body, FACE, counts["face"], table.nbytes)["corners"]
    else:
        faces = strip_faces(np.frombuffer(body, "<i4", offset=table.nbytes)[1:])

    def columns(first: str, count: int) -> Array | None:
        return table[:, names.index(first) :][:, :count] if first in names else None

    return Mesh(table[:, :3], faces, columns("nx", 3), columns("u" if "u" in names else "s", 2))


def write_ply(path: Path, mesh: Mesh) -> Path:
    parts = {"x y z": mesh.positions, "nx ny nz": mesh.normals, "u v": mesh.uvs}
    given = {names: values for names, values in parts.items() if values is not None}
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.positions)}"]
    lines += [f"property float {name}" for names in given for name in names.split()]
    faces = np.zeros(0 if mesh.faces is None else len(mesh.faces), FACE)
    if mesh.faces is not None:
        faces["count"], faces["corners"] = 3, mesh.faces
        lines += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    with path.open("wb") as file:
        file.write("\n".join([*lines, "end_header\n"]).encode())
        np.hstack(list(given.values())).astype("<f4").tofile(file)
        faces.tofile(file)
    return path


def lumpy_ball(triangles: int) -> Mesh:
    """A ball of about unit radius, with about this many triangles."""
    side = round((triangles / 2) ** 0.5) + 1
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side)] * 2))
    around, down = 2 * np.pi * u, np.pi * v
    directions = np.stack(
        [np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], 1
    )
    positions = directions * (1 + 0.15 * np.prod(np.sin(7 * directions), axis=1, keepdims=True))
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (first + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    return Mesh(positions, faces, smooth_normals(positions, faces), np.stack([u, 1 - v], 1))


def loose_triangles(corners: Array) -> Mesh:
    positions = corners.reshape(-1, 3)
    return Mesh(positions, np.arange(len(positions)).reshape(-1, 3))


def sponge(count: int) -> tuple[Mesh, float]:
    """The centres and the radius of touching spheres that fill half a ball, around tunnels."""
    side = round((4.2 * count) ** (1 / 3))
    points = np.stack(np.meshgrid(*[np.linspace(-1, 1, side)] * 3), axis=-1).reshape(-1, 3)
    gyroid = (np.sin(9 * points) * np.cos(9 * np.roll(points, 1, axis=1))).sum(axis=1)
    points = points[gyroid > 0]
    points = points[np.sort(np.argsort(np.linalg.norm(points, axis=1))[:count])]
    spacing = 2 / side
    jitter = np.random.default_rng(1).uniform(-0.3, 0.3, points.shape)
    return Mesh(points + spacing * jitter), 0.6 * spacing
