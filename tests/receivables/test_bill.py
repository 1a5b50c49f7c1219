"""Drafts are raised from a fresh book, and never twice."""

import json
import shutil
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from firm import NAMES, SETTINGS, invoice, opened
from support import csv_rows, read_json, workspace

import tieout
from tieout.billing.drafts.formats import FORMATS
from tieout.billing.drafts.series import usual_series
from tieout.settings import load_settings

pytestmark = pytest.mark.slow

EARLIER = invoice("INV-0099", ("Workshop (no placement)", 40), to="Cedar Ltd")


@pytest.fixture
def firm():
    with opened() as firm:
        firm.exports(EARLIER)
        yield firm


def numbers(result):
    return {draft.placement_id: draft.number for draft in result.drafts}


def held(result):
    return {each.placement_id: [each.reason, *each.invoices] for each in result.held_back}


def test_the_files_have_what_is_due_and_the_rest_is_held_back(firm, cli):
    others = [{"stage": "offered"}, {"fee_amount": 0}, {"fee_amount": None}, {"client_id": "B"}, {}, {}, {}]
    firm.places({"fee_amount": Decimal("1234.565")}, *others, inactive="B")
    firm.exports(
        EARLIER,
        invoice("INV-0100", ("plc_6", 1000)),
        invoice("INV-0101", ("plc_7", 1000), status="Draft"),
        invoice("INV-0102", ("plc_8", 1000)),
        invoice("CN-0103", ("plc_8", -1000)),
        invoice("INV-0104", ("plc_1", 5), status="Voided"),
    )
    result = firm.bill()
    assert result.files[0].read_text().splitlines() == [
        "*ContactName,*InvoiceNumber,Reference,*InvoiceDate,*DueDate,*Description,*Quantity,*UnitAmount,*AccountCode,"
        "*TaxType,Currency",
        'Alder Ltd,INV-0105,plc_1,2 Feb 2026,4 Mar 2026,"Placement plc_1, Ada Okafor, Buyer",1,1234.57,200,'
        "20% (VAT on Income),GBP",
    ]
    assert held(result) == {
        "plc_3": ["no_fee"],
        "plc_4": ["no_fee"],
        "plc_5": ["on_hold"],
        "plc_7": ["drafted", "INV-0101"],
        "plc_8": ["credited", "INV-0102", "CN-0103"],
    }
    assert (result.warnings, len(csv_rows(firm.out / "bill_held_back.csv"))) == ([], 5)
    firm.set(SETTINGS + '[bill]\nterms_days = 14\ntax_code = "Standard"')
    done = cli("bill", firm.root, "--book", firm.book, "--format", "quickbooks", "--date", "2026-02-03", "--json")
    assert (firm.out / "invoices_quickbooks.csv").read_text().splitlines() == [
        "*InvoiceNo,*Customer,*InvoiceDate,*DueDate,Memo,ItemDescription,*ItemAmount,ItemTaxCode",
        'INV-0105,Alder Ltd,2026-02-03,2026-02-17,plc_1,"Placement plc_1, Ada Okafor, Buyer",1234.57,Standard',
    ]
    printed = json.loads(done.stdout)
    assert (printed["total"], printed["redrafted_count"], printed["drafts"][0]["number"]) == (1234.57, 1, "INV-0105")
    assert tieout.verify(firm.out).findings == []


def with_tax(company, rate, fees=None):
    config = {"company": {"currency": company}, "book": {"tax_rate": Decimal(rate), "currency": fees}}
    return load_settings(Path(), config)[0]


@pytest.mark.parametrize(
    ("company", "rate", "fees", "code"),
    [
        ("GBP", "0.05", None, "5% (VAT on Income)"),
        ("GBP", "0", "USD", "No VAT"),
        ("AUD", "0.1", None, "GST on Income"),
        ("AUD", "0", "GBP", "BAS Excluded"),
        ("NZD", "0.15", None, "15% GST on Income"),
        ("USD", "0", None, "Tax Exempt"),
    ],
)
def test_xeros_own_tax_code_is_that_of_the_companys_edition(company, rate, fees, code):
    assert FORMATS["xero"].tax_code(with_tax(company, rate, fees)) == code


