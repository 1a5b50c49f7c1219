"""Whose lines a bank's table holds: the account and the currency of each."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from tieout.currencies import CURRENCIES
from tieout.errors import InputError, shown
from tieout.reading.amounts import SYMBOLS
from tieout.settings import setting_advice
from tieout.sources.bank.account_names import is_iban, tidy_name
from tieout.sources.bank.table_columns import WORDS, Table
from tieout.sources.bank.table_rows import Rows
from tieout.sources.bank.table_words import ACCOUNT_LABEL, plain

_IBAN_IN_TEXT = re.compile(r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[0-9]{1,3})?\b")
_CURRENCY_LABEL = re.compile("(?:account)?currency|wahrung|devise|valuta|munt|moneda|divisa")


class Owners:
    def __init__(self, table: Table, rows: Rows, usual_currency: str) -> None:
        self._table, self._columns, self._usual_currency = table, table.columns, usual_currency
        self._titled_account = _account_in(rows.titles)
        self._titled_currency = next(
            (code for code in _labelled(rows.titles, _CURRENCY_LABEL) if code in CURRENCIES), ""
        )
        positions = table.columns.positions
        for position in positions.pop("some_account", []):
            is_own = "account" not in positions and not self._titled_account and self._is_own_account(position, rows)
            positions.setdefault("account" if is_own else "party_account", [position])

    def account(self, cells: list[str]) -> str:
        number = self._columns.cell(cells, "account").strip("'")
        sort_code = self._columns.cell(cells, "sort_code").strip("'")
        return f"{sort_code} {number}".strip() if number else self._titled_account

    def currency(self, cells: list[str], symbols: Iterable[str], line: int) -> str:
        """A row's currency. A header that names one wins over a column, which may be that of a purchase abroad."""
        in_column = self._columns.cell(cells, "currency").upper()
        in_title = "" if in_column else self._titled_currency
        signs = [sign for sign in (self._columns.symbol or in_column, in_title, *symbols) if sign]
        if signs and signs[0] not in SYMBOLS:
            remedy = "Write a code such as EUR."
            raise InputError(self._table.problem(line, f"{shown(signs[0])} is not a currency", remedy, "currency"))
        fitting = [code for code in SYMBOLS[signs[0]] if all(code in SYMBOLS[sign] for sign in signs)] if signs else []
        for code in in_column, self._usual_currency:
            if code in fitting:
                return code
        if not signs:
            return self._usual_currency
        if len(fitting) == 1 or "GBP" in fitting:
            return fitting[0]
        if not fitting:
            found = f"{' and '.join(map(shown, dict.fromkeys(signs)))} are not one currency"
            raise InputError(self._table.problem(line, found, "Correct one of them."))
        advice = setting_advice(self._table.section, "defaults", {"currency": fitting[0]})
        found = f"{shown(signs[0])} could be one of several currencies"
        raise InputError(self._table.problem(line, found, f"{advice} (or the right code)"))

    def _is_own_account(self, position: int, rows: Rows) -> bool:
        """Whether a column such as `Account number` is ours. The other party's follows the party, and varies."""
        values = {row.cells[position] if position < len(row.cells) else "" for row in rows.lines}
        positions = self._columns.positions
        if "" in values or len(values) > max(3, len(rows.lines) // 4):
            return False
        if "party_account" in positions or all(position < at for role in WORDS for at in positions.get(role, ())):
            return True
        has_party = bool(positions.keys() & {"party", "payer", "payee"})
        return len(values) == 1 and not has_party and plain(self._columns.names[position]).startswith("account")


def _account_in(titles: Sequence[list[str]]) -> str:
    ibans = {tidy_name(found) for cells in titles for cell in cells for found in _IBAN_IN_TEXT.findall(cell)}
    if len(ibans := set(filter(is_iban, ibans))) == 1:
        return ibans.pop()
    return next((number for number in _labelled(titles, ACCOUNT_LABEL) if sum(map(str.isdigit, number)) >= 4), "")


def _labelled(titles: Sequence[list[str]], label: re.Pattern[str]) -> list[str]:
    """What follows a label, after a colon or in the next cell."""
    found = []
    for cells in titles:
        pieces = [piece.strip() for cell in cells for piece in cell.split(":", 1) if piece.strip()]
        found += [value for name, value in pairwise(pieces) if label.fullmatch(plain(name))]
    return found
