"""The header, the shared library and the example programs, as another project meets them."""

import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ROOT, read_picture, write_scene

HEADER = ROOT / "host" / "include" / "photic.h"


def output_of(*command):
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@pytest.mark.parametrize(("language", "standard"), [("c", "c11"), ("c++", "c++11")])
def test_the_header_compiles_alone(language, standard):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    output_of("clang", "-x", language, f"-std={standard}", *strict, HEADER)


def test_the_library_exports_its_header_and_nothing_else():
    declared = re.findall(r"^PHOTIC_API[^(;]*\b(photic_\w+)\(", HEADER.read_text(), re.MULTILINE)
    symbols = output_of("nm", "--dynamic", "--defined-only", BUILD / "host" / "libphotic.so")
    assert {line.split()[-1] for line in symbols.splitlines()} == set(declared)


def test_the_array_example_draws_spheres_of_many_colours():
    output_of(BUILD / "examples" / "render_arrays", "ring.png")
    pixels = read_picture("ring.png").reshape(-1, 3).astype(int)
    for channel in range(3):
        lead = pixels[:, channel] - np.delete(pixels, channel, axis=1).max(axis=1)
        assert (lead > 40).sum() > 500


def test_the_lidar_example_measures_a_sphere():
    write_scene("ball.json", objects=[{"type": "sphere", "center": [1, 2, 3], "radius": 5}])
    returns = np.loadtxt(output_of(BUILD / "examples" / "lidar", "ball.json", 2, 2, 2).splitlines())
    assert returns.shape == (16 * 360, 4)
    np.testing.assert_allclose(np.linalg.norm(returns[:, :3] - [1, 2, 3], axis=1), 5, atol=1e-4)
