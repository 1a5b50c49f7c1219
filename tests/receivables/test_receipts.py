"""Each receipt is allocated by the first rule that gives one answer, or not at all."""

import random
from decimal import Decimal
from itertools import combinations

import pytest
from receivables.made_up import ACME, BIRCH, credit_note, invoice, key, ledger_of, receipt

from tieout.errors import RunError
from tieout.matching.checks import check_receipts
from tieout.matching.decisions import DecidedShare
from tieout.matching.receipts.exact_sets import exact_sets


def paid(invoices, *receipts, **more):
    """For each receipt, what went to each invoice. What is left stands under its rule."""
    allocations = ledger_of(invoices, receipts, **more).allocations
    found = [
        {
            each.invoice.number if each.invoice else str(each.rule): each.amount
            for each in allocations
            if each.receipt is one
        }
        for one in receipts
    ]
    return found if len(found) > 1 else found[0]


def left(amount):
    return {"unallocated": amount}


def candidates(invoices, *receipts):
    return [[each.number for each in leftover.candidates] for leftover in ledger_of(invoices, receipts).leftovers]


TWO_EQUAL = [invoice(1031, 900), invoice(1032, 900)]


def test_a_stranger_who_quotes_nothing_is_left_with_the_open_invoices_of_that_amount():
    invoices = [invoice(1, 900), invoice(2, 900, BIRCH), invoice(3, 500), invoice(4, 900, on=40)]
    assert candidates(invoices, receipt(900, "GROUP TREASURY")) == [["INV-1", "INV-2"]]


@pytest.mark.parametrize(
    "quoted", ["INV-1032", "INV1032", "inv 1032", "1032", "INV.1032/FEES", "INVOICE NO 1032", "#01032", "REF1032BGC"]
)
@pytest.mark.parametrize("payer", ["ACME ENGINEERING L", "GROUP TREASURY"])
def test_a_number_is_found_however_it_is_written(quoted, payer):
    assert paid(TWO_EQUAL, receipt(900, f"{payer}  {quoted}")) == {"INV-1032": 900}
    assert paid(TWO_EQUAL, receipt(900, "", payer=payer, reference=quoted)) == {"INV-1032": 900}


@pytest.mark.parametrize(
    ("number", "quoted"),
    [("RE-2024-0017", "RE20240017"), ("RE-2024-0017", "Rechnung 2024/17"), ("INV-0007", "inv 7"), ("10450", "10450")],
)
def test_other_series(number, quoted):
    invoices = [invoice(number, 900), invoice(number + "1", 900)]
    assert paid(invoices, receipt(900, f"ACME ENGINEERING {quoted}")) == {number: 900}


@pytest.mark.parametrize(
    "text",
    ["JUL 2024", "FEES 2024", "PO 1032", "ORDER NO 1032", "PO-1032", "1032.00", "01/06/1032", "CN-1032", "41032"],
)
def test_other_numbers_do_not_win(text):
    invoices = [*TWO_EQUAL, invoice(2024, 900)]
    assert paid(invoices, receipt(900, f"ACME ENGINEERING {text}")) == left(900)


@pytest.mark.parametrize(
    ("amount", "text"), [(906, "SOMEONE INV-1032"), (900, "HMRC VAT REPAY 1032"), (900, "X AB1032")]
)
def test_a_number_that_nothing_bears_out(amount, text):
    assert paid(TWO_EQUAL, receipt(amount, text)) == left(amount)


def test_a_mistyped_number_yields_to_the_payers_own_invoice():
    invoices = [invoice(1031, 900), invoice(1032, 900, BIRCH)]
    assert paid(invoices, receipt(900, f"{ACME} INV-1032")) == {"INV-1031": 900}
    assert paid([invoice(1031, 700), invoices[1]], receipt(700, f"{ACME} INV-1032")) == {"INV-1031": 700}


def test_one_customer_may_pay_for_another():
    theirs = invoice(1032, 900, BIRCH)
    assert paid([invoice(1031, 700), theirs], receipt(900, f"{ACME} INV-1032")) == {"INV-1032": 900}
    assert candidates([invoice(1777, 900), theirs], receipt(900, f"{ACME} INV-1032")) == [["INV-1032", "INV-1777"]]


