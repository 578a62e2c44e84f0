"""`Project`: a file and all that the user decided about it. Every change makes a new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from hashlib import sha256
from typing import Any, Literal, Self

from kmeans_core.base.lazy import cached_property
from kmeans_core.base.wording import listing
from kmeans_core.explain.naming import Naming
from kmeans_core.recipe import METRICS, SCALINGS, Recipe
from kmeans_core.shape.purchases import LogColumns, columns_of
from kmeans_core.tables.table import ReadOptions

Use = Literal["table", "texts", "picture", "collection", "new rows"]


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Fitted:
    """Clusters that were found before. They are in force until the recipe changes."""

    model: str = ""  # its JSON
    topics: bytes = b""  # for texts: each one's topic or -1, as little-endian 16-bit numbers
    assessment: str = ""
    origin: str = ""  # the name of the file that the model came in


@dataclass(frozen=True)
class TextChoices:
    as_lines: bool | None = None  # whether each line of one file is a text; None to go by the file
    column: str | None = None
    by: Literal["words", "meaning"] = "words"


@dataclass(frozen=True)
class PictureChoices:
    colors: int = 6
    position: float = 0.0


@dataclass(frozen=True)
class Presentation:
    """For the slides and the report."""

    title: str = ""
    without: tuple[str, ...] = ()  # sections
    include_rows: bool = False


@dataclass(frozen=True)
class Inside:
    """One cluster's rows, taken as a table of their own."""

    outer: "Project"  # without its files, which are these
    title: str
    rows: bytes = field(repr=False)  # a compressed bit for each row number of the outer table

    @cached_property
    def digest(self) -> str:
        outer = self.outer.inside and self.outer.inside.digest, self.outer.recipe.to_json()
        return sha256(repr(outer).encode() + self.rows).hexdigest()


