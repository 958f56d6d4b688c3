"""Turns an hour of raw events into Parquet."""

from __future__ import annotations

import argparse
from datetime import datetime, timedelta, timezone

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F


def expand(template: str, hour: datetime) -> str:
    padded = {"yyyy": f"{hour:%Y}", "MM": f"{hour:%m}", "dd": f"{hour:%d}", "HH": f"{hour:%H}"}
    return template.format(M=hour.month, d=hour.day, H=hour.hour, **padded)


def quoted(path: str) -> str:
    return ".".join(f"`{name}`" for name in path.split("."))


def deduplicate(rows: DataFrame, by: list[str], latest: str | None) -> DataFrame:
    keys = [F.col(quoted(path)) for path in by]
    window = Window.partitionBy(*keys).orderBy(F.col(quoted(latest or by[0])).desc())
    keep = (F.row_number().over(window) == 1) | F.expr(" OR ".join(f"{quoted(path)} IS NULL" for path in by))
    return rows.withColumn("_keep", keep).where("_keep").drop("_keep")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--input", "--output", "--column", "--deduplicate-by"):
        parser.add_argument(flag, action="append", default=[])
    parser.add_argument("--format", default="json")
    parser.add_argument("--keep-latest")
    parser.add_argument("--max-corrupt-records", type=int, default=0)
    parser.add_argument("--lookback-hours", type=int, default=24)
    parser.add_argument("--hour", type=lambda text: datetime.strptime(text, "%Y-%m-%dT%H"))
    args = parser.parse_args()
    hour = args.hour or datetime.now(timezone.utc) - timedelta(hours=1)

    spark = SparkSession.builder.getOrCreate()
    for index, (source, target) in enumerate(zip(args.input, args.output)):
        path = spark._jvm.org.apache.hadoop.fs.Path(expand(source, hour))
        summary = path.getFileSystem(spark._jsc.hadoopConfiguration()).getContentSummary(path)
        for key, value in {
            "sample": f"{hour:%Y-%m-%dT%H}/{index}",
            "inputBytes": summary.getLength(),
            "inputFiles": summary.getFileCount(),
            "phase": "prepare",
        }.items():
            spark.sparkContext.setLocalProperty(f"spark.refine.{key}", str(value))
        schema = ",".join(args.column) or None
        rows = spark.read.load(expand(source, hour), args.format, schema, mode="FAILFAST")
        rows = (
            deduplicate(rows, args.deduplicate_by, args.keep_latest) if args.deduplicate_by else rows.hint("rebalance")
        )
        spark.sparkContext.setLocalProperty("spark.refine.phase", "write")
        rows.write.mode("overwrite").parquet(expand(target, hour))
    spark.stop()


if __name__ == "__main__":
    main()
