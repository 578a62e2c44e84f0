"""Undo and redo, over all of a visitor's workspaces."""

from dataclasses import dataclass

from kmeans_core.base.limits import MAX_BYTES
from kmeans_core.project import Project

_MOST_STEPS = 200


@dataclass(frozen=True)
class Step:
    slot: str  # the workspace
    before: Project
    after: Project
    label: str  # reads well after "Undo"


class History:
    def __init__(self) -> None:
        self.past: list[Step] = []
        self.future: list[Step] = []

    def record(self, step: Step) -> None:
        self.past, self.future = [*self.past, step][-_MOST_STEPS:], []
        # Steps keep their files in memory, so the oldest go once those add up to one large file.
        while len(self.past) > 1 and _bytes_held(self.past) > MAX_BYTES:
            del self.past[0]

    def undo(self) -> tuple[str, Project]:
        self.future.append(step := self.past.pop())
        return step.slot, step.before

    def redo(self) -> tuple[str, Project]:
        self.past.append(step := self.future.pop())
        return step.slot, step.after


def _bytes_held(steps: list[Step]) -> int:
    """By files other than the one in use."""
    files = {file for step in steps for file in step.before.files} - {*steps[-1].after.files}
    return sum(len(file.data) for file in files)
