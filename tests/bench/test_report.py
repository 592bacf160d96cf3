"""The folder that `./dev pack` makes runs by itself, and its report goes on past a failure."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PHOTIC, ROOT

# Nothing that leads back to the checkout or to the data.
BARE = {name: value for name, value in os.environ.items() if not name.startswith("PHOTIC_")} | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    """Of the command alone, since the benchmarks' programs are not part of a normal build."""
    build, folder = tmp_path_factory.mktemp("build"), tmp_path_factory.mktemp("pack")
    (build / "photic").symlink_to(PHOTIC)
    command = [sys.executable, "-B", ROOT / "tests/bench/pack.py", folder]
    subprocess.run(command, env=BARE | {"PHOTIC_BUILD": str(build)}, check=True)
    return folder


def report(pack, *arguments):
    command = [pack / "report", *arguments]
    return subprocess.run(command, env=BARE, capture_output=True, text=True, check=False)


def summary():
    rows = Path("photic-report.txt").read_text().split("== Summary\n")[1].splitlines()
    return {row.split()[0]: row.split(" s  ")[1] for row in rows}


def test_it_holds_the_library_and_leaves_the_loader_to_the_other_machine(pack):
    assert report(pack, "--keep", "kept", "devices").returncode == 0
    assert summary() == {"devices": "done"}
    assert list(Path("kept/lib").glob("libphotic.so*"))
    assert not list(Path("kept/lib").glob("libOpenCL*"))


def test_it_names_its_rows_and_refuses_others(pack):
    assert {"verify-gpu4", "rays-cpu", "views"} <= set(report(pack, "--list").stdout.split())
    refused = report(pack, "ray")
    assert refused.returncode == 2 and "No row is named ray" in refused.stdout


def test_it_goes_on_past_a_failure(pack):
    assert report(pack, "--device", "99", "devices", "verify-cpu", "shading").returncode == 1
    outcomes = [outcome.split()[0] for outcome in summary().values()]
    assert outcomes == ["done", "FAILED", "FAILED"]
