"""Picture files against NumPy and OpenImageIO, in both directions, and `photic compare`."""

import json

import numpy as np
import OpenImageIO as oiio
import pytest
from conftest import SCENES, read_picture

SMALL = ["--device", "reference", "--size", "45x37", "--samples", "4"]
NOISE = np.random.default_rng(1).integers(0, 256, (41, 53, 4)).astype(np.float32) / 256


def write_picture(path, pixels, pixel_type="float", names=None, tiles=0, origin=0, **attributes):
    height, width, channels = pixels.shape
    spec = oiio.ImageSpec(width, height, channels, pixel_type)
    spec.tile_width = spec.tile_height = tiles
    spec.x = spec.y = spec.full_x = spec.full_y = origin
    if names:
        spec.channelnames = names
    for name, value in attributes.items():
        spec.attribute(name, value)
    file = oiio.ImageOutput.create(path)
    assert file.open(path, spec), file.geterror()
    assert file.write_image(np.ascontiguousarray(pixels))
    file.close()


def srgb_levels(linear):
    linear = np.clip(linear.astype(np.float64), 0, 1)
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.round(255 * encoded)


@pytest.fixture
def assert_reads_as(photic):
    def check(path, pixels):
        np.save("expected.npy", pixels)
        photic("compare", path, "expected.npy", "--tolerance", 0, "--outliers", 0)

    return check


def test_every_format_holds_the_same_picture(photic):
    for extension in ["npy", "exr", "pfm", "hdr", "png", "bmp", "tga", "JPG"]:
        photic("render", *SMALL, "--tonemap", "srgb", "--exposure", -1, "-o", f"a.{extension}")
    linear = np.load("a.npy")
    assert (linear.shape, linear.dtype) == ((37, 45, 3), np.float32)
    assert np.array_equal(read_picture("a.exr"), linear)
    assert np.array_equal(read_picture("a.pfm"), linear)
    assert np.all(abs(read_picture("a.hdr") - linear) <= linear.max(axis=2, keepdims=True) / 128)
    for path in ["a.png", "a.bmp", "a.tga"]:
        assert np.array_equal(read_picture(path), srgb_levels(linear / 2))
    assert abs(read_picture("a.JPG") - srgb_levels(linear / 2)).mean() < 2


def test_a_large_picture_is_written_in_order(photic):
    """It is large enough for the writers to use several threads."""
    large = [SCENES / "sphere.json", "--device", "reference", "--size", "640x420"]
    for path in ["a.npy", "a.exr", "a.png"]:
        photic("render", *large, "--target", "20,15,200", "-o", path)
    assert np.array_equal(read_picture("a.exr"), np.load("a.npy"))
    assert np.array_equal(read_picture("a.png"), np.load("a.npy") * 255)


def test_alpha_is_straight_in_bytes_and_premultiplied_in_floats(photic, refused):
    command = ["render", SCENES / "sphere.json", *SMALL, "--transparent", "--background", "0,1,0"]
    for path in ["a.png", "a.tga", "a.exr", "a.npy"]:
        photic(*command, "-o", path)
    floats, levels = read_picture("a.exr"), read_picture("a.png")
    assert set(np.unique(floats[..., 3])) == {0, 0.25, 0.5, 0.75, 1}
    assert np.array_equal(floats[..., :3], floats[..., 3:] * [1, 0, 0])
    assert np.array_equal(levels[..., 3], np.floor(floats[..., 3] * 255 + 0.5))
    assert np.all(levels[levels[..., 3] > 0][:, :3] == [255, 0, 0])
    assert np.array_equal(read_picture("a.tga"), levels)
    assert np.array_equal(np.load("a.npy"), floats)
    for path in ["a.jpg", "a.bmp", "a.hdr", "a.pfm"]:
        refused(*command, "-o", path, naming=[path, "alpha"])


@pytest.mark.parametrize("compression", ["none", "rle", "zips", "zip", "piz", "pxr24"])
@pytest.mark.parametrize("pixel_type", ["half", "float"])
@pytest.mark.parametrize(("channels", "tiles"), [(3, 0), (4, 0), (3, 16), (4, 16)])
def test_reads_exr(assert_reads_as, compression, pixel_type, channels, tiles):
    pixels = NOISE[..., :channels].repeat(2, axis=1)
    write_picture("a.exr", pixels, pixel_type, tiles=tiles, origin=-7, compression=compression)
    assert_reads_as("a.exr", pixels)


