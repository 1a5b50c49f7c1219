"""When the first or last row of a table with no running balance is asked about: it may be a balance or a total."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile
from operator import not_

from tieout.errors import shown
from tieout.money import ZERO, total
from tieout.reading.headers import cell_at
from tieout.sources.bank.table_causes import Cause, Option, UnclearError
from tieout.sources.bank.table_file import WORDS, LineRow, Table
from tieout.sources.bank.table_header import positions_of
from tieout.sources.bank.table_words import OF_NO_LINE, plain

_FEWEST_TO_SHOW_A_SHAPE, _MOST_AT_AN_END = 4, 4


def ask_about_end_rows(
    table: Table, rows: Sequence[LineRow], amounts: Sequence[Decimal], opening: Decimal | None
) -> None:
    if not rows or any(table.cell(row.cells, "balance") for row in rows):
        return
    for ordered, its_amounts in (rows, amounts), (rows[::-1], amounts[::-1]):
        first, last = (table.label_of(row.cells) for row in (ordered[0], ordered[-1]))
        if not table.kind_given(ordered[-1].cells) and _sums_up(table, ordered, its_amounts, opening):
            closing = {last: "closing balance"}
            kinds = [{first: "opening balance"} | closing] if opening is None else []
            kinds += [closing, {last: "total"}, {last: "line"}]
            raise table.unclear(Cause.SUMS_UP, ordered[-1].line, _options(kinds))
    for step in 1, -1:
        _ask_about_odd_rows(table, rows[::step], amounts[::step], has_opening=opening is not None)


def _ask_about_odd_rows(
    table: Table, rows: Sequence[LineRow], amounts: Sequence[Decimal], *, has_opening: bool
) -> None:
    """Ask about the first few rows, if they speak of a balance or lack what all the others have."""
    count = _count_lacking(table, rows)
    outermost = [table.label_of(row.cells) for row in rows[:_MOST_AT_AN_END]]
    labels = outermost[:count] or list(takewhile(_speaks_of_a_balance, outermost))
    speaks = any(map(_speaks_of_a_balance, labels)) and (count or amounts[0] > 0 or not has_opening)
    stands_out = count and amounts[0] > 0 and len(rows) - count >= _FEWEST_TO_SHOW_A_SHAPE
    is_open = (speaks or stands_out) and amounts[0] and not table.kind_given(rows[0].cells)
    if is_open and all(table.label_of(row.cells) not in labels for row in rows[len(labels) :]):
        raise line_or_balance(table, rows[0].line, *labels)


def _speaks_of_a_balance(label: str) -> bool:
    return bool(OF_NO_LINE.search(plain(label)))


def line_or_balance(table: Table, line: int, *labels: str) -> UnclearError:
    """Of several such rows, one at most is the account's balance. The others are limits and the like."""
    remarks = dict.fromkeys(labels, "remark")
    kinds = [remarks | {label: kind} for kind in ("opening balance", "closing balance") for label in labels]
    options = _options([*kinds, remarks, dict.fromkeys(labels, "line")])
    return table.unclear(Cause.ODD_ROW, line, options, " or ".join(map(shown, remarks)))


def _sums_up(table: Table, rows: Sequence[LineRow], amounts: Sequence[Decimal], opening: Decimal | None) -> bool:
    """Whether the last amount is what the others come to: all, or those from the last row with its words."""
    label = table.label_of(rows[-1].cells)
    alike = (at for at in range(len(rows) - 2, -1, -1) if table.label_of(rows[at].cells) == label)
    runs = [amounts[:-1], amounts[next(alike, 0) : -1], [opening or ZERO, *amounts[:-1]]]
    return any(total(run) == amounts[-1] != 0 and amounts[-1] not in run and not _may_be_chance(run) for run in runs)


def _may_be_chance(parts: Sequence[Decimal]) -> bool:
    """Equal amounts often come to another, and so do two round ones that go the same way."""
    parts = [part for part in parts if part]
    is_round = all(part == part.to_integral() for part in parts)
    return len(set(parts)) < 2 or (len(parts) == 2 and is_round and parts[0] * parts[1] > 0)


def _count_lacking(table: Table, rows: Sequence[LineRow]) -> int:
    """How many of the first rows lack a cell that all the rest have. Interest may lack a party or a reference."""
    may_lack = set(positions_of(table.roles, *WORDS, "party_account", "debit", "credit"))
    for at in sorted(set(range(len(table.header.names))) - may_lack):
        filled = (cell_at(row.cells, at) for row in rows)
        count = sum(1 for _ in takewhile(not_, filled))
        if 0 < count < min(len(rows), _MOST_AT_AN_END + 1) and all(filled):
            return count
    return 0


def _options(readings: list[dict[str, str]]) -> list[Option]:
    options = {}
    for kinds in readings:
        said = (
            f"{shown(label)} is {'a' if kind in ('line', 'remark') else 'the'} {kind}" for label, kind in kinds.items()
        )
        options[" and ".join(said)] = {"rows": kinds}
    return [Option(*option) for option in options.items()]
