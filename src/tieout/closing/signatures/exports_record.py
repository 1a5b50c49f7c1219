"""What a signed close notes of its exports, so that the next may let the old ones rest."""

from collections.abc import Iterator
from datetime import date

from tieout.closing.build import Close
from tieout.closing.doubts import DOUBTFUL_SOURCE
from tieout.closing.prior.resting import ExportsRecord, digest_of_decision, digest_of_rates
from tieout.model.period import Span
from tieout.sources.downloads import download_of
from tieout.sources.registry import days_of_sales_exports


def record_of_exports(close: Close) -> ExportsRecord:
    return ExportsRecord(
        days=close.prior.resting.downloads | _days_of_those_read(close),
        needed_from=min(_days_still_open(close), default=date.max),
        rates=digest_of_rates(close.engine, close.days.last),
        decisions=sorted(set(map(digest_of_decision, close.sources.decisions.rows))),
    )


def _days_of_those_read(close: Close) -> dict[str, Span]:
    """A workbook or a zip has days only if all that it holds are exports with dates."""
    days, names = days_of_sales_exports(close.sources.intake), {file.name for file in close.sources.downloads.files}
    held: dict[str, list[str]] = {}
    for reading in close.sources.download_readings:
        held.setdefault(download_of(reading.file, names) or reading.file, []).append(reading.file)
    return {
        name: Span(min(days[file].first for file in files), max(days[file].last for file in files))
        for name, files in held.items()
        if all(file in days for file in files)
    }


def _days_still_open(close: Close) -> Iterator[date]:
    """Those of the exports' rows on which a later close's figures or exceptions may depend."""
    opening, sales = set(close.loose_ends.opening), close.sales
    yield from (row.day for row in close.sources.pairing.waiting if row not in opening)
    receipts = [*(paid.receipt for paid in sales.allocations), *(rest.receipt for rest in sales.leftovers)]
    yield from (receipt.day for receipt in receipts if not receipt.is_at_bank)
    unpaid = "select day from downloaded_orders where status not in ('paid', 'cancelled', 'voided', 'expired')"
    yield from (day for (day,) in close.engine.rows(unpaid) if day)
    exports = days_of_sales_exports(close.sources.intake)
    for account in close.accounts:
        if account.closing is None:  # A later balance can only be proved from the last one that an export stated.
            yield from (point.day for point in account.points[-1:] if point.statement.file in exports)
    if any(exception.record.kind is DOUBTFUL_SOURCE for exception in close.exceptions):
        yield date.min