@pytest.mark.parametrize(
    "settings", [("EUR", "0.19"), ("GBP", "0.1"), ("AUD", "0.15"), ("EUR", "0.2", "GBP"), ("USD", "0", "GBP")]
)
def test_a_rate_that_the_edition_lacks_has_no_code(settings):
    with pytest.raises(tieout.InputError, match=r"under \[bill\], put: tax_code"):
        FORMATS["xero"].tax_code(with_tax(*settings))


def test_it_asks_for_a_tax_code_before_it_gives_a_number_and_the_answer_works(firm):
    firm.places({}, {})
    firm.exports(invoice("INV-0100", ("plc_2", 1000)))
    firm.set(settings := SETTINGS.replace("0.20", "0.125"))
    with pytest.raises(tieout.InputError, match=r"is known to be 12\.5%"):
        firm.bill()
    assert not (firm.root / "invoice_numbers.json").exists()
    firm.set(settings + '[bill]\ntax_code = "Hospitality"')
    assert csv_rows(firm.bill().files[0])[0]["*TaxType"] == "Hospitality"


def test_long_runs_are_split_and_nothing_to_bill_removes_the_files(firm, cli):
    firm.places(*[{}] * 501)
    for format, sizes in ("xero", [500, 1]), ("quickbooks", [100] * 5 + [1]):
        result = firm.bill(format=format)
        assert [len(csv_rows(path)) for path in result.files] == sizes
    drafts = [invoice(each.number, (each.description, 1000), status="Draft") for each in result.drafts]
    firm.exports(*drafts[1:])
    assert firm.bill().files == list(firm.out.glob("invoices_xero*")) == [firm.out / "invoices_xero.csv"]
    firm.exports(*drafts)
    done = cli("bill", firm.root, "--book", firm.book, "--format", "xero", "--strict")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Nothing to bill.")
    assert list(firm.out.glob("invoices_*")) == []


def test_a_placement_keeps_its_number_until_another_invoice_takes_it(firm):
    firm.places({"stage": "offered"}, {}, {})
    assert numbers(firm.bill()) == {"plc_2": "INV-0100", "plc_3": "INV-0101"}
    shutil.rmtree(firm.out)
    firm.change("plc_1", stage="placed")
    firm.change("plc_3", stage="offered")
    firm.extract()
    assert numbers(firm.bill()) == {"plc_1": "INV-0102", "plc_2": "INV-0100"}
    firm.exports(EARLIER, invoice("inv-0100", ("Training", 7), to="Cedar Ltd", day="2026-01-04"))
    result = firm.bill()
    assert numbers(result) == numbers(firm.bill()) == {"plc_1": "INV-0102", "plc_2": "INV-0103"}
    assert result.warnings[0].startswith("plc_2 was drafted as 'INV-0100', which has since been voided or used")


def test_an_export_that_leaves_an_invoice_out_cannot_have_it_billed_twice(firm, cli):
    firm.places({}, {}, {}, {}, {"stage": "offered"})
    given = {"placement_id": "plc_1", "number": "INV-0100", "date": "2026-01-02"}
    (store := firm.root / "invoice_numbers.json").write_text(json.dumps({"format_version": 1, "numbers": [given]}))
    raised = [invoice(f"INV-010{number}", (f"plc_{number + 1}", 1000)) for number in range(4)]
    firm.exports(EARLIER, *raised)
    assert (firm.bill().drafts, read_json(store)["numbers"], read_json(store)["format_version"]) == ([], [given], 2)
    store.unlink()  # Its copy remembers too.
    firm.exports(EARLIER, invoice("INV-0101", ("plc_2", 1000), status="Voided"), raised[2])
    firm.decides("INV-0102,link,none", "INV-0103,link,plc_4")
    result = firm.bill()
    assert numbers(result) == {"plc_2": "INV-0104", "plc_3": "INV-0105"}
    assert held(result) == {"plc_1": ["invoiced_before", "INV-0100"], "plc_4": ["invoiced_before", "INV-0103"]}
    firm.exports(EARLIER)
    firm.decides("inv-0100,bill again,", "INV-7,bill again,")
    done = cli("bill", firm.root, "--book", firm.book, "--format", "xero")
    drafted = {row["Reference"]: row["*InvoiceNumber"] for row in csv_rows(firm.out / "invoices_xero.csv")}
    assert drafted == {"plc_1": "INV-0106", "plc_2": "INV-0104", "plc_3": "INV-0105"}
    assert ("The export lacks INV-0103." in done.stdout, "bills 'INV-7' again" in done.stderr) == (True, True)
    firm.exports(EARLIER, invoice("INV-0106", ("plc_1", 1000)))
    firm.bill()
    firm.exports(EARLIER)
    assert held(firm.bill())["plc_1"] == ["invoiced_before", "INV-0106"]


