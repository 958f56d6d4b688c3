"""Parses each line once, and finds what Spark's JSON parser would drop or change in silence.

Looking into a line costs several more parses, so two screens come first. Each compares the line with the event that
was parsed from it, and passes the line only if nothing in it can have been skipped.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Callable, Optional

from pyspark import __version__ as spark_version
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BooleanType, DataType, LongType, MapType, StringType, StructField, StructType

UNPARSED = "_refine_unparsed"
JSON_OPTIONS = {"mode": "PERMISSIVE", "columnNameOfCorruptRecord": UNPARSED, "allowSingleQuotes": "false"}

# What one value adds to a total, given its key (None in an array) and its type.
Weight = Callable[[Optional[Column], Column, DataType], Column]


def parse(lines: DataFrame, schema: StructType) -> DataFrame:
    """Adds `event` and `finding`: null, or the `fault` that makes the line corrupt, or its `unknown` fields."""
    with_unparsed = StructType([*schema.fields, StructField(UNPARSED, StringType())])
    parsed = _once(lines, "event", F.from_json("line", with_unparsed, JSON_OPTIONS))
    return _once(parsed, "finding", _check(schema))


@lru_cache(maxsize=4)  # Building this for a wide schema takes seconds, and a run may have many hours.
def _check(schema: StructType) -> Column:
    line, event = F.col("line"), F.col("event")
    same_length = _octets(line) == _total(event, schema, _compact_length) + 1
    # Text inside a string can look like a key, which only sends the line on to the full check.
    keys = F.size(F.split(line, r'":(?! ?null)')) - 1
    same_keys = line.endswith("}") & (keys == _total(event, schema, lambda key, *_: F.lit(int(key is not None))))
    # The parser stops at the end of the first value, so it would lose the second of two events on a line.
    one_object = line.rlike(r"^\s*\{") & F.expr("json_array_length(concat('[', line, ']')) <=> 1")
    unknown = _let(
        F.array_sort(F.array_distinct(_unknown_fields(line, schema, ""))),
        lambda names: F.when(F.size(names) > 0, _finding(unknown=names)),
    )
    return (
        F.when(~_line_is_utf8(), _finding("is not UTF-8"))
        .when(event.isNotNull() & event[UNPARSED].isNull() & (same_length | same_keys), None)
        .when(~one_object, _finding("is not one JSON object"))
        .when(event[UNPARSED].isNotNull(), _finding("has a value that does not fit its field's type"))
        .otherwise(unknown)
    )


def _once(rows: DataFrame, name: str, value: Column) -> DataFrame:
    """Catalyst copies an expression to wherever its column is used, unless it is nondeterministic, as this one is."""
    return rows.withColumn(name, F.when(F.spark_partition_id() >= 0, value))


def _let(value: Column, body: Callable[[Column], Column]) -> Column:
    """`body(value)`, with the value computed once however often the body uses it."""
    return F.transform(F.array(value), body)[0]


def _finding(fault: str | None = None, unknown: Column | None = None) -> Column:
    names = F.lit(None) if unknown is None else unknown
    return F.struct(F.lit(fault).cast("string").alias("fault"), names.cast("array<string>").alias("unknown"))


def _line_is_utf8() -> Column:
    return F.expr("decode(binary(line), 'UTF-8') = line" if spark_version.startswith("3.") else "is_valid_utf8(line)")


def _octets(text: Column) -> Column:
    return F.length(text.cast("binary")) if spark_version < "3.3" else F.octet_length(text)


def _compact_length(key: Column | None, value: Column, kind: DataType) -> Column:
    """The bytes of `"key":value,` without the value's members. A last member's comma stands for the closing bracket."""
    if isinstance(kind, StringType):
        length = _octets(value) + 3
    elif isinstance(kind, (LongType, BooleanType)):
        length = _octets(value.cast("string")) + 1
    elif isinstance(kind, (ArrayType, MapType)):
        length = F.when(F.size(value) == 0, 3).otherwise(2)
    else:
        # A struct's brace, or a fraction's first digit: the rest of its spelling is unknown, and must not be overrated.
        length = F.lit(2)
    return length if key is None else length + (_octets(key) + 3)


def _total(value: Column, kind: DataType, weight: Weight) -> Column:
    """Adds up the weights of everything inside a value that is not null."""

    def member(key: Column | None, child: Column, child_kind: DataType) -> Column:
        return F.when(child.isNull(), 0).otherwise(weight(key, child, child_kind) + _total(child, child_kind, weight))

    if isinstance(kind, StructType):
        return _add([member(F.lit(field.name), value[field.name], field.dataType) for field in kind.fields])
    if isinstance(kind, MapType):
        entries = F.map_entries(value)
        return F.aggregate(
            entries, F.lit(0), lambda so_far, it: so_far + member(it["key"], it["value"], kind.valueType)
        )
    if isinstance(kind, ArrayType):
        return F.aggregate(value, F.lit(0), lambda so_far, item: so_far + member(None, item, kind.elementType))
    return F.lit(0)


def _add(terms: list[Column]) -> Column:
    """Adds by halves: a chain as long as a wide schema overflows Catalyst's stack."""
    if len(terms) < 2:
        return terms[0] if terms else F.lit(0)
    return _add(terms[: len(terms) // 2]) + _add(terms[len(terms) // 2 :])


def _unknown_fields(text: Column, kind: DataType, prefix: str) -> Column:
    """The paths of the fields in a JSON text that its type lacks. This parses the text again at each level."""
    if isinstance(kind, StructType):

        def in_object(entries: Column) -> Column:
            extra = F.map_keys(F.map_filter(entries, lambda key, value: value.isNotNull() & ~key.isin(kind.names)))
            nested = [field for field in kind.fields if _holds_struct(field.dataType)]
            return F.concat(
                F.transform(extra, lambda key: F.concat(F.lit(prefix), key)),
                *(_unknown_fields(entries[field.name], field.dataType, f"{prefix}{field.name}.") for field in nested),
            )

        found = _let(F.from_json(text, "map<string,string>"), in_object)
    elif isinstance(kind, MapType):
        values = F.map_values(F.from_json(text, "map<string,string>"))
        found = F.flatten(F.transform(values, lambda item: _unknown_fields(item, kind.valueType, f"{prefix}*.")))
    else:
        assert isinstance(kind, ArrayType)
        items = F.from_json(text, "array<string>")
        found = F.flatten(F.transform(items, lambda item: _unknown_fields(item, kind.elementType, f"{prefix[:-1]}[].")))
    return F.coalesce(found, F.array().cast("array<string>"))


def _holds_struct(kind: DataType) -> bool:
    if isinstance(kind, MapType):
        return _holds_struct(kind.valueType)
    return _holds_struct(kind.elementType) if isinstance(kind, ArrayType) else isinstance(kind, StructType)
