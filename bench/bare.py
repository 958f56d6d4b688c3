"""What an engineer would write by hand for one stream: read, deduplicate, write. It checks and counts nothing."""

import sys

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

source, target, schema = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
events = spark.read.json(source, schema, mode="FAILFAST")
latest_first = Window.partitionBy("meta.id").orderBy(F.desc("meta.dt"))
ranked = events.withColumn("rank", F.row_number().over(latest_first))
ranked.where("rank = 1").drop("rank").write.parquet(target)
spark.stop()
