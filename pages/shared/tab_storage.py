"""Choices outlive a refresh in the browser tab's storage: never in the URL, never on the server."""

from pathlib import Path
from uuid import uuid4

import streamlit as st

from kmeans_core.choices import Choices
from kmeans_core.notices import InputError
from kmeans_core.tables.samples import SAMPLES
from pages.shared.state import visitor_state
from pages.shared.workspace import Workspace

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class TabState:
    def __init__(self) -> None:
        self.session = uuid4().hex
        self.changed: set[str] = set()  # the tables whose choices are newer than the tab's
        self.active = False
        self.file_was_lost = False


def keep_in_tab(workspace: Workspace) -> None:
    tab, table = visitor_state(TabState), workspace.table_id
    if workspace.choices != Choices():
        tab.changed.add(table)
    if workspace.draft:  # The tab may know the answer to what this file leaves open.
        table = workspace.draft.upload.digest
    tab.file_was_lost &= table == Workspace().table_id
    tab.active |= bool(tab.changed) or table != Workspace().table_id

    def recall() -> None:
        kept = st.session_state["tab_storage"]["kept"]
        if not tab.active and kept["table"] in SAMPLES:
            workspace.open(kept["table"])
        if not tab.active and kept["table"] not in SAMPLES:
            tab.file_was_lost = True
        elif kept["choices"] and kept["table"] not in tab.changed:
            try:
                workspace.recall(kept["table"], Choices.from_json(kept["choices"]))
            except InputError as error:
                workspace.refusal = str(error)

    data = {
        "session": tab.session,
        "table": table if tab.active else None,
        "choices": workspace.choices.to_json()
        if table in tab.changed and table == workspace.table_id
        else None,
    }
    mount = st.components.v2.component("tab_storage", js=_SCRIPT)
    mount(key="tab_storage", data=data, on_kept_change=recall)
