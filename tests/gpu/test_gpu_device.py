"""The command on the test device, with the settings that other tests and tools rely on."""

from pathlib import Path

from conftest import SCENES, on_discrete_gpu

RENDER = ("render", SCENES / "sphere.json", "--size", "64x32", "--samples", "1", "-o", "out.npy")


def test_skipped_kernels_are_still_counted_and_kept():
    counts = on_discrete_gpu(*RENDER, skip="kernels", programs=".", vendor="nvidia")
    assert counts["launches"] >= 1 and counts["waits"] >= 1
    assert counts["widest"] >= 64 and counts["bytes_down"] >= 64 * 32 * 12
    assert counts["memory"] == 0 < counts["peak_memory"]
    assert len(list(Path().glob("*.cl"))) == counts["programs"] >= 1
    assert "__kernel" in Path("1.cl").read_text()
    assert "-cl-std=CL1.2" in Path("1.options").read_text()
