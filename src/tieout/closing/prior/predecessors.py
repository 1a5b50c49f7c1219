"""The signed closes that a period follows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from tieout.books.signed import SignedBooks
from tieout.closing.files import STRIPE_INVOICES
from tieout.closing.prior.resting import Resting
from tieout.closing.signatures.chain import SignedClose, broken_links, signed_closes
from tieout.errors import InputError, Problem
from tieout.model.period import Period, Span
from tieout.sources.company import company_currency
from tieout.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Predecessors:
    """`closes` is empty unless the period starts on the day after a signed close."""

    every_close: Sequence[SignedClose] = ()  # The workspace's, whatever the period.
    closes: Sequence[SignedClose] = ()
    notes: Sequence[str] = ()
    is_first_unsigned: bool = True
    resting: Resting = field(default_factory=Resting)

    def __bool__(self) -> bool:
        return bool(self.closes)

    @property
    def last(self) -> SignedClose:
        return self.closes[-1]

    @property
    def days(self) -> Span:
        return Span(self.last.signature.chain_starts_on, self.last.signature.last_day)

    @property
    def with_books(self) -> list[SignedClose]:
        return [close for close in self.closes if close.has_books]

    @property
    def with_invoicing(self) -> list[SignedClose]:
        """Those that have Stripe's invoices or deferred revenue."""
        return [close for close in self.with_books if STRIPE_INVOICES in close.manifest.outputs]

    @property
    def last_without_books(self) -> SignedClose | None:
        return next((close for close in reversed(self.closes) if not close.has_books), None)

    @property
    def books(self) -> SignedBooks:
        first_day = self.with_books[0].signature.first_day if self.with_books else None
        return SignedBooks(bool(self), first_day, self.is_first_unsigned, self.days.first if self else None)


def find_predecessors(space: Workspace, period: Period) -> Predecessors:
    signed, notes = signed_closes(space.root), []
    earlier = [close for close in signed if close.next_day <= period.first_or_min]
    spans = {close.name: Span(close.signature.first_day, close.signature.last_day) for close in signed}
    if overlapping := [name for name, days in spans.items() if period.meets(days)]:
        notes.append(f"This draft has days that are signed ({', '.join(overlapping)}). Do not post its journal again.")
        log.warning("%s", notes[-1])
    if not earlier or earlier[-1].next_day != period.first:
        if signed and not overlapping:
            last = signed[-1].name
            notes.append(f"This period does not follow {last}, the last one signed, so it has no prior periods.")
        return Predecessors(signed, (), notes, is_first_unsigned=not earlier)
    last_signed = earlier[-1].signature
    if (last_signed.currency, last_signed.timezone) != (company_currency(space.settings).code, space.settings.timezone):
        note = f"{earlier[-1].name} was signed in another currency or time zone: prior periods are left out."
        return Predecessors(signed, (), [*notes, note])
    for fault in broken_links(earlier) if earlier[-1].has_books else ():
        found = f"the chain of signed closes is broken. {fault[:-1]}"
        raise InputError(Problem(period.name, found, "This period starts from all of them. Restore it."))
    return Predecessors(signed, earlier, notes)
