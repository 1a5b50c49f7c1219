"""Which placed fees may be invoiced now, and which are held back. A wrong hold costs less than a second invoice."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from tieout.billing.bill_to_cash.invoiced_book import InvoicedBook
from tieout.billing.bill_to_cash.shares import FOR_NONE, NAMES_NONE, SHARE_COLUMNS, Share
from tieout.billing.bill_to_cash.verdicts import with_tax
from tieout.billing.book.rules import PLACED, plain_stage
from tieout.billing.drafts.given_numbers import GivenNumber
from tieout.billing.drafts.other_invoices import Name, OtherInvoices, candidate_name, names_in
from tieout.engines.sql import literal, sql_file
from tieout.matching.parties import name_stem
from tieout.money import ZERO, trimmed

REASONS = {
    "on_hold": "Its account is on hold",
    "no_fee": "It has no fee above zero",
    "drafted": "The package has a draft for it",
    "credited": "Its invoices were credited in full. If the fee is still due, raise it by hand",
    "invoiced_before": "An earlier export had its invoice, and this one lacks it. Export all the invoices again",
    "earlier_invoices": "Its account has invoices that name no placement",
    "same_amount": "An invoice for its fee or its candidate names no placement, and may be to its account",
    "other_invoice": "An invoice for another placement may be for this one too. Link it to all that it is for",
    "no_name": "Its account has no name",
}
_MOST_LIKELY = 5
_ROUND_SUM = 50

_OPEN_TO_DOUBT = f"""
select {SHARE_COLUMNS} from unlinked
where kind in ('invoice', 'draft') and why <> {literal(FOR_NONE)}
order by day, share_order
"""


class Due(NamedTuple):
    placement_id: str
    client_id: str
    client_name: str
    candidate: str | None
    role: str | None
    fee: Decimal


@dataclass(frozen=True)
class Held:
    placement_id: str
    client_id: str | None
    client_name: str | None
    fee: Decimal | None
    reason: str
    invoices: list[str]  # Its drafts, or its credited or missing invoices, or else those that are likely to be for it.


@dataclass(frozen=True)
class HeldAccount:
    client_id: str
    client_name: str
    placement_count: int
    invoices: list[str]  # Each must say which placements it is for, if any.


@dataclass
class Selection:
    due: list[Due] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    held_accounts: list[HeldAccount] = field(default_factory=list)
    unknown_customers: list[str] = field(default_factory=list)  # They have invoices that name no placement.


def select_due(book: InvoicedBook, given: Mapping[str, GivenNumber], seen: Mapping[str, list[str]]) -> Selection:
    """Sort every placed placement that has no invoice into those that are due and those that are held."""
    earlier, others, found = _EarlierInvoices(book, given), OtherInvoices(book), Selection()
    by_account = defaultdict(list)
    not_invoiced = book.engine.rows(sql_file(__package__, "not_invoiced"))
    for id, account, name, candidate, role, text, stage, billable, drafts, credited in not_invoiced:
        if plain_stage(stage) != PLACED:
            continue
        fee = None if text is None else earlier.rounded(Decimal(text))
        due = Due(id, account or "", name or "", candidate, role, fee or ZERO)
        reason, invoices = _why_held(due, earlier, others, billable, drafts, credited, seen.get(id))
        if reason:
            found.held.append(Held(id, account, name, fee, reason, invoices))
        else:
            found.due.append(due)
        if reason == "earlier_invoices":
            by_account[due.client_id, due.client_name].append(due)
    for (account, name), held in sorted(by_account.items()):
        found.held_accounts.append(HeldAccount(account, name, len(held), earlier.holding_back(held)))
    found.unknown_customers = sorted(earlier.unknown_customers)
    return found


def _why_held(
    due: Due,
    earlier: "_EarlierInvoices",
    others: OtherInvoices,
    billable: bool,
    drafts: list[str] | None,
    credited: list[str] | None,
    seen: list[str] | None,
) -> tuple[str | None, list[str]]:
    if not billable:
        return "on_hold", []
    if due.fee <= 0:
        return "no_fee", []
    if drafts or credited:
        return "drafted" if drafts else "credited", drafts or credited or []
    if seen:
        return "invoiced_before", seen
    likely = earlier.likely_for(due)
    if earlier.is_in_doubt(due):
        return "earlier_invoices", likely
    if likely:
        return "same_amount", likely
    if numbers := others.that_may_be_for(due.placement_id, due.client_id, due.candidate, due.fee):
        return "other_invoice", numbers[:_MOST_LIKELY]
    return None if due.client_name.strip() else "no_name", []


class _EarlierInvoices:
    """The invoices and lines that name no placement, and so may be for any."""

    def __init__(self, book: InvoicedBook, given: Mapping[str, GivenNumber]) -> None:
        self._accounts, self._settings, self._given = book.accounts, book.settings.book, given
        self.unknown_customers: set[str] = set()
        self._by_account: dict[str, dict[str, None]] = defaultdict(dict)  # Numbers, oldest first.
        self._by_amount: dict[tuple[str | None, Decimal], list[Share]] = defaultdict(list)  # None: no account's.
        self._by_name: dict[Name, list[Share]] = defaultdict(list)  # Those to a customer that is no account.
        in_doubt = book.accounts_in_doubt()
        for line in map(Share._make, book.engine.rows(_OPEN_TO_DOUBT)):
            customer = line.customer, line.customer_name
            accounts = in_doubt.get(customer) or book.accounts.resembling(*customer)
            if line.why == NAMES_NONE:
                for account in accounts:
                    self._by_account[account][line.number] = None
                if not accounts and line.day:
                    self.unknown_customers.add(line.customer or "")
                    for name in names_in(line.description or ""):
                        self._by_name[name].append(line)
            if line.amount:
                for amount in {line.amount, line.amount - (line.tax or ZERO)}:
                    for owner in accounts or [None]:
                        self._by_amount[owner, amount].append(line)

    def rounded(self, fee: Decimal) -> Decimal:
        return trimmed(with_tax(fee, ZERO, self._settings.currency.upper()), 2)

    def is_in_doubt(self, due: Due) -> bool:
        return any(account in self._by_account for account in self._accounts_of(due))

    def holding_back(self, held: list[Due]) -> list[str]:
        accounts = sorted({account for due in held for account in self._accounts_of(due)})
        return list(dict.fromkeys(number for account in accounts for number in self._by_account.get(account, ())))

    def likely_for(self, due: Due) -> list[str]:
        """Invoices for its fee, with tax or without. One that has its draft's number or its candidate comes first."""
        if not self._by_amount:
            return []
        lines = [line for account in self._accounts_of(due) for line in self._for_the_fee(account, due)]
        lines += [line for line in self._for_the_fee(None, due) if self._is_more_than_chance(line, due)]
        lines += self._by_name.get(candidate_name(due.candidate), ())
        lines.sort(key=lambda line: not self._points_to(line, due))
        return list(dict.fromkeys(line.number for line in lines))[:_MOST_LIKELY]

    def _accounts_of(self, due: Due) -> list[str]:
        return sorted(self._accounts.ever_had(due.placement_id, due.client_id))

    def _for_the_fee(self, account: str | None, due: Due) -> Iterator[Share]:
        for amount in sorted({due.fee, with_tax(due.fee, self._settings.tax_rate, self._settings.currency.upper())}):
            yield from self._by_amount.get((account, amount), ())

    def _points_to(self, line: Share, due: Due) -> bool:
        given = self._given.get(due.placement_id)
        names_candidate = due.candidate and " " in due.candidate and due.candidate in (line.description or "")
        return bool(names_candidate or (given and given.number == line.number))

    def _is_more_than_chance(self, line: Share, due: Due) -> bool:
        """Whether an equal amount to a customer that is no account is a sign. Many firms are billed a round sum."""
        if self._points_to(line, due) or due.fee % _ROUND_SUM:
            return True
        return (
            name_stem(line.customer_name or line.customer or "").split()[:1] == name_stem(due.client_name).split()[:1]
        )
