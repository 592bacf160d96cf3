"""A million atoms with their bonds beside Tachyon, and mmCIF beside gemmi."""

import json
import shutil
import statistics
import sys
from pathlib import Path

import classic_scene
import numpy as np
from classic_scene import FOV, Scene
from geometry import Array, unit
from harness import Argument, Bench, Failed, Result, Results, run, write_json
from loading import write_rows
from phong import SKY_SAMPLES, photic_seconds, tachyon_seconds

RING, CHAIN_RINGS = "CCNCCO", 500
RING_RADIUS, RING_SPACING, STICK_RADIUS = 1.4, 5.0, 0.15
# photic's balls among sticks, and their linear colours.
BALLS = {"C": (0.425, "0.28 0.28 0.28"), "N": (0.3875, "0.03 0.08 0.94"), "O": (0.38, "1 0 0")}
COLUMNS = """group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id
label_entity_id label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv
pdbx_formal_charge auth_seq_id auth_comp_id auth_asym_id auth_atom_id pdbx_PDB_model_num"""
GEMMI = """import sys, time, gemmi
start = time.perf_counter()
gemmi.read_structure(sys.argv[1])
print(time.perf_counter() - start)"""


def rings(atoms: int) -> Array:
    """Rings x 6 x 3: a ball of them, each turned at random and clear of its neighbours."""
    count = atoms // len(RING)
    half = int(count ** (1 / 3))
    grid = np.indices([2 * half + 1] * 3).reshape(3, -1).T - half
    centres = RING_SPACING * grid[np.sort(np.argsort((grid**2).sum(axis=1))[:count])]
    random = np.random.default_rng(1)
    first = unit(random.normal(size=(count, 3)))
    second = unit(np.cross(first, random.normal(size=(count, 3))))
    angles = np.linspace(0, 2 * np.pi, len(RING), endpoint=False)[:, None]
    spokes = first[:, None] * np.cos(angles) + second[:, None] * np.sin(angles)
    return np.asarray(centres[:, None] + RING_RADIUS * spokes).round(3)


