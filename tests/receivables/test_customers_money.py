"""Customers' money never passes unseen: it is on an invoice or a credit note, is unapplied, or is an exception."""

from pathlib import Path

import pytest
from firm import EXPORT
from receivables.made_up import ACME, BIRCH, advance, credit_note, day, invoice, key, ledger_of, receipt
from receivables.test_receipts import left, paid
from receivables.test_receipts_in_a_close import close, decide, firm, rows

from tieout.books.debtors import age_debtors
from tieout.matching.decisions import DecidedShare
from tieout.matching.sales_ledger import build_sales_ledger
from tieout.model.period import Span
from tieout.proofs.receipts import unallocated

THREE = [invoice(1016, 100), invoice(1017, 250), invoice(1018, 400), invoice(1019, 750)]


def owed(ledger, on):
    return {debt.invoice.number: debt.owed for debt in age_debtors(ledger, day(on)).debts}


def unapplied(ledger, on):
    return sum(cash.amount for cash in age_debtors(ledger, day(on)).unallocated)


def open_receipts(ledger):
    return [rest.amount for rest in ledger.leftovers if not rest.explained_on]


@pytest.mark.parametrize(
    "listed",
    [
        "INV-1016/17/18", "INV1016/7/8", "1016/17/18", "INVOICES 1016, 17 & 18", "INV 1016 17 AND 18 15 JUN",
        "INV-1016-18", "INV-1016 TO 1018", "INV-1016/17 INV-1018", "INV-1018/17/16", "INV-1016,INV-1017,INV-1018",
    ],
)  # fmt: skip
@pytest.mark.parametrize("payer", [ACME, "GROUP TREASURY"])
def test_a_remittance_that_adds_up(listed, payer):
    assert paid(THREE, receipt(750, f"{payer}  {listed}")) == {"INV-1016": 100, "INV-1017": 250, "INV-1018": 400}


def test_a_short_list_may_pass_a_hundred():
    invoices = [invoice(1099, 100), invoice(1100, 250), invoice(1000, 70)]
    assert paid(invoices, receipt(350, "J SMITH INV-1099/00")) == {"INV-1099": 100, "INV-1100": 250}


@pytest.mark.parametrize(("amount", "text"), [(749, "INV-1016/17/18"), (250, "INV-1016/17"), (750, "PO 1016/17/18")])
def test_a_short_list_counts_only_whole_and_exact(amount, text):
    assert paid(THREE, receipt(amount, f"J SMITH {text}")) == left(amount)


def test_a_receipt_that_quotes_a_later_invoice_than_the_export_has_pays_no_other_by_its_amount():
    late = receipt(100, f"{ACME} INV-1021")
    assert paid(THREE, late) == left(100)
    assert "INV-1021, which is later than any" in unallocated(ledger_of(THREE, [late]).leftovers[0]).what
    assert paid([*THREE, invoice(1020, 5, on=30)], late) == {"INV-1016": 100}  # It did not exist yet, so is mistyped.


def test_decided_words_lose_to_a_payer_that_owes():
    words, invoices = {"not_receipt_words": ["INTEREST"]}, [invoice(1, 900), invoice(2, 50, on=60)]
    early, exact, late = (receipt(size, f"{ACME} INTEREST", on=on) for size, on in ((7, 10), (900, 20), (5, 30)))
    assert paid(invoices, early, exact, late, **words) == [left(7), {"INV-1": 900}, {"not a receipt": 5}]
    learnt = receipt(400, "J SMITH  INV-1018"), receipt(100, "J SMITH  FEE AND INTEREST", on=30)
    assert paid(THREE, *learnt, **words)[1] == {"INV-1016": 100}


@pytest.mark.parametrize("text", [f"{ACME} CN-1", "REFUND CN-1", f"{ACME} CREDIT NOTE 1", ACME, f"{ACME} INV-1031"])
@pytest.mark.parametrize("applied", [0, 300])
def test_a_credit_note_is_owed_until_the_day_it_is_paid_back(text, applied):
    documents = [invoice(1031, 1000, paid=1000), credit_note(300, "INV-1031", on=25, applied=applied)]
    ledger = ledger_of(documents, [receipt(1000, f"{ACME} INV-1031"), receipt(-300, text, on=40)])
    assert (owed(ledger, 39), owed(ledger, 40), ledger.going_back) == ({"CN-1": -300}, {}, [])


