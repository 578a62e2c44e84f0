"""The workspace: a visitor's table, their choices, and the results that follow from those.

A page asks for a stage. It is computed only if the choices that it depends on have changed.
The engine is imported where it is first needed, to keep it off the first page.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from kmeans_core.base.errors import InputError
from kmeans_core.choices import Choices
from kmeans_core.columns.survey import Column, survey, with_overrides
from kmeans_core.features.prepared import Prepared, prepare
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows, select_rows
from kmeans_core.tables.samples import SAMPLES, sample_table
from kmeans_core.tables.table import ReadOptions, Table
from pages.shared.state import Memo, visitor_state
from pages.shared.tab_storage import TabStorage
from pages.shared.uploads import Upload

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis
    from kmeans_core.choose.sweep import Study, Sweep
    from kmeans_core.explain.compare import Pinned
    from kmeans_core.explain.view import View
    from kmeans_core.saved.model import Model

_Value = TypeVar("_Value")
_FIRST_SAMPLE = "Customers"
_ROWS_KEPT = 20_000_000  # over all the ks whose results are remembered


@dataclass(frozen=True)
class Draft:
    """A file on its way in. It replaces the table only once it has been read and can be used."""

    upload: Upload
    reading: ReadOptions | None = None  # None for as it was read before, or automatically


class _Features:
    """One set of features, and all that is computed from it; dropped as a whole."""

    def __init__(self, prepared: Prepared) -> None:
        self.prepared = prepared
        self.study: Study | None = None
        self.analyses = Memo(min(max(_ROWS_KEPT // len(prepared.table), 2), 40))
        self.shown, self.large = Memo(80), Memo()
        self.suggested_k: int | None = None


class Workspace:
    def __init__(self) -> None:
        self.source: Upload | str = _FIRST_SAMPLE  # or a sample's name
        self.choices = Choices()
        self.draft: Draft | None = None
        self.refusal = ""  # why the last change was not made
        self._untested: Choices | None = None  # the choices to go back to if the new ones fail
        self.tab = TabStorage()
        self._has_switched = False  # from the table that every visit begins with
        self._rows, self._features, self._model, self._pinned = Memo(), Memo(), Memo(), Memo()

    @property
    def table_id(self) -> str:
        return _id_of(self.source)

    @property
    def lost_file(self) -> str:
        """The name of the visitor's file, if a refresh has put the first sample in its place."""
        return "" if self._has_switched else self.tab.read("file", "")

    @property
    def recipe(self) -> Recipe:
        """As chosen. `prepared().recipe` has the automatic choices filled in."""
        return self.choices.recipe

    def open(self, source: Upload | str, choices: Choices | None = None) -> None:
        """Switch tables. Coming back to one brings its choices back."""
        choices = choices or self.choices_for(source)
        self._sync_choices()
        self.source, self.draft, self._untested = source, None, None
        self.choices, self._has_switched = choices, True
        self._rows, self._features = Memo(), Memo()

    def drop_draft(self) -> None:
        self.draft = None

    def choices_for(self, source: Upload | str) -> Choices:
        """The last that were made for a table, even before a refresh."""
        if _id_of(source) == self.table_id:
            return self.choices
        return self.tab.read(f"choices {_id_of(source)}", Choices())

    def sync_with_tab(self) -> None:
        """Note the table and its choices in the browser tab; after a refresh, bring them back."""
        last = self.tab.read("table", _FIRST_SAMPLE)
        if self._has_switched:
            self.tab.write("table", self.table_id)
            self.tab.write("file", self.source.name if isinstance(self.source, Upload) else "")
        elif last in SAMPLES and last != self.table_id:
            self.open(last)
        self._sync_choices()

    def _sync_choices(self) -> None:
        self.choices = self.tab.sync(f"choices {self.table_id}", self.choices, Choices())

    def admit_draft(self) -> str:
        """Take in the draft, if there is one. Returns why it cannot be used, if it cannot."""
        if self.draft is None:
            return ""
        upload, reading = self.draft.upload, self.draft.reading
        choices = self.choices_for(upload)
        try:
            table = upload.table(choices.reading if reading is None else reading)
            if reading is not None:
                choices = choices.reread(reading, table)
            recipe = replace(choices.recipe, k=None, columns=choices.recipe.columns or None)
            self.adopt(upload, choices, prepare(table, recipe))
        except InputError as error:
            return str(error)
        return ""

    def adopt(self, source: Upload | str, choices: Choices, prepared: Prepared) -> None:
        """Open a table whose features have just been worked out, to check that they can be."""
        self.open(source, choices)
        if choices.recipe.columns != () and not (choices.model or choices.recipe.centroids):
            self._rows.get(self._rows_needs(), lambda: prepared.rows)
            self._features.get(self._features_needs(), lambda: _Features(prepared))
        if choices.recipe.k:  # If it is too large now, `settle` goes back to automatic.
            self._untested = choices.changed(k=None)

    def restore(self, source: Upload | str, reading: ReadOptions, model: "Model") -> None:
        if source is not self.source:
            self.open(source)
        reading = reading.completed_by(model.options)
        self.choose(
            replace(self.choices, reading=reading, recipe=model.recipe, model=model.to_json())
        )
        self.settle()
        if self.choices.model:  # Its names are now the user's, and outlast a change of k.
            self.choices = self.choices.named(self.analysis().clustering.fingerprint, model.names)

    def choose(self, choices: Choices) -> None:
        """Change the choices. `settle` undoes this if they turn out not to work."""
        self._untested, self.choices = self._untested or self.choices, choices

    def change(self, **changes: Any) -> None:
        try:
            self.choose(self.choices.changed(**changes))
        except InputError as error:
            self.refusal = str(error)

    def settle(self) -> None:
        if self._untested is None:
            return
        try:
            if self.recipe.columns != ():  # Emptying the list is a step on the way to another.
                self.prepared()
                if self.recipe.centroids or self.choices.model:
                    self.analysis()
                elif self.recipe.k:
                    self.study().points.check_k(self.recipe.k)
        except InputError as error:
            self.choices, self.refusal = self._untested, str(error)
        self._untested = None

    def table(self) -> Table:
        return table_of(self.source, self.choices.reading)

    def rows(self) -> Rows:
        recipe = self.recipe
        return self._rows.get(
            self._rows_needs(), lambda: select_rows(self.table(), recipe.filters, recipe.grouping)
        )

    def columns(self) -> Mapping[str, Column]:
        return with_overrides(survey(self.rows().table), self.recipe.categories)

    def prepared(self) -> Prepared:
        return self._current().prepared

    def study(self) -> "Study":
        from kmeans_core.clustering import study_of

        features = self._current()
        features.study = features.study or study_of(features.prepared)
        return features.study

    def sweep(self) -> "Sweep":
        sweep = self.study().sweep
        self._current().suggested_k = sweep.best_k
        return sweep

    def known_k(self) -> int | None:
        """k, if it takes no computing to say."""
        return self.recipe.k or self._current().suggested_k

    def analysis(self) -> "Analysis":
        from kmeans_core.analysis import conclude, reopened

        recipe = replace(self.recipe, k=self.recipe.k or self.sweep().best_k)
        prepared, study, model = self.prepared(), self.study(), self._restored()
        analysis = self._current().analyses.get(
            (recipe.k, recipe.centroids),
            lambda: (
                reopened(model, prepared, study) if model else conclude(prepared, study, recipe)
            ),
        )
        names = (
            self.choices.names.get(analysis.clustering.fingerprint) if self.choices.names else None
        )
        return analysis.named(dict(enumerate(names, 1))) if names else analysis

    def rename(self, analysis: "Analysis", number: int, name: str) -> None:
        names = analysis.named({number: name}).given_names
        self.choices = self.choices.named(analysis.clustering.fingerprint, names)

    def pin(self, result: "Pinned") -> None:
        self.choices = self.choices.pinning()
        self._pinned.get(self._pinned_needs(), lambda: result)

    def pinned(self) -> "Pinned | None":
        """After a refresh, it is worked out again from the choices that gave it."""
        if (choices := self.choices.pinned) is None:
            return None

        def compute() -> "Pinned":
            earlier = Workspace()
            earlier.open(self.source, choices)
            return earlier.analysis().pinned()

        result = self._pinned.get(self._pinned_needs(), compute)
        # Read another way, the file may have other rows, and then there is nothing to compare.
        return result if len(result.assigned) == len(self.table()) else None

    def view(self, columns: tuple[str, ...] | None = None, axes: int = 2) -> "View":
        from kmeans_core.explain.view import make_view

        return self.remembered(
            ("view", columns, axes), lambda: make_view(self.prepared(), columns, axes)
        )

    def large_memo(self) -> Memo:
        """A memo for one large result, dropped along with the features that it came from."""
        return self._current().large

    def remembered(self, needs: Hashable, compute: Callable[[], _Value]) -> _Value:
        """A chart or table that depends on the features, and on `needs` besides."""
        return self._current().shown.get(needs, compute)

    def about(self, analysis: "Analysis", needs: Hashable, compute: Callable[[], _Value]) -> _Value:
        """The same, for one that depends on the clusters and their names too."""
        return self.remembered(
            (analysis.recipe.k, analysis.recipe.centroids, analysis.given_names, needs), compute
        )

    def _rows_needs(self) -> Hashable:
        return self.table(), self.recipe.filters, self.recipe.grouping

    def _pinned_needs(self) -> Hashable:
        return self.table_id, repr(self.choices.pinned)

    def features_digest(self) -> str:
        """Changes whenever the features do, and is the same after a refresh."""
        recipe = replace(self.recipe, k=None, centroids=None)
        parts = self.table_id, self.choices.reading, recipe.to_json()
        return sha256(repr(parts).encode()).hexdigest()

    def _features_needs(self) -> Hashable:
        return self.table(), replace(self.recipe, k=None, centroids=None), self.choices.model

    def _current(self) -> _Features:
        def compute() -> _Features:
            model = self._restored()
            recipe = replace(self.recipe, k=None, centroids=None)
            return _Features(
                prepare(self.table(), recipe, model.encoder if model else None, self.rows())
            )

        return self._features.get(self._features_needs(), compute)

    def _restored(self) -> "Model | None":
        if (text := self.choices.model) is None:
            return None
        from kmeans_core.saved.model import Model

        return self._model.get(text, lambda: Model.from_json(text))


def _id_of(source: Upload | str) -> str:
    return source.digest if isinstance(source, Upload) else source


def table_of(source: Upload | str, reading: ReadOptions) -> Table:
    return source.table(reading) if isinstance(source, Upload) else sample_table(source)


def current_workspace() -> Workspace:
    return visitor_state(Workspace)
