import os
import sys

import pytest
from pyspark.sql import SparkSession

from harness import LOCAL, Job

os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
os.environ.pop("SPARK_HOME", None)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    builder = SparkSession.builder.config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
    for key, value in LOCAL.items():
        builder.config(key, value)
    session = builder.getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def job(spark, tmp_path):
    return Job(spark, tmp_path)
