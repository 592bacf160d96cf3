"""Times photic beside its peers and prints one table. docs/performance.md gives the methods."""

import argparse
import dataclasses
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import from_python
import loading
import molecules
import moving
import path_tracing
import phong
import ray_rates
import scaling
import start_up
import sweep
from harness import Bench, Failed, Result, Results, Skipped, run, write_json

ROWS: dict[str, Callable[[Bench], Results]] = {
    "rays": ray_rates.nearest_hits,
    "packets": ray_rates.camera_and_shadow_rays,
    "capsules": ray_rates.capsules,
    "instances": ray_rates.instances,
    "loose": ray_rates.loose_triangles,
    "build": ray_rates.tree_builds,
    "edits": moving.edits,
    "points": moving.closest_points,
    "load": loading.load_times,
    "memory": loading.peak_memory,
    "phong": phong.whole_process,
    "awkward": phong.awkward_scenes,
    "shading": phong.kernel_rates,
    "filtering": phong.filtering,
    "ao": phong.million_spheres,
    "molecules": molecules.molecules,
    "path": path_tracing.time_to_equal_error,
    "start": start_up.small_jobs,
    "views": start_up.many_views,
    "files": start_up.many_files,
    "python": from_python.package,
    "checkpoint": scaling.checkpoints,
    "mpi": scaling.two_ranks,
    "growth": scaling.growth,
    "sweep": sweep.features,
}

LINE = "{:<11}{:<44}{:>18}  {:<26}{:>10}{:>8}  {:<17}{}"


def number(value: float | None, suffix: str = "") -> str:
    if value is None:
        return ""
    return (f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}") + suffix


def table_line(row: str, result: Result) -> str:
    target = number(result.target, "x") or (f"<= {result.limit:g}" if result.limit else "")
    verdict = {True: " met", False: " MISSED", None: ""}[result.met]
    return LINE.format(
        row,
        result.work,
        number(result.value, " " + result.unit) or "not measured",
        result.peer,
        number(result.peer_value),
        number(result.ratio, "x"),
        target + verdict,
        result.note,
    ).rstrip()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: {', '.join(ROWS)}")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="only cases with this in their name; or A,B"
    )
    parser.add_argument("--quick", action="store_true", help="small sizes: figures do not count")
    parser.add_argument("--device", type=int, metavar="N", help="as in `photic devices`")
    parser.add_argument("--layout", choices=["gpu", "cpu", "gpu4"], help="force a tree layout")
    parser.add_argument(
        "--path-samples", type=int, default=64, metavar="N", help="the peers' samples under `path`"
    )
    parser.add_argument("--path-guiding", action="store_true", help="turn on Cycles's path guiding")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep scenes and pictures")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results here too")
    arguments = parser.parse_args()
    for row in set(arguments.rows) - set(ROWS):
        parser.error(f"no row is named {row}: choose from {', '.join(ROWS)}")
    return arguments


def find_device(build: Path, index: int | None) -> dict[str, Any]:
    listed = json.loads(run([build / "photic", "devices", "--json"]).output)
    for device in listed:
        if device["default"] if index is None else device["index"] == index:
            return dict(device)
    raise Failed("no such OpenCL device")


def run_rows(bench: Bench, rows: list[str], report: Path | None) -> bool:
    """A row that fails does not stop the others. Returns whether none did."""
    records = []

    def record(row: str, result: Result) -> None:
        print(table_line(row, result), flush=True)
        extras = {"ratio": result.ratio, "met": result.met, "device": bench.device["name"]}
        records.append({"row": row, **dataclasses.asdict(result), **extras})

    print(f"Device: {bench.device['name']}; {len(os.sched_getaffinity(0))} processor cores")
    print(LINE.format("row", "work", "photic", "peer", "peer's", "ratio", "target", "").rstrip())
    succeeded = True
    for row in rows:
        try:
            for result in ROWS[row](bench):
                record(row, result)
        except Skipped as reason:
            record(row, Result("skipped", note=str(reason)))
        except Failed as reason:
            record(row, Result("FAILED", note=str(reason)))
            succeeded = False
    if report:
        write_json(report, records)
    return succeeded


def main() -> int:
    arguments = parse_arguments()
    build = Path(os.environ.get("PHOTIC_BUILD", Path(__file__).parents[2] / "build")).resolve()
    data = os.environ.get("PHOTIC_DATA")
    try:
        if (build / "CMakeCache.txt").exists():  # a packed one is complete
            run(["cmake", "--build", build, "--target", "all", "benchmarks"])
        device = find_device(build, arguments.device)
    except Failed as reason:
        sys.exit(f"bench.py: {reason}")
    with tempfile.TemporaryDirectory(prefix="photic-bench-") as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        folder = Path(data).resolve() if data else None
        bench = Bench(
            build,
            work,
            folder,
            device,
            arguments.layout,
            arguments.quick,
            arguments.only,
            arguments.path_samples,
            arguments.path_guiding,
        )
        return 0 if run_rows(bench, arguments.rows or list(ROWS), arguments.json) else 1


if __name__ == "__main__":
    sys.exit(main())
