"""--edges: lines on silhouettes, creases and steps, and nowhere else."""

import numpy as np
import pytest
from conftest import write_scene

FROM_ABOVE = {"eye": [0, 0, 5], "target": [0, 0, 0], "height": 4}


def strip(left, right, heights):
    corners = [[left, -9, heights[0]], [right, -9, heights[1]]]
    corners += [[x, 9, z] for x, _, z in reversed(corners)]
    return {"type": "mesh", "vertices": corners, "faces": [[0, 1, 2], [0, 2, 3]]}


def darkening(photic, objects, *options, size="64x64"):
    """The share of each pixel's light that the lines take, and the picture with them."""
    scene = write_scene(camera=FROM_ABOVE, objects=objects, lights=[], ambient=[1, 1, 1])
    for name, more in {"plain.npy": [], "lined.npy": ["--edges"]}.items():
        photic("render", scene, "--size", size, "-o", name, *options, *more)
    plain, lined = np.load("plain.npy"), np.load("lined.npy")
    return 1 - (lined[..., 0] + 1e-9) / (plain[..., 0] + 1e-9), lined


@pytest.mark.parametrize("device", ["auto", "reference"])
def test_a_step_and_a_crease_get_lines_and_a_facet_does_not(photic, device):
    # A step of half a pixel at column 16, a bend of 17 degrees at 32, and one of 62 at 48.
    profile = [(-3, -1, (0.03, 0.03)), (-1, 0, (0, 0)), (0, 1, (0, 0.3)), (1, 3, (0.3, -1.7))]
    dark, _ = darkening(photic, [strip(*part) for part in profile], "--device", device)
    assert (dark == dark[0]).all()
    assert np.flatnonzero(dark[0]).tolist() == [15, 16, 47, 48]
    assert dark[0, [15, 16, 47, 48]].min() > 0.6


def test_a_ball_gets_an_even_outline_alone(photic):
    # It is tall enough to be searched in several bands.
    ball = {"type": "sphere", "radius": 1.5}
    dark, lined = darkening(photic, [ball], "--transparent", "--samples", 1, size="400x400")
    y, x = np.indices(dark.shape) - 199.5
    beyond = np.hypot(x, y) - 150
    assert (dark[beyond < -1.5] == 0).all() and (lined[beyond > 1.5] == 0).all()
    outside = (beyond > 0.75) & (beyond < 1)
    expected = 0.9 * (1.05 - beyond[outside])
    assert lined[outside, 3] == pytest.approx(expected, abs=0.15)
    assert (lined[np.abs(beyond) < 0.2, 3] > 0.6).all()


def test_a_checkpoint_keeps_the_lines_for_developing(photic, refused):
    scene = write_scene(objects=[{"type": "sphere", "center": [x, 0, 0]} for x in (0, 1.5)])
    render = "render", scene, "--size", "40x30", "--turntable", 2, "--device", "reference"
    photic(*render, "-o", "plain####.npy", "--checkpoint", "c")
    refused("develop", "c", "--edges", "-o", "a####.npy", naming=["holds no edges", "--edges"])
    photic(*render, "-o", "lined####.npy", "--checkpoint", "c", "--edges")
    photic("develop", "c", "--edges", "-o", "a####.npy")
    photic("develop", "c", "-o", "b####.npy")
    for view in range(2):
        a, b, lined, plain = (
            np.load(f"{name}{view:04}.npy") for name in ("a", "b", "lined", "plain")
        )
        assert np.array_equal(a, lined) and np.array_equal(b, plain)
        assert (plain - lined).max() > 0.3
