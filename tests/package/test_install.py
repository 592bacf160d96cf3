"""The installed tree after it has been moved, and the Debian package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

PROGRAM = """
#include <photic.h>
#include <stdio.h>

int main(void) {
    photic_scene *scene;
    photic_scene_info info;
    if (photic_scene_load_builtin("cornell", NULL, &scene, NULL) ||
        photic_scene_describe(scene, &info, NULL))
        return 1;
    printf("%d spheres", (int)info.spheres);
    photic_scene_destroy(scene);
    return 0;
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.19)
project(outside CXX)
find_package(photic 0.1 REQUIRED)
add_executable(outside main.cpp)
target_compile_options(outside PRIVATE -Wall -Wextra -pedantic -Werror)
target_link_libraries(outside PRIVATE photic::photic)
"""


def run(*command, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=inherited | env, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_command_renders_an_installed_scene_with_the_installed_library(prefix):
    run(prefix / "bin/photic", "render", prefix / "share/photic/scenes/sphere.json", "--size=8x8")
    assert Path("sphere.render.png").read_bytes().startswith(b"\x89PNG")
    minor_version = run(prefix / "bin/photic", "--version").split()[1].rpartition(".")[0]
    for command in (prefix / "bin").iterdir():
        assert f"libphotic.so.{minor_version} => {prefix}/" in run("ldd", command)


def check_helper(command):
    if "PHOTIC_DRACO_LIBRARY:INTERNAL=\n" not in (BUILD / "CMakeCache.txt").read_text():
        assert "134162" in run(command, "info", ROOT / "tests/data/draco/grid.gltf")


def test_the_library_finds_the_helper_program_and_its_shims(prefix):
    assert list(prefix.rglob("photic/photic-helper"))
    check_helper(prefix / "bin/photic")


def test_the_manuals_are_where_their_readers_look(prefix):
    assert ".TH PHOTIC 1" in (prefix / "share/man/man1/photic.1").read_text()
    completion = prefix / "share/bash-completion/completions/photic"
    assert "photic" in run("bash", "-c", 'source "$0" && complete -p photic', completion)


def test_no_installed_file_points_back_at_the_checkout(prefix):
    for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(ROOT) not in path.read_text() and "/first" not in path.read_text()
    for path in [*prefix.glob("bin/*"), *prefix.rglob("libphotic.so")]:
        assert f"{BUILD}/host" not in run("readelf", "--dynamic", path)


def test_a_cpp_project_builds_through_find_package(prefix):
    Path("main.cpp").write_text(PROGRAM)
    Path("CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out")
    assert run("out/outside") == "2 spheres"


def test_a_c_program_builds_through_pkg_config(prefix):
    Path("main.c").write_text(PROGRAM)
    folder = str(next(prefix.rglob("photic.pc")).parent)
    flags = run("pkg-config", "--cflags", "--libs", "photic", PKG_CONFIG_PATH=folder).split()
    run("cc", "-std=c99", "-pedantic", "-Werror", "main.c", *flags)
    assert run("./a.out") == "2 spheres"


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed")
def test_the_debian_package_names_what_it_needs_and_runs():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    [package] = Path().glob("photic_*.deb")
    depends, recommends, suggests = (
        run("dpkg-deb", "--field", package, field)
        for field in ("Depends", "Recommends", "Suggests")
    )
    assert all(name in depends for name in ("libc6", "libopencl1", "libjansson4", "libgomp1"))
    assert not re.search("mpi|sdl|assimp|photic", depends)
    assert "opencl-icd" in recommends
    cache = (BUILD / "CMakeCache.txt").read_text()
    for library in "assimp", "draco", "tiff", "webp", "meshoptimizer", "SDL2":
        assert (f"INTERNAL=lib{library}" in cache) == (f"lib{library.lower()}" in recommends)
    assert ("mpi" in suggests) == (BUILD / "photic-mpi").exists()
    run("dpkg-deb", "--extract", package, "root")
    assert "photic" in run("root/usr/bin/photic", "--version")
    check_helper("root/usr/bin/photic")


def test_missing_libraries_are_named_with_their_packages():
    nowhere = ["-DCMAKE_FIND_ROOT_PATH=/nowhere", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    command = ["cmake", "-S", ROOT, "-B", "out", *nowhere]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert re.search(r"sudo apt install ocl-icd-opencl-dev .*libjansson-dev", result.stderr)
