"""Ray rates and build times, measured by bench_rays beside Embree."""

from dataclasses import dataclass
from pathlib import Path

from harness import Argument, Bench, Result, Results, Skipped, run

SCENES = ["sibenik", "conference", "sponza", "heads"]
RATE = "Mrays/s"

# Rates on an H100 80GB with driver 580, for SCENES in order, and the ratio to reach. They were
# measured apart from this benchmark, with the same scenes and rays.
H100_PEERS = {
    "primary": [
        ("OptiX 9.0", [3841, 4268, 3594, 1947], 2.5),
        ("tinybvh 1.6.7", [8511, 7671, 7482, 5213], 1.2),
    ],
    "diffuse": [
        ("OptiX 9.0", [996, 1245, 988, 483], 3.5),
        ("tinybvh 1.6.7", [2254, 2109, 2132, 1336], 1.6),
    ],
}


@dataclass
class Figures:
    peer_name: str
    own: dict[str, float]
    peer: dict[str, float]

    def versus(self, work: str, measure: str, unit: str, target: float | None) -> Result:
        return Result(work, self.own[measure], unit, self.peer_name, self.peer[measure], target)


def measure(bench: Bench, scene: str, *measures: str) -> Figures:
    bench.data("meshes")
    repeats = min(bench.repeats, 3) if scene == "heads" else bench.repeats
    if measures == ("render",):  # a picture takes only 10 ms
        repeats *= 7
    command: list[Argument] = [bench.program("tests/bench/bench_rays"), "-r", repeats]
    command += ["-d", bench.device["index"], *(["-l", bench.layout] if bench.layout else [])]
    return figures_from([*command, scene, *measures])


def figures_from(command: list[Argument]) -> Figures:
    title, *lines = run(command).output.splitlines()
    rows = [line.split("\t") for line in lines]
    return Figures(
        title.split(" beside ")[-1],
        {row[0]: float(row[1]) for row in rows},
        {row[0]: float(row[2]) for row in rows if len(row) > 2},
    )


def chosen_scenes(bench: Bench, scenes: list[str]) -> list[str]:
    return [name for name in scenes if bench.wants(name) and not (bench.quick and name == "heads")]


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text()


def kernel_results(bench: Bench, scene: str, rays: str, figures: Figures) -> Results:
    work = f"{scene}, {rays}"
    target = None if bench.is_gpu else {"primary": 1.3, "diffuse": 2 if has_avx512() else 1.5}[rays]
    kernel = figures.versus(work, f"kernel {rays}", RATE, target)
    kernel.note = f"{figures.own[f'differing per million {rays}']:g} in a million hits differ"
    yield kernel
    if "H100" in bench.device["name"]:
        for peer, rates, ratio in H100_PEERS[rays]:
            yield Result(work, kernel.value, RATE, peer, rates[SCENES.index(scene)], ratio)
    through_api = figures.own[f"api {rays}"]
    target = None if bench.is_gpu else 0.9
    yield Result(f"{work}, photic_trace", through_api, RATE, "the kernel", kernel.value, target)


def nearest_hits(bench: Bench) -> Results:
    if "H100" not in bench.device["name"]:
        yield Result("nearest hits on an H100", peer="OptiX, tinybvh", note="no H100")
    for scene in chosen_scenes(bench, SCENES):
        figures = measure(bench, scene, "kernel", "api")
        for rays in H100_PEERS:
            yield from kernel_results(bench, scene, rays, figures)
        if scene == SCENES[0]:
            for size in (10000, 100, 1):
                rate = figures.own[f"api diffuse by {size}"]
                note = f"{size / rate:.0f} microseconds a call"
                yield Result(f"{scene}, diffuse, batches of {size}", rate, RATE, note=note)
        size_on_device = figures.own["bytes a triangle"]
        yield Result(f"{scene}, device memory a triangle", size_on_device, "bytes", limit=130)


def camera_and_shadow_rays(bench: Bench) -> Results:
    if bench.is_gpu:
        raise Skipped("this row is for a CPU device")
    for scene in chosen_scenes(bench, SCENES):
        figures = measure(bench, scene, "render")
        work = f"{scene}, against packets of {figures.own['rays a packet']:g}"
        result = figures.versus(work, "render camera and shadow", RATE, 1.3)
        result.note = f"{figures.own['differing per million pixels']:g} in a million pixels differ"
        yield result


def generated_scenes(bench: Bench, scenes: list[str]) -> Results:
    program = bench.program("tests/bench/bench_shape_rays")
    for scene in filter(bench.wants, scenes):
        figures = figures_from([program, bench.device["index"], bench.layout or "auto", scene])
        for rays in H100_PEERS:
            result = figures.versus(f"{scene}, {rays}", f"api {rays}", RATE, 1)
            differing = figures.own[f"differing per million {rays}"]
            result.note = f"{differing:g} in a million hits differ"
            yield result
        if "set-up seconds" in figures.own:
            yield figures.versus(f"{scene}, adding and building", "set-up seconds", "s", 1)


def capsules(bench: Bench) -> Results:
    return generated_scenes(bench, ["bonds", "fibres", "lines"])


def loose_triangles(bench: Bench) -> Results:
    return generated_scenes(bench, ["haystack", "objects", "foliage"])


def instances(bench: Bench) -> Results:
    bench.data("meshes")
    return generated_scenes(bench, ["swarm", "heap"])


def tree_builds(bench: Bench) -> Results:
    for scene in chosen_scenes(bench, ["conference", "heads"]):
        figures = measure(bench, scene, "build")
        for quality in ("low", "medium", "high"):
            work = f"{scene}, {quality} quality"
            yield figures.versus(work, f"build seconds {quality}", "s", 1.3)
