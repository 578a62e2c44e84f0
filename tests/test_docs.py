"""What the user docs show keeps working."""

import doctest
import inspect
import re
import sys
import tomllib
from pathlib import Path

import pytest

import kmeans_core
from kmeans_core import launch

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, capsys):
    [code] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))
    exec(code, {})
    assert "cluster" in capsys.readouterr().out


@pytest.mark.parametrize("name", dir(kmeans_core))
def test_each_public_name_imports_and_is_in_the_reference(name):
    assert getattr(kmeans_core, name).__name__ == name
    assert f"`{name}" in (ROOT / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name in dir(kmeans_core) if name.islower()] + ["KMeans"])
def test_each_public_function_names_its_parameters_and_has_an_example_that_runs(name):
    function = getattr(kmeans_core, name)
    arguments = function.__doc__.partition("Args:")[2]
    assert all(parameter in arguments for parameter in inspect.signature(function).parameters)
    [example] = doctest.DocTestFinder(recurse=False).find(
        function, globs=vars(inspect.getmodule(function)).copy()
    )
    outcome = doctest.DocTestRunner().run(example)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_command_runs_the_app_and_passes_flags_on(monkeypatch):
    calls = []
    monkeypatch.setattr(sys, "argv", ["kmeans-explorer", "--server.port", "9000"])
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: calls.append(sys.argv))
    launch.main()
    assert calls == [["streamlit", "run", str(ROOT / "app.py"), "--server.port", "9000"]]


def test_by_default_the_app_keeps_to_this_machine():
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text(encoding="utf-8"))
    assert config["server"]["address"] == "localhost"
    assert config["browser"]["gatherUsageStats"] is False
