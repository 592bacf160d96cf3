"""3MF packages, as the specifications and slicers have them."""

import json
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
RELATIONS = f"""<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/Metadata/thumbnail.png" Type="http://example.org/thumbnail"/>
<Relationship Target="/3D/main%20part.model" Type="{SCHEMAS}/2013/01/3dmodel"/></Relationships>"""
ORANGE = [1, 0.2159, 0]


def square(identity=1, own="", first="", second=""):
    """An upright square of side 2, as its lower right and its upper left triangle."""
    return f"""<object id="{identity}" {own}><mesh><vertices><vertex x="0" y="0" z="0"/>
<vertex x="2" y="0" z="0"/><vertex x="2" y="0" z="2"/><vertex x=" 0 " y="0" z="2e0"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2" {first}/><triangle v1="0" v2="2" v3="3" {second}/>
</triangles></mesh></object>"""


def holder(identity, *components):
    listed = "".join(f"<component {component}/>" for component in components)
    return f'<object id="{identity}" name="holder"><components>{listed}</components></object>'


def model(resources, build='<item objectid="1"/>', unit="millimeter"):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<model unit="{unit}" xmlns="{SCHEMAS}/core/2015/02" xmlns:m="{SCHEMAS}/material/2015/02"
xmlns:p="{SCHEMAS}/production/2015/06" xmlns:v="urn:vendor">
<resources>{resources}</resources><build>{build}</build></model>"""


def png(*row):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", len(row), 1, 8, 6, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"\0" + b"".join(map(bytes, row)))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def pack(root, parts=None, zip64=False):
    usual = {"_rels/.rels": RELATIONS, "Metadata/thumbnail.png": png((0, 0, 0, 255))}
    with zipfile.ZipFile("a.3mf", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (usual | {"3D/Main Part.model": root} | (parts or {})).items():
            with archive.open(name, "w", force_zip64=zip64) as part:
                part.write(content.encode() if isinstance(content, str) else content)
    return "a.3mf"


@pytest.fixture
def describe(photic):
    return lambda path: json.loads(photic("info", path, "--json").stdout)


@pytest.fixture
def colours(photic):
    """The albedo of the square's lower right and upper left."""

    def look(path, notice=""):
        view = ["--eye", "1,-9,1", "--target", "1,0,1", "--fov", "12", "--size", "4x4"]
        result = photic("render", path, *view, "--device", "reference", "--pass", "albedo=a.npy")
        assert notice in result.stderr and ("left out" in result.stderr) == bool(notice)
        return np.load("a.npy")[[3, 0], [3, 0]]

    return look


def near(*colours):
    return pytest.approx(np.array(colours), abs=0.01)


@pytest.mark.parametrize("zip64", [False, True])
def test_components_in_other_parts_keep_their_units_and_share_their_mesh(describe, zip64):
    other = 'objectid="1" p:path="/3D/Objects/b.model"'
    turned = f'{other} transform="0 1 0 -1 0 0 0 0 1 0 0 1"'
    root = model(
        holder(1, other, turned) + square(5) + '<v:object id="1"/>',
        '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 1 0 0"/>',
        "centimeter",
    )
    parts = {"3D/Objects/b.model": model(square(), unit="inch")}
    info = describe(pack(root, parts, zip64))
    assert (info["triangles"], info["stored_triangles"]) == (4, 2)
    assert info["bounds"] == near([10, 0, 0], [60.8, 50.8, 60.8])
    assert info["names"]["objects"] == ["holder", "holder"]


def test_slicers_modifiers_are_not_drawn(describe):
    settings = """<config><object id="1"><volume firstid="1" lastid="1">
<metadata type="volume" key="volume_type" value="ParameterModifier"/></volume></object></config>"""
    parts = {"Metadata/Slic3r_PE_model.config": settings}
    assert describe(pack(model(square()), parts))["triangles"] == 1
    both = holder(1, 'objectid="2"', 'objectid="3"') + square(2) + square(3, 'type="other"')
    assert describe(pack(model(both)))["triangles"] == 2


