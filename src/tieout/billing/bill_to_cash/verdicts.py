"""One placement against its invoices and its cash. It gets every finding that applies, and the first is its verdict."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from tieout.billing.bill_to_cash.accounts import Accounts
from tieout.billing.bill_to_cash.conversion import Converter, Money
from tieout.billing.bill_to_cash.findings import VERDICTS
from tieout.billing.bill_to_cash.placements import BookRow, Placement
from tieout.billing.bill_to_cash.shares import Share
from tieout.billing.bill_to_cash.sums import Sums, is_credited_in_full
from tieout.billing.book.rules import FELL_THROUGH, PLACED, plain_stage
from tieout.matching.parties import name_key
from tieout.money import CENT, EXACT, ZERO, to_cents
from tieout.reading.amounts import minor_units
from tieout.settings import BookSettings

AtStake = tuple[str, Decimal]
"""A finding's name, and what is at stake in it."""


class Match(NamedTuple):
    placement_id: str
    client_id: str | None
    stage: str | None
    currency: str
    fee: Decimal | None
    invoice_count: int
    invoiced: Decimal  # Less credit notes.
    collected: Decimal
    refunded: Decimal
    set_aside: Decimal | None  # None: some of it has no rate, which is no error for money that is not counted.
    verdict: str
    findings: dict[str, Decimal]  # With what is at stake in each.
    invoice_numbers: list[str]
    client_name: str | None
    credited: Decimal
    documents: list[Share]  # Its invoices, and then its credit notes.
    shares: list[Share]  # Those, with its drafts and its cash.
    owed: Decimal  # By its invoices as they stand, even where they are for too much.

    @property
    def at_stake(self) -> Decimal:
        """What is at stake in its first finding, which is its verdict unless that is in order."""
        return next(iter(self.findings.values()), ZERO)


