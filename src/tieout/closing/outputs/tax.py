"""The period's net and tax by country and rate, for the return."""

from collections.abc import Iterator
from pathlib import Path

from tieout.closing.build import Close
from tieout.closing.files import TAX
from tieout.outputs.csv import write_rows
from tieout.outputs.model import Cell, Table

TAX_COLUMNS = ("country", "rate", "net", "tax")


def write_tax(close: Close, folder: Path) -> None:
    write_rows(folder / TAX, TAX_COLUMNS, _rows(close))


def tax_tables(close: Close) -> Iterator[Table]:
    """The table of tax, if a file states any. Otherwise a note on the journal says so."""
    if any(band.rate is not None or band.tax for band in close.tax_return):
        code = close.currency.code
        note = (
            "Sales less refunds and chargebacks, with prior periods. A journal does not fill in your package's return."
        )
        rows = [
            [country or "Not stated", "Not split" if rate is None else f"{rate}%", *figures]
            for country, rate, *figures in _rows(close)
        ]
        yield Table("Tax", ["Country", "Rate", f"Net, {code}", f"Tax, {code}"], rows, note, full_list=TAX)


def _rows(close: Close) -> Iterator[list[Cell]]:
    for country, rate, *figures in close.tax_return:
        values = [None if figure is None else close.currency.rounded(figure) for figure in figures]
        yield [country, None if rate is None else f"{rate.normalize():f}", *values]
