"""What each row of a bank's table is: a line, more of its text, a balance, a total, or a remark."""

import re
from collections import Counter
from dataclasses import dataclass, field

from tieout.errors import Problems, shown
from tieout.reading.dates import read_date
from tieout.reading.headers import Line, header_words
from tieout.sources.bank.statements import NOT_BOOKED, LeftRow
from tieout.sources.bank.table_cells import is_figure
from tieout.sources.bank.table_columns import WORDS, Table, match_columns
from tieout.sources.bank.table_words import BALANCE_LABEL, TOTAL_LABEL, UNBOOKED, plain

DATE_IN_TEXT = re.compile(r"\b[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}\b|\b[0-9]{1,2}[ -][A-Za-z]{3,9}[ -][0-9]{4}\b")
_NO_FIGURE = ("", "-", "--", "\u2013", "\u2014")
_MAY_BE_A_LINES_TEXT = {"newbalance", "finalbalance"}  # A shoe shop, and the last payment on an invoice.


@dataclass(eq=False)
class Row:
    """A booked line."""

    line: int
    cells: list[str]
    date: str
    more_text: list[str] = field(default_factory=list)


@dataclass(eq=False)
class BalanceRow:
    line: int
    cells: list[str]  # Empty for a row that does not keep to the columns.
    date: str  # Perhaps blank.
    figure: str
    kind: str  # opening, closing or other


@dataclass
class Rows:
    titles: list[list[str]] = field(default_factory=list)
    lines: list[Row] = field(default_factory=list)
    balances: list[BalanceRow] = field(default_factory=list)
    without_amount: list[int] = field(default_factory=list)  # The lines of balances that may have lost an amount.
    totals: list[Line] = field(default_factory=list)
    left: list[LeftRow] = field(default_factory=list)


def sort_rows(table: Table) -> Rows:
    return _Sorter(table).sort()


