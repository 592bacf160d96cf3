"""Model files through the command: ordinary files as pictures, and large files in parallel."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import TEST_DATA, read_picture

ORDINARY = TEST_DATA / "ordinary-files"
MODELS = sorted(path.name for path in ORDINARY.iterdir() if path.suffix != ".mtl")
SIDE = 200


def picture_of(photic, path):
    result = photic("render", path, "--up", "0,1,0", "--size", "96x72", "-o", "picture.png")
    return read_picture("picture.png").astype(int), result.stderr


def test_each_ordinary_file_gives_its_twins_picture(photic):
    twins = {name: picture_of(photic, ORDINARY / name)[0] for name in ("plain.obj", "red.obj")}
    assert np.abs(twins["plain.obj"] - twins["red.obj"]).max() > 50
    for name in MODELS:
        picture, messages = picture_of(photic, ORDINARY / name)
        twin = twins["red.obj" if name.startswith("red") else "plain.obj"]
        assert np.abs(picture - twin).max() <= 1, name
        assert messages.count("is missing") == (name == "missing-mtl.obj"), messages


def terrain():
    """Quads over a grid of random heights. As files they are large enough for threads and maps."""
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(SIDE + 1), np.arange(SIDE + 1)))
    points = np.stack([x, y, np.random.default_rng(1).integers(0, 64, x.size) / 64], axis=1)
    first = np.flatnonzero((x < SIDE) & (y < SIDE))[:, None]
    return points, first + np.array([0, 1, SIDE + 2, SIDE + 1])


def rows(pattern, values):
    return (pattern * len(values) % tuple(values.ravel().tolist())).encode()


def ply_header(layout, points, quads):
    lines = ["ply", f"format {layout} 1.0", f"element vertex {len(points)}"]
    lines += [f"property double {axis}" for axis in "xyz"]
    lines += [f"element face {len(quads)}", "property list int int vertex_indices", "end_header\n"]
    return "\n".join(lines).encode()


def large_file(name, points, quads):
    corners = points[quads[:, [0, 1, 2, 0, 2, 3]]].reshape(-1, 9)
    if name == "relative.obj":
        return rows("v %g %g %g\r\n" * 4 + "f -4 -3 \\\r\n-2 -1\r\n", points[quads])
    if name == "text.ply":
        body = rows("%f %f %f\n", points) + rows("4 %d %d %d %d\n", quads)
        return ply_header("ascii", points, quads) + body
    if name == "binary.ply":
        faces = np.insert(quads, 0, 4, axis=1).astype(">i4")
        body = points.astype(">f8").tobytes() + faces.tobytes()
        return ply_header("binary_big_endian", points, quads) + body
    if name == "text.stl":
        facet = "facet normal 0 0 1\nouter loop\n" + "vertex %g %g %g\n" * 3 + "endloop\nendfacet\n"
        return b"solid\n" + rows(facet, corners) + b"endsolid\n"
    records = np.zeros(len(corners), "3<f4, 9<f4, <u2")
    records["f1"] = corners
    return struct.pack("<80sI", b"", len(records)) + records.tobytes()


@pytest.mark.parametrize(
    "name", ["relative.obj", "text.ply", "binary.ply", "text.stl", "binary.stl"]
)
def test_every_face_of_a_large_file_is_in_its_place(photic, name):
    points, quads = terrain()
    content = large_file(name, points, quads)
    Path(name).write_bytes(content)
    centres = points[quads[:, [0, 1, 2, 0, 2, 3]]].reshape(-1, 3, 3).mean(axis=1)
    down = np.tile([0, 0, -1], (len(centres), 1))
    np.save("rays.npy", np.hstack([centres - 2 * down, down]))
    photic("trace", name, "--rays", "rays.npy", "-o", "hits.npy", "--device", "reference")
    hits = np.load("hits.npy")
    np.testing.assert_allclose(hits["t"], 2, atol=1e-4)
    faces = np.arange(len(centres)) // (1 if name.endswith(".stl") else 2)
    np.testing.assert_array_equal(hits["primitive"], faces)
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize(
    ("name", "kind", "count"),
    [
        ("igea.ply", "triangles", 268686),
        ("conference.ply", "triangles", 331179),
        ("stanford-bunny.obj", "triangles", 69451),
        ("bun000.ply", "spheres", 40256),
        ("3J6R.pdb", "spheres", 17214),
    ],
)
def test_public_models_are_whole(photic, shared_data, name, kind, count):
    result = photic("info", shared_data / "meshes" / name, "--json")
    assert json.loads(result.stdout)[kind] == count
    assert not result.stderr
