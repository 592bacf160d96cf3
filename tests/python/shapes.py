"""What the tests of the Python package share."""

import subprocess
import sys
import textwrap

import numpy as np
from numpy.typing import NDArray

SQUARE = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
SQUARE_FACES = np.array([[0, 1, 2], [0, 2, 3]])
# From -1 to 1, with its faces turned outward.
CUBE = np.array([[x, y, z] for x in (-1.0, 1) for y in (-1, 1) for z in (-1, 1)])
_SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
CUBE_FACES = np.array([[side[0], side[i], side[i + 1]] for side in _SIDES for i in (1, 2)])


def moved(x: float = 0, y: float = 0, z: float = 0) -> NDArray[np.float64]:
    pose = np.eye(4)
    pose[:3, 3] = x, y, z
    return pose


def run_script(text: str, environment: dict[str, str] | None = None) -> tuple[str, str]:
    """The output and messages of a new interpreter, which must end well."""
    with open("script.py", "w") as file:
        file.write(textwrap.dedent(text))
    command = [sys.executable, "script.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout, done.stderr
