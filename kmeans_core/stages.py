"""`Stages`: from a Project to its result. A stage is computed only if its own choices changed.

The engine is imported where it is first needed, to keep it off the app's first page.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.errors import InputError
from kmeans_core.base.memo import Memo
from kmeans_core.base.progress import report
from kmeans_core.base.shared import Shared
from kmeans_core.columns.labels import shown_labels
from kmeans_core.features.prepared import Prepared, prepare
from kmeans_core.narrowing import table_inside
from kmeans_core.project import File, Fitted, Project
from kmeans_core.recipe import Recipe
from kmeans_core.shape.proposals import with_default_shape
from kmeans_core.shape.purchases import LogColumns, columns_of, guess_columns
from kmeans_core.shape.rows import Rows, select_rows
from kmeans_core.shape.usable import usable
from kmeans_core.tables.read import as_table, read_with
from kmeans_core.tables.samples import sample_table
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.uses import texts
from kmeans_core.uses.sample_texts import sample_texts

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis
    from kmeans_core.choose.sweep import Study
    from kmeans_core.explain.compare import Side
    from kmeans_core.features.encoder import Encoder
    from kmeans_core.saved.assignment import Assignment
    from kmeans_core.saved.model import Model
    from kmeans_core.saved.movers import Movers
    from kmeans_core.suggestions import Suggestion
    from kmeans_core.uses.collection import Scanned
    from kmeans_core.uses.documents import By, Corpus
    from kmeans_core.uses.embedded import Embedded
    from kmeans_core.uses.images import Pixels, Segments
    from kmeans_core.uses.pictures import Picture

_ROWS_KEPT = 20_000_000  # over all the ks whose results are remembered
_SMALL = 500_000  # cells; of a smaller table, a few earlier sets of features are kept for undo


class Features:
    """One set of features, and all that is computed from it; dropped as a whole."""

    def __init__(self, prepared: Prepared) -> None:
        self.prepared = prepared
        self._study: Shared[Study] = Shared()
        self.suggestions = Memo(8)
        self.results = Memo(min(max(_ROWS_KEPT // len(prepared.table), 2), 40))
        self.labelled, self.dressed, self.player, self.movie = (
            Memo(),
            Memo(self.results.most),
            Memo(4),
            Memo(),
        )

    @property
    def has_swept(self) -> bool:
        return self._study.is_done and self.study.has_swept

    @property
    def study(self) -> "Study":
        from kmeans_core.explain.clusters import study_of

        return self._study.get(lambda: study_of(self.prepared))


class Stages:
    def __init__(self) -> None:
        self._table, self._rows, self._features = Memo(), Memo(), Memo()
        self._model, self._pinned, self._recipe = Memo(2), Memo(), Memo()
        self._inside, self._assignment, self._movers = Memo(2), Memo(), Memo()
        self._features_of: tuple[str, ...] | None = None

    # A server overrides these five, to hold each within its memory budget.

    def read(self, file: File, reading: ReadOptions, earlier: ReadOptions) -> Table:
        report(0, "Reading the file")
        return read_with(file.data, reading, earlier, file.name)

    def prepare(self, rows: Rows, recipe: Recipe, encoder: "Encoder | None") -> Prepared:
        return prepare(rows.source, recipe, encoder, rows)

    def index_texts(self, table: Table, column: str, by: "By") -> "Corpus":
        from kmeans_core.uses.documents import Corpus

        return Corpus(table, column, by)

    def scan(self, uploads: Sequence[tuple[str, bytes]], name: str, is_sample: bool) -> "Scanned":
        from kmeans_core.uses.collection import scan
        from kmeans_core.uses.picture_files import uploaded_files

        return scan(uploaded_files(uploads), name, is_sample)

    def open_picture(self, data: bytes) -> "Picture":
        from kmeans_core.uses.pictures import open_picture

        return open_picture(data)

    def checked(self, project: Project) -> Project:
        """The project, settled for its table. Raises InputError if it cannot give a result."""
        if project.use != "table":
            works = {"picture": self.segments, "new rows": self.model}
            works.get(project.use, self.analysis)(project)
            return project
        table = self.table(project)
        if project.is_log and not (project.log or self.recipe(project).grouping):
            project = replace(project, log=LogColumns())  # Read another way, it has other columns.
        if project.log:
            project = replace(project, log=None, recipe=_log_recipe(project, project.log, table))
        if project.recipe.spread:
            project = replace(project, recipe=with_default_shape(table, project.recipe))
        if project.recipe.columns == ():  # Emptying the list is a step on the way to another.
            self.rows(project)
        elif project.recipe.centroids or project.fitted:
            self.analysis(project)
        elif project.recipe.k:
            self.study(project).points.check_k(project.recipe.k)
        else:
            self.prepared(project)
        return project

    def table(self, project: Project, earlier: ReadOptions | None = None) -> Table:
        """`earlier` holds an earlier file's options, for new rows."""
        if (inside := project.inside) and (outer := project.outer):

            def cut_out() -> Table:
                whole = self.table(outer)
                return table_inside(select_rows(whole, usable(outer.recipe, whole)).table, inside)

            return self._inside.get(project.table_id, cut_out)
        if project.use == "collection":
            return self._scanned(project).table
        files, as_lines = project.files, is_lines(project)
        if not files:
            return sample_texts() if project.use == "texts" else sample_table(project.sample)

        def read() -> Table:
            if len(files) > 1:
                return texts.table_of_files([(file.name, file.data) for file in files])
            if as_lines:
                return texts.table_of_lines(files[0].name, files[0].data, project.reading)
            return self.read(files[0], project.reading, earlier or ReadOptions())

        needs = project.source_id, project.name, repr((project.reading, earlier)), as_lines
        return self._table.get(needs, read)

    def read_like(self, project: Project, model: "Model") -> Project:
        """With the sheet and header row at which the file has the model's columns."""
        with suppress(InputError):
            if all(name in self.table(project).kinds for name in model.options.types):
                return project
        found = self.table(project, model.options).options
        return replace(
            project,
            reading=replace(project.reading, sheet=found.sheet, header_row=found.header_row),
        )

    def recipe(self, project: Project) -> Recipe:
        """As chosen, less any choices about columns that the table lacks just now."""
        table = self.table(project)
        return self._recipe.get(
            (table, id(project.recipe)), lambda: (usable(project.recipe, table), project.recipe)
        )[0]

    def labels(self, project: Project) -> dict[str, str]:
        """What people read for each column."""
        return shown_labels(self.rows(project).table, project.labels)

    def rows(self, project: Project) -> Rows:
        table, recipe = self.table(project), self.recipe(project)
        if model := self.model(project):
            table, recipe = (
                table.remembered(repr(model.options), lambda: as_table(table, model.options)),
                model.recipe,
            )
        needs = table, recipe.filters, recipe.grouping, recipe.new_columns
        return self._rows.get(needs, lambda: select_rows(table, recipe))

    def features(self, project: Project) -> Features:
        model = self.model(project)
        recipe = replace(model.recipe if model else self.recipe(project), k=None, centroids=None)
        source = project.table_id
        if source != self._features_of:  # The old table may go as soon as the new one works.
            self._features.most = 1

        def compute() -> Features:
            return Features(
                self.prepare(self.rows(project), recipe, model.encoder if model else None)
            )

        found = self._features.get(
            (source, recipe, project.fitted and project.fitted.model), compute
        )
        is_small = found.prepared.encoded.X.size + len(found.prepared.rows.source) < _SMALL
        self._features_of, self._features.most = source, 4 if is_small else 1
        return found

    def prepared(self, project: Project) -> Prepared:
        found, labels = self.features(project), project.labels
        if not labels:
            return found.prepared
        return found.labelled.get(
            tuple(labels.items()), lambda: replace(found.prepared, labels=labels)
        )

    def study(self, project: Project) -> "Study":
        return self.features(project).study

    def suggestions(self, project: Project) -> "list[Suggestion]":
        from kmeans_core.suggestions import suggestions_for

        prepared, recipe = self.prepared(project), self.recipe(project)
        return self.features(project).suggestions.get(
            (prepared, recipe.k), lambda: suggestions_for(prepared, recipe, self.study(project))
        )

    def known_k(self, project: Project) -> int | None:
        """k, if it takes no computing to say."""
        if model := self.model(project):
            return model.k
        found = self.features(project)
        return project.recipe.k or (found.study.sweep.best_k if found.has_swept else None)

    def model(self, project: Project) -> "Model | None":
        if not (project.fitted and (text := project.fitted.model)):
            return None
        from kmeans_core.saved.model import Model

        return self._model.get(text, lambda: Model.from_json(text))

    def analysis(self, project: Project) -> "Analysis":
        """With the user's names, notes, labels and outcome."""
        from kmeans_core.explain.following import with_namings

        if project.use in ("texts", "collection"):
            find = self._corpus if project.use == "texts" else self._collection
            corpus, results, dressed = find(project)
            result = results.get((project.recipe, project.fitted), lambda: _split(corpus, project))
            prepared = result.prepared
        else:
            result, dressed = self._clusters(project), self.features(project).dressed
            prepared = self.prepared(project)
        said = project.fitted.assessment if project.fitted else ""

        def dress() -> "Analysis":
            own = replace(result, prepared=prepared, outcome=project.outcome, saved_assessment=said)
            return with_namings(own, project.namings)

        return dressed.get((result, prepared, project.namings, project.outcome, said), dress)

    def _clusters(self, project: Project) -> "Analysis":
        from kmeans_core.analysis import fitted, reopened
        from kmeans_core.explain.customers import describer_for

        found, study, recipe = self.features(project), self.study(project), self.recipe(project)
        if model := self.model(project):
            return found.results.get("saved", lambda: reopened(model, found.prepared, study))
        if not recipe.centroids:
            recipe = replace(recipe, k=recipe.k or study.sweep.best_k)
        return found.results.get(
            (recipe.k, recipe.centroids),
            lambda: fitted(found.prepared, study, recipe, describer_for(found.prepared)),
        )

    def pinned(self, project: Project) -> "Side | None":
        from kmeans_core.explain.compare import side_of

        if (pinned := project.pinned) is None:
            return None

        def compute() -> "Side":
            earlier = type(self)()
            if pinned.reading == project.reading:
                earlier._table = self._table
            return side_of(
                earlier.analysis(replace(pinned, files=project.files, sample=project.sample))
            )

        return self._pinned.get((project.source_id, repr(pinned)), compute)

    def assignment(self, table: Table, model: "Model") -> "Assignment":
        return self._assignment.get((table, model.to_json()), lambda: model.assign(table))

    def movers(self, earlier: Table, new: "Assignment", model: "Model") -> "Movers | None":
        """None if the earlier table is not one for this model, or shares no IDs with the new."""
        from kmeans_core.saved.movers import movers

        def compute() -> "Movers | None":
            with suppress(InputError):
                return movers(model.assign(earlier), new)
            return None

        return self._movers.get((earlier, new), compute)

    def is_original(self, table: Table, model: "Model") -> bool:
        return table.remembered(("made", model.to_json()), lambda: model.was_made_from(table))

    def corpus(self, project: Project) -> "Corpus":
        return self._corpus(project)[0]

    def _corpus(self, project: Project) -> tuple["Corpus", Memo, Memo]:
        table, chosen = self.table(project), project.texts
        column = chosen.column if table.kinds.get(chosen.column or "") == "text" else None
        column = column or texts.text_columns(table)[0]
        return self._features.get(
            (project.table_id, is_lines(project), column, chosen.by),
            lambda: (self.index_texts(table, column, chosen.by), Memo(16), Memo(16)),
        )

    def _scanned(self, project: Project) -> "Scanned":
        from kmeans_core.uses.sample_pictures import sample_pictures

        def compute() -> "Scanned":
            uploads = [(file.name, file.data) for file in project.files] or sample_pictures()
            return self.scan(uploads, project.name, not project.files)

        return self._table.get((project.source_id, project.name), compute)

    def _collection(self, project: Project) -> tuple["Embedded", Memo, Memo]:
        from kmeans_core.uses.collection import Collection

        return self._features.get(
            project.table_id,
            lambda: (Collection(self.table(project), self._scanned(project)), Memo(16), Memo(16)),
        )

    def pixels(self, project: Project) -> tuple["Pixels", Memo]:
        """With a memo for whatever is computed from them."""
        from kmeans_core.uses.images import Pixels
        from kmeans_core.uses.pictures import sample_picture

        data, position = (
            project.files[0].data if project.files else sample_picture(),
            project.picture.position,
        )
        picture = self._table.get(project.source_id, lambda: self.open_picture(data))
        return self._features.get(
            (picture, position), lambda: (Pixels(picture, position), Memo(24))
        )

    def segments(self, project: Project) -> "Segments":
        """The small picture, painted with the colors that all the pixels give."""
        pixels, results = self.pixels(project)
        k = pixels.points.distinct(project.picture.colors)
        return results.get(k, lambda: pixels.small.painted(pixels.fit(k)))


