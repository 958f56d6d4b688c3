"""Refine each stream once an hour: one task for each template in dist/airflow."""

import os
import re
from datetime import datetime, timedelta, timezone
from pathlib import Path

from airflow.providers.cncf.kubernetes.operators.spark_kubernetes import SparkKubernetesOperator
from airflow.sdk import DAG, CronDataIntervalTimetable

TEMPLATES = Path(os.environ.get("REFINE_TEMPLATES", Path(__file__).parent / "dist/airflow"))

with DAG(
    dag_id="refine",
    # A run starts when its hour has ended, and the template takes the hour from the run's data interval.
    schedule=CronDataIntervalTimetable("0 * * * *", timezone="UTC"),
    start_date=datetime(2024, 1, 1, tzinfo=timezone.utc),
    catchup=False,
    template_searchpath=str(TEMPLATES),
    default_args={"retries": 2, "retry_delay": timedelta(minutes=5)},
) as dag:
    for template in sorted(TEMPLATES.glob("*.yaml")):
        SparkKubernetesOperator(
            task_id=template.stem,
            application_file=template.name,
            # The operator replaces the template's namespace with this one.
            namespace=re.search(r'^  namespace: "?([\w-]+)', template.read_text(), re.MULTILINE)[1],
        )
