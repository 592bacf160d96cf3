"""Scenes, cameras and pictures from Python, against the command and against geometry."""

import gc
import json
import os
import pickle
import re
import types
from pathlib import Path

import numpy as np
import photic
import pytest
from conftest import BUILD, SCENES, TEST_DATA, run_photic, write_scene
from photic.picture import PASSES
from shapes import CUBE, CUBE_FACES, SQUARE, SQUARE_FACES, moved, run_script

FRONT = photic.Camera.look_at((0, 0, 5), (0, 0, 0), fov=45, size=(32, 24))
MODEL = TEST_DATA / "ordinary-files" / "plain.obj"
CHECKS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)


@pytest.fixture
def scene():
    return photic.Scene("reference", samples=1)


def middle(scene, name="object"):
    return getattr(scene.render(FRONT, passes=[name]), name)[12, 16]


def test_a_file_gives_the_commands_picture_and_passes():
    names = [name for name in PASSES if name != "flow"]  # that needs two views
    passes = [word for name in names for word in ("--pass", f"{name}={name}.npy")]
    options = [SCENES / "cornell.json", "--size", "40x30", "--samples", "2"]
    run_photic("render", *options, "-o", "command.png", *passes)
    run_photic("render", *options, "-o", "command.npy")
    picture = photic.load(options[0]).render(size=(40, 30), samples=2, passes=names)
    assert np.array_equal(picture.color[..., :3], np.load("command.npy"))
    for name in names:
        expected = np.load(f"{name}.npy")
        assert getattr(picture, name).dtype == expected.dtype
        np.testing.assert_array_equal(getattr(picture, name), expected)
    picture.save("python.png")
    assert (
        picture._repr_png_() == Path("python.png").read_bytes() == Path("command.png").read_bytes()
    )
    picture.save("saved.npy", "depth")
    np.testing.assert_array_equal(np.load("saved.npy"), picture.depth)
    assert np.asarray(picture).shape == (30, 40, 4) and picture.rgba8.dtype == np.uint8


def test_keywords_mean_what_they_do_in_a_scene_file():
    gold = {"base_color": [1, 0.7, 0.3], "metallic": 1, "roughness": 0.3, "clearcoat": 0.5}
    lamp = {"position": [1, 2, 4], "direction": [-1, -2, -4], "color": 30, "outer": 20}
    camera = {"eye": [0, 1, 5], "target": [0, 0, 0], "fov_x": 40, "aperture": 0.1}
    settings = {"size": [16, 12], "integrator": "path", "samples": 2, "floor": True}
    texture = {"file": str(TEST_DATA / "cornell.expected.png"), "scale": 2, "nearest": True}
    write_scene(
        camera=camera,
        render=settings,
        background=[0.1, 0.2, 0.3],
        lights=[lamp | {"type": "spot"}],
        materials={"gold": gold | {"type": "pbr", "emission_texture": texture}},
        objects=[{"type": "sphere", "material": "gold"}],
    )
    built = photic.Scene("reference")
    glow = photic.Texture(texture.pop("file"), **texture)
    built.add_spheres([0, 0, 0], 1, material=photic.PBR(**gold, emission_texture=glow))
    built.lights = [photic.Spot(**lamp)]
    built.background = 0.1, 0.2, 0.3
    loaded = photic.load("scene.json", "reference")
    assert np.array_equal(
        built.render(photic.Camera(**camera), **settings).color, loaded.render().color
    )
    assert loaded.lights == built.lights and loaded.camera().fov == 40


class Tensor:
    """As torch's, which gives NumPy nothing until it is detached."""

    dtype = "float32"

    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        raise RuntimeError("it requires a gradient")

    def detach(self):
        return self.array


