"""`phong` and `ao` as whole processes, beside Tachyon and POV-Ray."""

import os
import shutil
from pathlib import Path

import classic_scene
import numpy as np
import sweep_scenes
from classic_scene import DEPTH, FOV, Group, Scene
from geometry import Mesh, lumpy_ball, read_ply, smooth_normals, sponge, write_ply
from harness import Argument, Bench, Failed, Result, Results, write_json

THREADS = len(os.sched_getaffinity(0))
SKY_SAMPLES = 16


def picture_side(bench: Bench) -> int:
    return 256 if bench.quick else 1024


def tachyon_seconds(bench: Bench, scene: Path, *more: Argument) -> float:
    side = picture_side(bench)
    options: list[Argument] = ["-res", side, side, "-raydepth", DEPTH, "-numthreads", THREADS]
    output = bench.work / f"{scene.stem}.tachyon.tga"
    output.unlink(missing_ok=True)
    seconds = bench.median_seconds(["tachyon", scene, *options, *more, "-o", output])
    if not output.exists():  # its exit status is 0 even then
        raise Failed(f"Tachyon made no picture of {scene}")
    return seconds


def povray_seconds(bench: Bench, scene: Path) -> float:
    side = picture_side(bench)
    options = [f"+W{side}", f"+H{side}", f"+WT{THREADS}", "-A", "-D", "-V", "+FT", "File_Gamma=1"]
    output = scene.with_suffix(".povray.tga")
    return bench.median_seconds(["povray", f"+I{scene}", f"+O{output}", *options])


def photic_seconds(bench: Bench, scene: Path) -> float:
    size = f"{picture_side(bench)}x{picture_side(bench)}"
    return bench.render(scene, "--size", size, "-o", scene.with_suffix(".photic.tga")).seconds


def compare(bench: Bench, name: str, scene: Scene, for_tachyon: Path) -> Result:
    own = photic_seconds(bench, classic_scene.write_for_photic(scene, bench.work / f"{name}.json"))
    peers = {}
    if shutil.which("tachyon"):
        peers["Tachyon"] = tachyon_seconds(bench, for_tachyon)
    if shutil.which("povray"):
        for_povray = classic_scene.write_for_povray(scene, bench.work / f"{name}.pov")
        peers["POV-Ray"] = povray_seconds(bench, for_povray)
    notes = [
        f"{peer} {peers[peer]:.3g} s" if peer in peers else f"{peer} is not installed"
        for peer in ("Tachyon", "POV-Ray")
    ]
    fastest = min(peers, key=lambda peer: peers[peer], default="")
    target = 8 if name == "balls4" else 3
    return Result(name, own, "s", fastest, peers.get(fastest), target, note=", ".join(notes))


def head_scene(bench: Bench) -> Scene:
    mesh = read_ply(bench.data("meshes/igea.ply"))
    assert mesh.faces is not None
    mesh.positions = 1000 * mesh.positions
    mesh.normals = smooth_normals(mesh.positions, mesh.faces)
    lights: list[list[float]] = [[-200, 300, 400], [400, 100, 200]]
    clay = Group([0.9, 0.8, 0.7], diffuse=0.6, mesh=mesh)
    return Scene([40, 15, 115], [0, 0, 0], [0, 1, 0], [0.1, 0.1, 0.1], lights, [clay])


def whole_process(bench: Bench) -> Results:
    for name in filter(bench.wants, ["balls4", "mount", "teapot", "tetra6"]):
        source = bench.data(f"spd/{name}.nff")
        yield compare(bench, name, classic_scene.read_nff(source), source)
    if bench.wants("igea"):
        scene = head_scene(bench)
        for_tachyon = classic_scene.write_for_tachyon(scene, bench.work / "igea.dat")
        yield compare(bench, "igea", scene, for_tachyon)


def awkward_scenes(bench: Bench) -> Results:
    """The sweep's worst cases that Tachyon can draw too."""
    count, white = (10_000 if bench.quick else 100_000), [0.9] * 3
    floor = Mesh(np.array(sweep_scenes.floor(4)["vertices"]), np.array([[0, 1, 2], [0, 2, 3]]))
    balls = [[*center, 0.01] for center in sweep_scenes.random_points(count).round(5).tolist()]
    cases = {
        "glass": [
            Group(white, 0.1, 0.1, 100, 0.8, 1.5, mesh=lumpy_ball(count)),
            Group(white, mesh=floor),
        ],
        "sphere objects": [Group(white, spheres=balls)],
    }
    for name in filter(bench.wants, cases):
        for mesh in (group.mesh for group in cases[name] if group.mesh):
            assert mesh.faces is not None
            mesh.normals, mesh.uvs = smooth_normals(mesh.positions, mesh.faces), None
        lights: list[list[float]] = [[-2, 4, 3], [4, 2, 1]]
        scene = Scene([1.2, 1.0, 2.2], [0, 0, 0], [0, 1, 0], [0.1] * 3, lights, cases[name])
        stem = bench.work / name.replace(" ", "-")
        own = photic_seconds(
            bench, classic_scene.write_for_photic(scene, stem.with_suffix(".json"))
        )
        if shutil.which("tachyon"):
            source = classic_scene.write_for_tachyon(scene, stem.with_suffix(".dat"))
            yield Result(name, own, "s", "Tachyon", tachyon_seconds(bench, source), target=1)
        else:
            yield Result(name, own, "s", note="Tachyon is not installed")