class Judge:
    def __init__(
        self, settings: BookSettings, converter: Converter, accounts: Accounts, in_doubt: Collection[str]
    ) -> None:
        """`in_doubt` are the accounts that have invoices which name no placement."""
        self._converter, self._accounts, self._in_doubt = converter, accounts, in_doubt
        self._fee_currency, self._tax_rate = settings.currency.upper(), settings.tax_rate

    def match(self, placement: Placement) -> Match:
        row, money = placement.row, Sums(placement, self._fee_currency, self._converter)
        worth, surplus = money.comparison.worth, ZERO
        if row and not money.documents:
            findings = dict(self._of_no_invoice(placement.id, row, money))
        else:
            surplus = self._surplus(money)
            findings = dict(self._of_billing(row, money))
            findings |= self._of_cash(money, surplus, differs="invoice_differs" in findings)
            findings |= self._of_the_rest(row, money)
        if money.has_draft:
            findings["drafted"] = ZERO
        first = money.documents[0] if money.documents else None
        return Match(
            placement_id=placement.id,
            client_id=row.client_id if row else first and first.customer,
            stage=row.stage if row else None,
            currency=self._fee_currency if money.comparison.is_in_fee_currency else self._converter.currency.code,
            fee=worth(money.fees) if money.fees else None,
            invoice_count=len(money.numbers),
            invoiced=worth(money.invoiced),
            collected=worth(money.collected),
            refunded=worth(money.refunded),
            set_aside=money.worth_set_aside(),
            verdict=_verdict(row, money, findings),
            findings=findings,
            invoice_numbers=money.numbers,
            client_name=row.client_name if row else first and (first.customer_name or first.customer),
            credited=ZERO - worth(money.credited),
            documents=money.documents,
            shares=placement.shares,
            owed=max(ZERO, ZERO - surplus),
        )

    def _of_no_invoice(self, placement_id: str, row: BookRow, money: Sums) -> Iterator[AtStake]:
        if not why_not_to_invoice(row):
            fee = money.comparison.worth(money.fees)
            yield "not_invoiced", fee
            if self._in_doubt and not self._accounts.ever_had(placement_id, row.client_id).isdisjoint(self._in_doubt):
                yield "may_be_invoiced", fee

    def _of_billing(self, row: BookRow | None, money: Sums) -> Iterator[AtStake]:
        """What is wrong with its invoices. Those credited in full are put right, unless the fee is still due."""
        if not money.is_credited_in_full:
            if not row:
                yield "not_on_book", money.all_at_stake()
                return
            if not row.billable:
                yield "invoiced_on_hold", money.all_at_stake()
            if row.client_id and self._other_customers(row.client_id, money):
                yield "wrong_account", money.all_at_stake()
            if row.fee is None:
                yield "invoiced_no_fee", money.all_at_stake()
        elif not row or why_not_to_invoice(row):
            return
        if money.fees and (difference := self._over_the_fee(money)):
            yield "invoice_differs", abs(difference)

    def _surplus(self, money: Sums) -> Decimal:
        """By how much its cash, with what is written off, exceeds its invoices."""
        excess = money.comparison.excess
        if money.documents and not money.invoiced:  # Neither the order nor the book says for how much.
            return ZERO
        surplus = excess(money.collected, money.invoiced)
        # An order that states no amount may have had tax on it.
        if surplus and all(document.amount is None for document in money.documents):
            surplus = min(surplus, excess(money.collected, self._with_tax(money.fees)), key=abs)
        if money.written_off:
            surplus = excess([*money.collected, *money.written_off], money.invoiced)
        return surplus

    def _of_cash(self, money: Sums, surplus: Decimal, *, differs: bool) -> Iterator[AtStake]:
        """What was invoiced beyond the fee is to be credited and not chased, so it is no part of a debt."""
        if surplus > 0:
            yield "over_paid", surplus
        elif surplus:
            due = self._rightly_invoiced(money) if differs else None
            debt = money.comparison.excess(due, [*money.collected, *money.written_off]) if due else -surplus
            if debt > 0:
                yield _debt(money), debt
        if money.written_off:
            yield "written_off", money.comparison.worth(money.written_off)

    def _rightly_invoiced(self, money: Sums) -> list[Money] | None:
        """The part of each invoice that the fee accounts for, with its tax. None unless they exceed the fee."""
        over, whole = self._over_the_fee(money), money.comparison.worth(money.before_tax() or money.invoiced)
        if not 0 < over <= whole:
            return None
        parts = [(invoiced, invoiced.amount * (whole - over) / whole) for invoiced in money.invoiced]
        return [invoiced._replace(amount=part, value=None, is_divided=True) for invoiced, part in parts]

    def _of_the_rest(self, row: BookRow | None, money: Sums) -> Iterator[AtStake]:
        if money.is_credited_in_full:
            if row and row.fee and not why_not_to_invoice(row):
                yield "credited", money.comparison.worth(money.fees)
            return
        if row and plain_stage(row.stage) == FELL_THROUGH:
            yield "fell_through", money.all_at_stake()
        if self._tax_rate and (missing := self._missing_tax(money)) > 0:
            yield "tax_missing", missing
        if row and row.client_id:
            account = self._accounts.canonical(row.client_id)
            if any(account in namesakes for namesakes in self._other_customers(row.client_id, money)):
                yield "shared_name", money.all_at_stake()

    def _other_customers(self, client_id: str, money: Sums) -> list[frozenset[str]]:
        """For each invoiced customer that is not surely this account, those it may be. Credit notes put that right."""
        account, by_customer = {self._accounts.canonical(client_id)}, defaultdict(list)
        for document in money.documents:
            if (called := self._accounts.called(document.customer, document.customer_name)) != account:
                by_customer[called, "" if called else name_key(document.customer or "")].append(document)
        return [called for (called, _), documents in by_customer.items() if not is_credited_in_full(documents)]

    def _over_the_fee(self, money: Sums) -> Decimal:
        """By how much the invoices exceed the fee. Where tax is not stated, they may have it or not."""
        excess = money.comparison.excess
        if before_tax := money.before_tax():
            return excess(before_tax, money.fees)
        difference = excess(money.invoiced, money.fees)
        taxed = self._with_tax(money.fees)
        if not difference or not excess(money.raised, money.fees):
            return difference
        over_with_tax = excess(money.invoiced, taxed)
        return min(difference, over_with_tax, key=abs) if excess(money.raised, taxed) else over_with_tax

    def _missing_tax(self, money: Sums) -> Decimal:
        excess, before_tax = money.comparison.excess, money.before_tax()
        if not before_tax:
            says_how_much = all(document.amount is not None for document in money.documents)
            if not (money.fees and says_how_much) or excess(money.invoiced, money.fees):
                return ZERO
            before_tax = money.invoiced
        # A package rounds the tax on each line, so each may be a cent out.
        return excess([taxed._replace(is_divided=True) for taxed in self._with_tax(before_tax)], money.invoiced)

    def _with_tax(self, sums: list[Money]) -> list[Money]:
        return [money._replace(amount=with_tax(money.amount, self._tax_rate, money.currency)) for money in sums]


def _debt(money: Sums) -> str:
    return "short_paid" if money.comparison.excess(money.collected, []) > 0 else "invoiced_unpaid"


def _verdict(row: BookRow | None, money: Sums, findings: Collection[str]) -> str:
    for finding in findings:
        if finding in VERDICTS:
            return finding
    if money.written_off:
        return _debt(money)
    if row and (money.is_credited_in_full or not money.documents):
        return why_not_to_invoice(row) or "settled"
    return "settled"


def why_not_to_invoice(row: BookRow) -> str | None:
    """The verdict on a placement that is rightly not invoiced."""
    if not row.billable:
        return "on_hold"
    if row.fee is None or to_cents(row.fee) <= 0:
        return "no_fee"
    return None if plain_stage(row.stage) == PLACED else "not_due"


def with_tax(amount: Decimal, tax_rate: Decimal, currency: str) -> Decimal:
    return EXACT.quantize(EXACT.multiply(amount, 1 + tax_rate), minor_units().get(currency, CENT))
