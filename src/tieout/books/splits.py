"""Tax and gift cards: what the steps in `sql/splits` need, and the tax return that their postings give."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.books.all_sources import AllSources
from tieout.books.runner import Runner
from tieout.books.signed import SignedBooks, columns_of
from tieout.books.views import AccountBalance
from tieout.engines.sql import literal
from tieout.errors import InputError, Problem, shown
from tieout.model.relations import AMOUNT, TAX_LINES
from tieout.money import Currency, amount_in, total
from tieout.outputs.model import counted

_RATE = "decimal(18, 12)"

SPLITS = columns_of(
    "kind account id journal sale_id order_id currency paid_by role country file",
    "entry_amount entry_value amount value taxable",
    tax_rate="decimal(9, 4)",
    rate=_RATE,
    day="date",
    line="bigint",
)
"""The columns of `splits.sql` that a signed close keeps."""

TERMS = {
    "order_id": "varchar", "stated_by": "varchar", "total": AMOUNT, "currency": "varchar", "tax": AMOUNT,
    "country": "varchar", "tax_lines": TAX_LINES, "cards": AMOUNT, "discount_on_cards": AMOUNT, "line_count": "bigint",
}  # fmt: skip
"""The columns of `known_terms.sql`, in its order."""

_ENTRIES = columns_of("kind account id sale_id currency file", "amount value", rate=_RATE, day="date", line="bigint")
_UNPOSTED = SPLITS | columns_of("", "signed_value", is_prior="boolean")
_OF_SIGNED_CLOSES = {
    "signed_splits": SPLITS,
    "signed_terms": TERMS | {"nth": "integer"},
    "put_away_entries": _ENTRIES,
    "renamed_entries": columns_of("kind account id account_today id_today", ""),
}
_READ_BY_OTHER_STEPS = {
    "splits": SPLITS | {"cash_role": "varchar"},
    "unposted_splits": _UNPOSTED,
    "entries_to_split": _ENTRIES | {"order_id": "varchar"},
    "withheld_bands": columns_of("kind account id country", "tax_rate"),
    "assumed_refunds": columns_of("order_id", "value"),
    "split_changes": SPLITS | {"sign": "integer"},
    "new_terms": TERMS,
}
_IN_TODAYS_FILES = """
select 1 from source_orders where tax is not null or lines is not null
union all select 1 from shop_rows where is_gift_card
union all select 1 from source_entries where tax <> 0 or kind = 'withheld_tax'
"""
_IN_SIGNED_CLOSES = """
union all select 1 from signed_terms
union all select 1 from signed_splits
union all select 1 from movements_without_books where tax_value <> 0
"""
_MACROS = """
create macro part_of(whole_part, paid, total, is_own_currency, places) as sign(paid)
    * if(is_own_currency, share(paid, total, whole_part, places), share(paid, total, whole_part));
create macro value_of_part(part, amount, value, rate, places) as case
    when rounded_product(amount, rate, places) = value then rounded_product(cast(part as decimal(18, 4)), rate, places)
    else sign(part) * share(part, abs(amount), abs(value), places)
end
"""
"""`part_of` is as much of a sale's part as `paid` is of its `total`. `value_of_part` converts at the entry's rate, or
in proportion where the entry has its value from another currency than its account's."""


class TaxBand(NamedTuple):
    """A row of `tax_return`. A figure is None where a posting in it has no value."""

    country: str | None
    rate: Decimal | None  # A percentage. None where no file states any tax.
    net: Decimal | None
    tax: Decimal | None


def prepare_splits(sources: AllSources, signed: SignedBooks) -> None:
    """A firm with no tax on its takings and no gift cards is spared all the steps."""
    runner, engine = sources.runner, sources.intake.engine
    if not any(engine.rows(f"{_IN_TODAYS_FILES} {_IN_SIGNED_CLOSES * signed.is_followed} limit 1")):
        for name, columns in _READ_BY_OTHER_STEPS.items():
            runner.provide_nothing(name, columns)
        return
    runner.values["gift_card_pattern"] = literal(_pattern_of(sources.space.settings.close.gift_cards))
    engine.execute(_MACROS)
    if not signed.is_followed:
        for name, columns in (_OF_SIGNED_CLOSES | {"unposted_splits": _UNPOSTED}).items():
            runner.provide_nothing(name, columns)
    _refuse_splits_without_rate(runner, sources.rates.how_to_add_a_rate)


def _pattern_of(names: Sequence[str]) -> str:
    """Any of them, with any space or a hyphen between its words, or nothing. With no names, it matches nothing."""
    return "|".join(r"[\pZ-]*".join(map(re.escape, name.split())) for name in names) or r"\b\B"


def _refuse_splits_without_rate(runner: Runner, remedy: str) -> None:
    """What a shop's own row carries is revenue too, though it is no cash."""
    runner.build("splits")
    lacking = f"splits where value is null and amount <> 0 and day > {runner.values['chain_eve']} order by file, line"
    rows, more = runner.engine.first_rows(f"select distinct file, line, currency, day from {lacking}")
    problems = [
        Problem(f"{file}:{line}", f"no rate for {shown(currency)} on {day}, which its tax or gift card needs", remedy)
        for file, line, currency, day in rows
    ]
    if problems:
        raise InputError(*problems, more=more)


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
