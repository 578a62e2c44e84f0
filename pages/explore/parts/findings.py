"""The few things that matter about this table's features, each with its one-click remedy."""

import streamlit as st

from kmeans_core.base.wording import count
from kmeans_core.features.prepared import Prepared
from kmeans_core.features.remedies import Finding, findings_with_remedies
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain

_IN_VIEW = 3


def show_finding(workspace: Workspace, finding: Finding) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(plain(finding.text), width="stretch")
        if finding.button:
            st.button(
                plain(finding.button),
                on_click=workspace.change,
                kwargs=finding.changes,
                size="small",
            )


def show_findings(workspace: Workspace, prepared: Prepared) -> None:
    findings = findings_with_remedies(prepared, workspace.project.recipe)
    in_view = _IN_VIEW + (len(findings) == _IN_VIEW + 1)
    with st.container(gap="xsmall"):
        for finding in findings[:in_view]:
            show_finding(workspace, finding)
        if rest := findings[in_view:]:
            with st.expander(count(len(rest), "more finding")):
                for finding in rest:
                    show_finding(workspace, finding)
