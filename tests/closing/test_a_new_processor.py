"""A processor is one module and a line in a list. This file is that module, for one that does not exist."""

import pytest
from closes import bean_check, books, outcomes, posted, statement

import tieout
from tieout.engines.sql import lookup
from tieout.reading.schema import Column
from tieout.sources import registry
from tieout.sources.exports.layout import Layout, optional
from tieout.sources.exports.tabular import TabularSource

SETTLEMENTS = Layout(
    "Tillpay settlements",
    (
        Column("tillpay_id", "id", filled=True),
        Column("booked", "date", filled=True),
        Column("type", "status", filled=True),
        Column("amount", "amount", filled=True),
        Column("commission", "amount"),
        Column("currency", "currency", filled=True),
        optional("batch", "id"),
    ),
    id="tillpay_id",
)
KINDS = {"sale": "payments", "return": "refunds", "settlement": "payouts"}


def convert(intake, _):
    intake.add_entries(
        SETTLEMENTS.table,
        *("amount", "currency"),
        kind=lookup("cast(type as varchar)", KINDS, "'unknown'"),
        id="tillpay_id",
        date="booked",
        fee="commission",
        payout_id="if(type = 'settlement', batch, null)",
        paid_in="if(type = 'settlement', null, batch)",
    )


SOURCE = TabularSource("tillpay", [SETTLEMENTS], convert, name_at_the_bank="till ?pay")


@pytest.fixture
def its_line_in_the_list():
    registry.SALES_SOURCES.append(SOURCE)
    yield
    registry.SALES_SOURCES.remove(SOURCE)


def test_it_is_posted_proved_and_followed_to_the_bank(its_line_in_the_list):
    export = [
        "Tillpay ID,Booked,Type,Amount,Commission,Currency,Batch",
        "T1,2025-01-02,Sale,100.00,2.00,EUR,B1",
        "T2,2025-01-03,Return,-10.00,0.00,EUR,B1",
        "T3,2025-01-06,Settlement,-88.00,0.00,EUR,B1",
    ]
    stated = ["account,date,currency,balance", "tillpay,2024-12-31,EUR,0.00", "tillpay,2025-01-31,EUR,0.00"]
    books(export_csv=export, balances_csv=stated)
    statement("01-01", "01-31", ("01-08", "88.00", "TILL PAY BV", "Settlement"))
    result = tieout.close("books", period="2025-01", journal="beancount")
    assert posted(result) == {"Sales": -100, "Refunds": 10, "Payment fees": 2, "Payouts in transit": 88}
    assert [outcomes(result)[f"{proof} tillpay"] for proof in ("Payout", "Arrival")] == ["ties", "ties"]
    assert (outcomes(result)["Balance tillpay EUR"], result.open_exceptions) == ("ties", 0)
    assert bean_check(result.output_dir / "journal.beancount") == ""
