"""glTF animation and the choice of a camera, against closed forms."""

import base64
import json
import math
from pathlib import Path

import numpy as np
import pytest
from conftest import read_picture, write_scene
from photic import Camera, Error, Notice, Scene, load
from PIL import Image

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"float32": 5126, "int16": 5122, "uint8": 5121}
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
SMALL = ("--size", "64x48", "--samples", 1)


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


@pytest.fixture
def box_at():
    """The bounds of one pose. An object's are just that, without the rest of the animation."""

    def measure(model, time, animation=None):
        return Scene().add_model(model.save(), time=time, animation=animation).bounds

    return measure


def frames(photic, model, *options):
    photic("render", model.save(), *SMALL, *options, "-o", "f####.npy", "--cameras", "views.json")
    views = json.loads(Path("views.json").read_text())["views"]
    return [read_picture(view["file"]) for view in views], views


def test_step_and_linear_keys_are_clamped_at_both_ends(box_at):
    keys = [1, 1.1, 3.1], [[2, 0, 0], [4, 0, 0], [0, 0, 0]]
    for time, step, linear in (0, 2, 2), (1.05, 2, 3), (1.1, 4, 4), (2.6, 4, 1), (9, 0, 0):
        for mode, x in ("STEP", step), ("LINEAR", linear):
            low = box_at(Model().animate("translation", *keys, mode), time)[0]
            assert low == pytest.approx([x, 0, 0], abs=1e-5)


def test_a_spline_scales_its_tangents_by_the_time_between_keys(box_at):
    # x = t^3 from 1 to 3, which a cubic matches exactly. The outer tangents are not used.
    rows = [[x, 0, 0] for x in (99, 1, 3, 27, 27, 99)]
    model = Model().animate("translation", [1, 3], rows, "CUBICSPLINE")
    for time in (0, 1.5, 2, 2.75, 4):
        assert box_at(model, time)[0, 0] == pytest.approx(np.clip(time, 1, 3) ** 3)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_rotation_takes_the_shorter_arc_at_an_even_pace(box_at, sign):
    keys = np.array([about_z(0), sign * np.array(about_z(160))])
    packed = {"kind": "int16", "normalized": True}
    for values, keywords in (keys, {}), ((keys * 32767).round(), packed):
        high = box_at(Model().animate("rotation", [0, 1], values, **keywords), 0.25)[1]
        assert high[0] == pytest.approx(math.cos(math.radians(40)), abs=1e-4)


def test_a_rotation_on_a_spline_is_normalised(box_at):
    rows = [[0] * 4, about_z(0), [0] * 4, [0] * 4, about_z(120), [0] * 4]
    high = box_at(Model().animate("rotation", [0, 1], rows, "CUBICSPLINE"), 0.5)[1]
    assert high == pytest.approx([0.5, math.sqrt(0.75), 0], abs=1e-6)


@pytest.mark.parametrize("as_matrix", [False, True])
def test_children_follow_and_what_is_not_animated_stays(box_at, as_matrix):
    model = Model().animate("translation", [0, 1], [[0, 0, 0], [0, 0, 8]], node=1)
    model.nodes[0]["translation"] = [1, 0, 0]
    matrix = {"matrix": [0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 1, 0, 7, 7, 7, 1]}
    parts = {"rotation": about_z(90), "scale": [2, 3, 1]}
    model.nodes.append({"children": [0]} | (matrix if as_matrix else parts))
    assert box_at(model, 0.5) == pytest.approx(np.array([[-3, 2, 4], [0, 4, 4]]))


def test_morph_weights_lie_end_to_end(box_at):
    model = Model()
    model.primitive["targets"] = [{"POSITION": model.add([d] * 3)} for d in ([4, 0, 0], [0, 0, 8])]
    model.json["meshes"][0]["weights"] = [1, 1]
    model.nodes.append({"mesh": 0})
    model.animate("weights", [0, 1], [9, 9, 0, 1, 0, 0, 0, 0, 1, 0, 9, 9], "CUBICSPLINE")
    rise = 3 * 0.25**2 - 2 * 0.25**3
    assert box_at(model, 0.25) == pytest.approx(
        np.array([[4 * rise, 0, 8 * (1 - rise)], [5, 1, 8]])
    )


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


def test_a_skin_follows_its_joints_and_not_its_own_node(box_at):
    model = skinned().animate("translation", [0, 2], [[1, 0, 0], [5, 4, 0]], node=2)
    model.animate("translation", [0, 2], [[0, 0, 0], [0, 0, 9]])
    box = box_at(model, 1, "all")
    assert box == pytest.approx(np.array([[0, 0, 0], [3, 2, 0]]))


