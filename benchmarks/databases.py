"""Run a model's SQL on PostgreSQL and Spark: python -m benchmarks.databases

Needs Debian's postgresql and a Java runtime. Both engines start here, and stop again.
"""

import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.timing import heads, line, run
from kmeans_core import Filter, Model, Recipe, analyze
from tests.made_up import everything

ODD = 'it\'s "q" ($)'
TYPES = {
    "id": "TEXT",
    "age": "INTEGER",
    ODD: "NUMERIC",
    "city": "TEXT",
    "spend": "FLOAT",
    "joined": "TIMESTAMP",
    "type": "INTEGER",
}
CHOICES = {
    "Euclidean": {},
    "Manhattan, robust": {"metric": "manhattan", "scaling": "robust"},
    "Cosine": {"metric": "cosine"},
    "Learned scaling": {"scaling": "learned"},
    "Capped and filtered": {
        "outliers": "cap",
        "filters": [Filter("city", drop=("lima",)), Filter("joined", low=19_750)],
    },
}


def _table() -> pd.DataFrame:
    return everything().rename(columns={"income": ODD}).astype({"age": "Int64", "type": "Int64"})


def _models() -> Iterator[tuple[str, Model]]:
    for name, choices in CHOICES.items():
        yield (
            name,
            analyze(_table(), Recipe([*TYPES][1:], k=6, log={"spend": True}, **choices)).model,
        )


def _report(name: str, model: Model, rows: pd.DataFrame) -> None:
    labels = rows.sort_values("id")["cluster"].fillna(0).to_numpy()
    line(name, f"{(labels == model.predict(_table()).fillna(0).to_numpy()).sum()} of {len(labels)}")


def postgres() -> None:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        call = partial(
            subprocess.run, user=user, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
        )
        call([programs / "initdb", "-D", "data", "-E", "UTF8", "--locale=C.UTF-8", "-A", "trust"])
        control = [programs / "pg_ctl", "-D", "data", "-l", "log", "-w"]
        call([*control, "-o", f"-k {folder} -h ''", "start"])
        try:
            psql = [
                programs / "psql",
                "-h",
                folder,
                "-d",
                "postgres",
                "--csv",
                "-v",
                "ON_ERROR_STOP=1",
            ]
            columns = ", ".join(
                '"{}" {}'.format(name.replace('"', '""'), kind) for name, kind in TYPES.items()
            )
            call(psql, input=f"CREATE TABLE people ({columns})")
            call(
                [*psql, "-c", "COPY people FROM STDIN CSV HEADER"],
                input=_table()
                .astype({"spend": object})
                .fillna({"spend": "NaN"})
                .to_csv(index=False),
            )
            heads(f"PostgreSQL {programs.parent.name}", "Labels equal to predict's")
            for name, model in _models():
                answer = call(psql, input=model.to_sql("public.people", "postgres")).stdout
                _report(name, model, pd.read_csv(io.StringIO(answer)))
        finally:
            call([*control, "stop"])


def spark() -> None:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.warehouse.dir": folder,
            "spark.log.level": "OFF",
        }
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        _table().to_parquet(path := f"{folder}/people.parquet", coerce_timestamps="us")
        session.read.parquet(path).createTempView("people")
        heads(f"Spark {session.version}", "Labels equal to predict's")
        for name, model in _models():
            rows = session.sql(model.to_sql("people", "spark")).select("id", "cluster").collect()
            _report(name, model, pd.DataFrame(rows, columns=["id", "cluster"]))
        session.stop()


if __name__ == "__main__":
    run(postgres=postgres, spark=spark)
