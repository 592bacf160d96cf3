"""photic view, driven with xdotool in a real window on a private Xvfb display."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import PHOTIC, read_picture, run_photic, write_scene

DEVICE = ["--device", "reference"]
SIZE = ["--size", "160x120"]
PATIENCE_SECONDS = 60


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return result


def two_balls(**camera):
    return write_scene(
        camera={"eye": [0, 0, 10], "target": [0, 0, 0]} | camera,
        materials={"red": {"diffuse": [0.8, 0.1, 0.1]}},
        objects=[
            {"type": "sphere", "center": [0, 0, 0], "radius": 1},
            {"type": "sphere", "center": [2, 1, 0], "radius": 0.5, "material": "red"},
        ],
    )


@pytest.fixture(scope="module", autouse=True)
def viewer_is_built():
    message = subprocess.run([PHOTIC, "view", "/"], capture_output=True, text=True, check=False)
    if "built without" in message.stderr:
        pytest.skip("built without SDL2")


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    """The display's environment, and the file in which Xvfb keeps its pixels."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    folder = tmp_path_factory.mktemp("screen")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-fbdir", folder]
    with subprocess.Popen([*command, "-screen", "0", "400x300x24"], stdout=subprocess.PIPE) as xvfb:
        display = ":" + xvfb.stdout.readline().decode().strip()
        yield os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}, folder / "Xvfb_screen0"
        xvfb.terminate()


class Viewer:
    def __init__(self, screen, *arguments):
        self.env, self.pixel_file = screen
        self.arguments = [*arguments, *SIZE, *DEVICE]

    def __enter__(self):
        command = [PHOTIC, "view", *self.arguments]
        self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, text=True)
        self.window = wait_for(lambda: self.send("search", "--name", "samples - photic"))
        self.send("windowmove", self.window, 0, 0, "mousemove", 80, 60, "windowfocus", self.window)
        return self

    def __exit__(self, failure, *details):
        with self.process:
            try:
                if not failure:
                    self.send("key", "q")
                    assert self.process.wait(PATIENCE_SECONDS) == 0
            finally:
                self.process.kill()

    def send(self, *words):
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        return done.stdout.strip()

    def drag(self, button, right, down):
        self.send("mousemove", 80, 60, "mousedown", button, "mousemove", 80 + right, 60 + down)
        self.send("mouseup", button)

    def camera_options(self):
        self.send("key", "c")
        return self.process.stdout.readline().split()

    def option(self, name):
        words = self.camera_options()
        return [float(number) for number in words[words.index(name) + 1].split(",")]

    def wait_for_title(self, text):
        wait_for(lambda: text in self.send("getwindowname", self.window))

    def shows(self, picture):
        pixels = np.frombuffer(self.pixel_file.read_bytes()[-400 * 300 * 4 :], np.uint8)
        height, width = picture.shape[:2]
        return np.array_equal(pixels.reshape(300, 400, 4)[:height, :width, 2::-1], picture)


def rendered(*arguments):
    run_photic("render", *arguments, *DEVICE, "-o", "expected.png")
    return read_picture("expected.png")[..., :3]


def test_the_mouse_orbits_pans_and_zooms(screen):
    with Viewer(screen, two_balls(fov=90)) as viewer:
        viewer.drag(1, 60, 20)  # the window's height is half a turn
        assert viewer.option("--eye") == pytest.approx([-(75**0.5), 5, 0], abs=1e-6)
        viewer.send("key", "r", "click", 4)
        assert viewer.option("--eye") == pytest.approx([0, 0, 8.5])
        viewer.send("key", "r")
        viewer.drag(3, 30, -12)  # the window is 20 units high at the target
        assert viewer.option("--target") == pytest.approx([-5, -2, 0])
        viewer.send("key", "f")
        assert viewer.option("--target")[0] > 0


@pytest.mark.parametrize("lens", [{"fov": 30}, {"height": 5}])
def test_the_window_shows_what_the_printed_options_render(screen, lens):
    scene = two_balls(**lens)
    with Viewer(screen, scene) as viewer:
        viewer.send("key", "Left", "Up", "minus", "windowsize", viewer.window, 200, 100)
        wait_for(lambda: "200x100" in viewer.camera_options())
        expected = rendered(scene, *viewer.camera_options())
        assert not np.array_equal(expected, rendered(scene, "--size", "200x100"))
        wait_for(lambda: viewer.shows(expected))


def test_edges_come_and_go(screen):
    scene = two_balls()
    lined, plain = rendered(scene, *SIZE, "--edges"), rendered(scene, *SIZE)
    with Viewer(screen, scene, "--edges") as viewer:
        wait_for(lambda: viewer.shows(lined))
        viewer.send("key", "e")
        wait_for(lambda: viewer.shows(plain))


def test_integrators_refine_and_saving_spares_earlier_pictures(screen):
    scene = two_balls()
    Path("shot.png").write_text("earlier work")
    with Viewer(screen, scene, "--samples", "6", "-o", "shot.png") as viewer:
        viewer.send("key", "3")
        viewer.wait_for_title("path, 6 of 6 samples")
        viewer.send("key", "s")
        wait_for(Path("shot.2.png").exists)
        viewer.send("key", "2", "s")  # quitting at once must not lose this one
    assert Path("shot.png").read_text() == "earlier work"
    expected = rendered(scene, *SIZE, "--samples", "6", "--integrator", "path")
    assert np.array_equal(read_picture("shot.2.png")[..., :3], expected)
    assert read_picture("shot.3.png").shape[:2] == (120, 160)


def test_without_a_display_it_says_so(refused, monkeypatch):
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"]:
        monkeypatch.delenv(name, raising=False)
    refused("view", two_balls(), *DEVICE, naming="no display", status=3)
    refused("view", "scene.json", *DEVICE, "-o", "shot.gif", naming="shot.gif")
