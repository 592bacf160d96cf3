"""What every benchmark shares: the setting, a timed process, and a line of the table."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Argument = str | int | float | Path


class Skipped(Exception):
    """Something that a benchmark needs is absent."""


class Failed(Exception):
    """A program under test did not succeed."""


@dataclass
class Result:
    """One line of the table. `ratio` says how many times better photic is than the peer."""

    work: str
    value: float | None = None  # None: not measured
    unit: str = ""
    peer: str = ""
    peer_value: float | None = None
    target: float | None = None  # the least ratio
    limit: float | None = None  # the largest value
    note: str = ""

    @property
    def ratio(self) -> float | None:
        if not self.value or not self.peer_value:
            return None
        is_rate = self.unit.endswith("/s")
        return self.value / self.peer_value if is_rate else self.peer_value / self.value

    @property
    def met(self) -> bool | None:
        if self.target is not None and self.ratio is not None:
            return self.ratio >= self.target
        if self.limit is not None and self.value is not None:
            return self.value <= self.limit
        return None


Results = Iterator[Result]


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run(command: Sequence[Argument], environment: Mapping[str, str] | None = None) -> Run:
    """Runs a process to its end. GNU time finds the peak memory: a child of this process would
    count Python's memory as its own."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as peak:
        timer = shutil.which("time")
        prefix = [timer, "--format=%M", f"--output={peak.name}"] if timer else []
        start = time.perf_counter()
        done = subprocess.run(
            prefix + words,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise Failed(
                f"{' '.join(words)}: status {done.returncode}: {done.stderr.strip()[-400:]}"
            )
        return Run(seconds, 1024 * int(peak.read() or 0), done.stdout)


def tool(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise Skipped(f"{name} is not installed")
    return path


def write_json(path: Path, content: object) -> Path:
    path.write_text(json.dumps(content))
    return path


@dataclass
class Rendering:
    """A whole `photic render` process, and what its --stats said."""

    seconds: float
    peak_bytes: int
    stages: dict[str, float]
    rays: int


@dataclass
class Bench:
    build: Path
    work: Path  # for generated scenes and pictures
    data_folder: Path | None
    device: dict[str, Any]  # as `photic devices --json` describes it
    layout: str | None
    quick: bool  # small sizes and few repeats, to try the benchmarks out
    only: str  # parts of the names of the cases to run, between commas
    path_samples: int = 64  # of the peers in the `path` row
    path_guiding: bool = False  # whether Cycles learns too

    @property
    def repeats(self) -> int:
        return 1 if self.quick else 5

    @property
    def is_gpu(self) -> bool:
        return bool(self.device["type"] == "gpu")

    def wants(self, case: str) -> bool:
        return any(part in case for part in self.only.split(","))

    def data(self, name: str) -> Path:
        if not self.data_folder or not (self.data_folder / name).exists():
            raise Skipped(f"PHOTIC_DATA does not name a folder with {name}")
        return self.data_folder / name

    def program(self, name: str) -> Path:
        if not (self.build / name).exists():
            raise Skipped(f"{name} was not built")
        return self.build / name

    def photic(self, *arguments: Argument) -> list[Argument]:
        """The command line for a command that uses the device."""
        layout = ["--layout", self.layout] if self.layout else []
        return [self.build / "photic", *arguments, "--device", self.device["index"], *layout]

    def render_once(
        self, *arguments: Argument, environment: Mapping[str, str] | None = None
    ) -> Rendering:
        done = run(self.photic("render", *arguments, "--quiet", "--stats", "-"), environment)
        stats = json.loads(done.output)
        return Rendering(
            done.seconds, done.peak_bytes, stats["seconds"], sum(stats["rays"].values())
        )

    def warm_up(self, *arguments: Argument) -> None:
        """Fills the kernel cache. The last of a repeated option wins."""
        self.render_once(*arguments, "--size", "64x64")

    def render(self, *arguments: Argument, repeats: int | None = None) -> Rendering:
        """The median run, with a warm kernel cache."""
        self.warm_up(*arguments)
        runs = [self.render_once(*arguments) for _ in range(repeats or self.repeats)]
        return sorted(runs, key=lambda one: one.seconds)[len(runs) // 2]

    def median_seconds(self, command: Sequence[Argument], budget: float = 4) -> float:
        """The median of the runs that fit the budget, in seconds."""
        times = [run(command).seconds]
        while len(times) < self.repeats and sum(times) + times[0] < budget:
            times.append(run(command).seconds)
        return statistics.median(times)
