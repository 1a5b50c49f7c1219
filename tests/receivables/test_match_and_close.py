"""`match` and a close write the same bill to cash."""

import shutil
from pathlib import Path

import pytest
from firm import SETTINGS, invoice, opened
from support import csv_rows, workspace

import tieout
from tieout.demo.run import run_demo

pytestmark = pytest.mark.slow


def bill_to_cash(folder):
    names = "bill_to_cash.csv", "bill_to_cash_unlinked.csv", "bill_to_cash_summary.json"
    return {name: (folder / name).read_text(encoding="utf-8").splitlines() for name in names}


def test_on_the_demo_in_a_period():
    demo = Path("demo")
    matched = run_demo(demo).matched.output_dir
    assert "15345.00" in [row["amount"] for row in csv_rows(matched / "bill_to_cash_unlinked.csv")]

    alone = Path(shutil.copy(matched / "book_extract.json", demo / "sources"))
    closed = tieout.close(demo, period="2026-03")
    assert bill_to_cash(closed.output_dir) == bill_to_cash(tieout.match(demo, book=alone, output_dir="m").output_dir)
    assert "an account that was renamed or merged is not known" in " ".join(closed.notes)

    shutil.copytree(matched / "history", demo / "sources/book/history")
    for name in "book_extract.json", "book_review.json":
        shutil.copy(matched / name, demo / "sources/book")
    assert bill_to_cash(tieout.close(demo, period="2026-03").output_dir) == bill_to_cash(matched)


def test_with_cash_outside_the_period_an_earlier_extract_and_tables_that_are_the_same_money():
    with opened() as firm:
        firm.places({}, {}, {})
        shutil.copy(firm.book, firm.root / "sources/earlier.json")
        firm.change("A", name="Aspen Ltd")
        firm.places({})
        latest = Path(shutil.copy(firm.book, firm.root / "sources/latest.json"))
        firm.exports(invoice("INV-1", ("plc_1", 1000)), invoice("INV-2", ("Fee", 1000)))
        firm.banks(("2026-01-10", "ALDER LTD INV-1", 1200), ("2026-01-20", "ALDER LTD INV-2", 1200))
        workspace(
            firm.root,
            orders="order_id,customer_id,order_status,order_amount,currency,placement_id\n"
            "INV-2,A,paid,1200,GBP,plc_2\nO3,A,open,1200,GBP,plc_3",
            payments="payment_id,order_id,amount,currency,status,date\nP2,INV-2,1100,GBP,captured,2026-01-19\n"
            "P3,O3,300,GBP,captured,2025-11-03\nP4,O9,77,GBP,captured,2025-11-04",
            customers=["A,,Aspen Ltd,W"],
            fx_rates=None,
        )
        firm.set(f'{SETTINGS}[close]\npayments_table = "same money"')
        matched = tieout.match(firm.root, book=latest).output_dir
        rows = csv_rows(matched / "bill_to_cash.csv")
        assert [(row["verdict"], row["collected"]) for row in rows[:3]] == [
            ("settled", "1200.00"),
            ("settled", "1200.00"),
            ("short_paid", "300.00"),
        ]
        assert bill_to_cash(tieout.close(firm.root, period="2026-01").output_dir) == bill_to_cash(matched)
