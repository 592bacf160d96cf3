"""Small jobs, where starting, loading and writing count as much as rendering."""

import shlex
import tempfile
from pathlib import Path

import numpy as np
from harness import Argument, Bench, Result, Results, run

BUNNY = "meshes/stanford-bunny.obj"


def cold_seconds(bench: Bench, *options: str) -> float:
    """With photic's kernel cache and the driver's own both empty."""
    with tempfile.TemporaryDirectory(dir=bench.work) as empty:
        caches = dict.fromkeys(["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"], empty)
        command = bench.photic("render", *options, "-o", bench.work / "cold.png")
        return run(command, caches).seconds


def model_to_picture(bench: Bench) -> Results:
    output = bench.work / "model.png"
    if not bench.is_gpu:
        seconds = bench.render(bench.data(BUNNY), "--size", "512x512", "-o", output).seconds
        yield Result("bunny to a 512x512 PNG", seconds, "s", limit=0.25)
        yield Result("model to PNG on a GPU", peer="an empty process", note="no GPU")
        return
    empty = bench.median_seconds([bench.program("tests/bench/bench_empty"), bench.device["index"]])
    for model in (BUNNY, "meshes/igea.ply"):
        seconds = bench.render(bench.data(model), "-o", output).seconds
        yield Result(f"{model} to PNG", seconds, "s", "an empty process", empty, 1 / 1.2)


def small_jobs(bench: Bench) -> Results:
    if bench.wants("warm"):
        seconds = bench.render("-o", bench.work / "default.png").seconds
        yield Result(
            "default scene, warm cache", seconds, "s", limit=None if bench.is_gpu else 0.15
        )
    if bench.wants("cold"):
        yield Result("default scene, cold cache", cold_seconds(bench), "s", limit=5)
        seconds = cold_seconds(bench, "--integrator", "path", "--size", "64x64", "--samples", "1")
        yield Result("path at 64x64, cold cache", seconds, "s", limit=15)
    if bench.wants("model"):
        yield from model_to_picture(bench)


def views_through_the_api(bench: Bench) -> Results:
    program = bench.program("tests/bench/bench_views")
    views = 64 if bench.quick else 8192 if bench.is_gpu else 512
    cases: list[tuple[str, list[Argument], int]] = [
        ("bunny", [bench.data(BUNNY)], 100_000),
        ("conference", [bench.data("meshes/conference.ply"), "conference"], 20_000),
    ]
    for name, arguments, aim in cases:
        rate = float(run([program, bench.device["index"], views, *arguments]).output)
        work = f"{name} at 128x128, bytes through the C API"
        yield Result(work, rate, "views/s", *(("the aim", aim, 1) if bench.is_gpu else ()))
    idle_gpu = {
        "OCL_ICD_VENDORS": f"{bench.program('tests/gpu/vendors')}/",
        "DISCRETE_GPU_UNITS": "132",
        "DISCRETE_GPU_SKIP": "kernels,copies",
    }
    rate = float(run([program, 0, 64 if bench.quick else 8192, bench.data(BUNNY)], idle_gpu).output)
    work = "the host alone: kernels and copies take no time"
    yield Result(work, rate, "views/s", "the aim", 100_000, 1)


def many_views(bench: Bench) -> Results:
    views = 20 if bench.quick else 2000 if bench.is_gpu else 200
    folder = bench.work / "views"
    folder.mkdir(exist_ok=True)
    options = ["--size", "256x256", "--samples", "1", "-o", f"{folder}/####.png"]
    for name in ("depth", "object", "primitive"):
        options += ["--pass", f"{name}={folder}/####.{name}.npy"]
    done = bench.render(bench.data(BUNNY), "--turntable", views, *options, repeats=1)
    aim = 1000 if bench.is_gpu else 60
    work = f"{views} views of the bunny, depth and ids"
    yield Result(work, views / done.seconds, "views/s", "the aim", aim, 1)
    yield from views_through_the_api(bench)


def write_parts(folder: Path, count: int) -> list[Path]:
    """Binary STL rings of 200 to 3,000 triangles, each with proportions of its own."""
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(1)
    for part in range(count):
        around, across = (np.linspace(0, 2 * np.pi, n) for n in random.integers(11, 40, 2))
        u, v = np.meshgrid(around, across, indexing="ij")
        reach = 1 + random.uniform(0.1, 0.6) * np.cos(v)
        grid = np.stack(
            [reach * np.cos(u), reach * np.sin(u), random.uniform(0.1, 1) * np.sin(v)], -1
        )
        a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
        corners = np.stack([a, b, c, a, c, d], 2).reshape(-1, 9)
        records = np.zeros(len(corners), [("normal", "<f4", 3), ("at", "<f4", 9), ("spare", "<u2")])
        records["at"] = corners
        head = bytes(80) + len(records).to_bytes(4, "little")
        (folder / f"{part}.stl").write_bytes(head + records.tobytes())
    return [folder / f"{part}.stl" for part in range(count)]


def many_files(bench: Bench) -> Results:
    files = write_parts(bench.work / "parts", 10 if bench.quick else 200)
    folder = bench.work / "thumbnails"
    bench.warm_up(files[0], "-o", bench.work / "part.png")
    for size in filter(bench.wants, ("256x256", "1024x768")):
        command = bench.photic("render", "--quiet", "--size", size)
        together = run([*command, *files, "--output-dir", folder]).seconds
        one = shlex.join(map(str, command))
        script = f'for file; do {one} "$file" -o "$file.png" || exit; done'
        apart = run(["sh", "-c", script, "sh", *files]).seconds
        yield Result(
            f"{len(files)} small STL files at {size}", together, "s", "a shell loop", apart, 4
        )
