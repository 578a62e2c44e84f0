"""Each lesson's question, controls and pictures. The controls live in the address bar."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.figures import choosing
from kmeans_core.figures.chart import Chart
from kmeans_core.teach import charts as figures
from kmeans_core.teach import lessons
from pages.shared.player import settings
from pages.shared.player.player_state import PlayerState
from pages.shared.state.visitor import visitor_state
from pages.shared.widgets import choice, control, show_chart

_Option = TypeVar("_Option", bound=str)


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    task: str
    run: Callable[[], str]  # draws the experiment, and returns the answer
    folded: bool = False  # The answer is known before the first step, so it waits to be opened.


class LessonDesk(PlayerState):
    opening = lessons.DOZEN


def _setter(name: str) -> Callable[[Any], None]:
    return lambda value: st.query_params.update({name: str(value)})


def _slider(label: str, name: str, usual: int, values: range) -> int:
    """A value from the link counts only if the slider could have given it."""
    asked = st.query_params.get(name, "")
    value = int(asked) if asked in map(str, values) else usual
    options = {"min_value": values[0], "max_value": values[-1], "step": values.step, "width": 220}
    return control(st.slider, label, value, _setter(name), key=f"lesson_{name}", **options)


def _choice(label: str, name: str, names: Mapping[_Option, str]) -> _Option:
    value = next((each for each in names if each == st.query_params.get(name)), next(iter(names)))
    return choice(label, value, names, _setter(name), key=f"lesson_{name}")


def _controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def _side_by_side(outcome: lessons.Outcome, *more: Chart) -> str:
    charts = [*map(figures.picture, outcome.pictures), *more]
    for place, chart in zip(st.columns(len(charts)), charts, strict=True):
        with place:
            show_chart(chart, key=f"lesson_{chart.title}")
    return outcome.answer


def _by_hand() -> str:
    player = visitor_state(LessonDesk)
    player.follow_link()
    player.show_problem()
    try:
        show = player.play(player.own_player_data, player.setup.k or 3)
    except InputError as error:
        player.setup = lessons.DOZEN
        return str(error)
    player.write_link(player.setup)
    with _controls():
        settings.worksheets(show)
    return lessons.how_it_works(show)


def _starts() -> str:
    with _controls():
        groups = _slider("Groups", "groups", 6, range(2, 13))
        starts = _slider("Starts of each kind", "starts", 50, range(10, 201, 10))
        seed = _slider("Luck of the draw", "draw", 1, range(1, 21))
    outcome = lessons.starts_matter(groups, starts, seed)
    return _side_by_side(outcome, figures.final_inertia(outcome))


def _scale() -> str:
    unit = _choice("Income is measured in", "unit", {unit: unit for unit in lessons.UNITS})
    return _side_by_side(lessons.scale_matters(unit))


def _choosing() -> str:
    with _controls():
        k = _slider("Your k", "k", 2, range(2, 11))
        groups = _slider("True groups", "groups", 4, range(2, 9))
    outcome = lessons.choosing_k(groups, k)
    curves = choosing.elbow(outcome.sweep, k), choosing.silhouette_by_k(outcome.sweep, k)
    return _side_by_side(outcome, *curves)


def _outliers() -> str:
    remedies: dict[lessons.Remedy, str] = {
        "nothing": "Nothing",
        "remove": "Remove it",
        "raise_k": "Raise k to 3",
        "medians": "Use medians",
    }
    with _controls():
        distance = _slider("How far out the outlier is", "distance", 10, range(31))
        remedy = _choice("What to do about it", "remedy", remedies)
    return _side_by_side(lessons.outliers_drag(distance, remedy))


def _shapes() -> str:
    shapes: dict[lessons.HardShape, str] = {
        "rings": "Rings",
        "stretched": "Stretched",
        "overlapping": "Overlapping",
    }
    with _controls():
        shape = _choice("Shape", "shape", shapes)
        spread = _slider("Spread", "spread", 7, range(2, 13))
        remedy = False
        if shape == "rings":
            features = {"xy": "x and y", "polar": "Polar coordinates"}
            remedy = _choice("Features", "features", features) == "polar"
        elif shape == "stretched":
            scalings = {"none": "None", "learned": "Learned"}
            remedy = _choice("Scaling", "scaling", scalings) == "learned"
    return _side_by_side(lessons.shapes_defeat(shape, spread / 10, remedy))


def _noise() -> str:
    with _controls():
        k = _slider("k", "k", 5, range(2, 11))
        seed = _slider("Luck of the draw", "draw", 1, range(1, 21))
    return _side_by_side(lessons.from_nothing(k, seed))


LESSONS = (
    Lesson(
        "How k-means works",
        "Two steps repeat: each row (a dot) joins the nearest centroid (a group's center), and "
        "each centroid moves to the middle of its rows. Why must this ever stop?",
        "Guess where each row will go, then press Next. Click a row to check the sums by "
        "hand, or drag a centroid somewhere worse.",
        _by_hand,
        folded=True,
    ),
    Lesson(
        "The start matters",
        "Does k-means always find the same clusters?",
        "Each dot on the right is a whole run on the same data. Add groups, and watch how often "
        "each kind of start gets stuck.",
        _starts,
    ),
    Lesson(
        "Scale matters",
        "Four groups: young or old, with low or high income. Can the unit of income change the "
        "clusters?",
        "Switch the unit. The people stay the same.",
        _scale,
    ),
    Lesson(
        "Choosing k",
        "If lower inertia is better, why not keep adding clusters?",
        "Raise k one step at a time, and watch both curves as you pass the true number of groups.",
        _choosing,
    ),
    Lesson(
        "Outliers drag a centroid",
        "How much harm can one row do?",
        "Move the outlier further out until something breaks. Then try each remedy.",
        _outliers,
    ),
    Lesson(
        "Shapes that defeat k-means",
        "You can see the groups. Can k-means?",
        "Try each shape. Give the rings polar coordinates, and stretched groups learned scaling.",
        _shapes,
    ),
    Lesson(
        "Clusters from nothing",
        "What does k-means do when there are no groups at all?",
        "Pick any k, then draw new noise. Do the clusters on the left mean anything?",
        _noise,
    ),
)
