"""A colour map's range, through the command, a scene file and Python."""

from pathlib import Path

import numpy as np
import photic
import pytest
from conftest import run_photic, write_scene

CAMERA = {"eye": [2, 0, 9], "target": [2, 0, 0], "height": 1}
VIOLET, TEAL, YELLOW, GREY = [68, 1, 84], [33, 144, 140], [253, 231, 37], [160] * 3


def srgb(albedo):
    levels = np.where(albedo < 0.0031308, 12.92 * albedo, 1.055 * albedo ** (1 / 2.4) - 0.055)
    return np.round(255 * levels)[0, :, :3].tolist()


def test_a_given_range_sets_the_ends_of_the_map():
    rows = enumerate(["-50", "10", "15", "99", "n/a"])
    Path("a.csv").write_text("x,y,z,t\n" + "".join(f"{x},0,0,{t}\n" for x, t in rows))
    model = {"type": "model", "file": "a.csv", "radius": 0.4, "color_by": "t"}
    scene = write_scene(camera=CAMERA, objects=[model | {"color_range": [20, 10]}])
    render = "render", scene, "--size", "5x1", "--device", "reference", "--pass", "albedo=a.npy"
    run_photic(*render)
    assert srgb(np.load("a.npy")) == [YELLOW, YELLOW, TEAL, VIOLET, GREY]

    expected = [VIOLET, VIOLET, TEAL, YELLOW, GREY]
    notice = "from 10 (violet) to 20 (yellow), which cuts its range of -50 to 99; values that are "
    assert (
        notice + "no number are grey (1 of 5)"
        in run_photic(*render, "--color-range", "10,20").stderr
    )
    assert srgb(np.load("a.npy")) == expected
    with pytest.warns(Warning, match="from 10"):
        loaded = photic.load(scene, device="reference", color_range=(10, 20))
    assert srgb(loaded.render(size=(5, 1), passes=["albedo"]).albedo) == expected
    with pytest.raises(photic.Error, match="two finite numbers that differ"):
        photic.load(scene, device="reference", color_range=(3, 3))
    assert "range changes nothing" in run_photic("info", "a.csv", "--color-range", "1,2").stderr
