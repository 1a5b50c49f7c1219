"""What an account opens to on the review page: its placements."""

from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal

from tieout.billing.book.assessment import Assessment
from tieout.billing.book.contract import Row
from tieout.money import ZERO
from tieout.outputs.fitting import DETAIL_ROWS, TABLE_DETAIL_ROWS
from tieout.outputs.model import Cell, Detail, Table

OpenAccount = Callable[[str | None], Detail | None]

_LARGEST_BOOK = 100_000  # A larger one is not read again for the few of its rows that a page could hold.


def unopened(_: str | None) -> None:
    """Open no account, as in a workbook."""


def stage_in_words(stage: str | None) -> str | None:
    return stage and stage.replace("_", " ")


class AccountOpener:
    """Gives the placements that an account opens to. Accounts on hold get room first, and then the largest."""

    def __init__(self, assessment: Assessment) -> None:
        self._accounts = assessment.accounts
        self._placements: dict[str | None, list[Row]] = defaultdict(list)
        if assessment.rows.count > _LARGEST_BOOK:
            return
        opened, room = set(), TABLE_DETAIL_ROWS
        for account in sorted(assessment.accounts_on_book(), key=lambda account: not account.hold_reason):
            if account.placements <= min(DETAIL_ROWS, room):
                opened.add(account.client_id)
                room -= account.placements
        for row in assessment.rows:
            if row.client_id in opened:
                self._placements[row.client_id].append(row)

    def __call__(self, client_id: str | None) -> Detail | None:
        if not (account := self._accounts.get(client_id)):
            return None
        if not (placements := self._placements.get(client_id)):
            return Detail(explain=client_id, lacks_rows=bool(account.placements))
        rows: list[list[Cell]] = [
            [row.placement_id, row.candidate_name, row.role_title, stage_in_words(row.stage), row.fee_amount]
            for row in sorted(placements, key=_fee, reverse=True)
        ]
        columns = "Placement", "Candidate", "Role", "Stage", "Fee"
        footer: list[Cell] = ["In all", None, None, None, account.fees]
        return Detail(table=Table("Its placements", columns, rows, footer=footer), explain=client_id)


def _fee(row: Row) -> Decimal:
    return row.fee_amount or ZERO
