"""The figures of the tie-out, as reports show them: each kind from its rows as read to its reported total."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal, localcontext

from tieout.engines import Engine
from tieout.model.kinds import COUNTED, KINDS, OUTSIDE_PERIOD, Kind
from tieout.money import EXACT, ZERO, Currency, total


@dataclass
class Subtotal:
    rows: int = 0
    amount: Decimal = ZERO
    rated_rows: int = 0
    exact_value: Decimal = ZERO
    value: Decimal = ZERO  # The sum of each row's rounded value.

    def add(self, rows: int, amount: Decimal, rate: Decimal | None, value: Decimal | None = None) -> None:
        with localcontext(EXACT):
            self.rows += int(rows)
            self.amount += amount
            self.rated_rows += int(rows) if rate else 0
            self.exact_value += amount * (rate or 0)
            self.value += value or 0


@dataclass
class Bridge:
    """One kind, from its rows as read to its total. Subtotals are by currency, the ledger's by disposition first."""

    kind: Kind
    currency: Currency
    as_read: dict[str, Subtotal] = field(default_factory=lambda: defaultdict(Subtotal))
    in_ledger: dict[str, dict[str, Subtotal]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(Subtotal))
    )

    @property
    def counted(self) -> list[Subtotal]:
        return list(self.in_ledger.get(COUNTED, {}).values())

    @property
    def reported(self) -> Decimal:
        return total(subtotal.value for subtotal in self.counted)

    @property
    def value_as_read(self) -> Decimal:
        return self.currency.rounded(total(subtotal.exact_value for subtotal in self.as_read.values()))

    @property
    def rounding(self) -> Decimal:
        """What rounding each row adds to the kind's exact worth. The check `rounding` has bound each row's part."""
        values = (subtotal.value for by_currency in self.in_ledger.values() for subtotal in by_currency.values())
        return total(values) - self.value_as_read

    @property
    def counted_rounding(self) -> Decimal:
        return EXACT.subtract(self.reported, total(subtotal.exact_value for subtotal in self.counted))


def read_bridges(engine: Engine, currency: Currency) -> dict[Kind, Bridge]:
    bridges = {kind: Bridge(kind, currency) for kind in KINDS.values()}
    for name, code, *figures in engine.rows("select kind, currency, row_count, shown_amount, rate from worth_as_read"):
        bridges[KINDS[name]].as_read[code].add(*figures)
    columns = "kind, disposition, is_in_period, currency, row_count, shown_amount, rate, shown_value"
    for name, disposition, is_in_period, code, *figures in engine.rows(f"select {columns} from ledger_totals"):
        bridges[KINDS[name]].in_ledger[disposition if is_in_period else OUTSIDE_PERIOD][code].add(*figures)
    return bridges
