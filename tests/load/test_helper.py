"""The helper program, which keeps C++ libraries and their faults out of the caller's process."""

import os
import re
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import BUILD, PHOTIC, TEST_DATA

CONFIGURATION = (BUILD / "CMakeCache.txt").read_text()
pytestmark = pytest.mark.skipif(
    "PHOTIC_ASSIMP_LIBRARY:INTERNAL=\n" in CONFIGURATION, reason="built without Assimp"
)
COLLADA = (TEST_DATA / "cases" / "dae-texture-alpha" / "in.dae").read_text()


def info(path, **environment):
    return subprocess.run(
        [PHOTIC, "info", path], capture_output=True, text=True, env=os.environ | environment
    )


def stand_in(code):
    """A helper that first waits for its request, as the real one does, and then runs `code`."""
    path = Path("stand-in").absolute()
    path.write_text(f"#!{sys.executable}\nimport os, struct\nos.read(0, 1)\n{code}\n")
    path.chmod(0o700)
    Path("model.dae").write_text(COLLADA)
    return str(path)


def with_nodes(uses):
    """The scene places node 0, and node n places those in uses[n]."""
    places = ["".join(f'<instance_node url="#n{k}"/>' for k in used) for used in uses]
    nodes = "".join(f'<node id="n{n}">{text}</node>' for n, text in enumerate(places))
    text = COLLADA.replace("<node>", '<node><instance_node url="#n0"/>')
    return text.replace("<library_vis", f"<library_nodes>{nodes}</library_nodes><library_vis")


@pytest.mark.parametrize(
    "text",
    [
        COLLADA.replace("<p>0 1 2", "<p>0 x 2"),
        with_nodes([[0]]),
        with_nodes([[n + 1, n + 1] for n in range(30)] + [[]]),
    ],
    ids=["wrong character", "cycle", "a billion nodes"],
)
def test_a_file_that_assimp_cannot_survive_is_refused_by_name(text):
    Path("typo.dae").write_text(text)
    process = subprocess.Popen([PHOTIC, "info", "typo.dae"], stderr=subprocess.PIPE, text=True)
    message = process.stderr.read()
    _, ending, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(ending) == 2 and "typo.dae" in message
    assert usage.ru_maxrss < 600 << 10


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("os.kill(os.getpid(), 11)", "Assimp crashed"),
        ("while True: pass", "Assimp did not finish within 4 s"),
        ("try: bytearray(1 << 30)\nexcept MemoryError: os.abort()", "(Aborted)"),
        ("os.write(0, struct.pack('QQ', 0, 1 << 50))", "makes no sense"),
        ("os.write(0, struct.pack('4Q', 0, 0, 0, 64) + b'\\x7f' * 64)", "damaged model"),
    ],
)
def test_a_helper_that_fails_is_the_file_s_fault(code, message):
    result = info("model.dae", PHOTIC_HELPER=stand_in(code))
    assert result.returncode == 2
    assert "model.dae" in result.stderr and message in result.stderr


def test_a_missing_helper_is_named():
    Path("model.dae").write_text(COLLADA)
    result = info("model.dae", PHOTIC_HELPER="absent-helper")
    assert result.returncode not in (0, 2) and "cannot start absent-helper" in result.stderr


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_the_helper_ends_with_its_parent_though_a_fork_holds_its_socket():
    parent = """
import os, socket, subprocess, sys
ours, theirs = socket.socketpair()
arguments = [sys.argv[1], "Assimp", sys.argv[2], str(os.getpid())]
print(subprocess.Popen(arguments, stdin=theirs).pid, flush=True)
if os.fork() == 0:
    sys.stdin.read()
"""
    version = subprocess.check_output([PHOTIC, "--version"], text=True).split()[1]
    command = [sys.executable, "-c", parent, BUILD / "host/photic/photic-helper", version]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        helper = int(process.stdout.readline())
        deadline = time.monotonic() + 30
        while is_running(helper) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not is_running(helper)


def test_the_caller_loads_no_cpp_runtime():
    Path("model.dae").write_text(COLLADA)
    result = info("model.dae", LD_DEBUG="files")
    assert result.returncode == 0 and "libphotic" in result.stderr
    assert "libassimp" not in result.stderr
    assert "libstdc++" not in result.stderr or "PHOTIC_SANITIZE:BOOL=ON" in CONFIGURATION