def write_cif(bench: Bench, positions: Array) -> Path:
    path = bench.work / f"rings-{len(positions)}.cif"
    serials = 1 + np.arange(positions[..., :1].size).reshape(-1, len(RING), 1)
    chains, residues = np.divmod((serials - 1) // len(RING), CHAIN_RINGS)
    rows = np.concatenate([serials, chains, residues + 1, positions, residues + 1, chains], axis=2)
    pattern = "".join(
        f"ATOM %-7d {e} {e}{i} . RNG A%-3d 1 %-3d ? %-8.3f %-8.3f %-8.3f 1.00 20.00 ? "
        f"%-3d RNG A%-3d {e}{i} 1\n"
        for i, e in enumerate(RING)
    )
    with path.open("wb") as file:
        names = "".join(f"_atom_site.{name}\n" for name in COLUMNS.split())
        file.write(f"data_rings\nloop_\n{names}".encode())
        write_rows(file, pattern, rows.reshape(len(positions), -1))
    return path


def write_for_tachyon(bench: Bench, positions: Array, view: Scene) -> Path:
    """A bond between unlike atoms is two cylinders."""
    path = classic_scene.write_for_tachyon(view, bench.work / "rings.dat")
    finish = "Ambient 0 Diffuse 1 Specular 0 Opacity 1"
    head = path.read_text().removesuffix("End_Scene\n")
    head += "".join(f"TexDef {e} {finish} Color {BALLS[e][1]} TexFunc 0\n" for e in BALLS)
    ball = "Sphere Center %.3f %.3f %.3f Rad {} {}\n"
    stick = f"FCylinder Base %.3f %.3f %.3f Apex %.3f %.3f %.3f Rad {STICK_RADIUS} {{}}\n"
    with path.open("wb") as file:
        file.write(head.encode())
        for i, element in enumerate(RING):
            start, end, other = positions[:, i], positions[:, i - 1], RING[i - 1]
            middle = end if other == element else (start + end) / 2
            write_rows(file, ball.format(BALLS[element][0], element), start)
            write_rows(file, stick.format(element), np.hstack([start, middle]))
            if other != element:
                write_rows(file, stick.format(other), np.hstack([middle, end]))
        file.write(b"End_Scene\n")
    return path


def picture(bench: Bench, positions: Array, model: Path) -> Results:
    reach = float(np.abs(positions).max())
    white, up = [1.0] * 3, [0.0, 1.0, 0.0]
    view = Scene([1.2 * reach, reach, 1.8 * reach], [0.0] * 3, up, white, [], [])
    ao = {"integrator": "ao", "samples": SKY_SAMPLES, "ao_distance": 10 * reach, "tonemap": "none"}
    content = {
        "camera": {"eye": view.eye, "target": view.target, "fov": FOV},
        "render": ao,
        "background": white,
        "ambient": white,
        "lights": [],
        "objects": [{"type": "model", "file": model.name, "style": "sticks"}],
    }
    scene = write_json(bench.work / "rings.json", content)
    info = json.loads(run([bench.build / "photic", "info", scene, "--json"]).output)
    if not info["capsules"] == info["spheres"] == positions.size // 3:
        raise Failed(f"{model}: photic finds {info['capsules']} bonds")
    work = f"{info['spheres']:,} atoms with bonds, ao"
    own = photic_seconds(bench, scene)
    if not shutil.which("tachyon"):
        yield Result(work, own, "s", note="Tachyon is not installed")
        return
    sky: list[Argument] = ["-add_skylight", 1, "-skylight_samples", 1]
    source = write_for_tachyon(bench, positions, view)
    seconds = tachyon_seconds(bench, source, *sky, "-aasamples", SKY_SAMPLES - 1)
    yield Result(work, own, "s", "Tachyon, same rays", seconds, target=5)


def load_seconds(bench: Bench, model: Path, who: str = "photic") -> float:
    command: list[Argument] = [bench.program("tests/bench/bench_load"), who, model]
    return statistics.median(float(run(command).output.split()[0]) for _ in range(bench.repeats))


def loading(bench: Bench, atoms: int, model: Path) -> Result:
    work, own = f"mmCIF, {atoms:,} atoms", 1000 * load_seconds(bench, model)
    try:
        runs = [run([sys.executable, "-c", GEMMI, model]) for _ in range(bench.repeats)]
    except Failed:
        return Result(work, own, "ms", note="gemmi is not installed")
    theirs = 1000 * statistics.median(float(done.output) for done in runs)
    return Result(work, own, "ms", "gemmi", theirs, target=1)


def memory(bench: Bench, atoms: int, model: Path) -> Result:
    """What the sticks add to the peak of a whole render."""
    peaks = []
    for style in ("spheres", "sticks"):
        arguments = (model, "--style", style, "-o", bench.work / "memory.png")
        bench.warm_up(*arguments)
        peaks.append(bench.render_once(*arguments).peak_bytes)
    return Result(f"memory, {atoms:,} capsules", (peaks[1] - peaks[0]) / atoms, "B each", limit=250)


def molecules(bench: Bench) -> Results:
    for atoms in [30_000] if bench.quick else [120_000, 1_000_002]:
        positions = rings(atoms)
        model = write_cif(bench, positions)
        if bench.wants("mmCIF"):
            yield loading(bench, atoms, model)
        if bench.wants("bonds"):
            extra = load_seconds(bench, model, "sticks") - load_seconds(bench, model)
            yield Result(f"finding bonds, {atoms:,} atoms", 1e9 * extra / atoms, "ns each")
    if bench.wants("memory"):
        yield memory(bench, atoms, model)
    if bench.wants("ao"):
        yield from picture(bench, positions, model)
