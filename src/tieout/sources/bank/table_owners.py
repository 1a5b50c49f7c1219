"""Whose lines a bank's table holds: the account and the currency of each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from tieout.currencies import CURRENCIES
from tieout.errors import shown
from tieout.reading.amounts import SYMBOLS, currency_of
from tieout.reading.headers import cell_at
from tieout.sources.bank.account_names import is_iban, tidy_name
from tieout.sources.bank.table_causes import Cause, Option
from tieout.sources.bank.table_cells import figure_in, without_unit
from tieout.sources.bank.table_file import MONEY, WORDS, Table
from tieout.sources.bank.table_header import positions_of
from tieout.sources.bank.table_rows import Rows
from tieout.sources.bank.table_words import ACCOUNT_LABEL, plain

Owner = tuple[str, str]
"""An account and a currency."""

_LIKELIEST = 4
_IBAN_IN_TEXT = re.compile(r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[0-9]{1,3})?\b")
_CURRENCY_LABEL = re.compile("(?:account)?currency|wahrung|devise|valuta|munt|moneda|divisa")


class Owners:
    def __init__(self, table: Table, rows: Rows) -> None:
        self._table = table
        self._titled_account = _account_in(rows.titles)
        self._titled_currency = _currency_in(rows)
        money = positions_of(table.roles, *MONEY, "balance")
        self._units = {position: without_unit(table.header.names[position])[1] for position in money}
        self._currencies: dict[tuple[str, ...], str] = {}
        self.has_assumed_currency = False  # For a row so far, neither the file nor the settings gave one.

    def of(self, cells: list[str], line: int) -> Owner:
        table = self._table
        filled = [position for position in self._units if cell_at(cells, position)]
        units = [self._units[position] for position in [*filled, *self._units] if self._units[position]]
        symbols = [figure_in(cells[position]).symbol for position in filled]
        clues = (table.cell(cells, "currency").upper(), units[0] if units else "", *symbols)
        if clues not in self._currencies:
            self._currencies[clues] = self._currency(line, *clues)
        return _account_of(table, cells) or self._titled_account, self._currencies[clues]

    def _currency(self, line: int, in_column: str, in_header: str, *symbols: str) -> str:
        """A row's currency. A header that names one wins over a column, which may be that of a purchase abroad."""
        table = self._table
        if in_column and in_column not in SYMBOLS:
            raise table.error(line, f"{shown(in_column)} is not a currency", "Write a code such as EUR.", "currency")
        in_title = "" if in_column else self._titled_currency
        clues = [clue for clue in (in_header or in_column, in_title, *symbols) if clue]
        if not clues:
            self.has_assumed_currency = "currency" not in table.settings.defaults
            return table.usual_currency
        fitting = [code for code in SYMBOLS[clues[0]] if all(code in SYMBOLS[clue] for clue in clues)]
        if not fitting:
            found = f"{' and '.join(map(shown, dict.fromkeys(clues)))} are not one currency"
            raise table.error(line, found, "Correct one of them.")
        if said := [code for code in (in_column, table.usual_currency) if code in fitting]:
            return said[0]
        if len(fitting) == 1 or currency_of(clues[0]) in fitting:
            return fitting[0]
        options = [Option(f"it is {code}", {"defaults": {"currency": code}}) for code in fitting[:_LIKELIEST]]
        raise table.unclear(Cause.SYMBOL, line, options, shown(clues[0]))


def with_account(table: Table, rows: Rows) -> Table:
    """The table with its account. A column such as `Account number` may be the firm's own, or the other party's."""
    roles = dict(table.roles)
    for position in roles.pop("some_account", []):
        is_known = "account" in roles or _account_in(rows.titles)
        is_own = not is_known and _is_own_account(replace(table, roles=roles), position, rows)
        roles.setdefault("account" if is_own else "party_account", [position])
    table = replace(table, roles=roles)
    own = min((_account_of(table, row.cells) for row in rows.lines), default="") or _account_in(rows.titles)
    return replace(table, account=tidy_name(own) or table.settings.account or "")


def _account_of(table: Table, cells: list[str]) -> str:
    number, sort_code = table.cell(cells, "account").strip("'"), table.cell(cells, "sort_code").strip("'")
    return f"{sort_code} {number}".strip() if number else ""


def _is_own_account(table: Table, position: int, rows: Rows) -> bool:
    """The other party's account follows the party, and varies."""
    values, roles = {cell_at(row.cells, position) for row in rows.lines}, table.roles
    if "" in values or len(values) > max(3, len(rows.lines) // 4):
        return False
    if "party_account" in roles or all(position < at for at in positions_of(roles, *WORDS)):
        return True
    has_party = bool(roles.keys() & {"party", "payer", "payee"})
    return len(values) == 1 and not has_party and plain(table.header.names[position]).startswith("account")


def _account_in(titles: Sequence[list[str]]) -> str:
    ibans = {tidy_name(found) for cells in titles for cell in cells for found in _IBAN_IN_TEXT.findall(cell)}
    if len(ibans := set(filter(is_iban, ibans))) == 1:
        return ibans.pop()
    return next((number for number in labelled(titles, ACCOUNT_LABEL) if sum(map(str.isdigit, number)) >= 4), "")


def _currency_in(rows: Rows) -> str:
    """The currency that the titles give: after a label, beside a balance, or as the only code among them."""
    in_labels = [code for code in labelled(rows.titles, _CURRENCY_LABEL) if code in CURRENCIES]
    of_balances = [figure_in(row.figure).symbol for row in rows.balances if not row.cells]
    codes = {cell for cells in rows.titles for cell in cells if cell in CURRENCIES and cell != "ALL"}
    return next(filter(None, [*in_labels, *of_balances, *(codes if len(codes) == 1 else ())]), "")


def labelled(titles: Sequence[list[str]], label: re.Pattern[str]) -> list[str]:
    """What follows a label, after a colon or in the next cell."""
    found = []
    for cells in titles:
        pieces = [piece.strip() for cell in cells for piece in cell.split(":", 1) if piece.strip()]
        found += [value for name, value in pairwise(pieces) if label.fullmatch(plain(name))]
    return found
