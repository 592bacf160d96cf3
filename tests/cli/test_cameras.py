"""Poses, lenses and the files of cameras. Projections here are OpenCV's formulas, written out."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import run_photic, write_scene

SIZE = [64, 48]
K = [[50, 0, 30.25], [0, 47, 24.5], [0, 0, 1]]
WIDE_K = [[14, 0, 30.25], [0, 13, 24.5], [0, 0, 1]]
TURN = np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0]
POSE = np.block([[TURN * np.linalg.det(TURN), np.array([[0.3], [-0.2], [0.5]])], [0, 0, 0, 1]])
DOME = [{"type": "sphere", "radius": 4}, {"type": "sphere", "center": [1, 1, 2], "radius": 0.7}]

LENSES = {
    "pinhole": {"intrinsics": K},
    "barrel": {"intrinsics": K, "distortion": [-0.28, 0.11, 0.004, -0.003, -0.012]},
    "pincushion": {"intrinsics": WIDE_K, "distortion": [0.3, 0.1, 0.01, 0.02]},
    "fisheye": {"projection": "fisheye", "fov": 200},
    "real fisheye": {
        "projection": "fisheye",
        "intrinsics": WIDE_K,
        "distortion": [0.03, -0.005, 0.0007, 0.0001],
    },
    "panorama": {"projection": "equirectangular"},
}


def project(view, points):
    x, y, z = (points @ np.array(view["world_to_camera"])[:3, :3].T).T + np.array(
        view["world_to_camera"]
    )[:3, 3:]
    d = view["distortion"]
    if view["projection"] == "equirectangular":
        a, b = np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))
    elif view["projection"] == "fisheye":
        angle = np.arctan2(np.hypot(x, y), z)
        angle *= 1 + sum(k * angle ** (2 * i + 2) for i, k in enumerate(d))
        a, b = angle * np.array([x, y]) / np.hypot(x, y)
    else:
        u, v = x / z, y / z
        r2 = u * u + v * v
        gain = 1 + d[0] * r2 + d[1] * r2**2 + d[4] * r2**3
        a = u * gain + 2 * d[2] * u * v + d[3] * (r2 + 2 * u * u)
        b = v * gain + d[2] * (r2 + 2 * v * v) + 2 * d[3] * u * v
    return (np.array(view["intrinsics"]) @ [a, b, np.ones_like(a)])[:2], z


def render(*options, objects=DOME, cameras_file="cameras.json", **keys):
    scene = write_scene(objects=objects, **{"render": {"size": SIZE}} | keys)
    passes = [word for name in ("position", "depth", "distance") for word in ("--pass", name)]
    run_photic("render", scene, "-o", "out.npy", "--cameras", cameras_file, *passes, *options)
    return json.loads(Path(cameras_file).read_text())


def check_passes(view, hit):
    rows, columns = np.nonzero(hit)
    points = np.load("out.position.npy")[hit]
    pixels, z = project(view, points)
    assert np.abs(pixels - [columns, rows]).max() < 0.01
    distances = np.linalg.norm(points - view["eye"], axis=1)
    np.testing.assert_allclose(np.load("out.distance.npy")[hit], distances, rtol=1e-5)
    np.testing.assert_allclose(np.load("out.depth.npy")[hit], z, atol=1e-5 * distances.max())
    assert np.all(np.load("out.depth.npy")[~hit] == np.inf)


@pytest.mark.parametrize("device", [[], ["--layout", "gpu"], ["--device", "reference"]])
@pytest.mark.parametrize("lens", LENSES)
def test_each_position_projects_onto_its_pixel(lens, device):
    view = render(*device, camera=LENSES[lens] | {"camera_to_world": POSE.tolist()})["views"][0]
    np.testing.assert_allclose(view["camera_to_world"], POSE, atol=1e-12)
    check_passes(view, np.ones(SIZE[::-1], bool))


@pytest.mark.parametrize("device", [[], ["--device", "reference"]])
@pytest.mark.parametrize(
    ("lens", "edge"),
    [
        ({"distortion": [-0.3, 0, 0, 0, 0]}, 2 / 3 / np.sqrt(0.9)),
        ({"distortion": [0.5, -0.3, 0, 0, 0]}, 1.31769),
        ({"projection": "fisheye"}, np.pi),
    ],
)
def test_pixels_beyond_a_lenses_image_hit_nothing(lens, edge, device):
    f = 20 / edge
    camera = lens | {"camera_to_world": POSE.tolist(), "intrinsics": [f, f, 31.5, 23.5]}
    view = render(*device, camera=camera)["views"][0]
    hit = np.isfinite(np.load("out.distance.npy"))
    rows, columns = np.indices(hit.shape)
    assert np.array_equal(hit, np.hypot(columns - 31.5, rows - 23.5) < 20)
    check_passes(view, hit)


def test_a_long_distorted_lens_is_exact_from_far_away():
    camera = {"eye": [0, 0, 1e5], "intrinsics": [9e5, 9e5, 31, 24], "distortion": [1e7, 0, 0, 0]}
    view = render(camera=camera)["views"][0]
    check_passes(view, np.isfinite(np.load("out.distance.npy")))


def test_the_angles_of_wide_views():
    fisheye, panorama = render(cameras=[{"projection": "fisheye"}, LENSES["panorama"]])["views"]
    assert fisheye["intrinsics"][1][1] == pytest.approx(48 / np.pi)
    assert np.diag(panorama["intrinsics"]) == pytest.approx([32 / np.pi, 48 / np.pi, 1])
    by_option = render("--projection", "fisheye", "--fov", 270)["views"][0]
    assert by_option["projection"] == "fisheye"
    assert by_option["intrinsics"][0][0] == pytest.approx(32 / np.pi)


ASIDE = {"eye": [1, 0.5, -2], "target": [0.2, 0.4, 1], "up": [0.1, 1, 0]}


@pytest.mark.parametrize(
    "lens", [*LENSES.values(), {"height": 3}, {"fov": 70, "aperture": 0.1, "focus": 2}]
)
def test_a_written_camera_reads_back(lens):
    view = render("--device", "reference", camera=ASIDE | lens)["views"][0]
    expected = np.load("out.npy")
    Path("cameras.json").rename("first.json")
    by_matrix = {key: view[key] for key in view if key not in [*ASIDE, "camera_to_world"]}
    for keys in {"camera": view}, {"cameras": "first.json"}, {"camera": by_matrix}:
        render("--device", "reference", render={}, **keys)
        np.testing.assert_allclose(np.load("out.npy"), expected, atol=1e-6)


@pytest.mark.parametrize("lenses", [["barrel"] * 2, ["real fisheye", "fisheye"], ["panorama"] * 2])
def test_nerf_transforms_are_written_and_read(lenses):
    Path("set").mkdir()
    cameras = [LENSES[lenses[0]] | ASIDE, LENSES[lenses[1]] | {"camera_to_world": POSE.tolist()}]
    nerf = render("--device", "reference", cameras=cameras, cameras_file="set/transforms.json")
    views = nerf.pop("views")
    frame = nerf | nerf["frames"][1]
    assert ("fl_x" in nerf) == (lenses[0] == lenses[1])
    assert frame["file_path"] == "../out.0001.npy"
    assert frame["cx"] == views[1]["intrinsics"][0][2] + 0.5
    np.testing.assert_allclose(frame["transform_matrix"], POSE * [1, -1, -1, 1], atol=1e-12)
    write_scene("nerf.json", **nerf)
    again = render("--device", "reference", cameras="nerf.json", render={})["views"]
    for key in "width", "height", "intrinsics", "distortion", "camera_to_world":
        np.testing.assert_allclose([v[key] for v in again], [v[key] for v in views], atol=1e-12)


def test_the_first_nerfs_transforms_are_read():
    write_scene("nerf.json", camera_angle_x=0.5, frames=[{"transform_matrix": np.eye(4).tolist()}])
    view = render("--device", "reference", cameras="nerf.json")["views"][0]
    assert view["intrinsics"][0][0] == pytest.approx(32 / np.tan(0.25))
    assert view["target"][2] < 0


def test_an_orthographic_axis_may_lie_off_the_centre():
    camera = ASIDE | {"projection": "orthographic", "intrinsics": [20, 20, 10, 30]}
    render("--device", "reference", camera=camera)
    on_axis = np.load("out.position.npy")[30, 10] - ASIDE["eye"]
    assert np.cross(on_axis, np.subtract(ASIDE["target"], ASIDE["eye"])) == pytest.approx([0] * 3)


@pytest.mark.parametrize(
    ("camera", "naming"),
    [
        ({"camera_to_world": POSE.T.tolist()}, "by rows"),
        ({"camera_to_world": (POSE * [1, -1, 1, 1]).tolist()}, "mirrors"),
        ({"camera_to_world": (POSE * [1, 2, 1, 1]).tolist()}, "rotation"),
        ({"camera_to_world": POSE[:3].tolist()}, "4 rows"),
        ({"camera_to_world": POSE.tolist()} | ASIDE, "disagrees"),
        ({"intrinsics": np.array(K).T.tolist()}, "[0, 0, 1]"),
        ({"intrinsics": [[50, 1, 30], [0, 47, 24], [0, 0, 1]]}, "skew"),
        ({"distortion": [0.1] * 8}, "5 numbers"),
        ({"distortion": [0.1] * 5, "projection": "fisheye"}, "k4"),
        ({"distortion": [0.1] * 5, "height": 2}, "distortion"),
        ({"projection": "fisheye", "height": 2}, "orthographic"),
        ({"projection": "fisheye", "fov": 400}, "360"),
        ({"projection": "orthographic"}, "height"),
        ({"width": 100000, "height": 2}, "width"),
    ],
)
def test_bad_cameras_are_refused(refused, camera, naming):
    refused("info", write_scene(objects=DOME, camera=camera), naming=["camera", naming])


def test_nerf_has_no_orthographic_view(refused):
    refused("render", "--orthographic", 2, "--cameras", "transforms.json", naming="orthographic")
