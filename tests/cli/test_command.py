"""The command line: help, bad usage, exit statuses, file names and what it reports."""

import json
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, PHOTIC, ROOT, SCENES, TEST_DATA, read_picture, write_scene

COMMANDS = ["render", "develop", "verify", "compare", "info", "devices", "trace", "view"]
SMALL = ["--device", "reference", "--size", "32x24"]
SPHERE = SCENES / "sphere.json"
MODEL = TEST_DATA / "ordinary-files" / "plain.obj"
BALL = {"type": "sphere", "center": [0, 0, 0], "radius": 1}


def files():
    return sorted(os.listdir())


def complete(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _photic; echo ${COMPREPLY[*]}'
    command = ["bash", "-c", script, BUILD / "photic.bash", "photic", *words]
    return subprocess.check_output(command, text=True).split()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_manual_completion_and_docs_agree(photic, command):
    assert f"  {command} " in photic("--help").stdout
    text = photic(command, "--help").stdout
    assert max(map(len, text.splitlines())) <= 80
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)
    assert options == complete(command, "-")
    manual = (BUILD / "photic.1").read_text().replace("\\-", "-")
    docs = (ROOT / "docs" / "command-line.md").read_text()
    for option in options:
        assert option + "\\fR" in manual
        assert re.search(option + "[ `]", docs), f"docs/command-line.md lacks {option}"


def test_version_and_completed_values(photic):
    assert re.fullmatch(r"photic \d+\.\d+\.\d+\n", photic("--version").stdout)
    assert complete("render", "--integrator", "p") == ["phong", "path"]
    assert complete("") == [*COMMANDS, "--help", "--version"]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--size", "64"),
        ("--size", "0x64"),
        ("--size", "64x64x3"),
        ("--size", "4294967297x1"),
        ("--samples", "0"),
        ("--samples", "-1"),
        ("--samples", "2.5"),
        ("--samples", "8k"),
        ("--samples", "1048577"),
        ("--max-depth", "1025"),
        ("--seed", ""),
        ("--fov", "nan"),
        ("--fov", "0"),
        ("--exposure", "1e999"),
        ("--exposure", "1,5"),
        ("--eye", "1,2"),
        ("--eye", "1,2,3,"),
        ("--eye", "1,inf,3"),
        ("--background", "1,-1,1"),
        ("--integrator", "pat"),
        ("--pass", "colour"),
        ("--pass", "depth="),
        ("--output", ""),
    ],
)
def test_a_bad_value_is_named(refused, option, value):
    refused("render", option, value, naming=[option, f"'{value}'"])


@pytest.mark.parametrize(
    ("arguments", "naming"),
    [
        (["paint"], "paint"),
        (["render", "--sampels", "4"], "did you mean --samples"),
        (["render", "-x"], "-x"),
        (["render", "--size"], "--size needs"),
        (["render", "--floor=yes"], "--floor takes no"),
        (["render", "a.obj", "b.obj"], ["b.obj", "one scene"]),
        (["info"], "SCENE"),
        (["info", SPHERE, "--samples", "4"], "--samples"),
        (["compare", "a.png"], "A B"),
        (["render", "absent.obj", *SMALL], "absent.obj"),
        (["render", *SMALL, "--eye", "1,2,3", "--target", "1,2,3"], "target"),
        (["render", *SMALL, "--fov", "180"], "fov"),
        (["render", *SMALL, "--size", "100000x100000"], "100000"),
        (["render", *SMALL, "--device", "fastest"], "fastest"),
        (["render", *SMALL, "-o", "a.gif"], "a.gif"),
        (["render", *SMALL, "--pass", "depth=a.hdr"], "a.hdr"),
    ],
)
def test_bad_usage_gets_one_line_and_no_file(refused, arguments, naming):
    refused(*arguments, naming=naming)
    assert files() == []


@pytest.mark.parametrize("option", ["--output=", "--stats=", "--cameras=", "--pass=uv="])
def test_an_unwritable_path_is_reported_before_rendering(refused, option):
    endless = ["--device", "reference", "--samples", "1000000"]
    refused("render", *endless, option + "absent/a.png", naming="absent/a.png: cannot write")
    assert files() == []


