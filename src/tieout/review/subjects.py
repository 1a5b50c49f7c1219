"""What a decision's key stands for, in words, as far as a month can say."""

from collections.abc import Collection
from typing import NamedTuple

from tieout.engines.sql import literals
from tieout.matching.cash_rows import DIGEST_OF_A_ROW
from tieout.model.cash_kinds import BANK_LINE, PAYOUT, TRANSFER
from tieout.model.keys import digest_in
from tieout.money import amount_in
from tieout.review.month import Month
from tieout.review.tables.relations import open_relations


class Subject(NamedTuple):
    words: str
    month: str
    at: str | None


def subjects_in(month: Month, keys: Collection[str]) -> dict[str, Subject]:
    """A key is an exception's, or names the bank line or the payout whose exception the decision has removed."""
    subjects = {one.key: Subject(one.what, month.name, one.at) for one in month.exceptions if one.key in keys}
    if digests := {digest_in(key) for key in keys if key not in subjects} - {""}:
        rows = _rows_with(digests, month)
        subjects = {key: rows[digest_in(key)] for key in keys if digest_in(key) in rows} | subjects
    return subjects


def _rows_with(digests: Collection[str], month: Month) -> dict[str, Subject]:
    words = "coalesce(nullif(concat_ws(' ', party, text, reference), ''), id)"
    cells = f"{DIGEST_OF_A_ROW} as digest, amount, currency, day, account, {words}, file || ':' || line"
    kinds = literals([BANK_LINE.name, PAYOUT.name, TRANSFER.name])
    with open_relations(month) as relations:
        query = f"select {cells} from {relations.movements()} where kind in {kinds} and digest in {literals(digests)}"
        return {
            digest: Subject(f"{amount_in(amount, currency)} on {day}, {account}: {text}", month.name, at)
            for digest, amount, currency, day, account, text, at in relations.engine.rows(query)
        }
