import pyarrow as pa
import pytest
from support import marked

import sortal
from sortal.formats import arrow


def test_a_null_is_a_missing_key_and_predictions_read_back():
    table = pa.Table.from_pylist([marked("[Ada] [Bo]", "/person"), {"text": "Raw."}])
    records = [row.record for row in arrow.table_rows(table)]
    assert records == [marked("[Ada] [Bo]", "/person"), {"text": "Raw."}]
    found = {"start": 0, "end": 3, "text": "Raw", "types": ["a"], "scores": {"a": 0.5}}
    typed = arrow.with_predictions(pa.table({"text": ["Raw."]}), [{"mentions": [found]}])
    assert next(arrow.table_rows(typed)).record == {"text": "Raw.", "mentions": [found]}


def test_a_bad_row_is_named_by_its_id():
    [row] = arrow.table_rows(pa.table({"id": ["a7"], "body": ["Ada"]}))
    with pytest.raises(sortal.SortalError, match=r"the record 'a7'.*`text`"):
        _ = row.record
