"""The amount of each line of a bank's table, as its own cells and the settings give it, and with its fee."""

from collections.abc import Sequence
from decimal import Decimal
from enum import Enum, auto

from tieout.errors import shown
from tieout.money import ZERO, total
from tieout.sources.bank.table_balances import PROVING_SHARE, AccountLines, share_that_follows
from tieout.sources.bank.table_causes import Cause, Option
from tieout.sources.bank.table_cells import NO_FIGURE, figure_in, side_of
from tieout.sources.bank.table_file import LineRow, Table
from tieout.sources.bank.table_values import Figures
from tieout.sources.bank.table_words import plain


class Signs(Enum):
    """What gives each amount its direction."""

    SIDE = auto()  # Its column, or a mark beside it.
    MINUS = auto()  # Its sign alone.
    CONTRARY = auto()  # A sign and a side, which disagree.
    NOTHING = auto()


def read_amounts(table: Table, rows: Sequence[LineRow], figures: Figures) -> tuple[list[Decimal], Signs]:
    def column(role: str) -> list[Decimal]:
        cells = [(table.cell(row.cells, role), row.line) for row in rows]
        return [ZERO if cell in NO_FIGURE else figures.read(cell, line, role) for cell, line in cells]

    if "debit" in table.roles:
        return _of_two_columns(table, column("debit"), column("credit"))
    return _of_one_column(table, rows, column("amount"))


def _of_two_columns(table: Table, debits: list[Decimal], credits: list[Decimal]) -> tuple[list[Decimal], Signs]:
    """Debits are written with a minus or without, and one that is unlike the rest is a reversal."""
    debit_sign, credit_sign = _usual_sign(debits), _usual_sign(credits)
    signs = Signs.CONTRARY if credit_sign < 0 < debit_sign else Signs.SIDE
    credit_sign = credit_sign if table.settings.positive == "money out" else 1
    return [credit_sign * credit - debit_sign * debit for credit, debit in zip(credits, debits, strict=True)], signs


def _of_one_column(table: Table, rows: Sequence[LineRow], amounts: list[Decimal]) -> tuple[list[Decimal], Signs]:
    sides = [_side_of(table, row) for row in rows]
    has_minus = any(amount < 0 for amount in amounts)
    by_sign = [-amount for amount in amounts] if table.settings.positive == "money out" else amounts
    if not any(sides):
        return by_sign, Signs.MINUS if has_minus else Signs.NOTHING
    with_sides = list(zip(sides, amounts, strict=True))
    if not has_minus:
        unmarked = -sum(set(sides))  # Where only one side is ever marked, as a card's credits are, it is the other.
        for row, (side, amount) in zip(rows, with_sides, strict=True):
            mark = table.cell(row.cells, "side")
            if amount and not side and (mark or not unmarked):
                raise table.error(row.line, f"{shown(mark)} is neither a debit nor a credit", "Write D or C.", "side")
        return [(side or unmarked) * amount for side, amount in with_sides], Signs.SIDE
    if all(side * amount <= 0 for side, amount in with_sides):
        return by_sign, Signs.CONTRARY
    debit_sign = _usual_sign([amount for side, amount in with_sides if side < 0])
    return [-debit_sign * amount if side < 0 else amount for side, amount in with_sides], Signs.SIDE


def _side_of(table: Table, row: LineRow) -> int:
    """Its mark, in a column or in its amount's cell: 1 for money in, -1 for money out, and 0 for none."""
    mark, money_out, money_in = table.cell(row.cells, "side"), table.settings.money_out, table.settings.money_in
    if money_out is None:
        return side_of(mark) if mark else figure_in(table.cell(row.cells, "amount")).side
    if _is_among(mark, money_out):
        return -1
    if money_in is None or _is_among(mark, money_in):
        return 1
    options = [
        Option(f"{shown(mark)} is money out", {"money_out": [*money_out, mark]}),
        Option(f"{shown(mark)} is money in", {"money_in": [*money_in, mark]}),
    ]
    raise table.unclear(Cause.SIDE, row.line, options, shown(mark), role="side")


def _is_among(mark: str, marks: Sequence[str]) -> bool:
    return (plain(mark) or mark) in (plain(other) or other for other in marks)


def _usual_sign(figures: list[Decimal]) -> int:
    return -1 if sum(figure < 0 for figure in figures) > sum(figure > 0 for figure in figures) else 1


def with_signs_of_the_balance(table: Table, account: AccountLines) -> AccountLines:
    """Give each line the sign of its balance's rise or fall, and refuse one whose balance does not show it."""
    signed = account.signed_by_balance()
    before = signed.opening.amount if signed.opening else ZERO
    for line in signed.lines:
        if before + line.amount != line.balance and (line.amount or line is not signed.lines[0]):
            found = "the amounts have no signs, and no balance before this line shows which way it went"
            remedy = "Add a row above it with the text Opening balance and that balance."
            raise table.error(line.line, found, remedy, "amount")
        before += line.amount if line.balance is None else line.balance - before
    return signed


def with_fees(
    table: Table, rows: Sequence[LineRow], figures: Figures, accounts: list[AccountLines]
) -> list[AccountLines]:
    """Take each fee on top of its amount, if the settings or the balances say that the amount lacks it."""
    fees = {}
    for row in rows if "fee" in table.roles else ():
        if fee := total(abs(figures.read(cell, row.line, "fee")) for cell in table.figures(row.cells, "fee")):
            fees[row.line] = fee
    if not fees or table.settings.fees == "included":
        return accounts
    extra = [account.less(fees) for account in accounts]
    if table.settings.fees or share_that_follows(extra) > max(share_that_follows(accounts), PROVING_SHARE):
        return extra
    if share_that_follows(accounts) > max(share_that_follows(extra), PROVING_SHARE):
        return accounts
    options = [
        Option("the amounts include their fees", {"fees": "included"}),
        Option("the fees are taken on top", {"fees": "extra"}),
    ]
    raise table.unclear(Cause.FEE, min(fees), options, role="fee")
