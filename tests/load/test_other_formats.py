"""Formats that reach Assimp through the command."""

import subprocess
import zipfile

import numpy as np
import pytest
from conftest import PHOTIC

RELATIONS = """<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="r"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"""

# An upright triangle, with its tip at the top of the z axis.
MODEL = """<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>
<basematerials id="1"><base name="orange" displaycolor="#FF8000FF"/></basematerials>
<object id="2" type="model" pid="1" pindex="0"><mesh><vertices><vertex x="-1" y="0" z="0"/>
<vertex x="1" y="0" z="0"/><vertex x="0" y="0" z="2"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
<build><item objectid="2"/></build></model>"""


def test_3mf_stands_on_z_in_its_own_colour(photic):
    with zipfile.ZipFile("part.3mf", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", RELATIONS)
        archive.writestr("3D/3dmodel.model", MODEL)
    if b"needs Assimp" in subprocess.run([PHOTIC, "info", "part.3mf"], capture_output=True).stderr:
        pytest.skip("built without Assimp")
    passes = ["--pass", "albedo=albedo.npy", "--pass", "position=position.npy"]
    photic("render", "part.3mf", "--size", "32x32", "--device", "reference", *passes)
    albedo = np.load("albedo.npy")
    hit = albedo.any(axis=2)
    assert albedo[hit][0] == pytest.approx([1, 0.2159, 0], abs=1e-3)
    heights = np.load("position.npy")[hit][:, 2]
    assert heights[0] > 1.5 and heights[-1] < 0.5
