"""Naming the words of a large close's files changes only how fast they are written."""

import duckdb
import pytest
from closes import books, charge, payout

import tieout
from tieout.books import likely_words
from tieout.engines import duck

FILES = ("ledger", "ledger_orders", "ledger_customers", "movements", "postings")


def rows_and_types(path):
    saved = duckdb.read_parquet(str(path))
    return saved.order("all").fetchall(), saved.columns, list(map(str, saved.types))


def test_a_close_writes_the_same_files_with_them_and_needs_no_second_try(monkeypatch):
    root = books([charge(1, "10-03", "100.00", "2.00", "po_1"), payout("po_1", "10-05", "98.00")])
    tieout.close(root, period="2025-10", output_dir="plain")
    statements, execute = [], duck.Duck.execute
    monkeypatch.setattr(duck.Duck, "execute", lambda engine, text: statements.append(text) or execute(engine, text))
    monkeypatch.setattr(likely_words, "MANY_ROWS", 0)
    tieout.close(root, period="2025-10", output_dir="named")
    for name in FILES:
        (written,) = [text for text in statements if text.startswith("copy") and f"{name}.parquet' (" in text]
        assert written.startswith("copy (select * replace (coalesce(try_cast(")
        plain = rows_and_types(f"plain/{name}.parquet")
        assert plain[0]
        assert rows_and_types(f"named/{name}.parquet") == plain


@pytest.mark.parametrize("words", [["paid", "it's", "no\0te"], ["paid"], []])
def test_a_word_that_was_not_likely_is_written_all_the_same(tmp_path, words):
    query = "select n, case n when 0 then null when 199999 then 'it''s' else 'paid' end as word from range(200000) t(n)"
    with duck.open_duck() as engine:
        engine.write_parquet("saved", query, tmp_path / "saved.parquet", likely_words={"word": words})
        counts = dict(engine.rows("select word, count(*) from saved group by word"))
    assert counts == {None: 1, "it's": 1, "paid": 199_998}
