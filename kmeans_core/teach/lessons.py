"""The lessons: each one's question, what can be changed, and what the learner is to predict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kmeans_core.teach import experiments
from kmeans_core.teach.experiments import NO, YES, Outcome


@dataclass(frozen=True)
class Control:
    name: str  # in a link, and as an argument of the experiment
    label: str
    values: range | Mapping[str, str]  # a slider's; or each option, with what it is called
    usual: int | str
    only_with: tuple[str, str] | None = None  # another control, and the value it must have

    def value_in(self, link: Mapping[str, str]) -> Any:
        """What a link asks for counts only if the control could have given it."""
        return next((v for v in self.values if str(v) == link.get(self.name)), self.usual)

    def applies(self, values: Mapping[str, Any]) -> bool:
        return not self.only_with or values[self.only_with[0]] == self.only_with[1]


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    prediction: str
    guesses: tuple[str, ...]
    task: str
    run: Callable[..., Outcome] | None = None  # None for the player
    controls: tuple[Control, ...] = ()


_DRAW = Control("draw", "Luck of the draw", range(1, 21), 1)
_REMEDIES = {
    "nothing": "Nothing",
    "remove": "Remove it",
    "raise_k": "Raise k to 3",
    "medians": "Use medians",
}
_SHAPES = {"rings": "Rings", "stretched": "Stretched", "overlapping": "Overlapping"}

LESSONS = (
    Lesson(
        "How k-means works",
        "Two steps repeat: each row (a dot) joins the nearest centroid (a group's center), and "
        "each centroid moves to the middle of its rows.",
        "Could this go on forever?",
        (YES, NO),
        "Guess where each row will go, then press Next. Click a row to check the sums by hand, or "
        "drag a centroid somewhere worse.",
    ),
    Lesson(
        "The start matters",
        "Does k-means always find the same clusters?",
        f"Will all of {experiments.STARTS} random starts end at the best result?",
        (YES, NO),
        "Add groups, and watch how often each kind of start gets stuck.",
        experiments.starts_matter,
        (Control("groups", "Groups", range(2, 13), 6), _DRAW),
    ),
    Lesson(
        "Scale matters",
        "Four groups: young or old, with low or high income. Can the unit of income change the "
        "clusters?",
        "With no scaling, will k-means put 9 in 10 people with their true group?",
        (YES, NO),
        "Switch the unit. The people stay the same.",
        experiments.scale_matters,
        (Control("unit", "Income is measured in", {u: u for u in experiments.UNITS}, "dollars"),),
    ),
    Lesson(
        "Choosing k",
        "If lower inertia is better, why not keep adding clusters?",
        "From 1 to 10, at which k will inertia be lowest?",
        (experiments.AT_THE_TRUTH, experiments.AT_THE_TOP),
        "Raise k one step at a time, and watch both curves as you pass the true number of groups.",
        experiments.choosing_k,
        (Control("k", "Your k", range(2, 11), 2), Control("groups", "True groups", range(2, 9), 4)),
    ),
    Lesson(
        "Outliers drag a centroid",
        "How much harm can one row do?",
        "What will the outlier do?",
        (experiments.NO_HARM, experiments.PULLS, experiments.TAKES),
        "Move the outlier further out until something breaks. Then try each remedy.",
        experiments.outliers_drag,
        (
            Control("distance", "How far out the outlier is", range(31), 10),
            Control("remedy", "What to do about it", _REMEDIES, "nothing"),
        ),
    ),
    Lesson(
        "Shapes that defeat k-means",
        "You can see the groups. Can k-means?",
        "Will it put 9 in 10 rows with their true group?",
        (YES, NO),
        "Try each shape. Give the rings polar coordinates, and stretched groups learned scaling.",
        experiments.shapes_defeat,
        (
            Control("shape", "Shape", _SHAPES, "rings"),
            Control("spread", "Spread", range(2, 13), 7),
            Control(
                "features",
                "Features",
                {"xy": "x and y", "polar": "Polar coordinates"},
                "xy",
                ("shape", "rings"),
            ),
            Control(
                "scaling",
                "Scaling",
                {"none": "None", "learned": "Learned"},
                "none",
                ("shape", "stretched"),
            ),
        ),
    ),
    Lesson(
        "Clusters from nothing",
        "What does k-means do when there are no groups at all?",
        "Will splitting pure noise cut its inertia by a third or more?",
        (YES, NO),
        "Pick any k, then draw new noise. Do the clusters in the noise mean anything?",
        experiments.from_nothing,
        (Control("k", "k", range(2, 11), 5), _DRAW),
    ),
    Lesson(
        "Picking features",
        "A score parts these rows into clear groups. Can it hurt to add columns of noise?",
        "Will k-means put 9 in 10 rows with their true group?",
        (YES, NO),
        "Take the noise away, then add more of it.",
        experiments.picking_features,
        (
            Control("noise", "Columns of noise", range(6), 1),
            Control("groups", "Groups", range(3, 7), 4),
        ),
    ),
    Lesson(
        "Reading a silhouette plot",
        "A row's silhouette compares a, its mean distance to its own cluster, with b, that to the "
        "next: (b − a) ÷ the larger of them.",
        "Will the ringed row's silhouette be over 0.5?",
        (YES, NO),
        "Find a row deep inside its cluster and one on a border. Then take a k that is wrong.",
        experiments.reading_silhouettes,
        (Control("row", "Row", range(1, 37), 5), Control("k", "k", range(2, 6), 3)),
    ),
)
