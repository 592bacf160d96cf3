"""Long renders: the cost of checkpoints, the gain from a second rank, and growth with size."""

import json
import os

from geometry import lumpy_ball, write_ply
from harness import Argument, Bench, Rendering, Result, Results, Skipped, run, tool

PATH: list[Argument] = ["--integrator", "path", "--size", "512x512"]


def samples_for(bench: Bench, seconds: float) -> int:
    """The samples that the built-in scene renders in this time."""
    trial = 256 if bench.is_gpu else 4
    done = bench.render(*PATH, "--samples", trial, "-o", bench.work / "trial.png", repeats=1)
    return max(2, round(trial * seconds / done.stages["render"] / (8 if bench.quick else 1)))


def checkpoints(bench: Bench) -> Results:
    options = [*PATH, "--samples", samples_for(bench, 8), "-o", bench.work / "long.png"]
    checkpoint = bench.work / "long.checkpoint"
    plain, saving = [], []
    for _ in range(min(2, bench.repeats)):
        plain.append(bench.render_once(*options).seconds)
        checkpoint.unlink(missing_ok=True)
        saving.append(bench.render_once(*options, "--checkpoint", checkpoint).seconds)
    cost = 100 * (min(saving) / min(plain) - 1)
    note = f"runs without one differ by {100 * (max(plain) / min(plain) - 1):.1f}%"
    yield Result(f"added to a render of {min(plain):.0f} s", cost, "%", limit=2, note=note)


def two_ranks(bench: Bench) -> Results:
    if bench.is_gpu:
        raise Skipped("this row is for a CPU device")
    cores = len(os.sched_getaffinity(0))
    options = [*PATH, "--samples", samples_for(bench, 10 / cores), "-o", bench.work / "ranks.png"]
    render = [bench.program("photic-mpi"), *bench.photic("render", *options, "--quiet")[1:]]
    one_thread = ["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "OMP_NUM_THREADS"]
    as_root = ["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"]
    environment = dict.fromkeys(one_thread + as_root, "1")

    def seconds(ranks: int, *more: str) -> tuple[float, float]:
        launch: list[Argument] = [
            tool("mpirun"),
            "--oversubscribe",
            "--bind-to",
            "none",
            "-n",
            ranks,
        ]
        done = run([*launch, *render, *more, "--stats", "-"], environment)
        return done.seconds, json.loads(done.output)["seconds"]["render"]

    seconds(1, "--size", "64x64")
    (one, one_render), (two, two_render) = seconds(1), seconds(2)
    note = f"{one_render / two_render:.2f}x without start-up"
    yield Result("two single-threaded ranks", two, "s", "one rank", one, 1.8, note=note)


def growth(bench: Bench) -> Results:
    triangles = 20_000 if bench.quick else 400_000
    side, samples = (100, 2) if bench.quick else (400, 4)
    models = [write_ply(bench.work / f"ball{n}.ply", lumpy_ball(n * triangles)) for n in (1, 10)]

    def render(model: int, side: int, samples: int) -> Rendering:
        options: list[Argument] = ["--size", f"{side}x{side}", "--samples", samples]
        output = bench.work / "growth.png"
        return bench.render(models[model], *PATH, *options, "-o", output, repeats=1)

    base = render(0, side, samples)
    larger = {
        "pixels": render(0, round(side * 10**0.5), samples),
        "samples": render(0, side, 10 * samples),
        "triangles": render(1, side, samples),
    }
    for name, done in larger.items():
        note = ", ".join(
            f"{stage} {done.stages[stage] / base.stages[stage]:.1f}x"
            for stage in ("load", "build", "render")
        )
        time = done.seconds / base.seconds
        yield Result(f"time at ten times the {name}", time, "x", limit=10, note=note)
        memory = done.peak_bytes / base.peak_bytes if base.peak_bytes else None
        yield Result(f"memory at ten times the {name}", memory, "x", limit=10)
