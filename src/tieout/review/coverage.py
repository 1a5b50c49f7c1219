"""Which days of each account the downloads cover, and so what to download next."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Literal

from tieout.books.accounts import CashAccount
from tieout.model.period import DAY, Period, Span

DayCover = Literal["signed", "covered", "unproved", "differs", "lacking"]

COVER_WORDS: dict[DayCover, str] = {
    "signed": "Signed",
    "covered": "Covered, with balances",
    "unproved": "Rows, but no balance",
    "differs": "Balances do not follow",
    "lacking": "Not downloaded",
}


@dataclass(frozen=True)
class Coverage:
    account: str
    currency: str
    is_bank: bool
    without_balances: list[Span]
    in_doubt: list[Span]
    with_rows: list[Span]

    def cover_of(self, day: date, last_signed: date | None) -> DayCover:
        def is_among(spans: list[Span]) -> bool:
            return any(span.first <= day <= span.last for span in spans)

        if last_signed and day <= last_signed:
            return "signed"
        if is_among(self.in_doubt):
            return "differs"
        if not is_among(self.without_balances):
            return "covered"
        return "unproved" if is_among(self.with_rows) else "lacking"

    def gaps(self, period: Period, last_signed: date | None) -> Iterator[tuple[DayCover, Span]]:
        """The runs of the period's days that need another download."""
        for cover, run in groupby(days_of(period), lambda day: self.cover_of(day, last_signed)):
            if cover not in ("signed", "covered"):
                days = list(run)
                yield cover, Span(days[0], days[-1])


def coverage_of(account: CashAccount) -> Coverage:
    """`account` must be seen from a period that has all its days."""
    moved_on = account.movements.days
    with_rows = account.shown_days or ([Span(moved_on[0], moved_on[-1])] if moved_on else [])
    in_doubt = [parting.days for parting in account.all_breaks]
    return Coverage(account.name, account.currency, account.is_bank, account.uncovered, in_doubt, list(with_rows))


def days_of(period: Period) -> list[date]:
    first = period.first_or_min
    return [first + number * DAY for number in range((period.last_or_max - first).days + 1)]