def is_lines(project: Project) -> bool:
    """Whether each line of the project's one file is a text."""
    if project.use != "texts" or len(project.files) != 1:
        return False
    [file], chosen = project.files, project.texts.as_lines
    return texts.is_lines(file.name, file.data) if chosen is None else chosen


def fitted_of(result: "Analysis", assessment: str = "") -> Fitted:
    """What brings these very clusters back."""
    if result.describer.has_features:
        return Fitted(result.model.to_json(), assessment=assessment)
    return Fitted(topics=result.assigned.astype("<i2").tobytes(), assessment=assessment)


def _split(embedded: "Embedded", project: Project) -> "Analysis":
    embedded = embedded.setting_aside(project.recipe.set_aside)
    if project.fitted is None:
        return embedded.split(project.recipe.k)
    saved = project.fitted.topics
    return embedded.with_labels(np.frombuffer(saved, "<i2", len(saved) // 2).astype(np.int32))


def _log_recipe(project: Project, chosen: LogColumns, table: Table) -> Recipe:
    """Correcting a log's columns keeps the other choices."""
    recipe = (guess_columns(table) if chosen == LogColumns() else chosen).recipe(table)
    if columns_of(project.recipe.grouping):
        return project.changed(grouping=recipe.grouping).recipe
    return recipe
