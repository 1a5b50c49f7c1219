"""A bank's own CSV file or workbook, as statements. The steps are: columns, rows, days, amounts, balances, signs."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal
from operator import attrgetter

from tieout.errors import InputError, Problem, Problems, shown
from tieout.model.statements import Balance, StatementLine, with_running_balance
from tieout.money import ZERO, figure, total
from tieout.reading.headers import MAX_COLUMNS
from tieout.reading.part import Reading
from tieout.sources.bank.statements import BankFile, BankStatement, BookedLine, is_reference, joined
from tieout.sources.bank.table_amounts import read_amounts, with_fees, with_signs_of_the_balance
from tieout.sources.bank.table_balances import AccountLines
from tieout.sources.bank.table_cells import DATE_IN_TEXT, is_figure
from tieout.sources.bank.table_columns import with_columns
from tieout.sources.bank.table_ends import ask_about_end_rows
from tieout.sources.bank.table_file import MONEY, LineRow, Table
from tieout.sources.bank.table_owners import Owner, Owners, labelled, with_account
from tieout.sources.bank.table_rows import BalanceRow, Rows, sort_rows
from tieout.sources.bank.table_signs import SignCheck
from tieout.sources.bank.table_values import Figures, read_days
from tieout.sources.bank.table_words import PERIOD_LABEL, plain

TITLE = "Bank table"


def read_table(table: Table) -> BankFile:
    """The table's statements. Where it can be read in several ways, this raises `UnclearError`."""
    return _Reader(*sorted_table(table)).read()


def sorted_table(table: Table) -> tuple[Table, Rows]:
    """The table with its roles and its account, and what each of its rows is."""
    if table.settings.has_minor_units:
        raise InputError(
            Problem(table.reading.file, "a bank's table is not read in minor units", "Remove minor_units.")
        )
    if len(table.header.names) > MAX_COLUMNS:
        raise table.error(table.header.line, f"more than {MAX_COLUMNS:,} columns", "Export only the columns needed.")
    table = with_columns(replace(table, reading=replace(table.reading, skipped={})))
    rows = sort_rows(table)
    return with_account(table, rows), rows


