import json
import shutil

import pytest

from harness import DEDUPLICATE, by_number, event, events


def test_the_marker_holds_the_counts_and_the_input(job):
    raw = job.put("a.json.gz", [event(1), event(1), event(2)])
    job.refine(*DEDUPLICATE, conf={"spark.refine.stream": "shop.order"})
    marker, status = job.marker(), raw.stat()
    assert marker.pop("refinedAt").endswith("Z")
    assert marker == {
        "refineMarkerVersion": 1,
        "stream": "shop.order",
        "hour": "2024-02-15T00",
        "input": {
            "path": f"file:{job.raw()}",
            "files": [{"name": "a.json.gz", "bytes": status.st_size, "modified": status.st_mtime_ns // 10**6}],
        },
        "rows": {"read": 3, "corrupt": 0, "duplicates": 1, "written": 2, "withUnknownFields": 0},
        "unknownFields": {},
        "absentFields": [],
        "corruptFiles": {},
        "output": {"tasks": 1, "files": 1, "bytes": job.paths()[0].stat().st_size},
    }


def test_a_given_hour_is_replaced_whole_unless_the_new_one_fails(job):
    job.put("a.json", events(9))
    job.refine(steps=[{"method": "number", "partitions": 3}])
    job.put("a.json", [event(1)])
    job.refine()
    marker = job.marker()
    job.put("b.json", ["broken"])
    job.failure()
    assert (job.files(), job.marker()) == ([[event(1)]], marker)
    assert list(job.table.iterdir()) == [job.output()]


def test_catching_up_refines_missing_and_outdated_closed_hours_only(job):
    for hour in (0, 1, 3, 4):
        job.put("a.json", [event(hour)], hour)
    assert job.catch_up() == ["refined", "refined", "missing", "refined"]
    assert sorted(path.name for path in job.table.iterdir()) == ["hour=0", "hour=1", "hour=3"]
    untouched = job.paths(0)

    job.put("late.json", [event(9)], hour=1)
    job.put("a.json", [event(30)], hour=3)
    job.put("_IMPORTED", [], hour=0)
    assert job.catch_up() == ["current", "refined", "missing", "refined"]
    assert (job.paths(0), by_number(job.rows(1)), job.rows(3)) == (untouched, [event(1), event(9)], [event(30)])


def test_expired_input_does_not_take_the_output_with_it(job):
    raw = job.put("a.json", [event(1)])
    job.refine()
    raw.unlink()
    assert job.catch_up()[0] == "current"
    assert "would lose the rows of raw files that have gone: a.json" in job.failure()
    job.put("late.json", [event(2)])
    assert job.catch_up()[0] == "failed"
    shutil.rmtree(job.raw())
    assert job.catch_up()[0] == "current"
    assert job.rows() == [event(1)]


def test_deleting_the_marker_accepts_the_input_that_is_left(job):
    job.put("a.json", [event(1)])
    job.refine()
    (job.raw() / "a.json").rename(job.raw() / "b.json")
    (job.output() / "_SUCCESS").unlink()
    assert job.catch_up()[0] == "refined"


def test_one_bad_hour_or_source_does_not_stop_the_others(job):
    job.put("a.json", ["broken"], hour=0)
    job.put("a.json", [event(1)], hour=1)
    job.put("other/a.json", [event(2)], hour=9)
    second = [f"--input={job.raw(9)}/other", f"--output={job.root}/second/{{yyyy}}{{MM}}{{dd}}/{{M}}-{{d}}-{{HH}}"]
    assert job.catch_up(*second)[:4] == ["failed", "refined", "refined", "refined"]
    assert (job.root / "second/20240215/2-15-00/_SUCCESS").exists()
    assert job.rows(1) == [event(1)]


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (None, {"columns": []}),
        ([], {"steps": [{"method": "hash", "fields": "n", "maxRecordsPerPartition": 5}]}),
        (["", " "], {"steps": [{"method": "range", "fields": "n", "targetFileBytes": 1000}]}),
    ],
    ids=["no file", "no byte", "no record"],
)
def test_an_empty_hour_is_marked_as_complete(job, lines, options):
    job.put("_IMPORTED", [])
    if lines is not None:
        job.put("a.json", lines)
    assert [result["status"] for result in job.run(*DEDUPLICATE, **options)] == ["empty"]
    assert (job.rows(), job.marker()["rows"]["read"]) == ([], 0)
    assert job.catch_up()[:2] == ["current", "missing"]


def test_a_given_hour_that_is_missing_fails_and_writes_nothing(job):
    assert f"the input is missing: there is no folder file:{job.raw()}" in job.failure()
    assert not job.table.exists()


def test_an_hour_that_another_tool_wrote_is_refined_again(job):
    job.put("a.json", [event(1)])
    job.spark.range(5).write.parquet(str(job.output()))
    assert job.catch_up()[0] == "refined"
    assert job.rows() == [event(1)]


def test_an_hour_with_a_marker_from_a_newer_version_is_left_alone(job):
    job.put("a.json", [event(1)])
    job.output().mkdir(parents=True)
    (job.output() / "_SUCCESS").write_text(json.dumps({"refineMarkerVersion": 2}))
    assert "newer cdk8s-refine" in job.failure()
    assert job.marker() == {"refineMarkerVersion": 2}
