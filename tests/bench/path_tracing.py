"""`path` beside Mitsuba and Cycles: the time that each takes to reach the same error."""

import dataclasses
import functools
import importlib.util
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from geometry import Array
from harness import Bench, Result, Results, run, write_json
from interiors import ROOMS
from path_scenes import PathScene, from_scene_file, helmet
from peer_task import SEEDS


def wide(name: str) -> Callable[[Bench, int], PathScene]:
    return lambda b, n: from_scene_file(b, name, [20 * n, 45 * n // 4])


# Each takes a sixteenth of a square picture's side.
SCENES: dict[str, Callable[[Bench, int], PathScene]] = {
    "cornell-tungsten": lambda b, n: from_scene_file(b, "cornell-tungsten", [16 * n, 16 * n]),
    "staircase": lambda b, n: from_scene_file(b, "staircase", [9 * n, 16 * n]),
    "DamagedHelmet": lambda b, n: helmet(b, [16 * n, 16 * n]),
    **{name: wide(name) for name in ("classroom", *ROOMS)},
}
MOST_DOUBLINGS = 4
PEER_MODULES = {"mitsuba": "mitsuba", "cycles": "bpy"}


@dataclass
class Measurement:
    name: str
    samples: int
    seconds: float
    pictures: Array  # one for each seed

    @property
    def compressed(self) -> Array:
        """x / (1 + x) keeps a few fireflies and the edges of lamps from deciding the error."""
        return np.asarray(self.pictures / (1 + self.pictures))

    @property
    def variance(self) -> float:
        first, second = self.compressed
        return float(np.mean((first - second) ** 2) / 2)

    def error(self, better: "Measurement") -> float:
        """The mean squared error against what `better` gives on average. Variance alone would not
        do: where light is rare, few samples give a picture that is steadily too dark. The seeds are
        independent, so the product of their departures estimates the squared bias."""
        first, second = self.compressed - better.compressed
        return self.variance + float(np.mean(first * second))

    @property
    def rate(self) -> float:
        """Millions of samples a second."""
        return float(1e-6 * self.samples * self.pictures[0, ..., 0].size / self.seconds)


def measure_photic(bench: Bench, name: str, scene: PathScene, samples: int) -> Measurement:
    size = "x".join(map(str, scene.task.size))
    output = bench.work / f"{name}.photic.npy"
    times, pictures = [], []
    for seed in SEEDS:
        done = bench.render_once(
            scene.file, "--size", size, "--samples", samples, "--seed", seed, "-o", output
        )
        times.append(done.stages["render"])
        pictures.append(np.load(output)[..., :3])
    return Measurement("photic", samples, min(times), np.array(pictures))


def newest_llvm() -> dict[str, str]:
    """Mitsuba's JIT aborts on the old LLVM that PoCL brings along on Debian 12."""
    found = Path("/usr/lib").glob("*/libLLVM-[0-9][0-9].so*")
    newest = max(found, key=lambda path: path.name, default=None)
    return (
        {"DRJIT_LIBLLVM_PATH": os.environ.get("DRJIT_LIBLLVM_PATH", str(newest))} if newest else {}
    )


def measure_peer(bench: Bench, name: str, scene: PathScene, peer: str) -> Measurement:
    task = write_json(bench.work / f"{name}.{peer}.json", dataclasses.asdict(scene.task))
    run([sys.executable, Path(__file__).with_name(f"peer_{peer}.py"), task], newest_llvm())
    answer = np.load(task.with_suffix(".npz"))
    seconds = float(answer["seconds"])
    return Measurement(str(answer["name"]), scene.task.samples, seconds, answer["pictures"])


def seconds_to_reach(peer: Measurement, measure: Callable[[int], Measurement]) -> float | None:
    """Doubles or halves the samples until two measurements lie on either side of the peer's
    variance, and interpolates between them by a power law. The peer's own bias is let off."""
    goal = peer.variance
    best = measure(peer.samples)
    while best.variance > goal and best.samples < peer.samples << MOST_DOUBLINGS:
        best = measure(2 * best.samples)
    few = many = best
    while few.error(best) <= goal and few.samples > 1:
        few, many = measure(few.samples // 2), few
    if not many.error(best) <= goal < few.error(best):
        return None
    share = math.log(few.error(best) / goal) / math.log(few.error(best) / many.error(best))
    return float(few.seconds * (many.seconds / few.seconds) ** share)


def compare(bench: Bench, name: str, scene: PathScene) -> Results:
    measure = functools.cache(lambda samples: measure_photic(bench, name, scene, samples))
    own = measure(scene.task.samples)
    for peer, module in PEER_MODULES.items():
        if bench.is_gpu and peer == "cycles":
            continue
        if not importlib.util.find_spec(module):
            yield Result(f"{name}, samples", own.rate, "M/s", note=f"{module} is not installed")
            continue
        other = measure_peer(bench, name, scene, peer)
        seconds = seconds_to_reach(other, measure)
        note = (
            f"at {own.samples} samples, photic has"
            f" {own.variance / other.variance:.2f} of the variance"
            f" and {own.pictures.mean() / other.pictures.mean():.3f} of the brightness"
        )
        target = 5 if peer == "mitsuba" and own.samples >= 1024 else 3
        yield Result(
            f"{name}, equal error", seconds, "s", other.name, other.seconds, target, note=note
        )
        yield Result(f"{name}, samples", own.rate, "M/s", other.name, other.rate)


def time_to_equal_error(bench: Bench) -> Results:
    scale = 6 if bench.quick else 80 if bench.is_gpu else 16
    for name in filter(bench.wants, SCENES):
        scene = SCENES[name](bench, scale)
        scene.task.samples = bench.path_samples
        scene.task.is_guided = bench.path_guiding
        scene.task.on_gpu = bench.is_gpu
        yield from compare(bench, name, scene)