def test_a_part_payment_that_is_also_another_invoices_amount_is_a_tie():
    invoices, half = [invoice(1031, 1800), invoice(1032, 900)], receipt(900, f"{ACME} INV-1031")
    assert candidates(invoices, half) == [["INV-1031", "INV-1032"]]
    assert paid(invoices, half, receipt(900, f"{ACME} INV-1031", on=50)) == [{"INV-1031": 900}] * 2
    assert paid(invoices, half, receipt(900, f"{ACME} INV-1032", on=50)) == [{"INV-1031": 900}, {"INV-1032": 900}]


@pytest.mark.parametrize(
    ("amount", "expected"),
    [
        (1600, {"INV-1031": 900, "INV-1032": 700}),
        (1585, {"INV-1031": 900, "INV-1032": 685}),
        (1700, {"INV-1031": 900, "INV-1032": 700, "unallocated": 100}),
        (700, {"INV-1032": 700}),
        (800, left(800)),
    ],
)
def test_several_numbers(amount, expected):
    assert paid([invoice(1031, 900), invoice(1032, 700)], receipt(amount, f"{ACME} INV-1031/1032")) == expected


def test_an_invoice_paid_twice_does_not_spill_onto_its_twin():
    twice = [receipt(900, f"{ACME} INV-1031", on=on) for on in (20, 21)]
    assert paid(TWO_EQUAL, *twice) == [{"INV-1031": 900}, left(900)]


def test_digits_that_two_series_share():
    invoices = [invoice("A-1032", 900), invoice("B-1032", 700)]
    assert paid(invoices, receipt(700, f"{ACME} 1032")) == {"B-1032": 700}
    assert paid(invoices, receipt(1000, f"{ACME} 1032")) == left(1000)


@pytest.mark.parametrize("unlike", [{"on": 21}, {"currency": "EUR"}, {"status": "draft"}, {"status": "voided"}])
@pytest.mark.parametrize("text", [f"{ACME} INV-1032", ACME])
def test_invoices_that_no_rule_may_pay(unlike, text):
    assert paid([invoice(1032, 900, **unlike)], receipt(900, text)) == left(900)


@pytest.mark.parametrize(
    ("customer", "text", "is_known"),
    [
        ("Stanwood Engineering Ltd", "STANWOOD ENGINEERI     BGC", True),
        ("Stanwood Engineering Ltd", "FASTER PAYMENT FROM STANWOOD ENGINEERING LIMITED", True),
        ("Wrenstone Software Solutions plc", "WRENSTONE SOFTWARE RECRUITMENT", True),
        ("Müller & Söhne GmbH & Co. KG", "MUELLER UND SOEHNE", True),
        ("The O'Neill Group B.V.", "ONEILL GROUP BV", True),
        ("Acme Ltd", "BACS ACME PAYMENT", True),
        ("Apple Ltd", "APPLE TREE NURSERY", False),
        ("Interest Ltd", "GROSS INTEREST", False),
        ("Northbridge Clinics Ltd", "NORTHBRIDGE HOTELS", False),
        ("Stanwood Engineering Ltd", "STANWOOD ENGINES", False),
    ],
)
def test_names_as_banks_write_them(customer, text, is_known):
    assert paid([invoice(1, 900, customer)], receipt(900, text)) == ({"INV-1": 900} if is_known else left(900))


def test_a_cut_name_that_two_customers_share():
    north, south = (invoice(n, 900, f"Stanwood Engineering {end}") for n, end in ((1, "North"), (2, "South")))
    assert candidates([north, south], receipt(900, "STANWOOD ENGINEERI")) == [["INV-1", "INV-2"]]
    assert paid([north, south], receipt(900, "STANWOOD ENGINEERING SOUTH")) == {"INV-2": 900}


def test_each_rule_runs_over_all_receipts_before_the_next():
    receipts = receipt(900, ACME, on=10), receipt(900, f"{ACME} INV-1031", on=40)
    assert paid(TWO_EQUAL, *receipts) == [{"INV-1032": 900}, {"INV-1031": 900}]
    assert [each.rule for each in ledger_of(TWO_EQUAL, receipts).allocations] == ["payer and amount", "invoice number"]
    assert candidates(TWO_EQUAL, receipts[0]) == [["INV-1031", "INV-1032"]]


