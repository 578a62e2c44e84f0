"""What the charts need from inside a result. No other file in this folder reaches in."""

from kmeans_core.explain.compare import compare, side_of
from kmeans_core.explain.map_views import map_view, usual_view
from kmeans_core.explain.rows import why


def _prepared(result):
    return result.prepared


def view_of(result, columns=None):
    return map_view(result, "columns", tuple(columns)) if columns else usual_view(result)


def why_of(result, row):
    return why(result, row)


def silhouettes_of(result):
    return result.silhouettes


def shares_of(result):
    return _prepared(result).shares


def feature_of(result, column):
    """The arguments of `distribution`."""
    return _prepared(result), _prepared(result).encoder.by_column[column]


def comparison_of(before, after):
    """The arguments of `changes`."""
    return (compare(side_of(before), after),)
