"""The statements of all files become rows of cash, rows left, and stated balances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from tieout.engines import Row
from tieout.engines.sql import literal
from tieout.ledger.cash_kinds import BANK_LINE
from tieout.reading.cells import AMOUNT_TYPE
from tieout.sources.bank.accounts import settle_accounts
from tieout.sources.bank.clashes import check_overlaps
from tieout.sources.bank.lines import Line, find_lines, runs_of
from tieout.sources.bank.printed import BankFile, Entry, Printed
from tieout.sources.intake import Intake
from tieout.sources.statement import Statement, StatementLine

_MONEY_AND_PLACE = {
    "amount": AMOUNT_TYPE, "currency": "varchar", "file": "varchar", "line": "bigint", "row_order": "bigint",
}  # fmt: skip
_CASH = dict.fromkeys(["account", "id", "date", "party", "party_account", "text", "reference"], "varchar")
_CASH |= {"is_reversal": "boolean"}


def hand_over(files: Sequence[BankFile], intake: Intake) -> None:
    statements = [statement for file in files for statement in file.statements]
    settle_accounts(statements, intake)
    line_of = _find_each_line(statements, intake)
    intake.statements += [_stated(statement, line_of) for statement in statements]

    cash, left, row_orders = list[Row](), list[Row](), count()
    for statement in statements:
        for entry in statement.entries:
            line, row_order = line_of[entry], next(row_orders)
            if line.fullest.entry is entry:
                cash += _cash_rows(line, statement, row_order)
            else:
                left.append(
                    ("rows given twice", entry.amount, statement.currency, statement.file, entry.line, row_order)
                )
    for file in files:
        left += [
            (row.reason, row.amount, row.currency, file.reading.file, row.line, next(row_orders)) for row in file.left
        ]
    intake.engine.load_rows("bank_lines", _CASH | _MONEY_AND_PLACE, cash)
    intake.engine.load_rows("bank_rows_left", {"reason": "varchar"} | _MONEY_AND_PLACE, left)
    columns = {name: name for name in [*_CASH, "amount", "currency"]}
    intake.add_cash("bank_lines", kind=literal(BANK_LINE.name), **columns)
    intake.leave("bank_rows_left", reason="reason", amount="amount", currency="currency")


def _find_each_line(statements: Sequence[Printed], intake: Intake) -> dict[Entry, Line]:
    by_account: dict[tuple[str, str], list[Printed]] = defaultdict(list)
    for statement in statements:
        by_account[statement.account, statement.currency].append(statement)
    line_of: dict[Entry, Line] = {}
    for its_statements in by_account.values():
        runs = runs_of(its_statements)
        line_of |= {showing.entry: line for line in find_lines(runs) for showing in line.showings}
        check_overlaps(runs, line_of, intake)
    return line_of


def _cash_rows(line: Line, statement: Printed, row_order: int) -> Iterator[Row]:
    for id_, each in line.payments():
        words = [text or None for text in (each.party, each.party_account, each.text, each.reference)]
        place = statement.file, each.line, row_order
        yield statement.account, id_, each.day, *words, each.is_reversal, each.amount, statement.currency, *place


def _stated(statement: Printed, line_of: Mapping[Entry, Line]) -> Statement:
    """A batch that any file splits is split in all of them, so that they show the same lines."""
    lines = []
    for entry in statement.entries:
        lines += [StatementLine(id_, entry.day, each.amount, entry.line) for id_, each in line_of[entry].payments()]
        lines[-1] = lines[-1]._replace(balance=entry.balance)
    whose = statement.account, statement.currency, statement.file
    return Statement(*whose, statement.opening, statement.closing, lines, statement.covers)
