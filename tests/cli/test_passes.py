"""Passes, cameras, many views and `photic trace`, against closed forms."""

import json
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest
from conftest import SCENES, TEST_DATA, read_picture, write_scene

PASSES = ["depth", "distance", "position", "normal", "albedo", "uv", "object", "primitive"]
ALL_PASSES = [f"--pass={name}" for name in PASSES]
MODEL = TEST_DATA / "ordinary-files" / "plain.obj"
SPHERE = SCENES / "sphere.json"
CENTER, RADIUS = np.array([0, 0, 200]), 40
WALL = {
    "type": "mesh",
    "vertices": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0], [3, -1, 0], [3, 1, 0]],
    "uvs": [[0, 0], [0.5, 0], [0.5, 1], [0, 1], [1, 0], [1, 1]],
    "faces": [[0, 1, 2, 3], [1, 4, 5, 2]],
    "material": "paint",
}
BALL = {"type": "sphere", "center": [-2, 0, 1], "radius": 0.5}
PAINT = {"paint": {"diffuse": [0.25, 0.5, 0.75]}}
on_both = pytest.mark.parametrize("device", ["0", "reference"])


def render_views(photic, *arguments):
    result = photic("render", "--samples", 1, "-o", "a.png", "--cameras", "-", *arguments)
    return json.loads(result.stdout)["views"]


def load_pass(view, name):
    return np.load(Path(view["file"]).with_suffix(f".{name}.npy"))


def unproject(view, depth):
    (fx, _, cx), (_, fy, cy), _ = view["intrinsics"]
    row, column = np.indices(depth.shape)
    spread = depth if view["projection"] == "perspective" else 1
    local = [(column - cx) / fx * spread, (row - cy) / fy * spread, depth, np.ones_like(depth)]
    return (np.stack(local, axis=-1) @ np.transpose(view["camera_to_world"]))[..., :3]


@on_both
def test_passes_of_a_sphere(photic, device):
    options = ["--size", "65x49", "--samples", 4, "--device", device]
    [view] = render_views(photic, SPHERE, *options, *ALL_PASSES)
    found = {name: load_pass(view, name) for name in PASSES}
    assert {name: (str(value.dtype), value.shape[2:]) for name, value in found.items()} == {
        "depth": ("float32", ()),
        "distance": ("float32", ()),
        "position": ("float64", (3,)),
        "normal": ("float32", (3,)),
        "albedo": ("float32", (3,)),
        "uv": ("float32", (2,)),
        "object": ("int32", ()),
        "primitive": ("int32", ()),
    }
    row, column = np.indices((49, 65))
    focal = 65 / (2 * np.tan(np.radians(15)))
    rays = np.stack([32 - column, 24 - row, np.full(row.shape, focal)], axis=-1)
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    reach = rays @ CENTER
    discriminant = reach**2 - CENTER @ CENTER + RADIUS**2
    hit = discriminant > 0
    distance = reach[hit] - np.sqrt(discriminant[hit])
    position = rays[hit] * distance[:, None]

    assert np.array_equal(found["object"], np.where(hit, 0, -1))
    assert np.array_equal(found["primitive"], np.where(hit, 0, -1))
    assert found["depth"][24, 32] == pytest.approx(160, 1e-6)
    np.testing.assert_allclose(found["distance"][hit], distance, 1e-5)
    np.testing.assert_allclose(found["depth"][hit], position[:, 2], 1e-5)
    np.testing.assert_allclose(found["position"][hit], position, atol=2e-3)
    np.testing.assert_allclose(found["normal"][hit], (position - CENTER) / RADIUS, atol=5e-5)
    np.testing.assert_allclose(np.linalg.norm(found["normal"][hit], axis=1), 1, 1e-6)
    for name in PASSES[:6]:
        assert np.all(found[name][~hit] == (np.inf if name in ("depth", "distance") else 0))


@on_both
def test_passes_of_a_mesh_seen_from_behind(photic, device):
    camera = {"eye": [1, 0, -5], "target": [1, 0, 0], "height": 2}
    scene = write_scene(camera=camera, materials=PAINT, objects=[BALL, WALL])
    [view] = render_views(photic, scene, "--size", "16x8", "--device", device, *ALL_PASSES)
    row, column = np.indices((8, 16))
    uv = np.stack([1 - (column + 0.5) / 16, 1 - (row + 0.5) / 8], axis=-1)
    np.testing.assert_allclose(load_pass(view, "uv"), uv, atol=1e-6)
    assert np.all(load_pass(view, "albedo") == [0.25, 0.5, 0.75])
    assert np.all(load_pass(view, "normal") == [0, 0, -1])
    assert np.all(load_pass(view, "object") == 1)
    assert np.array_equal(load_pass(view, "primitive"), column < 8)


