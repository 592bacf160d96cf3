"""Generated rooms, each lit in a way that path tracers find hard. In metres, with y up."""

import itertools
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from geometry import Array, loose_triangles, unit, write_ply
from harness import write_json

Point = Sequence[float]
Opening = tuple[float, float, float, float]  # from z, to z, from y, to y
WIDTH, HEIGHT, DEPTH, WALL = 6.0, 3.0, 8.0, 0.15


def matte(*color: float) -> dict[str, Any]:
    return {"type": "pbr", "base_color": color, "specular": 0}


def glowing(*radiance: float) -> dict[str, Any]:
    """From its front alone, as the peers' lamps do."""
    return {**matte(0, 0, 0), "emission": radiance, "one_sided": True}


MATERIALS = {
    "wall": matte(0.72, 0.7, 0.65),
    "cloth": matte(0.5, 0.15, 0.1),
    "shade": matte(0.6, 0.5, 0.35),
    "floor": {"type": "pbr", "base_color": [0.4, 0.27, 0.15], "roughness": 0.35},
    "paint": {"type": "pbr", "base_color": [0.2, 0.35, 0.5], "roughness": 0.25},
    "steel": {"type": "pbr", "base_color": [0.8, 0.8, 0.8], "metallic": 1, "roughness": 0.3},
    "mirror": {"type": "pbr", "base_color": [0.9, 0.9, 0.9], "metallic": 1, "roughness": 0},
    "glass": {"type": "pbr", "base_color": [1, 1, 1], "roughness": 0, "transmission": 1},
    "bulb": glowing(900, 700, 450),
    "panel": glowing(12, 12, 13),
    "warm": glowing(60, 40, 15),
    "cold": glowing(15, 35, 60),
}


def quads(corners: Array) -> Array:
    return np.asarray(corners.reshape(-1, 4, 3)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3))


def box(low: Point, high: Point) -> Array:
    corners = np.array(list(itertools.product(*zip(low, high, strict=True))))
    sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return quads(corners[sides])


