"""`Workspace`: one project and its results. A change is adopted only once it has worked.

Widgets' callbacks only propose a change. `settle` tries it at the top of the next run, where there
is a progress bar, and where a newer click can interrupt it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from kmeans_core.base.errors import InputError
from kmeans_core.features.prepared import Prepared
from kmeans_core.narrowing import inside_of
from kmeans_core.project import Project, what_changed
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows
from kmeans_core.stages import fitted_of
from kmeans_core.tables.table import Table
from pages.shared.server.budget import BudgetedStages
from pages.shared.server.head_start import HeadStart
from pages.shared.state.history import History, Step
from pages.shared.state.tab_storage import TabStorage

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis
    from kmeans_core.choose.sweep import Study

Change = Callable[[Project], Project]


@dataclass(frozen=True)
class Refusal:
    reason: str
    draft: Project | None  # a file that was turned away, so that it can be read another way
    near: str = ""  # the control that it is about


@dataclass(frozen=True)
class Opened:
    """What a workspace had open, as the browser tab remembers it."""

    source_id: str = ""
    file: str = ""  # the name of what to upload again; empty for a sample
    is_log: bool = False


class Workspace:
    def __init__(self, slot: str, first: Project, history: History, tab: TabStorage) -> None:
        self.slot, self.project, self.stages = slot, first, BudgetedStages()
        self.first = first
        self.refusal: Refusal | None = None
        self.news = ""  # what came along with the file that was just opened
        self._history, self._tab = history, tab
        self._pending: list[tuple[Change, str, str]] = []
        self._opened_as = ""  # the name of the project file that this came in, if any
        self._is_touched = False
        self._head_start = HeadStart()

    def table(self) -> Table:
        return self.stages.table(self.project)

    @property
    def recipe(self) -> Recipe:
        """As chosen. `prepared().recipe` has the automatic choices filled in."""
        return self.stages.recipe(self.project)

    def rows(self) -> Rows:
        return self.stages.rows(self.project)

    def prepared(self) -> Prepared:
        return self.stages.prepared(self.project)

    def study(self) -> "Study":
        return self.stages.study(self.project)

    def analysis(self) -> "Analysis":
        return self.stages.analysis(self.project)

    def work_ahead(self) -> None:
        """Begin what the next pages will need of an uploaded table."""
        if self.project.files and not (self.project.fitted or self.project.recipe.k):
            with suppress(InputError):
                self._head_start.begin(self.stages.features(self.project))

    def features_digest(self) -> str:
        """Changes whenever the features do, and is the same after a refresh."""
        recipe = replace(self.recipe, k=None, centroids=None, spread=False)
        parts = self.project.table_id, recipe.to_json()
        return sha256(repr(parts).encode()).hexdigest()

    def propose(self, change: Change, near: str = "", label: str = "") -> None:
        """`label` names the step for undo, where what it changes would not say."""
        self._pending.append((change, near, label))

    def change(self, near: str = "", **changes: Any) -> None:
        """Change the recipe."""
        self.propose(lambda project: project.changed(**changes), near)

    def update(self, **changes: Any) -> None:
        """Change what leaves the clusters as they are."""
        self.propose(lambda project: replace(project, **changes))

    def rename(self, number: int, name: str | None = None, note: str | None = None) -> None:
        def renaming(project: Project) -> Project:
            from kmeans_core.explain.following import renamed

            result = self.stages.analysis(project)
            result.require([number])
            own = result.given_names.get(number, "") if name is None else name
            own = "" if own == result.our_names[number - 1] else own
            text = result.notes.get(number, "") if note is None else note
            return replace(project, namings=renamed(result, project.namings, number, own, text))

        self.propose(renaming)

    def look_inside(self, cluster: int) -> None:
        """Coming back to a cluster brings back what was done in there."""

        def entering(project: Project) -> Project:
            (result := self.stages.analysis(project)).require([cluster + 1])
            fresh = inside_of(project, result, cluster)
            earlier = (step.before for step in reversed(self._history.past))
            left = next((each for each in earlier if each.has_the_rows_of(fresh)), fresh)
            return replace(left, inside=fresh.inside)

        self.propose(entering)

    def pin(self) -> None:
        def pinning(project: Project) -> Project:
            fitted = fitted_of(self.stages.analysis(project))
            return replace(project, pinned=replace(project, files=(), fitted=fitted, pinned=None))

        self.propose(pinning)

    def settle(self) -> None:
        while self._pending:
            (change, near, label), wanted = self._pending[0], None
            try:
                wanted = change(self.project)
                self._adopt(self.stages.checked(wanted), label)
            except InputError as error:
                draft = wanted if wanted and _is_read_otherwise(wanted, self.project) else None
                self.refusal, self.news = Refusal(str(error), draft, near), ""
            except Exception:  # A fault of ours would come again on every page.
                del self._pending[:1]
                raise
            del self._pending[:1]  # Only now, so that an interrupted change is tried again.

    def _adopt(self, project: Project, label: str) -> None:
        if project != self.project:
            label = label or what_changed(self.project, project)
            self._history.record(Step(self.slot, self.project, project, label))
        self.put(project)

    def put(self, project: Project) -> None:
        """Take up a project that is known to work."""
        if _features_id(project) != _features_id(self.project):
            self._head_start.cancel()
        if project.source_id != self.project.source_id:
            is_saved = project.fitted and project.fitted.assessment
            self._opened_as = project.fitted.origin if project.fitted and is_saved else ""
        self.project, self.refusal, self._is_touched = project, None, True
        self._tab.write(_entry(project), replace(project, files=()))
        names = [project.name] if project.files else []
        if project.use == "new rows" and project.fitted:
            names.insert(0, project.fitted.origin)
        file = self._opened_as or " and ".join(names)
        self._tab.write(f"open {self.slot}", Opened(project.source_id, file, project.is_log))

    def dismiss(self) -> None:
        self.refusal = None

    def as_last_left(self, project: Project) -> Project | None:
        """The same file with the choices that it last had in this tab, even before a refresh."""
        earlier: Project | None = self._tab.read(_entry(project), None, Project)
        return earlier and replace(earlier, files=project.files, sample=project.sample)

    @property
    def lost(self) -> Opened | None:
        """The visitor's file, if a refresh has put a sample in its place."""
        opened = self._tab.read(f"open {self.slot}", Opened())
        return opened if opened.file and not self._is_touched else None

    def resume(self) -> None:
        """After a refresh, take up the sample that was open. A file has to be uploaded again."""
        opened = self._tab.read(f"open {self.slot}", Opened())
        if opened.source_id and not (opened.file or self._is_touched):
            name = _entry_name(self.project.use, opened.source_id, opened.is_log)
            self.put(self._tab.read(name, self.project))


def _features_id(project: Project) -> object:
    return project.table_id, replace(project.recipe, k=None, centroids=None)


def _is_read_otherwise(wanted: Project, present: Project) -> bool:
    """Whether a refused change was about the file, so that reading options may mend it."""
    files_differ = (wanted.files, wanted.reading) != (present.files, present.reading)
    lines_differ = wanted.texts.as_lines != present.texts.as_lines
    return wanted.use in ("table", "texts") and (files_differ or lines_differ or bool(wanted.log))


def _entry(project: Project) -> str:
    return _entry_name(project.use, project.source_id, project.is_log)


def _entry_name(use: str, source_id: str, is_log: bool) -> str:
    """One file can be both a table of lines and a log of purchases, with choices for each."""
    return f"{'log' if is_log else use} {source_id}"