@pytest.mark.parametrize("pixel_type", ["half", "float"])
@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (("Y",), [0, 0, 0]),
        (("Y", "A"), [0, 0, 0, 1]),
        (("R", "G", "B", "Z"), [0, 1, 2]),
        (("beauty.R", "beauty.G", "beauty.B"), [0, 1, 2]),
        (("a.A", "sky.red", "sky.green", "sky.blue"), [1, 2, 3]),
        ((*(f"View.AO.{c}" for c in "RGB"), *(f"View.Combined.{c}" for c in "RGB")), [3, 4, 5]),
    ],
)
def test_reads_exr_channels_by_name(assert_reads_as, pixel_type, names, shown):
    pixels = np.dstack([NOISE, NOISE[::-1]])
    write_picture("a.exr", pixels[..., : len(names)], pixel_type, names=names)
    assert_reads_as("a.exr", pixels[..., shown])


@pytest.mark.parametrize("compression", ["b44", "dwaa", "dwab"])
@pytest.mark.parametrize(
    ("pixel_type", "channels", "tiles"), [("half", 3, 0), ("float", 4, 16), ("half", 1, 0)]
)
def test_reads_lossy_exr(assert_reads_as, compression, pixel_type, channels, tiles):
    pixels = NOISE[..., :channels]
    write_picture("a.exr", pixels, pixel_type, tiles=tiles, origin=5, compression=compression)
    assert_reads_as("a.exr", read_picture("a.exr"))


@pytest.mark.parametrize(
    ("header", "dtype", "channels"),
    [(b"PF\n53 41\n-1.000000\n", "<f4", 3), (b"Pf\r\n53 41\r\n1\r\n", ">f4", 1)],
)
def test_reads_pfm(assert_reads_as, tmp_path, header, dtype, channels):
    (tmp_path / "a.pfm").write_bytes(header + NOISE[::-1, :, :channels].astype(dtype).tobytes())
    assert_reads_as("a.pfm", NOISE[..., :channels])


def test_compare_measures_and_maps_the_error(photic):
    first = np.full((20, 50, 3), 0.5, np.float32)
    second = first.copy()
    second[3, 4] += 0.25
    second[5, 6, 0] -= 0.125
    np.save("a.npy", first)
    np.save("b.npy", second)
    result = photic("compare", "a.npy", "b.npy", "--json", "--diff", "heat.png", status=1)
    figures = json.loads(result.stdout)
    rmse = np.sqrt(np.mean((first - second) ** 2))
    assert (figures["match"], figures["outliers"], figures["max"]) == (False, 2, 0.25)
    assert figures["mean"] == pytest.approx(abs(first - second).mean(), 1e-5)
    assert figures["rmse"] == pytest.approx(rmse, 1e-5)
    assert figures["psnr"] == pytest.approx(-20 * np.log10(rmse), 1e-5)
    heat = read_picture("heat.png").sum(axis=2)
    assert heat[3, 4] > heat[5, 6] > 0
    assert np.count_nonzero(heat) == 2
    photic("compare", "a.npy", "b.npy", "--outliers", 0.2)
    photic("compare", "a.npy", "b.npy", "--tolerance", 64)


def test_compare_allows_one_level_and_no_nan(photic, refused):
    levels = (NOISE[..., :3] * 250).astype(np.uint8)
    for step in range(3):
        write_picture(f"{step}.png", levels + step, "uint8")
    assert "match" in photic("compare", "0.png", "1.png").stdout
    assert "differ" in photic("compare", "0.png", "2.png", status=1).stdout
    np.save("linear.npy", levels / 255)
    photic("compare", "0.png", "linear.npy", "--tonemap", "none", "--tolerance", 0)
    photic("compare", "0.png", "linear.npy", status=1)
    np.save("far.npy", np.full((2, 2), np.inf))
    np.save("nan.npy", np.full((2, 2), np.nan))
    photic("compare", "far.npy", "far.npy")
    photic("compare", "nan.npy", "nan.npy", status=1)
    refused("compare", "0.png", "far.npy", naming=["53x41", "2x2"])
    refused("compare", "0.png", "1.png", "--diff", "./1.png", naming="also an input")
