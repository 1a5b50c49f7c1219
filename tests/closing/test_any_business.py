"""On the simulator's shops, each fault is not only refused, but found where it is and for how much."""

from dataclasses import replace
from decimal import Decimal
from itertools import count
from pathlib import Path
from random import Random

import pytest
from closes import exceptions, outcomes, payouts
from simulator.downloads import Download, fill, stated_balances
from simulator.firms import firm_of
from simulator.firms.processors import payouts_to_lose
from simulator.life import DAY, PAYPAL, STRIPE
from simulator.writers import write_workspace
from support import seeds

import tieout

pytestmark = pytest.mark.slow


class Shop:
    """A shop on Stripe and PayPal with no trouble of its own. It closes its second month, which has one statement."""

    def __init__(self, seed, statements="camt"):
        firms = map(firm_of, count(300 * seed, 3))
        self.firm = next(
            firm for firm in firms if {STRIPE, PAYPAL} <= firm.at_birth.keys() and "bank" not in firm.banks
            and not (firm.troubles or firm.foreign or firm.has_report(STRIPE))
        )  # fmt: skip
        (self.bank,), self.month, self.chance = self.firm.banks, self.firm.months[1], Random(seed)
        self.files = {file.name: file for file in stated_balances(self.firm, self.month, self.firm.start)}
        self.download("stripe.csv", STRIPE, "stripe itemized", self.firm.born, self.firm.months[-1].last)
        self.download("paypal.csv", PAYPAL, PAYPAL, self.firm.born, self.firm.months[-1].last)
        self.download("before", self.bank, "camt", self.firm.born, self.month.first - DAY)
        self.download("statement", self.bank, statements, self.month.first, self.month.last)
        self.download("after", self.bank, "camt", self.month.last + DAY, self.firm.months[-1].last)

    def download(self, name, account, layout, first, last):
        self.files[name] = fill(
            self.firm, Download(name, account, layout, first, last, self.firm.months[-1].downloaded)
        )

    def any_row(self, name, kind):
        """One that is well inside the month."""
        rows = [row for row in self.files[name].rows if row.day in self.month and 5 <= row.day.day <= 18]
        return self.chance.choice([row for row in rows if row.kind == kind])

    def change(self, name, row, *others):
        rows = [new for old in self.files[name].rows for new in (others if old == row else [old])]
        self.files[name] = replace(self.files[name], rows=tuple(rows))

    def close(self):
        write_workspace(self.firm, self.files.values(), Path("books"))
        return tieout.close("books", period=str(self.month))


@pytest.mark.parametrize("seed", seeds(2, quick=1))
@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_deleted_or_altered_row_of_stripe_is_found_in_its_payout(seed, is_deleted):
    shop = Shop(10 + seed)
    row = shop.any_row("stripe.csv", "sale")
    shop.change("stripe.csv", row, *([] if is_deleted else [replace(row, amount=row.amount - Decimal("0.01"))]))
    result = shop.close()

    difference = str(row.net if is_deleted else Decimal("0.01"))
    (in_payout,), (in_balance,) = exceptions(result, "payout_differs"), exceptions(result, "balance_differs")
    assert (in_payout["amount"], in_balance["amount"]) == (difference, difference)
    assert row.payout in in_payout["what"]
    assert outcomes(result)["Payout stripe"] == outcomes(result)[f"Balance stripe {shop.firm.currency}"] == "differs"


@pytest.mark.parametrize("seed", seeds(2, quick=1))
def test_a_deleted_row_of_paypal_is_found_at_the_next_line(seed):
    shop = Shop(20 + seed)
    lost, rows = shop.any_row("paypal.csv", "sale"), shop.files["paypal.csv"].rows
    shop.change("paypal.csv", lost)

    (found,) = exceptions(shop.close(), "balance_differs")
    assert Decimal(found["amount"]) == lost.net
    file, line = found["at"].split(":")
    export = Path("books", "sources", file).read_text(encoding="utf-8").splitlines()
    assert rows[rows.index(lost) + 1].id in export[int(line) - 1]


@pytest.mark.parametrize("layout", ["camt", "mt940", "table with account", "ofx"])
def test_an_altered_bank_line_is_found_in_its_statement(layout):
    shop = Shop(len(layout), statements=layout)
    line = shop.any_row("statement", "arrival")
    shop.change("statement", line, replace(line, amount=line.amount + 9000))
    result = shop.close()

    assert outcomes(result)[f"Balance {shop.bank} {shop.firm.currency}"] == "differs"
    assert any(row["at"].startswith("statement:") for row in exceptions(result, "balance_differs"))


@pytest.mark.parametrize("seed", seeds(2, quick=1))
def test_a_lost_statement_is_found_and_its_payouts_are_not_called_missing(seed):
    shop = Shop(30 + seed)
    lost = shop.files.pop("statement")
    result = shop.close()

    (found,) = exceptions(result, "balance_differs")
    assert Decimal(found["amount"]) == lost.closing - lost.opening
    assert f"{lost.first} to {lost.last + DAY}" in found["action"]
    assert "missing" not in {row["status"] for row in payouts(result).values()}


@pytest.mark.parametrize("seed", seeds(3, quick=2))
def test_a_payout_that_never_arrives_is_named(seed):
    shop = Shop(40 + seed)
    lost = shop.chance.choice([row for row in payouts_to_lose(shop.firm) if row.day in shop.month])
    shop.firm.rows.remove(shop.firm.arrival(lost.payout))
    shop.files |= {name: fill(shop.firm, shop.files[name]) for name in ("statement", "after")}
    result = shop.close()

    (found,) = exceptions(result)
    assert (found["kind"], Decimal(found["amount"])) == ("payout_missing", -lost.amount)
    assert [id_ for id_, row in payouts(result).items() if row["status"] == "missing"] == [lost.payout]
