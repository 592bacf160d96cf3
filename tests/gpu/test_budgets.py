"""What `./dev gpu` does around the compilers."""

import sys

from conftest import ROOT

sys.path.insert(0, str(ROOT / "tests" / "gpu" / "compilers"))
import check
import programs
import vendors


def test_each_figure_takes_the_first_limit_that_matches():
    table = "a slow * registers=9  # for now\na,b * plain registers=4 spills=0 step=5"
    limits = check.budget(table, "a", "slow", "plain")
    assert limits == {"registers": 9, "spills": 0, "step": 5}
    assert check.budget(table, "b", "slow", "textured") == {}
    over = check.excesses({"registers": 9, "spills": 8}, limits)
    assert list(over) == ["spills 8 > 0", "step was not found"]


def test_the_node_step_is_the_innermost_loop_that_crosses_boxes():
    step = ["LDG.E.128 R4"] * 3 + ["FMNMX R1"] * 8 + ["STL [R2]", "LDL R3", "@P0 BRA `(.L_x_2)"]
    lines = [".L_x_1:", "LDL R0", ".L_x_2:", *step, "LDL R0", "@P1 BRA `(.L_x_1)"]
    listing = "\n".join(line if ":" in line else f"  /*0010*/  {line} ;" for line in lines)
    assert vendors.SASS.node_step(vendors.sass_loops(listing)) == {"step": 14, "step_loads": 1}


def test_the_scenes_bring_out_every_program_and_differ_in_their_features():
    found = [programs.discover(scene, "nvidia", []) for scene in programs.SCENES]
    assert {program.name for scene in found for program in scene} == programs.ENTRIES
    phong = {program.options for scene in found for program in scene if program.name == "phong"}
    assert len(phong) >= len(programs.SCENES)
