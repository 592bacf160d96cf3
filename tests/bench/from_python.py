"""The Python package beside Open3D and trimesh, in one process, and beside its own C library."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry import Array
from harness import Bench, Result, Results, Skipped, run

BUNNY = "meshes/stanford-bunny.obj"
COPIES = 10
Work = Callable[[], object]


def module(name: str) -> Any:  # noqa: ANN401
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def medians(bench: Bench, *works: Work | None, calls: int = 1) -> list[float | None]:
    """Seconds a call. The works take turns, and the first round is a warm-up."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(2 * bench.repeats):
        for work, own in zip(works, times, strict=True):
            time.sleep(0.015)  # for the last one's threads to stop spinning
            start = time.perf_counter()
            for _ in range(calls):
                _ = work and work()
            own.append((time.perf_counter() - start) / calls)
    return [
        statistics.median(own[1:]) if work else None for work, own in zip(works, times, strict=True)
    ]


def rate(count: int, seconds: float | None) -> float | None:
    return 1e-6 * count / seconds if seconds else None


class Setting:
    """Bunnies of size 1, and rays from a sphere around them to points among them."""

    def __init__(self, bench: Bench) -> None:
        sys.path.insert(0, str(bench.build / "python"))
        self.photic, self.open3d = module("photic"), module("open3d")
        if not self.photic:
            raise Skipped("the Python package was not built: it needs cffi")
        self.bench, self.random = bench, np.random.default_rng(1)
        bunny = self.new_scene().add_model(bench.data(BUNNY), normalize=True)
        self.vertices, self.faces = bunny.vertices.astype(np.float32), bunny.faces.astype(np.uint32)

    def new_scene(self) -> Any:  # noqa: ANN401
        return self.photic.Scene(self.bench.device["index"], layout=self.bench.layout or "auto")

    def open3d_scene(self, meshes: list[Array]) -> Any:  # noqa: ANN401
        scene, tensor = self.open3d.t.geometry.RaycastingScene(), self.open3d.core.Tensor.from_numpy
        for vertices in meshes:
            scene.add_triangles(tensor(vertices), tensor(self.faces))
        return scene

    def rays(self, count: int, spread: float) -> Array:
        origins = self.random.normal(size=(count, 3))
        origins *= 3 * spread / np.linalg.norm(origins, axis=1, keepdims=True)
        targets = self.random.uniform(-spread, spread, (count, 3))
        return np.hstack([origins, targets - origins]).astype(np.float32)


def agreement(own: Array, other: Array) -> str:
    return f"{np.mean(~np.isclose(own, other, atol=1e-4)):.3%} differ"


def moving(setting: Setting) -> Results:
    scene, rays = setting.new_scene(), setting.rays(65_536, 1.5)
    bunnies = [scene.add_mesh(setting.vertices, setting.faces) for _ in range(COPIES)]
    places = setting.random.uniform(-1, 1, (COPIES, 3)).astype(np.float32)
    steps, distances = {"own": 0, "peer": 0}, {}

    def next_frame(side: str) -> tuple[Array, Array]:
        steps[side] += 1
        bent = setting.vertices.copy()
        bent[:, 0] += 0.03 * np.sin(8 * bent[:, 1] + steps[side])
        return places + np.float32(0.1 * np.sin(steps[side])) * places[::-1], bent

    def own() -> None:
        offsets, bunnies[0].vertices = next_frame("own")
        pose = np.eye(4)
        for bunny, pose[:3, 3] in zip(bunnies, offsets, strict=True):
            bunny.pose = pose
        distances["own"] = scene.cast_rays(rays[:, :3], rays[:, 3:]).t

    def peer() -> None:
        offsets, bent = next_frame("peer")
        meshes = [(setting.vertices if i else bent) + offset for i, offset in enumerate(offsets)]
        hits = setting.open3d_scene(meshes).cast_rays(setting.open3d.core.Tensor.from_numpy(rays))
        distances["peer"] = hits["t_hit"].numpy()

    ours, theirs = medians(setting.bench, own, peer if setting.open3d else None)
    note = agreement(*distances.values()) if theirs else "open3d is not installed"
    yield Result(
        "10 bunnies moved, one bent, 65,536 rays", ours, "s", "Open3D", theirs, 15, note=note
    )


