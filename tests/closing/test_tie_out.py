"""Every check of a close can fail: one row is broken in a step, the check names it, and nothing is published."""

from dataclasses import replace

import pytest
from closes import books, charge, payout, sign, statement
from shops import TRANSACTIONS, order, orders, paid
from subscriptions import firm, invoice

import tieout
from tieout.books import steps
from tieout.books.runner import steps_in
from tieout.closing.prior import changes

ROWS = [charge(1, "01-02", "100.00", "3.00", "po_1"), payout("po_1", "01-10", "97.00"), charge(2, "02-02", "20.00")]


def change(column, to, where):
    return f"select * replace (case when {where} then {to} else {column} end as {column}) from ({{}})"


FAULTS = [
    ("cash_amounts", "from ({}) where kind <> 'fees'", "cash_in_movements: stripe EUR 2025-01-02"),
    ("revenue_movements", change("value", "value + 0.01", "line = 2"), "revenue_in_books: payments"),
    ("movements_file", change("value", "value + 1", "paired_kind = 'payouts'"), "bridge_adds_up: Payouts that reached"),
    ("processor_cash", "from ({}) where kind <> 'fees'", "cash_in_books: stripe EUR 2025-01-02"),
    ("takings", change("value", "value + 0.01", "line = 2"), "revenue_in_books: payments"),
    ("invoices", change("amount", "amount + 0.01", "id = 'INV-1'"), "debtors_in_books: receivables in EUR"),
    ("bank_lines", "from ({}) where kind <> 'arrivals'", "cash_in_books: DE"),
]


@pytest.fixture
def break_step(monkeypatch):
    def wrap(module, name, wrapper):
        def broken(*arguments):
            sound = steps_in(*arguments)
            return sound | {name: replace(sound[name], text=wrapper.format(sound[name].text))}

        monkeypatch.setattr(module, "steps_in", broken)

    return wrap


@pytest.mark.parametrize(("step", "wrapper", "complaint"), FAULTS)
def test_a_broken_step_publishes_nothing(break_step, step, wrapper, complaint):
    invoices = ["Invoice No,Client,Date,Due date,Amount,Currency", "INV-1,Alder Ltd,2025-01-03,2025-02-03,9.00,EUR"]
    root = books(ROWS, invoices_csv=invoices)
    statement("01-01", "01-31", ("01-11", "97.00", "STRIPE"))
    break_step(steps, step, wrapper)
    with pytest.raises(tieout.RunError, match=complaint):
        tieout.close(root, period="2025-01")
    assert not (root / "out" / "2025-01" / "close.json").exists()


@pytest.mark.parametrize(
    ("step", "wrapper", "complaint"),
    [
        ("invoices_at_stripe", change("amount", "amount + 0.01", "line = 2"), "stripe_debts_in_books: stripe_rec"),
        ("deferral", change("value", "value + 0.01", "line = 2"), r"deferred_in_books: .* be 59\.00.*, and is 58\.99"),
        ("stripe_events", change("tax", "tax + 1", "line = 2"), "stripe_tax_in_books: in_1 should be 18"),
        ("earned_bridge", "from ({}) where label <> 'Tax'", "earned_bridge_adds_up: Earned should be 31"),
    ],
)
def test_a_broken_step_of_stripes_invoices_publishes_nothing(break_step, step, wrapper, complaint):
    root = firm("books", invoice("1", "108.00", "01-01", "04-01", tax="18.00"))
    break_step(steps, step, wrapper)
    with pytest.raises(tieout.RunError, match=complaint):
        tieout.close(root, period="2026-01")


@pytest.mark.parametrize(
    ("step", "wrapper", "subject"),
    [
        ("tax_bands", change("tax", "tax - 0.01", "true"), "order #1 should be 20"),
        ("invoices", change("credit", "'sales'", "true"), "invoice INV-1 should be 2"),
    ],
)
def test_tax_that_is_not_as_stated_publishes_nothing(break_step, step, wrapper, subject):
    root = books(
        settings='[close]\ntakings = "not invoiced"',
        invoices_csv=["Invoice No,Client,Date,Amount,Tax,Currency", "INV-1,Alder Ltd,2025-01-03,12.00,2.00,EUR"],
        orders_csv=orders(order("#1", "120.00", "20.00")),
        shop_csv=[TRANSACTIONS, paid("#1", "cash", "120.00")],
    )
    break_step(steps, step, wrapper)
    with pytest.raises(tieout.RunError, match=f"tax_in_books: {subject}"):
        tieout.close(root, period="2025-01")


def test_a_late_row_that_prior_periods_lack_publishes_nothing(break_step):
    sign(root := books(ROWS), "2025-01")
    books([*ROWS, charge(3, "01-20", "5.00")])
    break_step(changes, "prior_changes", "from ({}) where id <> 'txn_3'")
    with pytest.raises(tieout.RunError, match=r"closes_add_up: .* should be 105\.00, and is 100\.00"):
        tieout.close(root, period="2025-02")
