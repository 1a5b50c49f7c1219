"""A balance that a person states stands alone, at the end of its day."""

from datetime import date
from pathlib import Path

from bank_support import IBAN, read, refusal
from statements import write_camt

HEADER = "account,date,currency,balance\n"


def test_each_balance_is_stated_once_for_the_account_that_it_names():
    write_camt("a.xml", IBAN, "EUR", 0, [], date(2024, 9, 1), date(2024, 9, 30))
    spaced = "Account;Date;Currency;Balance;Note\nDE02 1203 0000 0000 2020 51;31.10.2024;eur;1.234,50;by phone\n"
    found = read(Path("a.xml"), spaced, f"{HEADER}{IBAN},2024-10-31,EUR,1234.5\n")
    assert found.balances[1:] == [(None, "1234.50")]
    assert (found.statements[1].account, found.statements[1].closing[1:]) == (IBAN, (date(2024, 10, 31), 2))
    assert not found.warnings


def test_an_account_with_no_download_is_pointed_out():
    assert read(HEADER + "strpie,2024-10-31,EUR,5\n").warnings == [
        "1.txt states a balance for 'strpie', of which there is no download. Add one, or correct the name."
    ]


def test_two_figures_for_one_day_and_blank_cells_are_refused():
    message = refusal(HEADER + "stripe,2024-10-31,EUR,5\nstripe,2024-10-31,EUR,6\n")
    assert message.startswith("1.txt:3: the balance of 'stripe' on 2024-10-31 is 6.00 here, but 5.00 at 1.txt:2")
    assert refusal(HEADER + "stripe,2024-10-31,EUR,\n").startswith("1.txt:2: column balance: is blank")
    assert "as Stated balances it lacks currency" in refusal("account,date,balance\nstripe,2024-10-31,5\n")
