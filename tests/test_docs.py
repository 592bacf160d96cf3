"""Runs the docs' ```sh and ```python blocks, and loads their scene files.

A page's blocks run in order, in one folder that holds scenes/. ```console blocks are not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, SCENES, check_status

PAGES = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INTERPRETERS = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def examples(page):
    return [
        (language, text)
        for language, text in BLOCK.findall(page.read_text())
        if language in INTERPRETERS or (language == "json" and '"objects"' in text)
    ]


@pytest.mark.parametrize(
    "page", filter(examples, [ROOT / "README.md", *PAGES]), ids=lambda page: page.name
)
def test_examples_work(photic, page):
    shutil.copytree(SCENES, "scenes")
    search_path = os.pathsep.join(
        [str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]]
    )
    for language, text in examples(page):
        if language == "json":
            Path("example.json").write_text(text)
            assert photic("info", "example.json").stderr == ""
            continue
        result = subprocess.run(
            [*INTERPRETERS[language], text],
            env=os.environ | {"PATH": search_path},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        check_status(result)


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^):#]+)[#)]", BLOCK.sub("", page.read_text())):
        assert (page.parent / target).exists(), target
