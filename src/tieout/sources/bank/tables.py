"""A bank's own CSV file or workbook, as statements."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from operator import attrgetter, itemgetter

from tieout.errors import InputError, Problem, Problems, shown
from tieout.model.statements import Balance, StatementLine, with_running_balance
from tieout.money import ZERO, figure, total
from tieout.reading.part import Reading
from tieout.sources.bank.statements import BankFile, BankStatement, BookedLine, is_reference, joined
from tieout.sources.bank.table_cells import Figure, Figures, is_figure, possible_orders, read_days
from tieout.sources.bank.table_columns import MONEY, WORDS, Table
from tieout.sources.bank.table_owners import Owners
from tieout.sources.bank.table_rows import DATE_IN_TEXT, BalanceRow, Row, sort_rows
from tieout.sources.bank.table_signs import (
    settle_by_balances,
    stated_amounts,
    without_repeated_balances,
    written_figures,
)
from tieout.sources.bank.table_words import plain

TITLE = "Bank table"

_Owner = tuple[str, str]  # An account and a currency.


class BankTable:
    """Reads a table in two steps, since other files of its form may be needed to tell its days from its months."""

    def __init__(self, table: Table, usual_currency: str) -> None:
        table.check_header()
        if table.settings.has_minor_units:
            raise InputError(
                Problem(table.reading.file, "a bank's table is not read in minor units", "Remove minor_units.")
            )
        self._table, self._columns, self._rows = table, table.columns, sort_rows(table)
        self._owners = Owners(table, self._rows, usual_currency)
        self.form = ",".join(sorted(map(plain, table.columns.names))).strip(",")
        dated: list[Row | BalanceRow] = [*self._rows.lines, *self._rows.balances]
        self._spellings = {row.date: row.line for row in sorted(dated, key=lambda row: -row.line) if row.date}
        self._spellings = dict(sorted(self._spellings.items(), key=itemgetter(1)))
        self.date_orders = possible_orders(table, list(self._spellings))
        in_titles = [found for cells in self._rows.titles for cell in cells for found in DATE_IN_TEXT.findall(cell)]
        self.narrow_date_orders(possible_orders(table, [*self._spellings, *in_titles]))
        money = [table.columns.cell(row.cells, role) for row in self._rows.lines for role in MONEY]
        self._figures = Figures(table, [*money, *(row.figure for row in self._rows.balances)], usual_currency)
        self._days: dict[str, date] = {}

    def narrow_date_orders(self, orders: Sequence[str]) -> None:
        self.date_orders = [order for order in self.date_orders if order in orders] or self.date_orders

    def read(self) -> BankFile:
        table, rows = self._table, self._rows
        self._days = read_days(table, self._spellings, self.date_orders)
        written, owners, problems = {}, {}, Problems()
        for row in rows.lines:
            with problems.collecting():
                written[row] = written_figures(table, row, self._figures)
                symbols = [written_figure.symbol for written_figure in written[row].values()]
                owners[row] = self._owners.account(row.cells), self._owners.currency(row.cells, symbols, row.line)
        problems.raise_if_any()
        amounts, has_signs = stated_amounts(table, written)
        self._check_totals(written, amounts)

        lines: dict[_Owner, dict[Row, Decimal]] = defaultdict(dict)
        for row, amount in zip(rows.lines, amounts, strict=True):
            lines[owners[row]][row] = amount
        balances: dict[_Owner, list[BalanceRow]] = defaultdict(list)
        for balance in rows.balances:
            if owner := self._owner_of(balance, list(lines)):
                balances[owner].append(balance)
        found = BankFile(self._describe_reading(), left=rows.left, doubts=table.doubts)
        for owner in dict.fromkeys([*lines, *balances]):
            found.statements.append(self._statement(owner, lines[owner], balances[owner], written, has_signs))
        for line in rows.without_amount[:1]:
            found.caveats.append(f"{table.reading.file}:{line} has a text but no amount, and is taken as a balance.")
        if amounts and not has_signs and not any(statement.closing for statement in found.statements):
            found.caveats.append(
                f"{table.reading.file} has no signs and no balance, so all its lines are taken as money in."
            )
        return found

    def _owner_of(self, balance: BalanceRow, owners: list[_Owner]) -> _Owner | None:
        """The account and currency of a balance. In a file of several, it must say which it is of."""
        names_one = self._columns.cells(balance.cells, "account", "currency")
        if len(owners) == 1 and not self._columns.cell(balance.cells, "account"):
            return owners[0] if self._columns.cell(balance.cells, "currency").upper() in ("", owners[0][1]) else None
        if owners and not names_one:
            return None
        symbol = self._figures.read(balance.figure, balance.line, "balance").symbol
        return self._owners.account(balance.cells), self._owners.currency(balance.cells, [symbol], balance.line)

    def _statement(
        self, owner: _Owner, amounts: dict[Row, Decimal], balances: list[BalanceRow],
        written: dict[Row, dict[str, Figure]], has_signs: bool,
    ) -> BankStatement:  # fmt: skip
        rows = {row.line: row for row in amounts}
        lines = [
            StatementLine("", self._days[row.date], amount, row.line, _signed(written[row].get("balance")))
            for row, amount in amounts.items()
        ]
        between = [balance for balance in balances if rows and min(rows) < balance.line < max(rows) and balance.cells]
        opening, closing = self._ends([balance for balance in balances if balance not in between], lines)
        for balance in between:
            above = max((line for line in lines if line.line < balance.line), key=lambda line: line.line)
            day = self._days.get(balance.date, above.day)
            lines.append(StatementLine("", day, ZERO, balance.line, self._amount_of(balance)))
        lines = without_repeated_balances(sorted(lines, key=lambda line: line.line))
        fees = {row.line: written[row]["fee"].amount for row in amounts if "fee" in written[row]}
        lines, is_debt = settle_by_balances(self._table, lines, fees, opening and opening.amount, has_signs=has_signs)
        if is_debt:
            opening, closing = (end and end._replace(amount=-end.amount) for end in (opening, closing))

        booked: list[BookedLine] = []
        for line in lines:
            if line.line in rows:
                booked.append(self._booked_line(rows[line.line], line))
            elif booked and booked[-1].balance is None:
                booked[-1] = replace(booked[-1], balance=line.balance)
        stated = [StatementLine("", line.day, line.amount, line.line, line.balance) for line in booked]
        running = with_running_balance(*owner, self._table.reading.file, stated)
        opening, closing = opening or running.opening, closing or running.closing
        return BankStatement(running.file, self.form, *owner, opening, closing, booked)

    def _ends(self, balances: list[BalanceRow], lines: list[StatementLine]) -> tuple[Balance | None, Balance | None]:
        """The opening and closing balances. A bare one alone is not used: it may be of the day of the download."""
        days = [line.day for line in lines] or sorted(self._days.values())

        def of_kind(kind: str, usual_day: date) -> list[Balance]:
            found = [row for row in balances if row.kind == kind]
            return [Balance(self._amount_of(row), self._days.get(row.date, usual_day), row.line) for row in found]

        if not days:
            return None, None
        openings, closings = of_kind("opening", min(days)), of_kind("closing", max(days))
        if not closings and (
            openings or (self._columns.positions.get("balance") and any(row.cells for row in balances))
        ):
            closings = [balance for balance in of_kind("other", date.min) if balance.day >= max(days)]
        by_day = attrgetter("day")
        return min(openings, key=by_day, default=None), max(closings, key=by_day, default=None)

    def _amount_of(self, balance: BalanceRow) -> Decimal:
        return self._figures.read(balance.figure, balance.line, "balance").signed

    def _booked_line(self, row: Row, line: StatementLine) -> BookedLine:
        def words(*roles: str) -> list[str]:
            return self._columns.cells(row.cells, *roles)

        sides = ("payer", "payee") if line.amount > 0 else ("payee", "payer")
        has_both = set(sides) <= self._columns.positions.keys()
        parties = words("party") or words(*sides[: 1 if has_both else 2])
        return BookedLine(
            line.day,
            line.amount,
            line.line,
            party=joined(*parties),
            party_account=joined(self._columns.cell(row.cells, "party_account")),
            text=joined(*words("text"), *row.more_text) or joined(*words("type")),
            reference=joined(*filter(is_reference, words("reference"))),
            balance=line.balance,
            bank_id=self._columns.cell(row.cells, "id"),
        )

    def _check_totals(self, written: dict[Row, dict[str, Figure]], amounts: list[Decimal]) -> None:
        for line, cells in self._rows.totals:
            for role in "amount", "debit", "credit":
                if is_figure(text := self._columns.cell(cells, role)) and all(row.line < line for row in written):
                    as_written = total(figures[role].amount for figures in written.values() if role in figures)
                    if abs(self._figures.read(text, line, role).amount) not in (abs(as_written), abs(total(amounts))):
                        found = f"the Total row says {shown(text)}, but the rows add up to {figure(as_written)}"
                        raise InputError(self._table.problem(line, found, "Look for missing or filtered rows.", role))

    def _describe_reading(self) -> Reading:
        reading, columns = self._table.reading, self._columns
        reading.table, reading.header_line = TITLE, columns.line or None
        reading.rows = len(self._rows.lines) + len(self._rows.left)
        reading.columns = {role: columns.name_of(role) for role in columns.positions}
        used = {at for role, found in columns.positions.items() for at in (found if role in WORDS else found[:1])}
        reading.ignored_columns = [name for at, name in enumerate(columns.names) if name and at not in used]
        return reading


def _signed(balance: Figure | None) -> Decimal | None:
    return balance.signed if balance else None
