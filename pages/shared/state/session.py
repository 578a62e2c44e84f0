"""`Session`: a visitor's workspaces, their one history, and the one way in for any file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kmeans_core.base.errors import InputError
from kmeans_core.project import File, Fitted, Project
from kmeans_core.project_file import is_project_file, open_project
from kmeans_core.recipe import Recipe
from kmeans_core.shape.purchases import LogColumns, guess_columns
from kmeans_core.tables.read import is_model_file
from kmeans_core.tables.samples import sample_table
from pages.shared.state.history import History
from pages.shared.state.tab_storage import TabStorage
from pages.shared.state.visitor import visitor_state
from pages.shared.state.workspace import Refusal, Workspace

if TYPE_CHECKING:
    from kmeans_core.saved.model import Model

SAMPLE_LOG, SAMPLE_TEXTS, SAMPLE_PICTURE = "Orders", "Support tickets", "the sample picture"


class Session:
    def __init__(self) -> None:
        self.history, self.tab = History(), TabStorage()
        self.workspaces: dict[str, Workspace] = {}
        self.main = self._add("table", Project(sample="Customers", recipe=Recipe(spread=False)))
        self.texts = self._add("texts", Project("texts", SAMPLE_TEXTS))
        self.picture = self._add("picture", Project("picture", SAMPLE_PICTURE))
        self.collection = self._add("collection", Project("collection", "Generated scenes"))
        self.new_rows = self._add("new rows", Project("new rows"))
        self.waiting_model: File | None = None  # until the table that it is for arrives
        self.page_to_open = ""  # where a project that was just opened belongs

    def _add(self, slot: str, first: Project) -> Workspace:
        self.workspaces[slot] = Workspace(slot, first, self.history, self.tab)
        return self.workspaces[slot]

    def sample_log(self) -> Workspace:
        """Customers shows its sample apart, so that looking costs nobody their table."""
        if "sample log" not in self.workspaces:
            table = sample_table(SAMPLE_LOG)
            recipe = replace(guess_columns(table).recipe(table), spread=False)
            self._add("sample log", Project(sample=SAMPLE_LOG, recipe=recipe)).resume()
        return self.workspaces["sample log"]

    def settle(self) -> None:
        for workspace in [*self.workspaces.values()]:
            workspace.resume()
            workspace.settle()

    def undo(self) -> None:
        if self.history.past:
            self._put(*self.history.undo())

    def redo(self) -> None:
        if self.history.future:
            self._put(*self.history.redo())

    def _put(self, slot: str, project: Project) -> None:
        self.workspaces[slot].put(project)
        if slot in ("picture", "collection"):  # Images shows whichever the user's own work is in.
            other = self.picture if slot == "collection" else self.collection
            stays = bool(project.files) or not other.project.files
            self.tab.write("many pictures", (slot == "collection") == stays)

    def take(self, workspace: Workspace, files: Sequence[File], as_log: bool = False) -> None:
        """Open what was dropped on a page: a table, texts or a picture, a model, or a project."""
        try:
            if is_project_file(files[0].data):
                self._take_project(files[0])
            elif is_model_file(files[0].data) and workspace is self.main:
                self._take_model(files[0])
            elif workspace is self.new_rows:
                fresh = Project("new rows", files=tuple(files))
                workspace.propose(
                    lambda project: replace(fresh, fitted=project.fitted, filtered=project.filtered)
                )
            else:
                log = LogColumns() if as_log else None
                self.open(workspace, Project(workspace.project.use, files=tuple(files), log=log))
        except InputError as error:
            workspace.refusal = Refusal(f"{files[0].name}: {error}", None)

    def open(self, workspace: Workspace, fresh: Project) -> None:
        """Switch to a file or sample. Coming back to one brings its choices back."""

        def opening(before: Project) -> Project:
            if fresh.files and self.waiting_model and workspace is self.main:
                with suppress(InputError):
                    return self._with_model(fresh, self.waiting_model)
            if earlier := workspace.as_last_left(fresh):
                if fresh.files and _has_choices(earlier):
                    workspace.news = "Your earlier choices for this file are back."
                return earlier
            if workspace.lost and workspace.lost.file == fresh.name:
                workspace.news = (
                    f"This {fresh.name} differs from the one that was open, so it starts afresh. "
                    "The earlier file brings its choices back."
                )
            return self._as_next_version(workspace, before, fresh) or fresh

        workspace.propose(opening)

    def use_for_new_rows(self, file: File | None) -> None:
        """A saved model, or with None the present clusters."""

        def using(project: Project) -> Project:
            fitted = Fitted(_model_in(file).to_json(), origin=file.name) if file else None
            return replace(project, fitted=fitted)

        self.new_rows.propose(using)

    def restore(self, model: "Model", origin: str, project: Project) -> None:
        """Make a model's own table the main one, with its clusters and names."""
        from kmeans_core.carry_over import with_model

        fresh = Project(files=project.files, sample=project.sample, reading=project.reading)

        def restoring(_: Project) -> Project:
            own = self.main.stages.read_like(fresh, model)
            return with_model(own, self.main.stages.table(own), model, origin)

        self.main.propose(restoring)
        self.use_for_new_rows(None)  # so that later names reach the new rows too
        self.page_to_open = "explore/clusters"

    def _take_project(self, file: File) -> None:
        project = open_project(file)
        workspace = self.texts if project.use == "texts" else self.main
        state = "as they were saved"
        is_lost = workspace.lost and workspace.lost.file == file.name
        if is_lost and (since := workspace.as_last_left(project)):
            project, state = since, "as you last had them in this tab"

        def opening(_: Project) -> Project:
            workspace.news = f"{file.name} is open, with its clusters and names {state}."
            return project

        workspace.propose(opening, label=f"opening {file.name}")
        self.page_to_open = "uses/customers" if project.is_log else "explore/clusters"
        if project.use == "texts":
            self.page_to_open = "uses/documents"

    def _take_model(self, file: File) -> None:
        model = _model_in(file)

        def applying(project: Project) -> Project:
            with suppress(InputError):
                if project.files or model.was_made_from(self.main.table()):
                    return self._with_model(project, file)
            self.waiting_model = file
            return project

        self.main.propose(applying, label=f"opening {file.name}")

    def _with_model(self, project: Project, file: File) -> Project:
        from kmeans_core.carry_over import with_model

        stages, model = self.main.stages, _model_in(file)
        project = stages.read_like(project, model)
        project = stages.checked(with_model(project, stages.table(project), model, file.name))
        self.waiting_model = None
        self.main.news = f"The clusters and names of {file.name} are back."
        if not project.fitted:
            self.main.news = (
                f"This is not the table that {file.name} was made from, so it is clustered afresh "
                "with the same choices. Clusters that match keep their names."
            )
        return project

    def _as_next_version(
        self, workspace: Workspace, before: Project, fresh: Project
    ) -> Project | None:
        """A file with most of the columns of one whose clusters have names takes up that work."""
        if not (workspace is self.main and before.files and before.namings and fresh.files):
            return None
        from kmeans_core.carry_over import carried_over

        with suppress(InputError):
            result = workspace.stages.analysis(before)
            table = workspace.stages.table(fresh)
            new, old = {*table.kinds}, {*result.prepared.rows.source.kinds}
            if 2 * len(new & old) <= len(new | old) or (fresh.log and not before.is_log):
                return None
            texts = [
                (result.given_names.get(n, ""), result.notes.get(n, ""))
                for n in range(1, result.k + 1)
            ]
            alike = replace(
                fresh,
                log=None,
                labels=before.labels,
                outcome=before.outcome,
                presentation=before.presentation,
            )
            project = workspace.stages.checked(carried_over(alike, table, result.model, texts))
            workspace.news = (
                f"This has the columns that {before.name} was clustered by, so it gets the same "
                "choices. Clusters that match keep their names."
            )
            return project
        return None


def _model_in(file: File) -> "Model":
    from kmeans_core.saved.model import Model

    return Model.from_json(file.data)


def _has_choices(project: Project) -> bool:
    return project != Project(
        project.use, files=project.files, recipe=Recipe(spread=project.recipe.spread)
    )


def current_session() -> Session:
    return visitor_state(Session)


def current_workspace() -> Workspace:
    return current_session().main
