"""glTF animation against closed forms, and among edits, through the package."""

import json
import math

import numpy as np
import pytest
from animated_models import Model, about_z, lively, skinned, slider
from photic import Camera, Error, Notice, Scene, load


@pytest.fixture
def box_at():
    """The bounds of one pose. An object's are just that, without the rest of the animation."""

    def measure(model, time, animation=None):
        return Scene().add_model(model.save(), time=time, animation=animation).bounds

    return measure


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


def test_a_skin_follows_its_joints_and_not_its_own_node(box_at):
    model = skinned().animate("translation", [0, 2], [[1, 0, 0], [5, 4, 0]], node=2)
    model.animate("translation", [0, 2], [[0, 0, 0], [0, 0, 9]])
    box = box_at(model, 1, "all")
    assert box == pytest.approx(np.array([[0, 0, 0], [3, 2, 0]]))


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


def seen_at(scene, x, y=0.1):
    return scene.cast_rays([x + 0.1, y, 9], [0, 0, -1]).object


@pytest.mark.parametrize("device", ["auto", "reference"])
def test_views_may_have_both_poses_and_times(device):
    model = skinned().animate("translation", [0, 1], [[1, 0, 0], [1.5, 0.25, 0]], node=2)
    model.nodes.append({"mesh": 0, "translation": [-2, 0, 0]})
    model.animate("scale", [0, 1, 2], [[1, 1, 1], [2, 2, 2], [0, 0, 0]], node=3)
    scene = Scene(device, samples=1)
    thing = scene.add_model(model.save(), shifted(z=-1), animation="all")
    camera = Camera.look_at((0, 0, 9), (0, 0, 0), size=(96, 72))
    times, poses = [2, 0, 0, 1], [shifted(x=0.3 * view, y=-0.2 * view) for view in range(4)]
    passes = ["flow", "depth", "part"]
    batch = scene.render([camera] * 4, times=times, poses={thing: poses}, passes=passes)
    assert thing.pose == pytest.approx(np.array(shifted(z=-1)))
    for view, pose in enumerate(poses):
        thing.pose = pose
        later = min(view + 1, 3)
        alone = scene.render([camera] * 2, times=[times[view], times[later]], passes=passes)
        seen = (batch.part[view] == alone.part[0]) & (alone.part[0] >= 0)
        assert seen.any() and (batch.part[view] != alone.part[0]).sum() <= 2
        assert batch.depth[view][seen] == pytest.approx(alone.depth[0][seen], abs=1e-4)
        carried = (later - view) * np.array([0.3, 0.2]) * camera.K[0, 0] / 9
        assert batch.flow[view][seen] == pytest.approx(alone.flow[0][seen] + carried, abs=1e-3)
    # At this time nothing at all is left to pose.
    gone = Scene(device, samples=1)
    dot = gone.add_model(Model().animate("scale", [0, 1], [[1] * 3, [0] * 3]).save(), time=0)
    batch = gone.render([camera] * 2, times=[1, 0], poses={dot: poses[:2]}, passes=["object"])
    assert [(plane == dot.id).any() for plane in batch.object] == [False, True]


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


def test_a_time_for_what_has_no_animation_gets_a_warning():
    with pytest.warns(Notice, match="no glTF animation"):
        Scene().add_model(Model().save(), time=2)
