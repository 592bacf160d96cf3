"""The header, the shared library and the example programs, as another project meets them."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT, TEST_DATA, read_picture, write_scene

HEADER = ROOT / "host" / "include" / "photic.h"


def output_of(*command):
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@pytest.mark.parametrize(("language", "standard"), [("c", "c11"), ("c++", "c++11")])
def test_the_header_compiles_alone(language, standard):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    output_of("clang", "-x", language, f"-std={standard}", *strict, HEADER)


def uses_of(header):
    """C that compiles only where each function, constant and field of `header` is as it was."""
    yield from re.findall(r"^PHOTIC_API[^;]*;", header, re.MULTILINE)
    for name in set(re.findall(r"\bPHOTIC_[A-Z_]+\b(?!\()", header)) - {"PHOTIC_API"}:
        yield f"enum {{ OLD_{name} = {name} }};"
    for name, body in re.findall(r"typedef struct (\w+) {(.*?)}", header, re.DOTALL):
        yield f"typedef struct {{{body}}} old_{name};"
        plain = re.sub(r"\(\*(\w+)\)\(.*?\)|\[.*?\]", r"\1", body, flags=re.DOTALL)
        for field in re.findall(r"(\w+)[,;]", plain):
            old, new = (f"__typeof__((({kind} *)0)->{field})" for kind in (f"old_{name}", name))
            yield f'_Static_assert(__builtin_types_compatible_p({old}, {new}), "");'
            if f"{name}_defaults" not in header:  # these may be initialised by position
                old, new = (f"offsetof({kind}, {field})" for kind in (f"old_{name}", name))
                yield f'_Static_assert({old} == {new}, "");'


def test_source_written_for_the_first_release_still_compiles():
    uses = list(uses_of((TEST_DATA / "photic-0.1.0.h").read_text()))
    assert len(uses) > 400
    Path("old.c").write_text("\n".join([f'#include "{HEADER}"', *uses]))
    output_of("cc", "-std=c11", "-Werror", "-fsyntax-only", "old.c")


def test_the_version_is_the_same_everywhere():
    text = HEADER.read_text()
    version = ".".join(re.findall(r"#define PHOTIC_VERSION_[A-Z]+ (\d+)", text))
    assert f'#define PHOTIC_VERSION "{version}"' in text
    assert output_of(BUILD / "photic", "--version") == f"photic {version}\n"
    assert (BUILD / "host" / f"libphotic.so.{version}").exists()


def test_the_library_exports_its_header_and_nothing_else():
    declared = re.findall(r"^PHOTIC_API[^(;]*\b(photic_\w+)\(", HEADER.read_text(), re.MULTILINE)
    symbols = output_of("nm", "--dynamic", "--defined-only", BUILD / "host" / "libphotic.so")
    assert {line.split()[-1] for line in symbols.splitlines()} == set(declared)


def test_the_library_takes_none_of_openmps_own_locks():
    """A child of fork() would inherit one that another thread holds."""
    symbols = output_of("nm", "--dynamic", "--undefined-only", BUILD / "host" / "libphotic.so")
    assert not re.findall(r"GOMP_(?:critical|atomic)\w*", symbols)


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
