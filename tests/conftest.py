"""Fixtures for the tests that drive the built command. Each test runs in its own empty folder."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PHOTIC_BUILD", ROOT / "build")).resolve()
PHOTIC = BUILD / "photic"
SCENES = ROOT / "scenes"
TEST_DATA = ROOT / "tests" / "data"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check_status(result, status=0):
    if "this build cannot use EXR" in result.stderr:
        pytest.skip("built without OpenEXR")
    assert result.returncode == status, f"{result.args}\n{result.stdout}{result.stderr}"


def run_photic(*arguments, status=0, env=None, **run_options):
    """Runs the command with `env` added to the environment, and checks its exit status."""
    result = subprocess.run(
        [PHOTIC, *map(str, arguments)],
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | (env or {}),
        timeout=900,
        check=False,
        **run_options,
    )
    check_status(result, status)
    return result


def on_discrete_gpu(*arguments, **settings):
    """The test device's counts for one command. `units=9` sets DISCRETE_GPU_UNITS, and so on."""
    report = Path("discrete-gpu.json").resolve()
    settings = {"devices": 1, **settings}
    env = {f"DISCRETE_GPU_{name.upper()}": str(value) for name, value in settings.items()}
    env |= {"OCL_ICD_VENDORS": f"{BUILD}/tests/gpu/vendors/", "DISCRETE_GPU_REPORT": str(report)}
    run_photic(*arguments, env=env)
    return json.loads(report.read_text())


@pytest.fixture(scope="session")
def photic():
    return run_photic


@pytest.fixture(scope="session")
def refused():
    """Checks that the command fails with one line that holds each of `naming`."""

    def run(*arguments, naming, status=2, **run_options):
        message = run_photic(*arguments, status=status, **run_options).stderr
        assert len(message.splitlines()) == 1, message
        for text in [naming] if isinstance(naming, str) else naming:
            assert text in message

    return run


@pytest.fixture(scope="session")
def shared_data():
    """The folder of large public models, which the project does not carry."""
    if not os.environ.get("PHOTIC_DATA"):
        pytest.skip("PHOTIC_DATA is not set")
    return Path(os.environ["PHOTIC_DATA"])


def read_picture(path):
    """A file's stored values, as height x width x channels: uint8 or float32, or as NumPy saved."""
    if str(path).endswith(".npy"):
        return np.load(path)
    import OpenImageIO as oiio  # slow to import, and many tests need only NumPy

    straight_alpha = oiio.ImageSpec()
    straight_alpha.attribute("oiio:UnassociatedAlpha", 1)
    file = oiio.ImageInput.open(str(path), straight_alpha)
    assert file, oiio.geterror()
    pixels = file.read_image("uint8" if file.spec().format == oiio.UINT8 else "float")
    assert pixels is not None, file.geterror()
    file.close()
    return pixels


def write_scene(path="scene.json", **keys):
    Path(path).write_text(json.dumps(keys))
    return path
