"""Each folder of data/cases holds an awkward input and a twin that must give the same result.

Its case.json has the arguments of both, how they are compared, and why they should agree.
data/cases/failing.txt names the cases that are known to fail, one a line.
"""

import json

import numpy as np
import pytest
from conftest import TEST_DATA

CASES = TEST_DATA / "cases"
FAILING = (CASES / "failing.txt").read_text().split()


def levels(linear):
    v = np.clip(linear, 0, 1)
    return 255 * np.where(v <= 0.0031308, 12.92 * v, 1.055 * v ** (1 / 2.4) - 0.055)


def check_hits(got, want, case):
    np.testing.assert_allclose(got["t"].ravel(), want["t"].ravel(), rtol=1e-5, atol=1e-8)


def check_coverage(got, want, case):
    assert got[..., 3].mean() >= want[..., 3].mean() / 2


def check_mean(got, want, case):
    assert got.mean() == pytest.approx(want.mean(), rel=0.05)


def check_picture(got, want, case):
    error = np.abs(levels(got) - levels(want)).max(axis=2)
    assert (error > case.get("levels", 4)).mean() <= 0.005


CHECKS = {
    "hits": check_hits,
    "coverage": check_coverage,
    "mean": check_mean,
    "picture": check_picture,
}


def cases():
    for name in sorted(path.parent.name for path in CASES.glob("*/case.json")):
        marks = pytest.mark.xfail(name in FAILING, reason="listed in failing.txt", strict=True)
        yield pytest.param(name, marks=marks)


@pytest.mark.parametrize("name", cases())
def test_input_matches_twin(photic, tmp_path, name):
    case = json.loads((CASES / name / "case.json").read_text())
    results = []
    for side in ("input", "twin"):
        output = tmp_path / f"{side}.npy"
        photic(*case[side], "-o", output, cwd=CASES / name)
        results.append(np.load(output))
    CHECKS[case.get("kind", "picture")](*results, case)