def test_beams_are_capsules(describe):
    lattice = """<b:beamlattice radius="0.5" minlength="0.1"><b:beams><b:beam v1="0" v2="1"/>
<b:beam v1="1" v2="1"/></b:beams><b:balls><b:ball vindex="2" r="1"/></b:balls></b:beamlattice>"""
    info = describe(
        pack(model(square().replace("</mesh>", lattice + "</mesh>"), unit="centimeter"))
    )
    assert (info["triangles"], info["capsules"]) == (2, 2)
    assert info["bounds"] == near([-5, -10, -5], [30, 10, 30])


def clipped(mode, start, end, knife=2):
    """One beam, and a cube from 0 to 4 to clip it."""
    corners = [(x, y, z) for z in (0, 4) for y in (0, 4) for x in (0, 4)]
    faces = "021 123 456 576 014 154 263 367 046 062 135 375"

    def vertices(points):
        listed = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*point) for point in points)
        return f"<vertices>{listed}</vertices>"

    triangles = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*f) for f in faces.split())
    cube = f'<object id="2"><mesh>{vertices(corners)}<triangles>{triangles}</triangles></mesh>'
    lattice = f"""<object id="1"><mesh>{vertices([start, end])}<b:beamlattice radius="0.5"
clippingmode="{mode}" clippingmesh="{knife}"><b:beams><b:beam v1="0" v2="1"/></b:beams>
</b:beamlattice></mesh></object>"""
    return pack(model(f"{cube}</object>{lattice}"))


@pytest.mark.parametrize(
    ("mode", "start", "end", "capsules", "reach"),
    [
        ("none", (-3, 2, 2), (9, 2, 2), 1, (-3.5, 9.5)),
        ("inside", (-3, 2, 2), (9, 2, 2), 1, (0, 4)),  # through the faces' diagonals
        ("inside", (1, 1, 3), (9, 1, 3), 1, (0.5, 4)),
        ("inside", (-3, 0, 0), (9, 0, 0), 1, (0, 4)),  # along an edge
        ("outside", (-3, 2, 2), (9, 2, 2), 2, (-3.5, 9.5)),
        ("outside", (1, 1, 3), (9, 1, 3), 1, (4, 9.5)),
    ],
)
def test_a_mesh_clips_a_lattice(describe, mode, start, end, capsules, reach):
    info = describe(clipped(mode, start, end))
    assert (info["triangles"], info["capsules"]) == (0, capsules)
    low, high = np.add(start[1:], -0.5), np.add(start[1:], 0.5)
    assert info["bounds"] == near([reach[0], *low], [reach[1], *high])


def test_a_missing_clipping_mesh_is_reported(photic):
    assert "missing mesh" in photic("info", clipped("inside", (0, 0, 0), (9, 0, 0), 7)).stderr


BASES = """<basematerials id="2"><base name="orange" displaycolor="#ff800000"/>
<base name="blue" displaycolor="#0000FF"/></basematerials>"""
COLORS = (
    '<m:colorgroup id="3"><m:color color="#00FF0080"/><m:color color="#FF8000"/></m:colorgroup>'
)
TEXTURE = """<m:texture2d id="4" path="/3D/t.png" tilestyleu="clamp" filter="nearest"/>
<m:texture2dgroup id="5" texid="4"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/>
</m:texture2dgroup>"""
PICTURE = {"3D/t.png": png((255, 255, 255, 0), (255, 0, 0, 255))}
ACROSS = 'p1="0" p2="1" p3="1"', 'p1="0" p2="1" p3="0"'


