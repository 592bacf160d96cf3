"""Generated scenes, each with one feature or one awkward trait."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from geometry import Array, Mesh, loose_triangles, lumpy_ball, sponge, write_ply
from harness import write_json

Content = dict[str, Any]
CAMERA = {"eye": [1.2, 1.0, 2.2], "target": [0, 0, 0], "fov": 50}
FLOOR_FACES = [[0, 1, 2, 3]]


def random_points(count: int, seed: int = 1) -> Array:
    return np.random.default_rng(seed).uniform(-0.8, 0.8, (count, 3))


def model(folder: Path, name: str, mesh: Mesh, **keys: object) -> Content:
    return {"type": "model", "file": write_ply(folder / f"{name}.ply", mesh).name, **keys}


def floor(reach: float) -> Content:
    corners = [[x * reach, -1.15, z * reach] for x, z in [(-1, -1), (-1, 1), (1, 1), (1, -1)]]
    return {"type": "mesh", "vertices": corners, "faces": FLOOR_FACES}


def ball(folder: Path, count: int, material: Content | None = None, reach: float = 4) -> Content:
    shape = model(folder, "ball", lumpy_ball(count), material="skin")
    return {"materials": {"skin": material or {}}, "objects": [shape, floor(reach)]}


def write_checks(path: Path, side: int, with_holes: bool) -> Path:
    """An uncompressed TGA, whose every second square may be clear."""
    is_odd = (np.indices((side, side)) // (side // 64)).sum(axis=0) % 2
    pixels = np.random.default_rng(1).integers(100, 256, (side, side, 4), np.uint8)
    pixels[..., 3] = 255 * is_odd if with_holes else 255
    path.write_bytes(
        np.array([0, 2, 0, 0, 0, 0, side, side, 32], "<u2").tobytes() + pixels.tobytes()
    )
    return path


def textured(folder: Path, count: int) -> Content:
    image = write_checks(folder / "checks.tga", 2048, with_holes=False)
    return ball(folder, count, {"type": "pbr", "base_color_texture": image.name})


def cut_outs(folder: Path, count: int) -> Content:
    image = write_checks(folder / "holes.tga", 1024, with_holes=True)
    return ball(
        folder, count, {"type": "pbr", "base_color_texture": image.name, "alpha_mode": "mask"}
    )


def instances(folder: Path, count: int) -> Content:
    shape = model(folder, "copy", lumpy_ball(5000))
    placements = zip(random_points(count // 10), 200 * random_points(count // 10, 2), strict=True)
    transforms = [
        {"scale": 0.03, "rotate": turn.tolist(), "translate": place.tolist()}
        for place, turn in placements
    ]
    return {"objects": [{**shape, "transform": transform} for transform in transforms]}


def haystack(count: int) -> Mesh:
    starts = random_points(count)
    reach = 0.5 * random_points(count, 2)
    corners = np.stack([starts, starts + 0.003 * random_points(count, 3), starts + reach], axis=1)
    return loose_triangles(corners)


def thin_triangles(folder: Path, count: int) -> Content:
    return {"objects": [model(folder, "thin", haystack(count))]}


def nested_spheres(_: Path, count: int) -> Content:
    radii = np.linspace(0.01, 1, count // 100).tolist()
    return {"objects": [{"type": "sphere", "center": [0, 0, 0], "radius": r} for r in radii]}


def emitters(folder: Path, count: int) -> Content:
    corners = random_points(count)[:, None] + 0.005 * random_points(3 * count, 2).reshape(-1, 3, 3)
    lamps = model(folder, "lamps", loose_triangles(corners), material="glow")
    return {
        "materials": {"glow": {"emission": [5, 4, 3]}},
        "objects": [lamps, floor(4)],
        "lights": [],
    }


def point_lights(folder: Path, count: int) -> Content:
    places = (3 * random_points(32) + [0, 4, 0]).tolist()
    lights = [{"type": "point", "position": place, "color": [0.5] * 3} for place in places]
    return {**ball(folder, count), "lights": lights}


def sphere_objects(_: Path, count: int) -> Content:
    centers = random_points(count).round(5).tolist()
    return {"objects": [{"type": "sphere", "center": c, "radius": 0.01} for c in centers]}


def mesh_objects(_: Path, count: int) -> Content:
    corners = random_points(count)[:, None] + 0.03 * random_points(3 * count, 2).reshape(-1, 3, 3)
    shapes = corners.round(5).tolist()
    return {"objects": [{"type": "mesh", "vertices": v, "faces": [[0, 1, 2]]} for v in shapes]}


def point_cloud(folder: Path, count: int) -> Content:
    return {"objects": [model(folder, "cloud", sponge(10 * count)[0])]}


SCENES: dict[str, Callable[[Path, int], Content]] = {
    "plain": ball,
    "textured": textured,
    "cut-outs": cut_outs,
    "glass": lambda f, n: ball(f, n, {"type": "pbr", "transmission": 1, "roughness": 0}),
    "huge floor": lambda f, n: ball(f, n, reach=1e5),
    "32 lights": point_lights,
    "instances": instances,
    "thin triangles": thin_triangles,
    "nested spheres": nested_spheres,
    "emitters": emitters,
    "sphere objects": sphere_objects,
    "mesh objects": mesh_objects,
    "point cloud": point_cloud,
}


def write_scene(folder: Path, name: str, count: int) -> Path:
    content = {"camera": CAMERA, **SCENES[name](folder, count)}
    return write_json(folder / f"{name.replace(' ', '-')}.json", content)
