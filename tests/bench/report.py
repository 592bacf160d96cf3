"""Verifies and times photic on this machine's best device, and writes one report."""

import argparse
import contextlib
import importlib.util
import json
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

PACK = Path(__file__).resolve().parent.parent
# On a GPU `path` is several kernels over queues, unless this is set.
FORMS = {"": {}, "-one-kernel": {"PHOTIC_PATH_IN_ONE_KERNEL": "1"}}
USUAL_MINUTES = 7.8
# The generated rooms would not fit in the time.
PATH_SCENES = "cornell,staircase,Helmet,classroom"


@dataclass
class Row:
    name: str
    command: list[str]
    most_seconds: float  # in a report of USUAL_MINUTES
    environment: dict[str, str] = field(default_factory=dict)
    is_timing: bool = True  # so it runs alone


@dataclass
class Outcome:
    output: str
    problem: str = ""
    seconds: float = 0


def run(row: Row, deadline: float) -> Outcome:
    """Whatever the command does, this returns in time, with what it had printed."""
    start = time.monotonic()
    limit = min(row.most_seconds, deadline - start)
    if limit < 1:
        return Outcome("", "not run: out of time")
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            process = subprocess.Popen(
                row.command,
                env=os.environ | row.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as reason:
            return Outcome("", f"FAILED: {reason}")
        try:
            problem = f"FAILED with status {process.returncode}" if process.wait(limit) else ""
        except subprocess.TimeoutExpired:
            problem = "STOPPED: out of time"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        log.seek(0)
        lines = [line for line in log if not line.startswith("photic: compiling")]
    return Outcome("".join(lines), problem, time.monotonic() - start)


def plan(photic: str, arguments: argparse.Namespace, deadline: float) -> Iterator[Row]:
    """The rows, with those that matter most first."""

    def ask(*words: str) -> str:
        return run(Row("", [photic, *words], 30), deadline).output

    listed = re.search(r"--layout auto\|(\S+)", ask("render", "--help"))
    layouts = listed[1].split("|") if listed else []
    found = re.search(r"^\[.*^\]", ask("devices", "--json"), re.MULTILINE | re.DOTALL)
    is_gpu = any(
        device["type"] == "gpu"
        for device in json.loads(found[0] if found else "[]")
        if (str(device["index"]) == arguments.device if arguments.device else device["default"])
    )
    forms = FORMS if is_gpu else {"": {}}
    device = ["--device", arguments.device] if arguments.device else []
    bench = [sys.executable, "-B", str(PACK / "bench/bench.py"), *device]
    bench += ["--quick"] * arguments.quick
    suited = [layout for layout in layouts if (layout != "cpu") == is_gpu]

    def timings(layout: str, only: dict[str, str]) -> Iterator[Row]:
        def command(name: str) -> list[str]:
            return [*bench, name, "--layout", layout, "--only", only.get(name, "")]

        yield Row(f"rays-{layout}", command("rays"), 75)
        for form, environment in forms.items():
            yield Row(f"path-{layout}{form}", command("path"), 45, environment)

    yield Row("devices", [photic, "devices"], 30, is_timing=False)
    for layout in layouts:
        for form, environment in forms.items():
            verify = [photic, "verify", *device, "--layout", layout, *["--quiet"] * bool(form)]
            yield Row(f"verify-{layout}{form}", verify, 150, environment, is_timing=False)
    for layout in reversed(suited):
        yield from timings(layout, {"path": PATH_SCENES})
    for name in "views", "shading", "start":
        yield Row(name, [*bench, name], 45)
    for layout in (layout for layout in layouts if layout not in suited):
        yield from timings(layout, {"rays": "sibenik", "path": "cornell"})


def unpack(folder: Path) -> str:
    """Gives the command's path."""
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "--no-same-owner", "-xf", PACK / "files.tar.gz"], cwd=folder, check=True)
    libraries = filter(None, [str(folder / "lib"), os.environ.get("LD_LIBRARY_PATH")])
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(libraries)
    os.environ.update(PHOTIC_BUILD=str(folder / "build"), PHOTIC_DATA=str(folder / "data"))
    return str(folder / "build/photic")


def write_report(rows: list[Row], path: Path, deadline: float) -> bool:
    """Each part is on disk as soon as it is known. Returns whether every row succeeded."""
    summary = []
    with open(path, "w") as report, ThreadPoolExecutor(os.cpu_count()) as pool:

        def write(text: str) -> None:
            for stream in report, sys.stdout:
                print(text, file=stream, flush=True)

        write(f"photic {(PACK / 'commit').read_text()} on {platform.platform()}")
        together = {row.name: pool.submit(run, row, deadline) for row in rows if not row.is_timing}
        for row in rows:
            outcome = run(row, deadline) if row.is_timing else together[row.name].result()
            summary.append((row.name, outcome))
            write(f"\n== {row.name}\n{outcome.output}{outcome.problem}".rstrip())
        write("\n== Summary")
        for name, outcome in summary:
            write(f"{name:28}{outcome.seconds:5.0f} s  {outcome.problem or 'done'}")
    return not any(outcome.problem for _, outcome in summary)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="report", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], metavar="ROW", help="such as 'rays-*'")
    parser.add_argument("--list", action="store_true", help="name the rows, and run none")
    parser.add_argument("--device", metavar="N", help="as in `photic devices`")
    parser.add_argument("--quick", action="store_true", help="small sizes: figures do not count")
    parser.add_argument("--minutes", type=float, default=USUAL_MINUTES, help="the most in all")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="unpack here, and leave it")
    parser.add_argument("-o", "--output", type=Path, default=Path("photic-report.txt"))
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if not importlib.util.find_spec("numpy"):
        sys.exit(f"The benchmarks need NumPy, which {sys.executable} lacks")
    deadline = time.monotonic() + 60 * arguments.minutes
    with tempfile.TemporaryDirectory(prefix="photic-report-") as scratch:
        photic = unpack((arguments.keep or Path(scratch)).resolve())
        rows = list(plan(photic, arguments, deadline))
        unknown = [one for one in arguments.rows if not any(fnmatch(r.name, one) for r in rows)]
        if arguments.list or unknown:
            print(
                *(f"No row is named {name}" for name in unknown), *(r.name for r in rows), sep="\n"
            )
            return 2 if unknown else 0
        rows = [row for row in rows if any(fnmatch(row.name, one) for one in arguments.rows)]
        for row in rows:
            row.most_seconds *= max(1, arguments.minutes / USUAL_MINUTES)
        succeeded = write_report(rows, arguments.output, deadline)
    print(f"\nThe report is in {arguments.output}", file=sys.stderr)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
