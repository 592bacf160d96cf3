"""photic verify passes a sound device, and fails when the device's picture is subtly wrong.

With --against, the device draws a scene that has a fault and the reference draws the sound one.
"""

import json
from pathlib import Path

import pytest
from conftest import SCENES, write_scene

CORNELL = SCENES / "cornell.json"
LAMPLIT = SCENES / "cornell-path.json"


@pytest.mark.parametrize("options", [[], ["--layout", "gpu4", "--size", "12x8"]])
def test_builtin_scenes_pass(photic, options):
    lines = photic("verify", *options).stdout.splitlines()
    verdicts = [line for line in lines if not line.startswith(" ")]
    assert all(line.startswith("pass ") for line in verdicts)
    for feature in ["phong", "ao", "path", "textures", "instances", "depth of field"]:
        assert any(feature in line for line in verdicts)


@pytest.mark.parametrize("scene", [CORNELL, LAMPLIT])
def test_scenes_pass_with_the_lanes_of_other_processors(photic, scene):
    lanes = "8" if "avx512f" in Path("/proc/cpuinfo").read_text() else "16"
    report = photic("verify", scene, "--size", "36x26", env={"PHOTIC_CPU_LANES": lanes}).stdout
    assert report.startswith("pass ")


@pytest.mark.skipif("avx512f" not in Path("/proc/cpuinfo").read_text(), reason="no AVX-512 here")
def test_a_scene_passes_without_avx_512(photic):
    older = {"POCL_LLVM_CPU_NAME": "haswell", "POCL_KERNELLIB_NAME": "avx2"}
    assert photic("verify", LAMPLIT, "--size", "36x26", env=older).stdout.startswith("pass ")


def test_a_sound_scene_passes_quietly(photic):
    result = photic("verify", CORNELL, "--size", "128x128", "--quiet")
    assert result.stdout + result.stderr == ""


@pytest.mark.parametrize("factor", [0.95, 1.05])
def test_a_highlight_five_percent_off_fails(photic, factor):
    scene = json.loads(CORNELL.read_text())
    scene["materials"]["violet"]["specular"] = [0.1 * factor] * 3
    faulty = write_scene(**scene)
    report = photic("verify", faulty, "--against", CORNELL, "--size", "64x64", status=1).stdout
    assert "FAIL" in report
    assert "wrong: pixel" in report.splitlines()[1]
    assert "none wrong" in report.splitlines()[2]


def test_one_missing_triangle_of_a_few_pixels_fails(photic):
    side = 32
    vertices = [[x, y, (x * y) % 3 / 10] for y in range(side + 1) for x in range(side + 1)]
    corners = [y * (side + 1) + x for y in range(side) for x in range(side)]
    faces = [
        f for i in corners for f in ([i, i + 1, i + side + 2], [i, i + side + 2, i + side + 1])
    ]
    keys = {
        "camera": {"eye": [15, 17, 40], "target": [16, 16, 0]},
        "render": {"size": [64, 64]},
        "objects": [{"type": "mesh", "vertices": vertices, "faces": faces}],
    }
    whole = write_scene("whole.json", **keys)
    faces[1000] = [0, 0, 0]  # the other faces keep their numbers
    photic("verify", whole)
    report = photic("verify", write_scene(**keys), "--against", whole, status=1).stdout
    assert "wrong: pixel" in report.splitlines()[1]
    assert "has object -1, not 0" in report.splitlines()[2]


@pytest.mark.parametrize(("integrator", "factor"), [("path", 0.97), ("path", 1.03), ("ao", 1.03)])
def test_three_percent_in_one_material_fails(photic, integrator, factor):
    scene = json.loads(LAMPLIT.read_text())
    scene["materials"]["red"]["diffuse"] = [
        factor * c for c in scene["materials"]["red"]["diffuse"]
    ]
    options = ["--against", LAMPLIT, "--size", "24x24", "--integrator", integrator]
    assert '"red"' in photic("verify", write_scene(**scene), *options, status=1).stdout


def test_rounding_excuses_no_area(photic):
    """Which of two sheets lies on top is within rounding, in so large a scene, and plain to see."""

    def sheets(name, lift):
        corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        objects = [
            {
                "type": "mesh",
                "vertices": [[size * x, size * y, z] for x, y in corners],
                "faces": [[0, 1, 2, 3]],
                "material": material,
            }
            for size, z, material in [(1000, 0, "grey"), (1, lift, "red")]
        ]
        materials = {"grey": {}, "red": {"diffuse": [1, 0, 0]}}
        view = {"camera": {"eye": [0, 0, 5]}, "render": {"size": [24, 24], "shadows": False}}
        return write_scene(name, objects=objects, materials=materials, **view)

    above, below = sheets("above.json", 1e-4), sheets("below.json", -1e-4)
    photic("verify", above)
    report = photic("verify", above, "--against", below, status=1).stdout.splitlines()
    assert "wrong: an area" in report[1]
    assert "wrong: an area" in report[2]


def test_the_shadow_of_a_glass_blade_raises_no_alarm(photic):
    """Within rounding of its edge, a device's shadow ray enters by both faces."""
    ground = {"vertices": [[-1, 0, 2], [2, 0, 0], [-1, 0, -2]], "faces": [[0, 1, 2]]}
    blade = {
        "vertices": [[0, 1, 1], [0, 1, -1], [0.2, 2, 0], [-0.2, 2, 0]],
        "faces": [[0, 1, 2], [1, 0, 3], [0, 2, 3], [1, 3, 2]],
    }
    scene = write_scene(
        camera={"eye": [2, 0.5, 1], "target": [0, 0, 0], "height": 2e-4},
        lights=[{"type": "directional"}],
        materials={"glass": {"diffuse": 0, "transmission": 0.5}},
        objects=[{"type": "mesh", **ground}, {"type": "mesh", "material": "glass", **blade}],
    )
    assert photic("verify", scene, "--size", "64x64").stdout.startswith("pass ")


def test_fireflies_raise_no_alarm(photic):
    """A small lamp behind a glass ball lights the ground by rare, very bright paths."""
    scene = write_scene(
        camera={"eye": [0, 3, 4], "target": [0, 0, 0]},
        render={"size": [8, 8], "integrator": "path"},
        background=[0, 0, 0],
        materials={
            "glass": {"type": "pbr", "transmission": 1, "roughness": 0},
            "lamp": {"emission": [1000, 1000, 1000]},
        },
        objects=[
            {"type": "sphere", "center": [0, -100, 0], "radius": 100},
            {"type": "sphere", "center": [0, 1, 0], "radius": 0.9, "material": "glass"},
            {"type": "sphere", "center": [1, 5, -2], "radius": 0.1, "material": "lamp"},
        ],
    )
    for seed in range(3):
        report = photic("verify", scene, "--seed", seed).stdout
        assert ", 0 too noisy" not in report.splitlines()[2]


def test_without_a_device_the_status_is_3(refused, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path)}
    refused("verify", naming="no OpenCL device", status=3, env=no_drivers)


def test_meaningless_requests_are_refused(refused):
    refused("verify", CORNELL, "--device", "reference", naming="cannot verify itself")
    refused("verify", "--against", CORNELL, naming="need a SCENE")
    refused("verify", CORNELL, "--against", "absent.json", naming="absent.json")
