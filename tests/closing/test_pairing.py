"""What pairs a row with a bank line, on records alone."""

from datetime import date
from decimal import Decimal

import pytest
from closes import day

from tieout.errors import InputError
from tieout.matching.cash_rows import CashRow, by_day
from tieout.matching.decided_pairs import role_of_difference
from tieout.matching.payouts import PairingRules, SignedCash, SignedPair, pair_cash
from tieout.model.decisions import Decision, Decisions
from tieout.model.keys import digest_of

IBAN = "GB33BUKB20201555555555"


def row(kind, account, id_, on, amount, words="", currency="EUR", payout_id=None):
    source, digest = "bank" if kind == "bank_lines" else account, digest_of([account, id_], Decimal(amount), currency)
    return CashRow(
        kind, source, account, id_, day(on), Decimal(amount), currency, words.lower(), id_, payout_id, digest
    )


def payout(id_, on, amount):
    return row("payouts", "stripe", id_, on, -amount, payout_id=id_)


def line(id_, on, amount, words, account="bank", currency="EUR"):
    return row("bank_lines", account, id_, on, amount, words, currency)


def decision(word, about, to=None):
    return Decision(word, f"key-{about.digest}", f"bank_line-{to.digest}" if to else "", "A", "Seen", 2)


def pairing(*rows, decided=(), signed=(), start=date.min, first_day=date.min, of_customers=()):
    rules = PairingRules({"stripe": "stripe", "paypal": "pay ?pal"}, 10, start, first_day)
    return pair_cash(sorted(rows, key=by_day), rules, Decisions(decided), of_customers, SignedCash(signed))


def pairs(*rows, **given):
    return {sent.id: arrived.id for sent, arrived in pairing(*rows, **given).pairs.items()}


@pytest.mark.parametrize(
    ("words", "is_paired"),
    [("STRIPEPAYMENTSUK", True), ("Ref po_1", True), ("DIRECTORS LOAN", False), ("", False), ("PAYPAL", False)],
)
def test_a_line_must_name_the_payout_or_its_processor(words, is_paired):
    assert bool(pairs(payout("po_1", "01-05", 90), line("L", "01-06", 90, words))) == is_paired


@pytest.mark.parametrize(
    ("out", "other_account", "into", "is_paired"),
    [
        ("LINDEN PRINT", "second", "J OKORO FEES", False),
        ("TRANSFER", "second", "TRANSFER", False),
        ("LINDEN SECOND INSTALMENT", "second", "J OKORO FEES", False),
        ("LINDEN PRINT", "second", "BANK TRANSFER FROM BANK", False),
        ("TFR TO SECOND", "second", "OUR FIRM LTD", True),
        ("SAVINGS", "savings", "", True),
        ("GB33 BUKB 2020 1555 5555 55", IBAN, "", True),
        ("TO 20-20-15 55555555", IBAN, "", True),
        ("ONLINE TRANSFER XXXX5555", IBAN, "", True),
        ("INVOICE 5555", IBAN, "", False),
    ],
)
def test_a_move_needs_a_line_that_names_the_other_account(out, other_account, into, is_paired):
    found = pairs(line("out", "01-05", -500, out), line("in", "01-06", 500, into, other_account))
    assert found == ({"out": "in"} if is_paired else {})


def test_a_move_takes_the_line_that_names_nobody_else():
    stranger, own = line("A", "01-05", 500, "J OKORO", "savings"), line("B", "01-06", 500, "TRANSFER", "savings")
    assert pairs(line("out", "01-05", -500, "TO SAVINGS"), stranger, own) == {"out": "B"}


def test_a_decided_pair_teaches_its_words_also_when_its_rows_are_put_away():
    first = payout("po_1", "01-05", 90), line("A", "01-06", 90, "ACME MERCHANT 0106 JAN")
    later = (
        payout("po_2", "02-05", 70),
        line("loan", "02-05", 70, "LOAN"),
        line("B", "02-06", 70, "ACME MERCHANT X9 FEB"),
    )
    decided, signed = [decision("pair", *first)], [SignedPair(*first, is_decided=True)]
    assert pairs(*first, *later, decided=decided) == {"po_1": "A", "po_2": "B"}
    assert pairs(*later, decided=decided, signed=signed) == {"po_2": "B"}
    assert pairs(*first, *later, signed=signed) == {}


