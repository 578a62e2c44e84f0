"""One SELECT that assigns rows inside the user's own database."""

import numpy as np
import sqlglot
from sqlglot import exp

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing
from kmeans_core.export.dialects import DIALECTS
from kmeans_core.export.sql_writer import Sql, SqlWriter, joined
from kmeans_core.features.encoder import Encoder
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import ReadOptions

MOST_CLUSTERS = 100  # SQLite's functions take few more arguments
MOST_TERMS = 2_000  # clusters times matrix columns


def to_sql(
    table: str,
    dialect: str,
    encoder: Encoder,
    centroids: Floats,
    recipe: Recipe,
    options: ReadOptions,
    column: str,
) -> str:
    target = DIALECTS.get(dialect.lower().replace(" ", ""))
    if target is None:
        titles = [*dict.fromkeys(each.title for each in DIALECTS.values())]
        raise InputError(f"The SQL dialect must be {listing(titles, 9, 'or')}.")
    # By pattern or under learned scaling, each of those features reads all the others.
    mixed = len(encoder.mixing or ()) ** 2
    patterned = len(centroids) * (mixed + len(encoder.relative) ** 2 * len(encoder.mixing or [1]))
    if len(centroids) > MOST_CLUSTERS or centroids.size > MOST_TERMS or patterned > 5 * MOST_TERMS:
        raise InputError(
            f"SQL is limited to {MOST_CLUSTERS} clusters, and to {MOST_TERMS:,} for clusters times "
            "features (each category counts as one, and a pattern or learned scaling far "
            "more). Choose fewer, or use the saved model."
        )
    parts = table.strip().split(".")
    if len(parts) > 3 or not all(parts):
        raise InputError("Give the table's name, with its schema if needed, as in sales.customers.")
    writer = SqlWriter(target, options, recipe, encoder)

    def mixed_value(weights: Floats) -> Sql:
        pairs = zip(encoder.numbers, weights, strict=True)
        terms = [f.sql_scaled(writer)[0] * writer.double(weight) for f, weight in pairs]
        return exp.paren(joined(exp.Add, terms), copy=False)

    def cost_of(centroid: Floats) -> Sql:
        values = [*map(mixed_value, np.transpose(encoder.mixing or []))]
        terms = [*map(writer.cost, values, centroid)]
        for feature, block in [*encoder.blocks()][len(values) :]:
            terms += feature.sql_cost(writer, centroid[block])
        return joined(exp.Add, terms)

    # Costs are rounded to ten digits of the centroids' own spread, so that a tie stays a tie.
    spread = float(np.ptp(centroids, axis=0).max()) ** (2 if recipe.metric == "euclidean" else 1)
    costs = [
        exp.Round(this=cost_of(centroid) * writer.double(1e10 / (spread or 1)))
        for centroid in centroids
    ]
    nearest = exp.case(
        exp.Least(
            this=costs[0].copy(), expressions=[c.copy() for c in costs[1:]], ignore_nulls=True
        )
    )
    for number, cost in enumerate(costs, 1):
        nearest = nearest.when(cost, exp.Literal.number(number), copy=False)

    blanks = [exp.case().when(f.sql_is_blank(writer), "1").else_("0") for f in encoder.features]
    rules = [rule for rule in recipe.filters if options.type_of(rule.column)]
    left_out = [
        joined(exp.Add, blanks) > encoder.most_blanks,
        *(t for r in rules for t in writer.fails(r)),
    ]
    label = (
        exp.case().when(joined(exp.Or, left_out), exp.null(), copy=False).else_(nearest, copy=False)
    )
    name, schema, catalog = [*reversed(parts), None, None][:3]
    source = exp.table_(str(name), schema, catalog, True, exp.to_identifier("t", quoted=True))
    everything = exp.Column(this=exp.Star(), table=exp.to_identifier("t", quoted=True))
    query = sqlglot.select(
        everything, exp.alias_(label, column, quoted=True, copy=False), copy=False
    )
    return query.from_(source, copy=False).sql(
        target.sqlglot, pretty=True, copy=False, max_text_width=160
    )
