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
    assert np.asarray(result.mask(1))[0, [0, 29], 3].tolist() == [0, 255]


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
