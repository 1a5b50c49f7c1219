"""Processors' exports."""

import re
import zipfile
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xlsxwriter
from downloads import without
from support import CASES, STRIPE, contents, csv_rows, metrics, notes
from tables import figures_of

import tieout
from tieout import importing
from tieout.engines.duck import Duck
from tieout.reading.part import Reading
from tieout.sources import registry
from tieout.sources.source import Claim, Source

pytestmark = pytest.mark.slow

SHOPIFY = [CASES / "exports" / f"shopify_{name}.csv" for name in ("orders", "transactions")]
BALANCE = """\
balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,charge_id,customer_id,card_country
t1,2024-10-01 10:00:00,usd,100.00,3.20,96.80,charge,ch_1,cus_A,US
t2,2024-10-01 11:00:00,usd,-20.00,0,-20.00,partial_capture_reversal,ch_1,cus_A,US
t3,2024-10-02 10:00:00,usd,60.00,2.00,58.00,charge,ch_2,,GB
t4,2024-10-03 10:00:00,usd,-15.00,0,-15.00,refund,ch_1,cus_A,US
t5,2024-10-04 10:00:00,usd,-35.00,0,-35.00,refund,ch_1,cus_A,US
t6,2024-10-20 10:00:00,usd,-60.00,15.00,-75.00,dispute,ch_2,,GB
t7,2024-11-05 10:00:00,usd,60.00,0,60.00,dispute_reversal,ch_2,,GB
t8,2024-11-06 10:00:00,usd,35.00,0,35.00,refund_failure,ch_1,cus_A,US
t9,2024-11-07 10:00:00,usd,-9.00,0,-9.00,refund,ch_0,cus_A,US
t10,2024-11-08 10:00:00,usd,-50.00,0,-50.00,payout,,,
t11,2024-11-09 10:00:00,usd,500.00,0,500.00,charge,ch_3,cus_B,US
t12,2024-11-12 10:00:00,usd,-500.00,0,-500.00,charge_failure,ch_3,cus_B,US
"""


def totals(period=None):
    return totals_of(figures_of("books", period))


def totals_of(result):
    money = result.gross_revenue, result.refund_amount, result.chargeback_amount, result.net_revenue
    return " ".join(map(str, [*money, result.customer_count]))


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_stripe_payments_with_a_won_dispute_and_money_with_no_customer():
    tieout.import_exports([STRIPE], "books/in")
    assert totals("2024-11") == "0.00 195.00 0.00 -195.00 4"
    result = tieout.reconcile("books")
    assert totals_of(result) == "1713.61 235.00 60.00 1418.61 4"
    assert (metrics(result)["(no customer)"]["gross_revenue_usd"], metrics(result)["cus_B"]["region"]) == (
        "40.00",
        "JP",
    )
    first = csv_rows("books/in/payments.csv")[0]
    assert (first["date"], first["source_file"], first["source_line"]) == ("2024-10-03T09:15:00Z", STRIPE.name, "2")
    for text in notes(result), Path("books/out/report.html").read_text(encoding="utf-8"):
        assert "closes months better" in text
        assert "export from further back" in text


def test_shopifys_refunds_of_15_and_35_are_50():
    result = tieout.import_exports(SHOPIFY, "books/in")
    assert totals() == "108.19 50.00 0.00 58.19 2"
    assert ("sale, pending", Decimal(50)) in [(each.kind, each.amount) for each in result.left]
    assert result.warnings == []
    assert any("no chargebacks" in caveat for caveat in result.caveats)


def test_a_tidy_export_beside_an_untidy_one():
    tieout.import_exports([SHOPIFY[0], saved("a.csv", SHOPIFY[1].read_text().replace("8.20", "$8.20"))], "books/in")
    assert totals() == "108.19 50.00 0.00 58.19 2"


def test_the_itemized_report_puts_each_movement_in_its_own_month():
    result = tieout.import_exports([saved("balance.csv", BALANCE)], "books/in")
    assert totals("2024-10") == "140.00 50.00 60.00 30.00 3"
    assert totals("2024-11") == "0.00 -26.00 -60.00 86.00 3"
    assert {each.kind: each.amount for each in result.left} == {
        "payout": -50,
        "the fees of stripe on these rows": Decimal("20.20"),
    }
    assert "9.00 USD belong to charges that the export does not name" in result.caveats[0]