class _Reader:
    def __init__(self, table: Table, rows: Rows) -> None:
        self._table, self._rows = table, rows
        self._owners = Owners(table, rows)
        money = [cell for row in rows.lines for cell in table.cells(row.cells, *MONEY, "balance", "fee")]
        self._figures = Figures(table, [*money, *(row.figure for row in rows.balances)])
        dated: list[LineRow | BalanceRow] = [*rows.lines, *rows.balances]
        first_lines: dict[str, int] = {}
        for row in sorted(dated, key=attrgetter("line")):
            first_lines.setdefault(row.date, row.line)
        first_lines.pop("", None)
        self._days = read_days(table, first_lines, rows.titles)

    def read(self) -> BankFile:
        table, rows = self._table, self._rows
        amounts, signs = read_amounts(table, rows.lines, self._figures)
        self._check_totals(amounts)
        ends = {balance.kind: balance for balance in rows.balances}
        if not {"opening", "closing"} <= ends.keys():  # With both, the proof shows a row too many.
            opening = self._amount_of(ends["opening"]) if "opening" in ends else None
            ask_about_end_rows(table, rows.lines, amounts, opening)
        by_owner = self._accounts(amounts)
        accounts = [account.owed() if table.settings.balance == "owed" else account for account in by_owner.values()]
        if table.settings.positive == "as the balance moves":
            accounts = [with_signs_of_the_balance(table, account) for account in accounts]
        accounts = with_fees(table, rows.lines, self._figures, accounts)
        SignCheck(table, rows.lines, amounts, signs, accounts).ask_if_unclear()
        by_line = {row.line: row for row in rows.lines}
        statements = [self._statement(*owned, by_line) for owned in zip(by_owner, accounts, strict=True)]
        return BankFile(self._describe_reading(), statements, rows.left, table.doubts)

    def _accounts(self, amounts: list[Decimal]) -> dict[Owner, AccountLines]:
        table, rows, problems = self._table, self._rows, Problems()
        lines: dict[Owner, list[StatementLine]] = defaultdict(list)
        for row, amount in zip(rows.lines, amounts, strict=True):
            try:
                cell = table.balance_of(row.cells)
                balance = self._figures.balance(cell, row.line) if cell else None
                line = StatementLine("", self._days[row.date], amount, row.line, balance)
                lines[self._owners.of(row.cells, row.line)].append(line)
            except InputError as error:
                problems.add(error.problems)
        problems.raise_if_any()
        balances: dict[Owner, list[BalanceRow]] = defaultdict(list)
        for stated in rows.balances:
            if owner := self._owner_of(stated, list(lines)):
                balances[owner].append(stated)
        return {owner: self._account(lines[owner], balances[owner]) for owner in dict.fromkeys([*lines, *balances])}

    def _owner_of(self, balance: BalanceRow, owners: list[Owner]) -> Owner | None:
        """The account and currency of a balance. In a file of several, it must say which it is of."""
        account, currency = (self._table.cell(balance.cells, role) for role in ("account", "currency"))
        if len(owners) == 1 and not account:
            return owners[0] if currency.upper() in ("", owners[0][1]) else None
        return self._owners.of(balance.cells, balance.line) if account or currency or not owners else None

    def _account(self, lines: list[StatementLine], balances: list[BalanceRow]) -> AccountLines:
        """A balance between the lines becomes a line with no amount. Those above and below them are its ends."""
        between = [row for row in balances if row.cells and lines and lines[0].line < row.line < lines[-1].line]
        ends = self._ends([row for row in balances if row not in between], lines)
        by_line, with_balances = {line.line: line for line in lines}, list(lines)
        for row in between:
            above = next(by_line[line] for line in range(row.line, 0, -1) if line in by_line)
            day = self._days.get(row.date, above.day)
            with_balances.append(StatementLine("", day, ZERO, row.line, self._amount_of(row)))
        return AccountLines(sorted(with_balances, key=attrgetter("line")), *ends)

    def _ends(self, balances: list[BalanceRow], lines: list[StatementLine]) -> tuple[Balance | None, Balance | None]:
        """The opening and closing balances. A bare one alone may be of a later download, so it needs the last day."""
        days = [line.day for line in lines] or sorted(self._days.values())

        def of_kind(kind: str, usual_day: date) -> list[Balance]:
            found = [row for row in balances if row.kind == kind]
            return [Balance(self._amount_of(row), self._days.get(row.date, usual_day), row.line) for row in found]

        if not days:
            return None, None
        openings, closings = of_kind("opening", min(days)), of_kind("closing", max(days))
        if not closings:
            has_column = "balance" in self._table.roles
            if not (openings or (has_column and any(row.cells for row in balances))):
                last_days = [] if has_column else [max(days), *self._ends_of_the_period()]
                balances = [row for row in balances if self._days.get(row.date) in last_days]
            closings = [balance for balance in of_kind("other", date.min) if balance.day >= max(days)]
        by_day = attrgetter("day")
        return min(openings, key=by_day, default=None), max(closings, key=by_day, default=None)

    def _ends_of_the_period(self) -> list[date]:
        """The last day that the titles say the download is for, if a balance is dated in the same words."""
        spellings = [DATE_IN_TEXT.findall(text)[-1:] for text in labelled(self._rows.titles, PERIOD_LABEL)]
        return [self._days[spelling] for last in spellings for spelling in last if spelling in self._days]

    def _amount_of(self, balance: BalanceRow) -> Decimal:
        amount = self._figures.balance(balance.figure, balance.line)
        return -abs(amount) if balance.is_debit else amount

    def _statement(self, owner: Owner, account: AccountLines, rows: dict[int, LineRow]) -> BankStatement:
        table, booked = self._table, list[BookedLine]()
        for line in account.booked:
            if line.line in rows:
                booked.append(self._booked_line(rows[line.line], line))
            elif booked and booked[-1].balance is None:
                booked[-1] = replace(booked[-1], balance=line.balance)
        if account.may_run_either_way:
            booked = [replace(line, balance=None) for line in booked]
        stated = [StatementLine("", line.day, line.amount, line.line, line.balance) for line in booked]
        running = with_running_balance(*owner, table.reading.file, stated)
        opening, closing = account.opening or running.opening, account.closing or running.closing
        layout = ",".join(sorted(map(plain, table.header.names))).strip(",") or f"{len(table.header.names)} columns"
        is_assumed = self._owners.has_assumed_currency and owner[1] == table.usual_currency
        return BankStatement(running.file, layout, *owner, opening, closing, booked, is_currency_assumed=is_assumed)

    def _booked_line(self, row: LineRow, line: StatementLine) -> BookedLine:
        def words(*roles: str) -> list[str]:
            return self._table.cells(row.cells, *roles)

        sides = ("payer", "payee") if line.amount > 0 else ("payee", "payer")
        has_both = "payer" in self._table.roles and "payee" in self._table.roles
        party = joined(*(words("party") or words(*sides[: 1 if has_both else 2])))
        text = joined(*words("text", "words"), *row.more_text) or joined(*words("type"))
        return BookedLine(
            line.day,
            line.amount,
            line.line,
            party=party,
            party_account=joined(self._table.cell(row.cells, "party_account")),
            text=text,
            reference=joined(*filter(is_reference, words("reference"))),
            balance=line.balance,
            bank_id=self._table.cell(row.cells, "id"),
            remarks="" if party or text else joined(*words("remarks")),
        )

    def _check_totals(self, amounts: list[Decimal]) -> None:
        table, rows = self._table, self._rows.lines
        for line, cells in self._rows.totals:
            for role in MONEY if all(row.line < line for row in rows) else ():
                if is_figure(text := table.cell(cells, role)):
                    column = filter(is_figure, (table.cell(row.cells, role) for row in rows))
                    as_written = total(self._figures.read(cell, line, role) for cell in column)
                    if abs(self._figures.read(text, line, role)) not in (abs(as_written), abs(total(amounts))):
                        found = f"the Total row says {shown(text)}, but the rows add up to {figure(as_written)}"
                        raise table.error(line, found, "Look for missing or filtered rows.", role)

    def _describe_reading(self) -> Reading:
        table, reading = self._table, self._table.reading
        names = [name or f"column {number}" for number, name in enumerate(table.header.names, 1)]
        reading.table, reading.header_line = TITLE, (any(table.header.names) and table.header.line) or None
        reading.rows = len(self._rows.lines) + len(self._rows.left)
        reading.columns = {role: names[positions[0]] for role, positions in table.roles.items()}
        used = {position for positions in table.roles.values() for position in positions}
        reading.ignored_columns = [name for at, name in enumerate(table.header.names) if name and at not in used]
        return reading