def test_a_credit_note_that_was_paid_back_does_not_reduce_its_invoice_too():
    documents = [invoice(1031, 1000, paid=1000), credit_note(300, "INV-1031", applied=300)]
    lines = receipt(1000, f"{ACME} INV-1031"), receipt(-100, f"{ACME} CN-1", on=30), receipt(-200, "CN-1", on=31)
    assert paid(documents, *lines) == [{"INV-1031": 1000}, {"CN-1": -100}, {"CN-1": -200}]
    assert len(ledger_of(documents, [*lines, receipt(-300, f"{ACME} CN-1", on=32)]).going_back) == 1


@pytest.mark.parametrize("text", [ACME, "SOMEONE INV-1031", "SOMEONE CN-1", f"{ACME} INV-1031", f"{ACME} REFUND"])
def test_any_debit_that_names_a_customer_or_a_document_can_be_settled_as_it_suggests(text):
    documents = [invoice(1031, 1000), credit_note(300, on=25)]
    lines = [receipt(1000, f"{ACME} INV-1031"), receipt(-41, text, on=40)]
    (going,) = ledger_of(documents, lines, not_receipt_words=["refund"]).going_back
    assert going.invoices
    for document in going.invoices:
        ledger = ledger_of(documents, lines, allocate={key(lines[1]): [DecidedShare(document.number)]})
        assert (ledger.going_back, sum(owed(ledger, 40).values())) == ([], -259)
    ledger = ledger_of(documents, lines, suppliers=[going.payee or ACME])
    assert len(ledger.going_back) == (0 if going.payee else 1)
    assert bool(going.payee) == (text == ACME or text.startswith("SOMEONE"))


def test_a_supplier_still_cannot_take_a_receipt_back_unseen():
    lines = [receipt(100, f"{ACME} INV-1016"), receipt(-100, ACME, on=22), receipt(-70, ACME, on=23)]
    assert [going.amount for going in ledger_of(THREE, lines, suppliers=[ACME]).going_back] == [-100]


def test_an_overpayment_that_is_paid_back_leaves_nothing():
    lines = [
        receipt(130, f"{ACME} INV-1016"),
        receipt(-10, f"{ACME} REFUND", on=30),
        receipt(-20, f"{ACME} REFUND", on=40),
    ]
    ledger = ledger_of(THREE, lines[:2])
    assert (unapplied(ledger, 29), unapplied(ledger, 30), open_receipts(ledger)) == (30, 20, [30])
    ledger = ledger_of(THREE, [lines[0], receipt(-30, ACME, on=30)])
    assert (unapplied(ledger, 30), ledger.leftovers[0].explained_on, ledger.going_back) == (0, day(30), [])
    ledger = ledger_of(THREE, lines)
    assert (unapplied(ledger, 40), ledger.leftovers[0].explained_on, ledger.going_back) == (0, day(40), [])


def test_the_packages_overpayment_explains_its_line_and_is_not_counted_again():
    lines = [receipt(130, f"{ACME} INV-1016"), receipt(60, "CEDAR LTD DEPOSIT"), receipt(9, "J SMITH")]
    advances = [advance(30, 30), advance(60, 60, "Cedar Ltd", on=21), advance(500, 500, BIRCH)]
    ledger = ledger_of(THREE, lines, advances=advances)
    assert (unapplied(ledger, 30), open_receipts(ledger), ledger.unseen_advances) == (99, [9], advances[2:])
    assert [rest.customer for rest in ledger.leftovers] == [ACME, "Cedar Ltd", None]


