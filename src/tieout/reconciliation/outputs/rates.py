"""The rates in words, so that a reader sees one that is upside down."""

from collections.abc import Sequence

from tieout.outputs.model import Table
from tieout.sources.rates.in_use import UsedRate


def rates_tables(rates: Sequence[UsedRate]) -> list[Table]:
    """The page's table of them, if there are any."""
    rows = [(str(rate), rate.day or "Any day", rate.at) for rate in rates]
    return [Table("Exchange rates", ["Rate", "From", "Given at"], rows)] if rows else []
