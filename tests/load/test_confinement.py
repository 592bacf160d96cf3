"""What a model may read, and what asking for too much may cost."""

import base64
import json
import os
import resource
import struct
import zlib
from pathlib import Path

import pytest
from conftest import TEST_DATA, run_photic, write_scene

PICTURE = (TEST_DATA / "sphere.expected.png").read_bytes()
CORNERS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
EMBEDDED = "data:;base64," + base64.b64encode(CORNERS).decode()
FACE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"


def put(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def gltf(buffer=EMBEDDED, **keys):
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": buffer, "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{}],
    }
    return put("model/m.gltf", json.dumps(document | keys))


def gltf_texture(name):
    material = {"emissiveTexture": {"index": 0}}
    return gltf(materials=[material], textures=[{"source": 0}], images=[{"uri": name}])


def obj_texture(name):
    put("model/m.mtl", f"newmtl a\nmap_Kd {name}\n")
    return put("model/m.obj", "mtllib m.mtl\n" + FACE)


def obj_library(name):
    return put("model/m.obj", f"mtllib {name}\n" + FACE)


def ply_texture(name):
    properties = "".join(f"property float {axis}\n" for axis in "xyzst")
    return put(
        "model/m.ply",
        f"ply\nformat ascii 1.0\ncomment TextureFile {name}\nelement vertex 3\n{properties}"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n",
    )


def collada_texture(name):
    text = (TEST_DATA / "cases/dae-texture-alpha/in.dae").read_text()
    return put("model/m.dae", text.replace("leaf.png", name))


# How a model names a file, and what that file must hold.
USES = {
    gltf: CORNERS,
    gltf_texture: PICTURE,
    obj_texture: PICTURE,
    obj_library: "newmtl a\n",
    ply_texture: PICTURE,
    collada_texture: PICTURE,
}
each_use = pytest.mark.parametrize("use", USES, ids=lambda use: use.__name__)


def files_read(photic, *arguments):
    report = json.loads(photic("info", "--json", *arguments).stdout)
    return {Path(path).resolve() for path in report["files"]}


def check_missing(photic, use, name, secret):
    result = photic("info", "--json", use(name), status=2 if use is gltf else 0)
    assert "--allow FOLDER" in result.stderr
    read = json.loads(result.stdout)["files"] if result.stdout else []
    assert secret.resolve() not in {Path(path).resolve() for path in read}
    return result.stderr


@each_use
def test_files_outside_are_missing_until_allowed(photic, use):
    secret = Path(put("model2/secret.png", USES[use])).resolve()
    Path("model").mkdir()
    Path("model/link.png").symlink_to(secret)
    Path("model/door").symlink_to(secret.parent)
    Path("textures").symlink_to(secret.parent)
    for name in (
        "../model2/secret.png",
        "..\\MODEL2\\Secret.PNG",
        "%2e%2e%2fmodel2/secret.png",
        str(secret),
        "link.png",
        "DOOR/secret.png",
        "secret.png",
    ):
        check_missing(photic, use, name, secret)
        allowed = files_read(photic, use(name), "--allow", "model", "--allow", "model2")
        assert secret in allowed, name


@each_use
def test_only_pictures_come_from_the_textures_folder(photic, use):
    file = Path(put("Textures/a.png", USES[use])).resolve()
    if USES[use] is PICTURE:
        assert file in files_read(photic, use("a.png"))
    else:
        check_missing(photic, use, "../Textures/a.png", file)


@each_use
def test_pipes_and_devices_are_not_read(photic, use):
    Path("model").mkdir()
    os.mkfifo("model/pipe.png")
    check_missing(photic, use, "pipe.png", Path("model/pipe.png"))
    check_missing(photic, use, "/dev/zero", Path("/dev/zero"))