@pytest.mark.parametrize("dropped", [(), ("id",), ("Converted Amount Refunded", "Captured")])
def test_overlapping_exports_count_a_row_once(dropped):
    header, *rows = without(STRIPE.read_text(), *dropped).splitlines()
    german = "\n".join([header, *rows[2:]]).replace(",", ";").replace(".00;", ",00;").replace("33.61", "33,61")
    tieout.import_exports([saved("a.csv", "\n".join([header, *rows[:5]])), saved("b.csv", german)], "books/in")
    assert totals() == "1713.61 235.00 60.00 1418.61 4"


def test_equal_rows_inside_one_file_all_stay():
    text = SHOPIFY[1].read_text() + "94,#1004,refund,manual,2024-10-09 10:00:00 -0400,success,1.00,USD,\n" * 2
    tieout.import_exports([SHOPIFY[0], saved("a.csv", text), saved("b.csv", text)], "books/in")
    assert totals() == "108.19 52.00 0.00 56.19 2"


def test_unconverted_yen_stay_whole_and_an_unknown_dispute_status_is_flagged():
    text = without(STRIPE.read_text(), "Converted Currency").replace(",lost", ",verloren")
    tieout.import_exports([saved("a.csv", text)], "books/in")
    saved("books/in/fx_rates.csv", "currency,usd_rate\nJPY,0.01")
    result = tieout.reconcile("books")
    assert totals_of(result) == "1730.00 235.00 0.00 1495.00 4"
    assert "verloren" in result.warnings[0]


@pytest.mark.parametrize(
    ("texts", "expected", "warning"),
    [
        ([STRIPE.read_text().replace("JP,,,", "JP,34.10,,lost", 1)], "235.00 94.10", "34.10 was taken to be in USD"),
        ([BALANCE.replace("payout", "mystery").replace("ch_0", "ch_1")], "24.00 0.00", "unfamiliar kind 'mystery'"),
        ([SHOPIFY[0].read_text(), SHOPIFY[1].read_text().replace("void", "gift")], "50.00 0.00", "'gift, success'"),
        ([STRIPE.read_text().replace("JP,,,", "JP,2500,,lost", 1)], "235.00 76.81", "2,500.00 was taken to be in JPY"),
        (
            [without(STRIPE.read_text(), "Amount Refunded", "Converted Amount Refunded")],
            "40.00 60.00",
            "partial refunds",
        ),
        (
            [SHOPIFY[0].read_text(), re.sub(".*,refund,.*\n", "", SHOPIFY[1].read_text())],
            "0.00 0.00",
            "lack the refunds",
        ),
    ],
)
def test_missing_or_doubtful_money_is_flagged_in_each_reconciliation(texts, expected, warning):
    tieout.import_exports([saved(f"{n}.csv", text) for n, text in enumerate(texts)], "books/in")
    result = tieout.reconcile("books")
    assert f" {expected} " in totals_of(result)
    assert warning in result.warnings[0]


def test_the_import_section_settles_ambiguous_dates():
    saved("a.csv", "Created (UTC),Amount,Currency,Status\n03/10/2024 09:15,5.00,usd,Paid")
    with pytest.raises(tieout.InputError, match=r"under \[import\], put: date_order"):
        tieout.import_exports(["a.csv"], "books/in")
    saved("tieout.toml", '[import]\ndate_order = "dmy"')
    tieout.import_exports(["a.csv"], "books/in")
    assert totals("2024-10") == "5.00 0.00 0.00 5.00 1"


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["a,b\n1,2"], "is not an export that tieout knows. The manual's page Sources lists those"),
        (["a,b\n1,2"], "tieout init"),
        (
            [BALANCE, BALANCE.replace("-15.00", "-16.00")],
            "1.csv:5: 't4' has gross '-16.0000' here but '-15.0000' at 0.csv:5",
        ),
        ([STRIPE.read_text(), STRIPE.read_text().replace("ch_1", "")], "overlaps cannot be found"),
        (
            [without(STRIPE.read_text(), "id").replace(":15:00", end) for end in (":15:27", ":15")],
            "has created_date_utc",
        ),
        ([SHOPIFY[0].read_text(), SHOPIFY[0].read_text().replace("a@", "z@")], "If these are two shops"),
        ([BALANCE.replace("-15.00", "15.00")], "0.csv:5: the gross of a refund is not negative"),
        ([BALANCE.replace("100.00", "lots")], "0.csv:2: column gross: 'lots' is not an amount"),
    ],
)
def test_what_cannot_be_imported_writes_nothing(texts, words):
    with pytest.raises(tieout.InputError, match=re.escape(words)):
        tieout.import_exports([saved(f"{n}.csv", text) for n, text in enumerate(texts)], "books/in")
    assert not Path("books").exists()


