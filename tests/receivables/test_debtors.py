"""Debts are aged at any day, each credit note counts once, and the package is held against the bank."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest
from receivables.made_up import ACME, BIRCH, credit_note, day, invoice, key, ledger_of, receipt

from tieout.books.debtors import age_debtors
from tieout.errors import RunError
from tieout.matching.checks import check_credit_notes
from tieout.matching.decisions import DecidedShare
from tieout.model.documents import DatedAmount, History
from tieout.model.period import Period
from tieout.proofs.debtors import DebtorsProof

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
    assert (proof.proof().outcome, list(proof.exceptions())) == ("ties", [])
    assert [(each.receipt, each.amount, each.days_old) for each in proof.unrecorded] == [(receipts[1], 300, 19)]


def test_it_goes_invoice_by_invoice_though_the_totals_agree():
    invoices, receipts = [invoice(1031, 900, paid=900), invoice(1032, 900)], [receipt(900, f"{ACME} INV-1032")]
    (exception,) = proved(invoices, receipts).exceptions()
    assert (exception.kind.name, exception.order_id, exception.amount) == ("debtors_differ", "INV-1031", 900)
    assert "shows 900.00 GBP paid on INV-1031 (invoices.csv:INV-1031), and the bank shows 0.00 GBP" in exception.what
    assert owed(invoices, receipts) == {"INV-1031": 900}


@pytest.mark.parametrize(
    ("issued", "latest_invoice", "statements", "outcome"),
    [
        (5, 20, (0, 29), "differs"),
        (5, 40, (0, 60), "differs"),
        (5, 40, (0, 29), "unproved"),
        (5, 20, (10, 29), "unproved"),
        (25, 25, (0, 20), "unproved"),
        (5, 20, None, "unproved"),
        (-100, 20, (-100, 29), "differs"),
        (-100, 20, (0, 29), "ties"),
        (-100, 40, (0, 29), "ties"),
    ],
)
def test_a_paid_amount_that_the_bank_does_not_show(issued, latest_invoice, statements, outcome):
    invoices = [invoice(1031, 900, on=issued, paid=900), invoice(1032, 5, on=latest_invoice)]
    proof = proved(invoices, statements=statements, start=0)
    assert (proof.proof().outcome, len(list(proof.exceptions()))) == (outcome, outcome != "ties")
    assert ("INV-1031" in owed(invoices, statements=statements, start=0)) == (outcome != "ties")


@pytest.mark.parametrize(
    ("paid", "history", "received", "still_owed"),
    [
        (900, History(shown_settled=(DatedAmount(day(3), 0),)), 0, 900),
        (900, History(shown_settled=(DatedAmount(day(3), 400),)), 0, 500),
        (900, History(shown_settled=(DatedAmount(day(-3), 0),)), 0, 0),
        (900, History(cleared_at_opening=(DatedAmount(day(-1), 0),)), 0, 900),
        (0, History(cleared_at_opening=(DatedAmount(day(-1), 400),)), 0, 500),
        (400, History(), 500, 0),
        (900, History(), 500, 0),
    ],
)
def test_an_older_invoice_is_paid_before_the_start_unless_shown_open_since(paid, history, received, still_owed):
    receipts = [receipt(received, f"{ACME} INV-1031")] if received else []
    found = owed([invoice(1031, 900, on=-50, paid=paid, history=history)], receipts, start=0)
    assert found.get("INV-1031", 0) == still_owed


def test_nothing_ties_without_a_statement():
    assert proved([invoice(1031, 900)], statements=None).proof().outcome == "unproved"


def test_a_receipt_that_went_back_is_owed_though_the_package_shows_it_paid():
    lines = [receipt(900, f"{ACME} INV-1031"), receipt(-900, "UNPAID", on=25)]
    given, decided = ([invoice(1031, 900, paid=900)], lines), {"allocate": {key(lines[1]): [DecidedShare("INV-1031")]}}
    assert owed(*given, **decided) == {"INV-1031": 900}
    action = proved(*given, **decided).proof().action
    assert action == "Record in your accounting package that the receipt was returned."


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
    assert (before.debts, before.unallocated) == ([], [(ACME, deposit, 400)])
    assert (after.debts[0].owed, after.unallocated) == (500, [])


def test_two_names_of_one_customer_are_aged_together():
    ledger = ledger_of([invoice(1, 5), invoice(2, 5, BIRCH), invoice(3, 5, ACME.upper())], same_customer={BIRCH: ACME})
    assert len({each.customer for each in age_debtors(ledger, None).debts}) == 1


def test_the_checks_see_one_broken_row():
    ledger = ledger_of([invoice(1031, 900), invoice(1032, 500), credit_note(90, "INV-1031")])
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


def test_a_write_off_of_the_rest_does_not_hide_a_paid_amount_that_has_no_money():
    invoices, decided = [invoice(1031, 900, paid=885)], {"written_off": ["INV-1031"]}
    assert (owed(invoices, **decided), proved(invoices, **decided).proof().outcome) == ({"INV-1031": 885}, "differs")


def test_an_older_invoice_is_not_taken_as_paid_while_its_customers_later_receipt_may_be_its_money():
    invoices, receipts = [invoice(1031, 900, on=-3, paid=900)], [receipt(900, ACME, on=33)]
    assert owed(invoices, receipts, as_at=29, start=0) == {"INV-1031": 900}
    (exception,) = proved(invoices, receipts, start=0).exceptions()
    assert (exception.candidates[0].decision, exception.candidates[0].to) == ("allocate", "INV-1031")
    invoices.append(invoice(1032, 5, BIRCH, on=34))  # So the export is later than the receipt.
    assert [part.invoice for part in ledger_of(invoices, receipts, start=0).allocations] == invoices[:1]


def test_a_later_receipt_that_quotes_an_open_invoice_is_not_the_money_of_an_older_one():
    invoices = [invoice(1005, 900, on=-50, paid=900), invoice(1018, 900, on=2), invoice(1023, 3000, on=14)]
    receipts = [receipt(900, f"{ACME} INV-1023", on=33)]
    assert owed(invoices, receipts, as_at=29, start=0) == {"INV-1018": 900, "INV-1023": 3000}


def test_a_part_of_an_old_credit_note_does_not_explain_a_difference():
    invoices = [credit_note(180, "INV-0007", on=-90, applied=180), invoice(1031, 900, paid=900)]
    assert proved(invoices, [receipt(885, f"{ACME} INV-1031")], start=0).proof().outcome == "differs"


def test_an_old_credit_note_does_not_take_the_place_of_a_receipt_when_another_is_paid_back():
    old, repaid = credit_note(180, "INV-0007", on=-90, applied=180), credit_note(300, applied=300, number="CN-2")
    lines = [receipt(-300, f"{ACME} CN-2", on=10), receipt(900, f"{ACME} INV-1031")]
    ledger = ledger_of([old, repaid, invoice(1031, 900, paid=900)], lines)
    assert (ledger.leftovers, age_debtors(ledger, day(200)).debts) == ([], [])


def test_credit_notes_that_name_nothing_explain_just_what_they_add_up_to():
    notes = [credit_note(90, applied=90), credit_note(60, applied=60, number="CN-2")]
    invoices = [*notes, invoice(1031, 900, paid=900), invoice(1032, 500, paid=500)]
    assert owed(invoices, [receipt(800, f"{ACME} INV-1031"), receipt(450, f"{ACME} INV-1032")]) == {}
    assert owed(invoices, [receipt(800, f"{ACME} INV-1031")]) == {"INV-1031": 100, "INV-1032": 500}


def test_a_credit_note_that_an_earlier_export_shows_is_not_also_taken_as_paid():
    history = History(shown_settled=(DatedAmount(day(3), 180),))
    invoices = [
        invoice(1031, 900, on=-130, paid=900, history=history),
        credit_note(180, "INV-1031", on=-129, applied=180),
    ]
    assert owed(invoices, [receipt(720, f"{ACME} INV-1031")], start=0) == {}


@pytest.mark.parametrize(("received", "suggested"), [(885, [("post to", "fees")]), (450, [])])
def test_only_a_small_rest_is_suggested_to_be_a_bank_charge(received, suggested):
    (exception,) = proved([invoice(1031, 900, paid=900)], [receipt(received, f"{ACME} INV-1031")]).exceptions()
    assert [(candidate.decision, candidate.to) for candidate in exception.candidates] == suggested
