"""Which new row stands for a signed one, when another export gives the same money other ids."""

import pytest

from tieout.engines.duck import open_duck
from tieout.engines.sql import sql_file

TODAY = [("txn_9", "sale_a", 2), ("txn_1", "sale_b", 3)]
COLUMNS = {"id": "varchar", "order_id": "varchar", "line": "bigint"}
ALIKE = "'payments' as kind, 'stripe' as account, date '2025-01-05' as day, 50 as amount, 'EUR' as currency"


@pytest.mark.parametrize("today", [TODAY, TODAY[::-1]])
def test_equal_rows_of_one_day_are_paired_by_their_sales(today):
    with open_duck() as engine:
        engine.load_rows("signed", COLUMNS, [("ch_a", "sale_a", 2), ("ch_b", "sale_b", 3)])
        engine.load_rows("today", COLUMNS, today)
        facts = "'old.csv' as file, 'payments' as layout, false as is_receipt, false as is_known"
        engine.create_view("signed_rows", f"select *, {ALIKE}, {facts} from signed")
        engine.create_view("as_signed", "from signed_rows")
        engine.create_view("rows_today", f"select *, {ALIKE}, 'new.csv' as file from today")
        engine.create_view("changed_days", "select distinct day from rows_today")
        engine.create_view("files_today", "select 'new.csv' as file, 'balance' as layout")
        step = sql_file("tieout.closing.prior", "sql/changes/unknown_rows")
        assert dict(engine.rows(f"select id, new_id from ({step})")) == {"ch_a": "txn_9", "ch_b": "txn_1"}