def still(setting: Setting) -> Results:
    bench, scene = setting.bench, setting.new_scene()
    scene.add_mesh(setting.vertices, setting.faces)
    rays = setting.rays(50_000 if bench.quick else 500_000, 0.5)
    origins, directions = rays[:, :3].copy(), rays[:, 3:].copy()
    points = (origins + directions)[: len(rays) // 10]
    peer = setting.open3d_scene([setting.vertices]) if setting.open3d else None

    def by_open3d(method: str, given: Array) -> Work | None:
        return peer and partial(getattr(peer, method), setting.open3d.core.Tensor.from_numpy(given))

    by_trimesh = None
    if module("trimesh") and module("embreex"):
        mesh = module("trimesh").Trimesh(setting.vertices, setting.faces, process=False)
        by_trimesh = partial(mesh.ray.intersects_first, origins, directions)
    cast = partial(scene.cast_rays, origins, directions)
    cases = [
        ("rays", rays, cast, "Open3D", by_open3d("cast_rays", rays), 1.5),
        ("rays", rays, cast, "trimesh with embreex", by_trimesh, 1.5),
        (
            "closest points",
            points,
            partial(scene.closest_points, points),
            "Open3D",
            by_open3d("compute_closest_points", points),
            2,
        ),
        (
            "signed distances",
            points,
            partial(scene.signed_distance, points),
            "Open3D",
            by_open3d("compute_signed_distance", points),
            2,
        ),
    ]
    for name, given, own, peer_name, other, target in cases:
        ours, theirs = (rate(len(given), seconds) for seconds in medians(bench, own, other))
        note = "" if other else f"{peer_name} is not installed"
        yield Result(f"a still bunny, {name}", ours, "M/s", peer_name, theirs, target, note=note)


def overhead(setting: Setting) -> Results:
    """Against the same C function, called with its query filled in and its memory touched."""
    bench, scene = setting.bench, setting.new_scene()
    scene.add_mesh(setting.vertices, setting.faces)
    library, arrays = module("photic._library"), module("photic._arrays")
    for count, calls in (50_000 if bench.quick else 500_000, 1), (1, 500):
        rays = setting.rays(count, 0.5)
        origins, directions = rays[:, :3].copy(), rays[:, 3:].copy()
        hits = scene.cast_rays(origins, directions)
        query, _, _kept = scene._rays(origins, directions, None, None)
        query.hits, query.barycentrics = map(arrays.address, (hits._records, hits.barycentric))
        bare = partial(
            library.lib.photic_cast_rays, scene._session.renderer(0), query, library.ffi.NULL
        )
        ours, theirs = medians(
            bench, partial(scene.cast_rays, origins, directions), bare, calls=calls
        )
        assert ours and theirs
        if count > 1:
            yield Result(
                f"{count:,} rays", rate(count, ours), "M/s", "the C call", rate(count, theirs), 0.95
            )
        else:
            note = f"the C call takes {1e6 * theirs:.0f}"
            yield Result(
                "added to a call with one ray", 1e6 * (ours - theirs), "us", limit=20, note=note
            )
    script = (
        "import numpy, time; t = time.perf_counter(); import photic; print(time.perf_counter() - t)"
    )
    path = {"PYTHONPATH": str(bench.build / "python")}
    seconds = statistics.median(
        float(run([sys.executable, "-c", script], path).output) for _ in range(5)
    )
    yield Result("importing, beyond NumPy", seconds, "s", limit=0.1)


def package(bench: Bench) -> Results:
    setting = Setting(bench)
    for case in moving, still, overhead:
        if bench.wants(case.__name__):
            yield from case(setting)
