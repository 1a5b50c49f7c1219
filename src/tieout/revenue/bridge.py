"""The tie-out: each money table from its rows as read to its reported total. Nothing is published unless it ties.

The "as read" side is worked out here, from the loaded tables and the rates, apart from the rules.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal, localcontext

from tieout.engines import Engine
from tieout.errors import RunError
from tieout.money import EXACT, ZERO, to_cents, total
from tieout.revenue.wording import REASONS
from tieout.sources.tables import Tables

_HALF_CENT = Decimal("0.005")


@dataclass
class Tally:
    rows: int = 0
    line_sum: int = 0  # So that a lost row cannot hide behind a doubled one of the same amount.
    amount: Decimal = ZERO
    rated_rows: int = 0
    exact_usd: Decimal = ZERO
    usd: Decimal = ZERO

    def add(self, rows: int, line_sum: int, amount: Decimal, rate: Decimal | None, usd: Decimal | None = None) -> None:
        self.rows += rows
        self.line_sum += line_sum
        self.amount += amount
        self.rated_rows += rows if rate else 0
        self.exact_usd += amount * (rate or 0)
        self.usd += usd or 0


@dataclass
class Bridge:
    """One table. Tallies are by currency, and those of the ledger by disposition first."""

    table: str
    as_read: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    placed: dict[str, dict[str, Tally]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(Tally)))

    @property
    def counted(self) -> list[Tally]:
        return list(self.placed.get("counted", {}).values())

    @property
    def reported(self) -> Decimal:
        return total(tally.usd for tally in self.counted)

    @property
    def read_usd(self) -> Decimal:
        return to_cents(total(tally.exact_usd for tally in self.as_read.values()))

    @property
    def rounding(self) -> Decimal:
        """What rounding each row adds to the table's exact worth."""
        return total(tally.usd for each in self.placed.values() for tally in each.values()) - self.read_usd

    @property
    def counted_rounding(self) -> Decimal:
        return EXACT.subtract(self.reported, total(tally.exact_usd for tally in self.counted))


def tie_out(engine: Engine, tables: Tables, max_age_days: int) -> list[Bridge]:
    bridges = {table: Bridge(table) for table in REASONS}
    with localcontext(EXACT):
        query = "select source, currency, day, is_reversal, row_count, line_sum, amount from as_read"
        for table, currency, day, is_reversal, rows, line_sum, amount in engine.rows(query):
            signed = amount if table == "payments" else -abs(amount) if is_reversal else abs(amount)
            bridges[table].as_read[currency].add(rows, line_sum, signed, tables.rates.find(currency, day, max_age_days))
        query = "select source, disposition, currency, row_count, line_sum, amount, usd_rate, usd from placed"
        for table, disposition, currency, *figures in engine.rows(query):
            bridges[table].placed[disposition][currency].add(*figures)
        gaps = [gap for bridge in bridges.values() for gap in _table_gaps(bridge, tables)]
        gaps += _total_gaps(engine, *(bridge.reported for bridge in bridges.values()))
    if gaps:
        heading = "The figures do not tie out, so nothing was published. This is a fault in tieout, not in your files."
        raise RunError("\n  ".join([heading, *gaps]))
    return list(bridges.values())


def _table_gaps(bridge: Bridge, tables: Tables) -> Iterator[str]:
    in_files = sum(reading.rows for reading in tables.readings if reading.table == bridge.table)
    if in_files != (loaded := sum(tally.rows for tally in bridge.as_read.values())):
        yield f"{bridge.table}: {in_files} rows in the files, {loaded} loaded"
    for disposition in bridge.placed.keys() - REASONS[bridge.table].keys():
        yield f"{bridge.table}: rows with the unknown disposition {disposition}"
    for currency in sorted({*bridge.as_read, *(code for each in bridge.placed.values() for code in each)}):
        placed = [each[currency] for each in bridge.placed.values() if currency in each]
        for measure in "rows", "line_sum", "amount", "rated_rows", "exact_usd":
            read = getattr(bridge.as_read.get(currency, Tally()), measure)
            if read != (found := sum(getattr(tally, measure) for tally in placed)):
                yield f"{bridge.table} in {currency}: {measure} is {read} as read, {found} in the ledger"
        for tally in placed:
            if abs(tally.usd - tally.exact_usd) > tally.rated_rows * _HALF_CENT:
                yield f"{bridge.table} in {currency}: {tally.usd} USD is further from {tally.exact_usd} than rounding"


def _total_gaps(engine: Engine, gross: Decimal, refunds: Decimal, chargebacks: Decimal) -> Iterator[str]:
    (customers,) = engine.one_row("select count(distinct canonical_customer_id) from known_customers")
    shared = {"sum(gross_revenue_usd)": gross, "sum(net_revenue_usd)": gross - refunds - chargebacks}
    own = {"count(*)": customers, "sum(refund_amount_usd)": refunds, "sum(chargeback_amount_usd)": chargebacks}
    for table, expected in (
        ("customer_metrics", shared | own),
        ("region_summary", shared | {"sum(canonical_customer_count)": customers}),
    ):
        for measure, found in zip(expected, engine.one_row(f"select {', '.join(expected)} from {table}"), strict=True):
            if (found or 0) != expected[measure]:
                yield f"{table}: {measure} is {found}, but the ledger gives {expected[measure]}"
