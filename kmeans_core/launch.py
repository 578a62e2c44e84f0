"""The `kmeans-explorer` command: `streamlit run` on the app, with any further flags passed on."""

import runpy
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    # A wheel holds the app inside the package; in a checkout it is beside it.
    folder = package / "app" if (package / "app").is_dir() else package.parent
    sys.argv = ["streamlit", "run", str(folder / "app.py"), *sys.argv[1:]]
    runpy.run_module("streamlit", run_name="__main__")
