"""Every setting of every lesson, with each claim held against what its pictures show."""

import re
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import confusion_matrix, silhouette_samples, silhouette_score

from kmeans_core.base.wording import percent
from kmeans_core.teach import charts, experiments
from kmeans_core.teach.lessons import LESSONS
from kmeans_core.teach.shapes import generate


def settings_of(lesson):
    everything = product(*(control.values for control in lesson.controls))
    named = (dict(zip((c.name for c in lesson.controls), each, strict=True)) for each in everything)
    used = (
        {c.name: values[c.name] for c in lesson.controls if c.applies(values)} for values in named
    )
    return [*{str(values): values for values in used}.values()]


def right(truth, picture):
    counts = confusion_matrix(truth, picture.labels)
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(truth)


def inertia(picture):
    own = (picture.places[picture.labels == cluster] for cluster in set(picture.labels))
    return sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in own)


def is_yes(outcome):
    return outcome.truth == "Yes"


def starts(outcome, groups, draw):
    best = inertia(outcome.pictures[-1])
    plain, clever = ((values < 1.001 * best).sum() for values in outcome.inertia.values())
    assert min(values.min() for values in outcome.inertia.values()) >= best * (1 - 1e-9)
    assert re.search(rf"result {plain} times? and k-means\+\+ {clever} time", outcome.answer)
    assert is_yes(outcome) == (plain == 50) == ("worst" not in outcome.answer)
    assert "spread the centroids" not in outcome.answer or clever > plain
    if plain < 50:
        times = float(re.search(r"with ([\d.]+) times", outcome.answer)[1])
        assert times == pytest.approx(inertia(outcome.pictures[0]) / best, 0.01)
        assert times > 1


def scale(outcome, unit):
    raw, scaled = (right(np.repeat(range(4), 50), each) for each in outcome.pictures)
    assert f"and {percent(raw)} of them" in outcome.answer
    assert f"and {percent(scaled)} do" in outcome.answer
    assert is_yes(outcome) == (raw >= 0.9)


def choosing(outcome, k, groups):
    [picture] = outcome.pictures
    said = float(re.search(r"inertia is ([\d,.]+):", outcome.answer)[1].replace(",", ""))
    assert said == pytest.approx(inertia(picture), 0.01)
    assert f"it is {silhouette_score(picture.places, picture.labels):.2f} here" in outcome.answer
    assert f"peaks at k = {groups} " in outcome.answer
    assert outcome.sweep.scores["inertia"].is_monotonic_decreasing
    assert outcome.truth == "At 10"


def outliers(outcome, distance, remedy):
    [picture], answer = outcome.pictures, outcome.answer
    left, others = set(picture.labels[:12]), set(picture.labels[12:24])
    if remedy == "remove":
        assert (len(picture.places), len(left), len(others), left == others) == (24, 1, 1, False)
        return
    mates = picture.places[:-1][picture.labels[:-1] == picture.labels[-1]]
    assert ("to itself" in answer) == (not len(mates)) == (outcome.truth == experiments.TAKES)
    assert ("share the other" in answer) == (left == others)
    assert ("splits a real group" in answer) == (len(left) + len(others) > 2)
    if len(mates):
        middle = (np.median if remedy == "medians" else np.mean)(mates, axis=0)
        shift = np.linalg.norm(picture.centroids[picture.labels[-1]] - middle)
        assert float(re.search(r"lies ([\d.]+) from", answer)[1]) == pytest.approx(shift, 0.05)


def shapes(outcome, shape, spread, **remedy):
    truth = generate(shape, 450, 2 if shape == "rings" else 3, spread / 10, 2)[1]
    share, answer = right(truth, outcome.pictures[-1]), outcome.answer
    assert re.search(f"(puts|gets) {percent(share)} ", answer)
    assert is_yes(outcome) == (share >= 0.9)
    if "without" in answer:
        plain = right(truth, experiments.shapes_defeat(shape, spread).pictures[-1])
        assert ("does not help" in answer) == (share <= plain)
    else:
        assert ("far enough apart" in answer) == (share >= 0.9)


def noise(outcome, k, draw):
    real, flat = outcome.pictures
    fall = 1 - inertia(flat) / (flat.places.var(axis=0).sum() * 300)
    scores = [silhouette_score(each.places, each.labels) for each in (flat, real)]
    assert (
        f"falls by {fall:.0%}. Its silhouette is {scores[0]:.2f}, against {scores[1]:.2f}"
        in outcome.answer
    )
    assert "“No clear clusters” for the noise, and “Separate groups” for" in outcome.answer
    assert is_yes(outcome) == (fall >= 1 / 3)


def features(outcome, noise, groups):
    share = right(np.repeat(range(groups), 60), outcome.pictures[-1])
    assert (f"noise it is {percent(share)}" if noise else "alone, 100%") in outcome.answer
    assert is_yes(outcome) == (share >= 0.9) == (noise == 0)


def silhouettes(outcome, row, k):
    [picture] = outcome.pictures
    wanted = silhouette_samples(picture.places, picture.labels)[row - 1]
    b, a, larger, value = map(
        float, re.search(r"\((\S+) − (\S+)\) ÷ (\S+) ≈ (\S+):", outcome.answer).groups()
    )
    assert value == pytest.approx((b - a) / larger, abs=0.00501) == pytest.approx(wanted, abs=0.013)
    for (_, rows), mean in zip(picture.links, (a, b), strict=True):
        lengths = np.linalg.norm(picture.places[rows] - picture.places[picture.ringed], axis=1)
        assert lengths.mean() == pytest.approx(mean, abs=0.00501)
    assert is_yes(outcome) == (value > 0.5)


CHECKS = starts, scale, choosing, outliers, shapes, noise, features, silhouettes


@pytest.mark.parametrize(("lesson", "check"), [*zip(LESSONS[1:], CHECKS, strict=True)])
def test_every_setting_gives_a_true_answer(lesson, check):
    for values in settings_of(lesson):
        outcome = lesson.run(**values)
        check(outcome, **values)
        assert outcome.truth in lesson.guesses
        assert not re.search("on the (left|right)", outcome.answer + lesson.task)
    assert outcome.before.labels is None
    assert {chart.figure.layout.dragmode for chart in charts.after(outcome)} == {False}
