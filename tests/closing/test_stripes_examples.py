"""The examples that Stripe publishes for its Revenue Recognition, as made-up rows in one close.

Each table has an account's change in each month from January, with the sign that makes it grow. Stripe's Voids and
CreditNotes are our `refunds`, its Disputes `chargebacks`, and its ExternalAsset `suspense` until a person names it. We
have no Recoverables or OtherLoss: those go to the account that the loss went to.
"""

from collections import Counter, defaultdict
from decimal import Decimal

import duckdb
import pytest
from closes import bean_check, without_zeros
from subscriptions import firm, invoice, journal_by_month, money

import tieout

CREDIT_ROLES = ("sales", "deferred", "tax", "stripe_credit")
NAMES = {"stripe_receivables": "owed", "stripe_credit": "credit", "clearing": "cash"}


def quarter(name, **cells):
    return invoice(name, "90.00", "01-01", "04-01", **cells)


def paid(name, total, date, ends="", **cells):
    return [invoice(name, total, date, ends, paid=date, **cells), money(name, total, date)]


JANUARY_OF_A_QUARTER = {"sales": "31", "deferred": "59 -59"}
EXAMPLES = {
    "monthly": (paid("monthly", "31.00", "01-15", "02-15"), {"cash": "31", "sales": "17 14", "deferred": "14 -14"}),
    "annual": (
        paid("annual", "365.00", "01-01", "2027-01-01"),
        {"cash": "365", "sales": "31 28 31 30 31 30", "deferred": "334 -28 -31 -30 -31 -30"},
    ),
    "noon": (
        paid("noon", "120.00", "01-15 12:00", "05-15 12:00"),
        {"cash": "120", "sales": "17 28 31 30 14", "deferred": "103 -28 -31 -30 -14"},
    ),
    "credit": (
        [invoice("credit", "31.00", "01-15", "02-15", balance="-11.00", paid="02-09"), money("credit", "20", "02-09")],
        {"owed": "20 -20", "cash": "0 20", "credit": "-11", "sales": "17 14", "deferred": "14 -14"},
    ),
    "negative": (
        [invoice("negative", "-31.00", "01-15", "02-15", paid="01-15", charge="")],
        {"credit": "31", "sales": "-17 -14", "deferred": "-14 14"},
    ),
    "refund": (
        [*paid("refund", "90.00", "01-01", "04-01"), money("refund", "-90.00", "02-01", "refund")],
        JANUARY_OF_A_QUARTER | {"cash": "90 -90", "refunds": "0 31"},
    ),
    "partial": (
        [*paid("partial", "90.00", "01-01", "04-01"), money("partial", "-9.00", "02-01", "refund")],
        {"sales": "31 25.20 27.90", "deferred": "59 -31.10 -27.90", "cash": "90 -9", "refunds": "0 3.10"},
    ),
    "once": (
        [money("once", "90.00", "01-01"), money("once", "-90.00", "02-01", "refund")],
        {"sales": "90", "refunds": "0 90", "cash": "90 -90"},
    ),
    "void": ([quarter("void", voided="02-01")], JANUARY_OF_A_QUARTER | {"owed": "90 -90", "refunds": "0 31"}),
    "bad": ([quarter("bad", uncollectible="02-01")], JANUARY_OF_A_QUARTER | {"owed": "90 -90", "bad_debts": "0 31"}),
    "recovered": (
        [quarter("recovered", uncollectible="02-01", paid="04-01"), money("recovered", "90.00", "04-01")],
        JANUARY_OF_A_QUARTER | {"owed": "90 -90", "cash": "0 0 0 90", "bad_debts": "0 31 0 -90"},
    ),
    "badvoid": (
        [quarter("badvoid", uncollectible="02-01", voided="04-01")],
        JANUARY_OF_A_QUARTER | {"owed": "90 -90", "bad_debts": "0 31 0 -31", "refunds": "0 0 0 31"},
    ),
    "lost": (
        [*paid("lost", "90.00", "01-01", "04-01"), money("lost", "-90.00", "02-01", "dispute")],
        JANUARY_OF_A_QUARTER | {"cash": "90 -90", "chargebacks": "0 31"},
    ),
    "won": (
        [
            *paid("won", "90.00", "01-01", "04-01"),
            money("won", "-90.00", "02-01", "dispute"),
            money("won", "90.00", "04-01", "dispute_reversal"),
        ],
        JANUARY_OF_A_QUARTER | {"cash": "90 -90 0 90", "chargebacks": "0 31 0 -90"},
    ),
    "loss": (  # Stripe's has months of one length.
        [
            *paid("loss", "100.00", "01-01", "11-07"),
            money("loss", "-80.00", "02-01", "refund"),
            money("loss", "-80.00", "03-04", "dispute"),
        ],
        {"cash": "100 -80 -80", "sales": "10 1.81 .19", "deferred": "90 -73.81 -16.19"}
        | {"refunds": "0 8", "chargebacks": "0 0 64"},
    ),
    "prepaid": (
        [invoice("prepaid", "120.00", "01-01", "04-01", due="90.00", paid="02-05"), money("prepaid", "90", "02-05")],
        {"owed": "90 -90", "cash": "0 90", "sales": "31 28 31", "deferred": "59 -28 -31"},
    ),
    "outside": (
        [invoice("outside", "31.00", "01-01", "02-01", paid="02-05", charge="")],
        {"owed": "31 -31", "sales": "31", "suspense": "0 31"},
    ),
    "exempt": (paid("exempt", "27.90", "01-01", "02-01"), {"sales": "27.90", "cash": "27.90"}),
    "exclusive": (
        paid("exclusive", "34.10", "01-01", "02-01", tax="3.10"),
        {"sales": "31", "cash": "34.10", "tax": "3.10"},
    ),
    "inclusive": (
        paid("inclusive", "31.00", "01-01", "02-01", tax="3.10"),
        {"sales": "27.90", "cash": "31", "tax": "3.10"},
    ),
    "euros": (
        [invoice("euros", "30.00", "01-01", paid="01-01", currency="eur"), money("euros", "36.00", "01-01")],
        {"sales": "36", "cash": "36"},
    ),
    # Stripe earns these before they are invoiced, from what the export lacks. Here they wait for the invoice's date.
    "upgrade": (
        [invoice("upgrade", "130.00", "05-01", "06-01", starts="04-21")],
        {"sales": "0 0 0 0 130", "owed": "0 0 0 0 130"},
    ),
    "metered": ([invoice("metered", "32.00", "02-14", "02-14", starts="01-15")], {"sales": "0 32", "owed": "0 32"}),
}


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    root = firm(tmp_path_factory.mktemp("examples"), *(row for rows, _ in EXAMPLES.values() for row in rows))
    return tieout.close(root, from_date="2026-01-01", to_date="2026-06-30", journal="beancount")


