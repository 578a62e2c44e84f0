"""`Attempt`: the files and settings of a page that works apart from the workspace's table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing
from pages.shared.text import plain
from pages.shared.uploads import Upload
from pages.shared.widgets import ask_for_file_again
from pages.shared.workspace import current_workspace

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Value = TypeVar("_Value")
_Settings = TypeVar("_Settings", bound="DataclassInstance")


@dataclass(frozen=True)
class Request(Generic[_Settings]):
    files: tuple[Upload, ...]  # none for the sample
    settings: _Settings


class Attempt(Generic[_Settings]):
    """What the page was last asked for, and the last request that worked, to fall back on."""

    def __init__(self, page: str, usual: _Settings) -> None:
        self.wanted = self.working = Request((), usual)
        self.problem = ""
        self._page, self._usual, self._tab = page, usual, current_workspace().tab
        self._was_given_files = False

    def take(self, files: Sequence[Upload]) -> None:
        """Files that were here before get their settings back."""
        self.wanted = Request(tuple(files), self._tab.read(self._name(files), self._usual))
        self._was_given_files = True

    def change(self, **changes: Any) -> None:
        self.wanted = replace(self.working, settings=replace(self.working.settings, **changes))

    def result(self, compute: Callable[[Request[_Settings]], _Value]) -> _Value:
        """The result for the new request; or, with a message, for the one before it."""
        self.wanted = self._synced(self.wanted)
        try:
            value, self.working = compute(self.wanted), self.wanted
        except InputError as error:
            self.problem, self.wanted = str(error), self._synced(self.working)
            value = compute(self.working)
        if self.problem:
            st.error(plain(f"{self.problem} Your earlier work is as you left it."))
        self.problem = ""
        if self._was_given_files:
            self._tab.write(self._page, listing([file.name for file in self.working.files], 2))
        elif lost := self._tab.read(self._page, ""):
            ask_for_file_again(lost)
        return value

    def _name(self, files: Sequence[Upload]) -> str:
        digests = "".join(file.digest for file in files)
        return f"{self._page} {sha256(digests.encode()).hexdigest()}"

    def _synced(self, request: Request[_Settings]) -> Request[_Settings]:
        settings = self._tab.sync(self._name(request.files), request.settings, self._usual)
        return replace(request, settings=settings)
