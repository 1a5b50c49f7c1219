"""What only shows at a size: work in parallel, and work that spills to disk."""

from random import Random

import duckdb
import pytest
import reference
from support import CONTRACT, FIGURES, contents, read_json, workspace

import tieout
from tieout.engines import duck

pytestmark = [pytest.mark.threads, pytest.mark.slow]


def large_workspace(payments):
    """Ids in no order. Each payment of the last third repeats one of the first, far away in the file."""
    root, third = workspace(), payments // 3
    orders = (
        f"select md5(n::text) as order_id, 'C1' as customer_id, 'paid' as order_status from range({2 * third}) t(n)"
    )
    duckdb.sql(orders).write_csv(str(root / "in" / "orders.csv"))
    duckdb.sql(
        f"""select md5('p' || n) as payment_id, md5(like_row::text) as order_id, 1 + like_row % 7 as amount,
            'USD' as currency, 'captured' as status
        from (select n, if(n < {2 * third}, n, {3 * third - 1} - n) as like_row from range({3 * third}) t(n))
        order by n"""
    ).write_csv(str(root / "in" / "payments.csv"))
    return root, third


def test_the_first_of_two_like_payments_counts_when_many_threads_look(monkeypatch):
    monkeypatch.setattr(duck, "_fit_memory", lambda engine, _: engine.execute("set threads = 8"))
    root, third = large_workspace(540_000)  # More than one of the reader's buffers, and five of DuckDB's row groups.
    result = tieout.reconcile(root)
    query = f"""
        select count(*), min(line), count(*) filter (repeats = 'payments.csv:' || ({3 * third + 3} - line))
        from read_parquet(?) where disposition = 'duplicate'"""
    assert duckdb.execute(query, [str(root / "out" / "ledger.parquet")]).fetchall() == [(third, 2 * third + 2, third)]
    assert len(read_json(root / "out" / FIGURES[2])["duplicate_payment_ids"]) == third
    assert result.gross_revenue == sum(1 + n % 7 for n in range(2 * third))


def test_a_memory_limit_that_spills_changes_no_byte(monkeypatch):
    root, _ = large_workspace(900_000)
    unlimited = contents(tieout.reconcile(root).output_dir, CONTRACT)
    spilled, execute = [], duck.Duck.execute

    def watched(engine, statement):
        execute(engine, statement)
        spilled.extend(engine.scratch_file().with_name("spill").glob("*"))

    monkeypatch.setattr(duck.Duck, "execute", watched)
    assert contents(tieout.reconcile(root, memory_limit="500MB", output_dir="small").output_dir, CONTRACT) == unlimited
    assert spilled


@pytest.mark.parametrize("period", [None, "2024-Q3"])
def test_a_large_runs_views_give_the_bytes_of_a_small_runs_tables(monkeypatch, period):
    root = reference.save(reference.random_tables(Random(period or ""), size=60, dated_rates=True), "books")
    names = [*CONTRACT, "exceptions.csv"]
    small = contents(tieout.reconcile(root, period=period).output_dir, names)
    monkeypatch.setattr(duck, "FEW_ROWS", -1)
    assert contents(tieout.reconcile(root, period=period).output_dir, names) == small
