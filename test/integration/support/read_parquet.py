"""Prints a Parquet folder's file count and rows as JSON."""

import json
import sys

import pyarrow.dataset

dataset = pyarrow.dataset.dataset(sys.argv[1])
rows = sorted(dataset.to_table().to_pylist(), key=lambda row: row["meta"]["id"])
print(json.dumps({"files": len(dataset.files), "rows": rows}))
