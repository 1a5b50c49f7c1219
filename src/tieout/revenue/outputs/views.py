"""Tables that the notes, the page and the workbook all show."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from tieout.money import to_cents, total, trimmed
from tieout.reports.model import Cell, Table
from tieout.revenue.bridge import Bridge, Tally
from tieout.revenue.ledger import Outcome
from tieout.revenue.wording import BASIS, REASONS

TOTAL_NAMES = ("Gross revenue", "Refunds", "Chargebacks", "Net revenue")


def basis(outcome: Outcome) -> list[str]:
    gross, refunds, chargebacks = (bridge.counted_rounding for bridge in outcome.bridges)
    rounding = trimmed(gross - refunds - chargebacks)
    lines = [BASIS, f"The rounding difference in net revenue, against exact conversion, is {rounding:f} USD."]
    if outcome.period:
        lines.append(
            f"Period: {outcome.period}. Duplicates and included orders are decided on all the data, and each row then "
            "counts in the period of its own date."
        )
    lines += [f"{span.table.capitalize()} are dated {span.first} to {span.last}." for span in outcome.spans]
    return lines + outcome.notes


def bridge_in_usd(bridge: Bridge) -> Table:
    """Each line adds to the one above, down to the reported total."""
    read = bridge.as_read.values()
    rows: list[list[Cell]] = [["As read", _rows(read), bridge.read_usd]]
    for name in REASONS[bridge.table]:
        if name in bridge.placed and name != "counted":
            tallies = bridge.placed[name].values()
            rows.append([f"Less {name}", -_rows(tallies), -total(tally.usd for tally in tallies)])
    rows.append(["Rounding of each row", None, bridge.rounding])
    unrated = sum(tally.rows - tally.rated_rows for tally in read)
    return Table(
        f"Tie-out of {bridge.table}",
        ["Step", "Rows", "USD"],
        rows,
        note=f"Rows with no rate, which are not counted and have no USD amount: {unrated:,}." if unrated else "",
        footer=["Counted, as reported", _rows(bridge.counted), bridge.reported],
    )


def bridge_by_currency(bridges: list[Bridge]) -> Table:
    def rows() -> Iterator[list[Cell]]:
        for bridge in bridges:
            for currency, read in sorted(bridge.as_read.items()):
                yield [bridge.table, currency, "as read", read.rows, read.amount, _usd(read, to_cents(read.exact_usd))]
                for name in REASONS[bridge.table]:
                    if tally := bridge.placed.get(name, {}).get(currency):
                        yield [bridge.table, currency, name, tally.rows, tally.amount, _usd(tally, tally.usd)]

    note = "In each currency, the dispositions add up to the rows and the amount as read."
    return Table("Tie-out by currency", ["Table", "Currency", "Disposition", "Rows", "Amount", "USD"], rows(), note)


def _rows(tallies: Iterable[Tally]) -> int:
    return sum(tally.rows for tally in tallies)


def _usd(tally: Tally, usd: Decimal) -> Decimal | None:
    return usd if tally.rated_rows else None
