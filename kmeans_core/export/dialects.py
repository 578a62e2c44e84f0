"""The SQL dialects that a model can be written in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    title: str
    sqlglot: str
    days: str  # a date or timestamp column as days since 1970, which sqlglot cannot translate
    can_exclude: bool = True  # whether SELECT * can leave out some columns


ALL = (
    Dialect("PostgreSQL", "postgres", "DATE_PART('epoch', CAST({} AS TIMESTAMP)) / 86400", False),
    Dialect("SQLite", "sqlite", "STRFTIME('%s', {}) / 86400.0", False),
    Dialect("DuckDB", "duckdb", "EPOCH(CAST({} AS TIMESTAMP)) / 86400"),
    Dialect(
        "Spark",
        "spark",
        "TIMESTAMPDIFF(SECOND, TIMESTAMP_NTZ '1970-01-01', CAST({} AS TIMESTAMP_NTZ)) / 86400",
    ),
    Dialect("BigQuery", "bigquery", "UNIX_SECONDS(CAST({} AS TIMESTAMP)) / 86400"),
    Dialect(
        "Snowflake",
        "snowflake",
        "DATE_PART(EPOCH_SECOND, CAST({} AS TIMESTAMP_NTZ))::DOUBLE / 86400",
    ),
    Dialect(
        "SQL Server", "tsql", "CAST(DATEDIFF_BIG(SECOND, '19700101', {}) AS FLOAT) / 86400", False
    ),
)

DIALECTS = {
    name: each for each in ALL for name in (each.title.lower().replace(" ", ""), each.sqlglot)
}