def test_links_and_absolute_names_that_stay_inside_are_read(photic):
    file = Path(put("model/deep/a.png", PICTURE)).resolve()
    Path("model/link.png").symlink_to("deep/a.png")
    Path("alias").symlink_to("model")
    for name in ("link.png", str(file), "../model/deep/a.png"):
        obj_texture(name)
        assert file in files_read(photic, "model/m.obj") & files_read(photic, "alias/m.obj")


def test_a_message_does_not_tell_whether_a_file_exists(photic):
    secret = Path("other/a.png")
    absent = check_missing(photic, obj_texture, "../other/a.png", secret)
    put(secret, PICTURE)
    assert check_missing(photic, obj_texture, "../other/a.png", secret) == absent


def test_a_scene_file_names_what_it_likes_but_its_models_do_not(photic):
    own, foreign = (Path(put(f"other/{name}.png", PICTURE)).resolve() for name in "ab")
    Path("scenes").mkdir()
    scene = write_scene(
        "scenes/s.json",
        materials={"m": {"diffuse_texture": "../other/a.png"}},
        objects=[{"type": "model", "file": "../" + obj_texture("../other/b.png")}],
    )
    assert files_read(photic, scene) & {own, foreign} == {own}
    assert files_read(photic, scene, "--allow", "other") >= {own, foreign}


def test_only_a_folder_can_be_allowed(refused):
    refused("info", gltf(), "--allow", "nowhere", naming=["nowhere", "not a folder"])


@pytest.mark.parametrize("name", ["model.bin", "model", "model.usdz"])
def test_an_unknown_extension_is_an_unsupported_format(refused, name):
    refused("info", put(name, FACE), naming=[name, "unsupported format"])


def test_many_missing_textures_take_few_lines(photic):
    count = 4000
    for i in range(count):
        put(f"model/other{i}.png", "")
    put("model/m.mtl", "".join(f"newmtl m{i}\nmap_Kd t{i}.png\n" for i in range(count)))
    faces = "".join(f"usemtl m{i}\nf 1 2 3\n" for i in range(count))
    lines = photic("info", put("model/m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces))
    assert len(lines.stderr.splitlines()) == 11
    assert "3990 more textures" in lines.stderr


def check_cheaply_refused(refused, model, naming):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    refused("info", model, naming=naming)
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss <= max(before, 300_000)


def test_copies_are_counted_before_any_is_made(refused):
    zeros = [{"componentType": 5126, "count": 65535, "type": "VEC3"}]
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    model = gltf(accessors=zeros, nodes=[{"mesh": 0, "extensions": copies}] * 1100)
    check_cheaply_refused(refused, model, ["m.gltf", "instances"])
    model = gltf(accessors=zeros, nodes=[{"mesh": 0, "extensions": copies}] * 100)
    check_cheaply_refused(refused, model, ["m.gltf", "instances", "100 times"])
    model = gltf(accessors=zeros, nodes=[{"mesh": 0, "weights": [1]}] * 25000)
    check_cheaply_refused(refused, model, ["m.gltf", "primitives"])


def test_equal_copies_are_stored_once():
    zeros = [{"componentType": 5126, "count": 65535, "type": "VEC3"}]
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    model = gltf(accessors=zeros, nodes=[{"mesh": 0, "extensions": copies}] * 3)
    assert "instances  3\n" in run_photic("info", model).stdout


def png(side, rows=0):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    packer = zlib.compressobj(1)
    row = b"\0" + b"\x80\x40\x20\xff" * side
    pixels = b"".join(packer.compress(row) for _ in range(rows)) + packer.flush()
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0)
    return PICTURE[:8] + chunk(header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")


def test_textures_are_measured_before_any_is_decoded(refused):
    for i in range(17):
        put(f"model/{i}.png", png(16384))
    put("model/m.mtl", "".join(f"newmtl m{i}\nmap_Kd {i}.png\n" for i in range(17)))
    faces = "".join(f"usemtl m{i}\nf 1 2 3\n" for i in range(17))
    model = put("model/m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces)
    refused("info", model, naming=["m.obj", "17.0 GiB"])