@pytest.mark.parametrize("text", [ACME, f"{ACME} INV-1031"])
def test_a_prepayment_goes_where_the_package_applied_it(text):
    documents, lines = [invoice(1031, 1000, on=30, paid=1000)], [receipt(400, ACME), receipt(600, text, on=50)]
    assert paid(documents, *lines, advances=[advance(400, 0)]) == [{"INV-1031": 400}, {"INV-1031": 600}]
    assert paid(documents, lines[0], advances=[advance(400, 0)]) == left(400)


def test_a_receipt_from_before_the_start_is_unapplied_only_if_something_shows_it():
    lines = [receipt(size, ACME, on=on) for size, on in ((11, 5), (22, 6), (33, 7), (-33, 40), (-9, 8))]
    ledger = ledger_of(THREE, lines, advances=[advance(22, 20, on=6), advance(80, 50, on=-90)], start=30)
    assert (unapplied(ledger, 29), unapplied(ledger, 40)) == (103, 70)
    assert (open_receipts(ledger), ledger.going_back, ledger.unseen_advances) == ([], [], [])
    assert paid(THREE, lines[0], start=30) == {"before the start": 11}


def test_a_receipt_that_went_back_before_the_start_matters_while_its_invoice_is_open():
    lines = [receipt(900, f"{ACME} INV-1"), receipt(-900, f"{ACME} UNPAID", on=22)]
    assert [len(ledger_of([invoice(1, 900, paid=size)], lines, start=30).going_back) for size in (0, 900)] == [1, 0]


def test_a_receipt_for_an_invoice_that_the_export_lacks_does_not_pay_its_twin():
    line, twin = receipt(900, f"{ACME} INV-0990", on=35), invoice(1031, 900, on=31)
    (rest,) = ledger_of([twin], [line], start=30).leftovers
    assert unallocated(rest).action.startswith("Export the invoices again, from a date early enough to have INV-0990.")
    assert paid([invoice("INV-0990", 900, on=-10, paid=900), twin], line, start=30) == {"INV-0990": 900}


def test_a_stray_receipt_before_the_start_may_have_paid_what_the_package_calls_paid():
    def owed_with(*lines):
        days, opens = Span(day(0), day(90)), {"books_open": day(30), "all_seen_from": day(0)}
        return owed(build_sales_ledger([invoice(1, 900, on=5, paid=900)], lines, days, **opens), 60)

    assert (owed_with(), owed_with(receipt(900, "J SMITH"))) == ({"INV-1": 900}, {})


def xero(*documents):
    """Each is a number, a date, a total, what is open, and a type."""
    lines = (
        f"{ACME},{number},,{issued},{issued},{total},0,{total - due},{due},Fee,{total},0,GBP,Sales {type_},Authorised"
        for number, issued, total, due, type_ in documents
    )
    Path("books/sources/invoices.csv").write_text("\n".join([EXPORT, *lines]))


def moved(result, role):
    (figures,) = (row.split()[1:] for row in rows(result, "balances", "role opening closing") if row.split()[0] == role)
    return figures


def test_a_receipt_for_an_invoice_in_no_export_may_be_decided_as_opening():
    firm((6, 10, 900, ACME, "INV-0990"))
    (listed,) = rows(close(), "exceptions", "key")
    decide(f"{listed},opening,")
    result = close()
    assert (rows(result, "exceptions", "key"), result.warnings) == ([], [])
    assert (result.receivables["owed"], result.receivables["unallocated"]) == (2300, 0)


def test_a_close_counts_a_credit_note_paid_back_as_a_refund():
    firm((6, 10, 1000, ACME, "INV-2001"), (7, 2, -300, ACME, "REFUND CN-2002"), (7, 3, -55, ACME, "PARTS"))
    xero(("INV-2001", "2024-06-03", 1000, 0, "invoice"), ("CN-2002", "2024-06-15", -300, 0, "credit note"))
    result = close("2024-07")
    assert (result.revenue.refunds, result.revenue.net, moved(result, "receivables")) == (
        300,
        -300,
        ["-300.00", "0.00"],
    )
    assert rows(result, "exceptions", "kind amount") == ["receipt_going_back -55.00"]
    assert f"buy from '{ACME}', mark them as a supplier" in rows(result, "exceptions", "action")[0]
    decide(f"{ACME},supplier,")
    result = close(None)
    assert (result.revenue.net, rows(result, "exceptions", "kind"), result.warnings) == (700, [], [])


