"""The manual's page on one sale shows what a close really writes."""

from pathlib import Path

from closes import balances
from support import case

import tieout

PAGE = (Path(__file__).parents[2] / "docs/journal.md").read_text(encoding="utf-8")


def test_the_page_has_each_months_journal_and_balances():
    root = case("one_sale", Path("one_sale"))
    closes = [tieout.close(root, period=month, sign="A. Weber") for month in ("2026-01", "2026-02")]
    for result in closes:
        assert f"```csv\n{(result.close_dir / 'journal.csv').read_text(encoding='utf-8')}```" in PAGE
    for role in "bank", "clearing", "in_transit", "deferred", "tax":
        assert "| {:,.2f} | {:,.2f} |".format(*(balances(result).get(role, 0) for result in closes)) in PAGE


def test_explain_finds_the_invoice_by_its_number_or_its_id():
    root = case("one_sale", Path("one_sale"))
    tieout.close(root, period="2026-02")
    invoice, schedule = tieout.explain("AB12-0001", root)
    assert tieout.explain(invoice.facts["stripe_id"], root) == [invoice, schedule]
    assert [(row["description"], row["file"]) for row in invoice.rows] == [
        ("Invoices", "invoices.csv"),
        ("Payments of invoices", "activity.csv"),
        ("Given back on invoices", "activity.csv"),
        ("Refunds", "activity.csv"),
    ]
    assert "0.00 GBP was owed" in invoice.summary
    assert (schedule.rows[0]["opening"], schedule.rows[0]["closing"], schedule.rows[-1]["closing"]) == (1065, 654, 0)
