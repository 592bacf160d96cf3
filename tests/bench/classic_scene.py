"""Scenes for classic ray tracing: read from NFF, and written for photic, POV-Ray and Tachyon."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from geometry import Array, Mesh, fan, unit, write_ply
from harness import write_json

# Tachyon reads every NFF file with this angle and this ambient share, whatever the file says.
FOV = math.degrees(2 * math.atan(0.5))
AMBIENT = 0.1
DEPTH = 5

Vector = list[float]


@dataclass
class Group:
    """The shapes of one material."""

    color: Vector
    diffuse: float = 1
    specular: float = 0
    shininess: float = 1
    transmission: float = 0
    ior: float = 1
    spheres: list[Vector] = field(default_factory=list)  # centre, then radius
    mesh: Mesh | None = None


@dataclass
class Scene:
    eye: Vector
    target: Vector
    up: Vector
    background: Vector
    lights: list[Vector]
    groups: list[Group]


def polygon_mesh(polygons: list[list[Vector]]) -> Mesh | None:
    if not polygons:
        return None
    corners = np.array([corner for polygon in polygons for corner in polygon])
    starts = np.cumsum([0] + [len(polygon) for polygon in polygons])
    faces = [face for i in range(len(polygons)) for face in fan([*range(starts[i], starts[i + 1])])]
    normals = unit(corners[:, 3:]) if corners.shape[1] > 3 else None
    return Mesh(corners[:, :3], np.array(faces), normals)


def read_nff(path: Path) -> Scene:
    lines = (line.split() for line in path.read_text().splitlines() if line.strip())
    view: dict[str, Vector] = {}
    lights = []
    groups: dict[tuple[float, ...], tuple[Group, list[list[Vector]]]] = {}
    for key, *words in lines:
        values = [float(word) for word in words]
        if key == "f":
            kd, ks, shininess, transmission, ior = values[3:]
            fresh = Group(values[:3], kd, ks, shininess, transmission, ior or 1)
            group, polygons = groups.setdefault(tuple(values), (fresh, []))
        elif key == "s":
            group.spheres.append(values)
        elif key in ("p", "pp"):
            polygons.append([[float(word) for word in next(lines)] for _ in range(int(words[0]))])
        elif key == "l":
            lights.append(values[:3])
        else:
            view[key] = values
    for group, polygons in groups.values():
        group.mesh = polygon_mesh(polygons)
    shapes = [group for group, _ in groups.values()]
    return Scene(view["from"], view["at"], view["up"], view["b"], lights, shapes)


def photic_material(group: Group) -> dict[str, Any]:
    return {
        "diffuse": [group.diffuse * channel for channel in group.color],
        "ambient": group.color,
        "specular": [group.specular] * 3,
        "shininess": group.shininess,
        "reflection": [group.specular] * 3,
        "transmission": [group.transmission] * 3,
        "ior": group.ior,
    }


def write_for_photic(scene: Scene, path: Path) -> Path:
    objects: list[dict[str, Any]] = []
    for index, group in enumerate(scene.groups):
        material = {"material": f"m{index}"}
        for *center, radius in group.spheres:
            objects.append({"type": "sphere", "center": center, "radius": radius, **material})
        if group.mesh:
            model = write_ply(path.with_suffix(f".{index}.ply"), group.mesh)
            objects.append({"type": "model", "file": model.name, **material})
    light = {"type": "point", "color": [1, 1, 1], "falloff": "none"}
    content = {
        "camera": {"eye": scene.eye, "target": scene.target, "up": scene.up, "fov": FOV},
        "render": {"samples": 1, "max_depth": DEPTH, "tonemap": "none"},
        "background": scene.background,
        "ambient": [AMBIENT] * 3,
        "materials": {f"m{i}": photic_material(group) for i, group in enumerate(scene.groups)},
        "lights": [{**light, "position": position} for position in scene.lights],
        "objects": objects,
    }
    return write_json(path, content)


def pov(vector: Iterable[float]) -> str:
    return "<" + ",".join(f"{value:.7g}" for value in vector) + ">"


def pov_list(name: str, rows: Array | None) -> str:
    if rows is None:
        return ""
    return f"{name} {{{len(rows)},\n" + ",\n".join(map(pov, rows.tolist())) + "}\n"


def write_for_povray(scene: Scene, path: Path) -> Path:
    parts = [
        f"#version 3.7; global_settings {{assumed_gamma 1 max_trace_level {DEPTH}}}",
        f"camera {{location {pov(scene.eye)} sky {pov(scene.up)} right -x up y",
        f"  angle {FOV} look_at {pov(scene.target)}}}",
        f"background {{rgb {pov(scene.background)}}}",
        *(f"light_source {{{pov(position)} rgb 1}}" for position in scene.lights),
    ]
    for index, group in enumerate(scene.groups):
        # POV-Ray scales all but the transmitted light by what is not transmitted.
        opacity = 1 - group.transmission
        parts += [
            f"#declare M{index} = material {{interior {{ior {group.ior}}} texture {{",
            f"  pigment {{rgbt {pov([*group.color, group.transmission])}}}",
            f"  finish {{ambient {AMBIENT / opacity} diffuse {group.diffuse / opacity}",
            f"    specular {group.specular} roughness {1 / group.shininess}",
            f"    reflection {group.specular}}}}}}}",
        ]
        material = f"material {{M{index}}}"
        parts += [f"sphere {{{pov(s[:3])}, {s[3]} {material}}}" for s in group.spheres]
        if group.mesh:
            lists = pov_list("vertex_vectors", group.mesh.positions)
            lists += pov_list("normal_vectors", group.mesh.normals)
            lists += pov_list("face_indices", group.mesh.faces)
            parts.append(f"mesh2 {{{lists} {material}}}")
    path.write_text("\n".join(parts) + "\n")
    return path


def spaced(vector: Iterable[float]) -> str:
    return " ".join(f"{value:.7g}" for value in vector)


def tachyon_rows(rows: Array) -> str:
    return "\n".join(map(spaced, rows.tolist()))


def write_for_tachyon(scene: Scene, path: Path, ambient: float = AMBIENT) -> Path:
    """Tachyon's own format is left-handed, so the picture is the mirror image."""
    direction = np.subtract(scene.target, scene.eye)
    parts = [
        "Begin_Scene Resolution 512 512",
        f"Camera Zoom 1 Aspectratio 1 Antialiasing 0 Raydepth {DEPTH} Center {spaced(scene.eye)}",
        f"  Viewdir {spaced(unit(direction))} Updir {spaced(scene.up)} End_Camera",
        f"Background {spaced(scene.background)}",
        *(f"Light Center {spaced(position)} Rad 0 Color 1 1 1" for position in scene.lights),
    ]
    for index, group in enumerate(scene.groups):
        finish = (
            f"Ambient {ambient} Diffuse {group.diffuse} Specular {group.specular}"
            f" Opacity {1 - group.transmission} Color {spaced(group.color)} TexFunc 0"
        )
        parts += [
            f"TexDef m{index} {finish}",
            *(f"Sphere Center {spaced(s[:3])} Rad {s[3]:.7g} m{index}" for s in group.spheres),
        ]
        if group.mesh and group.mesh.normals is not None and group.mesh.faces is not None:
            parts += [
                f"VertexArray Numverts {len(group.mesh.positions)}",
                f"Coords\n{tachyon_rows(group.mesh.positions)}",
                f"Normals\n{tachyon_rows(group.mesh.normals)}\nTexture {finish}",
                f"TriMesh {len(group.mesh.faces)}\n{tachyon_rows(group.mesh.faces)}",
                "End_VertexArray",
            ]
    path.write_text("\n".join([*parts, "End_Scene\n"]))
    return path
