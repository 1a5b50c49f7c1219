"""Every figure opens to rows that add up to it, and search and saving give what the page shows."""

import io
import re
import shutil
import zipfile
from decimal import Decimal
from pathlib import Path

import pytest
import xlsxwriter
from closes import books, charge, payout
from python_calamine import CalamineWorkbook
from reviewing import BANK, JANUARY, links_in, reviewing, small_firm, words_of

import tieout

pytestmark = pytest.mark.slow

CASES = Path(__file__).parents[1] / "cases"


def amount(text):
    return Decimal(text.split()[0].replace(",", ""))


def totals_of(response):
    """In any direction: a table shows money as its account has it, and a figure may show its size."""
    return {abs(amount(total)) for total in re.findall(r": <strong>(.*?)</strong>", response.text)} or {0}


@pytest.mark.parametrize("firm", ["shop", "demo"])
def test_each_figure_opens_to_rows_that_add_up_to_it(firm, cli):
    if firm == "demo":
        cli("demo", "books")
    else:
        shutil.copytree(CASES / firm, "books")
    month = "/months/2026-03" if firm == "demo" else "/months/2024-10"
    with reviewing("books") as review:
        links = [link for page in ("", "/journal") for link in links_in(review.get(month + page), "/tables/")]
        links += links_in(review.get(f"{month}/tables/customers", sort="-8"), "/tables/")[:12]
        figures = [(address, words) for address, words in links if re.fullmatch(r"-?[0-9,]+\.[0-9]{2}", words)]
        assert len(figures) > 70
        wrong = [link for link in figures if abs(amount(link[1])) not in totals_of(review.get(link[0]))]
    assert wrong == []


def test_a_long_payout_opens_to_its_last_row_and_that_to_its_line():
    charges = [charge(number, "01-03", f"{number}.00", payout="po_1") for number in range(1, 251)]
    with reviewing(books([*charges, payout("po_1", "01-06", "31375.00")])) as review:
        (address, _), *_ = links_in(review.get(f"{JANUARY}/tables/payouts"), "payout=po_1")
        pages = [review.get(f"{address}&sort=4&page={page}") for page in (1, 2, 3, 4)]
        assert all("250 rows Amount: 31,375.00 EUR" in words_of(page) for page in pages)
        lines = [at for page in pages for _, at in links_in(page, "/source")]
        assert lines == [f"stripe.csv:{line}" for line in range(2, 252)]
        assert "txn_250" in words_of(review.get(f"{JANUARY}/source", at=lines[-1]))
        assert review.get(f"{address}&save=csv").text.count("\n") == 251
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(review.get(f"{address}&save=xlsx").content))
        assert sum(row[3] for row in sheet.get_sheet_by_index(0).to_python()[1:]) == 31375


def test_search_finds_what_was_typed():
    with reviewing(small_firm()) as review:

        def found(sought):
            return re.findall(r"<h2>([A-Za-z ]+): (\d+)</h2>", review.get(f"{JANUARY}/search", q=sought).text)

        for sought in "muller & sohne", "MÜLLER", "inv-1003", "1003", "450", "€450.00", "450.00 EUR":
            assert ("Open invoices", "1") in found(sought), sought
        for sought in "northstar  treasury", "1,200.00", "bank.csv:4":
            assert ("Bank lines", "1") in found(sought), sought
        assert ("Payouts", "1") in found("po_2")
        for sought in "on hold", "treasury northstar", "4.5", "%", "n.rthstar", "' or 1=1 --", "\0", "(", "\\":
            assert found(sought) == ([] if sought != "(" else [("Exceptions", "4")]), sought


def test_a_table_saves_as_the_file_that_the_command_writes():
    written = tieout.close(small_firm(), period="2025-01", output_dir="elsewhere").output_dir
    with reviewing("books") as review:
        for table, file in ("debtors", "aged_debtors"), ("journal", "journal"), ("exceptions", "exceptions"):
            assert review.get(f"{JANUARY}/tables/{table}", save="csv").content == (written / f"{file}.csv").read_bytes()
        header, *rows = (written / "aged_debtors.csv").read_text(encoding="utf-8").splitlines()
        some = review.get(f"{JANUARY}/tables/debtors", save="csv", q="dawson").content.decode().splitlines()
        assert some == [header, *(row for row in rows if "Dawson" in row)]
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(review.get(f"{JANUARY}/files/close.xlsx").content))
        assert "Checklist" in workbook.sheet_names


def as_workbook(path):
    with xlsxwriter.Workbook(path.with_suffix(".xlsx")) as workbook:
        sheet = workbook.add_worksheet("Lines")
        for number, line in enumerate(BANK):
            sheet.write_row(number, 0, line.split(","))


def as_zip(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.writestr("one/bank.csv", "\n".join(BANK))
        archive.writestr("one/balances.csv", "account,date,currency,balance\nstripe,2025-01-31,EUR,0.00")


def as_unicode_text(path):
    path.with_suffix(".txt").write_text("\r\n".join(BANK).replace(",", "\t"), encoding="utf-16")


@pytest.mark.parametrize("save", [as_workbook, as_zip, as_unicode_text])
def test_a_line_is_shown_from_a_download_in_any_form(save):
    save(path := small_firm() / "sources" / "bank.csv")
    path.unlink()
    with reviewing("books") as review:
        assert "Description NORTHSTAR TREASURY Amount 1200.00" in words_of(review.get(review.exception("NORTHSTAR")))
