"""Checkpoints of release 0.1.0 always develop, and continue unless their picture has changed.

That release wrote each NAME.checkpoint in OLD, given the arguments in cases.json and OPTIONS.
"""

import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, TEST_DATA, read_picture, run_photic

OLD = TEST_DATA / "checkpoint" / "0.1.0"
CASES = json.loads((OLD / "cases.json").read_text())
OPTIONS = ["--size", "12x10", "--samples", "4", "--device", "reference"]
NO_DRIVERS = {"OCL_ICD_VENDORS": "/nonexistent/"}


@pytest.fixture(autouse=True)
def old_files(scratch_folder):
    shutil.copytree(OLD, ".", dirs_exist_ok=True)


def first_view_in(path):
    """The means of a version 1 file of 12x10 pixels, read as docs/long-renders.md says."""
    data, bands = Path(path).read_bytes(), []
    for start, rows in (56, 8), (56 + 4 + 8 * 12 * 16, 2):
        sums = np.frombuffer(data, "<f4", rows * 12 * 4, start + 4).reshape(rows, 12, 4)
        bands.append(sums / struct.unpack_from("<I", data, start)[0])
    return np.concatenate(bands)


@pytest.mark.parametrize("name", CASES)
def test_an_old_checkpoint_continues_exactly_if_its_picture_is_the_same(refused, name):
    path, case = Path(f"{name}.checkpoint"), CASES[name]
    render = ["render", *case["arguments"], *OPTIONS, "-q"]
    run_photic("develop", path, "-o", "old####.npy", env=NO_DRIVERS)
    old = np.load("old0000.npy")
    assert old.shape[2] == (4 if "--transparent" in render else 3)
    assert np.array_equal(old, first_view_in(path)[..., : old.shape[2]])
    run_photic(*render, "-o", "new####.npy")
    assert np.allclose(np.load("new0000.npy"), old, atol=1e-5) == (case["refusal"] is None)

    more = [*render, "--samples", 6, "--checkpoint", path, "-o", "more####.npy"]
    if case["refusal"]:
        refused(*more, naming=[case["refusal"], "photic develop"])
        assert path.read_bytes() == (OLD / path).read_bytes()
        path.unlink()
        run_photic(*render, "--checkpoint", path, "-o", "new####.npy")
    run_photic(*more)
    run_photic(*render, "--samples", 6, "-o", "whole####.npy")
    np.testing.assert_allclose(np.load("more0000.npy"), np.load("whole0000.npy"), atol=1e-5)


@pytest.mark.parametrize("name", ["jpeg-map.obj", "jpeg-inside.json", "jpeg-sky.json"])
def test_another_decoder_is_no_other_jpeg(refused, name):
    render = ["render", name, "--integrator", "path", *OPTIONS, "--checkpoint", "saved"]
    shutil.copy(Path(name).with_suffix(".checkpoint"), "saved")
    for samples in 6, 8:
        assert "continuing from saved" in run_photic(*render, "--samples", samples).stderr
    if "inside" not in name:
        shutil.copy(Path(name).with_suffix(".checkpoint"), "saved")
        shutil.copy(ROOT / "tests/fuzz/seeds/jpeg/grey.jpg", "noise.jpg")
        refused(*render, naming="another scene")


def test_a_changed_default_depth_is_named(refused):
    saved = ["--checkpoint", "glass-concave.checkpoint"]
    refused("render", "glass-concave.json", *OPTIONS, *saved, naming="--max-depth 5 undoes")


def test_develop_gives_the_last_renders_pictures():
    look = ["--exposure", "-1", "--tonemap", "neutral", "--transparent", "--turntable", 3]
    run_photic("render", "cube.obj", *OPTIONS, *look, "--checkpoint", "c", "-o", "render.png")
    assert "3 of 3 views" in run_photic("develop", "c", "-o", "again.png").stderr
    for view in range(3):
        pictures = [read_picture(f"{stem}.{view:04}.png") for stem in ("render", "again")]
        assert np.array_equal(*pictures)
    run_photic("develop", "c", "--exposure", 0, "-o", "bright.png")
    assert read_picture("bright.0000.png").mean() > read_picture("again.0000.png").mean()


def test_the_views_before_damage_are_saved(refused):
    Path("cut").write_bytes(Path("turntable.checkpoint").read_bytes()[:-100])
    refused("develop", "cut", "-o", "view.png", naming=["cut", "damaged"])
    assert [path.name for path in Path().glob("view*")] == ["view.0000.png"]


def test_develop_refuses_what_it_cannot_do(refused):
    refused("develop", "absent", naming=["absent", "cannot open"])
    refused("develop", "cube.obj", naming="not a photic checkpoint")
    refused("develop", "ao.checkpoint", "-o", "picture.gif", naming="picture.gif")
    Path("ao.checkpoint").rename("ao.npy")
    refused("develop", "ao.npy", "-o", "ao.npy", naming="ao.npy")
    assert Path("ao.npy").read_bytes() == (OLD / "ao.checkpoint").read_bytes()
