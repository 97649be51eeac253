"""Records in Arrow tables: a column a field, or each record whole as JSON in one column."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import pyarrow as pa

from sortal.errors import excerpt
from sortal.formats.rows import attempt
from sortal.records import Record, Row, check_record

# Arrow gives a column one type, which ids and users' own fields need not have.
JSON_COLUMN = "sortal_record"

_OFFSETS = {"start": pa.int64(), "end": pa.int64()}
_PREDICTED = {
    "text": pa.string(),
    "types": pa.list_(pa.string()),
    "scores": pa.map_(pa.string(), pa.float64()),
}


def json_table(records: Iterable[Record]) -> pa.Table:
    lines = [msgspec.json.encode(record) for record in records]
    return pa.table({JSON_COLUMN: pa.array(lines, pa.large_string())})


def table_rows(table: pa.Table) -> Iterator[Row]:
    """A null stands for a missing key."""
    if JSON_COLUMN in table.column_names:
        values = map(msgspec.json.decode, table[JSON_COLUMN].to_pylist())
    else:
        values = map(_from_columns, table.to_pylist(maps_as_pydicts="lossy"))
    for value in values:
        where = f"the record {excerpt(value.get('id', value.get('text', value)))}"
        yield attempt(where, check_record, value)


def with_predictions(table: pa.Table, records: Iterable[Record]) -> pa.Table:
    """The table with these records' mentions. Its other columns stay as they are."""
    if JSON_COLUMN in table.column_names:
        return _with_column(table, JSON_COLUMN, json_table(records)[JSON_COLUMN])
    given = table["mentions"].type if "mentions" in table.column_names else None
    fields = {field.name: field.type for field in _mention_fields(given)}
    kind = pa.list_(pa.struct(_OFFSETS | fields | _PREDICTED))
    return _with_column(table, "mentions", pa.array([it["mentions"] for it in records], kind))


def _mention_fields(column: Any) -> list[Any]:
    """A column of nulls or of empty lists has none."""
    mention = getattr(column, "value_type", None)
    return list(mention) if isinstance(mention, pa.StructType) else []


def _with_column(table: pa.Table, name: str, column: Any) -> pa.Table:
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, column)
    return table.append_column(name, column)


def _from_columns(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _from_columns(it) for key, it in value.items() if it is not None}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list(map(_from_columns, value))
    return value
