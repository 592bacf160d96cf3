"""The package among threads, signals, worker processes and the interpreter's exit."""

import os
import pty
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import photic
import pytest
from shapes import CUBE, CUBE_FACES, moved, run_script

# Indented as the scripts below are.
BALL = """
        import photic
        def ball(device="auto"):
            scene = photic.Scene(device, size=(64, 64), samples=1)
            scene.add_spheres([0, 0, 0], 1)
            return scene
        ENDLESS = {"samples": 2**20, "size": (512, 512)}
"""


def test_importing_starts_no_driver_and_no_thread():
    script = """
        import numpy, os
        before = dict(os.environ), len(os.listdir("/proc/self/task"))
        import photic
        photic.Scene().add_spheres([0, 0, 0], 1, material=photic.PBR())
        assert before == (dict(os.environ), len(os.listdir("/proc/self/task")))
        print(open("/proc/self/maps").read())
    """
    libraries, _ = run_script(script)
    assert "libphotic" in libraries and "pocl" not in libraries and "discrete" not in libraries


def test_without_a_driver_the_reference_renders_and_says_how_to_get_one(tmp_path):
    script = BALL + "        print(ball().render(passes='object').object.max())"
    output, messages = run_script(script, os.environ | {"OCL_ICD_VENDORS": str(tmp_path)})
    assert output == "0\n" and messages.count("Notice") == 1 and "pocl-opencl-icd" in messages


def test_ctrl_c_ends_a_render_that_shows_progress_and_the_scene_lives_on():
    script = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        scene = ball()
        try:
            scene.render(**ENDLESS)
        except KeyboardInterrupt:
            scene.objects[0].visible = False
            print(scene.render(passes="object").object.max())
    """
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "if True:" + BALL + script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs) as process:
        try:
            shown = b""
            while b"s left" not in shown:
                assert select.select([ours], [], [], 120)[0], shown
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0] == b"-1\n" and process.returncode == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_other_threads_run_during_a_render():
    scene = photic.Scene("reference")
    scene.add_mesh(CUBE, CUBE_FACES)
    settings = {"size": (64, 64), "samples": 2**20, "time_limit": 0.5}
    thread = threading.Thread(target=scene.render, kwargs=settings)
    thread.start()
    turns = 0
    while thread.is_alive():
        turns += 1
        thread.join(0.001)
    assert turns > 20  # progress is reported about 3 times, which would be the only other chances


def test_threads_take_turns_on_one_scene():
    scene = photic.Scene(size=(8, 8), samples=1)
    scene.add_mesh(CUBE, CUBE_FACES)

    def work(place):
        for _ in range(5):
            cube = scene.add_mesh(CUBE, CUBE_FACES, pose=moved(x=place))
            assert scene.cast_rays([place, 0.5, 5], [0, 0, -1]).object == cube.id
            assert np.isfinite(scene.render().color).all()
            scene.remove(cube)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [3, 6, 9, 12]))
    assert len(scene.objects) == 1


def test_the_interpreter_may_end_at_any_point():
    script = """
        import atexit, gc, threading, time
        scene = ball()
        scene.render()
        circle = [scene, scene.objects[0], scene.render([scene.camera()])]
        circle.append(circle)
        del circle, scene
        gc.collect()
        busy = ball()
        threading.Thread(target=busy.render, kwargs=ENDLESS, daemon=True).start()
        time.sleep(0.3)
        kept = ball().objects[0]
    """
    late = "        import atexit; atexit.register(lambda: print(ball().render()))"
    assert run_script(late + BALL + script) == ("<photic.Picture 64x64>\n", "")


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_workers_render(method):
    script = f"""
        import multiprocessing, numpy
        def work(camera):
            return ball().render(camera)
        if __name__ == "__main__":
            parent = ball("reference")
            parent.add_spheres(numpy.zeros((100_000, 3)), 1e-3)
            parent.render()  # its threads do not exist in a child
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                pictures = pool.map_async(work, [parent.camera()] * 2).get(150)
            own = ball().render(parent.camera())
            print([(one.color == own.color).all() for one in pictures] == [True] * 2)
    """
    assert run_script(BALL + script)[0] == "True\n"


def test_a_fork_after_using_a_device_is_an_error_that_says_what_to_do():
    script = """
        import os, signal
        scene = ball()
        scene.render()
        if os.fork() == 0:
            signal.alarm(60)
            for use in scene.render, ball().render, lambda: scene.occluded([0, 0, 5], [0, 0, -1]):
                try:
                    use()
                except photic.Error as error:
                    print(error, flush=True)
            del scene, use
        else:
            assert os.wait()[1] == 0
            scene.render()
    """
    lines = run_script(BALL + script)[0].splitlines()
    assert len(lines) == 3 and all("spawn" in line for line in lines)
