"""Debts are aged at any day, each credit note counts once, and the package is held against the bank."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest
from receivables.made_up import ACME, BIRCH, credit_note, day, invoice, key, ledger_of, receipt

from tieout.errors import RunError
from tieout.ledger.period import Period
from tieout.receivables.checks import check_credit_notes
from tieout.receivables.debtors import age_debtors, check_debtors
from tieout.receivables.debtors_proof import DebtorsProof
from tieout.receivables.decisions import DecidedShare

JUNE = Period(day(0), day(29))


def owed(invoices, receipts=(), as_at=200, **more):
    return {
        each.invoice.number: each.owed for each in age_debtors(ledger_of(invoices, receipts, **more), day(as_at)).debts
    }


def proved(invoices, receipts=(), period=JUNE, **more):
    ledger = ledger_of(invoices, receipts, **more)
    return DebtorsProof(ledger, age_debtors(ledger, period.last), period)


def test_the_edges_of_each_bucket():
    overdue = [-1, 0, 1, 30, 31, 60, 61, 90, 91]
    debts = age_debtors(ledger_of([invoice(f"N{days}", 1, on=170 - days) for days in overdue]), day(200)).debts
    assert [(each.days_overdue, each.bucket) for each in debts[::-1]] == [
        (0, "not due"), (0, "not due"), (1, "1-30"), (30, "1-30"), (31, "31-60"), (60, "31-60"), (61, "61-90"),
        (90, "61-90"), (91, "over 90"),
    ]  # fmt: skip


def test_later_events_do_not_change_an_earlier_day():
    invoices = [invoice(1031, 900, paid=900), invoice(1032, 500, on=40), credit_note(90, "INV-1032", on=50)]
    invoices += [invoice(1033, 1, status="draft"), invoice(1034, 1, status="voided")]
    receipts = [receipt(900, f"{ACME} INV-1031", on=35)]
    assert owed(invoices, receipts, as_at=34) == {"INV-1031": 900}
    assert owed(invoices, receipts, as_at=40) == {"INV-1032": 500}
    assert owed(invoices, receipts, as_at=50) == {"INV-1032": 410}


@pytest.mark.parametrize(
    ("billed", "applied"),
    [
        (invoice(1031, 900), 0),
        (invoice(1031, 900, paid=90), 90),
        (invoice(1031, 900, open_amount=Decimal(810)), 90),
        (invoice(1031, 900, paid=90), None),
        (invoice(1031, 900, paid=None), None),
        (invoice(1031, 900, paid=40), 40),
    ],
)
def test_a_credit_note_counts_once_whether_or_not_it_is_applied(billed, applied):
    invoices = [billed, credit_note(90, "INV-1031", applied=applied)]
    assert owed(invoices) == {"INV-1031": 810}
    assert owed(invoices, as_at=4) == {"INV-1031": 900}
    assert owed(invoices, [receipt(810, ACME)]) == {}
    assert proved(invoices).proof().outcome == ("unproved" if billed.paid is None else "ties")


def test_a_credit_note_that_names_no_invoice_reduces_the_customers_balance():
    assert owed([invoice(1031, 900), credit_note(90)]) == {"INV-1031": 900, "CN-1": -90}
    assert owed([invoice(1031, 900, paid=90), credit_note(90, applied=90)]) == {"INV-1031": 810}
    assert owed([invoice(1031, 900, BIRCH), credit_note(90, "INV-1031")]) == {"INV-1031": 900, "CN-1": -90}
    cleared = [invoice(1031, 900, paid=900), credit_note(90, applied=90)], [receipt(810, f"{ACME} INV-1031")]
    assert (owed(*cleared), proved(*cleared).proof().outcome) == ({}, "ties")


def test_a_credit_note_on_an_invoice_that_was_paid():
    settled, its_receipt = invoice(1031, 900, paid=900), [receipt(900, f"{ACME} INV-1031", on=2)]
    assert owed([settled, credit_note(90, "INV-1031")], its_receipt) == {"CN-1": -90}
    used = credit_note(90, "INV-1031", applied=90)
    assert owed([settled, used], its_receipt) == {}
    moved_on = [settled, used, invoice(1032, 500, on=10, paid=90)]
    assert (owed(moved_on, its_receipt), proved(moved_on, its_receipt).proof().outcome) == ({"INV-1032": 410}, "ties")
    assert owed(moved_on, its_receipt, as_at=7) == {"CN-1": -90}


def test_receipts_that_the_package_has_yet_to_record_are_no_difference():
    receipts = [receipt(300, f"{ACME} INV-1031", on=on) for on in (5, 10, 40)]
    proof = proved([invoice(1031, 900, paid=300)], receipts)
    assert (proof.proof().outcome, list(proof.findings())) == ("ties", [])
    assert [(each.receipt, each.amount, each.days_old) for each in proof.unrecorded] == [(receipts[1], 300, 19)]


def test_it_goes_invoice_by_invoice_though_the_totals_agree():
    invoices, receipts = [invoice(1031, 900, paid=900), invoice(1032, 900)], [receipt(900, f"{ACME} INV-1032")]
    (finding,) = proved(invoices, receipts).findings()
    assert (finding.kind, finding.order_id, finding.amount) == ("debtors_differ", "INV-1031", 900)
    assert "shows 900.00 GBP paid on INV-1031 (invoices.csv:INV-1031), and the bank shows 0.00 GBP" in finding.what
    assert owed(invoices, receipts) == {}


@pytest.mark.parametrize(
    ("issued", "latest_invoice", "statements", "outcome"),
    [
        (5, 20, (0, 29), "differs"),
        (5, 40, (0, 60), "differs"),
        (5, 40, (0, 29), "unproved"),
        (5, 20, (10, 29), "unproved"),
        (25, 25, (0, 20), "unproved"),
        (5, 20, None, "unproved"),
        (-100, 20, (0, 29), "ties"),
        (-100, 40, (0, 29), "unproved"),
        (-100, 20, (40, 60), "unproved"),
    ],
)
def test_a_paid_amount_that_the_bank_does_not_show(issued, latest_invoice, statements, outcome):
    invoices = [invoice(1031, 900, on=issued, paid=900), invoice(1032, 5, on=latest_invoice)]
    proof = proved(invoices, statements=statements)
    assert (proof.proof().outcome, len(list(proof.findings()))) == (outcome, outcome != "ties")
    assert "INV-1031" not in owed(invoices, statements=statements)


def test_nothing_ties_without_a_statement():
    assert proved([invoice(1031, 900)], statements=None).proof().outcome == "unproved"


def test_a_receipt_that_went_back_is_owed_though_the_package_shows_it_paid():
    lines = [receipt(900, f"{ACME} INV-1031"), receipt(-900, "UNPAID", on=25)]
    given, decided = ([invoice(1031, 900, paid=900)], lines), {"allocate": {key(lines[1]): [DecidedShare("INV-1031")]}}
    assert owed(*given, **decided) == {"INV-1031": 900}
    assert proved(*given, **decided).proof().action == "Record in the package that the receipt went back."


def test_a_write_off_takes_what_was_never_paid():
    short = [receipt(885, f"{ACME} INV-1031", on=40)]
    assert owed([invoice(1031, 900)], short) == {"INV-1031": 15}
    assert owed([invoice(1031, 900)], short, written_off=["INV-1031"]) == {}
    assert owed([invoice(1031, 900)], short, as_at=29, written_off=["INV-1031"]) == {"INV-1031": 885}
    assert proved([invoice(1031, 900, paid=900)], short).proof().outcome == "differs"
    assert proved([invoice(1031, 900, paid=900)], short, written_off=["INV-1031"]).proof().outcome == "ties"
    assert ledger_of([invoice(1031, 900)], written_off=["INV-9", "inv-1031"]).used_decisions == {"inv-1031"}


def test_a_deposit_is_unallocated_cash_until_its_invoice_is_raised():
    deposit = receipt(400, ACME)
    ledger = ledger_of([invoice(1031, 900, on=40)], [deposit], allocate={key(deposit): [DecidedShare("INV-1031")]})
    before, after = age_debtors(ledger, day(39)), age_debtors(ledger, day(40))
    assert (before.debts, before.unallocated) == ([], [(ACME, "GBP", 400)])
    assert (after.debts[0].owed, after.unallocated) == (500, [])


def test_two_names_of_one_customer_are_aged_together():
    ledger = ledger_of([invoice(1, 5), invoice(2, 5, BIRCH), invoice(3, 5, ACME.upper())], same_customer={BIRCH: ACME})
    assert len({each.customer for each in age_debtors(ledger, None).debts}) == 1


def test_the_checks_see_one_broken_row():
    ledger = ledger_of([invoice(1031, 900), invoice(1032, 500), credit_note(90, "INV-1031")])
    debtors = age_debtors(ledger, None)
    with pytest.raises(RunError, match=r"should come to 1,310\.00, and comes to 500\.00"):
        check_debtors(ledger, replace(debtors, debts=debtors.debts[1:]))
    with pytest.raises(RunError, match=r"CN-1 should come to 90\.00, and comes to 180\.00"):
        check_credit_notes(ledger.invoices, ledger.crediting._replace(credits=[*ledger.credits] * 2))
    once = ledger_of([invoice(1031, 900)], [receipt(900, ACME)])
    with pytest.raises(RunError, match="what has cleared invoice INV-1031"):
        age_debtors(replace(once, allocations=[*once.allocations] * 2), None)


def test_any_muddle_ties_out_on_any_day_and_in_any_order():
    for seed in range(400):
        chance = random.Random(seed)
        invoices, lines, decided = [], [], {}
        for number in range(101, 106):
            size, on = chance.choice([100, 200, 300]), chance.randint(-20, 40)
            invoices.append(invoice(number, size, chance.choice([ACME, BIRCH]), on, chance.choice([None, 0, 50, size])))
            if chance.random() < 0.4:
                names, applied = f"INV-{chance.randint(100, 106)}", chance.choice([None, 0, 50, 100])
                invoices.append(credit_note(100, names, chance.randint(0, 60), applied, f"CN-{number}"))
        for _ in range(8):
            text = f"{chance.choice([ACME, BIRCH, 'PARENT'])} INV-{chance.randint(99, 107)} {chance.randint(99, 120)}"
            lines.append(receipt(chance.choice([-100, 50, 100, 200, 300, 400]), text, chance.randint(0, 60)))
            if chance.random() < 0.2:
                decided[key(lines[-1])] = [DecidedShare(f"INV-{chance.randint(101, 105)}")]
        ledger = ledger_of(invoices, lines, allocate=decided)
        for as_at in 10, 30, 50, 70:
            debtors = age_debtors(ledger, day(as_at))
            DebtorsProof(ledger, debtors, Period(None, day(as_at))).proof()
        assert all(position.owed >= 0 for position in debtors.positions.values()), seed
        assert ledger_of(invoices[::-1], lines[::-1], allocate=decided).allocations == ledger.allocations
