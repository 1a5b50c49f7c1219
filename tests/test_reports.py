"""The pages in a browser, and the workbook in a reader."""

import re
import zipfile
from decimal import Decimal
from pathlib import Path

from python_calamine import CalamineWorkbook
from support import case, run, workspace

import tieout
from tieout.outputs import workbook
from tieout.outputs.model import Table
from tieout.outputs.text import printable

HOSTILE = ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "{{7*7}}", "</table>&amp;", "=1+1", "<r>x</r>"]


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def test_the_report_leads_with_its_figures_and_shows_hostile_text_as_text(open_page):
    names = HOSTILE * 2
    result = run(
        customers=[f"C{n},,{name},{name}" for n, name in enumerate(names)],
        orders=[f"O{n},C{n},paid" for n in range(12)],
        payments=[*(f"P{n},O{n},{3**n},USD,captured" for n in range(12)), f"{names[0]},O1,5,USD,{names[1]}"],
    )
    page = open_page(result.output_dir / "report.html")
    assert page.locator(".lead dd").first.inner_text() == "265,720.00"
    customers = section(page, "Customers")
    assert customers.locator("tbody td:nth-child(2)").all_inner_texts() == names[::-1]
    customers.get_by_role("button", name="Net").click()
    assert customers.locator("tbody td:nth-child(8)").all_inner_texts() == [f"{3**n:,}.00" for n in range(12)]
    customers.get_by_role("searchbox").fill("ONERROR")
    assert customers.locator("tbody tr:visible td:first-child").all_inner_texts() == ["C1", "C7"]
    assert page.pdf().startswith(b"%PDF")


def test_a_page_stays_small_by_showing_the_largest_rows(open_page):
    result = run(
        customers=[f"C{n},,{'<' * 2000},{'&' * 500}{n}" for n in range(3000)],
        orders=["O1,C2999,paid"],
        payments=["P,O1,5,USD,captured", *(f"{'>' * 500}{n},,{n},USD,captured" for n in range(3000))],
    )
    page = open_page(result.output_dir / "report.html")
    assert max(map(len, page.locator("td").all_text_contents())) == 901
    assert page.evaluate("Math.max(...[...document.querySelectorAll('tbody')].map((body) => body.rows.length))") == 1000
    customers = section(page, "Customers")
    assert "1,000 of 3,000 rows. All are in customer_metrics.csv" in customers.inner_text()
    assert customers.locator("tbody td").first.inner_text() == "C2999"


def test_a_page_of_large_data_is_small():
    numbers = range(30_000)
    result = run(
        customers=[f"C{n},,Customer {n},Region {n}" for n in range(3000)],
        orders=[f"O{n},C{n % 3000},{'paid' if n % 3 else 'cancelled'}" for n in numbers],
        payments=[f"P{n},O{n},{n + 1},USD,captured" for n in numbers],
    )
    assert (result.output_dir / "report.html").stat().st_size < 5_000_000


def test_the_workbook_has_real_numbers_and_text_that_stays_text():
    customers = ["007,,Zero,W", *(f"C{n},,{name},W" for n, name in enumerate(HOSTILE))]
    root = workspace(customers=customers, orders=["O1,007,paid"], payments=["1,O1,8.20,USD,captured"])
    path = tieout.reconcile(root, xlsx=True).output_dir / "reconciliation.xlsx"
    _, first, *others = CalamineWorkbook.from_path(path).get_sheet_by_name("Customers").to_python()
    assert first == ["007", "Zero", "W", 1, 8.2, 0, 0, 8.2, "silver"]
    assert [row[1] for row in others] == HOSTILE
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet2.xml")
    assert (b'state="frozen"' in sheet, b"<autoFilter" in sheet, b"<f>" in sheet) == (True, True, False)


def test_a_workbook_goes_when_the_next_run_makes_none():
    root = case("core")
    tieout.reconcile(root, xlsx=True)
    (root / "out" / "mine.txt").touch()
    tieout.reconcile(root)
    assert ((root / "out" / "reconciliation.xlsx").exists(), (root / "out" / "mine.txt").exists()) == (False, True)


def test_rows_past_a_sheets_limit_go_on_further_sheets(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 2)
    workbook.write_workbook(Path("a.xlsx"), [Table("Ledger", ["USD"], ([Decimal(n)] for n in range(4)))])
    book = CalamineWorkbook.from_path("a.xlsx")
    assert {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names} == {
        "Ledger": [["USD"], [0], [1]],
        "Ledger 2": [["USD"], [2], [3]],
    }


def test_every_mark_that_changes_the_direction_of_text_is_shown_escaped():
    marks = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
    assert printable(f"שלום{marks}") == "שלום" + ascii(marks).strip("'")


def test_a_cell_too_long_for_excel_says_that_it_was_cut(caplog):
    texts = ["x" * 32_767, "x" * 32_768, "😀" * 20_000, f"<r>{'x' * 40_000}</r>"]
    workbook.write_workbook(Path("a.xlsx"), [Table("Customers", ["Name"], [[text] for text in texts])])
    _, (whole,), *cut = CalamineWorkbook.from_path("a.xlsx").get_sheet_by_index(0).to_python()
    assert whole == texts[0]
    assert [cell[:31] for (cell,) in cut] == [f"[Cut from {len(text):,} characters] {text[:2]}" for text in texts[1:]]
    assert caplog.messages == [
        "a.xlsx: 3 cells cut to Excel's 32,767 characters, first in sheet Customers, cell A3. No figure is affected."
    ]


def test_advice_to_count_an_instalment_says_all_that_it_would_count():
    root = workspace(
        customers=["C1,,Alder,East"],
        orders=["O1,C1,paid", "O2,C1,paid", "O3,C1,paid", "O4,C1,cancelled"],
        payments=[
            *("P1,O1,10,USD,captured", "P2,O1,10,USD,captured"),
            *("P3,O2,700,USD,captured", "P4,O2,700,USD,captured", "P4,O2,700,USD,captured"),
            *("P5,O3,50,USD,captured", "P5,O3,50,USD,captured"),
            *("P6,O4,9,USD,captured", "P7,O4,9,USD,captured"),
        ],
    )
    before = tieout.reconcile(root)
    page = (before.output_dir / "report.html").read_text(encoding="utf-8")
    assert "also counts 1 duplicate on other orders" in page
    assert "The setting adds 2 payments to revenue, of 710.00 USD in all." in page
    (root / "tieout.toml").write_text('[payments]\nduplicates = "payment_id"')
    assert tieout.reconcile(root).net_revenue - before.net_revenue == 710


def test_the_empty_months_after_a_mistyped_year_are_one_row():
    rows = "P1,O1,5,USD,captured,1924-01-05\nP2,O1,6,USD,captured,2024-01-05\nP3,O1,7,USD,captured,2024-04-05\n"
    root = workspace(payments=f"payment_id,order_id,amount,currency,status,date\n{rows}")
    page = (tieout.reconcile(root).output_dir / "report.html").read_text(encoding="utf-8")
    months = re.findall(r"<tr><td[^>]*>(\d{4}-\d\d(?: to \d{4}-\d\d)?)</td>", page)
    assert months == ["1924-01", "1924-02", "1924-03 to 2023-12", "2024-01", "2024-02", "2024-03", "2024-04"]
