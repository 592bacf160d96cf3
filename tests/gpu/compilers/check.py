"""Compiles what photic hands a GPU with the vendors' compilers, and holds it to budgets.txt."""

import argparse
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

import install
import vendors
from programs import ENTRIES, SCENES, Program, discover
from vendors import COMPILERS, CompileError, Figures, Kernels

BUDGETS = Path(__file__).resolve().parent.parent / "budgets.txt"
FIGURES = ["registers", "spills", "stack", "step", "step_loads", "code_kb", "simd"]


def matches(name: str, patterns: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns.split(","))


def budget(table: str, *names: str) -> Figures:
    """For a compiler, a kernel and a scene. Each figure has the first limit that matches."""
    limits: Figures = {}
    for line in table.splitlines():
        words = line.partition("#")[0].split()
        if words and all(map(matches, names, words)):
            for figure, limit in (word.split("=") for word in words[len(names) :]):
                if figure not in FIGURES:
                    sys.exit(f"{BUDGETS.name}: there is no figure {figure!r}")
                limits.setdefault(figure, int(limit))
    return limits


def excesses(figures: Figures, limits: Figures) -> Iterator[str]:
    for figure, limit in limits.items():
        if figure not in figures:
            yield f"{figure} was not found"
        elif figures[figure] > limit:
            yield f"{figure} {figures[figure]} > {limit}"


def compile_once(
    compiler: str,
    measure: Callable[[Path, list[str]], Kernels],
    program: Program,
    keep: Path | None,
) -> Kernels | CompileError:
    recipe = [compiler, Path(vendors.__file__).read_text(), program.options, program.source]
    digest = hashlib.sha256("\0".join(recipe).encode()).hexdigest()
    result = install.CACHE / "results" / f"{digest}.json"
    if result.exists() and not keep:
        return dict(json.loads(result.read_text()))
    result.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=result.parent) as temporary:
        folder = keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        source = folder / f"{program.name}-{digest[:6]}.cl"
        source.write_text(program.source)
        try:
            kernels = measure(source, program.options.split())
        except CompileError as error:
            return error
        Path(temporary, "result").write_text(json.dumps(kernels))
        Path(temporary, "result").replace(result)
    return kernels


def print_row(scene: str, kernel: str, cells: list[str], remark: str = "") -> None:
    print(
        f"{scene:12}{kernel:24}{''.join(f'{cell:>11}' for cell in cells)}  {remark}".rstrip(),
        flush=True,
    )


def check(compiler: str, programs: dict[Program, str], arguments: argparse.Namespace) -> int:
    """Prints a table, and gives the number of failures."""
    measure = COMPILERS[compiler].prepare()
    print_row("scene", "kernel", FIGURES)

    def work(program: Program) -> Kernels | CompileError:
        keep = arguments.keep and arguments.keep / compiler / programs[program]
        return compile_once(compiler, measure, program, keep)

    failures = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for (program, scene), kernels in zip(
            programs.items(), pool.map(work, programs), strict=True
        ):
            if isinstance(kernels, CompileError):
                print_row(scene, f"{program.name}.cl", [], f"FAILED: {program.options}\n{kernels}")
                failures += 1
                continue
            for kernel, figures in sorted(kernels.items()):
                over = list(excesses(figures, budget(BUDGETS.read_text(), compiler, kernel, scene)))
                cells = [str(figures.get(figure, "")) for figure in FIGURES]
                print_row(scene, kernel, cells, f"OVER BUDGET: {', '.join(over)}" if over else "")
                failures += bool(over)
    return failures


def parse_arguments() -> argparse.Namespace:
    epilog = "A PATTERN is a list of globs, as in 'nvidia-*,amd'. Options after -- go to photic."
    parser = argparse.ArgumentParser(prog="./dev gpu", description=__doc__, epilog=epilog)
    for name, names in (
        ("compiler", COMPILERS),
        ("scene", SCENES),
        ("program", ["files of kernels/entry"]),
    ):
        parser.add_argument(
            f"-{name[0]}", f"--{name}", metavar="PATTERN", default="*", help=", ".join(names)
        )
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="leave source and assembly here"
    )
    parser.add_argument("options", nargs="*", help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()

    @cache
    def programs_for(vendor: str) -> dict[Program, str]:
        """Each with the first scene that needs it."""
        found: dict[Program, str] = {}
        for scene in filter(lambda name: matches(name, arguments.scene), SCENES):
            for program in discover(scene, vendor, arguments.options):
                if matches(program.name, arguments.program):
                    found.setdefault(program, scene)
        return found

    chosen = [name for name in COMPILERS if matches(name, arguments.compiler)]
    reached = {program.name for name in chosen for program in programs_for(COMPILERS[name].vendor)}
    if not reached:
        sys.exit("no compiler, scene or program matches")
    failures = 0
    for name in chosen:
        print(f"\n== {name}")
        try:
            failures += check(name, programs_for(COMPILERS[name].vendor), arguments)
        except install.NotInstalledError as reason:
            print(f"SKIPPED: {reason}")
    if (arguments.compiler, arguments.scene, arguments.program) == ("*", "*", "*"):
        for name in sorted(ENTRIES - reached):
            print(f"FAILED: nothing in programs.py makes photic build kernels/entry/{name}.cl")
            failures += 1
    sys.exit(f"{failures} failed" if failures else 0)


if __name__ == "__main__":
    main()
