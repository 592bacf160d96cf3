"""Pictures as other programs write them: their depths, windows, colour spaces and scan orders."""

import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import OpenImageIO as oiio
import pytest
from conftest import BUILD, PHOTIC, ROOT
from test_formats import NOISE, srgb_levels, write_picture

CONFIGURATION = (BUILD / "CMakeCache.txt").read_text()
BYTES = (NOISE * 256).astype(np.uint8) | np.array([0, 0, 0, 1], np.uint8)
WORDS = np.random.default_rng(2).integers(1, 65536, NOISE.shape).astype(np.uint16)
STRAIGHT = {"oiio:UnassociatedAlpha": 1}


def needs(library):
    absent = f"PHOTIC_{library}_LIBRARY:INTERNAL=\n" in CONFIGURATION
    return pytest.mark.skipif(absent, reason=f"built without {library}")


@pytest.fixture
def error_between(photic):
    def measure(first, second):
        if not isinstance(second, str):
            np.save("expected.npy", second)
            second = "expected.npy"
        result = photic("compare", first, second, "--outliers", 100, "--json")
        return json.loads(result.stdout)["max"]

    return measure


def test_compare_sees_all_sixteen_bits(photic, error_between):
    write_picture("a.png", WORDS[..., :3], "uint16")
    write_picture("b.png", WORDS[..., :3] ^ 1, "uint16")
    assert error_between("a.png", "b.png") == pytest.approx(1 / 65535, rel=0.01)
    photic("compare", "a.png", "b.png", "--tolerance", 0, status=1)


