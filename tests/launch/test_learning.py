"""`path` learns where light comes from: with less noise, no bias, and the same bits every time."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import on_discrete_gpu, run_photic, write_scene

# A clamp turns learning off, and this one removes no light.
UNLEARNED = ["--clamp", "1e30"]
# At this size a CPU takes its early courses for 9, 25 and 74 samples.
SIZE = "128x96"
LAYOUTS = ["cpu", "gpu"]


@pytest.fixture(autouse=True, scope="module")
def on_a_cpu():
    devices = json.loads(run_photic("devices", "--json").stdout)
    if not any(device["default"] and device["type"] == "cpu" for device in devices):
        pytest.skip("these sizes are for a CPU, which learns sooner")


def box(material, low, high, without=()):
    corners = list(itertools.product(*zip(low, high, strict=True)))
    sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    faces = [side for index, side in enumerate(sides) if index not in without]
    return {"type": "mesh", "vertices": corners, "faces": faces, "material": material}


def write_room(objects, background=0, wall=None):
    sky = np.full((16, 32, 3), 3, "<f4")
    sky[11, 8] = 600
    Path("sky.pfm").write_bytes(b"PF\n32 16\n-1.0\n" + sky.tobytes())
    write_scene(
        camera={"eye": [1.5, 1, 3.8], "target": [0, 0.8, 0], "up": [0, 1, 0], "fov": 60},
        render={"integrator": "path", "max_depth": 6},
        lights=[],
        background=background,
        materials={
            "wall": wall or {"diffuse": [0.6, 0.5, 0.4]},
            "paint": {"type": "pbr", "base_color": [0.2, 0.4, 0.6], "roughness": 0.5},
            "lamp": {"diffuse": 0, "emission": 20},
        },
        objects=objects,
    )


def write_lit_room():
    """Lamps, of which most are shut in behind a wall, and a sky through a slit."""
    lamps = [
        {"type": "sphere", "center": [x, 1.7, z], "radius": 0.05, "material": "lamp"}
        for x, z in itertools.product((-1.5, -0.5, 0.5, 1.5), (-3.5, -3, -2.5, -2, -1.5, 3))
    ]
    walls = [
        box("wall", [-2, 0, -4], [2, 2, 4], without=[0]),
        box("wall", [-2.1, 0, -4], [-2, 2, 0]),
        box("wall", [-2.1, 0, 0.5], [-2, 2, 4]),
        box("wall", [-2, 0, -1.1], [2, 2, -1]),
        box("paint", [-0.5, 0.01, 0.5], [0.5, 0.6, 1.5]),
    ]
    write_room([*walls, *lamps, box("lamp", [1.9, 1.8, 0], [1.95, 1.9, 0.2])], {"file": "sky.pfm"})


def render(samples, *options, scene="scene.json"):
    run_photic("render", scene, "--size", SIZE, "--samples", samples, "-o", "out.npy", *options)
    return np.load("out.npy")


def noise_of(first, second):
    return np.mean((first / (1 + first) - second / (1 + second)) ** 2)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_learning_takes_noise_away_and_no_light(layout):
    write_lit_room()
    learned, plain = (
        [render(32, "--seed", seed, *options) for seed in (1, 2)]
        for options in (["--layout", layout], UNLEARNED)
    )
    assert noise_of(*learned) < 0.75 * noise_of(*plain)
    blocks = [np.reshape(p, (2, 2, 48, 2, 64, 3)).mean(axis=(0, 2, 4)) for p in (learned, plain)]
    np.testing.assert_allclose(*blocks, rtol=0.03)


def write_room_with_a_window():
    """A plain sky, which has no picture to sample, shines in through a small window."""
    walls = [
        box("wall", [-2, 0, -4], [2, 2, 4], without=[0]),
        box("wall", [-2.1, 0, -4], [-2, 2, 0]),
        box("wall", [-2.1, 0, 0.4], [-2, 2, 4]),
        box("wall", [-2.1, 0, 0], [-2, 1, 0.4]),
        box("wall", [-2.1, 1.4, 0], [-2, 2, 0.4]),
    ]
    write_room(walls, background=20)


def write_room_with_a_shaded_lamp():
    """Nearly all light comes from the inside of the shade, which few bounces would find."""
    shade = box("wall", [-0.15, 0.9, 0.85], [0.15, 1.5, 1.15], without=[2, 3])
    lamps = [box("lamp", [-0.06, y, 0.94], [0.06, y + 0.02, 1.06]) for y in (1.15, 1.25)]
    write_room([box("wall", [-2, 0, -4], [2, 2, 4]), shade, *lamps])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("write", [write_room_with_a_window, write_room_with_a_shaded_lamp])
def test_rays_are_aimed_at_small_bright_places(write, layout):
    write()
    learned, plain = (
        [render(48, "--seed", seed, *options) for seed in (1, 2)]
        for options in (["--layout", layout], UNLEARNED)
    )
    assert noise_of(*learned) < 0.35 * noise_of(*plain)
    assert np.mean(learned) == pytest.approx(np.mean(plain), rel=0.05)


def test_a_white_hall_with_an_open_end_is_as_bright_as_a_plain_sky():
    hall = box("wall", [-2, 0, -1], [2, 2, 4], without=[4])
    write_room([hall], background=1, wall={"diffuse": 1})
    picture = render(16, "--max-depth", 1000)
    assert not np.array_equal(picture, render(16, "--max-depth", 1000, *UNLEARNED))
    assert picture.mean() == pytest.approx(1, rel=0.01)


def test_a_glowing_room_sums_its_bounces():
    """However it is furnished, if all that is in it glows and reflects alike."""
    shell = box("wall", [2, 0, -4], [-2, 2, 4])
    inside = {"type": "sphere", "center": [0, 0.6, 1], "radius": 0.5, "material": "wall"}
    write_room([shell, inside], wall={"diffuse": [0.2, 0.5, 0.75], "emission": 1})
    picture = render(32)
    assert not np.array_equal(picture, render(32, *UNLEARNED))
    expected = [sum(albedo**depth for depth in range(6)) for albedo in (0.2, 0.5, 0.75)]
    np.testing.assert_allclose(picture.mean(axis=(0, 1)), expected, rtol=0.004)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_resuming_before_at_and_after_a_course_changes_no_bit(layout):
    write_lit_room()
    for samples in (5, 8, 11, 24, 25, 73, 75, 129):
        resumed = render(samples, "--layout", layout, "--checkpoint", "saved")
        assert np.array_equal(resumed, render(samples, "--layout", layout))


def test_the_first_samples_gain_by_learning_too_and_are_taken_once():
    write_room_with_a_window()
    plain, learned = (
        [render(17, "--seed", seed, "--stats", "stats.json", *options) for seed in (1, 2)]
        for options in (UNLEARNED, [])
    )
    assert noise_of(*learned) < 0.2 * noise_of(*plain)
    assert json.loads(Path("stats.json").read_text())["rays"]["camera"] == 128 * 96 * 17


def test_a_gpu_learns_within_the_default_size_and_samples():
    """Its first course comes at sample 1,464 at this size."""
    write_room_with_a_window()
    shallow = ["--max-depth", 2]
    expected = render(256, "--seed", 1, *shallow)
    assert 128 * 96 * 1465 < 1024 * 768 * 64
    options = ["render", "scene.json", "--size", SIZE, *shallow, "-o", "gpu.npy"]
    on_discrete_gpu(*options, "--samples", 1465, "--time-limit", 100_000, "--stats", "stats.json")
    # Only a thin first sweep is taken twice.
    taken = json.loads(Path("stats.json").read_text())["rays"]["camera"] / (128 * 96)
    assert 1465 < taken <= 1465 + 1464 / 16
    learned = np.load("gpu.npy")
    blind = render(98, *shallow, *UNLEARNED)
    # With 15 times the samples, blind ones would have a 15th of that noise.
    assert noise_of(learned, expected) < 0.25 * noise_of(blind, expected) / 15
    assert learned.mean() == pytest.approx(expected.mean(), rel=0.01)


def test_each_view_of_a_job_learns_for_itself():
    write_lit_room()
    scene = json.loads(Path("scene.json").read_text())
    first = scene.pop("camera")
    second = {**first, "eye": [-1.5, 1, -0.5], "target": [0, 0.8, 2]}
    write_scene("both.json", **scene, cameras=[first, second])
    run_photic("render", "both.json", "--size", SIZE, "--samples", 12, "-o", "view####.npy")
    write_scene(**scene, camera=second)
    assert np.array_equal(np.load("view0001.npy"), render(12))


def test_an_open_scene_learns_nothing():
    ball = {"type": "sphere", "center": [0, 0.5, 0], "radius": 0.5, "material": "paint"}
    write_room([box("wall", [-9, -1, -9], [9, 0, 9]), ball], {"file": "sky.pfm"})
    assert np.array_equal(render(12), render(12, *UNLEARNED))


def test_nor_does_a_yard_where_paths_meet_two_surfaces_but_many_bounces_leave():
    write_room([box("wall", [-3, 0, -3], [3, 3, 4], without=[3])], 1, wall={"diffuse": 0.9})
    assert np.array_equal(render(12), render(12, *UNLEARNED))


def write_field_of_lamps(height, more=()):
    lamps = [
        {"type": "sphere", "center": [x, height, z], "radius": 0.03, "material": "lamp"}
        for x, z in itertools.product(range(-3, 4), repeat=2)
    ]
    write_room([box("wall", [-4, -1, -4], [4, 0, 4]), *lamps, *more])


@pytest.mark.parametrize(("height", "learns"), [(0.1, True), (12, False)])
def test_many_lamps_in_the_open_are_learned_only_if_each_lights_little(height, learns):
    write_field_of_lamps(height)
    assert np.array_equal(render(12), render(12, *UNLEARNED)) != learns


def test_the_lamps_of_a_town_are_found_where_its_lessons_are_few():
    """Without a leaning to near lamps, learning leaves half of the noise."""
    corners = itertools.product(np.arange(-4, 4, 0.5).tolist(), repeat=2)
    houses = [box("wall", [x + 0.08, 0, z + 0.08], [x + 0.42, 0.2, z + 0.42]) for x, z in corners]
    write_field_of_lamps(0.15, houses)
    view = ["--eye", "0,2,4", "--target", "0,0,1"]
    plain, learned = (
        [np.minimum(render(32, "--seed", seed, *view, *options), 0.2) for seed in (1, 2)]
        for options in (UNLEARNED, [])
    )
    assert noise_of(*learned) < 0.35 * noise_of(*plain)
