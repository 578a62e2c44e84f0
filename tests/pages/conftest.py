from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


class Visitor:
    """The app without a browser. Every action checks that no fault reached the page."""

    def __init__(self, page="explore/data", **query):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        self.app.switch_page(f"pages/{page}.py")
        self.app.query_params.update(query)
        self.run()

    def run(self, _changed=None):
        self.app.run()
        assert not self.app.exception
        assert "fault in the app" not in self.errors
        return self

    def go(self, page):
        return self.run(self.app.switch_page(f"pages/{page}.py"))

    def upload(self, data, name="table.csv", which=0):
        return self.run(self.app.file_uploader[which].upload(name, data))

    def click(self, label):
        return self.run(
            next(b for b in self.app.button if b.label.replace("\\", "").startswith(label)).click()
        )

    def set(self, label, value):
        return self.run(next(w for w in self.widgets if w.label == label).set_value(value))

    def open(self, key, value=True):
        self.app.session_state[key] = value
        return self.run()

    def change(self, **changes):
        """What the table of columns does, which the test driver cannot edit."""
        self.workspace.change(**changes)
        return self.run()

    @property
    def project(self):
        return self.workspace.project

    @property
    def steps(self):
        return [button.label.replace("\\", "") for button in self.app.sidebar.button]

    @property
    def widgets(self):
        kinds = (
            "selectbox",
            "multiselect",
            "segmented_control",
            "number_input",
            "checkbox",
            "toggle",
            "radio",
            "slider",
            "text_input",
            "text_area",
        )
        return [widget for kind in kinds for widget in getattr(self.app, kind)]

    @property
    def workspace(self):
        return self.app.session_state["Session"].main

    @property
    def errors(self):
        return " ".join(error.value for error in self.app.error).replace("\\", "")

    @property
    def text(self):
        kinds = ("markdown", "caption", "subheader", "info", "success", "warning")
        return " ".join(each.value for kind in kinds for each in getattr(self.app, kind)).replace(
            "\\", ""
        )


@pytest.fixture
def visit():
    return Visitor
