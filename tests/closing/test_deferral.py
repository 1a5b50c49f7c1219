"""Deferred revenue: of any list of invoices, and against a count that goes day by day."""

import random
from collections import Counter
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

import pytest
from business import write_lines
from closes import balances, decide, posted, sign
from subscriptions import figures, firm, invoice, money
from support import csv_rows

import tieout

pytestmark = pytest.mark.slow

HEADER = "Invoice No,Client,Date,Due date,Amount,Tax,Open balance,Type,Reference,Service start,Service end"
QUARTER = "INV-1,Alder Ltd,2026-01-01,2026-01-31,108.00,18.00,{},Invoice,,2026-01-01,2026-03-31"
DAY = timedelta(days=1)


def listing(*rows, header=HEADER):
    root = firm("books")
    write_lines(root / "sources" / "list.csv", header, *rows)
    return root


def cents(amount):
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def test_each_month_is_what_a_count_of_the_days_gives():
    """Periods that start and end within a month, invoices raised early and late, and refunds on any day."""
    chance, rows, expected = random.Random(7), [], Counter()
    first, last = date(2026, 1, 20), date(2026, 4, 10)
    for name in map(str, range(200)):
        issued = date(2025, 12, 1) + chance.randrange(120) * DAY
        starts, days = issued + chance.randrange(-20, 20) * DAY, chance.choice([1, 7, 30, 31, 91, 365])
        total = Decimal(chance.randrange(100, 99999)) / 100
        tax, ends = cents(total / 6), starts + days * DAY
        refunds = {issued + chance.randrange(60) * DAY: cents(total / 7) for _ in range(chance.randrange(3))}
        rows += [invoice(name, total, str(issued), str(ends), starts=str(starts), tax=tax, paid=str(issued))]
        rows += [money(name, total, str(issued))]
        rows += [money(name, -amount, str(day), "refund") for day, amount in refunds.items()]
        left = deferred = total - tax
        taken, day = 0, issued
        while day <= last:
            served = min(max((day - starts).days, 0), days)
            earned_before = deferred - (left - cents(left * served / days))
            deferred -= earned_before
            if day in refunds:
                taken += refunds[day]
                left = total - tax - cents((total - tax) * taken / total)
                deferred = left - cents(left * served / days)
            at_the_end = left - cents(left * min(max((day - starts).days + 1, 0), days) / days)
            if day >= first:
                expected["sales"] -= earned_before + deferred - at_the_end
            deferred, day = at_the_end, day + DAY
        expected["deferred"] -= deferred if issued <= last else 0
    result = tieout.close(firm("books", *rows), from_date=first, to_date=last)
    closing = {row["role"]: row["closing"] for row in csv_rows(result.output_dir / "balances.csv")}
    assert {role: Decimal(closing[role]) for role in expected} == expected
    schedule = csv_rows(result.output_dir / "deferred.csv")
    assert sum(Decimal(row["earned"]) for row in schedule if row["from"] > str(last)) == -expected["deferred"]
    assert {row["to"] for row in schedule if row["month"] == "2026-04"} == {"2026-04-10", "2026-04-30"}


def test_the_journal_of_a_list_has_only_the_deferral_and_each_line_has_its_own_days():
    root = listing(
        "INV-1,Alder Ltd,2026-01-01,90.00,Support,2026-01-01,2026-03-31",
        "INV-1,Alder Ltd,2026-01-01,500.00,Setting up,,",
        "INV-2,Birch Ltd,2026-01-20,31.00,Hosting,2026-01-15,2026-02-14",
        header="Invoice No,Client,Date,Amount,Description,First day of service,Last day of service",
    )
    result = tieout.close(root, period="2026-01")
    assert posted(result) == {"Sales": 73, "Deferred revenue": -73}
    assert balances(result, "moved") == figures(receivables=621, sales=-548, deferred=-73)


@pytest.mark.parametrize(
    ("days", "complaint"),
    [("2026-03-31,2026-01-01", "ends on 2026-01-01, before it starts"), ("2026-01-01,", "has no last day of service")],
)
def test_days_of_service_that_cannot_be_are_refused(days, complaint):
    with pytest.raises(tieout.InputError, match=complaint):
        tieout.close(listing(f"INV-1,Alder Ltd,2026-01-01,2026-01-31,9.00,0,9.00,Invoice,,{days}"), period="2026-01")


def test_a_start_date_alone_defers_nothing():
    root = listing("INV-1,Alder Ltd,2026-01-01,90.00,2026-03-01", header="Invoice No,Client,Date,Amount,Start date")
    assert balances(tieout.close(root, period="2026-01"), "moved") == figures(receivables=90, sales=-90)


@pytest.mark.slow
def test_a_credit_note_and_a_write_off_take_their_shares_after_the_export_is_put_away():
    sign(root := listing(QUARTER.format("108.00")), "2026-01")
    listing(QUARTER.format("97.20"), "CN-1,Alder Ltd,2026-02-01,,-10.80,-1.80,0,Credit note,INV-1,,")
    decide(root, ("INV-1", "write off"))
    february = sign(root, "2026-02")
    assert balances(february, "moved") == figures(
        receivables=-108, tax="1.80", refunds="3.10", sales="-25.20", deferred=59, bad_debts="69.30"
    )
    listing("INV-9,Birch Ltd,2026-03-01,2026-03-31,1.00,0,1.00,Invoice,,,")
    assert posted(tieout.close(root, period="2026-03")) == {}


@pytest.mark.slow
def test_a_schedule_goes_on_when_a_later_export_has_no_days_of_service():
    sign(root := listing(QUARTER.format("108.00")), "2026-01")
    listing(QUARTER.format("108.00").rsplit(",", 2)[0], header=HEADER.rsplit(",", 2)[0])
    assert posted(sign(root, "2026-02")) == {"Sales": -28, "Deferred revenue": 28}
    assert posted(tieout.close(root, period="2026-03")) == {"Sales": -31, "Deferred revenue": 31}