def test_a_person_pairs_two_lines_in_either_order_and_teaches_their_words():
    out, into = line("out", "01-05", -500, "SWEEP"), line("in", "01-05", 500, "OUR FIRM", "second")
    later = line("out2", "02-05", -20, "SWEEP"), line("in2", "02-05", 20, "OUR FIRM", "second")
    assert pairs(out, into, *later, decided=[decision("pair", into, out)]) == {"out": "in", "out2": "in2"}


def test_a_signed_pair_stands_with_both_ends_or_one_and_teaches_nothing():
    sent, loan = payout("po_1", "01-05", 90), line("A", "01-06", 90, "LOAN")
    given = {"signed": [SignedPair(sent, loan, is_decided=False)], "first_day": day("02-01")}
    assert pairs(sent, loan, payout("po_2", "02-05", 70), line("B", "02-06", 70, "LOAN"), **given) == {"po_1": "A"}
    for end in sent, loan:
        found = pairing(end, **given)
        assert (found.signed_alone, found.waiting, found.unpaired) == ({end}, [], [])


def test_a_payout_from_before_the_statements_takes_only_a_line_that_is_to_spare():
    sent = payout("early", "01-27", 50), payout("late", "01-31", 50), payout("own", "02-02", 50)
    lines = line("A", "02-03", 50, "STRIPE"), line("B", "02-05", 50, "STRIPE")
    assert pairs(*sent, lines[0], start=day("02-01")) == {"own": "A"}
    assert pairs(*sent, *lines, start=day("02-01")) == {"late": "A", "own": "B"}


def test_an_opening_line_is_no_payout_of_the_books_and_no_receipt():
    first, second = line("A", "01-03", 50, "STRIPE"), line("B", "01-05", 50, "STRIPE")
    found = pairing(
        payout("po_1", "01-02", 50), first, second, decided=[decision("opening", first)], start=day("01-01")
    )
    assert [arrived.id for arrived in (*found.pairs.values(), *found.opening_lines, *found.unpaired)] == ["B", "A"]


def test_a_move_of_the_first_days_may_have_left_before_the_other_accounts_statements():
    credits = line("A", "01-02", 50, "FROM SAVINGS"), line("B", "01-11", 60, "FROM SAVINGS")
    found = pairing(*credits, line("fee", "01-01", -1, "FEE", "savings"), start=day("01-01"))
    assert [opening.id for opening in found.opening_lines] == ["A"]


def test_a_move_from_before_the_start_takes_no_later_moves_line():
    debits = line("early", "01-29", -50, "TO SAVINGS"), line("later", "02-04", -50, "TO SAVINGS")
    assert pairs(*debits, line("A", "02-04", 50, "TRANSFER", "savings"), start=day("02-01")) == {"later": "A"}


def test_decisions_that_cannot_both_hold_are_refused():
    sent, arrived, other = payout("po_1", "01-02", 50), line("A", "01-03", 50, "X"), line("B", "01-03", -50, "Y")
    with pytest.raises(InputError, match="paired or allocated too"):
        pairing(sent, arrived, decided=[decision("pair", sent, arrived), decision("opening", arrived)])
    with pytest.raises(InputError, match="not a transaction of one account and a bank line of another"):
        pairing(arrived, other, decided=[decision("pair", arrived, other)])


@pytest.mark.parametrize(
    ("amount", "currency", "role"),
    [(98, "EUR", "fees"), (101, "EUR", "suspense"), (50, "EUR", "suspense"), (98, "USD", "exchange_differences")],
)
def test_a_difference_within_one_currency_is_no_exchange_difference(amount, currency, role):
    assert role_of_difference(payout("po_1", "01-02", 100), line("A", "01-03", amount, "", currency=currency)) == role