def square(x: float, z: float, half: float) -> list[tuple[float, float]]:
    """The corners of a level one that faces down."""
    return [(x + i * half, z + k * half) for i, k in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def turned(center: Point, profile: Sequence[tuple[float, float]], sides: int = 24) -> Array:
    """A profile of radii and heights, from below, turned about the vertical."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    rings = center + np.array(
        [[[r * np.cos(a), y, r * np.sin(a)] for a in angles] for r, y in profile]
    )
    return quads(np.stack([rings[:-1, :-1], rings[1:, :-1], rings[1:, 1:], rings[:-1, 1:]], 2))


def ball(center: Point, radius: float, sides: int = 24) -> Array:
    angles = np.linspace(0.01, np.pi - 0.01, sides // 2 + 1)
    return turned(center, [(radius * np.sin(a), -radius * np.cos(a)) for a in angles], sides)


class Room:
    """A furnished room, with openings side by side in its wall at x = 0."""

    def __init__(self, *openings: Opening) -> None:
        self.parts: dict[str, list[Array]] = {}
        self.sky: Array | None = None
        self.add("floor", box([-WALL, -WALL, -WALL], [WIDTH + WALL, 0, DEPTH + WALL]))
        self.add("wall", box([-WALL, HEIGHT, -WALL], [WIDTH + WALL, HEIGHT + WALL, DEPTH + WALL]))
        self.add("wall", box([WIDTH, 0, 0], [WIDTH + WALL, HEIGHT, DEPTH]))
        for z in (-WALL, DEPTH):
            self.add("wall", box([-WALL, 0, z], [WIDTH + WALL, HEIGHT, z + WALL]))
        reached = 0.0
        for start, end, sill, lintel in openings:
            self.add("wall", box([-WALL, 0, reached], [0, HEIGHT, start]))
            self.add("wall", box([-WALL, 0, start], [0, sill, end]))
            self.add("wall", box([-WALL, lintel, start], [0, HEIGHT, end]))
            reached = end
        self.add("wall", box([-WALL, 0, reached], [0, HEIGHT, DEPTH]))
        self.furnish()

    def add(self, material: str, triangles: Array) -> None:
        self.parts.setdefault(material, []).append(triangles)

    def table(self, x: float, z: float, half: float, top: float) -> None:
        self.add("paint", box([x - half, top - 0.04, z - half], [x + half, top, z + half]))
        for i, k in itertools.product((-0.9 * half, 0.9 * half), repeat=2):
            self.add("steel", turned([x + i, 0, z + k], [(0.02, 0), (0.02, top - 0.04)], 12))

    def furnish(self) -> None:
        self.table(2.6, 3.2, 0.7, 0.75)
        for x, z in ((1.5, 3.2), (3.7, 3.2), (2.6, 2.1), (2.6, 4.3)):
            self.table(x, z, 0.22, 0.45)
        self.add("cloth", box([5.0, 0.01, 2.0], [5.9, 0.45, 4.5]))
        self.add("cloth", box([5.7, 0.45, 2.0], [5.9, 0.95, 4.5]))
        for shelf in range(5):
            y = 0.3 + 0.45 * shelf
            self.add("shade", box([0.6, y, 0.01], [2.4, y + 0.03, 0.35]))
            for i in range(4):
                material = ("cloth", "paint", "steel")[(shelf + i) % 3]
                self.add(material, ball([0.85 + 0.43 * i, y + 0.15, 0.18], 0.12))

    def write(self, folder: Path) -> Path:
        folder.mkdir(exist_ok=True)
        for name, pieces in self.parts.items():
            write_ply(folder / f"{name}.ply", loose_triangles(np.concatenate(pieces)))
        content = {
            "camera": {"eye": [4.6, 1.5, 7.6], "target": [2.4, 1.2, 1], "up": [0, 1, 0], "fov": 50},
            "render": {"integrator": "path", "max_depth": 16},
            "background": [0, 0, 0] if self.sky is None else {"file": "sky.pfm"},
            "lights": [],
            "materials": {name: MATERIALS[name] for name in self.parts},
            "objects": [{"type": "model", "file": f"{n}.ply", "material": n} for n in self.parts],
        }
        if self.sky is not None:
            header = f"PF\n{self.sky.shape[1]} {self.sky.shape[0]}\n-1.0\n".encode()
            (folder / "sky.pfm").write_bytes(header + self.sky[::-1].astype("<f4").tobytes())
        return write_json(folder / "scene.json", content)


def daylight(glow: float, sun: float, rows: int = 256) -> Array:
    """A blue sky over grey ground. The sun, which gives this irradiance, faces the openings."""
    down, across = (np.mgrid[:rows, : 2 * rows] + 0.5) * np.pi / rows
    x, y, z = -np.sin(down) * np.sin(across), np.cos(down), np.sin(down) * np.cos(across)
    sky = glow * np.where(y[..., None] > 0, [0.7, 0.85, 1.1], 0.25)
    radius = math.radians(1)
    is_sun = np.stack([x, y, z], -1) @ unit(np.array([-1, 0.55, 0.35])) > math.cos(radius)
    return np.asarray(sky + is_sun[..., None] * [1, 0.9, 0.75] * sun / (np.pi * radius**2))


def blinds() -> Room:
    room = Room((2.0, 6.0, 0.8, 2.6))
    for y in np.arange(0.85, 2.6, 0.09):
        room.add("wall", box([-0.12, y, 2.0], [-0.04, y + 0.004, 6.0]))
    room.sky = daylight(2, 25)
    return room


def small_windows() -> Room:
    room = Room(*[(z, z + 0.6, 1.7, 2.3) for z in (1.5, 3.7, 5.9)])
    room.sky = daylight(40, 0)
    return room


def shaded_lamps() -> Room:
    room = Room()
    for x, y, z in ((0.5, 1.5, 1.2), (5.4, 1.5, 0.8), (2.6, 1.9, 3.2), (0.5, 1.5, 6.5)):
        room.add("bulb", ball([x, y, z], 0.03, 12))
        room.add("shade", turned([x, y, z], [(0.24, -0.2), (0.13, 0.2)]))
    return room


def many_emitters() -> Room:
    """2,000 small cubes in strings along the walls and under the ceiling."""
    room = Room()
    along = np.linspace(0, 1, 250)
    sag = 0.3 * np.abs(np.sin(4 * np.pi * along))
    for string, x in enumerate(np.linspace(0.08, WIDTH - 0.08, 8)):
        points = np.stack([np.full_like(along, x), 2.9 - sag, 0.1 + 7.8 * along], 1)
        for point in points:
            room.add(("warm", "cold")[string % 2], box(point - 0.004, point + 0.004))
    return room


def mirrors_and_glass() -> Room:
    room = Room()
    room.add(
        "panel", quads(np.array([[0.01, y, z] for y, z in ((1, 3), (2.4, 3), (2.4, 5), (1, 5))]))
    )
    room.add("mirror", box([2.8, 0.6, 0.01], [5.6, 2.5, 0.03]))
    room.add("mirror", box([5.97, 1.1, 1.0], [5.99, 2.5, 5.0]))
    room.add("glass", box([3.9, 0.01, 4.9], [4.9, 1.1, 4.92]))
    for x, z in ((2.3, 3.0), (2.9, 3.5)):
        room.add("glass", ball([x, 0.96, z], 0.2, 48))
    return room


def door_ajar() -> Room:
    """All light comes from a corridor, past a door that is open by 25 degrees."""
    room = Room((2.5, 3.4, 0.001, 2.1))
    room.add("wall", box([-2.0, -WALL, 1.0], [-WALL, 0, 5.0]))
    room.add("wall", box([-2.0, HEIGHT, 1.0], [-WALL, HEIGHT + WALL, 5.0]))
    room.add("wall", box([-2.0 - WALL, 0, 1.0], [-2.0, HEIGHT, 5.0]))
    for z in (1.0 - WALL, 5.0):
        room.add("wall", box([-2.0, 0, z], [-WALL, HEIGHT, z + WALL]))
    room.add("bulb", quads(np.array([[x, 2.95, z] for x, z in square(-1.1, 2.6, 0.25)])))
    cosine, sine = math.cos(math.radians(25)), math.sin(math.radians(25))
    turn = np.array([[cosine, 0, -sine], [0, 1, 0], [sine, 0, cosine]])
    room.add("paint", box([0, 0.01, 0], [0.04, 2.09, 0.9]) @ turn + [0.01, 0, 2.5])
    return room


def coves() -> Room:
    """Strips that are hidden on ledges light the ceiling, and six cans in it light the floor."""
    room = Room()
    for x in (0.15, WIDTH - 0.15):
        room.add("wall", box([x - 0.15, 2.6, 0], [x + 0.15, 2.65, DEPTH]))
        strip = ((x - 0.02, 0.2), (x - 0.02, 7.8), (x + 0.02, 7.8), (x + 0.02, 0.2))
        room.add("warm", quads(np.array([[x, 2.66, z] for x, z in strip])))
    for x, z in itertools.product((2.0, 4.0), (1.5, 4.0, 6.5)):
        room.add("steel", turned([x, 2.8, z], [(0.08, 0), (0.08, 0.2)]))
        room.add("bulb", quads(np.array([[x, 2.97, z] for x, z in square(x, z, 0.025)])))
    return room


ROOMS: dict[str, Callable[[], Room]] = {
    "blinds": blinds,
    "small-windows": small_windows,
    "shaded-lamps": shaded_lamps,
    "many-emitters": many_emitters,
    "mirrors-and-glass": mirrors_and_glass,
    # These two check that sampling works beyond the rooms that it was tuned on. Tune on others.
    "door-ajar": door_ajar,
    "coves": coves,
}
