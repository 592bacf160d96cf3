"""Includes run one way between the folders of host/."""

import re

import pytest
from conftest import ROOT

HOST = ROOT / "host"
KERNELS = ROOT / "kernels"
SHARED_WITH_KERNELS = {
    KERNELS / "develop.h": "image",
    KERNELS / "work.h": "launch",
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
    "load": BELOW_SCENE | {"studio"} | {"helper"},
    "studio": BELOW_SCENE,
    "bvh": {"base"},
    "device": {"base"},
    "film": BELOW_SCENE | {"helper", "studio"},
    "flatten": BELOW_SCENE | {"studio", "bvh", "kernel layout"},
    "launch": BELOW_SCENE | {"studio", "film", "flatten", "device"},
    "reference": BELOW_SCENE | {"studio", "film"},
    "checkpoint": BELOW_SCENE | {"studio", "film"},
    "schedule": BELOW_SCENE
    | {"studio", "film", "flatten", "device", "launch", "reference", "checkpoint"},
    "verify": BELOW_SCENE | {"studio", "film", "reference"},
    "cli": {"viewer"},
    "viewer": {"cli"},
    "mpi": {"cli"},
}


def includes(layer):
    for path in sorted((HOST / layer).rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
            yield path, name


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
