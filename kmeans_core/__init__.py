"""All the computing behind K-Means Explorer. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis as Analysis
    from kmeans_core.analysis import analyze as analyze
    from kmeans_core.analysis import restore as restore
    from kmeans_core.base.errors import InputError as InputError
    from kmeans_core.choose.silhouette import silhouette_samples as silhouette_samples
    from kmeans_core.choose.sweep import sweep as sweep
    from kmeans_core.engine.estimator import KMeans as KMeans
    from kmeans_core.engine.trace import trace as trace
    from kmeans_core.recipe import Filter as Filter
    from kmeans_core.recipe import Grouping as Grouping
    from kmeans_core.recipe import NewColumn as NewColumn
    from kmeans_core.recipe import Recipe as Recipe
    from kmeans_core.recipe import Summary as Summary
    from kmeans_core.saved.model import Model as Model
    from kmeans_core.suggestions import suggest as suggest
    from kmeans_core.tables.read import read_table as read_table
    from kmeans_core.tables.samples import sample_table as sample_table
    from kmeans_core.tables.table import Table as Table
    from kmeans_core.uses.collection import cluster_images as cluster_images
    from kmeans_core.uses.documents import cluster_documents as cluster_documents
    from kmeans_core.uses.images import segment_image as segment_image
    from kmeans_core.uses.transactions import rfm as rfm

# Names load on first use: numba and scikit-learn would add seconds to the app's first page.
_HOMES = {
    "Analysis": "analysis",
    "Filter": "recipe",
    "Grouping": "recipe",
    "InputError": "base.errors",
    "KMeans": "engine.estimator",
    "Model": "saved.model",
    "NewColumn": "recipe",
    "Recipe": "recipe",
    "Summary": "recipe",
    "Table": "tables.table",
    "analyze": "analysis",
    "cluster_documents": "uses.documents",
    "cluster_images": "uses.collection",
    "read_table": "tables.read",
    "restore": "analysis",
    "rfm": "uses.transactions",
    "sample_table": "tables.samples",
    "segment_image": "uses.images",
    "silhouette_samples": "choose.silhouette",
    "suggest": "suggestions",
    "sweep": "choose.sweep",
    "trace": "engine.trace",
}

if not TYPE_CHECKING:
    __all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES]
