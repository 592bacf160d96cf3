"""What the host asks of a large GPU: few launches and waits, wide launches, and few bytes."""

import numpy as np
import pytest
from conftest import SCENES, on_discrete_gpu, read_picture, write_scene

H100 = {"units": 132, "skip": "kernels"}
CORNELL = ["render", SCENES / "cornell-path.json"]


def test_small_views_share_launches_and_come_back_as_bytes():
    views = [*CORNELL, "--integrator", "phong", "--samples", 4, "--turntable", 512]
    counts = on_discrete_gpu(*views, "--size", "64x64", "-o", "####.png", **H100)
    assert counts["launches"] <= 64
    assert counts["waits"] <= 64
    assert 4 <= counts["bytes_down"] / (512 * 64 * 64) <= 4.5


def test_a_small_picture_fills_the_card_with_samples():
    counts = on_discrete_gpu(*CORNELL, "--size", "64x64", "--samples", 256, "-o", "a.png", **H100)
    assert counts["widest"] >= 130_000


def test_the_host_does_not_wait_between_bounces():
    def waits(depth):
        options = ["--size", "64x64", "--samples", 16, "--max-depth", depth, "-o", "a.png"]
        return on_discrete_gpu(*CORNELL, *options, **H100)["waits"]

    assert waits(16) == waits(2)


@pytest.mark.parametrize(("output", "most"), [("a.npy", 17), ("a.png", 4.5)])
def test_a_long_render_stays_on_the_device(output, most):
    options = ["--size", "512x512", "--samples", 20_000, "-o", output]
    counts = on_discrete_gpu(*CORNELL, *options, **H100)
    assert counts["bytes_up"] + counts["bytes_down"] <= most * 512 * 512


def test_a_film_too_large_for_the_device_has_the_same_bits():
    options = [*CORNELL, "--size", "200x150", "--samples", 3, "--pass", "position"]
    roomy = on_discrete_gpu(*options, "-o", "roomy.npy")
    cramped = on_discrete_gpu(*options, "-o", "cramped.npy", mib=2)
    assert cramped["launches"] > 4 * roomy["launches"]
    for name in "npy", "position.npy":
        assert np.array_equal(np.load(f"roomy.{name}"), np.load(f"cramped.{name}"))


def test_waves_shrink_on_a_card_that_another_program_fills():
    options = [*CORNELL, "--size", "40x30", "--samples", 32]
    alone = on_discrete_gpu(*options, "-o", "alone.npy")
    on_discrete_gpu(*options, "-o", "beside.npy", taken=8192 - 2)
    assert alone["peak_memory"] > 4 << 20
    assert np.array_equal(np.load("alone.npy"), np.load("beside.npy"))


def test_a_film_stays_on_the_host_when_another_program_fills_the_card():
    options = [*CORNELL, "--integrator", "phong", "--size", "2000x2000", "--samples", 1]
    alone = on_discrete_gpu(*options, "-o", "a.tga", skip="kernels")
    beside = on_discrete_gpu(*options, "-o", "a.tga", skip="kernels", taken=8192 - 40)
    assert beside["bytes_down"] > 3 * alone["bytes_down"]


def test_a_checkpoint_leaves_and_returns_to_the_device():
    options = [*CORNELL, "--size", "40x30", "--turntable", 2, "--tonemap", "neutral"]
    on_discrete_gpu(*options, "--samples", 7, "-o", "whole.png")
    for samples in 3, 7:
        on_discrete_gpu(*options, "--samples", samples, "--checkpoint", "saved", "-o", "cut.png")
    for view in "0000", "0001":
        assert np.array_equal(read_picture(f"whole.{view}.png"), read_picture(f"cut.{view}.png"))


@pytest.mark.parametrize("integrator", ["phong", "path"])
@pytest.mark.parametrize(
    "way", [["--layout", "cpu"], ["--layout", "gpu"], ["--device", "reference"]]
)
def test_a_million_samples_do_not_drift(photic, integrator, way):
    color = [0.7, 0.013, 37.1]
    camera = {"eye": [0, 0, -5], "target": [0, 0, -6]}
    scene = write_scene(background=color, camera=camera, objects=[{"type": "sphere"}])
    options = ["--size", "1x1", "--samples", 1 << 20, "--integrator", integrator]
    photic("render", scene, *options, *way, "-o", "a.npy")
    assert np.load("a.npy")[0, 0] == pytest.approx(color, rel=1e-4)
