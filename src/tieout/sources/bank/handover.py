"""The statements of all files become rows of cash, rows left, and stated balances."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count

from tieout.engines import Row
from tieout.engines.sql import literal
from tieout.model.cash_kinds import BANK_LINE
from tieout.model.statements import Statement, StatementLine
from tieout.reading.cells import AMOUNT_TYPE
from tieout.sources.bank.accounts import settle_accounts
from tieout.sources.bank.clashes import check_overlaps
from tieout.sources.bank.line_ids import give_ids
from tieout.sources.bank.statements import BankFile, BankStatement, BookedLine
from tieout.sources.bank.transactions import Transaction, find_transactions, runs_of
from tieout.sources.intake import GIVEN_TWICE, Intake

_MONEY_AND_PLACE = {
    "amount": AMOUNT_TYPE, "currency": "varchar", "file": "varchar", "line": "bigint", "row_order": "bigint",
}  # fmt: skip
_CASH = dict.fromkeys(["account", "id", "date", "party_name", "party_account", "text", "reference"], "varchar")
_CASH |= {"is_reversal": "boolean"}


def hand_over(files: Sequence[BankFile], intake: Intake) -> None:
    statements = [statement for file in files for statement in file.statements]
    settle_accounts(statements, intake)
    transaction_of = _find_transactions(statements, intake)
    intake.statements += [_stated(statement, transaction_of) for statement in statements]

    cash, left, row_orders = list[Row](), list[Row](), count()
    for statement in statements:
        for booked in statement.lines:
            transaction, row_order = transaction_of[booked], next(row_orders)
            if transaction.fullest is booked:
                cash += _cash_rows(transaction, statement, row_order)
            else:
                left.append((GIVEN_TWICE, booked.amount, statement.currency, statement.file, booked.line, row_order))
    for file in files:
        left += [
            (row.reason, row.amount, row.currency, file.reading.file, row.line, next(row_orders)) for row in file.left
        ]
    intake.engine.load_rows("bank_lines", _CASH | _MONEY_AND_PLACE, cash)
    intake.engine.load_rows("bank_rows_left", {"reason": "varchar"} | _MONEY_AND_PLACE, left)
    columns = {name: name for name in [*_CASH, "amount", "currency"]}
    intake.add_entries("bank_lines", kind=literal(BANK_LINE.name), **columns)
    intake.leave("bank_rows_left", reason="reason", amount="amount", currency="currency")


def _find_transactions(statements: Sequence[BankStatement], intake: Intake) -> dict[BookedLine, Transaction]:
    by_account: dict[tuple[str, str], list[BankStatement]] = defaultdict(list)
    for statement in statements:
        by_account[statement.account, statement.currency].append(statement)
    transaction_of: dict[BookedLine, Transaction] = {}
    for (account, currency), its_statements in by_account.items():
        runs = runs_of(its_statements)
        transaction_of |= find_transactions(runs)
        give_ids(runs, transaction_of, partial(intake.lines_in_use.has, account, currency))
        check_overlaps(runs, transaction_of, intake)
    return transaction_of


def _cash_rows(transaction: Transaction, statement: BankStatement, row_order: int) -> Iterator[Row]:
    for id_, payment in transaction.payments():
        texts = payment.party, payment.party_account, payment.text or payment.remarks, payment.reference
        words = [text or None for text in texts]
        money, place = (payment.amount, statement.currency), (statement.file, payment.line, row_order)
        yield statement.account, id_, payment.day, *words, payment.is_reversal, *money, *place


def _stated(statement: BankStatement, transaction_of: Mapping[BookedLine, Transaction]) -> Statement:
    """The statement for the proofs. A batch that any file splits is split in all, so that they show the same lines."""
    lines = []
    for booked in statement.lines:
        for id_, payment in transaction_of[booked].payments():
            lines.append(StatementLine(id_, booked.day, payment.amount, booked.line))
        lines[-1] = lines[-1]._replace(balance=booked.balance)
    whose = statement.account, statement.currency, statement.file
    is_named = bool(statement.own_name) and not statement.is_named_by_settings
    return Statement(*whose, statement.opening, statement.closing, lines, statement.covers, is_named)