def test_system_failures_give_status_3(refused):
    refused("render", "--device", "99", naming="99", status=3)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    for name in ["a.0000.png", "a.0001.png"]:
        Path(name).write_text("old")
    command = ["render", *SMALL, "--turntable", 2, "-o", "a.png"]
    refused(*command, naming="cannot write", status=3, preexec_fn=limit_files)
    assert [Path(name).read_text() for name in files()] == ["old", "old"]
    with open("/dev/full", "w") as full:
        assert subprocess.run([PHOTIC, "info", SPHERE], stdout=full, check=False).returncode == 3


def test_an_output_may_be_neither_an_input_nor_another_output(photic, refused):
    photic("render", *SMALL, "-o", "wood.png")
    texture = Path("wood.png").read_bytes()
    materials = {"wood": {"diffuse_texture": "wood.png"}}
    scene = write_scene(materials=materials, objects=[BALL | {"material": "wood"}])
    os.symlink("wood.png", "link.png")
    shutil.copy("wood.png", "sky.0001.png")
    for arguments in [
        ["-o", "wood.png"],
        ["-o", "link.png"],
        ["--pass", "normal=./wood.png"],
        ["--stats", scene],
        ["--checkpoint", scene],
        ["--environment", "sky.0001.png", "--turntable", 2, "-o", "sky.png"],
    ]:
        refused("render", scene, *SMALL, *arguments, naming="also an input")
    scene = write_scene(background={"file": "wood.png"}, objects=[BALL])
    refused("render", scene, "--environment", "sky.0001.png", "-o", "wood.png", naming="an input")
    refused("render", *SMALL, "-o", "a.npy", "--pass", "depth=./a.npy", naming="two outputs")
    assert Path("wood.png").read_bytes() == texture


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ([], ["cornell.render.png"]),
        ([MODEL, "--pass", "uv"], ["plain.render.png", "plain.render.uv.npy"]),
        (["-o", "%s%n#1.png"], ["%s%n#1.png"]),
        (["-o", "a####.png"], ["a0000.png"]),
        (["--turntable", 2, "-o", "%d-#####.png"], ["%d-00000.png", "%d-00001.png"]),
        (
            ["--turntable", 2, "-o", "a.exr", "--pass", "uv", "--pass", "depth=d####.pfm"],
            ["a.0000.exr", "a.0001.exr", "d0000.pfm", "d0001.pfm"],
        ),
    ],
)
def test_file_names(photic, arguments, names):
    result = photic("render", *SMALL, *arguments)
    assert files() == names
    assert result.stdout == ""
    assert re.fullmatch(f"photic: wrote {re.escape(names[0])}.*32x24.*\n", result.stderr)


def test_options_override_the_scene_and_the_last_wins(photic):
    losers = ["--size", "8x8", "--background", "1,1,1", "--environment", "absent.hdr"]
    result = photic("render", *losers, *SMALL, "--background", "0,0.5,1", "-qo", "a.png", SPHERE)
    assert result.stderr == ""
    picture = read_picture("a.png")
    assert picture.shape == (24, 32, 3)
    assert (list(picture[0, 0]), list(picture[12, 16])) == ([0, 128, 255], [255, 0, 0])


@pytest.mark.parametrize(
    "option",
    [
        ["--samples", 2],
        ["--max-depth", 1],
        ["--seed", 1],
        ["--ao-distance", 0.1],
        ["--no-shadows"],
        ["--floor"],
        ["--aperture", 0.3],
        ["--focus", 2],
        ["--integrator", "phong"],
    ],
)
def test_each_setting_reaches_the_picture(photic, option):
    mirror = {"type": "sphere", "center": [1, 1, 1], "radius": 0.6, "material": "mirror"}
    scene = write_scene(materials={"mirror": {"reflection": [1, 1, 1]}}, objects=[BALL, mirror])
    command = ["render", scene, *SMALL, "--integrator", "ao", "--samples", 3, "--aperture", 0.1]
    photic(*command, "-o", "a.npy")
    photic(*command, *option, "-o", "b.npy")
    assert not np.array_equal(np.load("a.npy"), np.load("b.npy"))


