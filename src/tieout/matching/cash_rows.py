"""The rows that can be one end of a move between the firm's accounts: payouts, transfers and the bank's lines."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

from tieout.engines import Engine
from tieout.engines.sql import literals
from tieout.model.cash_kinds import BANK_LINE, FAILED_PAYOUT, PAYOUT, SENT_TO_OTHERS, TRANSFER
from tieout.model.keys import digest_sql

_KINDS = literals(kind.name for kind in (PAYOUT, FAILED_PAYOUT, TRANSFER, SENT_TO_OTHERS, BANK_LINE))
_PAYOUTS_DIGEST = digest_sql("account", "coalesce(payout_id, id)", amount="-amount")
DIGEST_OF_A_ROW = f"if(kind = '{PAYOUT.name}', {_PAYOUTS_DIGEST}, {digest_sql('account', 'id')})"
"""SQL for what a decision names it by."""

CASH_ROW = f"""
kind, source, account, id, account_day, amount, currency, lower(concat_ws('  ', party, text, reference)),
file || ':' || line, payout_id, {DIGEST_OF_A_ROW}, coalesce(party_account, '')
"""
"""SQL for the cells of a `CashRow`."""


class CashRow(NamedTuple):
    kind: str
    source: str
    account: str
    id: str
    day: date
    amount: Decimal
    currency: str
    words: str  # All that a bank says of it, in lower case.
    at: str
    payout_id: str | None
    digest: str  # In the key of any exception about it.
    party_account: str = ""
    named_processors: frozenset[str] = frozenset()  # Those whose names, or known words, are its words.
    named_accounts: frozenset[str] = frozenset()  # The firm's other accounts that it names.

    @property
    def identity(self) -> tuple[str, str]:
        return self.account, self.id

    @property
    def is_at_bank(self) -> bool:
        return self.kind == BANK_LINE.name

    def names(self, other: "CashRow") -> bool:
        """Whether this line's text names the other row's processor or account."""
        return other.source in self.named_processors or other.account in self.named_accounts


def read_cash_rows(engine: Engine, relation: str) -> list[CashRow]:
    """Read them from `cash`, or from anything with its columns, in order of day."""
    query = f"select {CASH_ROW} from {relation} where kind in {_KINDS}"
    return sorted((CashRow(*cells) for cells in engine.rows(query)), key=by_day)


def by_day(row: CashRow) -> tuple[date, str, str]:
    return row.day, row.account, row.id