def test_the_numbers_outlive_a_lost_or_damaged_store(firm):
    firm.places({"stage": "offered"}, {})
    firm.bill()
    store, copy = firm.root / "invoice_numbers.json", firm.out / "bill_numbers.json"
    given = {"placement_id": "plc_2", "number": "INV-0100", "date": "2026-02-02"}
    assert read_json(store) == {"format_version": 2, "numbers": [given], "invoiced": []}
    firm.change("plc_1", stage="placed")
    firm.extract()
    for text, message in ("{", "is not a list of invoice numbers.*remove it"), ('{"format_version": 3}', "Upgrade"):
        store.write_text(text)
        with pytest.raises(tieout.InputError, match=message):
            firm.bill()
    store.unlink()
    result = firm.bill()
    assert (numbers(result)["plc_2"], "is restored from" in result.warnings[0]) == ("INV-0100", True)
    copy.write_text("damaged")
    assert (firm.bill().warnings, store.read_bytes()) == ([], copy.read_bytes())
    store.unlink()
    copy.unlink()
    assert "invoice_numbers.json is lost" in firm.bill().warnings[0]


@pytest.mark.parametrize(
    ("used", "expected"),
    [
        ("INV-0998 INV-0999 PROFORMA-7", "INV-1000"),
        ("1041 1043 1042", "1044"),
        ("INV-2025-310 INV-2025-311 INV-2026-001", "INV-2026-002"),
        ("016/2026 017/2026", "018/2026"),
        ("INV-2025 INV-2026", "INV-2027"),
        ("MTG/7/A MTG/8/A Opening", "MTG/9/A"),
    ],
)
def test_numbers_follow_the_firms_series(used, expected):
    assert next(usual_series(used.split()).free_numbers(used.split())) == expected


def test_history_is_held_back_until_each_invoice_is_linked(firm, cli):
    firm.places({}, {"fee_amount": 700}, {"fee_amount": 300}, {"client_id": "B"})
    firm.exports(invoice("INV-1", ("Placement fee", 700)), invoice("INV-2", ("Survey", 55), to="Alder"))
    result = firm.bill()
    assert numbers(result) == {"plc_4": "INV-3"}
    waits = ["earlier_invoices"]
    assert held(result) == {"plc_1": waits, "plc_2": [*waits, "INV-1"], "plc_3": waits}
    printed = cli("bill", firm.root, "--book", firm.book, "--format", "xero").stdout
    assert "Alder Ltd waits for INV-1, INV-2.\n  By amount, plc_2 may be INV-1." in printed
    firm.decides("INV-1,link,plc_22")
    with pytest.raises(tieout.InputError, match=r"decisions\.csv:2: 'plc_22' is not a placement in the book"):
        firm.bill()
    firm.decides("inv-1,link,plc_2")
    assert firm.bill().held_accounts[0].invoices == ["INV-2"]
    firm.decides("INV-1,link,plc_2", "INV-2,link,None")
    result = firm.bill()
    assert (list(numbers(result)), result.held_back) == (["plc_1", "plc_3", "plc_4"], [])


