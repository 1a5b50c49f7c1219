"""Which way each line of a bank's table went, and in which order they were booked."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby

from tieout.errors import InputError, shown
from tieout.model.statements import StatementLine, balances_that_follow, in_booking_order
from tieout.money import ZERO
from tieout.sources.bank.table_cells import Figure, Figures, is_figure
from tieout.sources.bank.table_columns import Table
from tieout.sources.bank.table_rows import Row
from tieout.sources.bank.table_words import IN, OUT, plain


def written_figures(table: Table, row: Row, figures: Figures) -> dict[str, Figure]:
    """A row's figures, by role. A dash stands for no figure."""
    cells = {role: table.columns.cell(row.cells, role) for role in ("amount", "debit", "credit", "balance")}
    found = {role: figures.read(cell, row.line, role) for role, cell in cells.items() if cell.strip("-\u2013\u2014")}
    if is_figure(fee := table.columns.cell(row.cells, "fee")):
        found["fee"] = figures.read(fee, row.line, "fee")
    return found


def stated_amounts(table: Table, written: dict[Row, dict[str, Figure]]) -> tuple[list[Decimal], bool]:
    """Each line's amount as its own cells give it, and whether they tell money out from money in."""
    if table.columns.has_two_sides:
        debits = [figures["debit"].amount if "debit" in figures else ZERO for figures in written.values()]
        credits = [figures["credit"].amount if "credit" in figures else ZERO for figures in written.values()]
        # Debits are written with a minus or without. One that is unlike the rest is a reversal.
        sign = 1 if sum(debit < 0 for debit in debits) > sum(debit > 0 for debit in debits) else -1
        return [credit + sign * debit for credit, debit in zip(credits, debits, strict=True)], True
    amounts = [figures["amount"] for figures in written.values()]
    has_minus, marks = any(figure.amount < 0 for figure in amounts), {figure.side for figure in amounts}
    if marks - {0}:
        # A card's statement marks only its credits.
        unmarked = -1 if marks == {0, 1} and not has_minus else 1
        return [figure.signed if figure.side else unmarked * figure.amount for figure in amounts], True
    sides = _sides(table, list(written), has_minus=has_minus)
    if not sides or (
        has_minus and all(figure.amount <= 0 for figure, side in zip(amounts, sides, strict=True) if side < 0)
    ):
        return [figure.amount for figure in amounts], has_minus
    return [side * figure.amount for figure, side in zip(amounts, sides, strict=True)], True


def _sides(table: Table, rows: Sequence[Row], *, has_minus: bool) -> list[int]:
    """Each row's sign, from a column of D and C. Where amounts have no sign, that may go by any name, such as Type."""
    if "side" in table.columns.positions:
        cells = {row: table.columns.cell(row.cells, "side") for row in rows}
        for row, cell in cells.items():
            if not _side(cell) and not has_minus:
                found = f"{shown(cell)} is neither a debit nor a credit"
                raise InputError(table.problem(row.line, found, "Write D or C.", "side"))
        sides = list(map(_side, cells.values()))
        return sides if all(sides) else []
    for position in () if has_minus else range(min((len(row.cells) for row in rows), default=0)):
        if all(_side(row.cells[position]) for row in rows) and any(plain(row.cells[position]) for row in rows):
            return [_side(row.cells[position]) for row in rows]
    return []


def _side(cell: str) -> int:
    word = plain(cell) or cell
    return 1 if word in IN else -1 if word in OUT else 0


def without_repeated_balances(lines: Sequence[StatementLine]) -> list[StatementLine]:
    """Keep a balance only on a day's last line, where the bank put that of the day's end on all of them."""
    days = [list(day_lines) for _, day_lines in groupby(lines, key=lambda line: line.day)]
    if any(len({line.balance for line in day_lines}) > 1 for day_lines in days) or len(days) == len(lines):
        return list(lines)
    last = 0 if lines[0].day > lines[-1].day else -1
    return [
        line if line is day_lines[last] else line._replace(balance=None) for day_lines in days for line in day_lines
    ]


def settle_by_balances(
    table: Table, lines: Sequence[StatementLine], fees: dict[int, Decimal], opening: Decimal | None, *, has_signs: bool
) -> tuple[list[StatementLine], bool]:
    """The lines in booking order, read in the way in which most running balances follow. `fees` are by line.

    Also says whether the balances are of what is owed, as on a card, and so were turned round.
    """
    ordered, is_debt = in_booking_order(lines), False
    steps = sum(line.balance is not None for line in lines) - 1
    if (best := balances_that_follow(ordered)) >= steps and (has_signs or opening is None):
        return list(ordered), False
    others = []
    if fees:
        others.append(([line._replace(amount=line.amount - abs(fees.get(line.line, ZERO))) for line in lines], False))
    if table.columns.has_two_sides or "side" in table.columns.positions:
        others.append(([line._replace(balance=line.balance and -line.balance) for line in lines], True))
    elif has_signs:
        others.append(([line._replace(amount=-line.amount) for line in lines], False))
    for other, turns_balances in others:
        if (count := balances_that_follow(other := list(in_booking_order(other)))) > max(best, steps // 2):
            ordered, best, is_debt = other, count, turns_balances
    if not has_signs:
        ordered = _signed_by_each_step(table, lines, opening, best) or ordered
    return list(ordered), is_debt


def _signed_by_each_step(
    table: Table, lines: Sequence[StatementLine], opening: Decimal | None, to_beat: int
) -> list[StatementLine]:
    """Give amounts that have no sign theirs, from the rise or fall of the balance."""
    candidates = []
    for order in lines, lines[::-1]:
        signed, before = [], opening
        for line in order:
            has_fallen = before is not None and before - line.amount == line.balance
            signed.append(line._replace(amount=-line.amount) if has_fallen else line)
            before = line.balance
        candidates.append(signed)
    best = max(candidates, key=lambda order: (balances_that_follow(order), order[0].day <= order[-1].day))
    if balances_that_follow(best) < to_beat + (opening is None):
        return []
    if opening is None and best[0].amount and best[0].amount != best[0].balance:
        found = "the amounts have no signs, and no balance before this line shows which way it went"
        remedy = "Add a row above it with the text Opening balance and that balance."
        raise InputError(table.problem(best[0].line, found, remedy, "amount"))
    return best
