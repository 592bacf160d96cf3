"""Renders a task with Blender's Cycles on the CPU."""

import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from geometry import Array, read_ply, unit
from peer_task import Surface, Task, read_task, time_peer

Blender = Any  # one of Blender's own objects, which have no declared types

# Turns photic's axes into Blender's, so that the sky needs no turning.
AXES = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]], float).T


def node(tree: Blender, kind: str, inputs: dict[str | int, Any]) -> Blender:
    """Each input is a value, or an output of another node."""
    made = tree.nodes.new("ShaderNode" + kind)
    for name, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[name])
        else:
            made.inputs[name].default_value = value
    return made


def texture(tree: Blender, path: str, is_color: bool = True, kind: str = "TexImage") -> Blender:
    made = node(tree, kind, {})
    made.image = bpy.data.images.load(path)
    if not is_color:
        made.image.colorspace_settings.name = "Non-Color"
    return made.outputs[0]


def shader(tree: Blender, surface: Surface) -> Blender:
    maps = surface.maps
    color = texture(tree, maps["color"]) if "color" in maps else [*surface.color, 1]
    if surface.emission:
        glow = node(tree, "Emission", {"Color": [*surface.emission, 1]}).outputs[0]
        is_back = node(tree, "NewGeometry", {}).outputs["Backfacing"]
        return node(tree, "MixShader", {0: is_back, 1: glow})
    if surface.is_glass:
        return node(tree, "BsdfGlass", {"Color": color, "Roughness": 0, "IOR": 1.5})
    if surface.is_matte:
        return node(tree, "BsdfDiffuse", {"Color": color})
    inputs: dict[str | int, Any] = {"Metallic": surface.metallic, "Roughness": surface.roughness}
    if "metallic_roughness" in maps:
        packed = node(tree, "SeparateColor", {0: texture(tree, maps["metallic_roughness"], False)})
        inputs = {"Roughness": packed.outputs[1], "Metallic": packed.outputs[2]}
    if "normal" in maps:
        bumps = node(tree, "NormalMap", {"Color": texture(tree, maps["normal"], False)})
        inputs["Normal"] = bumps.outputs[0]
    if "emission" in maps:
        inputs |= {"Emission Color": texture(tree, maps["emission"]), "Emission Strength": 1}
    return node(tree, "BsdfPrincipled", {"Base Color": color, **inputs})


def add_surface(scene: Blender, surface: Surface) -> None:
    given = read_ply(Path(surface.mesh))
    assert given.faces is not None
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata((given.positions @ AXES).tolist(), [], given.faces.tolist())
    if given.uvs is not None:
        mesh.uv_layers.new().data.foreach_set("uv", given.uvs[given.faces].ravel())
    mesh.validate()  # faces that repeat a corner would crash Blender
    if given.normals is not None:
        mesh.shade_smooth()
        mesh.normals_split_custom_set_from_vertices((given.normals @ AXES).tolist())
    material = bpy.data.materials.new("material")
    if "emission" in surface.maps:
        material.cycles.emission_sampling = "NONE"  # too faint to be worth samples
    tree = material.node_tree
    tree.nodes.clear()
    node(tree, "OutputMaterial", {"Surface": shader(tree, surface).outputs[0]})
    mesh.materials.append(material)
    scene.collection.objects.link(bpy.data.objects.new("surface", mesh))


def add_camera(scene: Blender, task: Task) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = math.radians(task.fov)
    back = unit(np.subtract(task.eye, task.target))
    right = unit(np.cross(task.up, back))
    columns = np.array([right, np.cross(back, right), back, task.eye]) @ AXES
    scene.camera = bpy.data.objects.new("camera", lens)
    scene.camera.matrix_world = np.hstack([columns, [[0], [0], [0], [1]]]).tolist()
    scene.collection.objects.link(scene.camera)


def add_sky(scene: Blender, path: str) -> None:
    scene.world = bpy.data.worlds.new("sky")
    tree = scene.world.node_tree
    tree.nodes.clear()
    light = node(tree, "Background", {"Color": texture(tree, path, kind="TexEnvironment")})
    node(tree, "OutputWorld", {"Surface": light.outputs[0]})


def configure(scene: Blender, task: Task) -> None:
    """Unbiased, with a box filter and a fixed number of samples."""
    import _cycles  # which exists only once Blender has started

    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = task.size
    scene.render.use_persistent_data = True
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = str(Path(sys.argv[1]).with_suffix(".exr"))
    cycles = scene.cycles
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    if task.is_guided and not _cycles.with_path_guiding:
        sys.exit("this build of Cycles has no path guiding")
    cycles.use_guiding = task.is_guided
    cycles.pixel_filter_type = "BOX"
    cycles.use_light_tree = False  # with so few lights it only costs time
    for kind in ("max", "diffuse", "glossy", "transmission"):
        setattr(cycles, f"{kind}_bounces", task.depth - 2 + bool(task.sky))


def main() -> None:
    task = read_task()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    configure(scene, task)
    add_camera(scene, task)
    for surface in task.surfaces:
        add_surface(scene, surface)
    if task.sky:
        add_sky(scene, task.sky)

    def render(samples: int, seed: int) -> Array:
        scene.cycles.samples, scene.cycles.seed = samples, seed
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        bpy.data.images.remove(image)
        return pixels.reshape(task.size[1], task.size[0], 4)[::-1, :, :3]

    time_peer(f"Cycles {bpy.app.version_string}" + " guided" * task.is_guided, task, render)


if __name__ == "__main__":
    main()