class _Sorter:
    def __init__(self, table: Table) -> None:
        self._table, self._columns, self._skip = table, table.columns, table.reading.skip
        self._rows, self._problems = Rows(), Problems()
        self._above: Row | None = None  # The line whose text may run on.
        self._unfinished: Row | None = None  # A date and a text, whose amount may stand in a row below.
        self._dated: list[Line] = []
        self._last_date = ""
        self._undated: list[Row] = []  # Since the last running balance.

    def sort(self) -> Rows:
        header = header_words(self._columns.names)
        for line, cells in self._table.rows():
            above, self._above = self._above, None
            if not any(cells):
                self._skip("blank")
            elif line < self._columns.line:
                self._add_title(line, cells)
            elif line == self._columns.line:
                continue
            elif self._columns.cell(cells, "date") == self._columns.name_of("date") and header_words(cells) == header:
                self._skip("repeated header")
            else:
                self._add(line, cells, above)
        self._leave_unfinished()
        for row in self._undated:
            self._refuse(row.line, "this row has an amount but no date", "Fill it in, or remove the row.")
        self._check_widths()
        self._problems.raise_if_any()
        return self._rows

    def _add_title(self, line: int, cells: list[str]) -> None:
        self._skip("title")
        self._rows.titles.append(cells)
        is_data = len(cells) == len(self._columns.names) and read_date(self._columns.cell(cells, "date"))
        if not self._add_balance_remark(line, cells) and is_data and any(map(is_figure, self._money(cells))):
            self._refuse(line, "a row of data above the header", f"Move the header up from line {self._columns.line}.")

    def _add(self, line: int, cells: list[str], above: Row | None) -> None:
        columns = self._columns
        date, money, balance = columns.cell(cells, "date"), self._money(cells), columns.cell(cells, "balance")
        balance, is_dated = "" if balance in _NO_FIGURE else balance, bool(date and read_date(date))
        words = columns.cells(cells, *WORDS)
        labels = {_balance_label(text) for text in words or columns.cells(cells, "type")}
        kind = labels.pop() if len(labels) == 1 else ""
        if is_dated:
            self._dated.append((line, cells))
        if is_dated and money and kind and plain(" ".join(words)) in _MAY_BE_A_LINES_TEXT:
            if not balance:
                remedy = "If it is a line, add a word to its text. If it is a balance, call it Closing balance."
                self._refuse(line, f"{shown(words[0])} may be a line or a balance", remedy)
            kind = kind if money == [balance] else ""
        if any(UNBOOKED.fullmatch(plain(cell)) for cell in ("" if is_dated else date, columns.cell(cells, "status"))):
            self._rows.left.append(LeftRow(line, NOT_BOOKED))
        elif (is_dated or not date) and (balance or money) and (kind in ("opening", "closing") or (kind and not money)):
            figure = balance or (f"-{money[0].lstrip('-')}" if self._is_debit(cells) else money[0])
            self._add_balance(BalanceRow(line, cells, date or _date_in(words), figure, kind))
        elif not is_dated and (self._add_balance_remark(line, cells) or self._add_total(line, cells)):
            self._skip("total or balance")
        elif money and (is_dated or not date):
            self._add_line(line, cells, date, has_balance=bool(balance))
        elif date and not is_dated:
            self._add_remark(line, cells)
        elif balance:
            self._add_balance(BalanceRow(line, cells, date, balance, "other"))
            if is_dated and words:
                self._rows.without_amount.append(line)
            if above and not date:
                above.more_text += words
        elif is_dated:
            self._leave_unfinished()
            self._unfinished = self._above = Row(line, cells, date)
            self._last_date = date
        elif above and words:
            self._skip("text that runs on")
            above.more_text += words
            self._above = above
        else:
            self._add_remark(line, cells)

    def _add_line(self, line: int, cells: list[str], date: str, *, has_balance: bool) -> None:
        """Add a line. Paper statements give a date once a day, and a running balance must then show it to be one."""
        row = Row(line, cells, date or self._last_date)
        if not date and (first := self._unfinished):
            self._skip("text that runs on")
            wide = first.cells + [""] * (len(cells) - len(first.cells))
            merged = [
                f"{upper} {lower}".strip() if upper and lower != upper else lower
                for upper, lower in zip(wide, cells, strict=False)
            ]
            row, self._unfinished = Row(line, merged, first.date, first.more_text), None
        elif not date:
            self._undated.append(row)
        self._leave_unfinished()
        if has_balance and row.date:
            self._undated = [undated for undated in self._undated if not undated.date]
        self._rows.lines.append(row)
        self._above, self._last_date = row, row.date

    def _add_balance(self, balance: BalanceRow) -> None:
        self._skip("total or balance")
        self._leave_unfinished()
        self._rows.balances.append(balance)
        self._undated = [undated for undated in self._undated if not undated.date]
        self._last_date = balance.date or self._last_date

    def _add_balance_remark(self, line: int, cells: list[str]) -> bool:
        """Add the row as a balance if it has such a label and a figure, in whichever columns."""
        filled = [cell for cell in cells if cell]
        label, _, rest = filled[0].partition(":")
        others = [rest.strip(), *filled[1:]]
        figures = [cell for cell in others if is_figure(cell) and not read_date(cell)]
        if (kind := _balance_label(label)) and figures:
            self._rows.balances.append(BalanceRow(line, [], _date_in(filled), figures[0], kind))
        return bool(kind and figures)

    def _add_total(self, line: int, cells: list[str]) -> bool:
        """Note the row if it is a total. A shop may be called Total, but a line that has a balance is none."""
        labels = [cell for cell in cells if cell and not is_figure(cell) and any(map(str.isalpha, cell))]
        is_in_date_column = labels[:1] == [self._columns.cell(cells, "date")]
        if not (labels and TOTAL_LABEL.fullmatch(plain(labels[0])) and any(map(is_figure, cells))):
            return False
        if not is_in_date_column and self._columns.cell(cells, "balance") and len(self._money(cells)) < 2:
            return False
        if plain(labels[0]) in ("total", "totals", "grandtotal", "totaal", "totaux", "summe", "gesamt", "sum"):
            self._rows.totals.append((line, cells))
        return True

    def _add_remark(self, line: int, cells: list[str]) -> None:
        date = self._columns.cell(cells, "date")
        if not match_columns(line, cells, self._table.settings).lacks:
            self._refuse(line, "a second header that differs from the first", "Put that table in its own file.")
        elif any(map(is_figure, self._money(cells))) or re.fullmatch(r"[0-9][-0-9/. ]*", date):
            self._refuse(line, f"{shown(date)} is not a date", "Write it like 2024-12-05, or remove the row.", "date")
        elif any(map(is_figure, cells)) and any(map(read_date, cells)) and len(cells) >= len(self._columns.names):
            self._refuse(
                line, "this looks like a line whose cells are in the wrong columns", "Download the file again."
            )
        else:
            self._skip("remark")

    def _leave_unfinished(self) -> None:
        if self._unfinished:
            self._rows.left.append(LeftRow(self._unfinished.line, "rows with no amount"))
        self._unfinished = None

    def _check_widths(self) -> None:
        """Refuse a row with more or fewer cells than the others: it was cut short, or has a stray separator."""
        full, positions = len(self._columns.names), self._columns.positions
        widths = Counter(len(cells) for _, cells in self._dated)
        needed = len(header_words(self._columns.names))
        usual = max((width for width in (full, *widths) if width >= needed), key=widths.__getitem__)
        after_money = (
            max(at[0] for role, at in positions.items() if role in ("amount", "debit", "credit", "balance")) + 1
        )
        for line, cells in self._dated:
            # Some banks do not quote their last column, the text.
            ends_in_text = len(cells) > full and full - 1 in positions.get("text", ())
            if ends_in_text and not cells[after_money][:1].isdigit():
                cells[full - 1 :] = [(self._table.reading.separator or " ").join(cells[full - 1 :])]
            elif len(cells) != usual or any(cells[full:]):
                found = f"{len(cells)} cells where {full} are expected, in {shown(','.join(cells))}"
                self._refuse(line, found, "Download the file again, or give the row one cell for each column.")

    def _money(self, cells: list[str]) -> list[str]:
        found = (self._columns.cell(cells, role) for role in ("amount", "debit", "credit"))
        return [cell for cell in found if cell not in _NO_FIGURE]

    def _is_debit(self, cells: list[str]) -> bool:
        return any(digit in self._columns.cell(cells, "debit") for digit in "123456789")

    def _refuse(self, line: int, found: str, remedy: str, role: str = "") -> None:
        self._problems.add([self._table.problem(line, found, remedy, role)])


def _balance_label(text: str) -> str:
    label = BALANCE_LABEL.fullmatch(plain(DATE_IN_TEXT.sub("", text))) if len(text) < 80 else None
    return label.lastgroup or "" if label else ""


def _date_in(texts: list[str]) -> str:
    dates = (spelling for text in texts for spelling in (text, *DATE_IN_TEXT.findall(text)) if read_date(spelling))
    return next(dates, "")
