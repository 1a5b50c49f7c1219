"""Tables and words that the notes, the page and the workbook all show."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal

from tieout.books.revenue.bridge import Bridge, Subtotal
from tieout.books.revenue.build import Ledger
from tieout.model.kinds import COUNTED
from tieout.money import ZERO, figure, total, trimmed
from tieout.outputs.model import Cell, Table, counted

_BASIS = (
    "Revenue is cash collected: captured payments on paid orders, with any tax in it and before the processor's fees. "
    "An order's own amount is never revenue. Net is gross less refunds and lost chargebacks on those orders. "
    "Each row is converted to {code} exactly and rounded to {unit}, half away from zero, and every total is a sum of "
    "those {units}."
)


def headline_totals(ledger: Ledger) -> list[tuple[str, Decimal]]:
    return [*((kind.total_title, value) for kind, value in ledger.totals.items()), ("Net revenue", ledger.net_revenue)]


def left_out_words(values: Mapping[str, Decimal], rows_without_rate: int) -> str:
    """How much was left out of each table as duplicates, orphans or anomalies."""
    parts = [f"{figure(value)} of {table}" for table, value in values.items() if value]
    if rows_without_rate:
        parts.append(f"{counted(rows_without_rate, 'row')} with no rate")
    return ", ".join(parts) or figure(ZERO)


def basis(ledger: Ledger) -> list[str]:
    code = ledger.currency.code
    unit, units = ("the cent", "cents") if code in ("USD", "EUR") else (f"the nearest {ledger.currency.unit}", "rows")
    rounding = trimmed(total(kind.sign * ledger.bridges[kind].counted_rounding for kind in ledger.totals))
    lines = [
        _BASIS.format(code=code, unit=unit, units=units),
        f"The rounding difference in net revenue, against exact conversion, is {rounding:f} {code}.",
    ]
    if ledger.period:
        lines.append(
            f"Period: {ledger.period}. Duplicates and included orders are decided on all the data, and each row then "
            "counts in the period of its own date."
        )
    lines += [f"{kind.name.capitalize()} are dated {span.first} to {span.last}." for kind, span in ledger.spans.items()]
    return lines + ledger.notes


def bridge_in_value(bridge: Bridge, named: Callable[[str], str] = str) -> Table:
    """Lay out a bridge, whose lines add up to the reported total. `named` gives the words for a disposition."""
    as_read, code = bridge.as_read.values(), bridge.currency.code
    rows: list[list[Cell]] = [["As read", row_count(as_read), bridge.value_as_read]]
    for name in bridge.kind.reasons:
        if name in bridge.in_ledger and name != COUNTED:
            subtotals = bridge.in_ledger[name].values()
            rows.append(
                [f"Less {named(name)}", -row_count(subtotals), -total(subtotal.value for subtotal in subtotals)]
            )
    rows.append(["Rounding of each row", None, bridge.rounding])
    unrated = sum(subtotal.rows - subtotal.rated_rows for subtotal in as_read)
    return Table(
        f"Tie-out of {bridge.kind.name}",
        ["Step", "Rows", code],
        rows,
        note=f"Rows with no rate, which are not counted and have no {code} amount: {unrated:,}." if unrated else "",
        footer=["Counted, as reported", row_count(bridge.counted), bridge.reported],
        is_bridge=True,
    )


def bridge_by_currency(ledger: Ledger, named: Callable[[str], str] = str) -> Table:
    rows: list[list[Cell]] = []
    for kind, bridge in ledger.bridges.items():
        for currency, as_read in sorted(bridge.as_read.items()):
            lines = [("as read", as_read, ledger.currency.rounded(as_read.exact_value))]
            for name in kind.reasons:
                if subtotal := bridge.in_ledger.get(name, {}).get(currency):
                    lines.append((named(name), subtotal, subtotal.value))
            for name, subtotal, value in lines:
                rows.append(
                    [kind.name, currency, name, subtotal.rows, subtotal.amount, value if subtotal.rated_rows else None]
                )
    columns = ["Table", "Currency", "Disposition", "Rows", "Amount", ledger.currency.code]
    note = "In each currency, the dispositions add up to the rows and the amount as read."
    return Table(
        "Tie-out by currency", columns, rows, note, is_bridge=True, on_phone=["Currency", "Disposition", "Amount"]
    )


def row_count(subtotals: Iterable[Subtotal]) -> int:
    return sum(subtotal.rows for subtotal in subtotals)