def test_assimp_reads_other_files_only_where_the_model_may(photic):
    """A LightWave scene is made of other model files, of any format."""
    for folder in "upload", "other":
        Path(folder).mkdir()
        Path(folder, f"{folder}.dae").write_text(COLLADA)
    parts = "".join(f"LoadObjectLayer 1 {name}\n" for name in ["upload.dae", "../other/other.dae"])
    Path("upload/scene.lws").write_text(f"LWSC\n3\n{parts}")
    result = photic("info", "upload/scene.lws")
    assert result.stdout.split()[:2] == ["triangles", "2"]
    assert re.search(r"other\.dae: no such file.*--allow FOLDER", result.stderr)
    assert photic("info", "upload/scene.lws", "--allow", "other").stdout.split()[1] == "4"


def fbx_value(value):
    if isinstance(value, str):
        return b"S" + struct.pack("<I", len(value)) + value.encode()
    if isinstance(value, list):
        code = "d" if isinstance(value[0], float) else "i"
        items = struct.pack(f"<{len(value)}{code}", *value)
        return code.encode() + struct.pack("<III", len(value), 0, len(items)) + items
    if isinstance(value, float):
        return b"D" + struct.pack("<d", value)
    return b"L" + struct.pack("<q", value) if value >= 1 << 32 else b"I" + struct.pack("<i", value)


def binary_fbx(records, start):
    out = b""
    for name, values, *children in records:
        packed = b"".join(map(fbx_value, values))
        inner = start + len(out) + 13 + len(name) + len(packed)
        body = binary_fbx(children, inner) if children else b""
        out += struct.pack("<IIIB", inner + len(body), len(values), len(packed), len(name))
        out += name.encode() + packed + body
    return out + bytes(13)


def text_fbx(records):
    def text(value):
        if isinstance(value, list):
            return f"*{len(value)} {{\na: {','.join(map(str, value))}\n}}"
        return '"' + value.replace("\0\1", "::") + '"' if isinstance(value, str) else str(value)

    return "".join(
        f"{name}: {', '.join(map(text, values))}"
        + (f" {{\n{text_fbx(children)}}}\n" if children else "\n")
        for name, values, *children in records
    )


def write_fbx(nodes, encoding):
    """Each node is its parent's number or None, and its properties. Node n has 2**n triangles."""
    objects, links = [], []
    for n, (parent, properties) in enumerate(nodes):
        model, mesh = (1 << 32) + n, (2 << 32) + n
        points = ("Vertices", [[0.0, 0, n, 1, 0, n, 0, 1, n]])
        faces = ("PolygonVertexIndex", [[0, 1, -3] * 2**n])
        objects.append(("Geometry", [mesh, "g\0\1Geometry", "Mesh"], points, faces))
        rows = [("P", [name, name, "", "A", value]) for name, value in properties.items()]
        table = ("Properties70", [], *rows, ("P", ["Other", "int", "", "", 0]))
        objects.append(("Model", [model, f"n{n}\0\1Model", "Mesh"], table))
        links += [("C", ["OO", mesh, model])]
        links += [("C", ["OO", model, (1 << 32) + parent if parent is not None else 1 << 62])]
    header = ("FBXHeaderExtension", [], ("FBXVersion", [7400]))
    records = [header, ("Objects", [], *objects), ("Connections", [], *links)]
    if encoding == "text":
        Path("nodes.fbx").write_text(text_fbx(records).replace(str(1 << 62), "0"))
    else:
        start = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
        body = binary_fbx(records, len(start)).replace(fbx_value(1 << 62), b"L" + bytes(8))
        Path("nodes.fbx").write_bytes(start + body)


HIDDEN = {"Visibility": 0.0}


@pytest.mark.parametrize("encoding", ["text", "binary"])
@pytest.mark.parametrize(
    ("nodes", "triangles"),
    [
        ([(None, {"Visibility": 1.0}), (None, HIDDEN)], 1),
        ([(None, {}), (0, HIDDEN), (1, {}), (1, {"Visibility Inheritance": 0})], 1 + 8),
        ([(None, HIDDEN), (None, HIDDEN)], 1 + 2),
    ],
)
def test_hidden_fbx_nodes_are_left_out_unless_there_are_no_others(nodes, triangles, encoding):
    write_fbx(nodes, encoding)
    result = info("nodes.fbx")
    assert result.returncode == 0, result.stderr
    [line] = [line for line in result.stdout.splitlines() if line.lower().startswith("triangles")]
    assert int(line.split()[1]) == triangles


@pytest.mark.skipif(
    "PHOTIC_DRACO_LIBRARY:INTERNAL=\n" in CONFIGURATION, reason="built without Draco"
)
def test_draco_reads_more_than_65536_vertices(photic):
    """A flat grid of 260 by 260 vertices, in 258 bytes."""
    report = photic("info", TEST_DATA / "draco" / "grid.gltf").stdout
    assert str(2 * 259**2) in report and "0,0,0 to 259,0,259" in report
