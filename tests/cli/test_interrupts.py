"""The progress bar, and what SIGINT and SIGTERM leave behind."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import PHOTIC

RENDER = ["render", "--device", "reference", "--size", "16x12", "-o", "a.npy"]
ENDLESS = ["--samples", "1000000"]


def interrupt(*arguments, signal_number=signal.SIGINT):
    """Signals the command once its terminal shows the time left. Gives its last line."""
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen([PHOTIC, *RENDER, *arguments], stderr=terminal, env=environment)
    os.close(terminal)
    try:
        shown = b""
        while not re.search(rb"\[[#.]+\] +\d+% .* left", shown):
            shown += os.read(screen, 4096)
        process.send_signal(signal_number)
        process.send_signal(signal_number)  # as timeout and mpirun do
        while not shown.endswith(b"\n"):
            shown += os.read(screen, 4096)
        assert process.wait(60) == 130
    finally:
        process.kill()
        os.close(screen)
    return shown.decode().split("\x1b[K")[-1]


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_the_samples_done(photic, signal_number):
    message = interrupt(*ENDLESS, signal_number=signal_number)
    assert re.search(r"interrupted.* a\.npy has [1-9]\d* of 1000000 samples", message)
    photic(*RENDER, "--samples", 256, "-o", "whole.npy")
    assert np.load("a.npy").mean() == pytest.approx(np.load("whole.npy").mean(), 0.02)


def test_an_interrupt_keeps_a_finished_picture():
    Path("a.npy").write_text("finished")
    message = interrupt(*ENDLESS, "--pass", "depth")
    assert "a.partial.npy" in message
    assert Path("a.npy").read_text() == "finished"
    assert sorted(os.listdir()) == ["a.depth.npy", "a.npy", "a.partial.npy"]
    assert np.load("a.partial.npy").any()

    os.remove("a.partial.npy")
    assert "continues from saved" in interrupt(*ENDLESS, "--checkpoint", "saved")
    assert Path("a.npy").read_text() == "finished"
    assert sorted(os.listdir()) == ["a.depth.npy", "a.npy", "saved"]


def test_an_interrupt_writes_every_finished_view():
    message = interrupt("--samples", "64", "--turntable", "9000")
    finished = int(re.search(r"after (\d+) of 9000 views", message)[1])
    assert finished > 0
    for view in range(finished):
        assert np.load(f"a.{view:04}.npy").shape == (12, 16, 3)
    assert len(os.listdir()) <= finished + 1


def test_a_signal_does_not_wait_for_the_compiler(tmp_path):
    command = [PHOTIC, "render", "--integrator", "path", "--size", "8x8", "-o", "a.png"]
    environment = os.environ | {"PHOTIC_CACHE_DIR": str(tmp_path / "cold")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        assert any(b"compiling" in line for line in process.stderr)
        process.terminate()
        assert process.wait(60) == 130
    assert os.listdir() == ["cold"]


def test_a_signal_ends_a_run_whose_output_nobody_reads():
    os.mkfifo("a.npy")
    command = [PHOTIC, *RENDER, "--size", "256x256", "--samples", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, open("a.npy", "rb") as pipe:
        pipe.read(1)
        process.terminate()
        assert process.wait(60) == 130
        assert b"no time to save" in process.stderr.read()


RESCUED = ["--checkpoint-interval", "0.01"]


def test_a_picture_that_cannot_be_saved_in_time_leaves_a_rescue_file(photic):
    os.mkfifo("a.npy")
    with subprocess.Popen([PHOTIC, *RENDER, *ENDLESS, *RESCUED], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not Path("a.npy.rescue").exists():
            time.sleep(0.01)
        process.terminate()
        assert process.wait(60) == 130
        assert b".rescue" in process.stderr.read()
    photic("develop", "a.npy.rescue", "-o", "rescued.npy")
    assert np.load("rescued.npy").any()
    resumed = photic(*RENDER, "--samples", 4, "--checkpoint", "a.npy.rescue", "-o", "b.npy")
    assert "continuing from a.npy.rescue" in resumed.stderr


def test_a_rescue_file_stays_while_a_view_is_still_being_written():
    os.mkfifo("a.0001.npy")
    options = ["--size", "256x256", "--samples", "4", "--turntable", "2"]
    command = [PHOTIC, *RENDER, *options, "--checkpoint-interval", "1e-9"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE) as process,
        open("a.0001.npy", "rb") as pipe,
    ):
        pipe.read(1)
        process.terminate()
        assert process.wait(60) == 130
    assert list(Path().glob("*.rescue"))


def test_a_rescue_file_goes_once_its_picture_is_saved(photic):
    photic(*RENDER, "--samples", 300, "--turntable", 2, "--checkpoint-interval", 1e-9)
    interrupt(*ENDLESS, *RESCUED)
    assert sorted(os.listdir()) == ["a.0000.npy", "a.0001.npy", "a.npy"]
    Path("a.npy.rescue").write_text("of an earlier render")
    again = photic(*RENDER, "--samples", 300, "--checkpoint-interval", 1e-9)
    assert "a.npy.rescue is left from an earlier render" in again.stderr
    assert [path.read_bytes() for path in Path().glob("*.rescue")] == [b"of an earlier render"]


def test_a_signal_stops_the_denoiser_and_saves_the_noisy_picture(tmp_path):
    """The helper here says that it is ready, takes its picture and never answers."""
    os.mkfifo("started")
    helper = tmp_path / "helper"
    helper.write_text("#!/bin/sh\nhead -c 16 /dev/zero >&0\nhead -c 1 >started\nexec cat\n")
    helper.chmod(0o700)
    Path("a.npy").write_text("finished")
    command = [PHOTIC, *RENDER, "--samples", "4", "--denoise"]
    environment = os.environ | {"PHOTIC_HELPER": str(helper)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        Path("started").read_bytes()
        process.terminate()
        assert process.wait(60) == 130
        assert b"4 of 4 samples, without denoising" in process.stderr.read()
    assert np.load("a.partial.npy").any() and Path("a.npy").read_text() == "finished"


def test_a_time_limit_serves_every_view_and_says_so(photic):
    result = photic(*RENDER, *ENDLESS, "--turntable", 3, "--time-limit", 0.2)
    assert re.fullmatch(r".*\(3 views\).* of 1000000 samples at the time limit.*\n", result.stderr)
    assert sorted(os.listdir()) == ["a.0000.npy", "a.0001.npy", "a.0002.npy"]
    assert np.load("a.0000.npy").any()
