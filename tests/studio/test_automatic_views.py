"""With no options, the picture shows the model, and shows it lit."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import run_photic, write_scene

RANDOM = np.random.default_rng(1)


def look(path, *options):
    """The picture with alpha, and the messages."""
    arguments = ["--size", "48x48", "--device", "reference", "--transparent", "--samples", 4]
    said = run_photic("render", path, "-o", "out.npy", *arguments, *options).stderr
    return np.load("out.npy"), "\n".join(said.splitlines()[:-1])


def coverage(picture):
    return picture[..., 3].mean()


def shades(picture):
    return picture[picture[..., 3] > 0.99][:, :3].mean(axis=1)


def grid(corner, u, v, cells=1):
    """Triangles, whose front is along u x v."""
    u, v = np.divide(u, cells), np.divide(v, cells)
    cell = np.array([[0 * u, u, u + v], [0 * u, u + v, v]])
    return np.concatenate([corner + i * u + j * v + cell for i, j in np.ndindex(cells, cells)])


def box(low, high, cells=1):
    edges = np.diag(np.subtract(high, low, dtype=float))
    near = [grid(low, edges[i - 1], edges[i - 2], cells) for i in range(3)]
    far = [grid(high, -edges[i - 2], -edges[i - 1], cells) for i in range(3)]
    return np.concatenate(near + far)


def write_obj(*parts):
    corners = np.concatenate(parts).reshape(-1, 3)
    faces = [f"f {i + 1} {i + 2} {i + 3}" for i in range(0, len(corners), 3)]
    Path("model.obj").write_text("\n".join([f"v {x} {y} {z}" for x, y, z in corners] + faces))
    return "model.obj"


def write_gltf(*parts, nodes=(), **keys):
    """One single-sided mesh."""
    data = np.concatenate(parts).astype("<f4").tobytes()
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    matte = {"metallicFactor": 0, "baseColorFactor": [0.7, 0.6, 0.5, 1]}
    return write_scene(
        "model.gltf",
        asset={"version": "2.0"},
        nodes=[{"mesh": 0}, *nodes],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        materials=[{"pbrMetallicRoughness": matte}],
        accessors=[
            {"bufferView": 0, "componentType": 5126, "count": len(data) // 12, "type": "VEC3"}
        ],
        bufferViews=[{"buffer": 0, "byteLength": len(data)}],
        buffers=[{"byteLength": len(data), "uri": uri}],
        **keys,
    )


CUBE = box([-1, -1, -1], [1, 1, 1])
FINE_CUBE = box([-1, -1, -1], [1, 1, 1], cells=16)  # more than a glance takes in


def speck(at):
    return np.add(at, [[[0, 0, 0], [0.02, 0, 0], [0, 0.02, 0]]])


@pytest.mark.parametrize("model", [CUBE, FINE_CUBE])
@pytest.mark.parametrize(
    "strays",
    [
        [speck([0, -7, 0])],
        [speck([2000, 0, 0])],
        [speck([-30, 4, 0]), speck([0, -900, 1]), speck([1e9, 1e9, 1e9])],
        [np.array([[[0, 0, 0], [0, 0.1, 0], [-500, -40, -900]]])],  # a vertex gone astray
        [np.array([[[100, 0, 0], [900, 0, 0], [500, 0.001, 0]]])],  # a hair that points at it
        list(box([1000, 1000, 1000], [1001, 1001, 1001])[:, None]),  # a fifth of the surface
    ],
)
def test_strays_are_left_out_of_the_view_and_the_floor(model, strays):
    clean, said = look(write_obj(model), "--floor")
    assert not said
    picture, said = look(write_obj(model, *strays), "--floor")
    assert f"leaves out {len(strays)} stray" in said
    assert np.abs(picture - clean).mean() < 0.003
    assert not look("model.obj", "--eye", "3,4,5")[1]


@pytest.mark.parametrize("device", ["auto", "reference"])
@pytest.mark.parametrize("far", [1e16, 1e21, -1e29])
def test_a_garbage_vertex_leaves_the_picture_as_it_is(far, device):
    model = np.concatenate([CUBE, box([-2, -1.2, -2], [2, -1, 2])])
    clean, _ = look(write_obj(model), "--device", device)
    picture, said = look(write_obj(model, speck([far, far / 3, 0])), "--device", device)
    assert "moved nearer (3)" in said
    assert np.abs(picture - clean).mean() < 0.001


def test_scattered_points_are_left_out():
    cloud = RANDOM.uniform(-1, 1, (5000, 3))
    np.savetxt("clean.xyz", cloud)
    np.savetxt("noisy.xyz", np.concatenate([cloud, 3 * RANDOM.standard_cauchy((60, 3))]))
    picture, said = look("noisy.xyz")
    assert "stray points" in said
    assert coverage(picture) > coverage(look("clean.xyz")[0]) / 2


def test_strays_do_not_swell_the_points():
    cloud = RANDOM.uniform(-1, 1, (1000, 3)) + np.array([5e5, 4e6, 100])
    np.savetxt("clean.xyz", cloud)
    np.savetxt("lost.xyz", np.concatenate([cloud, np.zeros((40, 3))]))
    clean, lost = look("clean.xyz")[0], look("lost.xyz")[0]
    assert coverage(lost) == pytest.approx(coverage(clean), rel=0.1)


def test_nor_do_many_that_are_very_far():
    cloud = RANDOM.uniform(-1, 1, (1000, 3))
    np.savetxt("clean.xyz", cloud)
    np.savetxt("noisy.xyz", np.concatenate([cloud, RANDOM.uniform(-3000, 3000, (250, 3))]))
    clean, noisy = look("clean.xyz")[0], look("noisy.xyz")[0]
    assert coverage(noisy) == pytest.approx(coverage(clean), rel=0.1)


def test_strays_do_not_swell_the_lines():
    wire = Path(write_obj(CUBE)).read_text() + "\nv 0 0 0\nv 0 2 0\nl -1 -2\n"
    Path("clean.obj").write_text(wire)
    Path("lost.obj").write_text(wire + "v 1000 0 0\n")
    assert np.array_equal(look("lost.obj")[0], look("clean.obj")[0])
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in np.eye(3))
    Path("far.obj").write_text(corners + "f 1 2 3\nv 1000 0 0\nv 1000 0.1 0\nl 4 5\n")
    assert coverage(look("far.obj")[0]) > 0.1


@pytest.mark.parametrize(
    "part",
    [
        box([20, -1, -1], [22, 1, 1]),  # a second body
        box([3, 0, 0], [3.2, 0.2, 0.2]),  # small, but plain to see
        box([0, 1, 0], [0.002, 9, 0.002], cells=4),  # an aerial
        grid([-50, -1, -50], [0, 0, 100], [100, 0, 0]),  # the ground
    ],
)
def test_true_parts_are_no_strays(part):
    assert not look(write_obj(FINE_CUBE, part))[1]


def ball(radius, lowest=-90):
    """Its front is outward. It is open below that latitude."""
    up, around = np.meshgrid(np.radians(np.linspace(lowest, 90, 9)), np.linspace(0, 2 * np.pi, 17))
    at = np.stack([np.cos(up) * np.cos(around), np.sin(up), np.cos(up) * np.sin(around)], -1)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]
    return radius * np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3)


def terrain(half, height, cells=24):
    """Hills round a plain at y = -1."""
    ground = grid([-half, -1, -half], [0, 0, 2 * half], [2 * half, 0, 0], cells)
    x, z = ground[..., 0] / half, ground[..., 2] / half
    ground[..., 1] += height * np.sin(4 * x) ** 2 * np.sin(5 * z) ** 2
    return ground


SKY = ball(40, lowest=0)[:, ::-1] - np.array([0, 1, 0])
ROOM = box([-5, -1, -4], [5, 3, 4])[:, ::-1]
FURNITURE = np.concatenate(
    [box([-4.9, -1, -3.9], [-3, 1.5, -3]), box([2, -1, 2.5], [4.9, 2.8, 3.9])]
)


def share_of_cube(path, *options):
    """Of the picture, and the middle of its shades. The cube comes first in the file."""
    picture, said = look(path, "--pass", "primitive=faces.npy", *options)
    shown = np.isin(np.load("faces.npy"), range(len(CUBE))).reshape(48, 48)
    return shown.mean(), np.median(picture[shown][:, :3]) if shown.any() else 0, said


@pytest.mark.parametrize("integrator", ["phong", "ao", "path"])
@pytest.mark.parametrize(
    "dome",
    [
        ball(500),
        ball(30)[:, ::-1] + np.array([9, -4, 6]),
        ball(5)[:, ::-1],  # too tight for the usual lens
        ball(40, lowest=0)[:, ::-1] - np.array([0, 1, 0]),
        np.concatenate([ball(40, 0), grid([-40, 0, -40], [0, 0, 80], [80, 0, 0])]) - [0, 1, 0],
        box([-90] * 3, [90] * 3),
        np.concatenate([ball(60)[:, ::-1], grid([-30, -1, -30], [0, 0, 60], [60, 0, 0], 7)]),
        np.concatenate([ball(40, 0)[:, ::-1], grid([-60, 0, -60], [0, 0, 120], [120, 0, 0])])
        - [0, 1, 0],
        np.concatenate([SKY, terrain(40, 1)]),
        np.concatenate([SKY, terrain(90, 3, cells=40)]),
        np.concatenate([ball(60), terrain(35, 2)]),
        np.concatenate([box([-50, -1, -50], [50, 40, 50])[:, ::-1], terrain(50, 2)]),
        np.concatenate([ball(30)[:, ::-1], speck([12, 9, -14])]),
        np.concatenate([SKY, speck([20, 9, 3]), speck([0, 0, 55]), speck([-900, 0, 0])]),
    ],
)
def test_a_model_in_a_sky_dome_is_shown_and_lit(dome, integrator):
    share, shade, said = share_of_cube(write_obj(CUBE, dome), "--integrator", integrator)
    assert share > 0.25 and 0.2 < shade < 0.9
    assert "inside the dome" in said


def plain(half, cells=1):
    return grid([-half, -1, -half], [0, 0, 2 * half], [2 * half, 0, 0], cells)


@pytest.mark.parametrize("integrator", ["phong", "path"])
@pytest.mark.parametrize(
    "rest", [[plain(100)], [plain(1e4, 50)[:, ::-1]], [plain(500), speck([0, 1e5, 0])]]
)
def test_a_model_on_a_vast_ground_is_shown(rest, integrator):
    share, shade, said = share_of_cube(write_obj(CUBE, *rest), "--integrator", integrator)
    assert share > 0.2 and 0.15 < shade < 0.9
    assert "vast, plain ground" in said


def test_a_vast_ball_is_a_ground_too():
    ground = {"type": "sphere", "radius": 1000, "center": [0, -1001, 0]}
    look(write_scene(objects=[{"type": "sphere"}, ground]), "--pass", "object=objects.npy")
    assert (np.load("objects.npy") == 0).mean() > 0.25


@pytest.mark.parametrize(
    "rest",
    [
        [plain(500), CUBE + np.array([90, 0, 0])],
        [plain(500) + np.array([0, 5, 0])],  # a roof
        [box([-500, -9, -500], [500, -1, 500])],  # a plate with a stud
        [grid([-500, -1, z], [0, 0, 20], [1000, 0, 0]) for z in (-500, 0, 500)],  # lettering
    ],
)
def test_other_large_parts_are_no_grounds(rest):
    assert not look(write_obj(CUBE, *rest))[1]


def test_a_painted_ground_is_shown_whole():
    ground = {"type": "mesh", "vertices": plain(500)[0].tolist(), "faces": [[0, 1, 2]]}
    assert "ground" in look(write_scene(objects=[{"type": "sphere"}, ground]))[1]
    ground["colors"] = np.eye(3).tolist()
    assert not look(write_scene(objects=[{"type": "sphere"}, ground]))[1]


@pytest.mark.parametrize(
    ("parts", "place", "is_kept"),
    [
        ([CUBE], [0, 0, 0], False),
        ([ball(2)], [0.5, 0, 0], False),
        ([CUBE, box([-9] * 3, [9] * 3)], [0, 0, 6], True),  # a room whose faces point outward
        ([ROOM], [0, 0, 0], True),
        ([CUBE, plain(500)], [0, 0, -6], False),
        ([CUBE, plain(500)], [0, 0, 6], True),
    ],
)
def test_a_models_camera_must_see_more_than_a_skin_or_a_ground(parts, place, is_kept):
    lens = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}
    nodes = [{"camera": 0, "translation": place}]
    model = json.loads(Path(write_gltf(*parts, nodes=nodes, cameras=[lens])).read_text())
    model["materials"][0]["doubleSided"] = True
    _, said = look(write_scene("model.gltf", **model))
    assert ("camera sees next to nothing" not in said) == is_kept


def test_a_pale_sphere_is_a_dome_too():
    objects = [{"type": "model", "file": write_obj(CUBE)}, {"type": "sphere", "radius": 100}]
    scene = write_scene(camera={"fov": 40}, objects=objects)
    picture, _ = look(scene, "--integrator", "path", "--pass", "object=objects.npy")
    assert (np.load("objects.npy") == 0).mean() > 0.25
    assert 0.2 < np.median(shades(picture)) < 0.9


def test_a_coarse_dome_is_found_round_a_detailed_model():
    fine = box([-1] * 3, [1] * 3, cells=30)
    for dome in [box([-90] * 3, [90] * 3)], [SKY, speck([9, 9, 9])], [ROOM, FURNITURE]:
        assert "inside the dome" in look(write_obj(fine, *dome))[1]


@pytest.mark.parametrize("options", [[], ["--integrator", "path"], ["--fov", 40]])
@pytest.mark.parametrize(
    "parts",
    [
        [ROOM, FURNITURE],
        [ROOM, FURNITURE, speck([300, 0, 0]), speck([4, 2, -3])],
        [np.delete(ROOM, [2, 3], axis=0), terrain(4, 0.5) * [1.25, 1, 1], FURNITURE],
        [ball(9)[:, ::-1], terrain(6, 3)],
        [np.concatenate([ROOM, FURNITURE]) @ [[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]]],
    ],
)
def test_a_filled_room_is_seen_from_inside(parts, options):
    share, shade, said = share_of_cube(write_obj(CUBE, *parts), *options)
    assert 0.04 < share < 0.9 and 0.15 < shade < 0.95
    assert "inside the dome or room" in said


@pytest.mark.parametrize(
    ("place", "is_single_sided", "is_kept"),
    [
        ([0, 0, 9], False, True),
        ([0, 0, 120], False, False),
        ([0, 25, 35], False, False),
        ([0, 0, -9], False, False),
        ([0, 0, 45], True, True),
        ([0, 0, 200], True, False),
    ],
)
def test_a_models_camera_is_kept_if_it_sees_more_than_the_dome(place, is_single_sided, is_kept):
    lens = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}
    nodes = [{"camera": 0, "translation": place}]
    model = json.loads(Path(write_gltf(CUBE, SKY, nodes=nodes, cameras=[lens])).read_text())
    model["materials"][0]["doubleSided"] = not is_single_sided
    share, _, said = share_of_cube(write_scene("model.gltf", **model))
    assert ("camera sees next to nothing" not in said) == is_kept
    assert share > (0 if is_kept else 0.25)


@pytest.mark.parametrize(
    "parts",
    [
        [ROOM, box([-1, 3, -1], [1, 4, 1])[:, ::-1], box([-4, -1.3, -3], [4, -1, 3])[:, ::-1]],
        [ROOM],  # these two are solids turned inside out
        [CUBE[:, ::-1], ball(50)],  # a cavity
        [CUBE, ball(5)],  # a case and its works
        [CUBE, ball(15)],  # a core
        [CUBE / 4 + np.array([3, -4, 3]), ball(30)],  # debris in a scan
        [CUBE / 2 + 5, box([-20, -10, -15], [20, 10, 15])],
        [box([-1, 20, -1], [1, 22, 1]), box([-20] * 3, [20] * 3)],  # a knob
        [box([-1, 48, -1], [1, 52, 1]), ball(50)],  # a stalk
        [
            box([-1, -1, -1], [1, 1, 1]) + np.array([0, 20, 0]),
            ball(40, 0),
            ball(39, 0)[:, ::-1],
        ],  # a bell
        [speck([0, 0, 0]), ball(50)],
        [CUBE, box([-30] * 3, [30] * 3)[2:, ::-1]],  # a room with an open side
    ],
)
def test_other_shells_are_no_domes(parts):
    assert not look(write_obj(*parts))[1]


def test_a_shell_that_cannot_be_seen_from_inside_is_no_dome():
    assert not look(write_gltf(CUBE, ball(500)))[1]


def write_animated(path, node, kind, keys):
    """Adds an animation of one second to a file from write_gltf."""
    model = json.loads(Path(path).read_text())
    data = np.array([0, 1, *np.ravel(keys)], "<f4").tobytes()
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    model["buffers"].append({"byteLength": len(data), "uri": uri})
    model["bufferViews"].append({"buffer": 1, "byteLength": len(data)})
    floats = {"bufferView": 1, "componentType": 5126, "count": 2}
    model["accessors"].append(floats | {"type": "SCALAR", "min": [0], "max": [1]})
    model["accessors"].append(floats | {"type": f"VEC{len(keys[0])}", "byteOffset": 8})
    channel = {"sampler": 0, "target": {"node": node, "path": kind}}
    model["animations"] = [{"samplers": [{"input": 1, "output": 2}], "channels": [channel]}]
    return write_scene(path, **model)


@pytest.mark.parametrize("time", [0, 0.7])
@pytest.mark.parametrize(
    "motion", [("translation", [[0, 0, 0], [4, 0, 0]]), ("rotation", [[0, 0, 0, 1], [0, 1, 0, 0]])]
)
def test_strays_are_left_out_while_an_animation_plays(motion, time):
    clean, said = look(write_animated(write_gltf(CUBE), 0, *motion), "--time", time)
    assert not said
    still_stray = {"mesh": 0, "translation": [0, 900, 0], "scale": [0.01] * 3}
    for parts, nodes in ([speck([2000, 0, 0])], []), ([], [still_stray]), ([ball(99)[:, ::-1]], []):
        model = write_animated(write_gltf(CUBE, *parts, nodes=nodes), 0, *motion)
        share, _, said = share_of_cube(model, "--time", time)
        assert "automatic view" in said
        assert coverage(clean) / 2 < share < coverage(clean) * 1.2


@pytest.mark.parametrize("seed", range(12))
def test_a_sheet_is_seen_from_its_face_however_it_lies(seed):
    u, v, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    sheet = grid([0, 0, 0], u, v, cells=1 + seed % 2 * 30)
    assert coverage(look(write_obj(sheet))[0]) > 0.22
    for side in sheet, sheet[:, ::-1]:
        assert coverage(look(write_gltf(side))[0]) > 0.22


def test_a_flat_cloud_is_not_seen_edge_on():
    plane = RANDOM.uniform(-1, 1, (2000, 2)) @ np.array([[1, 0, 1], [-0.5, 1, 0.5]])
    np.savetxt("flat.xyz", plane)
    assert coverage(look("flat.xyz")[0]) > 0.2


@pytest.mark.parametrize("integrator", ["phong", "ao", "path"])
def test_a_closed_single_sided_room_is_lit_inside(integrator):
    room = box([-3, 0, -2], [3, 2.5, 2])[:, ::-1]
    picture, _ = look(write_gltf(room, box([-1, 0, -1], [0, 1, 0])), "--integrator", integrator)
    dark, middle, bright = np.percentile(shades(picture), [10, 50, 90])
    assert 0.2 < middle < 0.7
    assert bright > 1.3 * dark


@pytest.mark.parametrize(
    ("place", "is_kept"),
    [
        ([0, 0, 6], True),
        ([0, 0, 1.01], True),
        ([0, 0, -6], False),
        ([0, 0, 0], False),
        ([9, 0, 6], False),
        ([6.2, 4.8, 10], False),  # only a corner of the picture holds it
        ([0, 0, 3000], False),
    ],
)
def test_a_models_camera_is_kept_if_it_sees_the_model(place, is_kept):
    automatic, _ = look(write_gltf(CUBE))
    lens = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}
    model = write_gltf(CUBE, nodes=[{"camera": 0, "translation": place}], cameras=[lens])
    picture, said = look(model)
    assert ("camera sees next to nothing" not in said) == is_kept
    assert np.array_equal(picture, automatic) != is_kept


def test_a_view_that_hits_nothing_is_reported():
    sheet = write_gltf(grid([-1, -1, 0], [2, 0, 0], [0, 2, 0]))
    assert not look(sheet, "--eye", "0,0,5")[1]
    assert not look(sheet, "--eye", "0.9,0.9,0.001", "--target", "0.9,0.9,0")[1]
    assert "sees nothing" in look(sheet, "--eye", "0,0,-5")[1]
    assert "sees nothing" in look(sheet, "--eye", "0,0,5", "--target", "0,0,9")[1]
    cameras = [{"eye": [0, 0, 5], "target": [0, 0, z]} for z in (0, 9, 9)]
    scene = write_scene(cameras=cameras, objects=[{"type": "sphere"}])
    said = run_photic("render", scene, "--size", "8x8", "--device", "reference", "-o", "#.png")
    assert "view 1 is the first that sees nothing" in said.stderr


@pytest.mark.parametrize(("mode", "alpha"), [("BLEND", 0), ("MASK", 0.4)])
def test_a_wholly_clear_model_is_reported(mode, alpha):
    model = json.loads(Path(write_gltf(CUBE)).read_text())
    model["materials"][0]["alphaMode"] = mode
    model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = alpha
    picture, said = look(write_scene("model.gltf", **model))
    assert coverage(picture) == 0
    assert "sees nothing" in said


def lit_cube(*places):
    lamps = [
        {"translation": at, "extensions": {"KHR_lights_punctual": {"light": 0}}} for at in places
    ]
    lights = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    return write_gltf(CUBE, nodes=lamps, extensions=lights)


@pytest.mark.parametrize("integrator", ["phong", "ao", "path"])
@pytest.mark.parametrize("place", [[0, 0, 0], [-3, -3, -3], [0, 1.05, 0]])
def test_a_model_with_a_lamp_of_its_own_is_readable(integrator, place):
    plain = np.median(shades(look(write_gltf(CUBE), "--integrator", integrator)[0]))
    lit = np.median(shades(look(lit_cube(place), "--integrator", integrator)[0]))
    assert 0.7 * plain < lit < 1.5 * plain


@pytest.mark.parametrize(("place", "fewest", "most"), [([6, 6, 6], 1, 1), ([-6, -6, -6], 1.5, 3)])
def test_lamps_that_suffice_are_the_only_ones(place, fewest, most):
    picture, _ = look(lit_cube(place), "--stats", "stats.json")
    rays = json.loads(Path("stats.json").read_text())["rays"]
    assert fewest <= round(rays["shadow"] / (rays["camera"] * coverage(picture)), 2) <= most


def write_glowing(plain, glowing, radiance):
    lines = Path(write_obj(plain, glowing)).read_text().splitlines()
    lines.insert(len(lines) - len(glowing), "usemtl glow")
    Path("model.obj").write_text("\n".join(["mtllib m.mtl", "usemtl plain", *lines]))
    Path("m.mtl").write_text(f"newmtl plain\nKd .6 .6 .6\nnewmtl glow\nKd 0 0 0\nKe {radiance}\n")
    return "model.obj"


def under_path(path, *options):
    """The median shade of the model, and the backdrop."""
    shade = np.median(shades(look(path, "--integrator", "path", *options)[0]))
    quick = ["--size", "16x12", "--samples", 1, "--device", "reference", "--integrator", "path"]
    run_photic("render", path, "-o", "opaque.npy", *quick, *options)
    return shade, np.load("opaque.npy")[0, 0].mean()


OPEN_ROOM = np.delete(CUBE, [10, 11], axis=0)  # toward +z
CEILING_LAMP = grid([-0.25, 0.98, -0.25], [0.5, 0, 0], [0, 0, 0.5])
SIGN = grid([-1, 1.2, 0.5], [2, 0, 0], [0, 0.5, 0])


@pytest.mark.parametrize(
    ("glowing", "radiance"),
    [
        (SIGN, 1),
        (SIGN, 30),
        (grid([-0.8, -0.8, 1.01], [1.6, 0, 0], [0, 1.6, 0]), 1),
        (box([-0.1, 1.5, -0.1], [0.1, 1.7, 0.1]), 100),
    ],
    ids=["label", "bright sign", "screen", "bulb"],
)
def test_glowing_parts_leave_the_sky_on(glowing, radiance):
    shade, backdrop = under_path(write_glowing(CUBE, glowing, radiance))
    assert shade > 0.15
    assert backdrop > 0.8


def test_glowing_parts_are_the_light_of_a_scene_file():
    model = {"type": "model", "file": write_glowing(CUBE, SIGN, 30)}
    assert under_path(write_scene(objects=[model]))[1] == 0


def test_a_room_is_lit_by_its_lamp_and_its_outside_by_the_sky():
    room = write_glowing(OPEN_ROOM, CEILING_LAMP, 12)
    bright, backdrop = under_path(room)
    assert backdrop == 0
    assert under_path(room, "--eye", "0,1,-9")[0] > 0.15
    dim, _ = under_path(write_glowing(OPEN_ROOM, CEILING_LAMP, 6))
    assert dim == pytest.approx(bright / 2, rel=0.01)


def test_a_faint_glow_does_not_leave_a_closed_room_dark():
    inside = ["--integrator", "path", "--eye", "0,0,0.8", "--target", "0,0,-1"]
    picture, _ = look(write_glowing(CUBE, CEILING_LAMP, 0.1), *inside)
    assert np.median(shades(picture)) > 0.15


@pytest.mark.parametrize("device", ["reference", "auto"])
@pytest.mark.parametrize(
    "lens", [{"perspective": {"yfov": 0.3}}, {"orthographic": {"xmag": 1, "ymag": 0.5}}]
)
def test_a_models_camera_sees_past_what_is_before_its_near_plane(device, lens):
    def depth(near, *options):
        ((kind, keys),) = lens.items()
        cameras = [{"type": kind, kind: {**keys, "znear": near, "zfar": 100}}]
        nodes = [{"camera": 0, "translation": [0, 0, 5]}]
        cowl = grid([-1, -1, 4.5], [2, 0, 0], [0, 2, 0])
        model = write_gltf(CUBE, cowl, nodes=nodes, cameras=cameras)
        look(model, "--device", device, "--pass", "depth=depth.npy", *options)
        return np.load("depth.npy")

    np.testing.assert_allclose(depth(0.49), 0.5, rtol=1e-5)
    np.testing.assert_allclose(depth(0.51), 4, rtol=1e-5)
    np.testing.assert_allclose(depth(0.51, "--eye", "0,0,4.9"), 0.4, rtol=1e-5)
    np.testing.assert_allclose(depth(7), 0.5, rtol=1e-5)  # it would leave nothing


def test_a_near_plane_that_cuts_nothing_leaves_a_checkpoint_valid():
    ground = grid([-20, -1, -20], [0, 0, 40], [40, 0, 0])
    for near, samples in (0, 2), (0.1, 4):
        cameras = [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": near}}]
        nodes = [{"camera": 0, "translation": [0, 1, 6]}]
        model = write_gltf(CUBE, ground, nodes=nodes, cameras=cameras)
        _, said = look(model, "--integrator", "ao", "--samples", samples, "--checkpoint", "saved")
    assert "continuing from saved" in said