def test_reads_interlaced_png(error_between):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
    rows = [row for x, y, dx, dy in [*passes, (0, 1, 1, 2)] for row in WORDS[y::dy, x::dx]]
    data = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in rows))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 53, 41, 16, 6, 0, 0, 1))
    Path("a.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    )
    write_picture("b.png", WORDS, "uint16", **STRAIGHT)
    assert error_between("a.png", "b.png") == 0


@needs("TIFF")
@pytest.mark.parametrize("levels", [BYTES, WORDS], ids=["8", "16"])
@pytest.mark.parametrize(
    ("channels", "options"),
    [
        (1, {"compression": "lzw"}),
        (2, {"compression": "none"}),
        (3, {"planarconfig": "separate", "tiff:RowsPerStrip": 8}),
        (4, {"tiles": 16, "compression": "zip"}),
        (4, {"tiles": 16, "planarconfig": "separate"}),
    ],
)
def test_reads_tiff_as_png(error_between, levels, channels, options):
    pixels, names = levels[..., :channels], ("Y", "A") if channels == 2 else None
    write_picture("a.tif", pixels, str(levels.dtype), names, **options, **STRAIGHT)
    write_picture("a.png", pixels, str(levels.dtype), names, **STRAIGHT)
    assert error_between("a.tif", "a.png") == 0


@needs("TIFF")
@pytest.mark.parametrize("orientation", range(1, 9))
def test_reads_float_tiff_upright(error_between, orientation):
    pixel_type = ["half", "float", "double"][orientation % 3]
    write_picture("a.tif", NOISE, pixel_type, Orientation=orientation, **{"tiff:half": 1})
    upright = NOISE.swapaxes(0, 1) if orientation > 4 else NOISE
    upright = upright[:, ::-1] if orientation in (2, 3, 6, 7) else upright
    upright = upright[::-1] if orientation in (3, 4, 7, 8) else upright
    assert error_between("a.tif", upright) == 0


@needs("TIFF")
def test_reads_tiff_that_libtiff_converts(error_between, refused):
    smooth = np.linspace(0, 1, 41 * 53 * 3).reshape(41, 53, 3)
    write_picture("a.png", smooth, "uint8")
    write_picture("a.tif", smooth, "uint8", compression="jpeg:98", **{"tiff:RowsPerStrip": 16})
    assert error_between("a.tif", "a.png") < 0.02
    write_picture("a.tif", NOISE[..., :1].round(), "uint8", **{"oiio:BitsPerSample": 4})
    write_picture("a.png", NOISE[..., :1].round(), "uint8")
    assert error_between("a.tif", "a.png") == 0
    Path("cut.tif").write_bytes(Path("a.tif").read_bytes()[:300])
    refused("compare", "cut.tif", "a.png", naming=["cut.tif", "TIFF"])


@needs("WEBP")
def test_reads_webp(error_between, refused):
    write_picture("a.webp", BYTES[..., :3], "uint8")
    write_picture("a.png", oiio.ImageBuf("a.webp").get_pixels(oiio.UINT8), "uint8")
    assert error_between("a.webp", "a.png") == 0
    Path("cut.webp").write_bytes(Path("a.webp").read_bytes()[:300])
    refused("compare", "cut.webp", "a.png", naming=["cut.webp", "WebP"])


@pytest.mark.parametrize("compression", ["zip", "dwaa"])
def test_an_exr_picture_is_its_display_window(error_between, compression):
    spec = oiio.ImageSpec(53, 41, 3, "half")
    spec.x, spec.y, spec.full_x, spec.full_y, spec.full_width, spec.full_height = (
        7,
        -3,
        2,
        0,
        30,
        50,
    )
    spec.attribute("compression", compression)
    file = oiio.ImageOutput.create("a.exr")
    assert file.open("a.exr", spec) and file.write_image(NOISE[..., :3].copy()) and file.close()
    expected = np.zeros((50, 30, 3))
    expected[:38, 5:] = oiio.ImageInput.open("a.exr").read_image("float")[3:, :25]
    assert error_between("a.exr", expected) == 0


def test_the_finished_part_of_an_exr_file_is_chosen(error_between):
    specs = [oiio.ImageSpec(53, 41, 3, "half") for _ in range(2)]
    for spec, name in zip(specs, ["diffuse", "rgba"], strict=True):
        spec.attribute("oiio:subimagename", name)
    file = oiio.ImageOutput.create("a.exr")
    assert file.open("a.exr", tuple(specs)) and file.write_image(NOISE[..., 1:].copy())
    assert file.open("a.exr", specs[1], "AppendSubimage")
    assert file.write_image(NOISE[..., :3].copy()) and file.close()
    assert error_between("a.exr", NOISE[..., :3]) == 0


ACESCG_TO_SRGB = [
    [1.7051, -0.6218, -0.0833],
    [-0.1303, 1.1408, -0.0105],
    [-0.0240, -0.1290, 1.1530],
]
XYZ_TO_SRGB = [[3.2410, -1.5374, -0.4986], [-0.9692, 1.8760, 0.0416], [0.0556, -0.2040, 1.0570]]


@pytest.mark.parametrize(
    ("primaries", "matrix"),
    [
        ((0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767), ACESCG_TO_SRGB),
        ((1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3), XYZ_TO_SRGB),
        ((0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329), np.eye(3)),
        ((0,) * 8, np.eye(3)),
    ],
)
def test_other_primaries_become_those_of_srgb(error_between, primaries, matrix):
    picture = oiio.ImageBuf(oiio.ImageSpec(53, 41, 3, "float"))
    picture.set_pixels(picture.roi, NOISE[..., :3].copy())
    picture.specmod().attribute("chromaticities", "float[8]", tuple(map(float, primaries)))
    assert picture.write("a.exr")
    assert error_between("a.exr", NOISE[..., :3] @ np.transpose(matrix)) < 3e-4


def write_radiance(header, size, mantissas):
    rgbe = np.dstack([mantissas, np.full(mantissas.shape[:2], 128)]).astype(np.uint8)
    Path("a.hdr").write_bytes(f"#?RADIANCE\n{header}\n{size}\n".encode() + rgbe.tobytes())


@pytest.mark.parametrize("by_columns", [False, True])
@pytest.mark.parametrize("x", "+-")
@pytest.mark.parametrize("y", "+-")
def test_reads_radiance_in_any_scan_order(error_between, x, y, by_columns):
    upright = BYTES[..., :3] | 4
    stored = upright[:: -1 if y == "+" else 1, :: -1 if x == "-" else 1]
    size = f"{x}X 53 {y}Y 41" if by_columns else f"{y}Y 41 {x}X 53"
    write_radiance(
        "FORMAT=32-bit_rle_rgbe\n", size, stored.swapaxes(0, 1) if by_columns else stored
    )
    assert error_between("a.hdr", upright / 256) == 0


def test_radiance_exposures_are_undone(error_between):
    levels = BYTES[..., :3] | 4
    header = "EXPOSURE=4\npfilt -e 0.5\nEXPOSURE= 5.0e-01\nCOLORCORR=1 2 4\nEXPOSURE=0\n"
    write_radiance(header, "-Y 41 +X 53", levels)
    assert error_between("a.hdr", levels / 256 / [2, 4, 8]) == 0


def test_reads_radiance_s_old_runs(error_between):
    pixels = bytes([64, 32, 16, 129, 1, 1, 1, 43, 1, 1, 1, 1])
    Path("a.hdr").write_bytes(b"#?RGBE\n\n-Y 1 +X 300\n" + pixels)
    assert error_between("a.hdr", np.tile([0.5, 0.25, 0.125], (1, 300, 1))) == 0


def test_a_texture_of_floats_holds_linear_colours_or_plain_numbers(photic):
    """A flat normal map would tilt the surface if it were encoded as colours are."""
    write_picture("color.exr", np.full((2, 2, 3), 0.2))
    write_picture("normal.exr", np.full((2, 2, 3), [0.5, 0.5, 1]))
    Path("a.mtl").write_text("newmtl m\nKd 1 1 1\nmap_Kd color.exr\nnorm normal.exr\n")
    corners = "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
    Path("a.obj").write_text(f"mtllib a.mtl\nusemtl m\n{corners}f 1/1 2/2 3/3\n")
    view = ["--eye", "0,0,1", "--target", "0,0,0", "--size", "2x2", "--device", "reference"]
    photic("render", "a.obj", *view, "--pass", "albedo=albedo.npy", "--pass", "normal=normal.npy")
    np.testing.assert_allclose(np.load("albedo.npy"), 0.2, atol=0.003)
    np.testing.assert_allclose(np.load("normal.npy")[..., :2], 0, atol=0.01)


@pytest.mark.skipif("PHOTIC_SANITIZE:BOOL=ON" in CONFIGURATION, reason="freed memory is held back")
@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("a.png", {}),
        ("a.jpg", {"jpeg:subsampling": "4:4:4"}),
        ("a.jpg", {"jpeg:subsampling": "4:2:0", "jpeg:progressive": 1}),
        ("a.tga", {"compression": "none"}),
    ],
)
def test_a_texture_is_in_memory_once(name, keys):
    write_picture(name, np.full((8192, 8192, 3), 99, np.uint8), "uint8", **keys)
    Path("a.mtl").write_text(f"newmtl m\nmap_Kd {name}\n")
    Path("a.obj").write_text("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    # A process starts with its parent's peak, so a small one stands between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", measure, PHOTIC, "info", "a.obj"]))
    with_mipmaps = 4 * 8192**2 * 4 / 3
    assert 1 < peak * 1024 / with_mipmaps < 1.1