def as_figures(table):
    months = ((role, enumerate(cells.split(), 1)) for role, cells in table.items())
    return without_zeros({(role, month): Decimal(cell) for role, cells in months for month, cell in cells})


@pytest.fixture(scope="module")
def posted(closed):
    pairs = duckdb.read_parquet(str(closed.output_dir / "postings.parquet")).filter("kind <> 'opening'")
    by_example = defaultdict(Counter)
    for id_, month, debit, credit, value in pairs.select("id, month(day), debit, credit, value").fetchall():
        for role, change in (debit, value), (credit, -value):
            by_example[id_.split("_")[1]][NAMES.get(role, role), month] += -change if role in CREDIT_ROLES else change
    return by_example


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_account_moves_as_in_the_example(posted, name):
    assert without_zeros(posted[name]) == as_figures(EXAMPLES[name][1])


def test_beancount_accepts_them_all(closed):
    assert bean_check(closed.output_dir / "journal.beancount") == ""


@pytest.mark.parametrize(
    ("rates", "rows", "expected"),
    [
        pytest.param(
            ["2026-01-01,EUR,1.20", "2026-02-01,EUR,1.10"],
            [money("1", "33.00", "02-01")],
            {"02": {"Stripe receivables": -36, "stripe clearing": 33, "Exchange differences": 3}},
            id="paid at a lower rate",
        ),
        pytest.param(
            ["2026-01-01,EUR,1.20", "2026-02-01,EUR,1.20", "2026-03-01,EUR,1.30"],
            [money("1", "36.00", "02-01"), money("1", "-39.00", "03-01", "refund")],
            {
                "02": {"Stripe receivables": -36, "stripe clearing": 36},
                "03": {"Refunds": 36, "stripe clearing": -39, "Exchange differences": 3},
            },
            id="refunded at a higher rate",
        ),
    ],
)
def test_a_change_of_rate_is_an_exchange_difference(rates, rows, expected):
    root = firm("books", invoice("1", "30.00", "01-01", paid="02-01", currency="eur"), *rows)
    (root / "sources" / "rates.csv").write_text("\n".join(["date,currency,usd_rate", *rates]))
    months = journal_by_month(tieout.close(root, from_date="2026-01-01", to_date=f"2026-{max(expected)}-28"))
    assert months == {"01": {"Stripe receivables": 36, "Sales": -36}} | expected
