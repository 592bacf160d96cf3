"""The path-traced scenes, each as a scene file for photic and as a task for the peers."""

import json
import math
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from geometry import Array, Mesh, fan, write_ply
from harness import Bench, write_json
from interiors import ROOMS
from peer_task import Surface, Task


@dataclass
class PathScene:
    file: Path
    task: Task


def task_for(content: dict[str, Any], size: list[int], surfaces: list[Surface]) -> Task:
    camera = content["camera"]
    fov = camera.get("fov") or math.degrees(
        2 * math.atan(math.tan(math.radians(camera["fov_x"]) / 2) * size[1] / size[0])
    )
    view = (camera["eye"], camera["target"], camera["up"], fov)
    return Task(*view, size, content["render"]["max_depth"], surfaces)


def from_scene_file(bench: Bench, name: str, size: list[int]) -> PathScene:
    room = ROOMS.get(name)
    file = room().write(bench.work / name) if room else bench.data(f"{name}/scene.json")
    content = json.loads(file.read_text())
    surfaces = []
    for index, item in enumerate(content["objects"]):
        if item["type"] == "model":
            model = file.parent / item["file"]
        else:
            faces = [face for polygon in item["faces"] for face in fan(polygon)]
            mesh = Mesh(np.array(item["vertices"]), np.array(faces))
            model = write_ply(bench.work / f"{name}.{index}.ply", mesh)
        given = content["materials"][item["material"]]
        texture = given.get("base_color_texture")
        surface = Surface(
            str(model),
            color=given.get("diffuse") or given["base_color"],
            is_matte="diffuse" in given or given.get("specular") == 0,
            metallic=given.get("metallic", 0),
            roughness=given.get("roughness", 0.5),
            is_glass="transmission" in given,
            emission=given.get("emission"),
            maps={"color": str(file.parent / texture)} if texture else {},
        )
        surfaces.append(surface)
    task = task_for(content, size, surfaces)
    background = content.get("background")
    if isinstance(background, dict) and "file" in background:
        task.sky = str(file.parent / background["file"])
    return PathScene(file, task)


def unpack_helmet(bench: Bench, model: Path) -> Surface:
    """Mitsuba reads no glTF, so both peers get the model's one mesh and its maps as files."""
    content = model.read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    document, binary = json.loads(content[20 : 20 + length]), content[28 + length :]
    views = [binary[view["byteOffset"] :][: view["byteLength"]] for view in document["bufferViews"]]

    def floats(view: int, width: int) -> Array:
        return np.frombuffer(views[view], "<f4").reshape(-1, width)

    quarter_turn = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # the node's, about x
    faces = np.frombuffer(views[0], "<u2").reshape(-1, 3)
    uvs = floats(3, 2) * [1, -1] + [0, 2]
    mesh = Mesh(floats(1, 3) @ quarter_turn, faces, floats(2, 3) @ quarter_turn, uvs)
    maps = {}
    for name, image in {"color": 0, "metallic_roughness": 1, "emission": 2, "normal": 4}.items():
        path = bench.work / f"helmet.{name}.jpg"
        path.write_bytes(views[document["images"][image]["bufferView"]])
        maps[name] = str(path)
    return Surface(str(write_ply(bench.work / "helmet.ply", mesh)), [1, 1, 1], maps=maps)


def helmet(bench: Bench, size: list[int]) -> PathScene:
    model = bench.data("gltf/DamagedHelmet/DamagedHelmet.glb")
    sky = str(bench.data("environments/noon_grass_1k.hdr"))
    content = {
        "camera": {"eye": [1.8, 0.7, 3.0], "target": [0, 0, -0.1], "up": [0, 1, 0], "fov": 38},
        "render": {"integrator": "path", "max_depth": 16},
        "background": {"file": sky},
        "lights": [],
        "objects": [{"type": "model", "file": str(model)}],
    }
    task = task_for(content, size, [unpack_helmet(bench, model)])
    task.sky = sky
    return PathScene(write_json(bench.work / "helmet.json", content), task)