@pytest.mark.parametrize(
    ("first", "second", "is_learnt"),
    [
        ({"text": "GROUP TREASURY SVC INV-1031"}, {"text": "GROUP TREASURY SVC  JULY"}, True),
        ({"text": "INV-1031", "payer_account": "GB11 2233"}, {"text": "x", "payer_account": "gb112233"}, True),
        ({"text": "INV-1031", "payer_account": "NOTPROVIDED"}, {"text": "x", "payer_account": "NOTPROVIDED"}, False),
        ({"text": "BACS CREDIT INV-1031"}, {"text": "BACS CREDIT"}, False),
    ],
)
def test_a_payer_that_quoted_a_number_is_known_from_then_on(first, second, is_learnt):
    found = paid(TWO_EQUAL, receipt(900, **first), receipt(900, on=30, **second))
    assert found == [{"INV-1031": 900}, {"INV-1032": 900} if is_learnt else left(900)]


def test_one_set_of_two_to_five():
    invoices = [invoice(number, 100 * 2**number) for number in range(7)]
    assert paid(invoices, receipt(1300, ACME)) == {"INV-0": 100, "INV-2": 400, "INV-3": 800}
    assert paid(invoices, receipt(6300, ACME)) == left(6300)
    assert candidates([*invoices, invoice(9, 100)], receipt(900, ACME)) == [["INV-0", "INV-3", "INV-9"]]


def test_the_search_agrees_with_trying_every_set():
    chance = random.Random(1)
    for _ in range(300):
        amounts = [Decimal(chance.randint(1, 40)) for _ in range(chance.randint(0, 8))]
        wanted = chance.randint(1, 120)
        sets = [each for size in range(2, 6) for each in combinations(range(len(amounts)), size)]
        right = [each for each in sets if sum(amounts[at] for at in each) == wanted]
        found = exact_sets(amounts, Decimal(wanted), range(2, 6))
        assert (len(found.found), found.is_whole) == (min(len(right), 2), True)
        assert set(found.found) <= set(right)


def test_a_search_that_gives_up_allocates_nothing():
    even = [invoice(1000 + number, 1000 + 2 * number) for number in range(90)]
    (leftover,) = ledger_of([*even, invoice(1, 5001), invoice(2, 400)], [receipt(5401, ACME)]).leftovers
    assert leftover.why == "The payer has too many open invoices to try each set of them"
    assert [each.number for each in leftover.candidates] == ["INV-1", "INV-2"]


def test_an_invoice_settled_before_the_statements_is_no_candidate():
    old, recent, new = invoice(900, 900, on=-300, paid=900), invoice(990, 900, on=-10, paid=900), invoice(1031, 900)
    assert paid([old], receipt(900, f"{ACME} INV-900")) == left(900)
    assert paid([old, new], receipt(900, f"{ACME} INV-900")) == {"INV-1031": 900}
    assert paid([old, recent, new], receipt(900, ACME)) == {"INV-1031": 900}
    assert paid([old, recent, new], receipt(900, f"{ACME} INV-990")) == {"INV-990": 900}


def test_one_that_the_package_may_have_settled_with_this_receipt_is_a_candidate():
    invoices = [invoice(990, 900, on=-10, paid=900), invoice(1031, 900), invoice(1040, 50, BIRCH, paid=50)]
    recorded_later = receipt(50, f"{BIRCH} INV-1040", on=25)
    assert candidates(invoices, receipt(900, ACME), recorded_later) == [["INV-990", "INV-1031"]]


def test_the_package_tells_a_part_payment_from_a_mistyped_number():
    part = receipt(1200, f"{ACME} INV-1020")
    assert paid([invoice(1020, 3000, paid=1200), invoice(1029, 1200)], part) == {"INV-1020": 1200}
    assert paid([invoice(1020, 3000), invoice(1029, 1200)], part) == left(1200)
    assert paid([invoice(1020, 3000, paid=1200), invoice(1029, 1200, paid=1200)], part) == left(1200)
    invoices = [invoice(1020, 3000, paid=1200), invoice(1005, 3000, on=-40, paid=3000), invoice(1030, 7, paid=7)]
    others = receipt(1800, f"{ACME} INV-1005", on=2), receipt(7, f"{ACME} INV-1030", on=25)
    assert paid(invoices, part, *others)[0] == {"INV-1020": 1200}


