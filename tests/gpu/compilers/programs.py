"""The programs that photic hands a GPU, found by running it on the test device without kernels."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("PHOTIC_BUILD", ROOT / "build")).resolve()
# Only a CPU has glints.
ENTRIES = {path.stem for path in ROOT.glob("kernels/entry/*.cl")} - {"glints"}

QUAD = {
    "type": "mesh",
    "vertices": [[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]],
    "uvs": [[0, 0], [0, 1], [1, 1], [1, 0]],
    "faces": [[0, 1, 2, 3]],
}
PAINTED = {"type": "pbr", "base_color_texture": "map.png", "normal_texture": "map.png"}
LAYERS = ["clearcoat", "sheen_color", "iridescence", "anisotropy", "diffuse_transmission"]
LAYERED = PAINTED | dict.fromkeys([*LAYERS, "transmission", "dispersion"], 0.5)
# An ellipsoid is always an instance.
SOLIDS = [QUAD, {"type": "sphere"}, {"type": "sphere", "transform": {"scale": [1, 2, 3]}}]
SCENES = {
    "plain": {"objects": [QUAD]},
    "textured": {"objects": [QUAD | {"material": "painted"}], "materials": {"painted": PAINTED}},
    "layered": {"objects": [QUAD | {"material": "all"}], "materials": {"all": LAYERED}},
    "instanced": {"objects": SOLIDS},
    "everything": {"objects": SOLIDS, "background": {"file": "map.png"}, "render": {"floor": True}},
}
PICTURE = ["render", "scene.json", "--size", "64x64", "--samples", "4", "-o", "out.png"]
PATH = [*PICTURE, "--integrator", "path"]
IN_ONE_KERNEL = {"PHOTIC_PATH_IN_ONE_KERNEL": "1"}
COMMANDS = [
    [*PICTURE, "--integrator", "phong", "--pass", "depth"],
    [*PICTURE, "--integrator", "ao"],
    PATH,
    ["trace", "scene.json", "--rays", "rays.npy", "-o", "hits.npy"],
    ["trace", "scene.json", "--rays", "rays.npy", "-o", "hits.npy", "--any"],
]
COMMAND_RUNS = [*((command, {}) for command in COMMANDS), (PATH, IN_ONE_KERNEL)]
# What only the library offers.
SCRIPT = "import photic; photic.load('scene.json', 'gpu').signed_distance([0, 0, 0])"


@dataclass(frozen=True)
class Program:
    source: str
    options: str

    @property
    def name(self) -> str:
        """That of its file in kernels/entry, which the first line marker gives."""
        return Path(self.source.split('"', 2)[1]).stem


def with_every_feature(program: Program) -> Program:
    """So that a new feature is covered before any scene here has it."""
    return Program(
        program.source, re.sub(r"-DFEATURES=\w+", "-DFEATURES=0xFFFFFFFFU", program.options)
    )


def discover(scene: str, vendor: str, options: list[str]) -> list[Program]:
    programs = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "scene.json").write_text(json.dumps(SCENES[scene]))
        shutil.copy(ROOT / "tests/data/cornell.expected.png", folder / "map.png")
        np.save(folder / "rays.npy", np.array([[0, 1, 0, 0, -1, 0]], np.float32))
        environment = os.environ | {
            "OCL_ICD_VENDORS": f"{BUILD}/tests/gpu/vendors/",
            "PHOTIC_CACHE_DIR": str(folder / "cache"),
            "DISCRETE_GPU_SKIP": "kernels",
            "DISCRETE_GPU_VENDOR": vendor,
            "DISCRETE_GPU_PROGRAMS": temporary,
        }
        shared = ["--device", "gpu", "--quiet", *options]
        runs = [([str(BUILD / "photic"), *one, *shared], more) for one, more in COMMAND_RUNS]
        runs.append(([sys.executable, "-c", SCRIPT], {"PYTHONPATH": str(BUILD / "python")}))
        for whole, more in runs:
            if subprocess.run(whole, cwd=folder, env=environment | more, check=False).returncode:
                sys.exit(f"this failed on the {scene} scene: {' '.join(whole)}")
            for source in sorted(folder.glob("*.cl")):
                programs.append(
                    Program(source.read_text(), source.with_suffix(".options").read_text())
                )
                source.unlink()
    return list(
        dict.fromkeys(map(with_every_feature, programs) if scene == "everything" else programs)
    )
