"""Rays and distances from Python, against geometry."""

import re

import numpy as np
import photic
import pytest
from shapes import CUBE, CUBE_FACES, moved


@pytest.fixture(scope="module", params=["auto", "reference"])
def scene(request):
    scene = photic.Scene(request.param)
    scene.add_spheres([9, 0, 0], 1)
    scene.add_mesh(CUBE, CUBE_FACES)
    return scene


def test_rays_broadcast_and_hits_lie_on_their_triangles(scene):
    targets = np.random.default_rng(1).uniform(-0.9, 0.9, (5, 7, 3))
    origin = np.float32([0.1, 0.2, 6])
    hits = scene.cast_rays(origin, targets - origin)
    assert hits.t.shape == hits.object.shape == hits.primitive.shape == (5, 7)
    assert (hits.object == 1).all() and hits.normal == pytest.approx(np.tile([0, 0, 1], (5, 7, 1)))
    corners = CUBE[CUBE_FACES[hits.primitive]]
    u, v = hits.barycentric[..., :1], hits.barycentric[..., 1:]
    on_face = (1 - u - v) * corners[..., 0, :] + u * corners[..., 1, :] + v * corners[..., 2, :]
    assert on_face == pytest.approx(origin + hits.t[..., None] * (targets - origin), abs=1e-5)
    assert repr(hits) == "<photic.Hits: 35 of 35 rays hit>"


def test_any_two_shapes_broadcast(scene):
    origins = np.array([[[0.5, 0, 6]], [[9, 0, 3]]])
    hits = scene.cast_rays(origins, [[0, 0, -1], [0, 0, -2], [0, 0, 1]])
    assert hits.t == pytest.approx(np.array([[5, 2.5, np.inf], [2, 1, np.inf]]))
    assert hits.object.tolist() == [[1, 1, -1], [0, 0, -1]]
    assert scene.cast_rays([0.5, 0, 6], [0, 0, -1]).t.shape == ()
    assert scene.cast_rays(np.empty((0, 3)), [0, 0, 1]).normal.shape == (0, 3)


def test_the_range_of_a_ray_is_kept(scene):
    ray = [0.5, 0, 6], [0, 0, -1]
    assert scene.cast_rays(*ray, t_min=5.5).t == pytest.approx(7)
    blocked = scene.occluded(*ray, t_max=[4, 6, 6], t_min=[0, 0, 5.5])
    assert blocked.dtype == bool and blocked.tolist() == [False, True, False]


def test_doubles_keep_their_precision_far_from_the_origin():
    scene = photic.Scene()
    scene.add_mesh(CUBE, CUBE_FACES, pose=moved(5e6, 0, 5e6))
    assert scene.cast_rays([5e6 + 0.5, 0, 5e6 + 1.125], [0, 0, -1]).t == pytest.approx(
        0.125, abs=1e-5
    )
    near = scene.closest_points([5e6 + 0.3, 0, 5e6 + 1.1])
    assert near.point - [5e6, 0, 5e6] == pytest.approx([0.3, 0, 1], abs=1e-5)


def test_distances_are_those_of_a_box(scene):
    points = np.random.default_rng(2).uniform(-2, 2, (6, 5, 3))
    beyond = np.abs(points) - 1
    expected = np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(-1), 0)
    assert scene.signed_distance(points) == pytest.approx(expected, abs=1e-5)
    near = scene.closest_points(points)
    assert near.distance == pytest.approx(np.abs(expected), abs=1e-5) and (near.object == 1).all()
    assert np.linalg.norm(near.point - points, axis=-1) == pytest.approx(near.distance, abs=1e-5)
    assert near.primitive.shape == (6, 5)


@pytest.mark.parametrize(
    ("words", "mistake"),
    [
        ("origins: expected the shape (..., 3)", lambda s: s.cast_rays([0, 0], [0, 0, 1])),
        ("directions", lambda s: s.occluded(np.ones((2, 3)), np.ones((4, 3)))),
        ("t_max", lambda s: s.cast_rays(CUBE, CUBE, t_max=[1, 2])),
        ("points: expected", lambda s: s.signed_distance("here")),
    ],
)
def test_a_wrong_array_is_named(scene, words, mistake):
    with pytest.raises(photic.Error, match=re.escape(words)):
        mistake(scene)


def test_many_scattered_points_each_get_their_own_answer():
    scene = photic.Scene()
    scene.add_spheres([0, 0, 0], 1)
    points = np.random.default_rng(0).normal(size=(150_000, 3))
    points[7] = np.nan
    found = np.delete(scene.signed_distance(points), 7)
    assert np.abs(found - (np.linalg.norm(np.delete(points, 7, 0), axis=1) - 1)).max() < 1e-5


@pytest.mark.parametrize("device", ["auto", "reference"])
def test_fronts_and_backs_of_two_materials_enclose_and_shared_walls_do_not(device, tmp_path):
    lines = ["mtllib m.mtl", *(f"v {x} {y} {z}" for x, y, z in CUBE)]
    for name, step in ("front", 1), ("back", -1):
        lines += [
            f"usemtl {name}",
            *("f {} {} {}".format(*f[::step]) for f in np.add(CUBE_FACES, 1)),
        ]
    (tmp_path / "m.obj").write_text("\n".join(lines))
    (tmp_path / "m.mtl").write_text("newmtl front\nKd 1 0 0\nnewmtl back\nKd 0 1 0\n")
    scene = photic.Scene(device)
    model = scene.add_model("m.obj")
    assert scene.signed_distance([[0, 0.5, 0], [0, 3, 0]]) == pytest.approx([-0.5, 2])
    scene.remove(model)
    # Cubes two deep round a hollow. Mirroring makes the faces that they share exact reverses.
    cells = np.array([cell for cell in np.ndindex(5, 5, 5) if cell != (2, 2, 2)]) - 2
    corners = [np.multiply(CUBE, (-1.0) ** cell) + 2 * cell for cell in cells]
    faces = [
        np.array(CUBE_FACES)[:, :: -1 if c.sum() % 2 else 1] + 8 * i for i, c in enumerate(cells)
    ]
    scene.add_mesh(np.vstack(corners), np.vstack(faces))
    assert scene.signed_distance([[0.1, 0.5, 0.2], [2.1, 0.5, 0.2]]) == pytest.approx([0.5, -0.5])
