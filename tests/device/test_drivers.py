"""The command on machines whose OpenCL drivers or kernel cache are missing, broken or shared."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import BUILD, PHOTIC, SCENES, run_photic

MOCK_DRIVER = {"LD_LIBRARY_PATH": str(BUILD / "tests" / "mock_driver")}
POCL_ICD = Path("/etc/OpenCL/vendors/pocl.icd")
TINY = ("render", SCENES / "sphere.json", "--size", "16x16")


@pytest.fixture
def container(monkeypatch):
    """The environment of a machine where only PoCL is registered, beside NVIDIA's library."""
    if not POCL_ICD.exists():
        pytest.skip("PoCL is not registered")
    for name in "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES":
        monkeypatch.delenv(name, raising=False)
    vendors = Path("vendors").resolve()
    vendors.mkdir()
    shutil.copy(POCL_ICD, vendors)
    return MOCK_DRIVER | {"OPENCL_VENDOR_PATH": str(vendors)}


def loaded_libraries():
    return subprocess.check_output(["ldd", PHOTIC], text=True)


def list_devices(env):
    result = run_photic("devices", "--json", env=env)
    return {device["type"]: device for device in json.loads(result.stdout)}, result.stderr


def test_an_unregistered_nvidia_driver_is_found_beside_pocl(container):
    devices, messages = list_devices(container)
    assert devices["gpu"]["name"] == "Mock GPU"
    assert devices["gpu"]["default"] and not devices["cpu"]["default"]
    assert messages == ""


def test_the_folder_of_drivers_ends_in_the_slash_that_cudas_loader_needs(container):
    script = """import ctypes, os, sys
ctypes.CDLL(sys.argv[1]).photic_prepare_drivers()
os.system("cat ${OCL_ICD_VENDORS}*.icd")"""
    if "libasan" in loaded_libraries():
        pytest.skip("the library needs the sanitizers' runtime")
    command = [sys.executable, "-c", script, BUILD / "host" / "libphotic.so"]
    listed = subprocess.check_output(command, env=os.environ | container, text=True)
    assert listed.split() == ["libnvidia-opencl.so.1", POCL_ICD.read_text().strip()]


@pytest.mark.parametrize("subfolder", ["", "linked"])
def test_the_drivers_of_a_conda_environment_are_kept(photic, container, subfolder):
    Path("prefix/lib").mkdir(parents=True)
    shutil.copy(re.findall(r"=> (\S*libOpenCL\S*)", loaded_libraries())[0], "prefix/lib")
    shutil.copytree(BUILD / "tests/gpu/vendors", Path("prefix/etc/OpenCL/vendors", subfolder))
    libraries = f"{Path.cwd()}/prefix/lib:{container['LD_LIBRARY_PATH']}"
    listed = photic("devices", "--json", env={"LD_LIBRARY_PATH": libraries}).stdout
    assert {device["name"] for device in json.loads(listed)} == {"Mock GPU", "Discrete test GPU"}


def test_it_is_found_without_a_writable_cache(container, tmp_path):
    devices, _ = list_devices(container | {"XDG_CACHE_HOME": "/dev/null", "TMPDIR": str(tmp_path)})
    assert sorted(devices) == ["cpu", "gpu"]


def test_a_registered_nvidia_driver_is_listed_once(photic, container):
    Path("vendors/nvidia.icd").write_text("libnvidia-opencl.so.1\n")
    assert photic("devices", env=container).stdout.count("Mock GPU") == 1


def test_the_users_own_choice_of_drivers_stands_and_the_fix_is_printed(container):
    devices, messages = list_devices(
        container | {"OCL_ICD_VENDORS": str(Path("vendors").resolve())}
    )
    assert list(devices) == ["cpu"]
    assert "echo libnvidia-opencl.so.1 | sudo tee /etc/OpenCL/vendors/nvidia.icd" in messages


@pytest.mark.parametrize("mode", ["broken", "old", "llvmpipe"])
def test_an_unusable_driver_does_not_hide_the_others(container, mode):
    devices, _ = list_devices(container | {"MOCK_DRIVER": mode})
    assert list(devices) == ["cpu"] and devices["cpu"]["default"]


