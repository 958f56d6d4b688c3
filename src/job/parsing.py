"""Parses each line once, and finds what Spark's JSON parser would drop or change in silence.

Looking into a line costs several more parses, so two screens come first. Each compares the line with the event that
was parsed from it, and passes the line if they agree. `_compact_length` says when that can be a coincidence.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Callable

from pyspark import __version__ as spark_version
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BooleanType, DataType, LongType, MapType, StringType, StructField, StructType

UNPARSED = "_refine_unparsed"
JSON_OPTIONS = {"mode": "PERMISSIVE", "columnNameOfCorruptRecord": UNPARSED, "allowSingleQuotes": "false"}


def parse(lines: DataFrame, schema: StructType) -> DataFrame:
    """Adds `event` and `finding`: null, or the `fault` that makes the line corrupt, or its `unknown` fields."""
    with_unparsed = StructType([*schema.fields, StructField(UNPARSED, StringType())])
    parsed = _once(lines, "event", F.from_json("line", with_unparsed, JSON_OPTIONS))
    return _once(parsed, "finding", _check(schema))


@lru_cache(maxsize=4)  # Building this for a wide schema takes seconds, and a run may have many hours.
def _check(schema: StructType) -> Column:
    line, event = F.col("line"), F.col("event")
    same_length = _octets(line) == _compact_length(event, schema, -1)
    # Text inside a string can look like a key, which only sends the line on to the full check.
    keys = F.size(F.split(line, r'":(?! ?null)')) - 1
    same_keys = line.endswith("}") & (keys == _key_count(event, schema))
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


def _compact_length(value: Column, kind: DataType, around: int = 0) -> Column:
    """The fewest bytes that a value takes as JSON with a comma after it, and `around` more; 0 for null.

    The comma of a container's last member stands for its closing bracket. Whatever a string column holds counts as
    quoted, so other JSON in it is overrated by two bytes.
    """
    if isinstance(kind, StringType):
        return F.coalesce(_octets(value) + (around + 3), F.lit(0))
    if isinstance(kind, (LongType, BooleanType)):
        return F.coalesce(_octets(value.cast("string")) + (around + 1), F.lit(0))
    if isinstance(kind, StructType):
        inside = _add([_compact_length(value[it.name], it.dataType, len(it.name.encode()) + 3) for it in kind.fields])
    elif isinstance(kind, MapType):
        # A key's colon takes the place of its comma.
        keys = _items_length(F.map_keys(value), StringType())
        inside = F.greatest(keys + _items_length(F.map_values(value), kind.valueType), F.lit(1))
    elif isinstance(kind, ArrayType):
        inside = F.greatest(_items_length(value, kind.elementType), F.lit(1))
    else:
        # Of a fraction only the first digit is certain.
        inside = F.lit(0)
    return F.when(value.isNull(), 0).otherwise(inside + (around + 2))


def _items_length(items: Column, kind: DataType) -> Column:
    if isinstance(kind, StringType):
        # Spark interprets a lambda, but compiles this. A null counts as an empty string, which is shorter.
        return _octets(F.concat_ws("", items)) + 3 * F.size(items)
    return F.aggregate(items, F.lit(0), lambda so_far, item: so_far + _compact_length(item, kind))


def _key_count(value: Column, kind: DataType, own: int = 0) -> Column:
    """The keys inside a value whose own values are not null, and `own` more; 0 for null."""
    if isinstance(kind, StructType):
        inside = _add([_key_count(value[it.name], it.dataType, 1) for it in kind.fields])
    elif isinstance(kind, MapType):
        inside = F.aggregate(F.map_values(value), F.lit(0), lambda total, it: total + _key_count(it, kind.valueType, 1))
    elif isinstance(kind, ArrayType):
        inside = F.aggregate(value, F.lit(0), lambda total, it: total + _key_count(it, kind.elementType))
    else:
        inside = F.lit(0)
    return F.when(value.isNull(), 0).otherwise(inside + own)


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
