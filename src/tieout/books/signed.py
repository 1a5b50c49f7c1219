"""What the signed closes hand on to a period's books. `closing` makes these relations of their files."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tieout.books.runner import Runner
from tieout.model.proofs import LedgerFigure
from tieout.model.relations import AMOUNT


class SignedBooks(NamedTuple):
    is_followed: bool = False  # The period starts on the day after a signed close, and the relations below are there.
    first_day: date | None = None  # That of the first signed close that has postings.
    posts_write_offs: bool = True  # It is the first period that is not signed.
    chain_starts_on: date | None = None  # The first day of the first signed close, with postings or without.
    ledger_figures: Sequence[LedgerFigure] = ()  # Of all their Ledger proofs, oldest first.


def columns_of(texts: str, amounts: str, **others: str) -> dict[str, str]:
    """The types of columns, by name. Those of text and of amounts are given with spaces between."""
    return dict.fromkeys(texts.split(), "varchar") | dict.fromkeys(amounts.split(), AMOUNT) | others


BROUGHT_FORWARD = columns_of("role account item currency file", "amount value", line="bigint")
"""One row for each balance with which the signed close ended."""

SIGNED_BALANCES = columns_of("account currency", "closing")
"""One row for each bank account and processor whose closing balance it knew."""

SIGNED_PAIRS = columns_of(
    "rule kind debit credit account id item currency credit_currency journal named decision party description file "
    "country",
    "amount value credit_amount tax_rate",
    line="bigint",
    dated="date",
)
"""One row for each pair that any signed close posted, but for the processors' own entries."""

PRIOR_ENTRIES = columns_of(
    "kind account id payout_id disposition currency file",
    "amount value",
    moves_balance="boolean",
    line="bigint",
    dated="date",
)
"""One row for each change to a processor's entries of the signed days."""

MOVEMENTS_WITHOUT_BOOKS = columns_of(
    "kind account id currency disposition order_id paired_account paired_id file",
    "amount value tax_value",
    moves_balance="boolean",
    is_receipt="boolean",
    line="bigint",
    day="date",
)
"""One row for each movement of the days that an earlier release signed, as it had them. It is for `catch_up`."""

_CHANGED_PAIRS = SIGNED_PAIRS | columns_of("cash_role", "signed_value", day="date", is_prior="boolean")


def provide_nothing_signed(runner: Runner) -> None:
    runner.provide_nothing(
        brought_forward=BROUGHT_FORWARD,
        signed_balances=SIGNED_BALANCES,
        signed_pairs=SIGNED_PAIRS,
        prior_entries=PRIOR_ENTRIES,
        changed_pairs=_CHANGED_PAIRS,
        movements_without_books=MOVEMENTS_WITHOUT_BOOKS,
    )
