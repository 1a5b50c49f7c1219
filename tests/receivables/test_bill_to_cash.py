"""The book against an accounting package's invoices and a bank's statement."""

import re
import shutil
from decimal import Decimal

import pytest
from firm import SETTINGS, invoice, opened
from hypothesis import given
from hypothesis import strategies as st
from support import csv_rows, workspace

import tieout
from tieout.billing.bill_to_cash import invoice_shares
from tieout.matching.split import split


@pytest.fixture
def firm():
    with opened() as firm:
        yield firm


def cells(rows, *columns):
    return {id: " | ".join(row[column] for column in columns) for id, row in rows.items()}


def test_what_once_misled(firm, open_page):
    fees = [10_000, 12_000, 13_610, 500, 700, 900, 1100, 1300, 1500]
    firm.places(*({"fee_amount": fee} for fee in fees), {"stage": "fell_through"})
    firm.exports(
        invoice("INV-101", ("Placement plc_1", 10_000)),
        invoice("INV-102", ("Fee", 12_000), reference="PLC_2", to="ALDER LIMITED"),
        invoice("INV-103", ("Fee, plc_3.", 13_610), reference="PO 77"),
        invoice("INV-104", ("Fees", 1200), reference="plc_4, plc_5"),
        invoice("INV-105", ("plc_6", 950), to="Birch Ltd"),
        invoice("INV-106", ("plc_7", 1100), tax=0, paid=1100, status="Paid", day="2025-11-03"),
        invoice("INV-107", ("plc_8", 1400)),
        invoice("CN-108", ("Overcharged", -100), reference="INV-107"),
        invoice("INV-109", ("plc_9", 1500), status="Voided"),
        invoice("INV-110", ("plc_10", 1000)),
    )
    firm.banks(
        ("2026-01-02", "RENT", -900),
        ("2026-01-20", "ALDER LTD INV-101 INV-102 INV-103", 42_732),
        ("2026-01-21", "ALDER LTD INV-104", 720),
        ("2026-01-22", "ALDER LTD INV-107", 1560),
        ("2026-01-23", "J SMITH", "77.70"),
    )
    result, rows = firm.match()
    assert cells(rows, "verdict", "findings", "invoice_numbers", "invoiced", "collected", "at_stake", "owed") == {
        "plc_1": "settled |  | INV-101 | 12000.00 | 12000.00 | 0.00 | 0.00",
        "plc_2": "settled |  | INV-102 | 14400.00 | 14400.00 | 0.00 | 0.00",
        "plc_3": "settled |  | INV-103 | 16332.00 | 16332.00 | 0.00 | 0.00",
        "plc_4": "short_paid | short_paid | INV-104 | 600.00 | 300.00 | 300.00 | 300.00",
        "plc_5": "short_paid | short_paid | INV-104 | 840.00 | 420.00 | 420.00 | 420.00",
        "plc_6": "wrong_account | wrong_account; invoice_differs; invoiced_unpaid | INV-105 | 1140.00 | 0.00 | 1140.00"
        " | 1140.00",
        "plc_7": "settled | tax_missing | INV-106 | 1100.00 | 1100.00 | 220.00 | 0.00",
        "plc_8": "settled |  | INV-107 | 1560.00 | 1560.00 | 0.00 | 0.00",
        "plc_9": "not_invoiced | not_invoiced |  | 0.00 | 0.00 | 1500.00 | 0.00",
        "plc_10": "invoiced_unpaid | invoiced_unpaid; fell_through | INV-110 | 1200.00 | 0.00 | 1200.00 | 1200.00",
    }
    assert cells(rows, "invoice_count", "credited", "client_name")["plc_8"] == "1 | 120.00 | Alder Ltd"
    (left,) = csv_rows(firm.out / "bill_to_cash_unlinked.csv")
    assert (left["kind"], left["amount"], left["description"], left["at"]) == ("cash", "77.70", "J SMITH", "bank.csv:6")
    assert result.warnings[0].startswith("6 placements of 10 to look into")
    page = open_page(firm.out / "bill_to_cash.html")
    text = " ".join(page.inner_text("body").lower().split())
    for headline in "in order 4 ", "not collected 3,000.00", "tax missing 220.00", "cash on no placement 77.70":
        assert headline in text
    assert not re.search("invoiced_|_paid|fell_through", text)
    page.get_by_label("Search To look into").fill("never invoiced")
    assert page.locator("#to-look-into tbody tr:visible td:first-child").all_inner_texts() == ["plc_9"]
    page.get_by_label("Search To look into").fill("")
    page.get_by_role("button", name="plc_10").click()
    assert re.search(r"Credit the invoice(?s:.*)INV-110.*1,200.00\sGBP\s\S+\.csv:\d+", page.inner_text("tr.detail"))
    assert not any("usd" in path.read_text(encoding="utf-8").lower() for path in firm.out.glob("[bm]*"))
    assert sum(row["owed"] for row in result.tables["bill_to_cash"].rows()) == 3060
    assert tieout.verify(firm.out).findings == []
    firm.exports(name="later.csv")
    assert "later.csv: this input has appeared" in tieout.verify(firm.out).findings[0]


