"""The setting that counts a duplicate, with all else that it would count."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tieout.money import amount_in, total
from tieout.outputs.model import counted

_SETTING = 'put duplicates = "payment_id" under [payments] in tieout.toml'


class Duplicates(NamedTuple):
    """The duplicates of one order, in the period or out of it, that the setting would count."""

    order_id: str | None  # None: on orders that no advice is asked for.
    is_in_period: bool
    rows: int
    rows_without_rate: int
    value: Decimal


class CountingBoth:
    def __init__(self, duplicates: Sequence[Duplicates], currency: str) -> None:
        self._by_order: Counter[str | None] = Counter()
        for group in duplicates:
            self._by_order[group.order_id] += group.rows
        self._count = self._by_order.total()
        self._effect = _effect_in_words(duplicates, currency)

    def advice(self, order_id: str | None) -> str:
        """The end of a sentence such as "To count it, ...", and then what else would change."""
        if not (others := self._count - self._by_order[order_id or ""]):
            return f"{_SETTING}. {self._effect}"
        return (
            f"enter the two as one payment in the file. Or {_SETTING}, but that also counts "
            f"{counted(others, 'duplicate')} on other orders, which may be real. {self._effect}"
        )


def _effect_in_words(duplicates: Sequence[Duplicates], currency: str) -> str:
    in_period = [group for group in duplicates if group.is_in_period]
    rows, value = sum(group.rows for group in in_period), total(group.value for group in in_period)
    words = f"The setting adds {counted(rows, 'payment')} to revenue, of {amount_in(value, currency)} in all"
    if without_rate := sum(group.rows_without_rate for group in in_period):
        words += f", not counting {without_rate:,} with no rate"
    if elsewhere := sum(group.rows for group in duplicates) - rows:
        words += f", and {elsewhere:,} to other periods"
    return f"{words}."
