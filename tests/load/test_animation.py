"""glTF animation and the choice of a camera, through the command."""

import json
import math
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest
from animated_models import Model, lively, slider
from conftest import read_picture, write_scene

SMALL = ("--size", "64x48", "--samples", 1)


def frames(photic, model, *options):
    photic("render", model.save(), *SMALL, *options, "-o", "f####.npy", "--cameras", "views.json")
    views = json.loads(Path("views.json").read_text())["views"]
    return [read_picture(view["file"]) for view in views], views


@pytest.mark.parametrize("smooth", [0, 30])
@pytest.mark.parametrize("moved_by", ["weights", "translation"])
def test_an_animated_mesh_gets_the_tangents_of_a_still_one(photic, moved_by, smooth):
    def normals(model, *options):
        view = ["--eye", "0,0,6", "--target", "0,0,0", "--device", "reference", "--smooth", smooth]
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
    if smooth:
        del model.primitive["attributes"]["NORMAL"]
    model.primitive["targets"] = [{"POSITION": model.add([[0, 0, 0]] * 3 + [[1, 0, 0]] * 3)}]
    model.primitive["indices"] = model.add([1, 2, 3, 1, 3, 4, 1, 5, 2], "uint8")
    oiio.ImageBuf(np.array([[[220, 150, 200]]], np.uint8)).write("tilt.png")
    model.json |= {"images": [{"uri": "tilt.png"}], "textures": [{"source": 0}]}
    model.json["materials"][0]["normalTexture"] = {"index": 0}
    model.nodes[0]["weights"] = [1]
    still = normals(model)
    assert len(np.unique(still.round(2).reshape(-1, 3), axis=0)) > 20
    keys = [[0], [1]] if moved_by == "weights" else [[1, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(
        normals(model.animate(moved_by, [0, 1], keys), "--time", 1), still, atol=1e-5
    )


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


def test_a_time_for_what_has_no_animation_gets_a_notice(photic):
    assert "no glTF animation" in photic("info", Model().save(), "--time", 0).stderr
