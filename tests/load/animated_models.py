"""Small animated glTF models."""

import base64
import json
import math
from pathlib import Path

import numpy as np

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"float32": 5126, "int16": 5122, "uint8": 5121}
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def about_z(degrees):
    return [0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)]


class Model:
    """One triangle on node 0, to begin with."""

    def __init__(self):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "nodes": [{"mesh": 0}]}
        self.primitive = {"attributes": {"POSITION": self.add(TRIANGLE)}, "material": 0}
        self.json["meshes"] = [{"primitives": [self.primitive]}]
        self.json["materials"] = [{"doubleSided": True}]
        self.nodes = self.json["nodes"]

    def add(self, values, kind="float32", **keys):
        array = np.array(values, kind).reshape(len(values), -1)
        self.json["accessors"].append(
            {"bufferView": 0, "byteOffset": len(self.data), "count": len(array), **keys}
            | {"componentType": COMPONENTS[kind], "type": TYPES[array.shape[1]]}
        )
        self.data += array.tobytes()
        return len(self.json["accessors"]) - 1

    def animate(self, path, times, values, interpolation="LINEAR", node=0, name=None, **keys):
        sampler = {"input": self.add(times), "output": self.add(values, **keys)}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.json.setdefault("animations", []).append(
            {"samplers": [sampler | {"interpolation": interpolation}], "channels": [channel]}
            | ({"name": name} if name else {})
        )
        return self

    def add_camera(self, at, name=None, node_name=None):
        cameras = self.json.setdefault("cameras", [])
        self.nodes.append({"camera": len(cameras), "translation": at, "name": node_name})
        cameras.append({"type": "perspective", "perspective": {"yfov": 1}, "name": name})

    def save(self):
        uri = "data:;base64," + base64.b64encode(self.data).decode()
        self.json["buffers"] = [{"uri": uri, "byteLength": len(self.data)}]
        self.json["bufferViews"] = [{"buffer": 0, "byteLength": len(self.data)}]
        Path("m.gltf").write_text(json.dumps(self.json))
        return "m.gltf"


def skinned():
    """Corner 0 stays, corner 1 follows a joint, and corner 2 follows it by half."""
    model = Model()
    model.nodes[0] |= {"skin": 0, "translation": [50, 0, 0]}
    model.nodes += [{}, {"translation": [1, 0, 0]}]
    binds = [np.eye(4).ravel(), [*np.eye(4)[:3].ravel(), -1, 0, 0, 1]]
    model.json["skins"] = [{"joints": [1, 2], "inverseBindMatrices": model.add(binds)}]
    model.primitive["attributes"] |= {
        "JOINTS_0": model.add([[0, 1, 0, 0]] * 3, "uint8"),
        "WEIGHTS_0": model.add([[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]]),
        "NORMAL": model.add([[0, 0, 1]] * 3),
    }
    return model


def lively():
    model = skinned().animate("rotation", [0, 1], [about_z(0), about_z(90)], node=2)
    model.nodes.append({"mesh": 0})
    model.animate("translation", [0, 1], [[-4, 0, 0], [3, 3, 1]], node=3)
    return model.animate("scale", [0, 0.5, 1], [[1] * 3, [0] * 3, [2] * 3], node=3)


def slider():
    return Model().animate("translation", [0, 1], [[2, 0, 0], [6, 0, 0]])
