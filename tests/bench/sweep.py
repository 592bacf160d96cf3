"""Every feature and some awkward inputs, through the command. These have no peers: each is held
against the plain case, to show where the next gap is."""

import numpy as np
from harness import Argument, Bench, Rendering, Result, Results, run
from sweep_scenes import CAMERA, SCENES, random_points, write_scene

FORMATS = ["png", "jpg", "bmp", "tga", "hdr", "pfm", "exr", "npy"]
PASSES = ["depth", "distance", "position", "normal", "albedo", "uv", "object", "primitive"]


def breakdown(done: Rendering) -> str:
    stages = (f"{stage} {done.stages[stage]:.3f}" for stage in ("load", "build", "render", "write"))
    rate = 1e-6 * done.rays / done.stages["render"]
    return f"{', '.join(stages)}; {rate:.3g} Mrays/s, {done.peak_bytes / 1e6:.0f} MB"


def count_and_size(bench: Bench) -> tuple[int, list[Argument]]:
    count, side = (10_000, 128) if bench.quick else (100_000, 512)
    return count, ["--size", f"{side}x{side}", "--samples", 4]


def scenes(bench: Bench) -> Results:
    count, size = count_and_size(bench)
    plain: dict[str, float] = {}
    for name in (name for name in SCENES if name == "plain" or bench.wants(name)):
        scene = write_scene(bench.work, name, count)
        for integrator in ("phong", "path"):
            output = scene.with_suffix(f".{integrator}.png")
            done = bench.render(scene, *size, "--integrator", integrator, "-o", output, repeats=1)
            base = plain.setdefault(integrator, done.seconds)
            yield Result(
                f"{name}, {integrator}", done.seconds, "s", "plain", base, note=breakdown(done)
            )


def options(bench: Bench) -> Results:
    count, size = count_and_size(bench)
    scene = write_scene(bench.work, "plain", count)
    cases: dict[str, list[Argument]] = {
        "ao": ["--integrator", "ao"],
        "floor and alpha": ["--floor", "--transparent"],
        "all passes in an EXR": [
            *(f"--pass={name}" for name in PASSES),
            "-o",
            bench.work / "all.exr",
        ],
    }
    for sky in sorted(bench.data_folder.glob("environments/*")) if bench.data_folder else []:
        cases[f"sky {sky.name}"] = ["--integrator", "path", "--environment", sky]
    for extension in FORMATS:
        large = ["--size", "512x512" if bench.quick else "3840x2160", "--samples", "1"]
        cases[f"large {extension}"] = [*large, "-o", bench.work / f"large.{extension}"]
    for name in filter(bench.wants, cases):
        done = bench.render(scene, *size, "-o", bench.work / "options.png", *cases[name], repeats=1)
        yield Result(name, done.seconds, "s", note=breakdown(done))


def commands(bench: Bench) -> Results:
    count, size = count_and_size(bench)
    scene = write_scene(bench.work, "plain", count)
    rays, hits, picture = (bench.work / name for name in ("rays.npy", "hits.npy", "command.png"))
    directions = random_points(20 * count) - CAMERA["eye"]
    origins = np.broadcast_to(np.array(CAMERA["eye"]), directions.shape)
    np.save(rays, np.hstack([origins, directions]).astype(np.float32))
    photic = bench.build / "photic"
    cases: dict[str, list[Argument]] = {
        f"trace {len(directions):,} rays": bench.photic("trace", scene, "--rays", rays, "-o", hits),
        "trace --any": bench.photic("trace", scene, "--rays", rays, "-o", hits, "--any"),
        "info": [photic, "info", scene],
        "the reference": [photic, "render", scene, *size, "--device", "reference", "-o", picture],
        "verify a scene": bench.photic("verify", scene, *size),
        "verify the built-in set": bench.photic("verify"),
    }
    for name in filter(bench.wants, cases):
        run(cases[name])
        yield Result(name, run(cases[name]).seconds, "s")


def features(bench: Bench) -> Results:
    yield from scenes(bench)
    yield from options(bench)
    yield from commands(bench)