def test_history_is_found_under_earlier_names_accounts_and_amounts(firm):
    names = NAMES | {"D": "Dogwood Ltd", "E": "Elm Ltd", "F": "Fir Ltd"}
    fees = {"A": 1000, "B": 1000, "C": 1000, "D": Decimal("1234.56"), "E": 2000, "F": 3000}
    firm.places(*({"client_id": id, "fee_amount": fee} for id, fee in fees.items()), names=names)
    firm.change("A", name="Aspen Ltd")
    firm.change("plc_2", client_id="C")
    firm.places({"client_id": "F"})
    firm.exports(
        invoice("INV-1", ("Fee", 1), to="Alder Ltd"),
        invoice("INV-2", ("Fee", 1), to="Birch Ltd"),
        invoice("INV-3", ("Fee", "1234.56"), to="Cornus Inc"),
        invoice("INV-4", ("Fee", 2000), to="Stranger Inc"),
        invoice("INV-5", ("plc_7", 1000), ("Second fee", 3000), to="Fir Ltd"),
    )
    result = firm.bill()
    assert held(result) == {
        "plc_1": ["earlier_invoices"],
        "plc_2": ["earlier_invoices"],
        "plc_4": ["same_amount", "INV-3"],
        "plc_6": ["same_amount", "INV-5"],
    }
    assert list(numbers(result)) == ["plc_3", "plc_5"]
    assert "2 customers that no account is called: 'Cornus Inc', 'Stranger Inc'" in result.warnings[0]


def test_it_warns_of_renamed_accounts_and_text_stays_text(firm):
    text = {"candidate_name": 'Zoë "Z"\nO\'Brien', "role_title": "Replaces plc_1"}
    firm.places({}, {}, {"client_id": "B"} | text, names={"A": "Alder Ltd", "B": '=HYPERLINK("x"), Ltd'})
    firm.change("A", name="Aspen Ltd")
    firm.extract()
    firm.exports(invoice("INV-1", ("plc_1", 1000)))
    result = firm.bill()
    renamed, formula = rows = csv_rows(result.files[0])
    assert (renamed["*ContactName"], formula["*ContactName"]) == ("Aspen Ltd", '\'=HYPERLINK("x"), Ltd')
    assert formula["*Description"] == 'Placement plc_3, Zoë "Z" O\'Brien'
    assert result.warnings[0].startswith("A is now called 'Aspen Ltd', and was 'Alder Ltd', or took that over. If it")
    assert "A spreadsheet would run the name" in result.warnings[1]
    back = (invoice(row["*InvoiceNumber"], (row["*Description"], 1000), to=row["*ContactName"]) for row in rows)
    firm.exports(invoice("INV-1", ("plc_1", 1000)), *back)
    assert {row["findings"] for row in firm.match()[1].values()} == {"invoiced_unpaid"}


def test_it_warns_of_a_placement_that_may_have_been_entered_again(firm):
    firm.places({"is_deleted": True}, {}, {"id": "plc_0003"})
    firm.exports(invoice("INV-1", ("plc_1", 1000)), invoice("INV-2", ("Fee for PLC-3", 1000)))
    result = firm.bill()
    assert list(numbers(result)) == ["plc_2"]
    assert result.warnings[0].startswith("plc_2 has the client and the fee of 'INV-1', which is for plc_1")


def test_it_warns_when_the_settings_do_not_fit_the_invoices(firm):
    firm.places({})
    firm.set("")
    currency, tax = firm.bill().warnings
    assert ('currency = "GBP"' in currency, "Set [book] tax_rate" in tax) == (True, True)