@on_both
def test_depth_unprojects_to_position(photic, device):
    pose = {"eye": [2, 3, 6], "target": [0.5, 0, 0], "up": [0.2, 1, 0]}
    lenses = [{"fov": 50}, {"intrinsics": [30, 25, 15.25, 9]}, {"height": 5}]
    scene = write_scene(
        cameras=[pose | lens for lens in lenses],
        render={"size": [32, 20]},
        materials=PAINT,
        objects=[BALL, WALL],
    )
    views = render_views(photic, scene, "--size", "64x40", "--device", device, *ALL_PASSES)
    assert [view["file"] for view in views] == ["a.0000.png", "a.0001.png", "a.0002.png"]
    np.testing.assert_allclose(views[1]["intrinsics"], [[60, 0, 31], [0, 50, 18.5], [0, 0, 1]])
    for view in views:
        hit = load_pass(view, "object") >= 0
        assert 100 < hit.sum() < hit.size
        points = unproject(view, np.where(hit, load_pass(view, "depth"), 0))
        np.testing.assert_allclose(points[hit], load_pass(view, "position")[hit], atol=2e-5)
        product = np.array(view["world_to_camera"]) @ view["camera_to_world"]
        np.testing.assert_allclose(product, np.eye(4), atol=1e-12)


def test_passes_in_other_formats(photic):
    command = ["render", SPHERE, "--size", "33x25", "--device", "reference"]
    own_files = [f"--pass={name}={name}.{kind}" for name in PASSES for kind in ["npy", "png"]]
    extras = ["--pass=uv=uv.pfm", "--pass=depth=depth.pfm", "--pass=normal=normal.exr"]
    photic(*command, "-o", "a.exr", *ALL_PASSES, *own_files, *extras)
    file = oiio.ImageInput.open("a.exr")
    spec = file.spec()
    assert spec.channelnames[:3] == ("R", "G", "B")
    miss = np.load("object.npy") < 0
    for name in PASSES:
        expected = np.load(f"{name}.npy")
        channels = [i for i, full in enumerate(spec.channelnames) if full.startswith(name + ".")]
        is_id = expected.dtype == np.int32
        assert spec.channelformat(channels[0]) == (oiio.UINT32 if is_id else oiio.FLOAT)
        layer = file.read_image(0, 0, channels[0], channels[-1] + 1, "uint" if is_id else "float")
        assert np.array_equal(layer.squeeze(), expected.astype(layer.dtype))
        assert not read_picture(f"{name}.png")[miss].any()
    assert np.array_equal(read_picture("normal.exr"), np.load("normal.npy"))
    assert np.array_equal(read_picture("depth.pfm")[..., 0], np.load("depth.npy"))
    assert np.array_equal(read_picture("uv.pfm")[..., :2], np.load("uv.npy"))
    assert list(read_picture("normal.png")[12, 16]) == pytest.approx([127.5, 127.5, 0], abs=0.5)
    depth = read_picture("depth.png")[..., 0]
    assert (depth[12, 16], depth[~miss].min()) == (255, 51)
    assert read_picture("object.png")[~miss].all()


@pytest.mark.parametrize("options", [[], ["--fov", 8], ["--fov", 100], ["--up", "0,0,1"]])
def test_a_turntable_keeps_the_model_in_view(photic, options):
    small = ["--size", "48x48", "--device", "reference", "--pass", "object"]
    views = render_views(photic, MODEL, *small, "--turntable", 20, *options)
    up = np.array(views[0]["up"])
    assert list(up) == ([0, 0, 1] if "--up" in options else [0, 1, 0])
    arms = np.array([view["eye"] for view in views]) - views[0]["target"]
    np.testing.assert_allclose(arms @ up, arms[0] @ up)
    arms -= np.outer(arms @ up, up)
    arms /= np.linalg.norm(arms[0])
    turns = np.cross(arms, np.roll(arms, -1, axis=0)) @ up
    np.testing.assert_allclose(turns, np.sin(np.radians(360 / 20)))
    for view in views:
        hit = load_pass(view, "object") >= 0
        assert hit.sum() == hit[1:-1, 1:-1].sum() > 48 * 48 / 50


def test_each_view_equals_a_render_of_its_own(photic):
    for view in render_views(photic, MODEL, "--size", "32x32", "--turntable", 40)[::13]:
        pose = [f"--{key}={','.join(map(repr, view[key]))}" for key in ["eye", "target"]]
        pose += ["--fov", 30]
        photic("render", MODEL, "--size", "32x32", "--samples", 1, *pose, "-o", "own.png")
        photic("compare", "own.png", view["file"])


def test_an_eye_alone_looks_at_the_middle(photic):
    scene = write_scene(objects=[BALL])
    small = ["--size", "8x8", "--device", "reference"]
    [view] = render_views(photic, scene, *small, "--eye", "-9,1,2")
    assert (view["eye"], view["target"]) == ([-9, 1, 2], BALL["center"])
    [view] = render_views(photic, scene, *small, "--fov", 20, "--orthographic", 4)
    assert (view["projection"], view["intrinsics"][1][1]) == ("orthographic", 2)


