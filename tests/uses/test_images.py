import io
import struct
import zlib

import numpy as np
import pytest
import sklearn.cluster
from PIL import Image

from kmeans_core import InputError, segment_image
from kmeans_core.uses.pictures import sample_picture

RED, BLUE = [200, 30, 30], [20, 40, 220]


def flag():
    pixels = np.full((20, 30, 3), RED, np.uint8)
    pixels[:, 20:] = BLUE
    return Image.fromarray(pixels)


def saved(image, kind="PNG", **options):
    image.save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def test_a_picture_of_k_colors_comes_back_exactly(tmp_path):
    (tmp_path / "flag.png").write_bytes(saved(flag()))
    for source in (
        flag(),
        saved(flag().quantize()),
        saved(flag(), "WEBP", lossless=True),
        tmp_path / "flag.png",
    ):
        result = segment_image(source, 2)
        assert result.palette.tolist() == [RED, BLUE]
        assert (result.palette[result.labels] == np.asarray(flag())).all()
        assert result.image.tobytes() == flag().tobytes()
    assert result.palette_csv().splitlines()[1] == b"1,#c81e1e,200,30,30,0.666667"
    assert np.asarray(result.mask(1))[0, [0, 29]].tolist() == [[0, 0, 0, 0], [*BLUE, 255]]


def test_the_error_is_no_worse_than_scikit_learns_on_all_pixels():
    photo = Image.open(io.BytesIO(sample_picture())).reduce(2)
    pixels = np.asarray(photo, float).reshape(-1, 3)
    error = ((np.asarray(segment_image(photo, 8).image).reshape(-1, 3) - pixels) ** 2).sum()
    assert error <= 1.005 * sklearn.cluster.KMeans(8, random_state=0).fit(pixels).inertia_


def test_rotation_gray_and_cmyk_come_out_right():
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = segment_image(saved(flag(), "JPEG", exif=exif, quality=98, subsampling=0), 2)
    assert (turned.image.size, turned.labels[0, 0], turned.labels[-1, 0]) == ((20, 30), 0, 1)
    cmyk = segment_image(saved(flag().convert("CMYK"), "JPEG", quality=98), 2)
    assert cmyk.palette == pytest.approx(np.array([RED, BLUE]), abs=4)
    deep = Image.fromarray(np.array([[0x2000, 0x2000, 0xE000]], np.uint16))
    assert segment_image(saved(deep), 2).palette.tolist() == [[32] * 3, [224] * 3]


def test_transparent_pixels_stay_transparent_and_take_no_color():
    pixels = np.array(flag().convert("RGBA"))
    pixels[:15], pixels[15, :, 3] = [0, 255, 0, 0], 128
    result = segment_image(saved(Image.fromarray(pixels)), 2)
    assert result.palette.tolist() == [RED, BLUE]
    assert (np.asarray(Image.open(io.BytesIO(result.to_png())))[..., 3] == pixels[..., 3]).all()
    assert (result.labels[:15] == -1).all()


def test_position_parts_two_patches_of_one_color():
    pixels = np.full((10, 90, 3), RED, np.uint8)
    pixels[:, 30:60] = BLUE
    labels = segment_image(Image.fromarray(pixels), 3, position=1).labels
    assert [len(np.unique(part)) for part in (labels, *np.hsplit(labels, 3))] == [3, 1, 1, 1]


def test_bad_pictures_name_their_cause():
    small = saved(flag())
    header = b"IHDR" + struct.pack(">II", 11_000, 10_000) + small[24:29]
    huge = small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]
    for data, k, cause in [
        (b"a,b\n1,2", 2, "cannot be opened as a picture"),
        (sample_picture()[:20_000], 2, "damaged or cut off"),
        (huge, 2, "more than 100 megapixels"),
        (small, 3, "only 2 colors"),
        (saved(Image.new("RGBA", (3, 3))), 2, "wholly transparent"),
    ]:
        with pytest.raises(InputError, match=cause):
            segment_image(data, k)


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def test_twelve_bits_in_sixteen_and_bad_tags_come_out_right():
    gray = Image.fromarray(np.array([[0x200, 0x200, 0xFF0]], np.uint16))
    assert segment_image(saved(gray), 2).palette.tolist() == [[32] * 3, [255] * 3]
    line = b"\0" + (np.array([RED, RED, BLUE]) << 4).astype(">u2").tobytes()
    parts = (
        (b"IHDR", struct.pack(">IIBBBBB", 3, 1, 16, 2, 0, 0, 0)),
        (b"IDAT", zlib.compress(line)),
        (b"IEND", b""),
    )
    deep = b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts)
    assert segment_image(deep, 2).palette.tolist() == [RED, BLUE]
    for kind in "PNG", "JPEG":
        assert segment_image(saved(flag(), kind, exif=b"Exif\0\0nonsense"), 2).image.size == (
            30,
            20,
        )


def adobe_rgb():
    """A profile with the published primaries and gamma of Adobe RGB (1998)."""

    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65_536) for v in values))

    white, curve = xyz(0.9642, 1, 0.8249), b"curv\0\0\0\0" + struct.pack(">IHH", 1, 563, 0)
    tags = {
        b"wtpt": white,
        b"rXYZ": xyz(0.60974, 0.31111, 0.01947),
        b"gXYZ": xyz(0.20528, 0.62567, 0.06087),
        b"bXYZ": xyz(0.14919, 0.06322, 0.74457),
    } | dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve)
    table, body, start = b"", b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table, body = table + name + struct.pack(">II", start + len(body), len(data)), body + data
    head = (
        struct.pack(">I4xI", start + len(body), 0x02100000) + b"mntrRGB XYZ " + bytes(12) + b"acsp"
    )
    return (
        (head.ljust(68, b"\0") + white[8:]).ljust(128, b"\0") + struct.pack(">I", 7) + table + body
    )


def test_hex_codes_are_in_srgb():
    pixels = np.array([[[0x3C, 0xA0, 0x50]] * 2 + [[255] * 3]], np.uint8)
    result = segment_image(saved(Image.fromarray(pixels), icc_profile=adobe_rgb()), 2)
    assert result.hex_codes == ["#00a149", "#ffffff"]
    assert "icc_profile" not in Image.open(io.BytesIO(result.to_png())).info