@pytest.mark.parametrize("progressive", [0, 1])
def test_a_large_jpeg_loses_nothing_to_the_memory_it_gives_back(progressive):
    rows = np.linspace(40, 250, 4400)[:, None, None] * np.array([1, 0.3, 0.6])
    keys = {"jpeg:subsampling": "4:2:0", "jpeg:progressive": progressive}
    write_picture("a.jpg", np.repeat(rows.astype(np.uint8), 4096, 1), "uint8", **keys)
    Path("a.mtl").write_text("newmtl m\nmap_Kd a.jpg\n")
    corners = "v -9 -1 0\nv 9 -1 0\nv 9 1 0\nv -9 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    Path("a.obj").write_text(f"mtllib a.mtl\nusemtl m\n{corners}f 1/1 2/2 3/3 4/4\n")
    view = ["--eye", "0,0,1", "--target", "0,0,0", "--fov", "90", "--size", "4x4400"]
    options = ["--device", "reference", "--samples", "1", "--pass", "albedo=albedo.npy"]
    subprocess.run([PHOTIC, "render", "a.obj", *view, *options], check=True)
    assert np.abs(srgb_levels(np.load("albedo.npy")) - rows)[1:-1].max() < 5


@pytest.mark.parametrize("progressive", [0, 1])
def test_a_jpeg_with_an_overlong_huffman_table_is_refused(error_between, refused, progressive):
    write_picture("a.jpg", BYTES[..., :3], "uint8", **{"jpeg:progressive": progressive})
    whole = Path("a.jpg").read_bytes()
    table = b"\xff\xc4\x00\x13\x13" + b"\xff" * 16
    for at in [2, len(whole) - 2][: 1 + progressive]:
        Path("b.jpg").write_bytes(whole[:at] + table + whole[at:])
        refused("compare", "b.jpg", "a.jpg", naming=["b.jpg", "Huffman table"])
    comment = b"\xff\xfe" + struct.pack(">H", 2 + len(table)) + table
    Path("b.jpg").write_bytes(whole[:2] + comment + whole[2:])
    assert error_between("b.jpg", "a.jpg") == 0


@pytest.mark.parametrize("progressive", [0, 1])
def test_a_cut_jpeg_is_refused(error_between, refused, progressive):
    write_picture("a.jpg", BYTES[..., :3], "uint8", **{"jpeg:progressive": progressive})
    whole = Path("a.jpg").read_bytes()
    for size in 30, len(whole) // 2, len(whole) - 20:
        Path("b.jpg").write_bytes(whole[:size])
        refused("compare", "b.jpg", "a.jpg", naming=["b.jpg", "ends early"])
    if not progressive:
        Path("b.jpg").write_bytes(whole[:-2])
        assert error_between("b.jpg", "a.jpg") == 0


def test_a_jpeg_of_endless_scans_is_refused(refused):
    write_picture("a.jpg", BYTES[..., :3], "uint8", **{"jpeg:progressive": 1})
    whole = Path("a.jpg").read_bytes()
    last_scan = whole[whole.rindex(b"\xff\xda") : -2]
    Path("b.jpg").write_bytes(whole[:-2] + last_scan * 200 + whole[-2:])
    refused("compare", "b.jpg", "a.jpg", naming=["b.jpg", "scans"])


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("jpeg", ["grey.jpg", "inks.jpg", "progressive.jpg"]),
        ("tga", ["grey-alpha.tga", "palette.tga", "runs.tga"]),
        ("bmp", ["palette.bmp", "rgb.bmp"]),
        ("gif", ["interlaced.gif"]),
    ],
)
def test_other_kinds_of_levels(error_between, folder, names):
    """Each holds the same ramp of greys."""
    ramp = np.tile(np.arange(0, 240, 12, dtype=np.uint8)[:, None], (18, 1, 3))
    write_picture("ramp.png", ramp, "uint8")
    for name in names:
        assert error_between(ROOT / "tests/fuzz/seeds" / folder / name, "ramp.png") < 0.02