def test_a_credit_note_counts_from_its_date():
    billed = invoice(1031, 900)
    assert paid([billed, credit_note(90, "INV-1031")], receipt(810, ACME)) == {"INV-1031": 810}
    assert paid([billed, credit_note(90, "INV-1031", on=22)], receipt(810, ACME)) == {"INV-1031": 810}
    assert paid([billed, credit_note(90, "INV-1031", on=22)], receipt(900, ACME)) == {"INV-1031": 900}
    in_full = receipt(900, f"{ACME} INV-1031")
    assert paid([billed, credit_note(90, "INV-1031")], in_full) == {"INV-1031": 810, "unallocated": 90}


def test_a_processors_payment_is_allocated_only_if_it_names_an_invoice():
    texts = "Payment for INV-1031", "Order #1032", ACME
    payments = [receipt(900, text, sale_id=text) for text in texts]
    assert paid(TWO_EQUAL, *payments) == [{"INV-1031": 900}, {}, {}]
    (back,) = ledger_of(TWO_EQUAL, [*payments, receipt(-100, "", on=30, sale_id=texts[0])]).going_back
    assert back.invoices == TWO_EQUAL[:1]


@pytest.mark.parametrize(
    ("debit", "invoices"),
    [
        (receipt(-900, "ACME ENGINEERING", on=25), [["INV-1031"]]),
        (receipt(-900, "UNPAID ITEM", on=25), [["INV-1031"]]),
        (receipt(-333, "", on=25, is_reversal=True), [[]]),
        (receipt(-900, "ACME ENGINEERING", on=15), [[]]),
        (receipt(-900, "RENT", on=25), []),
        (receipt(-333, "ACME ENGINEERING", on=25), [["INV-1031"]]),
    ],
)
def test_debits_that_look_like_a_receipt_going_back(debit, invoices):
    ledger = ledger_of(TWO_EQUAL, [receipt(900, f"{ACME} INV-1031"), debit])
    assert [[each.number for each in back.invoices] for back in ledger.going_back] == invoices
    assert ledger.positions()[TWO_EQUAL[0]].owed == 0


def test_our_own_payment_coming_back_is_not_allocated():
    assert paid(TWO_EQUAL[:1], receipt(900, ACME, is_reversal=True)) == left(900)


def test_a_decided_debit_reopens_the_invoice_for_the_next_receipt():
    lines = [receipt(amount, f"{ACME} INV-1031", on=on) for amount, on in ((900, 20), (-900, 25), (900, 40))]
    decided = {"allocate": {key(lines[1]): [DecidedShare("INV-1031")]}}
    assert paid(TWO_EQUAL, *lines, **decided) == [{"INV-1031": 900}, {"INV-1031": -900}, {"INV-1031": 900}]
    ledger = ledger_of(TWO_EQUAL, lines, **decided)
    assert [ledger.positions(each.day)[TWO_EQUAL[0]].owed for each in lines] == [0, 900, 0]
    assert not ledger.going_back


def test_a_decision_comes_first_and_teaches_the_payer():
    first, second = receipt(1000, "J SMITH  INV-1032"), receipt(800, "J SMITH", on=30)
    shares = [DecidedShare("inv-1032", Decimal(100)), DecidedShare("INV-1031")]
    found = paid(TWO_EQUAL, first, second, allocate={key(first): shares})
    assert found == [{"INV-1032": 100, "INV-1031": 900}, {"INV-1032": 800}]


def test_a_decision_on_what_was_left_keeps_what_the_rules_found():
    line = receipt(1000, f"{ACME} INV-1031")
    assert paid(TWO_EQUAL, line, not_receipts=[key(line, 100)]) == {"INV-1031": 900, "not a receipt": 100}
    found = paid(TWO_EQUAL, line, allocate={key(line, 100): [DecidedShare("INV-1032")]})
    assert found == {"INV-1031": 900, "INV-1032": 100}


def test_a_decision_may_cross_currencies():
    invoices, line = [invoice(1, 1000, currency="EUR"), invoice(2, 2000, currency="EUR")], receipt(2500, ACME)
    ledger = ledger_of(invoices, [line], allocate={key(line): [DecidedShare("INV-1"), DecidedShare("INV-2")]})
    found = [(each.amount, each.settles) for each in ledger.allocations]
    assert found == [(Decimal("833.33"), 1000), (Decimal("1666.67"), 2000)]