FORMS = {
    "list": np.ndarray.tolist,
    "by columns": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, 1)[:, ::2],
    "backward": lambda array: array[::-1].copy()[::-1],
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "small": lambda array: array.astype(np.float16 if array.dtype.kind == "f" else np.int8),
    "wide": lambda array: array.astype(np.longdouble if array.dtype.kind == "f" else np.uint64),
    "unaligned": lambda a: np.frombuffer(b"-" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "tensor": Tensor,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_arrays_of_any_form_go_in(scene, form):
    cube = scene.add_mesh(form(CUBE), form(CUBE_FACES), pose=form(moved(z=1)))
    assert np.array_equal(cube.vertices, CUBE) and np.array_equal(cube.faces, CUBE_FACES)
    cube.vertices = form(2 * CUBE)
    assert middle(scene, "depth") == pytest.approx(2)
    hits = scene.cast_rays(form(np.array([[0.5, 0, 9], [0, 9, 0]])), form(-np.eye(3)[[2, 1]]))
    assert hits.t.tolist() == [6, 7]


def test_anything_with_vertices_and_faces_is_a_mesh(scene):
    scene.add_mesh(types.SimpleNamespace(vertices=CUBE, faces=CUBE_FACES))
    assert middle(scene, "depth") == pytest.approx(4)


@pytest.mark.parametrize("image", [CHECKS, CHECKS / 255, CHECKS.astype(np.uint16) * 257])
def test_an_image_is_shown_the_right_way_up(scene, image):
    material = photic.Unlit(base_color=photic.Texture(image, nearest=True))
    scene.add_mesh(SQUARE, SQUARE_FACES, uvs=SQUARE[:, :2] / 2 + 0.5, material=material)
    del material
    assert np.array_equal(scene.render(FRONT).rgba8[10:14:3, 14:18:3, :3], CHECKS)


def test_spheres_and_capsules_take_one_radius_or_colour_for_all(scene):
    balls = scene.add_spheres([[0, 0, 0], [9, 0, 0]], 0.5, colors=[[1, 0, 0], [0, 1, 0]])
    assert middle(scene, "albedo")[1:].tolist() == [0, 0]
    rods = scene.add_capsules([[-1, 0, 2]], [[1, 0, 2]], [0.25], colors=(0, 0, 1))
    assert middle(scene) == rods.id != balls.id
    assert middle(scene, "albedo")[:2].tolist() == [0, 0]
    assert rods.bounds.tolist() == [[-1.25, -0.25, 1.75], [1.25, 0.25, 2.25]]


def test_each_edit_shows_in_the_next_picture():
    scene = photic.Scene(samples=1)
    back, front = scene.add_mesh(SQUARE, SQUARE_FACES), scene.add_mesh(SQUARE, SQUARE_FACES)
    front.pose = moved(z=1)
    assert middle(scene) == front.id
    front.visible = False
    assert middle(scene) == back.id and "hidden" in repr(front)
    copy = back.copy(moved(z=2))
    copy.material = photic.Unlit(base_color=(0, 1, 0))
    assert scene.render(FRONT).rgba8[12, 16].tolist() == [0, 255, 0, 255]
    assert scene.objects == [back, front, copy]
    scene.remove(copy)
    scene.remove(back)
    assert middle(scene) == -1 and scene.objects == [front]
    scene.background = photic.Sky(np.full((2, 4, 3), 0.25), strength=2)
    assert scene.render(FRONT).color[0, 0].tolist() == [0.5, 0.5, 0.5, 1]
    assert scene.render(FRONT, backdrop=(1, 0, 0)).color[0, 0].tolist() == [1, 0, 0, 1]
    with pytest.raises(photic.Error, match="removed"):
        back.pose = moved()
    with pytest.raises(ValueError, match="read-only"):
        front.pose[0, 3] = 1


def test_a_model_is_normalised_and_deforms_in_that_space(scene):
    model = scene.add_model(MODEL, pose=moved(x=3), normalize=True)
    low, high = model.bounds
    assert (low + high) / 2 == pytest.approx([3, 0, 0]) and (high - low).max() == pytest.approx(1)
    model.vertices = 2 * model.vertices
    assert model.bounds[1] - model.bounds[0] == pytest.approx(2 * (high - low))
    assert model.name == "plain.obj"


@pytest.mark.parametrize("bad", [1e35, np.nan])
def test_vertices_that_are_refused_leave_all_of_a_model_as_it_was(bad):
    Path("two.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ng first\nf 1 2 3\ng second\nf 1 2 4\n"
    )
    model = photic.Scene("reference").add_model("two.obj")
    before = model.vertices
    with pytest.raises(photic.Error):
        model.vertices = np.vstack([2 * before[:-1], [bad, 0, 0]])
    assert np.array_equal(model.vertices, before)


def test_a_molecule_takes_the_keywords_of_depiction(scene):
    Path("co.xyz").write_text("2\ncarbon monoxide\nC 0 0 0\nO 1.13 0 0\n")
    balls = scene.add_model("co.xyz").bounds
    sticks = scene.add_model("co.xyz", style="sticks").bounds
    assert sticks[1][1] < balls[1][1] / 2
    assert photic.load("co.xyz", style="sticks").bounds == pytest.approx(sticks)


def test_materials_and_images_go_when_nothing_holds_them(scene):
    square = scene.add_mesh(SQUARE, SQUARE_FACES)
    for _ in range(50):
        square.material = photic.PBR(base_color=CHECKS)
    assert scene._describe().materials <= 4 and scene._describe().textures <= 3


def test_a_batch_holds_the_pictures_of_its_cameras_and_outlives_its_scene():
    scene = photic.Scene(samples=1)
    scene.add_mesh(CUBE, CUBE_FACES)
    cameras = [FRONT.orbit(degrees) for degrees in (0, 30, 60)]
    batch = scene.render(iter(cameras), passes="depth")
    singles = [scene.render(camera, passes="depth") for camera in cameras]
    del scene
    gc.collect()
    for name in "rgba8", "color", "depth":
        assert np.array_equal(getattr(batch, name), [getattr(one, name) for one in singles])
    assert np.array_equal(batch[-1].rgba8, singles[2].rgba8) and len(list(batch)) == 3
    assert batch._repr_png_().startswith(b"\x89PNG")
    assert repr(batch) == "<photic.Batch of 3 views, 32x24, depth>"


def test_each_view_has_its_own_poses(scene):
    cube = scene.add_mesh(CUBE, CUBE_FACES)
    batch = scene.render(
        [FRONT] * 2, poses={cube: [moved(z=1), moved(x=0.3, z=1)]}, passes=["depth", "flow"]
    )
    assert batch.depth[:, 12, 16] == pytest.approx([3, 3]) and middle(
        scene, "depth"
    ) == pytest.approx(4)
    assert batch.flow[0, 12, 16] == pytest.approx([FRONT.K[0, 0] * 0.3 / 3, 0], abs=1e-3)
    with pytest.raises(photic.Error, match=r"poses: expected the shape \(2, 4, 4\)"):
        scene.render([FRONT] * 2, poses={cube: [moved()] * 3})


def on_gpu(script, **settings):
    """What the test GPU counted."""
    if not (BUILD / "tests/gpu/vendors").exists():
        pytest.skip("needs the test device")
    gpu = {f"DISCRETE_GPU_{name.upper()}": str(value) for name, value in settings.items()}
    gpu |= {"OCL_ICD_VENDORS": f"{BUILD}/tests/gpu/vendors/", "DISCRETE_GPU_REPORT": "counts.json"}
    run_script(script, os.environ | gpu)
    return json.loads(Path("counts.json").read_text())


@pytest.mark.parametrize("options", ["", "time_limit=1000"])
def test_floats_that_are_not_read_stay_on_a_gpu(options):
    script = f"""
        import photic
        scene = photic.Scene(samples=1)
        scene.add_spheres([0, 0, 0], 1)
        batch = scene.render([scene.camera(size=(64, 64))] * 64, {options})
        scene.objects[0].visible = False
        del scene
        assert batch.rgba8.shape == (64, 64, 64, 4)
        batch[3].save("a.png")
    """
    assert on_gpu(script, skip="kernels")["bytes_down"] < 4.5 * 64**3


# With 2 MiB, the floats of only some views have room.
@pytest.mark.parametrize("mib", [8192, 2])
def test_floats_on_a_gpu_outlast_edits_and_their_scene(mib):
    script = """
        import photic, pickle
        scene = photic.Scene(samples=1)
        ball = scene.add_spheres([[0, 0, 0], [1, 1, 0]], 1)
        cameras = [scene.camera(size=(48, 40)).orbit(9 * i) for i in range(20)]
        wanted = scene.render(cameras, floats=True)
        batches = [scene.render(cameras, **keys) for keys in ({}, {"time_limit": 1e6}, {})]
        ball.visible = False
        assert (batches[0][19].color == wanted.color[19]).all()
        del scene, ball
        batches[2] = pickle.loads(pickle.dumps(batches[2]))
        for batch in batches:
            assert (batch.color == wanted.color).all() and (batch.rgba8 == wanted.rgba8).all()
    """
    on_gpu(script, mib=mib)


def test_batches_that_are_all_kept_do_not_fill_a_gpu():
    script = """
        import photic
        scene = photic.Scene(samples=1)
        scene.add_spheres([0, 0, 0], 1)
        batches = [scene.render([scene.camera(size=(64, 64))] * 16) for _ in range(40)]
    """
    assert on_gpu(script, skip="kernels", mib=32)["peak_memory"] < 12 << 20


def test_an_opencv_camera_projects_as_opencv_does(scene):
    scene.add_mesh(9 * SQUARE, SQUARE_FACES)
    matrix = np.array([[30.0, 0, 14], [0, 33, 12.5], [0, 0, 1]])
    pose = FRONT.orbit(20).camera_to_world
    camera = photic.Camera.opencv(
        matrix, (32, 24), camera_to_world=pose, distortion=[[0.1, 0, 0, 0]]
    )
    assert pytest.approx(matrix) == camera.K and camera.camera_to_world == pytest.approx(pose)
    local = (scene.render(camera, passes="position").position - pose[:3, 3]) @ pose[:3, :3]
    flat = local[..., :2] / local[..., 2:]
    pixels = flat * (1 + 0.1 * (flat**2).sum(-1, keepdims=True)) * [30, 33] + [14, 12.5]
    assert pixels == pytest.approx(np.mgrid[:24, :32][::-1].transpose(1, 2, 0), abs=0.01)


def test_a_framed_camera_sees_the_whole_scene(scene):
    scene.add_spheres([0, 0, 0], 20)
    seen = scene.render(scene.frame(FRONT), passes="object").object == 0
    assert seen.mean() > 0.3 and not seen[0].any() and not seen[-1].any()


def test_values_and_pictures_survive_pickling(scene):
    def copied(value):
        return pickle.loads(pickle.dumps(value))

    material, light = photic.PBR(base_color=CHECKS, roughness=0.2), photic.Point(position=(1, 2, 3))
    square = scene.add_mesh(SQUARE, SQUARE_FACES, uvs=SQUARE[:, :2], material=material)
    scene.lights = [light]
    picture = scene.render(FRONT, passes="uv", exposure=2)
    square.material, scene.lights = copied(material), [copied(light)]
    again = copied(scene.render([copied(FRONT)], passes="uv", exposure=2))[0]
    assert np.array_equal(copied(picture).rgba8, again.rgba8) and np.array_equal(
        picture.uv, again.uv
    )
    assert copied(FRONT) == FRONT != FRONT.orbit(1)


def test_reprs_say_what_a_thing_is(scene):
    assert repr(scene.add_mesh(CUBE, CUBE_FACES)) == "<photic.Object 0: 8 vertices>"
    assert repr(scene) == "<photic.Scene on 'reference': 1 object, 12 triangles>"
    assert repr(FRONT) == "Camera(eye=(0, 0, 5), target=(0, 0, 0), size=(32, 24))"
    assert repr(photic.Directional(color=2)) == "Directional(color=(2, 2, 2))"
    painted = photic.PBR(base_color=CHECKS, metallic=1)
    assert repr(painted) == "PBR(base_color=Texture(<2x2 pixels>), metallic=1)"


def test_a_notice_is_a_warning_at_the_callers_line():
    write_scene(materials={"a": {"diffuse_texture": "gone.png"}}, objects=[{"type": "sphere"}])
    with pytest.warns(photic.Notice, match=r"gone\.png") as caught:
        photic.load("scene.json")
    assert caught[0].filename == __file__


MISTAKES = {
    "vertices: expected the shape (N, 3), not (4, 2)": lambda s: s.add_mesh(
        SQUARE[:, :2], [0, 1, 2]
    ),
    "vertices: expected numbers": lambda s: s.add_mesh([["a"] * 3], SQUARE_FACES),
    "faces: expected whole numbers": lambda s: s.add_mesh(SQUARE, SQUARE_FACES / 1),
    "faces: give them": lambda s: s.add_mesh(SQUARE),
    "vertex 9": lambda s: s.add_mesh(SQUARE, [[0, 1, 9]]),
    "uvs: expected the shape (4, 2)": lambda s: s.add_mesh(
        SQUARE, SQUARE_FACES, uvs=np.ones((3, 2))
    ),
    "colors: expected": lambda s: s.add_spheres(SQUARE, 1, colors=np.ones((4, 2))),
    "radii: expected": lambda s: s.add_spheres(SQUARE, [1, 2]),
    "ends: expected": lambda s: s.add_capsules(SQUARE, CUBE, 1),
    "pose: expected the shape (4, 4)": lambda s: s.add_spheres(SQUARE, 1, pose=np.eye(3)),
    "material: expected": lambda s: s.add_model(MODEL, material="gold"),
    "no keyword 'normalise'": lambda s: s.add_model(MODEL, normalise=True),
    "absent.obj": lambda s: s.add_model("absent.obj"),
    "absent.png": lambda s: s.add_spheres(SQUARE, 1, material=photic.PBR(base_color="absent.png")),
    "path: a path cannot": lambda s: photic.load("a\0.obj"),
    'did you mean "roughness"': lambda s: photic.PBR(roughnes=1),
    "metallic": lambda s: photic.PBR(metallic=2),
    "normal_texture: expected the shape": lambda s: photic.PBR(normal_texture=np.ones((2, 2, 5))),
    "color: expected finite": lambda s: photic.Point(color=np.nan),
    '"inner"': lambda s: photic.Directional(inner=3),
    "lights: expected": lambda s: setattr(s, "lights", [FRONT]),
    "eye": lambda s: photic.Camera.look_at((0, 0), (0, 0, 1)),
    "K: expected the shape (3, 3)": lambda s: photic.Camera.opencv([1, 2, 3], (8, 8)),
    "size[0]": lambda s: s.render(FRONT, size=(0, 8)),
    'did you mean "samples"': lambda s: s.render(FRONT, sample=1),
    "passes: expected": lambda s: s.render(FRONT, passes=["depht"]),
    "camera: expected": lambda s: s.render("front"),
    "camera: a batch has one size": lambda s: s.render([FRONT, s.frame(FRONT, size=(8, 8))]),
    "passes=['depth']": lambda s: s.render(FRONT).depth,
    "object: expected an object of this": lambda s: s.remove(photic.Scene().add_spheres(CUBE, 1)),
    "layout: expected one of auto": lambda s: photic.Scene(layout="wide"),
    "abacus": lambda s: photic.Scene("abacus").render(FRONT),
    "cannot be copied": pickle.dumps,
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(scene, words):
    square = scene.add_mesh(SQUARE, SQUARE_FACES)
    with pytest.raises(photic.Error, match=re.escape(words)):
        MISTAKES[words](scene)
    assert scene.objects == [square] and middle(scene) == square.id


def test_results_have_the_habits_of_python_objects(scene):
    scene.add_mesh(CUBE, CUBE_FACES)
    batch = scene.render([FRONT, FRONT.orbit(30), FRONT.orbit(60)], passes=None)
    assert not hasattr(batch, "depth") and getattr(batch[0], "normal", None) is None
    assert len(batch[1:]) == 2 and np.array_equal(batch[::-2].rgba8, batch.rgba8[::-2])
    with pytest.raises(IndexError, match="no view 3"):
        batch[3]
    with pytest.raises(photic.Error, match="floats=False"):
        scene.render([FRONT] * 2, floats=False)[0].save("a.npy")
    assert photic.PBR(roughness=0.25).roughness == 0.25


def test_what_other_libraries_hand_over_goes_in():
    class Tensor:
        def __dlpack__(self, **options):
            return np.array(CUBE).__dlpack__(**options)

        def __dlpack_device__(self):
            return np.array(CUBE).__dlpack_device__()

    scene = photic.Scene(np.int64(0))
    assert np.array_equal(scene.add_mesh(Tensor(), CUBE_FACES).vertices, CUBE)
    padded = photic.Camera.opencv(FRONT.K, FRONT.size, distortion=[0.1] + [0] * 13)
    assert padded.distortion == (0.1, 0, 0, 0, 0)
    with pytest.raises(photic.Error, match=r"colors: .* uint8"):
        scene.add_spheres([0, 0, 0], 1, colors=[255, 128, 0])