def test_it_refuses_a_book_that_is_old_edited_or_alone_and_a_workspace_with_no_invoices(firm, cli):
    def refusal(**options):
        with pytest.raises(tieout.InputError) as caught:
            firm.bill(**options)
        assert not firm.out.exists()
        return str(caught.value)

    firm.places({})
    manifest = firm.book.with_name("book_manifest.json")
    record = json.loads(manifest.read_text())
    manifest.write_text(
        json.dumps(record | {"started_at": f"{date.fromisoformat(record['started_at'][:10]) - timedelta(3)}T00:00:00Z"})
    )
    assert "older than --max-age (26h)" in refusal()
    assert "has no book_manifest.json beside it" in refusal(book=shutil.copy(firm.book, "copy.json"))
    firm.book.write_text(firm.book.read_text().replace("Alder", "Elder"))
    assert "was edited" in refusal(max_age=timedelta(days=9))
    firm.extract()
    assert "is not a date" in refusal(date="2/3/2026")
    assert "Did you mean xero?" in refusal(format="zero")
    firm.exports()
    assert "no_invoices_yet = true" in refusal()
    shutil.rmtree(firm.root / "sources")
    assert "every placement would be billed again" in refusal()
    workspace(firm.root, customers=["C1,,Zelkova,W"], fx_rates=None)  # Its one order is to no account.
    assert cli("bill", firm.root, "--book", firm.book, "--format", "xero").returncode == 2
    shutil.rmtree(firm.root / "in")
    firm.set(SETTINGS + '[bill]\nno_invoices_yet = true\nnext_number = "M-500"')
    assert numbers(firm.bill()) == {"plc_1": "M-500"}


def test_orders_serve_as_invoices(firm):
    firm.places({}, {}, {"client_id": "B"}, {}, {})
    shutil.rmtree(firm.root / "sources")
    orders = ["7001,A,paid,1200,plc_1", "7002,B,open,1200,", '7003,A,open,2400,"plc_4, plc_5"', "7004,A,voided,1,plc_2"]
    header = "order_id,customer_id,order_status,order_amount,placement_id"
    workspace(firm.root, orders="\n".join([header, *orders]), fx_rates=None)
    result = firm.bill()
    assert (numbers(result), held(result)) == ({"plc_2": "7005"}, {"plc_3": ["earlier_invoices", "7002"]})
    firm.decides("7002,link,none")
    assert numbers(firm.bill()) == {"plc_2": "7005", "plc_3": "7006"}
    firm.decides("7002,link,plc_2 plc_3")
    assert firm.bill().drafts == []


def test_quickbooks_list_has_voided_invoices_for_nothing_and_a_remark_under_its_total(firm):
    firm.places({}, {})
    rows = [["2026-01-05", "Invoice", 7, "Alder Ltd", "Voided - plc_1", "0.00", "0.00"]]
    rows += [["2026-01-06", "Invoice", 8, "Alder Ltd", "plc_2", "1200.00", "1200.00"]]
    rows += [["TOTAL", "", "", "", "", "1200.00", "1200.00"], ["Monday, Feb 02, 2026 - Accrual Basis", *[""] * 6]]
    firm.download("SalesInvoices.csv", "Date,Transaction type,Num,Name,Memo,Amount,Open balance", rows)
    assert numbers(firm.bill()) == {"plc_1": "9"}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (invoice("INV-1", ("plc_1", 1000), ("Kofi Garcia, at a discount", 650), reference="plc_1"), "other_invoice"),
        (invoice("INV-1", ("plc_1 and one more", 1650), reference="plc_1, plc_2"), "other_invoice"),
        (invoice("INV-1", ("Fees", 1700), reference="plc_1 & 2"), "other_invoice"),
        (invoice("INV-1", ("Fee", 700), reference="plc_3"), "other_invoice"),
        (invoice("INV-1", ("Half the fee for Kofi García", 350), to="A. Holdings"), "same_amount"),
        (invoice("INV-1", ("Fee", 650), to="Alder Ltd:Leeds store"), "earlier_invoices"),
    ],
)
def test_a_placement_that_an_invoice_may_be_for_waits_for_a_link(firm, written, reason):
    firm.places({}, {"fee_amount": 700, "candidate_name": "Kofi García"}, {"client_id": "B"})
    firm.exports(written)
    assert held(firm.bill())["plc_2"][0] == reason
    firm.decides("INV-1,link,plc_1")
    assert "plc_2" in numbers(firm.bill())
