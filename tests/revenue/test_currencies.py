"""Withdrawn currencies, and amounts in minor units."""

from decimal import Decimal

import pytest
from support import ledger, run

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
    result = run(payments=[f"P1,O1,{written},{currency},captured"], fx_rates=[f"{currency},0.5"], toml=toml)
    assert ledger(result, "amount, currency") == [(Decimal(amount), currency)]
