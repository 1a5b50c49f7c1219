"""One file of a trial balance, read whole. It must add up, and say which day it is of."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.errors import InputError, Location, Problem, shown
from tieout.model.trial_balances import LedgerLine, TrialBalance, comparable
from tieout.money import ZERO, Currency, figure, total
from tieout.reading.amounts import SYMBOLS, TYPED, Amount, read_amount, to_four_places
from tieout.reading.headers import cell_at
from tieout.reading.local_parts import StreamedPart
from tieout.reading.workbook import Number
from tieout.settings import SourceSettings
from tieout.sources.trial_balances import dates
from tieout.sources.trial_balances.columns import Sides, find_columns

_EXPORT_AGAIN = "Export it again, whole and unedited."
_TOTALS = ("total", "totals", "grand total")


class Row(NamedTuple):
    line: int
    code: str
    name: str
    type: str
    cells: list[str]

    def cell(self, position: int) -> str:
        return cell_at(self.cells, position)


class Report:
    def __init__(self, part: StreamedPart, settings: SourceSettings, currency: Currency) -> None:
        self._part, self._settings, self._currency = part, settings, currency
        self._columns = find_columns(part.own_header.names)
        self._titles = [_joined(cells) for _, cells in part.title_rows]
        self._stamps = [title for title in self._titles if "basis" in title.casefold()]
        self._totals: list[Row] = []
        self.accounts: list[Row] = []
        if not self._columns.balances:
            raise self._fault(part.header.line, "it has no columns Debit and Credit", _EXPORT_AGAIN)
        self._sort_rows()
        texts = [row.cell(position) for row in self.accounts for sides in self._columns.balances for position in sides]
        evidence = next(filter(None, (_amount(text).evidence for text in texts)), None)
        self._mark = settings.decimal or evidence
        self._describe_reading()

    def trial_balances(self) -> Iterator[TrialBalance]:
        """One, or one for each month."""
        made_at = next(filter(None, map(dates.moment_in_stamp, self._stamps)), None)
        is_on_cash_basis = any("cash basis" in stamp.casefold() for stamp in self._stamps)
        for sides, day in self._days().items():
            self._check_sums(sides)
            lines = [
                LedgerLine(row.code, row.name, row.type, self._balance(row, sides), row.line) for row in self.accounts
            ]
            yield TrialBalance(self._part.reading.file, day, lines, made_at, is_on_cash_basis)

    def _sort_rows(self) -> None:
        part, names = self._part, set[str]()
        for line, cells in part.rows():
            if line <= part.header.line or not any(cells):
                continue
            row = self._row(line, cells)
            label = comparable(row.name or row.code or row.type)
            has_figures = any(row.cell(position) for sides in self._columns.balances for position in sides)
            if dates.is_a_stamp(_joined(cells)):
                self._stamps.append(_joined(cells))
                part.reading.skip("footer")
            elif cells == part.own_header.names:
                part.reading.skip("repeated header")
            elif self._totals:
                if has_figures:
                    raise self._fault(line, "it goes on below its total", "Save each report as a file of its own.")
                part.reading.skip("footer")
            elif label in _TOTALS:
                self._totals.append(row)
                part.reading.skip("total")
            elif label.startswith("total ") and label.removeprefix("total ").removeprefix("for ") in names:
                part.reading.skip("subtotal")
            elif not label:
                raise self._fault(line, "a row names no account", _EXPORT_AGAIN)
            else:
                self.accounts.append(row)
                names.update([label, *label.split(":")])

    def _row(self, line: int, cells: list[str]) -> Row:
        """QuickBooks may leave the account's column without a header, and indent its names."""
        columns = self._columns
        code, name, type_ = (cell_at(cells, position) for position in (columns.code, columns.name, columns.type))
        if columns.name is None:
            unnamed = (cell for cell, title in zip(cells, self._part.own_header.names, strict=False) if not title)
            name = next(filter(None, unnamed), "")
        return Row(line, code, name, type_, cells)

    def _days(self) -> dict[Sides, date]:
        balances, titled = self._columns.balances, self._day_in_titles()
        if titled and len(balances) == 1:
            return {balances[0]: titled}
        above = next((cells for _, cells in reversed(self._part.title_rows) if any(cells)), [])
        days = {}
        for sides in balances:
            label = cell_at(above, sides.debit)
            if day := dates.day_over_columns(label):
                days[sides] = min(day, titled or day)  # The last month may be a part of one.
            elif label.casefold() not in _TOTALS:
                remedy = "Export it again with its titles, or put a row such as `As at 31 March 2026` above its header."
                raise self._fault(self._part.header.line, "it does not say what date it is as at", remedy)
        return days

    def _day_in_titles(self) -> date | None:
        titles = [cells for _, cells in self._part.title_rows if not _is_row_of_months(cells)]
        readings = dates.days_in_titles([text for cells in titles for text in (_joined(cells), *cells)])
        if self._settings.date_order in readings:
            return readings[self._settings.date_order]
        if len(set(readings.values())) > 1:
            both = " or ".join(map(str, readings.values()))
            raise self._fault(1, f"its date could be {both}", self._part.ask_for_date_order(*readings))
        return next(iter(readings.values()), None)

    def _check_sums(self, sides: Sides) -> None:
        debits, credits = (total(self._figure(row, position) for row in self.accounts) for position in sides)
        if debits != credits:
            found = f"it does not add up: the debits are {figure(debits)}, and the credits {figure(credits)}"
            raise self._fault(self._part.header.line, found, _EXPORT_AGAIN)
        for row in self._totals:
            # Xero's totals are formulas, which have no value, or 0, until Excel has worked them out.
            stated = {
                self._figure(row, position) for position in sides if not row.cell(position).startswith(("#", "="))
            }
            if wrong := stated - {debits, ZERO}:
                found = f"its total is {figure(min(wrong))}, and its rows add up to {figure(debits)}"
                raise self._fault(row.line, found, _EXPORT_AGAIN)

    def _balance(self, row: Row, sides: Sides) -> Decimal:
        return total([self._figure(row, sides.debit), -self._figure(row, sides.credit)])

    def _figure(self, row: Row, position: int) -> Decimal:
        if (text := row.cell(position)) in ("", "-"):
            return ZERO
        amount, code = _amount(text), self._currency.code
        if amount.symbol and code not in SYMBOLS[amount.symbol]:
            remedy = "Use the trial balance of this company, or correct `currency` under [company]."
            raise self._fault(row.line, f"{shown(text)} is not in {code}, the company's currency", remedy)
        if self._mark or not amount.is_ambiguous:
            value = amount.readings.get(self._mark or amount.evidence or ".")
        else:  # A ledger has its currency's decimals, so 1,000 is a thousand unless those are three.
            value = (min if self._currency.decimals == 3 else max)(amount.readings.values(), key=abs)
        if value is None or (kept := to_four_places(value)) is None:
            raise self._fault(row.line, f"{shown(text)} is not an amount like the others", _EXPORT_AGAIN)
        return kept

    def _describe_reading(self) -> None:
        reading, names, columns = self._part.reading, self._part.own_header.names, self._columns
        positions = {"code": columns.code, "account": columns.name, "type": columns.type}
        positions |= columns.balances[-1]._asdict()
        reading.columns = {role: names[position] for role, position in positions.items() if position is not None}
        reading.ignored_columns = [name for name in names if name and name not in reading.columns.values()]
        reading.rows, reading.decimal_mark = len(self.accounts), self._mark

    def _fault(self, line: int, found: str, remedy: str) -> InputError:
        return InputError(Problem.at(Location(self._part.reading.file, line), f"as a trial balance, {found}", remedy))


def _amount(text: str) -> Amount:
    return read_amount(TYPED + text if isinstance(text, Number) else text)


def _joined(cells: Sequence[str]) -> str:
    """A title or a stamp as one text, since the commas in its date may have cut it up."""
    return ", ".join(filter(None, cells))


def _is_row_of_months(cells: Sequence[str]) -> bool:
    """Each of them stands over two columns."""
    filled = [position for position, cell in enumerate(cells) if cell]
    return len(filled) > 1 and filled[0] > 0 and filled[1] > filled[0] + 1
