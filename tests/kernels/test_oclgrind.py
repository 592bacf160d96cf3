"""The kernels in a simulator that checks memory accesses, API calls and data races."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import PHOTIC, SCENES, TEST_DATA, write_scene

pytestmark = [
    pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is not installed"),
    pytest.mark.parametrize("layout", ["gpu", "cpu", "gpu4"]),
]


@pytest.fixture
def every_feature():
    """Each primitive, instances, a texture, glass, an emitter, lights and a sky."""
    scene = json.loads((SCENES / "verify" / "phong.json").read_text())
    shutil.copy(TEST_DATA / "cornell.expected.png", "picture.png")
    scene["background"] = {"file": "picture.png"}
    scene["materials"]["ground"]["diffuse_texture"] = "picture.png"
    scene["objects"][0]["uvs"] = [[0, 0], [2, 0], [2, 2], [0, 2]]
    tube = {"type": "capsule", "start": [-1, 1, 0], "end": [1, 2, 0], "radius": 0.2}
    scene["objects"].append(tube | {"material": "sign"})
    model = {"type": "model", "file": str(TEST_DATA / "ordinary-files" / "plain.obj")}
    for x in range(-10, 10):
        scene["objects"].append(model | {"transform": {"scale": 0.1, "translate": [x / 4, 0, 2]}})
    return write_scene(**scene)


def simulate(layout, *arguments):
    checks = ["--check-api", "--data-races", "--uniform-writes"]
    # At full quality, integrating the materials' tables would take minutes here.
    checks += ["--build-options", "-DALBEDO_SAMPLES=2"]
    options = ["--device", "0", "--layout", layout, "--quiet", "--stats", "-"]
    result = subprocess.run(
        ["oclgrind", *checks, PHOTIC, *arguments, *options],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "Oclgrind" in json.loads(result.stdout)["device"]


@pytest.mark.parametrize("integrator", ["phong", "ao", "path"])
def test_rendering_is_clean(photic, every_feature, layout, integrator):
    # Neither side fills a whole tile, so the last work-items have no pixel.
    options = [every_feature, "--integrator", integrator, "--size", "13x7", "--samples", "2"]
    simulate(layout, "render", *options, "-o", "simulated.npy", "--pass", "object=simulated-id.npy")
    photic("render", *options, "--device", "reference", "-o", "r.npy", "--pass", "object=id.npy")
    assert np.array_equal(np.load("simulated-id.npy"), np.load("id.npy"))
    assert np.load("simulated.npy").mean() == pytest.approx(np.load("r.npy").mean(), rel=0.5)


def test_the_portable_code_agrees_with_the_reference(layout):
    """Elsewhere, x86 instructions take the place of much of it."""
    options = ["--device", "0", "--layout", layout, "--size", "5x3", "--quiet"]
    command = ["oclgrind", PHOTIC, "verify", SCENES / "verify" / "phong.json", *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("query", [[], ["--any"]])
def test_tracing_is_clean(every_feature, layout, query):
    downwards = [[x, 9, 2.1, 0, -1, 0] for x in np.linspace(-2.9, 2.9, 70)]
    np.save("rays.npy", np.array([*downwards, [0, 9, 0, 0, 1, 0], [np.nan] * 6], np.float32))
    simulate(layout, "trace", every_feature, "--rays", "rays.npy", "-o", "hits.npy", *query)
    hits = np.load("hits.npy")
    assert list(hits if query else np.isfinite(hits["t"])) == [True] * 70 + [False] * 2
