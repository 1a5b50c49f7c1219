"""When the first or last row of a table with no running balance is asked about: it may be a balance or a total."""

from collections.abc import Sequence
from decimal import Decimal

from tieout.errors import shown
from tieout.money import ZERO, total
from tieout.sources.bank.table_causes import Cause, Option, UnclearError
from tieout.sources.bank.table_file import WORDS, LineRow, Table
from tieout.sources.bank.table_words import ANY_BALANCE, plain

_FEWEST_TO_SHOW_A_SHAPE = 4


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
    for row, amount, others in (rows[0], amounts[0], rows[1:]), (rows[-1], amounts[-1], rows[:-1]):
        label = table.label_of(row.cells)
        is_odd = ANY_BALANCE.search(plain(label)) or (amount > 0 and _lacks_a_cell(table, row, others))
        is_alone = all(table.label_of(other.cells) != label for other in others) if is_odd else False
        if amount and is_alone and opening is None and not table.kind_given(row.cells):
            raise line_or_balance(table, row.line, label)


def line_or_balance(table: Table, line: int, label: str) -> UnclearError:
    kinds = [{label: kind} for kind in ("opening balance", "closing balance", "line")]
    return table.unclear(Cause.ODD_ROW, line, _options(kinds), shown(label))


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


def _lacks_a_cell(table: Table, row: LineRow, others: Sequence[LineRow]) -> bool:
    """Whether it lacks what all the others have. Interest has no other party and no reference, so those may lack."""
    may_lack = {at for role in (*WORDS, "party_account", "debit", "credit") for at in table.roles.get(role, ())}
    lacking = [at for at in range(len(table.header.names)) if at not in may_lack and not any(row.cells[at : at + 1])]
    is_usual = (all(any(other.cells[at : at + 1]) for other in others) for at in lacking)
    return len(others) >= _FEWEST_TO_SHOW_A_SHAPE and any(is_usual)


def _options(readings: list[dict[str, str]]) -> list[Option]:
    options = {}
    for kinds in readings:
        said = (f"{shown(label)} is {'a' if kind == 'line' else 'the'} {kind}" for label, kind in kinds.items())
        options[" and ".join(said)] = {"rows": kinds}
    return [Option(*option) for option in options.items()]
