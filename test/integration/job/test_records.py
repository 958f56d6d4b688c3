import gzip
import json
from datetime import datetime, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import DEDUPLICATE, by_number, encode, event, events

NESTED = [
    "`$schema` STRING",
    "`n` BIGINT",
    "`N` DOUBLE",
    "`row` BOOLEAN",
    "`a.b` STRING",
    "`event` STRUCT<`line`:STRING,`deep`:STRUCT<`n`:BIGINT>>",
    "`counts` MAP<STRING,BIGINT>",
    "`slots` MAP<STRING,STRUCT<`size`:BIGINT>>",
    "`items` ARRAY<STRUCT<`id`:BIGINT>>",
    "`grid` ARRAY<ARRAY<BIGINT>>",
]


def test_values_come_through_intact(job):
    whole = {
        "$schema": '/a/1 "quoted": \\ \t \u00e9 \U0001f600 \ufffd',
        "n": 2**63 - 1,
        "N": 0.1,
        "row": False,
        "a.b": "",
        "event": {"line": "x", "deep": {"n": -1}},
        "counts": {"a": 1, "A": None},
        "slots": {"main": {"size": 3}},
        "items": [{"id": 1}, None],
        "grid": [[1, None], []],
    }
    job.put("a.json", [whole, json.dumps({**whole, "n": 2}, ensure_ascii=False), {"n": 1, "event": None}])
    assert job.refine(columns=NESTED)["rows"]["withUnknownFields"] == 0
    as_read = {**whole, "counts": list(whole["counts"].items()), "slots": list(whole["slots"].items())}
    assert by_number(job.rows()) == [{**dict.fromkeys(whole), "n": 1}, {**as_read, "n": 2}, as_read]


def test_a_string_column_keeps_any_other_value_as_json(job):
    values = [{"free": ["form", 1]}, [1, 2], 5, True]
    job.put("a.json", [event(n, text=value) for n, value in enumerate(values)])
    assert job.refine()["unknownFields"] == {}
    assert [json.loads(row["text"]) for row in by_number(job.rows())] == values


def test_what_the_parser_changes_is_what_the_manual_says(job):
    job.put("a.json", ['{"n":1,"text":0.12345678901234567890}', '{"n":0,"n":2}', r'{"n":3,"text":"\ud83d"}'])
    job.refine()
    assert {row["n"]: row["text"] for row in job.rows()} == {1: "0.12345678901234568", 2: None, 3: "?"}


def test_fields_that_the_schema_lacks_are_counted_at_every_depth(job, capsys):
    records = [
        {"n": 1, "extra": 1},
        '{"n" : 2, "extra" : {"inner" : 1}}',
        {"event": {"deep": {"n": 1, "more": "x"}}, "extra": ""},
        {"slots": {"main": {"size": 1, "sha1": "x"}, "other": {"sha1": "y"}}},
        {"items": [{"id": 1}, {"label": "x"}]},
        {"counts": {"a": None}, "balances_the_null": 1},
        {"n": 3, "nothing_is_lost": None},
        {"$schema": '{"looks":"like keys"}', "counts": {"any key": 1}},
    ]
    job.put("a.json", records)
    result = job.refine(columns=NESTED)
    assert (result["rows"]["written"], result["rows"]["withUnknownFields"]) == (8, 6)
    expected = {"extra": 3, "event.deep.more": 1, "slots.*.sha1": 1, "items[].label": 1, "balances_the_null": 1}
    assert job.marker()["unknownFields"] == expected
    assert "6 records lost fields that the schema lacks: 'extra' (3)" in capsys.readouterr().out


def test_an_empty_object_is_a_record(job):
    job.put("a.json", ["{}", "{ }", " {} "])
    job.refine()
    assert job.rows() == [{"meta": None, "n": None, "text": None}] * 3


def test_a_schema_of_hundreds_of_fields(job):
    record = {f"f{index}": index for index in range(300)}
    job.put("a.json", [record])
    job.refine(columns=[f"`{name}` BIGINT" for name in record])
    assert job.rows() == [record]


