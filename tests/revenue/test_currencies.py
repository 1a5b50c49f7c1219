"""Withdrawn currencies, and amounts in minor units."""

from decimal import Decimal

import pytest
from support import ledger, refusal, run, workspace
from tables import read

import tieout

MINOR = "[payments]\nminor_units = true"


@pytest.mark.parametrize(
    ("written", "currency", "toml", "amount"),
    [
        ("BGN 19.50", "BGN", None, "19.50"),
        ("19.50 лв.", "BGN", None, "19.50"),
        ("19.50 kn", "HRK", None, "19.50"),
        ("DM 19.50", "DEM", None, "19.50"),
        ("1950", "BGN", MINOR, "19.50"),
        ("1950", "HRK", MINOR, "19.50"),
        ("1950", "ITL", MINOR, "1950"),
    ],
)
def test_a_withdrawn_currency_reads_like_any_other(written, currency, toml, amount):
    result = read(payments=[f"P1,O1,{written},{currency},captured"], fx_rates=[f"{currency},0.5"], toml=toml)
    assert result.rows("amount, currency") == [(Decimal(amount), currency)]


def test_decimals_on_which_processors_differ_are_flagged_until_the_settings_give_them():
    payments = ["P1,O1,500000,isk,captured", "P2,O1,9000,MGA,captured", "P3,O1,820,USD,captured"]
    tables = {"payments": payments, "fx_rates": ["ISK,0.007", "MGA,0.0002"]}
    (warning,) = read(**tables, toml=MINOR).warnings
    assert "ISK with 0 decimals (or 2), MGA with 2 decimals (or 0)" in warning
    (warning,) = read(**tables, toml="payments.minor_units = { isk = 2 }").warnings
    assert "put: minor_units = { ISK = 2, MGA = 2 }" in warning
    result = run(**tables, toml="payments.minor_units = { ISK = 2, MGA = 0 }")
    assert (ledger(result, "amount"), result.warnings) == ([(5000,), (9000,), (Decimal("8.20"),)], [])
    assert tieout.verify("books").findings == []


def test_amounts_in_major_units_raise_no_doubt_about_decimals():
    assert run(payments=["P1,O1,5000,ISK,captured"], fx_rates=["ISK,0.007"]).warnings == []


def test_a_currency_outside_the_standard_needs_its_decimals():
    tables = {"payments": ["P1,O1,700,CNH,captured"], "fx_rates": ["CNH,0.14"]}
    assert "put: minor_units = { CNH = 2 }" in refusal(**tables, toml=MINOR)
    assert run(**tables, toml="payments.minor_units = { CNH = 2 }").gross_revenue == Decimal("0.98")


@pytest.mark.parametrize("decimals", ["5", "-1", '"2"', "2.0"])
def test_decimals_are_a_whole_number_up_to_four(decimals):
    with pytest.raises(tieout.InputError, match=r"payments\.minor_units"):
        tieout.check(workspace(toml=f"payments.minor_units = {{ ISK = {decimals} }}"))
