"""A signed account keeps its name, so that its balance is in the books once."""

from decimal import Decimal

import pytest
from business import write_lines
from closes import sign
from reviewing import BANK, add_line, small_firm

import tieout

pytestmark = pytest.mark.slow

PAID = [line.replace("NORTHSTAR TREASURY", "INV-1001") for line in BANK]


def banks_in_february(root):
    accounts = tieout.close(root, period="2025-02").accounts
    return {account.account: account.closing for account in accounts if account.account != "stripe"}


@pytest.mark.parametrize("account", ["bank", "stripe"])
def test_a_setting_may_not_rename_it(account):
    sign(root := small_firm(bank_csv=PAID), "2025-01")
    add_line(settings := root / "tieout.toml", f'[sources."{account}.csv"]\naccount = "Main"')
    with pytest.raises(tieout.InputError, match=f"signed as the account '{account}', and the settings now make it"):
        tieout.close(root, period="2025-02")
    settings.write_text(settings.read_text().replace("Main", account))
    assert banks_in_february(root) == {"bank": Decimal("3052.10")}


def test_nor_does_a_later_file_that_follows_on_under_a_name():
    root = small_firm(bank_csv=BANK[:8])
    add_line(root / "tieout.toml", '[sources."later*"]\naccount = "Main"')
    sign(root, "2025-01")
    write_lines(root / "sources" / "later.csv", BANK[0], *BANK[8:])
    assert banks_in_february(root) == {"bank": Decimal("3052.10")}
