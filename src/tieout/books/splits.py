"""Tax and gift cards: what the steps in `sql/splits` need. A firm that has neither runs none of them."""

import re
from collections.abc import Sequence

from tieout.books.all_sources import AllSources
from tieout.books.runner import Runner
from tieout.books.signed import SignedBooks, columns_of
from tieout.books.steps import define_macros, leave_out
from tieout.engines.sql import literal
from tieout.errors import shown
from tieout.model.relations import AMOUNT, TAX_LINES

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

_TERMS = {
    "order_id": "varchar", "stated_by": "varchar", "total": AMOUNT, "currency": "varchar", "tax": AMOUNT,
    "country": "varchar", "tax_lines": TAX_LINES, "cards": AMOUNT, "discount_on_cards": AMOUNT, "line_count": "bigint",
}  # fmt: skip
"""The columns of `known_terms.sql`, in its order."""

SIGNED_TERMS = _TERMS | {"nth": "integer"}
"""With the place in the chain of the close that kept them."""

_ENTRIES = columns_of("kind account id sale_id currency file", "amount value", rate=_RATE, day="date", line="bigint")
_UNPOSTED = SPLITS | columns_of("", "signed_value", is_prior="boolean")
_OF_SIGNED_CLOSES = {
    "signed_splits": SPLITS,
    "signed_terms": SIGNED_TERMS,
    "put_away_entries": _ENTRIES,
    "renamed_entries": columns_of("kind account id sale_id account_today id_today", ""),
}
_READ_BY_OTHER_STEPS = {
    "splits": SPLITS | {"cash_role": "varchar"},
    "unposted_splits": _UNPOSTED,
    "entries_to_split": _ENTRIES | {"order_id": "varchar"},
    "withheld_bands": columns_of("kind account id sale_id country", "tax_rate"),
    "assumed_refunds": columns_of("order_id", "value"),
    "split_changes": SPLITS | {"sign": "integer"},
    "new_terms": _TERMS,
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


def prepare_splits(sources: AllSources, signed: SignedBooks) -> None:
    runner, engine = sources.runner, sources.intake.engine
    if not any(engine.rows(f"{_IN_TODAYS_FILES} {_IN_SIGNED_CLOSES * signed.is_followed} limit 1")):
        leave_out(runner, "tax_and_gift_cards", "unsplit_sales", "withheld_tax_moved")
        runner.provide_nothing(**_READ_BY_OTHER_STEPS)
        return
    runner.values["gift_card_pattern"] = literal(_pattern_of(sources.space.settings.close.gift_cards))
    define_macros(engine, "splits", currency=runner.values["currency"])
    if not signed.is_followed:
        runner.provide_nothing(**_OF_SIGNED_CLOSES, unposted_splits=_UNPOSTED)
    _refuse_splits_without_rate(runner, sources.rates.how_to_add_a_rate)


def has_splits(runner: Runner) -> bool:
    return "tax_and_gift_cards" in runner.steps


def _pattern_of(names: Sequence[str]) -> str:
    """Any of them, with any space or a hyphen between its words, or nothing. With no names, it matches nothing."""
    return "|".join(r"[\pZ-]*".join(map(re.escape, name.split())) for name in names) or r"\b\B"


def _refuse_splits_without_rate(runner: Runner, remedy: str) -> None:
    """What a shop's own row carries is revenue too, though it is no cash."""
    runner.build("splits")
    lacking = f"splits where value is null and amount <> 0 and day > {runner.values['chain_eve']} order by file, line"
    runner.refuse(
        f"select distinct file, line, currency, day from {lacking}",
        lambda currency, day: f"no rate for {shown(currency)} on {day}, which its tax or gift card needs",
        remedy,
    )
