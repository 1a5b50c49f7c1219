"""The setting that counts a duplicate, with all else that it would count."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from tieout.money import ZERO, amount_in, total
from tieout.outputs.model import counted

_SETTING = 'put duplicates = "payment_id" under [payments] in tieout.toml'


class CountingBoth:
    def __init__(self, duplicates: Iterable[tuple[str, bool, Decimal | None]], currency: str) -> None:
        """For each duplicate that the setting would count: its order, whether it is in the period, and its value."""
        self._currency = currency
        self._by_order: Counter[str] = Counter()
        self._values: list[Decimal | None] = []
        for order_id, is_in_period, value in duplicates:
            self._by_order[order_id] += 1
            if is_in_period:
                self._values.append(value)
        self._count = self._by_order.total()
        self._effect = self._effect_in_words()

    def advice(self, order_id: str | None) -> str:
        """The end of a sentence such as "To count it, ...", and then what else would change."""
        if not (others := self._count - self._by_order[order_id or ""]):
            return f"{_SETTING}. {self._effect}"
        return (
            f"enter the two as one payment in the file. Or {_SETTING}, but that also counts "
            f"{counted(others, 'duplicate')} on other orders, which may be real. {self._effect}"
        )

    def _effect_in_words(self) -> str:
        value = amount_in(total(value or ZERO for value in self._values), self._currency)
        words = f"The setting adds {counted(len(self._values), 'payment')} to revenue, of {value} in all"
        if without_rate := self._values.count(None):
            words += f", not counting {without_rate:,} with no rate"
        if elsewhere := self._count - len(self._values):
            words += f", and {elsewhere:,} to other periods"
        return f"{words}."