def kernel_rates(bench: Bench) -> Results:
    """Rendering alone, on a picture large enough to fill the device."""
    size = "160x90" if bench.quick else "1920x1080" if bench.is_gpu else "640x360"
    for name in filter(bench.wants, ["meshes/conference.ply", "staircase/scene.json"]):
        for integrator in ("phong", "ao"):
            options: list[Argument] = ["--integrator", integrator, "--size", size]
            options += ["--samples", 64 if bench.is_gpu and not bench.quick else 4]
            done = bench.render(
                bench.data(name), *options, "-o", bench.work / "rates.png", repeats=1
            )
            yield Result(
                f"{name}, {integrator}", 1e-6 * done.rays / done.stages["render"], "Mrays/s"
            )


def low_floor(bench: Bench) -> Path:
    """A quad that fills most of the picture, so that there is little to do but read its map."""
    image = sweep_scenes.write_checks(bench.work / "floor.tga", 256, with_holes=False)
    uvs = [[0, 0], [0, 200], [200, 200], [200, 0]]
    content = {
        "camera": {"eye": [0, -0.15, 6], "target": [2, -1.15, -3]},
        "materials": {"tiles": {"type": "pbr", "base_color_texture": image.name, "roughness": 1}},
        "objects": [sweep_scenes.floor(200) | {"uvs": uvs, "material": "tiles"}],
    }
    return write_json(bench.work / "floor.json", content)


def filtering(bench: Bench) -> Results:
    """What filtering maps adds to rendering. The two kinds of run take turns."""
    options: list[Argument] = ["--size", "160x120" if bench.quick else "1024x768"]
    options += ["--integrator", "phong", "-o", bench.work / "filtering.tga"]
    for name in filter(bench.wants, ["floor", "DamagedHelmet"]):
        scene = low_floor(bench) if name == "floor" else bench.data(f"gltf/{name}/{name}.glb")
        runs = [
            bench.render_once(scene, *options, environment=variables).stages["render"]
            for variables in [{}, {"PHOTIC_UNFILTERED": "1"}] * (7 * bench.repeats)
        ]
        ratio = float(np.median(np.divide(runs[::2], runs[1::2])))
        yield Result(name, 100 * (ratio - 1), "%", limit=15)


def million_spheres(bench: Bench) -> Results:
    cloud, radius = sponge(30_000 if bench.quick else 1_000_000)
    eye, center, up, white = [1.2, 1.0, 1.8], [0.0] * 3, [0.0, 1.0, 0.0], [1.0] * 3
    model = write_ply(bench.work / "sponge.ply", cloud)
    content = {
        "camera": {"eye": eye, "target": center, "fov": FOV},
        "render": {
            "integrator": "ao",
            "samples": SKY_SAMPLES,
            "ao_distance": 10,
            "tonemap": "none",
        },
        "background": white,
        "ambient": white,
        "materials": {"white": {"diffuse": white}},
        "lights": [],
        "objects": [{"type": "model", "file": model.name, "radius": radius, "material": "white"}],
    }
    own = photic_seconds(bench, write_json(bench.work / "sponge.json", content))
    work = f"{len(cloud.positions):,} spheres"
    if not shutil.which("tachyon"):
        yield Result(work, own, "s", note="Tachyon is not installed")
        return
    spheres = Group(white, spheres=[[*point, radius] for point in cloud.positions.tolist()])
    scene = Scene(eye, center, up, white, [], [spheres])
    source = classic_scene.write_for_tachyon(scene, bench.work / "sponge.dat", ambient=0)
    for camera_rays, peer in {
        SKY_SAMPLES: "Tachyon, same rays",
        1: "Tachyon, jagged edges",
    }.items():
        sky: list[Argument] = ["-add_skylight", 1, "-skylight_samples", SKY_SAMPLES // camera_rays]
        seconds = tachyon_seconds(bench, source, *sky, "-aasamples", camera_rays - 1)
        yield Result(work, own, "s", peer, seconds, target=5)