def test_triangles_override_the_colour_of_their_object(colours):
    own = 'pid="2" pindex="1"'
    assert colours(pack(model(BASES + square(1, own, 'p1="0"')))) == near(ORANGE, [0, 0, 1])
    grouped = square(1, own, "", 'pid="3" p1="0"') + BASES + COLORS
    assert colours(pack(model(grouped))) == near([0, 0, 1], [0, 1, 0])
    mixed = """<m:compositematerials id="6" matid="2" matindices="1 0"><m:composite values="1 3"/>
<m:composite values="0"/></m:compositematerials>""" + square(1, 'pid="6" pindex="0"', "", 'p1="1"')
    assert colours(pack(model(BASES + mixed))) == near([0.75, 0.162, 0.25], [0.5, 0.108, 0.5])


def test_a_texture_is_opaque(colours):
    root = model(TEXTURE + square(1, 'pid="5" pindex="0"', *ACROSS))
    assert colours(pack(root, PICTURE)) == near([1, 0, 0], [1, 1, 1])
    colours(pack(root), notice="textures that the package lacks")


@pytest.mark.parametrize(
    ("layers", "rows", "expected"),
    [
        ('pids="2 5"', ["1 0", "1 1"], [[1, 0, 0], [0, 0, 1]]),
        ('pids="3 5" blendmethods="multiply"', ["1 0", "1 1"], [[1, 0, 0], ORANGE]),
        ('pids="2 3"', ["1", "1 0"], [[0, 0.5, 0.5]] * 2),
    ],
)
def test_layers_are_blended(colours, layers, rows, expected):
    listed = "".join(f'<m:multi pindices="{row}"/>' for row in rows)
    group = f'<m:multiproperties id="6" {layers}>{listed}</m:multiproperties>'
    root = model(BASES + COLORS + TEXTURE + group + square(1, 'pid="6" pindex="0"', *ACROSS))
    assert colours(pack(root, PICTURE)) == near(*expected)


def test_a_missing_colour_costs_only_the_colour(colours):
    root = model(BASES + square(1, 'pid="2" pindex="0"', "", 'p1="7"'))
    assert colours(pack(root), notice="refer to something missing")[0] == near(*ORANGE)


DOUBLINGS = "".join(holder(i + 1, *[f'objectid="{i}"'] * 2) for i in range(1, 41))


@pytest.mark.parametrize(
    ("root", "naming"),
    [
        (model(square().replace('v3="3"', 'v3="4"')), "Main Part.model:6: vertex 4 is out of"),
        (model(square().replace('x="2"', 'x="2m"')), ":5: <vertex> needs a number as its x"),
        (model(square().replace('y="0"', "")), ":4: <vertex> lacks its y"),
        (model(square(2)), ":7: there is no object 1"),
        (model(square() + square()), "the id 1 is used twice"),
        (model(square(), ""), "no items"),
        (model(square())[:-9], "bad XML"),
        (model(square(), '<item objectid="1" p:path="/b.model"/>'), "lacks the part '/b.model'"),
        (model(holder(1, 'objectid="1"')), "contain themselves"),
        (model(square() + DOUBLINGS, '<item objectid="41"/>'), "instances"),
        (model(square() + DOUBLINGS, '<item objectid="25"/>'), "expands to over"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><model/>', "DOCTYPE"),
    ],
    ids=range(12),
)
def test_faults_are_named_with_their_place(refused, root, naming):
    refused("info", pack(root), naming=["a.3mf", naming])


def test_damaged_archives_are_refused(refused):
    whole = Path(pack(model(square()))).read_bytes()
    Path("a.3mf").write_bytes(whole[:-30])
    refused("info", "a.3mf", naming="a.3mf: is cut short")
    for size, naming in [(2**31, "expands to over"), (9, "is damaged")]:
        size_at = whole.rindex(b"PK\1\2") + 24
        Path("a.3mf").write_bytes(whole[:size_at] + struct.pack("<I", size) + whole[size_at + 4 :])
        refused("info", "a.3mf", naming=naming)


def test_slices_are_named_as_left_out(colours):
    sliced = f'xmlns:s="{SCHEMAS}/slice/2015/07" s:slicestackid="2"'
    colours(pack(model(square(own=sliced))), notice="left out: slices")
