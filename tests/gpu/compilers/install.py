"""Fetches the GPU vendors' compilers into a cache. NVIDIA's are proprietary: never commit them."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "photic-gpu"
DEBIAN_RELEASE = "bookworm"


class NotInstalledError(Exception):
    pass


def run(*command: str | Path, folder: Path | None = None) -> str:
    try:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise NotInstalledError(f"{command[0]} is missing") from None
    if result.returncode:
        last_line = (result.stderr or result.stdout).strip().rpartition("\n")[2]
        raise NotInstalledError(f"{command[0]} failed: {last_line}")
    return result.stdout


def installed(name: str, fetch: Callable[[Path], object]) -> Path:
    """The folder `name` of the cache, which `fetch` fills the first time."""
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            print(f"Fetching {name} into {CACHE}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            fetch(folder)
            (folder / "complete").touch()
    return folder


def from_debian(name: str, section: str, *packages: str) -> Path:
    """Only unpacked, so that they add no device. The system's lists stay as they are."""

    def fetch(folder: Path) -> None:
        sources = run(
            "apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"
        )
        mirrors = [
            line.split()[1] for line in sources.splitlines() if line.split()[0] == DEBIAN_RELEASE
        ]
        if not mirrors:
            raise NotInstalledError(f"apt has no source for Debian {DEBIAN_RELEASE}")
        with tempfile.TemporaryDirectory() as temporary:
            scratch = Path(temporary)
            (scratch / "lists/partial").mkdir(parents=True)
            key = "/usr/share/keyrings/debian-archive-keyring.gpg"
            (scratch / "list").write_text(
                f"deb [signed-by={key}] {mirrors[0]} {DEBIAN_RELEASE} {section}\n"
            )
            apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={scratch}/list"]
            apt += [f"-oDir::Etc::SourceParts={scratch}", f"-oDir::Cache={scratch}"]
            apt += [f"-oDir::State::Lists={scratch}/lists"]
            run(*apt, "update")
            run(*apt, "download", *packages, folder=scratch)
            for package in scratch.glob("*.deb"):
                run("dpkg-deb", "--extract", package, folder)

    return installed(name, fetch)


def from_pypi(name: str, *packages: str) -> Path:
    pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--target")
    return installed(name, lambda folder: run(*pip, folder, *packages))


def from_conda_forge(name: str, *packages: str) -> Path:
    create = ("micromamba", "create", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix")
    return installed(name, lambda folder: run(*create, folder, *packages))
