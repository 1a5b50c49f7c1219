"""The tax return that the postings give, and what to say of the tax and the gift cards in it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.books.runner import Runner
from tieout.books.views import AccountBalance
from tieout.money import Currency, amount_in, total
from tieout.outputs.model import counted


class TaxBand(NamedTuple):
    """A row of `tax_return`. A figure is None where a posting in it has no value."""

    country: str | None
    rate: Decimal | None  # A percentage. None where no file states any tax.
    net: Decimal | None
    tax: Decimal | None


def read_tax_return(runner: Runner) -> list[TaxBand]:
    return list(map(TaxBand._make, runner.engine.rows(runner.query("tax_return"))))


def notes_on_splits(
    runner: Runner, tax_return: Sequence[TaxBand], balances: Sequence[AccountBalance], currency: Currency
) -> Iterator[str]:
    if not_split := total(band.net for band in tax_return if band.rate is None and band.net):
        yield (
            f"No file states the tax on {amount_in(not_split, currency.code)} of sales, less their refunds and "
            "chargebacks. They are not split, and may still have tax in them."
        )
    for balance in balances:
        if balance.role.name == "gift_cards" and balance.closing and balance.closing > 0:
            yield (
                f"Gift cards end {amount_in(balance.closing, currency.code)} in debit: more was spent than the files "
                "show to have been sold. Your ledger should have the cards that were sold earlier or issued by hand."
            )
    runner.build("assumed_refunds")
    order, count, value = runner.engine.one_row("select min(order_id), count(*), sum(value) from assumed_refunds")
    if count:
        yield (
            f"{amount_in(value, currency.code)} went back on {counted(count, 'order')} with both goods and gift cards, "
            f"such as {order}. No export says for which, so it is taken to be the goods, unless it is the cards' price."
        )