@pytest.mark.parametrize(
    ("amount", "shares", "why"),
    [
        (1000, [DecidedShare("INV-9")], "there is no invoice 'INV-9'"),
        (1000, [DecidedShare("INV-5")], "invoice 'INV-5' is voided"),
        (1000, [DecidedShare("INV-1031", Decimal(950))], "invoice 'INV-1031' has 900.00 open"),
        (500, [DecidedShare("INV-1031", Decimal(600))], "its amounts come to 600.00, and the line has 500.00"),
        (500, [DecidedShare("INV-1031"), DecidedShare("INV-1032")], "nothing is left for invoice 'INV-1032'"),
        (500, [DecidedShare("INV-1031", Decimal(-5))], "it has an amount below zero, and the line is money in"),
        (-500, [DecidedShare("INV-1031")], "less than that had been paid on invoice 'INV-1031'"),
    ],
)
def test_a_decision_that_does_not_apply_changes_nothing(amount, shares, why):
    line = receipt(amount, "J SMITH")
    ledger = ledger_of([*TWO_EQUAL, invoice(5, 900, status="voided")], [line], allocate={key(line): shares})
    assert (ledger.used_decisions, ledger.why_not_used) == (set(), {key(line): why})
    assert not ledger.allocations_of


def test_words_mark_lines_that_are_no_receipts():
    lines = [receipt(5, "Gross  Interest to 1 July"), receipt(5, "OTHER")]
    assert paid(TWO_EQUAL, *lines, not_receipt_words=["GROSS INTEREST"]) == [{"not a receipt": 5}, left(5)]
    ledger = ledger_of(TWO_EQUAL, lines, not_receipt_words=["HMRC", "interest"], not_receipts=[key(lines[1], 4)])
    assert ledger.used_decisions == {"interest"}


def test_a_payer_decided_to_be_a_customer():
    found = paid(TWO_EQUAL[:1], receipt(900, "NORTHERN HOLDINGS  JULY"), same_customer={"Northern Holdings": ACME})
    assert found == {"INV-1031": 900}


@pytest.mark.parametrize("broken", [lambda rows: rows[1:], lambda rows: rows + rows[:1]])
def test_the_check_sees_a_row_lost_or_doubled(broken):
    lines = [receipt(1000, f"{ACME} INV-1031")]
    allocations = list(ledger_of(TWO_EQUAL, lines).allocations)
    with pytest.raises(RunError, match=r"should come to 1,000\.00, and comes to (100|1,900)\.00"):
        check_receipts(lines, broken(allocations))


def test_digits_alone_from_a_stranger_do_not_win_a_usual_fee():
    invoices = [invoice(1000 + number, 900) for number in range(50)]
    assert paid(invoices, receipt(900, "J SMITH 1032")) == left(900)
    assert paid(invoices, receipt(900, "J SMITH INV 1032")) == {"INV-1032": 900}


def test_a_number_long_since_paid_is_taken_for_mistyped():
    receipts = [receipt(900, f"{ACME} INV-1031", on=on) for on in (20, 120)]
    assert paid(TWO_EQUAL, *receipts) == [{"INV-1031": 900}, {"INV-1032": 900}]


def test_words_that_mark_other_money_are_whole_words_and_hide_no_quoted_invoice():
    lines = receipt(70, "HMRC VAT123"), receipt(900, "ELEVATE LTD 1031"), receipt(900, "INV-1032 INC VAT")
    assert paid(TWO_EQUAL, *lines, not_receipt_words=["vat"]) == [
        {"not a receipt": 70},
        {"INV-1031": 900},
        {"INV-1032": 900},
    ]


def test_a_debit_to_a_customer_may_pay_back_a_part_or_a_second_payment():
    first, second = receipt(900, f"{ACME} INV-1031"), receipt(900, f"{ACME} INV-1031", on=21)
    debits = receipt(-900, f"{ACME} REFUND", on=25), receipt(-120, f"{ACME} REFUND INV-1031", on=26)
    ledger = ledger_of([invoice(1031, 900)], [first, second, *debits])
    (part,) = ledger.going_back
    assert [(rest.receipt, rest.amount) for rest in ledger.leftovers] == [(second, 900), (debits[0], -900)]
    assert (part.amount, [each.number for each in part.invoices]) == (-120, ["INV-1031"])
