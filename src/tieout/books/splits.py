"""Tax and gift cards: what the steps in `sql/splits` need, and the tax return that their postings give."""

from decimal import Decimal
from typing import NamedTuple

from tieout.books.runner import Runner
from tieout.books.signed import SignedBooks, columns_of
from tieout.engines.sql import literal
from tieout.model.relations import TAX_LINES
from tieout.settings import CloseSettings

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

TERMS = columns_of(
    "order_id stated_by currency country", "total tax cards discount_on_cards", tax_lines=TAX_LINES, line_count="bigint"
)
"""The same, of `known_terms.sql`."""

_ENTRIES = columns_of("kind account id sale_id currency file", "amount value", rate=_RATE, day="date", line="bigint")
_OF_SIGNED_CLOSES = {
    "signed_splits": SPLITS,
    "signed_terms": TERMS | {"nth": "integer"},
    "put_away_entries": _ENTRIES,
    "renamed_entries": columns_of("kind account id account_today id_today", ""),
}
_READ_BY_OTHER_STEPS = {
    "splits": SPLITS | {"cash_role": "varchar"},
    "unposted_splits": SPLITS | columns_of("", "signed_value", is_prior="boolean"),
    "entries_to_split": _ENTRIES | {"order_id": "varchar"},
    "split_changes": SPLITS | {"sign": "integer"},
    "known_terms": TERMS | {"is_new": "boolean"},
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


def prepare_splits(runner: Runner, signed: SignedBooks, settings: CloseSettings) -> None:
    """A firm with no tax on its takings and no gift cards is spared all the steps."""
    if not any(runner.engine.rows(f"{_IN_TODAYS_FILES} {_IN_SIGNED_CLOSES * signed.is_followed} limit 1")):
        for name, columns in _READ_BY_OTHER_STEPS.items():
            runner.provide_nothing(name, columns)
        return
    words = ", ".join(literal(word.lower()) for word in settings.gift_cards)
    runner.values["gift_card_words"] = f"cast([{words}] as varchar[])"
    runner.engine.execute(_MACROS)
    for name, columns in () if signed.is_followed else _OF_SIGNED_CLOSES.items():
        runner.provide_nothing(name, columns)


def read_tax_return(runner: Runner) -> list[TaxBand]:
    return list(map(TaxBand._make, runner.engine.rows(runner.query("tax_return"))))