@pytest.mark.parametrize("camera", [None, {"fov": 20, "target": [0, 1, 0]}, {"height": 3}])
def test_an_eye_means_the_same_as_an_option_and_in_the_file(photic, camera):
    small = ["--size", "16x8", "--device", "reference"]
    without = write_scene("a.json", objects=[BALL], **({"camera": camera} if camera else {}))
    within = write_scene("b.json", objects=[BALL], camera=(camera or {}) | {"eye": [-9, 1, 2]})
    expected = render_views(photic, within, *small)
    assert render_views(photic, without, *small, "--eye", "-9,1,2") == expected


RAYS = np.array(
    [
        [0.5, -0.25, 4, 0, 0, -2, 0, np.inf],
        [2, 0.25, -3, 0, 0, 1, 0, np.inf],
        [-2, 0, 5, 0, 0, -1, 0, np.inf],
        [9, 9, 9, 0, 0, -1, 0, np.inf],
        [np.nan, 0, 4, 0, 0, -1, 0, np.inf],
        [0, 0, 4, 0, 0, 0, 0, np.inf],
        [-2, 0, 5, 0, 0, -1, 4, 9],
        [-2, 0, 5, 0, 0, -1, 0, 3],
    ]
)


@pytest.fixture
def trace(photic):
    scene = write_scene(materials=PAINT, objects=[BALL, WALL])

    def run(rays, *options, version=None):
        with open("rays.npy", "wb") as file:
            np.lib.format.write_array(file, rays, version)
        photic("trace", scene, "--rays", "rays.npy", "-o", "hits.npy", *options)
        return np.load("hits.npy")

    return run


@on_both
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_trace(trace, device, dtype):
    hits = trace(RAYS.astype(dtype), "--device", device)
    assert hits.dtype.names == ("t", "object", "primitive", "normal")
    np.testing.assert_allclose(hits["t"], [2, 3, 3.5, np.inf, np.inf, np.inf, 4.5, np.inf], 1e-6)
    assert list(hits["object"]) == [1, 1, 0, -1, -1, -1, 0, -1]
    assert list(hits["primitive"]) == [0, 1, 0, -1, -1, -1, 0, -1]
    np.testing.assert_allclose(
        hits["normal"], np.outer([1, 1, 1, 0, 0, 0, -1, 0], [0, 0, 1]), 0, 1e-6
    )
    blocked = trace(RAYS.astype(dtype), "--device", device, "--any")
    assert blocked.dtype == bool
    assert np.array_equal(blocked, hits["object"] >= 0)


@pytest.mark.parametrize(
    ("dtype", "order", "version"),
    [("<f4", "C", (1, 0)), (">f4", "F", (2, 0)), (">f8", "C", (3, 0)), ("<f8", "F", (1, 0))],
)
def test_trace_reads_what_numpy_saves(trace, dtype, order, version):
    hits = trace(RAYS[:, :6].astype(dtype, order), "--device", "reference", version=version)
    assert list(hits["t"]) == [2, 3, 3.5, np.inf, np.inf, np.inf, 3.5, 3.5]
    assert trace(np.zeros((0, 6), dtype), "--device", "reference").shape == (0,)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(), (2, 4), (2, 1, 2, 2), (3, 0)])
def test_trace_answers_in_the_shape_of_the_rays(trace, shape, order):
    rays = RAYS[: int(np.prod(shape))]
    expected = trace(rays, "--device", "reference").reshape(shape)
    shaped = np.array(rays.reshape(*shape, 8), order=order)
    assert np.array_equal(trace(shaped, "--device", "reference"), expected)
    assert np.array_equal(trace(shaped, "--device", "reference", "--any"), expected["object"] >= 0)


def test_trace_refuses_other_arrays(refused):
    command = ["trace", SPHERE, "--device", "reference", "--rays", "rays.npy"]
    for array, naming in [
        (np.zeros((4, 7)), "length 7"),
        (np.zeros((6, 2)), "length 2"),
        (np.zeros((4, 6), np.int32), "integers"),
        (np.zeros((4, 6), np.float16), "<f2"),
        (np.zeros(4, [("origin", "3f4"), ("direction", "3f4")]), "records"),
    ]:
        np.save("rays.npy", array)
        refused(*command, "-o", "hits.npy", naming=["rays.npy", naming])
    np.save("rays.npy", RAYS)
    refused(*command, naming="-o")
    refused(*command, "-o", "hits.png", naming=".npy")
    refused(*command, "-o", "rays.npy", naming="also an input")
    whole = Path("rays.npy").read_bytes()
    for damaged, naming in [
        (whole[:-1], "ends early"),
        (whole[:40], "header"),
        (whole.replace(b"(8, 8), }" + b" " * 18, b"(9223372036854775808, 8), }"), "shape"),
        (b"0 0 0 0 0 1\n", "not a .npy"),
    ]:
        Path("rays.npy").write_bytes(damaged)
        refused(*command, "-o", "hits.npy", naming=["rays.npy", naming])
    assert not Path("hits.npy").exists()
