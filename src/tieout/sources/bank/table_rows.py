"""What each row of a bank's table is: a line, more of its text, a balance, a total, or a remark."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tieout.errors import Problems, shown
from tieout.money import ZERO, total
from tieout.reading.headers import Line, cell_at, header_words
from tieout.sources.bank.statements import NOT_BOOKED, LeftRow
from tieout.sources.bank.table_cells import (
    DATE_IN_TEXT,
    balance_label,
    dates_in,
    decimal_mark_in,
    figure_in,
    is_figure,
    may_be_a_lines_text,
    side_of,
)
from tieout.sources.bank.table_ends import line_or_balance
from tieout.sources.bank.table_file import MONEY, WORDS, LineRow, Table
from tieout.sources.bank.table_header import named_roles, names_date_and_amount, positions_of
from tieout.sources.bank.table_values import pending_lines, unbooked_statuses
from tieout.sources.bank.table_words import (
    ANY_BALANCE,
    TOTAL_LABEL,
    TURNOVER,
    UNBOOKED,
    plain,
)

_WHOLE_TOTALS = ("total", "totals", "grandtotal", "totaal", "totaux", "summe", "gesamt", "sum")


@dataclass(eq=False)
class BalanceRow:
    line: int
    cells: list[str]  # Empty for a row that does not keep to the columns.
    date: str  # Perhaps blank.
    figure: str
    kind: str  # "opening", "closing", or "other" for one that is only called a balance.
    is_debit: bool = False


@dataclass
class Rows:
    titles: list[list[str]] = field(default_factory=list)
    lines: list[LineRow] = field(default_factory=list)
    balances: list[BalanceRow] = field(default_factory=list)
    totals: list[Line] = field(default_factory=list)
    left: list[LeftRow] = field(default_factory=list)


def sort_rows(table: Table) -> Rows:
    return _RowSorter(table).sort()


class _RowSorter:
    def __init__(self, table: Table) -> None:
        self._table, self._skip, self._rows, self._problems = table, table.reading.skip, Rows(), Problems()
        self._above: LineRow | None = None  # The line whose text may run on.
        self._last_date, self._last_dated_line = "", 0
        self._last_balance_line = 0  # In the table's own column.
        self._has_running_balance = any(is_figure(table.cell(cells, "balance")) for _, cells in table.body())
        with_dates = (at for at, column in enumerate(table.header.columns) if any(map(dates_in, column)))
        self._date_columns = {*table.roles["date"], *with_dates}
        kinds = {at: balance_label(name) for at, name in enumerate(table.header.names)}
        self._ends_by_column = {
            at: kind for at, kind in kinds.items() if kind != "other" and at not in table.roles.get("balance", ())
        }

    def sort(self) -> Rows:
        header = self._table.header
        self._add_titles(self._table.titles())
        body = self._whole_rows(self._table.body())
        unbooked = unbooked_statuses(self._table, body)
        for index, (line, cells) in enumerate(body):
            above, self._above = self._above, None
            date = self._table.date_of(cells)
            if not any(cells):
                self._skip("blank")
            elif not dates_in(date) and header_words(cells) == header_words(header.names):
                self._skip("repeated header")
            elif self._table.kind_given(cells) == "remark":
                self._skip("remark")
            elif self._table.cell(cells, "status") in unbooked or self._says_pending_for_a_date(cells):
                self._rows.left.append(LeftRow(line, NOT_BOOKED))
            elif date and not dates_in(date):
                self._add_remark(line, cells)
            else:
                self._add(line, cells, date, above, body[max(index - 1, 0) : index + 2])
        pending = pending_lines(self._table, [(row.line, row.cells) for row in self._rows.lines])
        self._rows.left += [LeftRow(line, NOT_BOOKED) for line in sorted(pending)]
        self._rows.lines = [row for row in self._rows.lines if row.line not in pending]
        for row in self._rows.lines:
            if not self._money(row.cells):
                remedy = (
                    "Fill it in, or write 0 if no money moved. If the row states a balance, call it Opening balance."
                )
                self._refuse(row.line, "this row has a date but no amount", remedy)
            elif not (row.has_own_date or (row.date and row.line <= self._last_balance_line)):
                # Only a balance at it or below it can show that it is a line, and not a limit or a total.
                self._refuse(row.line, "this row has an amount but no date", "Fill it in, or remove the row.")
        self._problems.raise_if_any()
        return self._rows

    def _says_pending_for_a_date(self, cells: list[str]) -> bool:
        return any(UNBOOKED.fullmatch(plain(cell_at(cells, at))) for at in self._date_columns)

    def _add_titles(self, titles: list[Line]) -> None:
        table = self._table
        for (line, cells), (_, below) in zip(titles, [*titles[1:], (0, [])], strict=False):
            self._skip("title" if any(cells) else "blank")
            self._rows.titles.append(cells)
            is_data = len(cells) == len(table.header.names) and dates_in(table.cell(cells, "date"))
            if not self._add_stated_balances(line, cells, below) and is_data and self._has_amount(cells):
                remedy = f"Move the header up from line {table.header.line}."
                self._refuse(line, "a row of data above the header", remedy)

    def _whole_rows(self, body: list[Line]) -> list[Line]:
        """The rows, with a last cell that spills over joined up. One that is cut short or shifted is refused."""
        table, names = self._table, self._table.header.names
        dated = {line: cells for line, cells in body if table.is_dated(cells)}
        widths, named = Counter(map(len, dated.values())), len(header_words(names)) or len(names)
        after_money = 1 + max(positions_of(table.roles, *MONEY, "balance", "fee", "date"))
        usual = max((width for width in (len(names), *widths) if width >= after_money), key=widths.__getitem__)
        self._last_dated_line, joined = max(dated, default=0), {}
        for line, cells in dated.items():
            spills = any(cells[len(names) :])
            if len(cells) == usual and not spills:
                continue
            if len(cells) < usual:  # Some banks leave out empty cells at the end.
                is_whole = len(cells) >= after_money and (line != self._last_dated_line or len(cells) >= named)
            else:  # A stray separator in or before an amount moves a figure past the columns of money.
                is_whole = not _may_be_an_amount(cells[after_money]) and (after_money < named or not spills)
            if not (is_whole or self._label_in(cells)):
                found = f"{len(cells)} cells where {len(names)} are expected, in {shown(','.join(cells))}"
                self._refuse(line, found, "Download the file again, or give the row one cell for each column.")
            elif spills:
                joined[line] = [*cells[: named - 1], (table.reading.separator or " ").join(cells[named - 1 :])]
        self._problems.raise_if_any()
        return [(line, joined.get(line, cells)) for line, cells in body]

    def _add(self, line: int, cells: list[str], date: str, above: LineRow | None, neighbours: list[Line]) -> None:
        """Add a row whose date is right, or blank."""
        table, money, balance = self._table, self._money(cells), self._table.balance_of(cells)
        if kind := self._kind_of_balance(line, cells, date, balance):
            figure = balance or max(money, key=_is_not_zero)
            is_debit = _is_not_zero(table.cell(cells, "debit")) or side_of(table.cell(cells, "side")) < 0
            self._add_balance(BalanceRow(line, cells, date or _date_in(cells), figure, kind, is_debit and not balance))
        elif not date and (self._add_stated_balances(line, cells) or self._add_total(line, cells)):
            self._skip("total or balance")
        elif money and table.kind_given(cells) == "total":
            self._skip("total or balance")
            self._rows.totals.append((line, cells))
        elif money and not balance and not TURNOVER.isdisjoint(cells):
            self._skip("turnover")
        elif money:
            self._add_line(line, cells, date)
            self._last_balance_line = line if balance else self._last_balance_line
        elif balance and (not date or self._only_states_a_balance(cells, neighbours)):
            self._add_balance(BalanceRow(line, cells, date, balance, "other"))
            if above and not date:
                above.more_text += self._words(cells)
        elif date and sum(map(bool, cells)) == 1:
            self._skip("remark")
            self._last_date = date
        elif date:
            self._add_line(line, cells, date)  # Its amount must follow, in a row with no date.
        elif above and self._words(cells):
            self._skip("text that runs on")
            above.more_text += self._words(cells)
            self._above = above
        else:
            self._add_remark(line, cells)

    def _kind_of_balance(self, line: int, cells: list[str], date: str, balance: str) -> str:
        """The kind of balance that a row of the table states. Blank if it states none, whatever it is called."""
        table, money = self._table, self._money(cells)
        if (money or balance) and (given := table.kind_given(cells)):
            return given.removesuffix(" balance") if given.endswith(" balance") else ""
        kind = self._label_in(cells) if money or balance else ""
        if kind == "other" and money and self._has_running_balance:
            return ""  # Balances stand in their own column, and will show whether it is a line.
        if kind and money and date and any(map(may_be_a_lines_text, cells)):
            if balance:
                return kind if money == [balance] else ""
            if not self._closes_the_lines_above(cells):
                raise line_or_balance(table, line, table.label_of(cells))
        return kind

    def _closes_the_lines_above(self, cells: list[str]) -> bool:
        """Whether its amount is the last stated balance plus the signed amounts since."""
        if not self._rows.balances or "amount" not in self._table.roles:
            return False
        last = self._rows.balances[-1]
        since = [row.cells for row in self._rows.lines if row.line > last.line]
        texts = [last.figure, *(self._table.cell(row, "amount") for row in [*since, cells])]
        mark = decimal_mark_in(texts) or "."
        *parts, stated = (figure_in(text).readings.get(mark, ZERO) for text in texts)
        return total(parts) == stated

    def _only_states_a_balance(self, cells: list[str], neighbours: list[Line]) -> bool:
        """Whether a row with no amount cannot have lost one: it has no other words, or the balance has not moved."""
        balances = [self._table.cell(row, "balance") for _, row in neighbours]
        is_unmoved = balances.count(self._table.cell(cells, "balance")) > 1
        return is_unmoved or all(
            ANY_BALANCE.search(plain(text)) and len(text.split()) < 3 for text in self._words(cells)
        )

    def _add_line(self, line: int, cells: list[str], date: str) -> None:
        """Add a line, or finish the one above if that has a date and no amount."""
        lines, row = self._rows.lines, LineRow(line, cells, date or self._last_date, [], has_own_date=bool(date))
        if not date and lines and lines[-1].line > self._last_balance_line and not self._money(lines[-1].cells):
            self._skip("text that runs on")
            first = lines.pop()
            pairs = zip(first.cells + [""] * len(cells), cells, strict=False)
            merged = [f"{upper} {lower}".strip() if lower != upper else lower for upper, lower in pairs]
            row = LineRow(line, merged, first.date, first.more_text)
        lines.append(row)
        self._above, self._last_date = row, row.date

    def _add_balance(self, balance: BalanceRow) -> None:
        self._skip("total or balance")
        self._rows.balances.append(balance)
        self._last_date, self._last_balance_line = balance.date or self._last_date, balance.line

    def _add_stated_balances(self, line: int, cells: list[str], below: list[str] | None = None) -> bool:
        """Add the balances of a row that does not keep to the columns. A figure is after its label, or under it."""
        count, is_in_the_table = len(self._rows.balances), line > self._table.header.line and not self._money(cells)
        for at, cell in enumerate(cells):
            label, _, rest = cell.partition(":")
            if kind := balance_label(label):
                after = [rest.strip(), *cells[at + 1 :]]
                figures = [text for text in after if is_figure(text) and not dates_in(text)]
                for figure in figures[:1] or [text for text in (below or [])[at : at + 1] if is_figure(text)]:
                    date = _date_in(cells[at:]) or _date_in(cells[:1])
                    self._rows.balances.append(BalanceRow(line, [], date, figure, kind))
            elif is_in_the_table and (kind := self._ends_by_column.get(at, "")) and is_figure(cell):
                self._rows.balances.append(BalanceRow(line, [], "", cell, kind))
        return len(self._rows.balances) > count

    def _add_total(self, line: int, cells: list[str]) -> bool:
        """Note the row if it is a total. A shop may be called Total, but a line that has a balance is none."""
        labels = [cell for cell in cells if not is_figure(cell) and any(map(str.isalpha, cell))]
        if not (labels and TOTAL_LABEL.fullmatch(plain(labels[0])) and any(map(is_figure, cells))):
            return False
        is_in_date_column = labels[0] == self._table.cell(cells, "date")
        is_at_the_foot = plain(labels[0]) in _WHOLE_TOTALS and line > self._last_dated_line
        is_like_a_line = self._table.cell(cells, "balance") and len(self._money(cells)) < 2
        if is_like_a_line and not (is_in_date_column or is_at_the_foot):
            return False
        if plain(labels[0]) in _WHOLE_TOTALS:
            self._rows.totals.append((line, cells))
        return True

    def _add_remark(self, line: int, cells: list[str]) -> None:
        date = self._table.cell(cells, "date")
        is_full = len(cells) >= len(self._table.header.names) and any(map(dates_in, cells))
        if self._add_stated_balances(line, cells) or self._add_total(line, cells):
            self._skip("total or balance")
        elif names_date_and_amount(named_roles(cells, self._table.settings.columns, by_position=False)):
            self._refuse(line, "a second header that differs from the first", "Put that table in its own file.")
        elif self._has_amount(cells) or re.fullmatch(r"[0-9][-0-9/.: ]*", date):
            self._refuse(line, f"{shown(date)} is not a date", "Write it like 2024-12-05, or remove the row.", "date")
        elif any(map(is_figure, cells)) and (date[:1].isdigit() or is_full) and sum(map(bool, cells)) > 2:
            self._refuse(line, "this looks like a line whose cells are in the wrong columns", "Download it again.")
        else:
            self._skip("remark")

    def _label_in(self, cells: list[str]) -> str:
        """The kind of balance that the row calls itself, if it has no other text."""
        if not ANY_BALANCE.search("".join(cells).lower().replace(" ", "")):
            return ""
        labels = set(map(balance_label, self._table.cells(cells, *WORDS))) or set(map(balance_label, cells)) - {""}
        return labels.pop() if len(labels) == 1 else ""

    def _words(self, cells: list[str]) -> list[str]:
        return self._table.cells(cells, *WORDS, "words")

    def _money(self, cells: list[str]) -> list[str]:
        return self._table.figures(cells, *MONEY)

    def _has_amount(self, cells: list[str]) -> bool:
        return any(map(is_figure, self._money(cells)))

    def _refuse(self, line: int, found: str, remedy: str, role: str = "") -> None:
        self._problems.add([self._table.problem(line, found, remedy, role)])


def _is_not_zero(cell: str) -> bool:
    return any(figure_in(cell).readings.values())


def _may_be_an_amount(cell: str) -> bool:
    return is_figure(cell) and not (cell.isdigit() and len(cell) > 6)


def _date_in(texts: list[str]) -> str:
    dates = (spelling for text in texts for spelling in (text, *DATE_IN_TEXT.findall(text)) if dates_in(spelling))
    return next(dates, "")
