"""The pages as a controller uses them: in Chromium, on a phone, and on paper."""

import io
import re
import shlex
from decimal import Decimal

import pytest
from pypdf import PdfReader
from support import CASES, csv_rows, workspace

import tieout

pytestmark = pytest.mark.xdist_group("pages")  # So that each run below is made once.

SETTINGS = '[company]\nname = "Ash & Oak Ltd"\n'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return tieout.close(CASES / "shop", period="2024-10", output_dir=tmp_path_factory.mktemp("shop")).output_dir


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """More customers than a page holds. The largest refund is to one that is far down the list, and one is negative."""
    numbers = range(1, 1201)
    root = workspace(
        tmp_path_factory.mktemp("report"),
        SETTINGS,
        customers=["B,,Bergström & Söner,West", "N,,Negative,West", *(f"C{n},,Customer {n},East" for n in numbers)],
        orders=["OB,B,paid", "ON,N,paid", "OX,B,cancelled", "OY,B,cancelled", *(f"O{n},C{n},paid" for n in numbers)],
        payments="payment_id,order_id,amount,currency,status,date\n"
        "PB,OB,52756.55,USD,captured,2024-11-03\nPN,ON,1,USD,captured,2024-10-03\n"
        "PX,OX,70,USD,captured,2024-10-04\nPY,OY,30,USD,captured,2024-10-04\n"
        + "".join(f"P{n},O{n},{90_000 if n == 7 else n},USD,captured,2024-10-15\n" for n in numbers),
        refunds="refund_id,order_id,refund_amount,currency,date\n"
        "R7,O7,89900,USD,2024-10-20\nRN,ON,80000,USD,2024-10-20\nRX,OX,70,USD,2024-10-05\n",
    )
    return tieout.reconcile(root, period="2024-Q4").output_dir


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True, level=2))


def column(table, heading):
    """The cells that are on show."""
    at = table.locator("tr.headings th").all_inner_texts().index(heading) + 1
    return table.locator(f"div > table > tbody > tr:not(.detail):visible > td:nth-child({at})").all_inner_texts()


def opened(table, name):
    table.get_by_role("button", name=name, exact=True).click()
    return " ".join(table.locator("tr.detail").last.inner_text().split())


def sheets(page):
    return [" ".join(sheet.extract_text().split()) for sheet in PdfReader(io.BytesIO(page.pdf())).pages]


def test_a_customer_opens_to_its_rows_and_to_a_command_that_works(report, open_page, cli):
    customers = section(open_page(report / "report.html"), "Customers")
    assert re.search(r"Payment PB OB 2024-11-03 52,756.55 USD .* payments.csv:2", opened(customers, "B"))
    _, *arguments = shlex.split(customers.locator("tr.detail code").inner_text())
    assert "Bergström & Söner" in cli(*arguments).stdout


def test_a_payout_opens_to_payments_that_add_up_to_it(shop, open_page):
    payouts = section(open_page(shop / "close.html"), "Payouts")
    text = opened(payouts, "po_wRP0UHNZAqH4NoPXPWdV61Rd")
    assert "txn_uLYkAyt3fC1k6EidIHJHo3Xz Payment 2024-10-05" in text
    assert "Itemized_balance_change_1.csv:91" in text
    assert "In all 212.09 EUR" in text


def test_each_exception_has_one_row_with_advice_that_fits_largest_first(report, open_page):
    exceptions = section(open_page(report / "report.html"), "Exceptions")
    orders, advice = column(exceptions, "Order"), column(exceptions, "What to do")
    assert sorted(filter(None, orders)) == ["ON", "OX", "OY"]
    assert "refund it" in advice[orders.index("OY")].lower()
    assert "refund it" not in advice[orders.index("OX")].lower()  # That one was refunded in full.
    assert column(exceptions, "Customer")[orders.index("OY")] == "Bergström & Söner (B)"
    sizes = [abs(Decimal(size.replace(",", ""))) for size in column(exceptions, "At stake, USD")]
    assert sizes == sorted(sizes, reverse=True)


def test_a_month_gives_its_change_and_who_moved_it(report, open_page):
    months = section(open_page(report / "report.html"), "Revenue by month")
    october = sum(range(1, 1201)) - 7 + 100 + 1 - 80_000
    assert column(months, "Net")[:2] == [f"{october:,}.00", "52,756.55"]
    assert column(months, "Change")[1] == f"{Decimal('52756.55') - october:,}"
    assert "B Bergström & Söner 0.00 52,756.55 52,756.55" in opened(months, "2024-11")


@pytest.mark.parametrize("sought", ["bergstrom", "52756.55", "52,756.55", "SONER west"])
def test_search_finds_what_a_person_types_and_adds_it_up(report, open_page, sought):
    customers = section(open_page(report / "report.html"), "Customers")
    customers.get_by_role("searchbox").fill(sought)
    assert column(customers, "Customer") == ["B"]
    said = customers.get_by_role("status").inner_text()
    assert "1 of this page's 1,000 rows" in said
    assert "Net 52,756.55" in said
    assert "the 202 rows that this page lacks: look in customer_metrics.csv" in said


def test_a_cut_table_still_has_both_ends_of_each_figure(report, open_page):
    customers = section(open_page(report / "report.html"), "Customers")
    first = customers.locator("tbody tr").first.locator("td").first
    assert first.inner_text() == "B"  # Not the negative one, though that is larger.
    customers.get_by_role("button", name="Net", exact=True).click()
    assert first.inner_text() == "N"
    customers.get_by_role("button", name="Refunds", exact=True).click(click_count=2)
    assert first.inner_text() == "C7"
    assert "the first 25 are those of all 1,202 rows" in customers.get_by_role("status").inner_text()


