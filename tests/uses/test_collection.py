import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from sklearn.metrics import adjusted_rand_score

from kmeans_core import InputError, cluster_images
from kmeans_core.base import limits
from kmeans_core.explain.rows import similar_rows
from kmeans_core.project import File, Project
from kmeans_core.stages import Stages
from kmeans_core.uses.collection import PictureGroups
from kmeans_core.uses.sample_pictures import sample_pictures

SHADES = {
    "Red": (200, 30, 40),
    "Blue": (30, 60, 200),
    "Green": (40, 150, 60),
    "Yellow": (235, 210, 40),
}


def product(shade, rng):
    """A thing of any size, on white."""
    image = Image.new("RGB", tuple(rng.integers(60, 500, 2).tolist()), "white")
    box = np.tile(image.size, 2) * np.repeat([edge := rng.uniform(0.05, 0.35), 1 - edge], 2)
    ImageDraw.Draw(image).ellipse(box.tolist(), tuple((shade + rng.integers(-18, 19, 3)).tolist()))
    return image.rotate(90 * int(rng.integers(4)), expand=True)


def saved(image, kind="JPEG"):
    image.save(out := io.BytesIO(), kind)
    return out.getvalue()


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts:
            archive.writestr(name, data)
    return File("pictures.zip", out.getvalue())


def test_products_group_by_their_own_color_and_not_by_how_much_backdrop_shows(tmp_path):
    rng, truth = np.random.default_rng(0), np.repeat([*SHADES], [14, 12, 10, 8])
    pictures = [product(SHADES[name], rng) for name in truth]
    sizes = [picture.size for picture in pictures]
    (path := tmp_path / "one.tif").write_bytes(saved(pictures[0], "TIFF"))
    groups = cluster_images([path, *map(saved, pictures[1:20]), b"%PDF", *pictures[20:]])
    assert np.flatnonzero(groups.labels.isna()).tolist() == [20]
    assert adjusted_rand_score(truth, groups.labels.dropna()) == 1
    assert [name.split()[0] for name in groups.names] == [*SHADES]
    assert sizes == [picture.size for picture in pictures]
    [white, own] = groups.collection.palette(groups.analysis, 1)[:2]
    assert (min(bytes.fromhex(white[0][1:])) > 245, np.argmax([*bytes.fromhex(own[0][1:])])) == (
        True,
        2,
    )
    rows = pd.read_csv(io.BytesIO(groups.named({1: "Rubies"}).to_csv()))
    assert [*rows.iloc[0, :3]] == ["one.tif", 1, "Rubies"]
    assert rows["problem"][20] == "This file cannot be opened as a picture."


def test_a_picture_is_most_like_itself_in_another_size_and_turn():
    pictures = [Image.open(io.BytesIO(data)) for _, data in sample_pictures()]
    copies = [each.resize((1_300, 900)).rotate(90, expand=True) for each in pictures[:5]]
    groups = cluster_images([*pictures, *map(saved, copies)])
    assert groups.k == 5
    assert [similar_rows(groups.analysis, 60 + n)[0] for n in range(5)] == [*range(5)]


def test_the_zip_has_each_file_byte_for_byte_inside_its_folder():
    rng = np.random.default_rng(1)
    names = ["../../a.jpg", "/etc/a.jpg", "x/A.JPG", "C:\\t\\a.jpg", "..", "nul.jpg", "b.jpg"]
    parts = [(n, saved(product(SHADES["Blue" if n == "b.jpg" else "Red"], rng))) for n in names]
    parts.append(("notes.txt", b"hello"))
    project = Project("collection", files=(zipped([*parts, ("__MACOSX/._a.jpg", b"")]),)).changed(
        k=2
    )
    result = Stages().analysis(project).named({1: "../up/.."})
    archive = zipfile.ZipFile(io.BytesIO(PictureGroups(result, result.describer).to_zip()))
    assert [archive.read(name) for name in archive.namelist()] == [data for _, data in parts]
    assert len({name.lower() for name in archive.namelist()}) == 8
    for name in archive.namelist():
        folder, file = name.split("/")
        assert folder in ("1 .._up_", f"2 {result.names[1]}", "No group")
        assert not {*file} & {*"\\:"}
        assert file not in ("..", "nul.jpg")


def test_limits_and_too_few_pictures_name_their_cause(monkeypatch):
    red = Image.new("RGB", (4, 4), "red")
    for sources, cause in (
        ([red, b""], "at least 2"),
        ([red, red], "same colors"),
        ("a.png", "a list"),
    ):
        with pytest.raises(InputError, match=cause):
            cluster_images(sources)
    with pytest.raises(InputError, match="5,000 files"):
        cluster_images([b""] * 5_001)
    monkeypatch.setattr(limits, "MAX_COLLECTION_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacked"):
        Stages().analysis(Project("collection", files=(zipped([("a.png", bytes(2_000_000))]),)))


def test_four_pairs_are_four_groups():
    colors = "#d01010 #cc1414 #10a020 #14a024 #1020d0 #1424cc #f0e010 #ece014".split()
    groups = cluster_images(Image.new("RGB", (9, 9), color) for color in colors)
    assert (groups.k, groups.analysis.sweep.verdict.kind) == (4, "groups")
