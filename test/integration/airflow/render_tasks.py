"""Loads a DAG file, and prints the object that each task would send to Kubernetes for a data interval."""

import json
import runpy
import sys
from pathlib import Path

import pendulum

dag_file, start, end, result_file = sys.argv[1:]
dag = runpy.run_path(dag_file)["dag"]
dag.resolve_template_files()
objects = {}
for task in dag.tasks:
    task.render_template_fields(
        {"data_interval_start": pendulum.parse(start), "data_interval_end": pendulum.parse(end)}
    )
    task.name = task.create_job_name()
    objects[task.task_id] = task.launcher.body
# Airflow logs to standard output.
Path(result_file).write_text(json.dumps(objects))