def test_a_saved_or_copied_table_is_what_is_shown_and_says_when_it_is_a_part(report, open_page):
    page = open_page(report / "report.html")
    customers = section(page, "Customers")
    customers.get_by_role("searchbox").fill("bergstrom")
    with page.expect_download() as download:
        customers.get_by_role("button", name="Save").click()
    assert download.value.suggested_filename == "Customers (part).csv"
    row, remark = csv_rows(download.value.path())
    assert (row["Name"], row["Net"]) == ("Bergström & Söner", "52756.55")
    assert next(iter(remark.values())).startswith("Filtered by “bergstrom”: 1 of 1,202 rows")
    page.evaluate("addEventListener('copy', (event) => { window.copied = event.clipboardData.getData('text/plain') })")
    customers.get_by_role("button", name="Copy", exact=True).click()
    assert "B\tBergström & Söner\tWest\t1\t52756.55" in page.evaluate("window.copied")


def test_a_bridge_cannot_be_sorted_or_searched(shop, report, open_page):
    for path, title in (shop / "close.html", "Journal"), (report / "report.html", "Tie-out of payments"):
        table = section(open_page(path), title)
        before = table.inner_text()
        table.locator("tr.headings th").last.click()
        assert (table.inner_text(), table.get_by_role("searchbox").count()) == (before, 0)


def test_each_printed_sheet_says_whose_it_is_and_repeats_its_headings(report, open_page):
    page = open_page(report / "report.html")
    section(page, "Customers").get_by_role("searchbox").fill("Customer 11")
    page.keyboard.press("Enter")  # For those that start so.
    printed = sheets(page)
    for sheet in printed:
        assert re.search(r"Ash & Oak Ltd .* 2024-10-01 to 2024-12-31", sheet)
        assert re.search(r"Run of \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC", sheet)
    with_customers = [sheet for sheet in printed if re.search(r"C11\d\d Customer 11\d\d East", sheet)]
    assert len(with_customers) > 1
    for sheet in with_customers:
        assert "Customer Name Region Orders Gross" in sheet
        assert "Filtered by “Customer 11”" in sheet


def test_a_printed_draft_says_on_each_sheet_that_it_is_not_signed(shop, open_page):
    printed = sheets(open_page(shop / "close.html"))
    assert len(printed) > 1
    assert all("Nordlicht Versand GmbH" in sheet and "Not signed" in sheet for sheet in printed)


def test_on_a_phone_a_name_and_its_amount_are_on_screen_together(shop, report, open_page):
    for path, name, amount in (report / "report.html", "Bergström & Söner", "52,756.55"), (shop / "close.html", "", ""):
        page = open_page(path)
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        cells = section(page, "Customers").locator("tbody tr").first.locator("td:visible")
        assert {name, amount} - {""} <= set(cells.all_inner_texts())
        assert all(cell.bounding_box()["x"] + cell.bounding_box()["width"] <= 375 for cell in cells.all())


def test_search_finds_whole_words_and_offers_those_that_start_so(report, open_page):
    customers = section(open_page(report / "report.html"), "Customers")
    box = customers.get_by_role("searchbox")
    for sought, found in ("Customer 1100", ["C1100"]), ("strom", []), ("er 1100", []), ("(", []), ("berg", []):
        box.fill(sought)
        assert column(customers, "Customer") == found
    customers.get_by_role("button", name="Show 1 row with a word that starts so").click()
    assert column(customers, "Customer") == ["B"]
    box.fill("55")
    assert "B" not in column(customers, "Customer")  # It has 52,756.55.


def test_search_finds_an_id_among_a_rows_details_and_opens_the_row(report, open_page):
    customers = section(open_page(report / "report.html"), "Customers")
    customers.get_by_role("searchbox").fill("pb")
    assert column(customers, "Customer") == ["B"]
    assert "PB" in customers.locator("tr.detail").inner_text()
    customers.get_by_role("searchbox").fill("")
    assert customers.locator("tr.detail").count() == 0


def test_on_a_phone_each_status_shows_and_each_column_sorts(shop, open_page):
    page = open_page(shop / "close.html")
    page.set_viewport_size({"width": 375, "height": 700})
    for row in page.locator("section > div > table > tbody > tr:has(> td > b)").all():
        assert set(row.locator("b:visible").all_inner_texts()) == set(row.locator("b").all_text_contents())
    customers = section(page, "Customers")
    assert customers.get_by_role("option").count() == 1 + 2 * customers.locator("th").count()
    customers.get_by_role("combobox").select_option(label="Refunds, highest first")
    refunds = [Decimal(text) for text in customers.locator("tbody td:nth-child(6)").all_text_contents()]
    assert refunds == sorted(refunds, reverse=True)
    assert refunds[0] > 0


def test_the_focus_never_hides_under_the_headings(report, open_page):
    page = open_page(report / "report.html")
    customers = section(page, "Customers")
    customers.locator(".opener").nth(60).focus()
    for _ in range(45):
        page.keyboard.press("Shift+Tab")
        headings, focused = customers.locator(".headings").bounding_box(), page.locator(":focus").bounding_box()
        assert focused["y"] >= headings["y"] + headings["height"]
