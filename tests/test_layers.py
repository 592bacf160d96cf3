"""Includes run one way between folders, and calls run one way between files."""

import graphlib
import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

HOST = ROOT / "host"
KERNELS = ROOT / "kernels"
SHARED_WITH_KERNELS = {
    KERNELS / "develop.h": "image",
    KERNELS / "work.h": "launch",
    KERNELS / "learned.h": "launch",
    KERNELS / "layout.h": "kernel layout",
    KERNELS / "material_table.h": "scene",
}
BELOW_SCENE = {"base", "image", "scene"}
MAY_INCLUDE = {
    "include": set(),
    "base": set(),
    "helper": {"base"},
    "image": {"base", "helper"},
    "scene": {"base", "image"},
    "load": BELOW_SCENE | {"studio", "helper", "bvh"},
    "studio": BELOW_SCENE,
    "bvh": {"base"},
    "device": {"base"},
    "film": BELOW_SCENE | {"helper", "studio"},
    "flatten": BELOW_SCENE | {"studio", "bvh", "kernel layout"},
    "launch": BELOW_SCENE | {"studio", "film", "flatten", "device"},
    "reference": BELOW_SCENE | {"studio", "film"},
    "checkpoint": BELOW_SCENE | {"studio", "film", "reference"},
    "schedule": BELOW_SCENE
    | {"studio", "film", "flatten", "device", "launch", "reference", "checkpoint"},
    "verify": BELOW_SCENE | {"studio", "film", "reference"},
    "cli": {"viewer"},
    "viewer": {"cli"},
    "mpi": {"cli"},
}
# Each may include those before it.
KERNEL_FOLDERS = ["base", "geometry", "traverse", "shade", "integrate", "entry"]


def included_by(path):
    return re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)


def includes(layer):
    for path in sorted((HOST / layer).rglob("*")):
        for name in included_by(path) if path.suffix in (".c", ".h", ".cpp") else []:
            yield path, name


def circle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(reversed(error.args[1]))
    return None


def owner(path, name):
    """The layer that holds an included file, or None for a system header."""
    for folder in path.parent, HOST, HOST / "include", KERNELS, ROOT:
        found = (folder / name).resolve()
        if found.is_file() and found.is_relative_to(HOST):
            return found.relative_to(HOST).parts[0]
        if found.is_file():
            return SHARED_WITH_KERNELS.get(found, str(found))
    return None


def test_every_folder_of_code_has_a_rule():
    assert {path.relative_to(HOST).parts[0] for path in HOST.rglob("*.[ch]")} == set(MAY_INCLUDE)


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_a_layer_includes_only_those_below_it(layer):
    allowed = MAY_INCLUDE[layer] | {layer, "include", None}
    assert not [
        f"{path.relative_to(ROOT)} includes {name}"
        for path, name in includes(layer)
        if owner(path, name) not in allowed
    ]


def test_only_the_device_layer_sees_opencl():
    users = {layer for layer in MAY_INCLUDE for _, name in includes(layer) if name[:3] == "CL/"}
    assert users == {"device"}
    for layer in set(MAY_INCLUDE) - users:
        assert "device/opencl.h" not in {name for _, name in includes(layer)}


def test_the_rule_itself_runs_one_way():
    front_ends = {"cli", "viewer", "mpi"}
    assert all(MAY_INCLUDE[layer] <= front_ends for layer in front_ends)
    assert not circle_in({layer: MAY_INCLUDE[layer] for layer in set(MAY_INCLUDE) - front_ends})


def test_a_kernel_folder_includes_only_those_below_it():
    assert {path.parent.name for path in KERNELS.glob("*/*")} == set(KERNEL_FOLDERS)
    rank = {folder: place for place, folder in enumerate(["", *KERNEL_FOLDERS])}
    graph = {str(path.relative_to(KERNELS)): included_by(path) for path in KERNELS.rglob("*.*")}
    assert not [
        f"{path} includes {name}"
        for path, names in graph.items()
        for name in names
        if rank[name.rpartition("/")[0]] > rank[path.rpartition("/")[0]]
    ]
    assert not circle_in(graph)


def calls_between_files(target):
    """For each source of a target, those whose functions or data it uses."""
    sources = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        output = Path(entry["directory"], re.search(r" -o (\S+)", entry["command"])[1])
        if f"{target}.dir" in output.parts and output.exists():
            sources[str(output)] = entry["file"].removeprefix(f"{ROOT}/")
    listing = subprocess.check_output(["nm", "-APg", *sources], text=True)
    symbols = [(sources[file], *rest) for file, *rest in re.findall(r"(.*): (\S+) (\w)", listing)]
    homes = {name: source for source, name, kind in symbols if kind != "U"}
    graph = {source: set() for source in sources.values()}
    for source, name, kind in symbols:
        if kind == "U" and name in homes:
            graph[source].add(homes[name])
    return graph


@pytest.mark.parametrize("target", ["photic_core", "photic_command", "photic_helper"])
def test_no_files_call_each_other_in_a_circle(target):
    graph = calls_between_files(target)
    assert sum(map(len, graph.values())) > len(graph) / 2
    assert not circle_in(graph)
