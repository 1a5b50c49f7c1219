"""What a close shows of its customers, its debtors, its bank lines and its months."""

import csv
from pathlib import Path

import duckdb
import pytest
from python_calamine import CalamineWorkbook
from support import csv_rows, workspace

import tieout
from tieout.closing.outputs.bank_lines import BANK_LINE_ORDER, BANK_LINES

pytestmark = pytest.mark.slow

SETTINGS = '[company]\ncurrency = "GBP"\n[close]\npayments_table = "other money"\n'
INVOICES = """Invoice No,Client,Date,Due date,Amount,Open balance,Currency
INV-1031,Alder Ltd,2026-01-03,2026-01-17,100.00,0.00,GBP
INV-1032,Alder Trading,2026-01-04,2026-01-18,30.00,0.00,GBP
INV-1033,Alder Ltd,2026-01-05,2026-01-19,7.00,7.00,GBP
"""
BANK = """Date,Description,Amount,Balance
2026-01-10,ALDER LTD INV-1031,100.00,100.00
2026-01-11,ALDER TRADING INV-1032,35.00,135.00
2026-01-12,RENT,-50.00,85.00
2026-01-13,DIRECTORS LOAN,500.00,585.00
2026-01-31,J SMITH,9.00,594.00
2026-04-30,RENT,-50.00,544.00
"""
STRIPE = """balance_transaction_id,created,currency,gross,fee,net,reporting_category,description,source_id,customer_id
txn_1,2026-01-12 10:00:00,gbp,7.00,0,7.00,charge,Invoice INV-1033,ch_1,cus_1
"""
BOTH = ["C1,,Alder Ltd,North", "C2,,Alder Trading,South"]


def firm(*decisions, customers=(), **sources):
    root = Path("books")
    if customers:
        workspace(
            root,
            customers=customers,
            orders=[],
            fx_rates=None,
            payments="payment_id,order_id,amount,currency,status,date\n",
        )
    (root / "sources").mkdir(parents=True)
    (root / "tieout.toml").write_text(SETTINGS)
    for name, text in ({"invoices": INVOICES, "bank": BANK} | sources).items():
        (root / f"sources/{name}.csv").write_text(text)
    rows = "".join(f"{decision},Ann,Asked\n" for decision in decisions)
    (root / "decisions.csv").write_text(f"key,decision,to,by,reason\n{rows}")
    return root


def sheet(path, name):
    return map(tuple, CalamineWorkbook.from_path(path).get_sheet_by_name(name).to_python())


def revenue(result):
    rows = csv_rows(result.output_dir / "customers.csv")
    return {row["canonical_customer_id"]: row["net_revenue_gbp"] for row in rows}


@pytest.mark.parametrize(
    ("customers", "other", "right"),
    [
        (BOTH, "C2", "C1"),
        (BOTH, "C2", "Alder Ltd"),
        (BOTH, "Alder Trading", "C1"),
        (BOTH, "ALDER TRADING", "Alder Limited"),
        (BOTH[:1], "Alder Ltd", "Alder Trading"),
    ],
)
def test_a_customer_has_one_row_however_a_decision_names_it(customers, other, right):
    result = tieout.close(firm(f"{other},same customer,{right}", customers=customers), period="2026-01")
    assert revenue(result) == {"C1": "130.00"}
    assert "missing_canonical" not in [row["kind"] for row in csv_rows(result.output_dir / "exceptions.csv")]


@pytest.mark.parametrize(("customers", "ids"), [(BOTH, ["C1", "C2"]), ((), ["Alder Ltd", "Alder Trading"])])
def test_a_processors_customer_joins_the_one_that_a_decision_names(customers, ids):
    root = firm("cus_1,same customer,alder limited", customers=customers, stripe=STRIPE)
    assert revenue(tieout.close(root, period="2026-01")) == dict(zip(ids, ["107.00", "30.00"], strict=True))


def test_each_bank_line_is_listed_with_what_it_was_taken_for():
    folder = tieout.close(firm("DIRECTORS LOAN,post to,Loans"), period="2026-01", xlsx=True).output_dir
    _, *rows = sheet(folder / "close.xlsx", "Bank lines")
    assert [row[2:] for row in rows] == [
        ("ALDER LTD INV-1031", 100, "GBP", "Receipt for INV-1031", "bank.csv:2"),
        ("ALDER TRADING INV-1032", 35, "GBP", "Not allocated; Receipt for INV-1032", "bank.csv:3"),
        ("RENT", -50, "GBP", "Other bank line", "bank.csv:4"),
        ("DIRECTORS LOAN", 500, "GBP", "Posted to Loans by decision", "bank.csv:5"),
        ("J SMITH", 9, "GBP", "Not allocated", "bank.csv:6"),
    ]
    assert "Posted to Loans by decision" in (folder / "close.html").read_text(encoding="utf-8")
    with duckdb.connect() as saved:
        saved.read_parquet(str(folder / "movements.parquet")).create_view("saved_movements")
        saved.read_parquet(str(folder / "postings.parquet")).create_view("posting_pairs")
        found = saved.sql(f"select taken_for from ({BANK_LINES}) order by {BANK_LINE_ORDER}").fetchall()
    assert found == [(row[5],) for row in rows]


def test_the_debtors_save_as_their_own_file(open_page):
    more = "".join(f"INV-20{n},=Client {n},2026-01-05,2026-01-19,{n}.00,{n}.00,GBP\n" for n in range(1, 7))
    folder = tieout.close(firm(invoices=INVOICES + more), period="2026-01").output_dir
    page = open_page(folder / "close.html")

    def saved():
        with page.expect_download() as download:
            page.locator("#debtors").get_by_role("button", name="Save").first.click()
        text = download.value.path().read_text(encoding="utf-8-sig")
        return download.value.suggested_filename, list(csv.reader(text.splitlines()))

    header, *rows = csv.reader((folder / "aged_debtors.csv").read_text(encoding="utf-8").splitlines())
    assert saved() == ("aged_debtors.csv", [header, *rows])
    page.locator("#debtors").get_by_role("searchbox").fill("client 3")
    remark = ["Filtered by “client 3”: 1 of 7 rows. All are in aged_debtors.csv."]
    assert saved() == ("aged_debtors (part).csv", [header, *(row for row in rows if row[1] == "INV-203"), remark])


def test_a_month_with_no_sales_is_shown():
    folder = tieout.close(firm(), period="2026-04", xlsx=True).output_dir
    _, *rows = sheet(folder / "close.xlsx", "Months")
    assert [(row[0], row[4]) for row in rows] == [("2026-01", 130), ("2026-02", 0), ("2026-03", 0), ("2026-04", 0)]
