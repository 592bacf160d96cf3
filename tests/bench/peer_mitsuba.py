"""Renders a task with Mitsuba 3."""

from typing import Any

import mitsuba as mi
import numpy as np
from geometry import Array
from peer_task import Surface, Task, read_task, time_peer

Plugin = dict[str, Any]


def rgb(color: list[float]) -> Plugin:
    return {"type": "rgb", "value": color}


def color_of(surface: Surface) -> Plugin:
    texture = surface.maps.get("color")
    return {"type": "bitmap", "filename": texture} if texture else rgb(surface.color)


def channel_map(path: str, channel: int) -> Plugin:
    values = np.array(mi.Bitmap(path))[..., channel : channel + 1].astype(np.float32) / 255
    return {"type": "bitmap", "bitmap": mi.Bitmap(values), "raw": True}


def opaque_material(surface: Surface) -> Plugin:
    color = color_of(surface)
    if surface.is_matte:
        return {"type": "diffuse", "reflectance": color}
    if surface.roughness == 0:
        return {"type": "conductor", "specular_reflectance": color}
    material = {
        "type": "principled",
        "base_color": color,
        "metallic": float(surface.metallic),
        "roughness": float(surface.roughness),
        "specular": 0.5,
    }
    if packed := surface.maps.get("metallic_roughness"):
        material |= {"roughness": channel_map(packed, 1), "metallic": channel_map(packed, 2)}
    if normals := surface.maps.get("normal"):
        bumps = {"type": "bitmap", "filename": normals, "raw": True}
        return {"type": "normalmap", "normalmap": bumps, "bsdf": material}
    return material


def shape(surface: Surface) -> Plugin:
    glass = {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}
    material = glass if surface.is_glass else {"type": "twosided", "bsdf": opaque_material(surface)}
    result = {"type": "ply", "filename": surface.mesh, "flip_tex_coords": True, "bsdf": material}
    with open(surface.mesh, "rb") as file:
        result["face_normals"] = b"float nx" not in file.read(400)
    if surface.emission:
        result["emitter"] = {"type": "area", "radiance": rgb(surface.emission)}
    if glow := surface.maps.get("emission"):
        # Left to be found by chance: sampling so faint a glow would starve the sky of samples.
        radiance = {"type": "bitmap", "filename": glow}
        result["emitter"] = {"type": "area", "radiance": radiance, "sampling_weight": 0.01}
    return result


def describe(task: Task) -> Plugin:
    width, height = task.size
    scene = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": task.depth + bool(task.sky)},
        "sensor": {
            "type": "perspective",
            "fov": task.fov,
            "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at(task.eye, task.target, task.up),
            "film": {
                "type": "hdrfilm",
                "width": width,
                "height": height,
                "filter": {"type": "box"},
            },
            "sampler": {"type": "multijitter"},
        },
        **{f"shape{index}": shape(surface) for index, surface in enumerate(task.surfaces)},
    }
    if task.sky:
        half_turn = mi.ScalarTransform4f().rotate([0, 1, 0], 180)
        scene["sky"] = {"type": "envmap", "filename": task.sky, "to_world": half_turn}
    return scene


def main() -> None:
    task = read_task()
    mi.set_variant(*(["cuda_ad_rgb"] if task.on_gpu else []), "llvm_ad_rgb", "scalar_rgb")
    scene = mi.load_dict(describe(task))

    def render(samples: int, seed: int) -> Array:
        return np.array(mi.render(scene, spp=samples, seed=mi.UInt32(seed)))

    time_peer(f"Mitsuba {mi.__version__} {str(mi.variant()).split('_')[0]}", task, render)


if __name__ == "__main__":
    main()
