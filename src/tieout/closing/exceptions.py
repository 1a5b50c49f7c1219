"""All that a person should look at in a close, each under a key that a decision can name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from tieout.books.build import Books
from tieout.books.movements import rates_on
from tieout.books.revenue.exceptions.gather import RevenueExceptions
from tieout.engines.sql import literal
from tieout.model.decisions import ACCEPT, POST_TO, Decision
from tieout.model.exceptions import ExceptionRecord
from tieout.model.keys import digest_in
from tieout.model.kinds import OUTGOING_KINDS
from tieout.model.period import Period
from tieout.model.proofs import Proof
from tieout.money import EXACT, amount_in, total
from tieout.outputs.model import counted


class ListedException(NamedTuple):
    key: str  # Its record's. Those that are alike in everything are numbered.
    record: ExceptionRecord
    acceptance: Decision | None

    @property
    def status(self) -> str:
        return "decided" if self.acceptance else "open"

    @property
    def heading(self) -> str:
        return heading_of(self.record.kind.title, self.record.amount, self.record.currency)


def heading_of(title: str, amount: Decimal | None, currency: str | None) -> str:
    size = amount_in(amount, currency) if amount is not None and currency else "amount not known"
    return f"{title}, {size}"


class Weight(NamedTuple):
    """What the rule of signing knows of an open exception."""

    is_of_a_proof: bool
    value: Decimal | None


def stop_signing(still_open: Sequence[Weight], materiality: Decimal) -> list[bool]:
    """Say of each if it stops a signature. A proof's does, one of unknown size, and the rest if they are material."""
    others = total(abs(weight.value) for weight in still_open if weight.value and not weight.is_of_a_proof)
    return [
        is_of_a_proof or value is None or (others > materiality and value != 0) for is_of_a_proof, value in still_open
    ]


def with_acceptances(proofs: Sequence[Proof], decided: Mapping[str, Decision | None]) -> list[Proof]:
    """Say who decided, on each proof whose exceptions are all decided. `decided` is by their keys."""
    said = []
    for proof in proofs:
        its_own, acceptance = [decided.get(key) for key in proof.exceptions], ""
        if its_own and all(its_own):
            first, *others = dict.fromkeys(decision.in_words for decision in its_own if decision)
            acceptance = first + (f" (and {counted(len(others), 'other decision')})" if others else "")
        said.append(replace(proof, acceptance=acceptance))
    return said


def list_exceptions(
    books: Books, records: Sequence[ExceptionRecord], signed: Sequence[Period]
) -> list[ListedException]:
    """Key and order them: the open ones first, and of those the largest."""
    decisions = books.sources.decisions
    accepted = {decision.key: decision for decision in decisions.of(ACCEPT)}
    listed, uses = [], Counter[str]()
    for record in sorted(records, key=lambda record: (record.what, record.at or "")):
        uses[key := record.key] += 1
        key += f"-{uses[key]}" if uses[key] > 1 else ""
        keys = [key, *(_keys_in(signed, record) if record.kind.lasts and record.amount is not None else ())]
        posted = books.redirected.get(digest_in(record.key)) if POST_TO in record.kind.decisions else None
        listed.append(ListedException(key, record, posted or next(filter(None, map(accepted.get, keys)), None)))
    decisions.applied.update(exception.acceptance for exception in listed if exception.acceptance)
    return sorted(listed, key=_rank)


def _keys_in(periods: Iterable[Period], record: ExceptionRecord) -> Iterator[str]:
    for period in periods:
        yield replace(record, facts=[period if isinstance(fact, Period) else fact for fact in record.facts]).key


def exceptions_of_revenue(books: Books, *, follows_a_close: bool) -> Iterator[ExceptionRecord]:
    """Revenue's exceptions, less those that arise only because another period's download is not there."""
    days = f"{literal(books.period.first_or_min)} and {literal(books.period.last_or_max)}"
    unpaid = "select order_id from flagged_rows where exception = 'paid_without_payment'"
    query = f"select id from source_orders where day not between {days} and id in ({unpaid})"
    needless = {("paid_without_payment", order_id) for (order_id,) in books.engine.rows(query)}
    if follows_a_close:
        query = f"select distinct order_id from vanished_rows where kind in {OUTGOING_KINDS} and amount < 0"
        needless |= {("over_reversed", order_id) for (order_id,) in books.engine.rows(query)}
    # Within a period, a refund of an earlier sale leaves its customer below zero, and nothing is wrong.
    for record in RevenueExceptions(books.ledger, lists_negative_net=not books.period).records():
        if (record.kind.name, record.order_id) not in needless:
            yield record


def at_closing_rate(books: Books, records: Sequence[ExceptionRecord]) -> Iterator[ExceptionRecord]:
    """Value those that have only an amount, at the rate of the period's end."""
    unvalued = {record.currency for record in records if record.value is None}
    rates = rates_on(books.ledger, filter(None, unvalued), books.period.last)
    for record in records:
        if record.value is None and record.amount is not None and (rate := rates.get(record.currency or "")):
            record = replace(record, value=books.currency.rounded(EXACT.multiply(record.amount, rate)))
        yield record


def largest_first(amount: Decimal | None, value: Decimal | None) -> tuple[object, ...]:
    """A key to sort by. Those with no rate may be of any size, so they come before those with nothing at stake."""
    return amount == 0, *((size is None, -abs(size or Decimal(0))) for size in (value, amount))


def _rank(exception: ListedException) -> tuple[object, ...]:
    record = exception.record
    return bool(exception.acceptance), largest_first(record.amount, record.value), record.kind.name, exception.key
