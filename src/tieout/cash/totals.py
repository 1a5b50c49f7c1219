"""The published movements, added up for the bridge and the journal."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.engines import Engine
from tieout.ledger.cash_kinds import BANK_LINE


class MovementTotal(NamedTuple):
    """A row of `movement_totals`."""

    account: str
    currency: str
    kind: str
    day: date  # In the company's time zone.
    account_day: date | None
    is_in_period: bool
    is_in_accounts_period: bool
    moves_balance: bool
    is_left_out: bool
    paired_kind: str | None
    is_outgoing: bool
    lacks_rate: bool
    row_count: int
    amount: Decimal
    value: Decimal
    tax_value: Decimal
    taxed_row_count: int
    is_paired_by_decision: bool = False
    is_receipt: bool = False  # Revenue that is a part of a bank line.

    @property
    def is_at_bank(self) -> bool:
        return self.kind == BANK_LINE.name


def read_totals(engine: Engine) -> list[MovementTotal]:
    """Those that fall in the period, by the company's day or by their account's."""
    rows = "movement_totals where is_in_period or is_in_accounts_period order by all"
    return [MovementTotal(*row) for row in engine.rows(f"select {', '.join(MovementTotal._fields)} from {rows}")]
