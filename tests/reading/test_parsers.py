from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.reading.amounts import read_amount, to_four_places
from tieout.reading.dates import read_date


@pytest.mark.parametrize(
    ("text", "by_point", "by_comma"),
    [
        ("1,234.50", "1234.5", None),
        ("1.234,50", None, "1234.5"),
        ("1\u202f234,50", None, "1234.5"),
        ("1’234.50", "1234.5", None),
        ("1,23,456.50", "123456.5", None),
        ("1,234", "1234", "1.234"),
        ("0,234", None, "0.234"),
        ("1234,567", None, "1234.567"),
        ("1.234.567", None, "1234567"),
        ("-$12.00", "-12", None),
        ("$(12.00)", "-12", None),
        ("−12,00 €", None, "-12"),
        ("－１，０３４．５０", "-1034.50", None),
        ("kr. 12", "12", "12"),
        ("$ -", "0", "0"),
        ("$.5", "0.5", None),
        ("1,5E+03", None, "1500"),
    ],
)
def test_an_amounts_two_readings(text, by_point, by_comma):
    readings = read_amount(text).readings
    assert (readings.get("."), readings.get(",")) == tuple(each and Decimal(each) for each in (by_point, by_comma))


@pytest.mark.parametrize(
    "text",
    [
        *("", "-", "--5", "-5-", "(-5)", "(5", "1,23,4", "12 34", "1,234 567", "1.2.3", "5%", "5k", "1e", "E5", "0x10"),
        *("١٢", "²", "$5€", "$-$5", "12.00 CR", "Infinity", "1\n2", "2024-01-05"),
    ],
)
def test_what_is_no_amount(text):
    assert read_amount(text).readings == {}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("19.989999999999998", "19.99"),
        ("5.551115123125783E-17", "0"),
        ("1.50000000", "1.5"),
        ("1.00000000001", None),
        ("33.333333333333336", None),
        ("1234567890.123456", None),
        ("99999999999999.99999999", None),
    ],
)
def test_only_a_floats_noise_is_rounded_away(text, kept):
    assert to_four_places(Decimal(text)) == (kept and Decimal(kept))


@given(st.decimals(-(10**13), 10**13, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_written_amount_reads_back(value, marks):
    text = f"{value:,f}".translate(str.maketrans(",.", marks))
    assert read_amount(text).readings == {marks[1]: value}


@given(st.text("0123456789.,-+()eE $€'/:TZ", max_size=14) | st.text(max_size=8))
def test_no_text_breaks_a_parser(text):
    assert all((to_four_places(value) or 0) < 10**14 for value in read_amount(text).readings.values())
    assert all(1900 <= moment.year < 2200 for moment in read_date(text).values())


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("5. März 2024", "2024-03-05"),
        ("05-MRZ-24", "2024-03-05"),
        ("1er août 2024", "2024-08-01"),
        ("5 juil. 2024", "2024-07-05"),
        ("5 mei 2024", "2024-05-05"),
        ("5 de septiembre de 2024", "2024-09-05"),
        ("5 dic 2024 14:30", "2024-12-05"),
        ("5 gen 2024", "2024-01-05"),
        ("5 jui 2024", None),  # June or July.
        ("5 uni 2024", None),
    ],
)
def test_a_month_may_be_named_in_other_languages(text, day):
    assert {str(moment.date()) for moment in read_date(text).values()} == ({day} if day else set())