@pytest.mark.parametrize("moved_by", ["weights", "translation"])
def test_an_animated_mesh_gets_the_tangents_of_a_still_one(photic, moved_by):
    def normals(model, *options):
        view = ["--eye", "0,0,6", "--target", "0,0,0", "--device", "reference"]
        photic("render", model.save(), *SMALL, *view, *options, "--pass", "normal=n.npy")
        return np.load("n.npy")

    # A fan whose third triangle is mirrored in the map, and a vertex that nothing uses.
    model = Model()
    corners = [[9, 9, 9], [0, 0, 0], [2, 0, 0], [0, 2, 0], [-2, 2, 0], [0, -2, 0]]
    model.primitive["attributes"] = {
        "POSITION": model.add(corners),
        "NORMAL": model.add([[0, 0, 1]] * 6),
        "TEXCOORD_0": model.add([[0, 0], [0, 1], [1, 1], [0, 0], [-1, -1], [0, 0]]),
    }
    model.primitive["targets"] = [{"POSITION": model.add([[0, 0, 0]] * 3 + [[1, 0, 0]] * 3)}]
    model.primitive["indices"] = model.add([1, 2, 3, 1, 3, 4, 1, 5, 2], "uint8")
    Image.new("RGB", (1, 1), (220, 150, 200)).save("tilt.png")
    model.json |= {"images": [{"uri": "tilt.png"}], "textures": [{"source": 0}]}
    model.json["materials"][0]["normalTexture"] = {"index": 0}
    model.nodes[0]["weights"] = [1]
    still = normals(model)
    assert len(np.unique(still.round(2).reshape(-1, 3), axis=0)) > 20
    keys = [[0], [1]] if moved_by == "weights" else [[1, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(
        normals(model.animate(moved_by, [0, 1], keys), "--time", 1), still, atol=1e-5
    )


@pytest.mark.filterwarnings("ignore:.*animations after the first")
def test_an_animation_is_picked_by_index_or_name(photic, refused, box_at):
    model = Model().animate("translation", [0], [[1, 0, 0]], name="Left")
    model.animate("scale", [0, 2.5], [[2, 2, 2]] * 2, name="Grow")
    for options, high in ((), 2), ((1,), 2), (("Left",), 2), (("all",), 3):
        box = box_at(model, 0, *options)
        assert list(box[:, 0]) == [0 if options == (1,) else 1, high]
    report = json.loads(photic("info", model.save(), "--json", "--animation", "Grow").stdout)
    assert (report["names"]["animations"], report["duration"]) == (["Left", "Grow"], 2.5)
    assert json.loads(photic("info", "m.gltf", "--json").stdout)["bounds"][1] == [1, 1, 0]
    refused("info", "m.gltf", "--animation", 2, naming=["m.gltf", "0 Left, 1 Grow"])
    refused("info", Model().save(), "--animation", "Left", naming=["m.gltf", "none"])


def lively():
    model = skinned().animate("rotation", [0, 1], [about_z(0), about_z(90)], node=2)
    model.nodes.append({"mesh": 0})
    model.animate("translation", [0, 1], [[-4, 0, 0], [3, 3, 1]], node=3)
    return model.animate("scale", [0, 0.5, 1], [[1] * 3, [0] * 3, [2] * 3], node=3)


@pytest.mark.parametrize(
    "device", [("--layout", "cpu"), ("--layout", "gpu"), ("--device", "reference")]
)
def test_each_frame_is_the_picture_of_its_time(photic, device):
    options = ("--animation", "all", "--floor", *device)
    pictures, views = frames(photic, lively(), "--fps", 4, *options)
    assert len(pictures) == 5
    assert len({picture.tobytes() for picture in pictures}) == 5
    for frame in (2, 4):
        [alone], [view] = frames(photic, lively(), "--time", frame / 4, *options)
        assert view["camera_to_world"] == views[frame]["camera_to_world"]
        assert (np.abs(alone - pictures[frame]) > 1e-3).mean() < 0.002


def test_the_view_holds_every_frame_and_what_stands_still_looks_the_same(photic):
    model = Model()
    model.nodes.append({"mesh": 0})
    model.animate("translation", [0, 1, 2], [[2, 0, 0], [6, 3, 0], [2, -3, 0]], node=1)
    pictures, _ = frames(photic, model, "--fps", 2, "--transparent", "--pass", "object")
    ids = [np.load(f"f{frame:04}.object.npy") for frame in range(5)]
    for picture, objects in zip(pictures, ids, strict=True):
        assert set(objects.ravel()) == {-1, 0, 1}
        assert not picture[[0, -1], :, 3].any()
        assert not picture[:, [0, -1], 3].any()
        np.testing.assert_allclose(picture[ids[0] == 0], pictures[0][ids[0] == 0], atol=1e-5)
    rows = np.flatnonzero(sum(picture[..., 3] for picture in pictures).any(axis=1))
    assert rows[-1] - rows[0] > 0.75 * 48


def test_a_model_may_grow_from_nothing(photic):
    model = Model().animate("scale", [0, 1], [[0] * 3, [1] * 3])
    pictures, _ = frames(photic, model, "--fps", 2, "--transparent")
    covered = [picture[..., 3].mean() for picture in pictures]
    assert 0 == covered[0] < covered[1] < covered[2]


def test_cameras_and_lights_move_while_the_exposure_holds(photic):
    model = Model()
    model.json["materials"][0]["pbrMetallicRoughness"] = {"metallicFactor": 0}
    model.add_camera([0, 0, 0])
    model.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    model.nodes.append({"extensions": {"KHR_lights_punctual": {"light": 0}}})
    model.animate("translation", [0, 1], [[0.3, 0.3, 1], [0.3, 0.3, 2]], node=1)
    model.animate("translation", [0, 1], [[0.3, 0.3, 10], [0.3, 0.3, 20]], node=2)
    options = ("--integrator", "path", "--background", "0,0,0", "--device", "reference")
    pictures, views = frames(photic, model, "--fps", 1, "--animation", "all", *options)
    assert [view["eye"][2] for view in views] == [1, 2]
    assert pictures[0][24, 32, 1] / pictures[1][24, 32, 1] == pytest.approx(4, rel=0.02)


def test_a_camera_is_left_over_only_if_it_never_sees_the_model(photic):
    for end, is_kept in (0, True), (40, False):
        model = Model().animate("translation", [0, 1], [[50, 0, 0], [end, 0, 0]])
        model.add_camera([0, 0, 3])
        assert (frames(photic, model, "--time", 0)[1][0]["eye"] == [0, 0, 3]) == is_kept


def test_a_camera_is_picked_by_index_or_name(photic, refused):
    model = Model()
    model.add_camera([0, 0, 3], name="Near")
    model.add_camera([0, 0, 5], name="Lens", node_name="Far")
    for choice, distance in (0, 3), (1, 5), ("Near", 3), ("Lens", 5), ("Far", 5):
        assert frames(photic, model, "--camera", choice)[1][0]["eye"] == [0, 0, distance]
    assert frames(photic, model, "--camera", "auto")[1] == frames(photic, Model())[1]
    refused("render", model.save(), "--camera", 2, naming=["m.gltf", "0 Near, 1 Lens"])
    refused("render", Model().save(), "--camera", 0, naming=["m.gltf", "none"])


def test_a_scene_files_camera_is_picked_by_index(photic, refused):
    cameras = [{"eye": [0, 0, z], "target": [0, 0, 0]} for z in (3, 5)]
    scene = write_scene(cameras=cameras, objects=[{"type": "sphere"}])
    report = photic("render", scene, *SMALL, "--camera", 1, "--cameras", "-").stdout
    assert [view["eye"] for view in json.loads(report)["views"]] == [[0, 0, 5]]
    refused("render", scene, "--camera", 2, naming=["scene.json", "0, 1"])


def test_the_last_frame_is_at_the_end(photic):
    model = Model().animate("translation", [0, 5 / 24], [[0, 0, 0], [1, 0, 0]])
    assert len(frames(photic, model, "--fps", 24)[0]) == 6
    assert len(frames(photic, model, "--fps", 24, "--time", 3 / 24)[0]) == 3


@pytest.mark.parametrize(
    ("times", "values", "mode", "message"),
    [
        ([0, 1], [[0] * 3], "LINEAR", "need 2 values, but it has 1"),
        ([0, 1], [[0] * 3] * 2, "CUBICSPLINE", "need 6 values"),
        ([1, 0], [[0] * 3] * 2, "LINEAR", "the time of key 1"),
        ([math.nan], [[0] * 3], "STEP", "the time of key 0"),
        ([0], [[math.inf] * 3], "STEP", "value 0 is not a finite number"),
        ([0], [[0] * 4], "STEP", "4 components"),
        ([0], [[0] * 3], "SMOOTH", "interpolation"),
    ],
)
def test_a_damaged_animation_matters_only_when_played(
    photic, refused, times, values, mode, message
):
    model = Model().animate("scale", times, values, mode).save()
    photic("info", model)
    refused("info", model, "--time", 0, naming=["m.gltf: animations[0].samplers[0]", message])


def test_what_fps_cannot_do_is_refused(refused):
    refused("render", Model().save(), "--fps", 1, naming=["m.gltf", "no glTF animation"])
    model = Model().animate("scale", [0, 1e9], [[1] * 3] * 2).save()
    refused("render", model, "--fps", 1, naming="frames")


def test_a_turntable_repeats_the_animation_as_it_turns(photic):
    options = (
        "--fps",
        2,
        "--turntable",
        5,
        "--eye",
        "0.5,2,9",
        "--size",
        "256x192",
        "--pass",
        "position",
    )
    _, views = frames(
        photic, Model().animate("translation", [0, 1], [[0] * 3, [0, 2, 0]]), *options
    )
    heights = [np.load(f"f{frame:04}.position.npy")[..., 1].max() for frame in range(5)]
    assert heights == pytest.approx([1, 2, 3, 2, 1], abs=0.3)
    assert len({tuple(view["eye"]) for view in views}) == 5


def test_a_scene_file_plays_its_models_before_each_camera(photic):
    objects = [
        {"type": "model", "file": slider().save(), "transform": {"translate": [0, y, 0]}}
        for y in (0, 3)
    ]
    cameras = [{"eye": [4, 2, z], "target": [4, 2, 0]} for z in (9, -9)]
    scene = write_scene(objects=objects, cameras=cameras)
    photic("render", scene, *SMALL, "--fps", 1, "--pass", "position", "-o", "f####.png")
    for view, x in enumerate([2, 2, 6, 6]):
        points = np.load(f"f{view:04}.position.npy").reshape(-1, 3)
        assert points.max(0)[:2] == pytest.approx([x + 1, 4], abs=0.4)
    assert not Path("f0004.png").exists()


def test_a_models_camera_moves_with_it_in_a_scene_file(photic):
    model = Model()
    model.add_camera([0, 0, 0])
    model.animate("translation", [0, 1], [[0.3, 0.3, 1], [0.3, 0.3, 2]], node=1)
    scene = write_scene(
        objects=[{"type": "model", "file": model.save(), "transform": {"scale": 3}}]
    )
    report = photic("render", scene, *SMALL, "--fps", 1, "--cameras", "-", "-o", "####.png").stdout
    assert [view["eye"][2] for view in json.loads(report)["views"]] == [3, 6]


def test_frames_continue_from_a_checkpoint(photic, refused):
    command = ("render", lively().save(), "--size", "32x24", "--animation", "all", "--fps", 2)
    path = ("--integrator", "path", "--device", "reference")
    photic(*command, *path, "--samples", 4, "-o", "whole####.npy")
    photic(*command, *path, "--samples", 3, "--checkpoint", "saved", "-o", "start####.npy")
    more = (*path, "--samples", 4, "--checkpoint", "saved", "-o", "more####.npy")
    assert "continuing" in photic(*command, *more).stderr
    for frame in range(3):
        assert np.array_equal(np.load(f"whole{frame:04}.npy"), np.load(f"more{frame:04}.npy"))
    refused(*command[:-1], 2.1, *more, naming="saved")


@pytest.mark.parametrize("device", ["auto", "reference"])
def test_flow_follows_nodes_and_skins(device):
    model = skinned().animate("translation", [0, 1], [[1, 0, 0], [1.5, 0.25, 0]], node=2)
    model.nodes.append({"mesh": 0})
    model.animate("translation", [0, 1], [[-3, 0, 0], [-3, 1, 0]], node=3)
    scene = Scene(device, samples=1)
    thing = scene.add_model(model.save(), shifted(z=-1), animation="all")
    scene.add_spheres([0, -2, 0], 1)
    camera = Camera.look_at((0, 0, 9), (0, 0, 0), size=(96, 72))
    batch = scene.render([camera] * 2, times=[0, 1], passes=["flow", "object"])
    assert batch.passes == ["flow", "object"] and not batch.flow[1].any()
    later, faces = thing.vertices, thing.faces
    scene.set_time(0)
    first = scene.render(camera, passes=["position", "part"])
    mask = batch.object[0] == thing.id
    assert not batch.flow[0][~mask].any() and len(set(first.part[mask])) == 2
    points = first.position[mask]
    weights = scene.cast_rays(camera.eye, points - camera.eye).barycentric
    corners = (later - thing.vertices)[faces[(first.part[mask] == 3).astype(int)]]
    shift = np.einsum("nk,nkc->nc", np.c_[1 - weights.sum(1), weights], corners)
    assert np.ptp(shift[:, 0]) > 0.1
    assert batch.flow[0][mask] == pytest.approx(
        shift[:, :2] * [1, -1] * camera.K[0, 0] / 10, abs=1e-3
    )


def shifted(x=0, y=0, z=0):
    return [[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z], [0, 0, 0, 1]]


def slider():
    return Model().animate("translation", [0, 1], [[2, 0, 0], [6, 0, 0]])


def seen_at(scene, x, y=0.1):
    return scene.cast_rays([x + 0.1, y, 9], [0, 0, -1]).object


def test_bounds_and_framing_hold_through_time_and_follow_edits():
    scene = load(slider().save(), "reference", time=0.5)
    [thing], eye = scene.objects, scene.camera().eye
    assert scene.bounds.tolist() == [[2, 0, 0], [7, 1, 0]]
    ball = scene.add_spheres([0, 20, 0], 1)
    ball.pose = shifted(y=30)
    assert scene.bounds[1, 1] == 51 and scene.camera().eye != eye
    ball.visible = False
    scene.set_time(1)
    assert scene.bounds[1, 1] == 1 and scene.camera().target == pytest.approx((4.5, 0.5, 0), abs=1)
    thing.pose = shifted(y=-9)
    assert scene.bounds.tolist() == [[2, -9, 0], [7, -8, 0]]
    thing.vertices = np.add(thing.vertices, [0, 0, 4])
    assert scene.bounds[1, 2] == 4
    ball.visible, thing.visible = True, False
    assert scene.bounds[0].tolist() == [-1, 49, -1]


def test_time_leaves_poses_and_visibility_alone():
    model = slider().animate("scale", [0, 0.5, 1], [[1] * 3, [0] * 3, [1] * 3])
    scene = load(model.save(), "reference", time=0, animation="all")
    [thing] = scene.objects
    assert np.array_equal(thing.pose, np.eye(4))
    thing.pose = shifted(y=5)
    scene.set_time(0.5)
    assert thing.visible and np.isinf(scene.closest_points([0, 0, 0]).distance)
    thing.visible = False
    scene.set_time(1)
    assert seen_at(scene, 6, 5.1) == -1
    thing.visible = True
    assert seen_at(scene, 6, 5.1) == 0 and np.array_equal(thing.pose, shifted(y=5))
    scene.remove(thing)
    heir = scene.add_spheres([0, 0, 0], 1)
    scene.set_time(0)
    assert (heir.id, seen_at(scene, 0), seen_at(scene, 2)) == (0, 0, -1)


@pytest.mark.parametrize("device", ["auto", "reference"])
def test_added_models_and_their_copies_play(device):
    scene = Scene(device)
    scene.add_spheres([0, 0, 50], 1)
    first = scene.add_model(slider().save(), shifted(y=10), time=0.25, normalize=True)
    bent = scene.add_model(lively().save(), shifted(y=-20), animation="all")
    alone, copy = load("m.gltf", "reference", animation="all"), first.copy(shifted(y=20))
    assert first.bounds.tolist() == [[-0.5, 9.5, 0], [0.5, 10.5, 0]] and scene.duration == 1
    grid = np.stack(np.meshgrid(*[np.linspace(-5, 5, 9)] * 3), -1)
    for time in 1, 0.5, 0.75:
        scene.set_time(time), alone.set_time(time)
        x = 4 * time - 1.5
        assert (seen_at(scene, x, 9.6), seen_at(scene, x, 19.6)) == (first.id, copy.id)
        found = scene.closest_points(np.subtract(grid, [0, 20, 0])).distance
        assert found == pytest.approx(alone.closest_points(grid).distance, abs=1e-4)
    for thing in first, bent:
        scene.remove(thing)
    scene.set_time(0)
    assert seen_at(scene, -1.5, 19.6) == copy.id
    scene.remove(copy)
    with pytest.raises(Error, match="no animation"):
        scene.set_time(0)


def test_what_stands_still_looks_the_same_between_edits():
    scene = Scene("reference", size=(32, 24), samples=1, floor=True, shadows=False)
    ball = scene.add_spheres([0, 0, 0], 1)
    scene.add_model(slider().save(), time=0)
    before = scene.render(passes="object")
    scene.set_time(1)
    after, mask = scene.render(passes="object"), before.object == ball.id
    assert mask.any() and (before.object != after.object).any()
    assert np.array_equal(before.color[mask], after.color[mask])


def test_a_time_for_what_has_no_animation_gets_a_notice(photic):
    assert "no glTF animation" in photic("info", Model().save(), "--time", 0).stderr
    with pytest.warns(Notice, match="no glTF animation"):
        Scene().add_model("m.gltf", time=2)
