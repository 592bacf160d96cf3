"""photic render FILE... --output-dir FOLDER"""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PHOTIC, SCENES

SMALL = ("--size", "48x32")


def wedge(path, height=1):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"v 0 0 0\nv 1 0 0\nv 0 {height} 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\n")
    return path


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_each_picture_is_the_one_that_the_file_gives_alone(photic):
    files = [wedge(f"in/{i}.obj", 1 + i) for i in range(6)]
    files += [SCENES / "sphere.json", wedge("in/a####.obj")]
    done = photic("render", *files, *SMALL, "--output-dir", "new/out/", "--stats", "-")
    assert done.stderr.count("wrote new/out/") == len(files)
    rays = 0
    for file in files:
        alone = photic("render", file, *SMALL, "-o", "alone.png", "--stats", "-")
        rays += json.loads(alone.stdout)["rays"]["camera"]
        picture = Path("new/out", Path(file).name + ".png")
        assert picture.read_bytes() == Path("alone.png").read_bytes()
    assert json.loads(done.stdout)["rays"]["camera"] == rays


def test_bad_files_are_reported_and_the_rest_go_on(photic):
    Path("cut.obj").write_text("v 0 0 0\nf 1 2 3\n")
    Path("notes.doc").write_text("text")
    Path("out/blocked.obj.png").mkdir(parents=True)
    bad = ["gone.stl", "cut.obj", "notes.doc", wedge("other/a.obj", 5), wedge("blocked.obj")]
    files = [bad[0], wedge("a.obj"), *bad[1:], wedge("b.obj")]
    lines = photic("render", *files, *SMALL, "-q", "--output-dir", "out", status=2).stderr
    *reports, last = lines.splitlines()
    assert [sum(file in line for line in reports) for file in bad] == [1] * len(bad)
    assert "5 of 7 files" in last
    assert names("out") == ["a.obj.png", "b.obj.png", "blocked.obj.png"]
    assert Path("out/a.obj.png").read_bytes() == Path("out/b.obj.png").read_bytes()


def test_views_and_passes_are_named_after_the_picture(photic):
    options = ("--turntable", 2, "--pass", "depth", "--output-dir", "out")
    photic("render", wedge("a.obj"), wedge("b.obj"), *SMALL, *options)
    ends = ("depth.npy", "png")
    assert names("out") == [f"{n}.obj.000{v}.{end}" for n in "ab" for v in "01" for end in ends]


def test_a_missing_device_is_reported_once(photic):
    files = [wedge(f"{i}.obj") for i in range(20)]
    done = photic("render", *files, "--device", 99, "--output-dir", "out", status=3)
    assert len(done.stderr.splitlines()) == 2


@pytest.mark.parametrize("option", ["-oa.png", "--checkpoint=c", "--cameras=c", "--pass=uv=a.npy"])
def test_an_option_that_names_one_file_is_refused(refused, option):
    refused("render", wedge("a.obj"), option, "--output-dir", "out", naming="--output-dir")


def test_bad_usage(refused):
    refused("render", wedge("a.obj"), wedge("b.obj"), naming=["'b.obj'", "--output-dir"])
    refused("render", "--output-dir", "out", naming="needs files")
    refused("render", "a.obj", "--output-dir", "b.obj", naming="b.obj: cannot make the folder")
    refused("render", "a.obj", "b.obj", "--output-dir", "out", "--stats", "b.obj", naming="input")


def test_an_interrupt_keeps_what_is_done_and_begins_no_more():
    slow = json.loads((SCENES / "sphere.json").read_text()) | {"render": {"samples": 2**20}}
    Path("slow.json").write_text(json.dumps(slow))
    files = [wedge("a.obj"), "slow.json", wedge("b.obj")]
    command = [PHOTIC, "render", *files, "--size", "256x256", "--output-dir", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("wrote out/a.obj.png" in line for line in process.stderr)
        time.sleep(0.3)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=60) == 130
    assert "b.obj.png" not in names("out")