def test_lines_go_to_their_placements(firm):
    ids = ["plc_1", "plc_12", "plc_3", "plc_4", "2026", "req-7", "plc_7"]
    firm.places(*({"id": id, "fee_amount": Decimal("100.03") * number} for number, id in enumerate(ids, 1)))
    firm.exports(
        invoice("INV-1", ("plc_12 (Ada), May 2026", "200.06"), ("Fee", "100.03"), reference="plc_1 plc_12"),
        invoice("INV-2", ("plc_3 and plc_4, and the retired plc_99", "1000.21"), paid="1200.25", status="Paid"),
        invoice("INV-3", ("Fee for REQ-7", "600.18"), ("Advertising", 50)),
        invoice("INV-4", ("plc_7", "700.21"), status="Draft"),
    )
    result, rows = firm.match()
    assert cells(rows, "verdict", "findings", "invoiced", "collected") == {
        "2026": "not_invoiced | not_invoiced | 0.00 | 0.00",
        "plc_1": "invoiced_unpaid | invoiced_unpaid | 120.04 | 0.00",
        "plc_12": "invoiced_unpaid | invoiced_unpaid | 240.07 | 0.00",
        "plc_3": "settled |  | 360.11 | 360.11",
        "plc_4": "settled |  | 480.14 | 480.14",
        "plc_7": "not_invoiced | not_invoiced; drafted | 0.00 | 0.00",
        "plc_99": "not_on_book | not_on_book | 360.00 | 360.00",
        "req-7": "invoiced_unpaid | invoiced_unpaid | 720.22 | 0.00",
    }
    assert [(each.why, each.amount) for each in result.unlinked] == [("this line names no placement", 60)]


def test_a_credit_note_puts_an_invoice_right_or_shows_what_is_left(firm):
    firm.places({}, {}, {"stage": "fell_through"}, {"stage": "fell_through"}, {}, {"stage": "fell_through"})
    firm.exports(
        invoice("INV-1", ("plc_1", 1000), to="Birch Ltd"),
        invoice("CN-2", ("Wrong client", -1000), to="Birch Ltd", reference="INV-1"),
        invoice("INV-3", ("plc_1", 1000), paid=1200, status="Paid"),
        invoice("INV-4", ("plc_2", 1000)),
        invoice("CN-5", ("plc_2", -1000)),
        invoice("INV-6", ("plc_3", 1000)),
        invoice("CN-7", ("plc_3", -1000), reference="INV-6"),
        invoice("INV-8", ("plc_4", 1000), ("plc_5", 1000)),
        invoice("CN-9", ("plc_4 did not start", -1000), reference="INV-8"),
        invoice("INV-10", ("plc_6", 1000)),
        invoice("CN-11", ("plc_6", -1000), day="2026-01-28"),
        invoice("CN-12", ("Goodwill", -5), to="Cedar Ltd"),
    )
    firm.banks(("2026-01-20", "ALDER LTD INV-8", 1200), ("2026-01-21", "ALDER LTD INV-10", 1200))
    result, rows = firm.match()
    assert cells(rows, "verdict", "findings", "invoice_count", "invoiced", "collected") == {
        "plc_1": "settled |  | 2 | 1200.00 | 1200.00",
        "plc_2": "invoice_differs | invoice_differs; credited | 1 | 0.00 | 0.00",
        "plc_3": "not_due |  | 1 | 0.00 | 0.00",
        "plc_4": "not_due |  | 1 | 0.00 | 0.00",
        "plc_5": "settled |  | 1 | 1200.00 | 1200.00",
        "plc_6": "over_paid | over_paid | 1 | 0.00 | 1200.00",
    }
    assert [(each.kind, each.amount) for each in result.unlinked] == [("credit note", -6)]


