"""`diff` and `explain` where an answer has many rows."""

import json

from support import run, workspace

import tieout
from tieout.engines.duck import Duck


def test_diff_lists_the_largest_and_counts_all(cli):
    tieout.reconcile(workspace("old"))
    tieout.reconcile(workspace("new", payments=[f"P{amount},O1,{amount},USD,captured" for amount in range(1, 2502)]))
    moved = tieout.diff("old", "new", limit=2)
    assert ([row["id"] for row in moved.rows], moved.row_count, moved.customer_count) == (["P2501", "P2500"], 2501, 1)
    assert "2,501 rows moved. The largest 20 follow" in cli("diff", "old", "new").stdout
    printed = json.loads(cli("diff", "old", "new", "--json").stdout)
    assert [row["change_usd"] for row in printed["rows"]] == list(range(2501, 0, -1))
    assert len(printed["customers"]) == 1


def test_an_id_on_many_rows_takes_no_more_queries_than_one_on_few(monkeypatch):
    queries, execute, counts = [], Duck.execute, []
    monkeypatch.setattr(Duck, "execute", lambda engine, query: (queries.append(query), execute(engine, query))[1])
    for rows in 2, 50:
        run(payments=["FIRST,O1,5,USD,captured", *["SAME,O1,5,USD,captured"] * rows, "SAME,O1,-7,USD,captured"])
        queries.clear()
        *repeats, negative = tieout.explain("SAME", "books")
        counts.append(len(queries))
        assert [each.summary.endswith("It repeats FIRST at payments.csv:2.") for each in repeats] == [True] * rows
        assert any("negative" in flag for flag in negative.facts["flags"])
        assert not any("negative" in flag for each in repeats for flag in each.facts.get("flags", []))
    assert counts[0] == counts[1]
