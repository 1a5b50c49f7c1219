"""Money between the firm's accounts that no line accounts for: a transfer with one end, or a pair that differs."""

from collections.abc import Iterator

from tieout.books.build import Books
from tieout.matching.cash_rows import CashRow
from tieout.model.cash_kinds import FAILED_PAYOUT, PAIR_DIFFERENCE
from tieout.model.decisions import ACCEPT, PAIR, POST_TO
from tieout.model.exceptions import ExceptionKind, ExceptionRecord
from tieout.money import amount_in
from tieout.proofs.likely_pairs import LikelyPairs, or_pair

UNPAIRED = ExceptionKind("transfer_unpaired", "Transfer with no bank line", (PAIR, POST_TO, ACCEPT))
PAIR_DIFFERS = ExceptionKind("pair_differs", "Transfer amounts differ", (POST_TO, ACCEPT))


def prove(books: Books) -> Iterator[ExceptionRecord]:
    """Transfers of earlier periods are given too, since each is still in transit."""
    likely = LikelyPairs(books)
    yield from (_unpaired(row, likely) for row in books.loose_ends.overdue)
    in_suspense = f"posting_pairs where kind = '{PAIR_DIFFERENCE.name}' and credit = 'suspense'"
    query = f"select account, id, amount, currency, file || ':' || line from {in_suspense}"
    for account, id_, amount, currency, at in books.engine.rows(query):
        yield ExceptionRecord(
            kind=PAIR_DIFFERS,
            facts=(account, id_),
            what=f"{id_} of {account} was paired with a bank line that leaves {amount_in(abs(amount), currency)} "
            f"{'over' if amount > 0 else 'short'}. That does not look like a bank charge, so it is in suspense.",
            action="If it is the wrong line, undo that decision. If not, find out what the difference is, and "
            "post it to the right account.",
            amount=amount,
            currency=currency,
            at=at,
        )


def _unpaired(row: CashRow, likely: LikelyPairs) -> ExceptionRecord:
    candidates = likely.lines_for(*row.identity)
    name = "A failed payout" if row.kind == FAILED_PAYOUT.name else "A transfer"
    moved = f"{amount_in(abs(row.amount), row.currency)} {'into' if row.amount > 0 else 'out of'} {row.account}"
    return ExceptionRecord(
        kind=UNPAIRED,
        facts=row.identity,
        what=f"{name} moved {moved} on {row.day}, and no file shows the other side. It stays in transit.",
        action=f"Add the statement of the account or card on the other side.{or_pair(candidates)}",
        amount=row.amount,
        currency=row.currency,
        at=row.at,
        candidates=candidates,
    )