def test_a_customer_is_an_account_by_id_or_by_a_name_that_it_alone_has_or_had(firm):
    names = {"A": "Alder Ltd", "B": "Birch Ltd", "C": "Twin Ltd", "D": "Twin Ltd", "E": "Elm Ltd"}
    firm.places(*({"client_id": id} for id in "AABCDEB"), names=names)
    firm.change("A", name="Aspen Ltd")
    firm.change("E", is_deleted=True)
    firm.change("plc_6", client_id="B")
    firm.extract()
    firm.places({"stage": "offered"})
    customers = ["Alder Ltd", "Aspen Ltd", "B", "Twin Ltd", "D", "Elm Ltd", "Birch Holdings"]
    firm.exports(*(invoice(f"I{n}", (f"plc_{n}", 1000), to=to, paid=1200) for n, to in enumerate(customers, 1)))
    found = {id: findings for id, findings in cells(firm.match()[1], "findings").items() if findings}
    assert found == {"plc_4": "wrong_account; shared_name", "plc_7": "wrong_account"}
    shutil.rmtree(firm.book.with_name("history"))
    assert firm.match()[1]["plc_1"]["verdict"] == "wrong_account"
    firm.decides("Aspen Ltd,same customer,Alder Ltd", "Birch Holdings,same customer,B", "D,same customer,C")
    assert [id for id, findings in cells(firm.match()[1], "findings").items() if findings] == ["plc_6"]


def test_a_list_with_no_tax_column_and_an_invoice_in_another_currency(firm):
    firm.places({}, {}, {}, {}, {"client_id": "B"})
    rows = [
        ["1", "Alder Ltd", "2026-01-05", 1200, 0, "GBP", "plc_1"],
        ["2", "Alder Ltd", "2026-01-05", 1000, 400, "GBP", "plc_2"],
        ["3", "Alder Ltd", "2026-01-05", 1500, 0, "EUR", "plc_3"],
        ["4", "Birch Ltd", "2026-01-05", 1200, 1200, "GBP", "Placement fee"],
    ]
    firm.download("list.csv", "Num,Name,Date,Amount,Open balance,Currency,Memo", rows)
    with pytest.raises(tieout.InputError, match=r"list\.csv:4: no rate for 'EUR' on 2026-01-05"):
        firm.match()
    firm.download("rates.csv", "currency,date,gbp_rate", [["EUR", "2026-01-02", "0.8"], ["EUR", "2026-01-20", "0.9"]])
    result, rows = firm.match()
    assert list(cells(rows, "findings", "invoiced", "collected").values()) == [
        " | 1200.00 | 1200.00",
        "short_paid; tax_missing | 1000.00 | 600.00",
        " | 1200.00 | 1200.00",
        "not_invoiced | 0.00 | 0.00",
        "not_invoiced; may_be_invoiced | 0.00 | 0.00",
    ]
    assert "Invoiced for no placement: 1 invoice, 1,200.00 GBP." in result.warnings[-1]
    firm.decides("4,link,plc_5", "5,link,none", "2,write off,")
    result, rows = firm.match()
    assert cells(rows, "verdict", "findings", "owed")["plc_2"] == "short_paid | written_off; tax_missing | 0.00"
    assert (rows["plc_5"]["findings"], result.warnings[0]) == (
        "invoiced_unpaid",
        "decisions.csv:3 links '5', but no invoice has that number.",
    )


def test_orders_beside_invoices_wait_for_a_setting(firm):
    firm.places({}, {})
    firm.exports(invoice("INV-1", ("plc_1", 1000), to="Old Alder"))
    orders = "order_id,customer_id,order_status,order_amount,placement_id\nO1,A,open,1200,plc_1\nO2,A,open,1200,plc_2"
    workspace(firm.root, orders=orders, customers=["A,,Alder,W", "old,A,Old Alder,W"], fx_rates=None)
    with pytest.raises(tieout.InputError, match=r"in/orders\.csv:2: order 'O1'.*orders_table = \"same money\""):
        firm.match()
    for said, first in ("same money", "INV-1 | invoiced_unpaid"), ("other money", "INV-1; O1 | invoice_differs"):
        firm.set(f'{SETTINGS}[close]\norders_table = "{said}"')
        assert list(cells(firm.match()[1], "invoice_numbers", "verdict").values()) == [first, "O2 | invoiced_unpaid"]
    shutil.copy(firm.book, firm.root / "sources")
    closed = tieout.close(firm.root).output_dir
    assert csv_rows(closed / "bill_to_cash.csv") == csv_rows(firm.out / "bill_to_cash.csv")


def test_a_cent_that_is_lost_between_placements_stops_the_run(firm, monkeypatch):
    firm.places({}, {})
    firm.exports(invoice("INV-1", ("plc_1, plc_2", 2000), paid="0.03"))
    monkeypatch.setattr(invoice_shares, "split", lambda amount, weights: [Decimal("0.01")] * len(weights))
    with pytest.raises(tieout.RunError, match=r"The cash in GBP come to 0\.03, but to 0\.02"):
        firm.match()