def test_a_device_that_will_not_start_is_named_with_its_error(refused, container):
    naming = ["Mock GPU", "CL_DEVICE_NOT_AVAILABLE"]
    refused(*TINY, "--device", "gpu", env=container, status=3, naming=naming)


def test_without_opencl_the_reference_renders_and_the_fix_is_printed(photic, refused, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path)}
    advice = photic("devices", env=no_drivers).stderr.removeprefix("photic: ").strip()
    assert "sudo" in advice
    result = photic(*TINY, "--stats", "-", env=no_drivers)
    assert "reference" in json.loads(result.stdout)["device"]
    assert advice in result.stderr
    refused(*TINY, "--device", "cpu", env=no_drivers, status=3, naming=advice)
    refused("verify", env=no_drivers, status=3, naming=advice)


def render_with_cache(cache, output, **env):
    """The picture's bytes, and whether a compile was needed."""
    env["XDG_CACHE_HOME"] = str(cache)
    result = run_photic(*TINY, "--device", "cpu", "-o", output, env=env)
    return Path(output).read_bytes(), "compiling" in result.stderr


def render_eight_at_once(cache, folder):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(lambda n: render_with_cache(cache, folder / f"{n}.pfm"), range(8)))


@pytest.fixture(scope="module")
def cold_start(tmp_path_factory):
    """A cache, and the results of the eight processes that filled it together."""
    folder = tmp_path_factory.mktemp("cold")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("POCL_WORK_GROUP_SPECIALIZATION", raising=False)
        return folder / "cache", render_eight_at_once(folder / "cache", folder)


@pytest.fixture
def warm_cache(cold_start, tmp_path):
    return shutil.copytree(cold_start[0], tmp_path / "cache")


@pytest.fixture
def picture(cold_start):
    return cold_start[1][0][0]


def test_eight_processes_share_a_cold_cache(cold_start):
    cache, results = cold_start
    assert len({picture for picture, _ in results}) == 1
    assert any(compiled for _, compiled in results)
    assert len(list(cache.glob("photic/*.kernels"))) == 1
    assert len(list(cache.rglob("*.so"))) <= 1, "PoCL compiled a second variant"
    assert not list(cache.rglob("*.tmp"))


def test_an_entry_alone_is_enough_for_eight_processes(warm_cache, picture, tmp_path):
    shutil.rmtree(warm_cache / "photic" / "pocl-unpacked")
    assert render_eight_at_once(warm_cache, tmp_path) == [(picture, False)] * 8


def test_a_corrupt_cache_costs_only_time(warm_cache, picture, tmp_path):
    for path in filter(Path.is_file, warm_cache.rglob("*")):
        path.write_bytes(path.read_bytes()[::-1])
    assert set(render_eight_at_once(warm_cache, tmp_path)) - {(picture, False)} == {(picture, True)}
    assert render_with_cache(warm_cache, "again.pfm") == (picture, False)


@pytest.mark.parametrize(("share", "compiles"), [(0, False), (0.5, False), (0.99, True)])
def test_the_driver_s_files_may_be_cut_short(warm_cache, picture, share, compiles):
    for path in filter(Path.is_file, (warm_cache / "photic" / "pocl-unpacked").rglob("*")):
        os.truncate(path, int(share * path.stat().st_size))
    for entry in warm_cache.glob("photic/*.kernels") if compiles else []:
        entry.unlink()
    assert render_with_cache(warm_cache, "out.pfm") == (picture, compiles)


def test_a_cache_that_cannot_be_made_costs_only_time(picture, tmp_path):
    assert render_with_cache("/dev/null", "out.pfm", TMPDIR=str(tmp_path)) == (picture, True)


@pytest.mark.skipif(os.geteuid() == 0, reason="permissions do not bind root")
def test_a_read_only_cache_is_still_read(warm_cache, picture, tmp_path):
    for path in warm_cache.rglob("*"):
        path.chmod(0o500)
    assert render_with_cache(warm_cache, "out.pfm", TMPDIR=str(tmp_path)) == (picture, False)


def test_a_temporary_folder_that_others_can_write_to_is_not_used(photic, tmp_path):
    folder = tmp_path / f"photic-{os.geteuid()}"
    folder.mkdir()
    folder.chmod(0o777)
    photic("devices", env={"XDG_CACHE_HOME": "/dev/null", "TMPDIR": str(tmp_path)})
    assert not list(folder.iterdir())
