"""The numbers of a file of rates. Many have three decimals, so 1,005 is grouped only where the file shows it."""

import re
from collections.abc import Collection
from decimal import Decimal

from tieout.errors import Location, Problem, Problems, shown
from tieout.money import EXACT
from tieout.reading.amounts import MARKS, SYMBOLS, TYPED, Amount, read_amount
from tieout.reading.part import Part

PLACES = Decimal("1E-12")
_WITH_POINT = re.compile(r"[0-9]+\.[0-9]+(?:[Ee][+-]?[0-9]{1,3})?")


class RateNumbers:
    def __init__(self, part: Part, texts: Collection[str], given_mark: str | None, problems: Problems) -> None:
        self._part, self._problems = part, problems
        self._amounts = {text: self._as_amount(text) for text in texts}
        marks = {amount.evidence for amount in self._amounts.values() if amount.evidence}
        marks = marks or {mark for mark in MARKS if any(mark in text for text in texts)}
        self._mark = given_mark or (marks.pop() if len(marks) == 1 else None)

    def read(self, text: str | None, where: Location, column: str, currency: str | None = None) -> Decimal | None:
        """The number, to 12 decimals. It may have the symbol of `currency`. What cannot be read is reported."""
        amount = self._amounts.get(text or "") or Amount({})
        if amount.is_ambiguous and not self._mark:
            found = f"{shown(text)} could be {amount.both_ways}"
            self._problems.add([Problem.at(where, found, self._part.ask_for_decimal_mark(), column)])
            return None
        number = amount.readings.get(amount.evidence or self._mark or ".")
        if number and PLACES <= number < 10**20 and (not amount.symbol or currency in SYMBOLS[amount.symbol]):
            return EXACT.quantize(number, PLACES)
        found, remedy = f"{shown(text)} is not a rate", "Write a number above zero, such as 1.0843."
        if column == self._part.header.name_of("units"):
            found = f"{shown(text)} is not a number of units"
            remedy = "Write how many units the rate is for, such as 100, or rename a column that means something else."
        self._problems.add([Problem.at(where, found, remedy, column)])
        return None

    def _as_amount(self, text: str) -> Amount:
        """Read a rate. The point of a workbook's or Parquet file's number is a decimal point, whatever text uses."""
        if not _WITH_POINT.fullmatch(text):
            return read_amount(text.removesuffix("."))
        if self._part.reading.format in ("xlsx", "parquet"):
            return read_amount(TYPED + text)
        # Most are plain, and a central bank's history has hundreds of thousands.
        return read_amount(text) if text[-4:-3] == "." else Amount({".": Decimal(text)})
