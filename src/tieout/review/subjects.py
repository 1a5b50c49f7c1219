"""What a decision's key stands for, in words, as far as a month can say."""

from collections.abc import Collection
from typing import NamedTuple

from tieout.books.build import POSTINGS
from tieout.engines.sql import literals
from tieout.matching.cash_rows import DIGEST_OF_A_ROW
from tieout.model.cash_kinds import BANK_LINE, PAYOUT, TRANSFER
from tieout.model.keys import digest_in
from tieout.money import amount_in
from tieout.review.month import Month
from tieout.review.tables.relations import Relations, open_relations


class Subject(NamedTuple):
    words: str
    month: str
    at: str | None


def subjects_in(month: Month, keys: Collection[str]) -> dict[str, Subject]:
    """A key is an exception's, or names the bank line or the payout whose exception was removed, or an invoice."""
    subjects = {one.key: Subject(one.what, month.name, one.at) for one in month.exceptions if one.key in keys}
    digests = {digest_in(key) for key in keys if key not in subjects} - {""}
    with open_relations(month) as relations:
        found = _written_off(keys, relations) | (_rows_with(digests, relations) if digests else {})
    return {key: subject for key in keys if (subject := subjects.get(key) or found.get(digest_in(key) or key))}


def _written_off(keys: Collection[str], relations: Relations) -> dict[str, Subject]:
    """The invoices that were written off, by their numbers."""
    if not relations.month.has(POSTINGS):
        return {}
    rows = f"{relations.pairs()} where kind = 'write_offs' and item in {literals(keys)} group by item"
    cells = "item, sum(amount), min(currency), min(party), min(file || ':' || line)"
    return {
        number: Subject(f"{amount_in(amount, currency)} owed by {customer}", relations.month.name, at)
        for number, amount, currency, customer, at in relations.engine.rows(f"select {cells} from {rows}")
    }


def _rows_with(digests: Collection[str], relations: Relations) -> dict[str, Subject]:
    words = "coalesce(nullif(concat_ws(' ', party, text, reference), ''), id)"
    cells = f"{DIGEST_OF_A_ROW} as digest, amount, currency, day, account, {words}, file || ':' || line"
    kinds = literals([BANK_LINE.name, PAYOUT.name, TRANSFER.name])
    query = f"select {cells} from {relations.movements()} where kind in {kinds} and digest in {literals(digests)}"
    return {
        digest: Subject(f"{amount_in(amount, currency)} on {day}, {account}: {text}", relations.month.name, at)
        for digest, amount, currency, day, account, text, at in relations.engine.rows(query)
    }