def test_a_scene_that_phong_leaves_dark_says_why(photic):
    scene = write_scene(objects=[BALL], lights=[], render={"integrator": "path", "samples": 1})
    notice = '"lights" is empty'
    assert notice in photic("render", scene, *SMALL, "--integrator", "phong").stderr
    assert notice not in photic("render", scene, *SMALL).stderr


@pytest.mark.parametrize("scene", sorted(SCENES.glob("*.json")), ids=lambda scene: scene.name)
def test_every_example_is_lit_under_phong(photic, scene):
    photic("render", scene, *SMALL, "--integrator", "phong", "--samples", 1, "-o", "a.npy")
    assert np.load("a.npy").max(axis=2).mean() > 0.03


def test_stats_count_this_run(photic):
    photic("render", SPHERE, "--size", "32x24", "--samples", 2, "--stats", "stats.json")
    stats = json.loads(Path("stats.json").read_text())
    devices = json.loads(photic("devices", "--json").stdout)
    assert [device["name"] in stats["device"] for device in devices if device["default"]] == [True]
    assert stats["rays"] == {"camera": 32 * 24 * 2, "secondary": 0, "shadow": 0}
    for stage in ["load", "build", "compile", "upload", "render", "write"]:
        assert 0 <= stats["seconds"][stage] < stats["seconds"]["total"]
    assert json.loads(photic("render", MODEL, *SMALL, "--stats", "-").stdout)["rays"]["shadow"] > 0


def test_info_counts_instances(photic):
    prism = {"type": "model", "file": str(MODEL), "name": "prism"}
    far_ball = BALL | {"radius": 50, "center": [1, 2, 3]}
    scene = write_scene(objects=[prism, prism | {"transform": {"scale": 2}}, far_ball])
    info = json.loads(photic("info", scene, "--json").stdout)
    assert (info["triangles"], info["stored_triangles"], info["spheres"]) == (40, 20, 1)
    assert info["bounds"] == [[-49, -48, -47], [51, 52, 53]]
    assert info["memory"]["total"] >= info["memory"]["geometry"] > 20 * 36
    text = photic("info", scene).stdout
    assert re.search(r"triangles +40 \(20 stored\)", text)
    assert "prism" in text


def test_info_gives_valid_json_for_any_name(photic):
    Path("a.obj").write_bytes(b'o caf\xe9 "%s"\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n')
    assert json.loads(photic("info", "a.obj", "--json").stdout)["names"]["objects"] == ['caf? "%s"']


@pytest.mark.parametrize("views", [[], ["--turntable", 3]])
@pytest.mark.parametrize("size", ["48x48", "36x64", "64x36"])
def test_automatic_framing_holds_the_whole_shadow(photic, size, views):
    tall = {"type": "model", "file": str(MODEL), "transform": {"scale": [1, 2, 1]}}
    scene = write_scene(objects=[tall])
    shot = ["--floor", "--transparent", "--device", "reference", "--size", size, *views]
    photic("render", scene, *shot, "-o", "shot.npy")
    for path in Path().glob("shot*.npy"):
        alpha = read_picture(path)[..., 3]
        assert ((alpha > 0.8) & (alpha < 0.9)).any(), "there is a shadow"
        assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 0.1


def test_the_limits_on_textures_and_nesting_name_the_file(photic, refused):
    photic("render", SPHERE, *SMALL, "--size", "32769x1", "--samples", 1, "-o", "wide.png")
    materials = {"wide": {"diffuse_texture": "wide.png"}}
    scene = write_scene(materials=materials, objects=[BALL | {"material": "wide"}])
    refused("info", scene, naming=["scene.json: wide.png", "32768"])
    Path("deep.json").write_text('{"objects": ' + "[" * 3000 + "]" * 3000 + "}")
    refused("info", "deep.json", naming=["deep.json:1:", "depth"])