@given(st.decimals(-(10**9), 10**9, places=2), st.lists(st.decimals(0, 10**7, places=2), min_size=1, max_size=8))
def test_shares_add_up_and_each_is_within_a_cent(amount, weights):
    shares = split(amount, weights)
    assert sum(shares) == amount
    for share, weight in zip(shares, weights, strict=True):
        exact = amount * weight / sum(weights) if any(weights) else amount / len(weights)
        assert abs(share - exact) <= Decimal("0.01")


def test_an_export_with_later_invoices_and_less_paid_is_not_overruled_in_silence(firm):
    firm.places({})
    firm.exports(invoice("INV-1", ("plc_1", 1000), paid=1200), name="january.csv")
    firm.exports(invoice("INV-1", ("plc_1", 1000)), invoice("INV-2", ("no placement", 5), day="2026-02-05"))
    assert "If a payment was taken off it, remove january.csv." in firm.match()[0].warnings[0]


def test_terms_that_speak_of_no_placement_do_not_unlink_an_invoice(firm):
    firm.places({})
    firm.exports(invoice("INV-1", ("Fee (no placement, no fee)", 1000), reference="plc_1"))
    assert firm.match()[1]["plc_1"]["invoice_numbers"] == "INV-1"


def test_a_rebate_is_held_against_the_fee_as_its_invoice_was(firm):
    firm.places({})
    rows = ["INV-1", "Alder Ltd", "2026-01-05", 1200, "plc_1"], ["CN-1", "Alder Ltd", "2026-01-06", -240, "plc_1"]
    firm.download("invoices.csv", "Invoice,Customer,Date,Amount,Memo", rows)
    assert cells(firm.match()[1], "verdict", "at_stake") == {"plc_1": "invoice_differs | 240.00"}


def test_a_credit_note_that_was_paid_back_comes_off_what_was_collected(firm):
    firm.places({})
    firm.exports(invoice("INV-1", ("plc_1", 1100), paid=1320), invoice("CN-2", ("plc_1", -100), paid=-120))
    firm.banks(("2026-01-10", "ALDER LTD INV-1", 1320), ("2026-01-20", "ALDER LTD CN-2", -120))
    assert cells(firm.match()[1], "verdict", "invoiced", "collected") == {"plc_1": "settled | 1200.00 | 1200.00"}


@pytest.mark.parametrize(
    ("paid", "findings", "to_chase", "owed"),
    [
        (1200, "invoice_differs", 0, "1200.00"),
        (700, "invoice_differs; short_paid", 500, "1700.00"),
        (0, "invoice_differs; invoiced_unpaid", 1200, "2400.00"),
    ],
)
def test_what_was_invoiced_twice_is_not_chased_twice(firm, paid, findings, to_chase, owed):
    firm.places({})
    firm.exports(invoice("INV-101", ("plc_1", 1000)), invoice("INV-102", ("plc_1", 1000)))
    firm.banks(("2026-01-02", "RENT", -900), *[("2026-01-20", "ALDER LTD INV-101", paid)] * bool(paid))
    result, rows = firm.match()
    assert cells(rows, "findings", "at_stake", "owed") == {"plc_1": f"{findings} | 1000.00 | {owed}"}
    assert sum(found.at_stake for found in result.findings if found.finding != "invoice_differs") == to_chase


def test_a_fee_of_nothing_is_rightly_not_invoiced(firm):
    firm.places({"fee_amount": 0}, {})
    firm.exports(invoice("INV-101", ("plc_2", 1000)))
    assert cells(firm.match()[1], "verdict", "findings")["plc_1"] == "no_fee | "


def test_a_search_for_a_headline_finds_the_rows_that_it_counts(firm, open_page):
    firm.places(*[{}] * 6, *[{"client_id": "B"}] * 2, names={"A": "Hilton Holdings", "B": "Birch Ltd"}, inactive="B")
    firm.exports(
        invoice("INV-101", ("plc_1", 900), to="Hilton Holdings"),
        invoice("INV-102", ("plc_2", 1000), to="Hilton Holdings"),
    )
    firm.match()
    for path, table, sought, found in (
        (firm.book.with_name("book_review.html"), "#placements", "on hold", ["plc_7", "plc_8"]),
        (firm.out / "bill_to_cash.html", "#to-look-into", "invoiced wrongly", ["plc_1"]),
        (firm.out / "bill_to_cash.html", "#to-look-into", "not collected", ["plc_1", "plc_2"]),
    ):
        section = open_page(path).locator(table)
        section.get_by_role("searchbox").fill(sought)
        assert sorted(section.locator(".opener:visible").all_inner_texts()) == found
