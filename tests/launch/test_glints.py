"""Shadow rays to the highlights of small lights take noise away, and no light."""

from pathlib import Path

import numpy as np
import pytest
from conftest import run_photic, write_scene
from test_learning import UNLEARNED, box, on_a_cpu  # noqa: F401

SUN = np.array([-1, 0.25, 0])
PANE = {"type": "pbr", "base_color": 0.7, "roughness": 0, "transmission": 1, "thin_walled": True}


def write_room(light="directional", steel=None, more=(), **materials):
    """A light shines through a window onto steel rods. The camera sees what they light."""
    sky = np.zeros((128, 256, 3), "<f4")
    sky[73, 64] = 12000
    Path("sky.pfm").write_bytes(b"PF\n256 128\n-1.0\n" + sky.tobytes())
    lamp = {"type": "sphere", "center": list(20 * SUN), "radius": 0.2, "material": "lamp"}
    sun = {"type": "directional", "direction": list(-SUN), "color": 3}
    rods = [
        {"type": "capsule", "start": [x, 0.1, -1.4], "end": [x, 0.1, 1.4], "radius": 0.02}
        | {"material": "steel"}
        for x in (-1.4, -0.7, 0, 0.7)
    ]
    walls = [
        box("wall", [-2, -0.01, -2], [2, 2, 2], without=[0]),
        box("wall", [-2.01, 0.9, -2], [-2, 2, 2]),
        box("black", [-2, -0.1, -2], [2, 0, 2]),
    ]
    write_scene(
        camera={"eye": [-1, 1, 0], "target": [1, 2, 0], "up": [0, 1, 0], "fov": 70},
        render={"integrator": "path", "max_depth": 4},
        lights=[sun] if light == "directional" else [],
        background={"file": "sky.pfm"} if light == "sky" else 0,
        materials={
            "wall": {"diffuse": 0.5},
            "black": {"diffuse": 0.02},
            "steel": {
                "type": "pbr",
                "base_color": [0.9, 0.7, 0.5],
                "metallic": 1,
                "roughness": 0.35,
            }
            | (steel or {}),
            "lamp": {"diffuse": 0, "emission": 40000},
            "pane": PANE,
        }
        | materials,
        objects=[*walls, *rods, *([lamp] if light == "lamp" else []), *more],
    )


def render(samples, *options, size="96x64"):
    size = ["--size", size, "--samples", samples]
    run_photic("render", "scene.json", *size, "-o", "out.npy", *options)
    return np.load("out.npy")


def grain(picture):
    return np.median(np.diff(picture, axis=0) ** 2)


def sheet(material, height):
    corners = [[x, height, z] for x, z in ((-2, -2), (2, -2), (2, 2), (-2, 2))]
    return {"type": "mesh", "vertices": corners, "faces": [[0, 1, 2, 3]], "material": material}


CASES = {
    "directional": {},
    "sky": {"light": "sky"},
    "lamp": {"light": "lamp"},
    "pane": {"more": [sheet("pane", 0.3)]},
    "blended": {"steel": {"alpha": 0.5}},
    "lacquer": {"steel": {"metallic": 0, "base_color": 0}},
}


@pytest.mark.parametrize("case", CASES)
def test_glints_take_noise_away_and_no_light(case):
    """Either picture's mean is good to about 1.3%, and glints bring most of it.

    Without them, learning leaves 0.4 or more of the grain.
    """
    write_room(**CASES[case])
    picture, plain = render(1024), render(1024, *UNLEARNED)
    assert grain(picture) < 0.15 * grain(plain)
    assert picture.mean() == pytest.approx(plain.mean(), rel=0.06)
    assert picture.min() >= 0


def test_a_glint_counts_as_a_surface():
    """White walls, so that one bounce too many would add much light."""
    write_room("lamp", wall={"diffuse": 0.95})
    picture, plain = (render(1024, "--max-depth", 3, *options) for options in ([], UNLEARNED))
    assert grain(picture) < 0.15 * grain(plain)
    assert picture.mean() == pytest.approx(plain.mean(), rel=0.06)


def test_a_picture_repeats_where_surfaces_that_cannot_glint_lie_beside_those_that_do():
    """Which paths share a vector varies from run to run, so none may touch another's lane."""
    polished = {"type": "pbr", "base_color": 0.5, "roughness": 0}
    brushed = {"type": "pbr", "metallic": 1, "anisotropy": 0.5}
    bead = {"type": "sphere", "center": [1.9, 1.9, 1.9], "radius": 0.01, "material": "brushed"}
    tile = box("polished", [-1.35, 0, -1], [-1.2, 0.01, 1])
    write_room(more=[bead, tile], polished=polished, brushed=brushed)
    picture = render(300)
    assert np.array_equal(picture, render(300))
    assert picture.mean() == pytest.approx(render(1024, *UNLEARNED).mean(), rel=0.06)


@pytest.mark.parametrize("size", ["16x16", "14x14"])
def test_resuming_around_new_glints_changes_no_bit(size):
    """They first come for 3,516 or 4,592 samples. They change at 4,096, and at 8,192."""
    write_room()
    for samples in (3500, 3600, 4096, 4600, 8300):
        resumed = render(samples, "--checkpoint", "saved", size=size)
    assert np.array_equal(resumed, render(8300, size=size))
    assert grain(resumed) < grain(render(8300, *UNLEARNED, size=size))
