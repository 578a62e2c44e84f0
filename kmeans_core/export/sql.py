"""One SELECT that assigns rows inside the user's own database."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from sqlglot import exp

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing
from kmeans_core.export.dialects import DIALECTS, Dialect
from kmeans_core.export.sql_writer import Sql, SqlWriter, Step, joined

if TYPE_CHECKING:
    from kmeans_core.saved.model import Model

MOST_CLUSTERS = 100  # SQLite's functions take few more arguments
MOST_TERMS = 2_000  # clusters times matrix columns
MOST_MIXED = 100  # features under learned scaling, each of which reads all the others


def to_sql(model: "Model", table: str, dialect: str, with_names: bool) -> str:
    """`model` is for the table that is clustered, with no grouping left to do."""
    target = DIALECTS.get(dialect.lower().replace(" ", ""))
    if target is None:
        titles = [*dict.fromkeys(each.title for each in DIALECTS.values())]
        raise InputError(f"The SQL dialect must be {listing(titles, 9, 'or')}.")
    is_too_mixed = len(model.encoder.mixing or ()) > MOST_MIXED
    if model.k > MOST_CLUSTERS or model.centroid_array.size > MOST_TERMS or is_too_mixed:
        raise InputError(
            f"SQL is limited to {MOST_CLUSTERS} clusters, to {MOST_TERMS:,} for clusters times "
            f"features (each category counts as one), and to {MOST_MIXED} features under learned "
            "scaling. Choose fewer, or use the saved model."
        )
    parts = table.strip().split(".")
    if len(parts) > 3 or not all(parts):
        raise InputError("Give the table's name, with its schema if needed, as in sales.customers.")
    name, schema, catalog = [*reversed(parts), None, None][:3]
    source = exp.table_(str(name), schema, catalog, True, _quoted("t"))
    writer = SqlWriter(target, model.options, model.recipe, model.encoder, model.headers)
    label = _nearest(model, writer)
    arrange = _in_steps if target.can_exclude else _in_a_subquery
    query = arrange(source, [*writer.steps.values()], label, model.cluster_column, target)
    if with_names:
        query = _named(query, model, writer)
    return query.sql(target.sqlglot, pretty=True, copy=False, max_text_width=20_000)


def _nearest(model: "Model", writer: SqlWriter) -> Sql:
    encoder, centroids = model.encoder, model.centroid_array

    def mixed_value(weights: Floats) -> Sql:
        pairs = zip(encoder.numbers, weights, strict=True)
        terms = [writer.scaled(feature)[0] * writer.double(weight) for feature, weight in pairs]
        return writer.step("mixed", joined(exp.Add, terms))

    mixed = [*map(mixed_value, np.transpose(encoder.mixing or []))]
    # Costs are rounded to ten digits of the centroids' own spread, so that a tie stays a tie.
    spread = float(np.ptp(centroids, axis=0).max()) ** (2 if writer.metric == "euclidean" else 1)
    costs = []
    for centroid in centroids:
        terms = [writer.cost(value.copy(), at) for value, at in zip(mixed, centroid, strict=False)]
        for feature, block in [*encoder.blocks()][len(mixed) :]:
            terms += feature.sql_cost(writer, centroid[block])
        rounded = exp.Round(this=joined(exp.Add, terms) * writer.double(1e10 / (spread or 1)))
        costs.append(writer.step("distance", rounded, is_shared=False))
    least = exp.Least(
        this=costs[0].copy(), expressions=[cost.copy() for cost in costs[1:]], ignore_nulls=True
    )
    nearest = exp.case(least)
    for number, cost in enumerate(costs, 1):
        nearest = nearest.when(cost, exp.Literal.number(number), copy=False)

    blanks = [exp.case().when(f.sql_is_blank(writer), "1").else_("0") for f in encoder.features]
    rules = [rule for rule in model.recipe.filters if model.options.type_of(rule.column)]
    tests: list[Sql] = [writer.step("blanks", joined(exp.Add, blanks)) > encoder.most_blanks]
    if failing := [test for rule in rules for test in writer.fails(rule)]:
        filtered = exp.case().when(joined(exp.Or, failing), "1").else_("0")
        tests.append(writer.step("filtered", filtered).eq(1))
    return exp.case().when(joined(exp.Or, tests), exp.null(), copy=False).else_(nearest, copy=False)


def _quoted(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=True)


def _everything(star: exp.Star | None = None) -> Sql:
    return exp.Column(this=star or exp.Star(), table=_quoted("t"))


def _layers(steps: Sequence[Step]) -> list[list[Step]]:
    """Each layer reads only the table and the layers before it."""
    return [[s for s in steps if s.depth == depth] for depth in sorted({s.depth for s in steps})]


def _select(values: Sequence[Sql], source: Sql | None) -> exp.Select:
    query = exp.Select(expressions=[*values])
    return query.from_(source, copy=False) if source else query


def _in_steps(source: Sql, steps: list[Step], label: Sql, column: str, _: Dialect) -> exp.Select:
    """Each layer adds its columns to the table, and the last SELECT takes them away again."""
    tables = []
    for number, layer in enumerate(_layers(steps), 1):
        tables.append(
            (f"km_step_{number}", _select([_everything(), *(s.aliased for s in layer)], source))
        )
        source = exp.table_(tables[-1][0], alias=_quoted("t"))
    own = _everything(exp.Star(except_=[exp.column(step.name) for step in steps]))
    query = _select([own, exp.alias_(label, column, quoted=True, copy=False)], source)
    for name, table in tables:
        query = query.with_(name, as_=table, copy=False)
    return query


def _in_a_subquery(
    source: Sql, steps: list[Step], label: Sql, column: str, dialect: Dialect
) -> exp.Select:
    """For a database that cannot take columns away: the layers are nested within each row."""
    inner, layers = None, _layers(steps)
    for number, layer in enumerate(layers):
        later = [label, *(step.value for each in layers[number + 1 :] for step in each)]
        needed = {
            each.name for value in later for each in value.find_all(exp.Column) if not each.table
        }
        passed = (exp.column(s.name) for each in layers[:number] for s in each if s.name in needed)
        query = _select([*passed, *(step.aliased for step in layer)], inner)
        if dialect.sqlglot == "postgres":  # Otherwise it would compute a value at each use.
            query = query.offset(0, copy=False)
        inner = query.subquery(f"km_step_{number + 1}", copy=False)
    return _select(
        [_everything(), _select([label], inner).subquery(_quoted(column), copy=False)], source
    )


def _named(query: exp.Select, model: "Model", writer: SqlWriter) -> exp.Select:
    name = exp.case(exp.column(model.cluster_column, table="t", quoted=True))
    for number, text in enumerate(model.names, 1):
        name = name.when(exp.Literal.number(number), writer.literal(text), copy=False)
    added = exp.alias_(name, f"{model.cluster_column}_name", quoted=True, copy=False)
    return _select([_everything(), added], query.subquery(_quoted("t"), copy=False))
