"""Rays and distances from Python, against geometry."""

import re
from pathlib import Path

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


POINTS = np.random.default_rng(3).uniform(-1.1, 1.1, (1500, 3))
WAYS = [{"layout": "cpu"}, {"layout": "gpu"}, {"device": "reference"}]
TILT = np.linalg.qr([[1, 0, 0], [1, 1, 0], [1, 0, 1]])[0][:, [1, 0, 2]]  # y to the diagonal


def lathed(profile):
    """The triangles of (radius, height) pairs turned about the y axis, ring by ring."""
    angles = np.radians(range(0, 360, 30))
    rings = np.array([[[r * np.cos(a), y, r * np.sin(a)] for a in angles] for r, y in profile])
    a, b, c, d = rings[:-1], rings[1:], np.roll(rings[1:], -1, 1), np.roll(rings[:-1], -1, 1)
    found = np.stack([np.stack([a, b, c], 2), np.stack([a, c, d], 2)], 2).reshape(-1, 3, 3)
    return found[np.cross(found[:, 1] - found[:, 0], found[:, 2] - found[:, 0]).any(1)]


CUP = lathed([(0, -1), (1, -1), (1, 1), (0.8, 1), (0.8, -0.8), (0, -0.8)])


def is_wound_round(triangles):
    """Which of the points see the triangles fill a whole sphere of directions or more."""
    a, b, c = (triangles[:, k] - POINTS[:, None] for k in range(3))
    a, b, c = (v / np.linalg.norm(v, axis=-1, keepdims=True) for v in (a, b, c))
    halves = np.arctan2((a * np.cross(b, c)).sum(-1), 1 + (a * b + b * c + c * a).sum(-1))
    return np.abs(halves.sum(1)) > np.pi


def wrong_signs(way, objects, inside):
    scene = photic.Scene(**way)
    for triangles in objects:
        scene.add_mesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))
    found = scene.signed_distance(POINTS)
    assert inside.sum() > 50
    return (((found < 0) != inside) & (np.abs(found) > 1e-5)).sum()


def write_groups(triangles, size):
    lines = ["v {} {} {}".format(*corner) for corner in triangles.reshape(-1, 3)]
    for i in range(len(triangles)):
        lines += [f"g part{i // size}", f"f {3 * i + 1} {3 * i + 2} {3 * i + 3}"]
    Path("groups.obj").write_text("\n".join(lines))
    return "groups.obj"


@pytest.mark.parametrize("way", WAYS)
def test_a_loaded_cup_is_empty_though_its_walls_are_objects_apart(way):
    scene = photic.load(write_groups(CUP, 12), **way)
    assert len(scene.objects) == 8
    assert ((scene.signed_distance(POINTS) < 0) == is_wound_round(CUP)).all()
    for wall in scene.objects:
        wall.pose = moved(0.1)
    scene.add_mesh(CUBE + 5, CUBE_FACES)
    inside = is_wound_round(np.add(CUP, [0.1, 0, 0]))
    assert ((scene.signed_distance(POINTS) < 0) == inside).all()


@pytest.mark.parametrize("way", WAYS)
def test_a_cup_is_empty_though_some_of_its_faces_turn_inward(way):
    for turned in np.s_[-36:], np.s_[-12:], np.s_[::3]:
        given = CUP.copy()
        given[turned] = CUP[turned, ::-1]
        assert wrong_signs(way, [given], is_wound_round(CUP)) == 0


@pytest.mark.parametrize("way", WAYS)
def test_solids_in_one_mesh_overlap_though_a_face_turns_inward(way):
    cubes = np.vstack([CUBE[CUBE_FACES] * 0.7 + shift for shift in (-0.2, 0.2)])
    inside = is_wound_round(cubes)
    cubes[[0, 20]] = cubes[[0, 20], ::-1]
    assert wrong_signs(way, [cubes], inside) == 0


@pytest.mark.parametrize("way", WAYS)
def test_shallow_cones_on_one_base_are_not_taken_for_a_repeat(way):
    cones = np.vstack([lathed([(0, y), (1, 0), (0, y + 0.5)]) for y in (0, -0.5)])
    assert wrong_signs(way, [cones], is_wound_round(cones)) == 0


@pytest.mark.parametrize("way", WAYS)
def test_a_line_may_cross_hundreds_of_triangles_that_are_cut(way):
    plates = [(CUBE * [1, 1, 0.002] + [0, 0, z])[CUBE_FACES] for z in np.linspace(-0.6, 0.6, 150)]
    slanted = CUBE @ [[0.5, 0.2, -0.3], [-0.1, 0.5, 0.3], [0.3, -0.2, 0.5]]
    solids = np.vstack([*plates, slanted[CUBE_FACES]])
    assert wrong_signs(way, [solids], is_wound_round(solids)) == 0


@pytest.mark.parametrize("way", WAYS)
def test_objects_that_repeat_faces_of_each_other_stay_closed(way):
    tops = np.linspace(0.2, 1, 6)
    cans = [lathed([(0, -0.1), (1, -0.1), (1, 0), (0, top)]) @ TILT.T for top in tops]
    assert wrong_signs(way, cans, is_wound_round(cans[-1])) == 0


@pytest.mark.parametrize("way", WAYS)
def test_models_that_repeat_a_shape_of_each_other_stay_closed(way):
    scene = photic.Scene(**way)
    for top in 0.2, 1:
        cone = lathed([(0, 0), (1, 0), (0, top)]) @ TILT.T
        scene.add_model(write_groups(cone, 12))
    assert ((scene.signed_distance(POINTS) < 0) == is_wound_round(cone)).all()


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
