"""A bank line keeps its id, and so its decisions, whatever is downloaded later."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from bank_support import IBAN, read
from statements import WRITERS, Line

ZED, HMRC, MOSS = "FASTER PAYMENT ZED", "FASTER PAYMENT HMRC", "FASTER PAYMENT MOSS"


def download(*payers, goes_on=False):
    """Lines of one day and amount."""
    rows = [f"2024-10-31,{payer},600.00,{600 * count}.00\n" for count, payer in enumerate(payers, 1)]
    last = [f"2024-11-29,Fee,-5.00,{600 * len(payers) - 5}.00\n"] if goes_on else []
    return "".join(["Date,Description,Amount,Balance\n2024-10-01,Fee,-5.00,0.00\n", *rows, *last])


def ids(found):
    return {row.text: row.id for row in found.rows if row.amount == "600.00"}


@pytest.mark.parametrize("other", [HMRC, "BACS HMRC", "FASTER PAYMENT ZULU"])
def test_a_like_line_in_a_longer_download_takes_no_id_in_either_order_of_the_files(other):
    files = download(ZED), download(ZED, other, goes_on=True)
    before = read(files[0])
    for order in files, files[::-1]:
        assert ids(read(*order, decided=before.rows))[ZED] == ids(before)[ZED]


def test_each_of_three_downloads_keeps_the_ids_of_those_before_though_all_are_decided():
    files = download(ZED), download(ZED, HMRC), download(ZED, HMRC, MOSS, goes_on=True)
    second = read(*files[:2], decided=read(files[0]).rows)
    third = read(*files, decided=second.rows)
    assert ids(second).items() < ids(third).items()
    assert ids(read(*files, decided=third.rows)) == ids(third)


@pytest.mark.parametrize(
    ("other", "endings"), [(HMRC, {ZED: "~2", HMRC: ""}), ("BACS HMRC", {ZED: "_fasterpa", "BACS HMRC": "_bacshmrc"})]
)
def test_ids_that_the_first_release_gave_to_both_lines_stay_where_they_were_stored(other, endings):
    longer = download(ZED, other, goes_on=True)
    released = {text: f"2024-10-31_EUR_600.00{ending}" for text, ending in endings.items()}
    assert ids(read(download(ZED), longer, decided=read(longer).rows)) == ids(read(longer)) == released


def test_another_format_with_fuller_words_and_the_accounts_number_moves_no_key():
    table = download("ZED", "ALDER")
    lines = [Line(date(2024, 10, 1), Decimal(-5), "", "Fee")]
    lines += [Line(date(2024, 10, 31), Decimal(600), party, "") for party in ("A CREDIT FROM ZED", "BY ALDER")]
    WRITERS["xml"]("a.xml", IBAN, "EUR", 5, lines, date(2024, 10, 1), date(2024, 11, 30))
    before = read(table)
    after = read(table, Path("a.xml"), decided=before.rows)
    assert [row[:2] for row in after.rows] == [row[:2] for row in before.rows]
    assert set(read(table, Path("a.xml")).each("account")) == {IBAN}
