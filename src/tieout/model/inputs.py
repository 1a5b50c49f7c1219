"""What revenue's rules need to know of their sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from tieout.money import Currency

LONGEST_HOLIDAY = 5
"""In days. A daily rate that is older than this is stale."""


@dataclass(frozen=True)
class Inputs:
    """What is known of the sources, beside the relations that they have put in the engine."""

    currency: Currency  # The one that `rates` converts to, and so the one to report in.
    has_dated_rates: bool
    has_daily_rates: bool
    how_to_add_a_rate: str
    row_count: int  # Of all the tables.
    warnings: Sequence[str] = ()
    caveats: Sequence[str] = ()  # What the sources could not know.
    files: Sequence[str] = ()  # As the rows name them.
    sales: str = "orders"  # The relation that has the orders, and the sale of each entry that `is_direct`.