CORRUPT = [
    b'{"n":1',
    b'{"n":1}{"n":2}',
    b'{"n":1},{"n":2}',
    b'{"n":1}]{"n":2}',
    b'{"n":1}{}',
    b'{"$schema":1,"a.b":1,"event":{"line":1e5}}{"n":22}',
    b'{"n":12',
    b'{"n":1,}',
    b"{,}",
    b'{"n":1} and more',
    b'[{"n":1}]',
    b"[]",
    b"null",
    b"5",
    b"{'n':1}",
    b'{"$schema":"\xff"}',
    b'{"n":"5"}',
    b'{"n":""}',
    b'{"n":1.5}',
    b'{"n":9223372036854775808}',
    b'{"N":"high"}',
    b'{"row":1}',
    b'{"event":"text"}',
    b'{"event":""}',
    b'{"event":[]}',
    b'{"event":{"deep":{"n":true}}}',
    b'{"counts":{"a":"b"}}',
    b'{"counts":[]}',
    b'{"slots":{"main":{"size":"big"}}}',
    b'{"items":{"id":1}}',
    b'{"items":[{"id":1},{"id":"two"}]}',
    b'{"grid":[[1],["x"]]}',
]


def test_allowed_corrupt_records_are_kept_aside_byte_for_byte(job):
    job.put("good.json", [{"n": 1}])
    job.put("odd name.txt.gz", [*CORRUPT, {"n": 2}])
    result = job.refine(f"--max-corrupt-records={len(CORRUPT)}", columns=NESTED)
    (aside,) = (job.output() / "_corrupt").glob("part-*")
    assert aside.read_bytes().splitlines() == CORRUPT
    assert sorted(row["n"] for row in job.rows()) == [1, 2]
    assert result["corruptFiles"] == {"odd name.txt.gz": len(CORRUPT)}
    assert job.spark.read.parquet(str(job.table)).count() == 2


@pytest.mark.parametrize("allowed", [0, 1])
def test_one_corrupt_record_too_many_fails_the_hour_and_names_the_file(job, allowed):
    job.put("good.json.gz", events(10))
    job.put("bad.json.gz", [event(1), *['{"n":"five"}'] * (allowed + 1)])
    error = job.failure(f"--max-corrupt-records={allowed}")
    assert f"{job.raw()}/bad.json.gz has {allowed + 1}; this one has a value that does not fit" in error
    assert "good.json.gz" not in error
    assert list(job.table.iterdir()) == []


def test_an_hour_of_nothing_but_corrupt_records_is_not_taken_for_empty(job):
    job.put("bad.json", ["<html>"])
    assert "bad.json has 1; this one is not one JSON object" in job.failure()
    assert "bad.json has 1" in job.failure(columns=[])


@pytest.mark.parametrize("keep", [5, 2000, -4], ids=["header", "middle", "trailer"])
def test_a_truncated_gzip_file_fails_the_hour_and_is_named(job, keep):
    job.put("good.json.gz", events(10))
    cut = job.put("cut.json.gz", events(2000))
    cut.write_bytes(cut.read_bytes()[:keep])
    assert "cut.json.gz" in job.failure(conf={"spark.sql.files.ignoreCorruptFiles": "true"})
    assert not job.output().exists()


def test_any_name_is_data_but_markers_and_blank_lines_are_not(job):
    job.put("a.txt.gz", [event(0), "", " \t"])
    job.put("b[1]*.json.gz", [event(1)])
    job.put("c", [b"\xef\xbb\xbf" + encode(event(2)) + b"\r", b"\r"])
    job.put("late/d.json", [b"  " + encode(event(3)) + b" "])
    (job.raw() / "members.gz").write_bytes(b"".join(gzip.compress(encode(event(n)) + b"\n") for n in (4, 5)))
    for name in ("_IMPORTED", ".hidden", "e.json._COPYING_", "_temporary/f.json"):
        job.put(name, ["not data"])
    assert job.refine()["rows"]["read"] == 6
    assert by_number(job.rows()) == by_number(events(6))


