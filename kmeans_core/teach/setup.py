"""`Setup`: everything that decides a run in the player, small enough to travel in a link."""

import base64
import zlib
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta

from kmeans_core.base.errors import InputError
from kmeans_core.engine.lloyd import StopReason
from kmeans_core.engine.points import Metric
from kmeans_core.engine.starts import Start
from kmeans_core.engine.trace import Update
from kmeans_core.recipe import Recipe
from kmeans_core.tables.samples import SAMPLES
from kmeans_core.teach.shapes import Shape

MOST_CLUSTERS = 50
MOST_POINTS = 600
MOST_GENERATED = 50_000
MOST_ITERATIONS = 100
MOST_DRAGS = 20
MOST_SEED = 999_999

_LINK_BYTES = 100_000
_BAD_LINK = "This link is cut off, or asks for more than the player allows. Ask for it again."
_Seed = Annotated[int, Meta(ge=0, le=MOST_SEED)]
Place = Annotated[
    tuple[Annotated[float, Meta(ge=-1e90, le=1e90)], ...], Meta(min_length=1, max_length=200)
]
Source = Literal["table", "sample", "generated", "typed", "drawn"]


@dataclass(frozen=True)
class Drag:
    """At `step`, one centroid was put at `to`, in scaled units."""

    step: Annotated[int, Meta(ge=0)]
    centroid: Annotated[int, Meta(ge=0)]
    to: Place


@dataclass(frozen=True)
class Setup:
    source: Source = "table"
    sample: str | None = None  # with its recipe, a link's stand-in for the sender's table
    recipe: Recipe | None = None
    shape: Shape = "blobs"
    rows: Annotated[int, Meta(ge=10, le=MOST_GENERATED)] = 300
    groups: Annotated[int, Meta(ge=1, le=12)] = 4
    spread: Annotated[float, Meta(ge=0.1, le=2)] = 0.7
    data_seed: _Seed = 0
    points: Annotated[tuple[Place, ...], Meta(max_length=MOST_POINTS)] = ()
    names: Annotated[
        tuple[Annotated[str, Meta(max_length=30)], ...], Meta(max_length=MOST_POINTS)
    ] = ()
    columns: tuple[Annotated[str, Meta(min_length=1, max_length=60)], ...] = ()  # or x, y, z

    k: Annotated[int, Meta(ge=1, le=MOST_CLUSTERS)] | None = None  # None follows the data
    start: Start | Literal["hand"] = "random"
    seed: _Seed = 0
    placed: Annotated[tuple[Place, ...], Meta(max_length=MOST_CLUSTERS)] = ()  # scaled
    drags: Annotated[tuple[Drag, ...], Meta(max_length=MOST_DRAGS)] = ()
    metric: Metric | None = None  # None follows the table's recipe
    medians: bool = True  # with Manhattan distance
    update: Update = "pass"
    stop: StopReason = "no_change"
    iterations: Annotated[int, Meta(ge=1, le=MOST_ITERATIONS)] = 3  # with stop="max_iter"
    view: Annotated[tuple[str, ...], Meta(min_length=2, max_length=2)] | None = None

    def restarted(self) -> Self:
        """The same data and method from another start."""
        return replace(self, seed=(self.seed + 1) % MOST_SEED, placed=(), drags=())

    def to_link(self) -> str:
        plain, usual = msgspec.to_builtins(self), msgspec.to_builtins(type(self)())
        changed = {name: value for name, value in plain.items() if value != usual[name]}
        packed = zlib.compress(msgspec.json.encode(changed), 9)
        return base64.urlsafe_b64encode(packed).decode().rstrip("=")

    @classmethod
    def from_link(cls, token: str) -> Self:
        try:
            packed = base64.urlsafe_b64decode(token[:_LINK_BYTES] + "==")
            setup = msgspec.json.decode(
                zlib.decompressobj().decompress(packed, _LINK_BYTES), type=cls
            )
        except (ValueError, zlib.error, msgspec.DecodeError) as error:
            raise InputError(_BAD_LINK) from error
        sampled = setup.source != "sample" or (setup.sample in SAMPLES and setup.recipe)
        even = len({*map(len, setup.points)}) <= 1 and len(setup.names) in (0, len(setup.points))
        flat = setup.source != "drawn" or all(len(point) == 2 for point in setup.points)
        if setup.source == "table" or not (sampled and even and flat):
            raise InputError(_BAD_LINK)
        return setup


def first_setup(source: Source) -> Setup:
    if source != "typed":
        return Setup(source)
    points = ((1, 1), (2, 1), (1, 3), (4, 3), (5, 4), (6, 6), (7, 5), (7, 7))
    return Setup(source, points=points, names=tuple("ABCDEFGH"), k=2)
