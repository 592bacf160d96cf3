#!/usr/bin/env python3
"""Builds the libFuzzer programs with clang, and runs each under ASan and UBSan.

Time is counted on the processor, so a busy machine does not shorten a run. A finding does not end
it either. Once mended, keep each finding as seeds/TARGET/finding-NAME, which the tests replay.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGETS = sorted(folder.name for folder in (HERE / "seeds").iterdir())
ROUND_SECONDS = 120

# The sources under host/ whose string literals make a target's dictionary.
SOURCES = {
    "scene": "load/scene_file/*.c",
    "mtl": "load/obj/mtl*.c",
    "3mf_model": "load/3mf/*.c",
    "pqr": "load/pdb/*.c",
    "gzip": "load/common/expansion.c",
    "npy": "image/npy*",
    "pfm": "image/pfm*",
    "radiance": "image/radiance*",
    "exr": "image/exr*",
    "checkpoint": "checkpoint/record.c",
}
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    # A huge allocation fails, as it would without the sanitizer, and the parser must cope.
    "ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=256:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def build(folder: Path, targets: list[str]) -> None:
    options = ["-DPHOTIC_FUZZ=ON", "-DPHOTIC_SANITIZE=ON", "-DCMAKE_C_COMPILER=clang"]
    options.append("-DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link")
    subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options], check=True)
    programs = [f"fuzz_{target}" for target in targets]
    jobs = str(os.cpu_count())
    subprocess.run(["cmake", "--build", folder, "-j", jobs, "--target", *programs], check=True)


def write_dictionary(target: str, path: Path) -> None:
    sources = (ROOT / "host").glob(SOURCES.get(target, f"load/{target}/*.c"))
    text = "".join(source.read_text() for source in sources)
    path.write_text("\n".join(sorted(set(re.findall(r'"[\w<>-]{2,40}"', text)))) + "\n")


def prepare(target: str, folder: Path) -> None:
    """Starts the corpus from the project's other samples. libFuzzer reads the seeds in place."""
    for name in ("corpus", "findings"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    write_dictionary(target, folder / "dictionary")
    suffixes = {"scene": [".json"], "gltf": [".gltf", ".glb"]}.get(target, [f".{target}"])
    for sample in [*(ROOT / "tests/data").rglob("*"), *(ROOT / "scenes").rglob("*")]:
        if sample.suffix.lower() in suffixes:
            (folder / "corpus" / sample.name).write_bytes(sample.read_bytes())


def run_round(target: str, build_folder: Path, folder: Path, seconds: float) -> tuple[float, int]:
    """Returns the processor seconds used and the inputs tried."""
    command = [
        str(build_folder / f"fuzz_{target}"),
        str(folder / "corpus"),
        str(HERE / "seeds" / target),
        f"-dict={folder}/dictionary",
        f"-artifact_prefix={folder}/findings/",
        f"-max_total_time={int(seconds) + 1}",
        *("-max_len=8192", "-timeout=300", "-report_slow_units=300"),
        *("-malloc_limit_mb=1000000000", "-print_final_stats=1"),
    ]
    log = folder / "last-round.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stderr=output, env=os.environ | ENVIRONMENT)
        _, status, usage = os.wait4(process.pid, 0)
    text = log.read_text(errors="replace")
    runs = re.search(r"number_of_executed_units: (\d+)", text)
    if status:
        (folder / f"failure-{process.pid}.log").write_text(text)
    if not runs or "INITED" not in text:
        raise RuntimeError(f"{target} fails before it starts: see {log}")
    return usage.ru_utime + usage.ru_stime, int(runs[1])


def fuzz(target: str, options: argparse.Namespace) -> int:
    folder = (options.output or options.build / "runs") / target
    prepare(target, folder)
    used, runs, findings, line = 0.0, 0, 0, f"{target}: not run"
    while used < options.seconds:
        wanted = min(ROUND_SECONDS, max(options.seconds - used, 5))
        round_used, round_runs = run_round(target, options.build, folder, wanted)
        used, runs = used + round_used, runs + round_runs
        findings = len(list((folder / "findings").iterdir()))
        line = f"{target}: {used:.0f} s of processor time, {runs} inputs, {findings} findings"
        (folder / "summary").write_text(line + "\n")
    print(line, flush=True)
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=600, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--build", type=Path, default=ROOT / "build/fuzz")
    parser.add_argument("--output", type=Path, help="for corpora and findings (BUILD/runs)")
    parser.add_argument("--no-build", action="store_true", help="run the programs in --build")
    options = parser.parse_args()
    if not options.no_build:
        build(options.build, options.targets)
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [pool.submit(fuzz, target, options) for target in options.targets]
    return 1 if sum(run.result() for run in runs) else 0


if __name__ == "__main__":
    sys.exit(main())