def test_without_a_schema_spark_infers_one(job):
    job.put("a.json", [event(1), event(1), {**event(2), "extra": [1.5]}, "{broken"])
    assert job.refine(*DEDUPLICATE, "--max-corrupt-records=1", columns=[])["rows"]["corrupt"] == 1
    assert by_number(job.rows()) == [{**event(1), "extra": None}, {**event(2), "extra": [1.5]}]


def test_rows_without_a_key_are_all_kept_and_spread(job):
    job.put_files([{"n": 1}] * 1000 + [{"meta": {"id": None}, "n": 2}] * 1000 + [event(3)] * 1000)
    result = job.refine(*DEDUPLICATE, steps=[{"method": "number", "partitions": 4}])
    assert sorted(row["n"] for row in job.rows()) == [1] * 1000 + [2] * 1000 + [3]
    assert [len(file) for file in job.files()] == pytest.approx([500] * 4, rel=0.15)
    assert result["rows"]["duplicates"] == 999


def test_a_key_with_a_part_missing_is_no_key(job):
    job.put("a.json", [{"n": 1, "text": "a"}] * 2 + [{"n": 1, "text": "b"}] + [{"n": 2}] * 2)
    job.refine("--deduplicate-by=n", "--deduplicate-by=text")
    assert sorted((row["n"], row["text"]) for row in job.rows()) == [(1, "a"), (1, "b"), (2, None), (2, None)]


def test_a_key_that_the_inferred_schema_lacks_keeps_every_row_and_is_reported(job, capsys):
    job.put("a.json", [{"n": 1}] * 2)
    job.refine(*DEDUPLICATE, columns=[], steps=[{"method": "hash", "fields": "n,nn", "partitions": 1}])
    assert job.marker()["absentFields"] == ["meta.dt", "meta.id", "nn"]
    assert "no record has these fields that the profile names: meta.dt, meta.id, nn" in capsys.readouterr().out
    assert job.rows() == [{"n": 1}] * 2


def test_the_latest_copy_wins_by_time_and_not_by_spelling(job):
    earlier_and_later = [
        ("2024-02-15T00:00:01Z", "2024-02-15T00:00:01.5Z"),
        ("2024-02-15T02:00:00+02:00", "2024-02-15T00:30:00Z"),
        ("2024-02-15T00:10:00Z", "2024-02-14T23:20:00-01:00"),
        (None, "2024-02-15T00:00:00Z"),
        ("version a", "version b"),
    ]
    job.put("a.json", [event(n, dt=dt) for n, pair in enumerate(earlier_and_later) for dt in pair])
    job.refine(*DEDUPLICATE)
    assert [row["meta"]["dt"] for row in by_number(job.rows())] == [later for _, later in earlier_and_later]


def put_parquet(job, name, rows, schema=None):
    job.raw().mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, schema), job.raw() / name)


def test_parquet_without_a_schema_keeps_the_columns_of_every_file(job):
    put_parquet(job, "a.parquet", [event(1), event(1)])
    put_parquet(job, "b.parquet", [{**event(2), "extra": b"\xff"}])
    job.refine("--format=parquet", *DEDUPLICATE, columns=[])
    assert by_number(job.rows()) == [{**event(1), "extra": None}, {**event(2), "extra": b"\xff"}]


def test_parquet_with_a_schema_is_converted_and_checked(job):
    schema = pa.schema({"n": pa.int32(), "text": pa.timestamp("us", "UTC"), "extra": pa.string()})
    time = datetime(2024, 2, 15, 0, 0, 1, 234567, timezone.utc)
    put_parquet(job, "a.parquet", [{"n": 1, "text": time, "extra": "x"}], schema)
    assert job.refine("--format=parquet")["unknownFields"] == {"extra": 1}
    assert job.rows() == [{"meta": None, "n": 1, "text": "2024-02-15T00:00:01.234567Z"}]
    assert "a.parquet has 1" in job.failure("--format=parquet", columns=["`extra` BIGINT"])