@dataclass(frozen=True)
class Project:
    """Its fields, and those of the classes in them, are a saved format: see docs/projects.md."""

    use: Use = "table"
    sample: str = ""  # its name, if there are no files
    files: tuple[File, ...] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    recipe: Recipe = field(default_factory=Recipe)  # as chosen, even about columns that are gone
    log: LogColumns | None = None  # picked on Customers, until they have become the recipe
    texts: TextChoices = field(default_factory=TextChoices)
    picture: PictureChoices = field(default_factory=PictureChoices)
    fitted: Fitted | None = None
    namings: tuple[Naming, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # the user's short labels, by column
    outcome: str | None = None  # the column that the clusters are held against; "" for none
    presentation: Presentation = field(default_factory=Presentation)
    inside: Inside | None = None
    filtered: bool = True  # whether new rows go through the model's filters
    pinned: "Project | None" = None  # without its files, which are these

    @property
    def name(self) -> str:
        if len(self.files) > 3:
            return f"{len(self.files):,} files"
        return listing([file.name for file in self.files]) or self.sample

    @cached_property
    def source_id(self) -> str:
        digests = "".join(file.digest for file in self.files)
        return sha256(digests.encode()).hexdigest() if digests else self.sample

    @property
    def table_id(self) -> tuple[str, ...]:
        """The same for as long as the table is."""
        part = (self.inside.digest, self.inside.title) if self.inside else ()
        return self.source_id, self.name, repr(self.reading), *part

    def has_the_rows_of(self, other: "Project") -> bool:
        """Whatever the cluster that it is inside is called."""
        return self.table_id[:4] == other.table_id[:4]

    @property
    def outer(self) -> "Project | None":
        """The way back from looking inside a cluster."""
        if not self.inside:
            return None
        return replace(self.inside.outer, files=self.files, sample=self.sample)

    @property
    def is_log(self) -> bool:
        return bool(self.log or columns_of(self.recipe.grouping))

    def changed(self, **changes: Any) -> Self:
        """With another recipe. Centroids that were kept or restored belong to the old one."""
        if replace(self.recipe, **changes) == self.recipe:
            return self
        changes.setdefault("centroids", None)
        keys = [each and each.key for each in (self.recipe.grouping, changes.get("grouping"))]
        if "grouping" in changes and keys[0] != keys[1]:  # Rows then stand for something else.
            changes.setdefault("set_aside", ())
        if "scaling" in changes:  # It is learned at the k of the moment, and then stays.
            is_learned = changes["scaling"] == "learned"
            changes.setdefault("learned_k", self.recipe.k if is_learned else None)
        return replace(self, recipe=replace(self.recipe, **changes), fitted=None)

    def reread(self, reading: ReadOptions) -> "Project":
        if self.use == "new rows":  # Their model is not about this file.
            return replace(self, reading=reading)
        if outer := self.outer:  # The cluster was one of the table as it was read before.
            return outer.reread(reading)
        same_rows = (reading.sheet, reading.flip) == (self.reading.sheet, self.reading.flip)
        fresh = self.changed(centroids=None, set_aside=self.recipe.set_aside if same_rows else ())
        return replace(fresh, reading=reading, fitted=None)


_RECIPE_PARTS = {
    "new_columns": "the change to added columns",
    "filters": "the change of filter",
    "kinds": "the change of kind",
    "orders": "the order of answers",
    "columns": "the choice of features",
    "log": "the change of log",
    "weights": "the change of weight",
    "blanks": "the rule for blanks",
    "keep_sparse_rows": "the rule for blanks",
    "stand_ins": "the rule for stand-ins",
    "outliers": "the rule for outliers",
    "set_aside": "the change to the rows set aside",
}


def what_changed(before: Project, after: Project) -> str:
    """What to call a change, so that it reads well after "Undo"."""
    if before.source_id != after.source_id:
        return f"opening {after.name}"
    if before.inside != after.inside and before.reading == after.reading:
        went_in = after.inside and after.inside.outer.inside == before.inside
        return "looking inside a cluster" if went_in else "going back out of the cluster"
    if before.is_log != after.is_log:
        return "making segments of customers" if after.is_log else "going back to the lines"
    if after.fitted and before.fitted != after.fitted:
        return f"opening {after.fitted.origin or 'the saved clusters'}"
    if before.reading != after.reading:
        old, new = (
            {*p.reading.keep_rows, *(-row for row in p.reading.skip_rows)} for p in (before, after)
        )
        row = next(iter(new - old), 0)
        said = f"bringing back row {row}" if row > 0 else f"skipping row {-row}"
        return said if row else "the reading options"
    if before.recipe != after.recipe:
        return _recipe_change(before.recipe, after.recipe)
    if before.namings != after.namings:
        added = [naming for naming in after.namings if naming not in before.namings]
        renamed = added and added[0].name not in ["", *(naming.name for naming in before.namings)]
        return f"the name “{added[0].name}”" if renamed else "the change of name or note"
    others = {
        "pinned": "pinning the result",
        "labels": "the short label",
        "outcome": "the choice of outcome",
        "presentation": "the change to the slides and report",
        "filtered": "the filter on new rows",
        "texts": "the choice of texts",
        "picture": "the change of colors",
    }
    differing = (
        text for name, text in others.items() if getattr(before, name) != getattr(after, name)
    )
    return next(differing, "the last change")


def _recipe_change(before: Recipe, after: Recipe) -> str:
    old, new = (recipe.grouping and recipe.grouping.key for recipe in (before, after))
    shape = "the change of summaries" if old == new else f"one row per {new or 'line'}"
    parts = (
        {"grouping": shape}
        | _RECIPE_PARTS
        | {
            "centroids": "keeping the player's run" if after.centroids else "",
            "compare": f"comparing by {after.compare}",
            "scaling": f"the scaling “{SCALINGS[after.scaling]}”",
            "metric": f"{METRICS[after.metric]} distance",
            "seed": f"seed {after.seed}",
            "k": f"k = {after.k}" if after.k else "the suggested k",
        }
    )
    differing = {
        f.name for f in fields(Recipe) if getattr(before, f.name) != getattr(after, f.name)
    }
    return next(
        (text for name, text in parts.items() if text and name in differing), "the last change"
    )
