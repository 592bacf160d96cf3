"""The options that choose how a model looks."""

import base64
import json
import struct
from pathlib import Path

import numpy as np
from conftest import run_photic

SMALL = ["--size", "16x16", "--device", "reference", "-q", "-o", "seen.npy"]


def write_shoe():
    corners = base64.b64encode(struct.pack("<9f", -1, -1, 0, 1, -1, 0, 0, 2, 0)).decode()
    mappings = [{"material": 1, "variants": [1]}, {"material": 2, "variants": [2]}]
    primitive = {
        "attributes": {"POSITION": 0},
        "material": 0,
        "extensions": {"KHR_materials_variants": {"mappings": mappings}},
    }
    materials = [
        {
            "pbrMetallicRoughness": {"baseColorFactor": [*color, 1]},
            "extensions": {"KHR_materials_unlit": {}},
        }
        for color in np.eye(3).tolist()
    ]
    variants = [{"name": name} for name in ("plain", "lawn", "sea")]
    model = {
        "asset": {"version": "2.0"},
        "extensions": {"KHR_materials_variants": {"variants": variants}},
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "materials": materials,
        "meshes": [{"primitives": [primitive]}],
    }
    Path("shoe.gltf").write_text(json.dumps(model))


def test_a_variant_is_chosen_by_name_or_number(refused):
    write_shoe()
    for variant, channel in ("plain", 0), ("lawn", 1), ("2", 2):
        run_photic("render", "shoe.gltf", "--variant", variant, *SMALL)
        assert np.load("seen.npy")[8, 8].tolist() == np.eye(3)[channel].tolist()
    refused("render", "shoe.gltf", "--variant", "sky", *SMALL, naming=["sky", "1 lawn"])
    Path("flat.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    refused("render", "flat.obj", "--variant", "sea", *SMALL, naming=["no variant"])


def test_a_backdrop_hides_the_sky_and_leaves_its_light():
    Path("flat.obj").write_text("v -1 -1 0\nv 1 -1 0\nv 0 2 0\nf 1 2 3\n")
    lit = ["render", "flat.obj", "--integrator", "path", "--background", "1,1,1", *SMALL]
    run_photic(*lit)
    plain = np.load("seen.npy")
    run_photic(*lit, "--backdrop", "0,0.25,0")
    seen = np.load("seen.npy")
    assert seen[0, 0].tolist() == [0, 0.25, 0]
    assert np.array_equal(seen[8, 8], plain[8, 8])
