"""The words that a report or workbook uses, for a reader who has never seen the app."""

from kmeans_core.choose.stability import UNSTABLE

TERMS = {
    "Feature": "A column that rows were compared by.",
    "Scaling": "How features were made comparable, so that large numbers do not count for more.",
    "Distance": "How far a row is from a centroid, after scaling. Euclidean is the straight line.",
    "Inertia": "How far rows lie from their centroids, added up; for Euclidean distance, the "
    "distances are squared first. Lower is tighter.",
    "Silhouette": "Near 1 for a row deep inside its cluster, and near 0 on a border.",
    "Stability": "The share of rows (Jaccard overlap) that a cluster has in common with its match "
    f"when a random draw of the rows is clustered again. Under {UNSTABLE} is not to be trusted.",
    "Flagged": "A row that was kept from shaping the clusters: for a wild value, or by hand.",
    "Seed": "The number that fixes the search's random choices, so that it can be repeated.",
}
