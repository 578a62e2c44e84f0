import numpy as np
from figures.reading import bars, channels
from numpy.testing import assert_allclose

from kmeans_core.figures import colors

CODES = ["#c81e0a", "#14b43c", "#285adc"]


def test_each_color_has_a_bar_in_that_color_as_long_as_its_share():
    chart = colors.palette(CODES, np.array([0.3, 0.55, 0.15]))
    drawn = bars(chart)
    assert [*drawn.index] == ["1. #c81e0a", "2. #14b43c", "3. #285adc"]
    assert [*drawn["color"]] == CODES
    assert [*drawn["length"]] == [0.3, 0.55, 0.15]
    assert [*drawn["text"]] == ["30%", "55%", "15%"]
    assert chart.title == "The most common color covers 55% of the picture"


def test_a_pixel_or_centroid_lies_at_the_red_green_and_blue_that_it_is_drawn_in():
    # The last two columns are a pixel's position, which is not drawn.
    pixels = np.random.default_rng(0).integers(0, 256, (40, 5)).astype(float)
    centroids = np.array([(*channels(code), 7, 9) for code in CODES], dtype=float)
    chart = colors.color_space(pixels, centroids, CODES)
    scene = chart.figure.layout.scene
    along = {scene[f"{letter}axis"].title.text: letter for letter in "xyz"}
    for trace, points in zip(chart.figure.data, (pixels, centroids), strict=True):
        drawn = np.column_stack([trace[along[name]] for name in ("red", "green", "blue")])
        assert_allclose(drawn, points[:, :3])
        assert_allclose([*map(channels, trace.marker.color)], points[:, :3])
    assert {scene[f"{letter}axis"].range for letter in "xyz"} == {(0, 255)}
    assert chart.figure.data[1].marker.symbol == "diamond"
    assert chart.note.startswith("40 pixels; diamonds are the centroids")
    assert chart.title == "To k-means, each pixel is a row with three features"
