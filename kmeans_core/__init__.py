"""All the computing behind K-Means Explorer. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kmeans_core.choose.silhouette import silhouette_samples
    from kmeans_core.choose.sweep import sweep
    from kmeans_core.engine.estimator import KMeans
    from kmeans_core.engine.trace import trace
    from kmeans_core.notices import InputError

__all__ = ["InputError", "KMeans", "silhouette_samples", "sweep", "trace"]

# Names load on first use: numba and scikit-learn would add seconds to the app's first page.
_HOMES = {
    "InputError": "notices",
    "KMeans": "engine.estimator",
    "silhouette_samples": "choose.silhouette",
    "sweep": "choose.sweep",
    "trace": "engine.trace",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
