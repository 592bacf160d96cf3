"""Edits and point queries, measured by bench_motion beside Embree."""

from harness import Bench, Result, Results, run
from ray_rates import Figures


def measure(bench: Bench, *what: str) -> Figures:
    program = bench.program("tests/bench/bench_motion")
    command = [program, bench.device["index"], bench.layout or "auto", *what]
    peer, *lines = run(command).output.splitlines()
    rows = [line.split("\t") for line in lines]
    return Figures(peer, *({row[0]: float(row[side]) for row in rows} for side in (1, 2)))


def edits(bench: Bench) -> Results:
    if bench.wants("objects"):
        times = measure(bench, "objects")
        times.peer_name = "the quickest build"
        yield times.versus("moving 20 objects of 500,000 triangles", "move", "ms", 100)
    if bench.wants("crowd"):
        times = measure(bench, "crowd")
        times.peer_name = "the quickest build"
        yield times.versus("four edits among 100,000 objects", "edit", "ms", 100)
    if bench.wants("instances"):
        times = measure(bench, "instances")
        yield times.versus("moving 10,000 instances a little", "glide", "ms", 1)
        yield times.versus("moving 10,000 instances anywhere", "leap", "ms", 1)
    if bench.wants("refit"):
        yield measure(bench, "refit").versus("refitting 100,000 triangles", "refit", "ms", 1)
    if bench.wants("views"):
        rates = measure(bench, "views")
        rates.peer_name = "standing still"
        yield rates.versus("1,000 views of 128x128, each posed", "views", "views/s", 0.7)


def closest_points(bench: Bench) -> Results:
    for scene in filter(bench.wants, ["ring", "sponza", "conference"]):
        if scene != "ring":
            bench.data("meshes")
        rates = measure(bench, "points", scene)
        for where in ("anywhere", "near"):
            result = rates.versus(f"{scene}, {where}", f"closest {where}", "Mpoints/s", 2)
            result.note = f"distances differ by up to {rates.own[f'difference {where}']:.1g}"
            yield result
            yield Result(f"{scene}, {where}, signed", rates.own[f"signed {where}"], "Mpoints/s")