class Envelopes(Source):
    """A source that is no table: <cash id="..." amount="..."/> on each line."""

    name, layouts = "envelopes", ("Envelopes",)

    def identify(self, file, intake):
        return Claim(file, "Envelopes", 1) if file.path.read_bytes().startswith(b"<cash") else None

    def extract(self, claims, intake):
        file = claims[0].file
        lines = enumerate(file.path.read_text().splitlines(), 1)
        rows = [(file.name, n, n, *ElementTree.fromstring(line).attrib.values()) for n, line in lines]
        columns = {"file": "varchar", "line": "int", "row_order": "int", "id": "varchar", "cash": "decimal(18, 4)"}
        intake.engine.load_rows("envelopes", columns, rows)
        intake.add_entries("envelopes", "id", kind="'payments'", amount="cash", currency="'USD'")
        return [Reading(file.name, "xml", "Envelopes", rows=len(rows))]


def test_a_new_source_takes_its_module_and_a_line_in_the_list(monkeypatch):
    monkeypatch.setattr(importing, "SALES_SOURCES", [*registry.SALES_SOURCES, Envelopes()])
    tieout.import_exports([saved("till.xml", '<cash id="E1" amount="1.39"/>'), STRIPE], "books/in")
    assert totals() == "1715.00 235.00 60.00 1420.00 4"


def test_two_equal_claims_on_a_file_are_an_error(monkeypatch):
    monkeypatch.setattr(importing, "SALES_SOURCES", [Envelopes(), Envelopes()])
    with pytest.raises(tieout.InputError, match="could be Envelopes or Envelopes"):
        tieout.import_exports([saved("till.xml", "<cash/>")], "books/in")


def test_rows_stay_in_the_engine(monkeypatch):
    header, first = STRIPE.read_text().splitlines()[:2]
    export = saved("a.csv", "\n".join([header, *(first.replace("ch_1", f"ch_{n}") for n in range(5000))]))
    fetched, rows = [], Duck.rows
    monkeypatch.setattr(Duck, "rows", lambda self, query: (fetched.append(row) or row for row in rows(self, query)))
    assert tieout.import_exports([export], "books/in").took[0].rows == 5000
    assert len(fetched) < 100


def test_nothing_is_replaced_without_force(cli):
    assert cli("import", STRIPE, "--to", "books/in").returncode == 0
    before = contents("books/in")
    assert (cli("import", *SHOPIFY, "--to", "books/in").returncode, contents("books/in")) == (2, before)
    assert cli("import", *SHOPIFY, "--to", "books/in", "--force").returncode == 0
    assert totals() == "108.19 50.00 0.00 58.19 2"


def test_an_import_is_reconciled_with_the_ecbs_rates_and_kept(cli):
    saved("unified_payments.csv", STRIPE.read_text().replace("33.61,0.00,usd", "30.00,0.00,eur"))
    assert cli("import", "unified_payments.csv", "--to", "books/in").returncode == 0
    with zipfile.ZipFile("books/in/eurofxref-hist.zip", "w") as archive:
        archive.writestr("eurofxref-hist.csv", "Date,USD,JPY,\n2024-10-04,1.1,110,\n")
    assert cli("reconcile", "books", "--period", "2024-10", "--keep", "2024-10").returncode == 0
    assert "1,630.00" in Path("books/closes/2024-10/out/report.html").read_text(encoding="utf-8")


def test_an_exports_hidden_rows_count_and_are_flagged():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(STRIPE.read_text().splitlines()):
            sheet.write_row(line, 0, row.split(","))
        sheet.set_row(2, None, None, {"hidden": True})
    (warning,) = tieout.import_exports(["a.xlsx"], "books/in").warnings
    assert ("hidden" in warning, totals()) == (True, "1713.61 235.00 60.00 1418.61 4")
