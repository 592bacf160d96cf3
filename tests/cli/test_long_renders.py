"""Killed and resumed renders, pictures in parts, denoising, and MPI ranks."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, PHOTIC, TEST_DATA, write_scene

SCENE = TEST_DATA / "checkpoint" / "scene.json"
HEADER_BYTES = 144
MPI = BUILD / "photic-mpi"
needs_mpi = pytest.mark.skipif(
    not MPI.exists() or not shutil.which("mpirun"), reason="built without MPI"
)


def render(size, samples, *options):
    return ["render", str(SCENE), "--size", size, "--samples", str(samples), *map(str, options)]


def assert_same_bits(first, second):
    assert Path(first).read_bytes() == Path(second).read_bytes()


def camera_rays():
    return json.loads(Path("stats.json").read_text())["rays"]["camera"]


def version_of(path):
    return os.stat(path).st_mtime_ns if os.path.exists(path) else None


def wait_for_save(process, path):
    before = version_of(path)
    while version_of(path) == before:
        assert process.poll() is None
        time.sleep(0.001)


def test_fifty_kills_change_no_bit(photic):
    saving = ["--checkpoint", "saved", "--checkpoint-interval", "0.0001", "-o", "resumed.npy"]
    moments = random.Random(6)
    for _ in range(50):
        with subprocess.Popen([PHOTIC, *render("48x43", 1 << 20, "--quiet", *saving)]) as process:
            wait_for_save(process, "saved")
            time.sleep(moments.uniform(0, 0.01))
            process.kill()
    first_stripe_samples = int(np.fromfile("saved", "<u4", 1, offset=HEADER_BYTES)[0])
    samples = first_stripe_samples * 9 // 8 + 600  # beyond the sweep that was under way
    photic(*render("48x43", samples, *saving, "--stats", "stats.json"))
    assert 0 < camera_rays() <= 48 * 43 * (samples - 50)
    photic(*render("48x43", samples, "-o", "whole.npy"))
    assert_same_bits("resumed.npy", "whole.npy")


def test_a_checkpoint_follows_content_not_names(photic, refused):
    scene = json.loads(SCENE.read_text())
    photic("render", SCENE, "--checkpoint", "saved", "-o", "first.npy")
    scene["render"]["samples"] += 1
    Path("moved.json").write_text(json.dumps(scene))
    resume = ["render", "moved.json", "--checkpoint", "saved", "--stats", "stats.json"]
    photic(*resume)
    assert camera_rays() == 16 * 12
    scene["objects"][0]["radius"] = 0.9
    Path("moved.json").write_text(json.dumps(scene))
    refused(*resume, naming=["saved", "another scene"])


def test_a_picture_above_the_allocation_limit_renders_in_parts(photic):
    small = {"POCL_MEMORY_LIMIT": "1", "DISCRETE_GPU_MIB": "1024"}
    flat = ["--integrator", "phong", "--max-depth", "1", "--device", "0"]
    photic(*render("4096x4200", 1, *flat, "-o", "large.npy"), env=small)
    photic(*render("64x64", 4, *flat, "--fov", "40", "-o", "small.npy"))
    large = np.load("large.npy", mmap_mode="r")
    assert large.shape == (4200, 4096, 3)
    np.testing.assert_allclose(
        large[::20, ::20].mean(axis=(1, 2)).reshape(2, -1).mean(axis=1),
        np.load("small.npy").reshape(2, -1).mean(axis=1),
        rtol=0.03,
    )
    Path("large.npy").unlink()


def test_denoising_lowers_the_error_or_says_how_to_get_it(photic, refused):
    view = ["--floor", "--transparent"]
    configuration = (BUILD / "CMakeCache.txt").read_text()
    if "PHOTIC_OIDN_LIBRARY:INTERNAL=\n" in configuration:
        refused(*render("64x48", 1 << 20, "--denoise"), naming="openimagedenoise")
        return
    if "PHOTIC_SANITIZE:BOOL=ON" in configuration:
        pytest.skip("the sanitizers load the system's C++ runtime, which may be too old")
    photic(*render("64x48", 256, *view, "-o", "truth.npy"))
    photic(*render("64x48", 2, *view, "-o", "noisy.npy"))
    photic(*render("64x48", 2, *view, "--denoise", "-o", "clean.npy"))
    truth, noisy, clean = (np.load(f"{name}.npy") for name in ["truth", "noisy", "clean"])
    assert np.abs(clean - truth).mean() < 0.8 * np.abs(noisy - truth).mean()
    assert not clean[0].any(), "the sky stays clear"

    glass = {"type": "pbr", "transmission": 1, "roughness": 0}
    ball = {"type": "sphere", "center": [0, 0, 0], "radius": 1, "material": "glass"}
    scene = write_scene(materials={"glass": glass}, objects=[ball])
    view += ["--size", "64x48", "--integrator", "path", "--device", "reference"]
    for name, *options in ("truth", 128), ("noisy", 4), ("clean", 4, "--denoise"):
        photic("render", scene, *view, "-o", f"{name}.npy", "--samples", *options)
    truth, noisy, clean = (np.load(f"{name}.npy")[..., 3] for name in ["truth", "noisy", "clean"])
    middle = np.s_[14:26, 24:36]
    assert np.abs(clean - truth)[middle].mean() < 0.5 * np.abs(noisy - truth)[middle].mean()
    assert clean[[0, 0, -1, -1], [0, -1, 0, -1]].max() < 0.02, "the corners stay clear"


def mpi_command(*groups):
    """Each group is a number of ranks and their arguments."""
    # Open MPI keeps memory until exit, in plug-ins that it has unloaded by then.
    command = ["env", "ASAN_OPTIONS=detect_leaks=0"]
    command += ["mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    command += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    command += ["--mca", "oob_tcp_if_include", "lo", "--mca", "odls_base_sigkill_timeout", "0"]
    for ranks, arguments in groups:
        command += ["-n", str(ranks), MPI, *arguments, ":"]
    return command[:-1]


def run_mpi(*groups, status=0):
    result = subprocess.run(
        mpi_command(*groups), capture_output=True, text=True, timeout=300, check=False
    )
    assert result.returncode == status, result.stderr
    return result.stderr.splitlines()


@needs_mpi
@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_ranks_change_no_bit(photic, ranks):
    views = ["--turntable", "2", "--pass", "depth"]
    photic(*render("50x61", 60, *views, "-o", "alone.npy"))
    photic(*render("50x61", 5, *views, "--checkpoint", "saved", "-o", "start.npy"))
    shared = render("50x61", 60, *views, "--checkpoint", "saved", "-o", "shared.npy")
    lines = run_mpi((ranks, [*shared, "--stats", "stats.json"]))
    assert sum("wrote" in line for line in lines) == 1
    assert ranks == 1 or f"{ranks} x " in lines[-1]
    assert camera_rays() // (50 * 61 * 2) in (55, 56)  # the pass takes rays too
    for ending in ["0000.npy", "0001.npy", "0001.depth.npy"]:
        assert_same_bits(f"shared.{ending}", f"alone.{ending}")


@needs_mpi
def test_ranks_share_the_frames_of_an_animation(photic):
    model = TEST_DATA.parent / "fuzz/seeds/gltf/animation.gltf"
    command = ["render", model, "--animation", "all", "--fps", "2", "--size", "50x61"]
    command += ["--samples", "16", "--device", "reference", "--pass", "flow"]
    photic(*command, "-o", "alone####.npy")
    run_mpi((2, [*command, "-o", "shared####.npy"]))
    assert not np.array_equal(np.load("alone0000.npy"), np.load("alone0001.npy"))
    for ending in ["0000.npy", "0000.flow.npy", "0001.npy", "0002.npy"]:
        assert_same_bits(f"shared{ending}", f"alone{ending}")


@needs_mpi
@pytest.mark.parametrize(
    ("leader", "follower", "status", "words"),
    [
        ([], ["--device", "999"], 3, ["rank 1 on ", "999"]),
        (["-o", "no folder/picture.png"], [], 2, ["no folder"]),
        ([], ["--background", "1,0,0"], 2, ["different scene"]),
    ],
)
def test_an_error_on_any_rank_ends_all_with_one_message(leader, follower, status, words):
    command = render("16x12", 4)
    lines = run_mpi((1, command + leader), (2, command + follower), status=status)
    assert len(lines) == 1 and all(word in lines[0] for word in words), lines
    assert not list(Path().iterdir())


@needs_mpi
def test_terminated_ranks_save_their_checkpoint(photic):
    arguments = render("48x43", 1 << 20, "--checkpoint", "saved", "-o", "partial.npy")
    with subprocess.Popen(mpi_command((2, arguments)), stderr=subprocess.PIPE) as process:
        wait_for_save(process, "saved")
        ranks = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        time.sleep(0.3)
        for rank in ranks:
            os.kill(int(rank), signal.SIGTERM)
        assert b"interrupted" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    samples = np.fromfile("saved", "<u4", 1, offset=HEADER_BYTES).astype("<f4")
    sums = np.fromfile("saved", "<f4", 8 * 48 * 4, offset=HEADER_BYTES + 4).reshape(8, 48, 4)
    np.testing.assert_array_equal(np.load("partial.npy")[:8], sums[..., :3] / samples)
