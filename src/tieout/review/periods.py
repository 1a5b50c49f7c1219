"""Which periods a workspace has, which comes next, and what people call them."""

import calendar
import re
from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec

from tieout.audit.saved_close import drafts_in
from tieout.closing.files import SUMMARY
from tieout.closing.signatures.chain import signed_closes
from tieout.errors import InputError
from tieout.model.period import DAY, Period, Span, period_named, read_period
from tieout.outputs.text import spelt
from tieout.review.month import Summary


def month_of(day: date) -> Period:
    return Period(day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1]))


def title_of(period: Period) -> str:
    """Such as "March 2026"."""
    if period.first and period == month_of(period.first):
        return f"{calendar.month_name[period.first.month]} {period.first.year}"
    if period.first and period.last and "-to-" in period.name:
        return f"{spelt(period.first)} to {spelt(period.last)}"
    return period.name.replace("-Q", " Q") if period.first and period.last else str(period).capitalize()


def period_called(name: str) -> Period | None:
    """The period of a folder or an address. One that could not be signed, having an open end, has no pages."""
    with suppress(InputError):
        period = period_named(name)
        if (
            period.name == name
            and period.first
            and period.last
            and 1000 <= period.first.year <= period.last.year < 3000
        ):
            return period
    return None


def next_to_sign(root: Path) -> Period | None:
    """The period after the last signed one: a quarter after a quarter, a year after a year, or else a month."""
    if not (signed := signed_closes(root)):
        return None
    name, first = signed[-1].name, signed[-1].next_day
    if re.fullmatch("[0-9]{4}(-Q.)?", name):
        return read_period(f"{first.year}-Q{(first.month + 2) // 3}" if "Q" in name else str(first.year), None, None)
    return Period(first, month_of(first).last)


def drafted_periods(root: Path) -> list[Period]:
    """Those with money in their draft and no signature, the latest run first."""
    signed = {close.name for close in signed_closes(root)}
    folders = (folder for folder in drafts_in(root) if folder.name not in signed and _has_money(folder))
    return [period for folder in folders if (period := period_called(folder.name))]


def _has_money(draft: Path) -> bool:
    """A month that was only glanced at does not become the one in hand."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((draft / SUMMARY).read_bytes(), type=Summary).has_money
    return False


def first_month_among(days: Span) -> Period:
    """The month to start with, given the days that the downloads have. They reach a little into its neighbours."""
    month = month_of(days.first)
    if days.first.day > 15 and month.last_or_max < days.last:
        return month_of(month.last_or_max + DAY)
    return month
