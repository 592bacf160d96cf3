"""What a peer path tracer is asked to render, and how it is timed. Each peer runs in a process of
its own, as `python peer_NAME.py TASK.json`."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from geometry import Array

SEEDS = (1, 2)


@dataclass
class Surface:
    """A PLY file and its glTF material. An emission colour shines from the front only."""

    mesh: str
    color: list[float]
    is_matte: bool = False
    metallic: float = 0
    roughness: float = 0.5
    is_glass: bool = False
    emission: list[float] | None = None
    maps: dict[str, str] = field(default_factory=dict)


@dataclass
class Task:
    eye: list[float]
    target: list[float]
    up: list[float]
    fov: float  # vertical, in degrees
    size: list[int]
    depth: int  # surfaces along a path, a glowing one at the end included
    surfaces: list[Surface]
    sky: str | None = None
    samples: int = 1
    on_gpu: bool = False
    is_guided: bool = False  # for Cycles


def read_task() -> Task:
    fields = json.loads(Path(sys.argv[1]).read_text())
    return Task(**{**fields, "surfaces": [Surface(**surface) for surface in fields["surfaces"]]})


def time_peer(name: str, task: Task, render: Callable[[int, int], Array]) -> None:
    """`render` takes samples and a seed. What a render costs whatever its samples, such as tracing
    for the JIT or updating the scene, is found from a one-sample render and left out."""

    def timed(samples: int, seed: int) -> tuple[float, Array]:
        start = time.perf_counter()
        picture = render(samples, seed)
        return time.perf_counter() - start, picture

    fixed = min(timed(1, 0)[0] for _ in range(2))
    times, pictures = zip(*(timed(task.samples, seed) for seed in SEEDS), strict=True)
    seconds = (min(times) - fixed) * task.samples / (task.samples - 1)
    np.savez(Path(sys.argv[1]).with_suffix(".npz"), name=name, seconds=seconds, pictures=pictures)