@pytest.mark.parametrize(("period", "opening"), [("2024-06", "-470.00"), (None, "0.00")])
def test_a_close_has_the_packages_advances_as_unapplied_cash(period, opening):
    firm((6, 10, 650, ACME, "INV-2001"))
    Path("books/sources/earlier.csv").write_text(
        f"{EXPORT}\n{ACME},,,2024-02-01,,-400,0,0,-400,Fee,-400,0,GBP,Sales prepayment,Authorised"
    )
    xero(
        ("INV-2000", "2024-01-05", 10, 10, "invoice"), ("", "2024-02-01", -400, 0, "prepayment"),
        ("", "2024-03-01", -70, -70, "overpayment"), ("INV-2001", "2024-06-03", 600, 0, "invoice"),
        ("", "2024-06-10", -50, -50, "overpayment"), ("INV-2002", "2024-06-20", 400, 0, "invoice"),
        ("", "2024-06-25", -8, -8, "overpayment"),
    )  # fmt: skip
    result = close(period)
    assert (moved(result, "unapplied"), result.receivables["owed"]) == ([opening, "-120.00"], 10)
    assert rows(result, "exceptions", "kind amount") == ["advance_without_money 8.00"]


def test_a_processors_payments_are_receipts_if_they_name_an_invoice_and_else_one_question():
    stripe = "\n".join([
        "balance_transaction_id,created,currency,gross,fee,reporting_category,charge_id,description",
        "t1,2024-06-10,gbp,500,0,charge,ch_1,INV-1033", "t2,2024-06-11,gbp,500,0,charge,ch_2,INV-1033",
        "t3,2024-06-12,gbp,300,0,charge,ch_3,INV-1031", "t4,2024-06-13,gbp,40,0,charge,ch_4,Mug",
        "t5,2024-06-14,gbp,2,0,charge,ch_5,Pen", "t6,2024-06-20,gbp,-500,0,refund,ch_2,",
    ])  # fmt: skip

    def found(result):
        return [row.split() for row in rows(result, "exceptions", "kind amount key") if row.startswith(("rec", "tak"))]

    firm(stripe=stripe)
    result = close()
    (*part, its_key), (*takings, _) = found(result)
    assert (part, takings) == (["receipt_unallocated", "300.00"], ["takings_on_no_invoice", "42.00"])
    assert result.receivables == {"owed": 1800, "overdue": 900, "unallocated": 300}
    firm(stripe=stripe, toml='[close]\ntakings = "not invoiced"\n')
    decide(f"{its_key},allocate,INV-1031")
    result = close()
    assert (found(result), result.receivables["owed"], result.receivables["unallocated"]) == ([], 1500, 0)
    assert "Sales 42.00" in rows(result, "journal", "account credit")


def test_takings_that_are_said_to_be_invoiced_go_by_payer_and_amount():
    header = "balance_transaction_id,created,currency,gross,fee,reporting_category,charge_id,customer_name\n"
    stripe = f"{header}t1,2024-06-10,gbp,500,0,charge,ch_1,{BIRCH}\nt2,2024-06-11,gbp,900,0,charge,ch_2,{ACME}\n"
    firm(stripe=stripe, toml='[close]\ntakings = "invoiced"\n')
    result = close()
    assert rows(result, "allocations", "invoice rule") == ["INV-1033 payer and amount"]
    assert rows(result, "exceptions", "kind") == ["balance_unproved"]


def test_an_overpayment_under_another_name_is_found_once_that_is_decided():
    lines, advances = [receipt(75, "NORTHERN HOLDINGS")], [advance(70, 70)]
    assert ledger_of(THREE, lines, advances=advances).unseen_advances == advances
    assert not ledger_of(THREE, lines, advances=advances, same_customer={"Northern Holdings": ACME}).unseen_advances
