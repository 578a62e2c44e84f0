"""The report: one page that stands alone, then details and method."""

from dataclasses import replace

from kmeans_core.choose.stability import HIGHLY_STABLE, UNSTABLE
from kmeans_core.explain import summary
from kmeans_core.explain.overview import profile_note
from kmeans_core.explain.terms import TERMS
from kmeans_core.export.html import render
from kmeans_core.export.story import Story


def write_report(story: Story) -> bytes:
    result, describer = story.result, story.result.describer
    clusters = range(result.k) if story.include_rows and "clusters" in story.sections else ()
    curves = [result.exhibits.elbow(), result.exhibits.silhouette_by_k()]
    if result.sweep.best_k != result.k:
        curves = [
            replace(chart, title=f"{what} at each k; the large dot is the {result.k} used here")
            for chart, what in zip(curves, ("Inertia", "The mean silhouette"), strict=True)
            if result.k in result.sweep.fits
        ]
    return render(
        "report.html",
        title=story.title,
        story=story,
        result=result,
        curves=curves,
        examples=[describer.glimpse(result, describer.typical(result, c)) for c in clusters],
        profile_note=profile_note(result),
        settings=[*summary.settings(result)],
        terms=TERMS,
        highly_stable=HIGHLY_STABLE,
        unstable=UNSTABLE,
    )
